/* test/fuzz/message_fuzzer.c: takes its input as a conversation with one rank of a real job.
 *
 * The first byte chooses the transport and the kind of window. Steps follow: messages from the
 * peer, and the rank's own doings in between. Keys, ids and addresses differ in every run, so the
 * input gives their distance from the right value, and zeros make a sound message. */
#include "test/wire/pair.h"

#include "osc/impl/diagnosis/marks.h"

enum { MOST_STEPS = 64, MOST_REQUESTS = 8, TYPES = 4 };

typedef struct session {
    pair *pair;
    const uint8_t *next, *end;
    message message;
    char *results;
    osc_request *requests[MOST_REQUESTS];
    size_t request_count;
    bool holds_lock;
    osc__queue_state *queue;
    size_t checksum; /* of its messages, so that each byte is read */
} session;

static pair pairs[2];
static osc_type types[TYPES];

/* Zeros follow the end of the input. */
static void take_bytes(session *s, void *to, size_t bytes)
{
    const size_t given = osc__min(bytes, (size_t)(s->end - s->next));

    memcpy(to, s->next, given);
    memset((char *)to + given, 0, bytes - given);
    s->next += given;
}

static uint8_t take_byte(session *s)
{
    return s->next != s->end ? *s->next++ : 0;
}

/* Mostly small, or near an edge of a region; but any number can be had. */
static uint64_t take_number(session *s)
{
    const uint8_t first = take_byte(s);
    uint64_t any;

    if (first < 128)
        return first;
    if (first < 192)
        return (uint64_t)(first - 128) * 512;
    if (first < 255)
        return (uint64_t)(first % 3) * SECOND_REGION + (uint64_t)(int8_t)take_byte(s);
    take_bytes(s, &any, sizeof any);
    return any;
}

/* Usually zero. */
static uint32_t take_slip(session *s)
{
    return take_byte(s) < 240 ? 0 : (uint32_t)take_number(s);
}

/* Only the first few bytes come from the input, which keeps long messages cheap. */
static void add_bytes(session *s, size_t bytes)
{
    char start[UINT8_MAX];
    const size_t given = osc__min(bytes, take_byte(s));

    take_bytes(s, start, given);
    message_add(&s->message, start, given);
    message_add(&s->message, NULL, bytes - given);
}

static osc__header take_header(session *s, osc__message_kind kind)
{
    osc__header header = pair_header(s->pair, kind);

    header.flags = take_byte(s);
    header.weight ^= (uint16_t)take_slip(s);
    header.window ^= take_slip(s);
    header.rank ^= take_slip(s);
    return header;
}

/* A real description, with one word of it changed, or not. */
static void add_description(session *s, unsigned slot)
{
    const osc__layout *layout = osc__layout_of(types[take_byte(s) % TYPES]);
    const size_t bytes = layout->description_bytes, word = take_byte(s);
    uint64_t words[64];

    memcpy(words, layout->description, bytes);
    if (word > 0 && word <= bytes / sizeof *words)
        words[word - 1] = take_number(s);
    message_add_record(&s->message, osc__make_record(OSC__DESCRIBE, slot, 0, bytes, bytes), words);
}

static void add_record(session *s)
{
    const unsigned first = take_byte(s), element = take_byte(s) % 32;
    const unsigned kinds = OSC__KIND_END + 1; /* one of which is not a kind */
    osc__record record = osc__make_record(first % kinds, element, first / kinds, 0, take_number(s));
    const uint64_t number = take_number(s);
    char head[OSC__RECORD_BYTES];

    if (record.kind <= OSC__COMPARE_SWAP || record.kind == OSC__BEGIN ||
        record.kind == OSC__CMA_COPY)
        record.offset += s->pair->start;
    if (record.kind == OSC__DESCRIBE && record.op == 0) {
        add_description(s, element);
    } else if (record.kind == OSC__BEGIN && record.op == 0) {
        record.bytes = sizeof number;
        message_add_record(&s->message, record, &number);
    } else if (record.kind == OSC__CMA_COPY && element == 0) {
        const osc__cma_order order = {s->pair->far_address + take_slip(s), number};

        record.bytes = sizeof order;
        message_add_record(&s->message, record, &order);
    } else {
        record.bytes = (size_t)number;
        osc__record_write(head, record);
        message_add(&s->message, head, sizeof head);
        add_bytes(s, osc__record_payload(osc__record_read(head)));
    }
}

static void write_fragment(session *s)
{
    const osc__header header = take_header(s, OSC__FRAGMENT);

    message_add(&s->message, &header, sizeof header);
    for (unsigned records = take_byte(s) % 8; records > 0; records--)
        add_record(s);
}

/* Sound in its form, unless a size slips. */
static void write_queue_fragment(session *s)
{
    osc__header header = take_header(s, OSC__FRAGMENT);
    const size_t words = header.flags >> OSC__FORM_SHIFT;

    header.window ^= s->pair->win->core->id ^ s->queue->win->core->id;
    message_add(&s->message, &header, sizeof header);
    for (unsigned count = take_byte(s) % 4; count > 0; count--) {
        const uint32_t bytes = (uint32_t)take_number(s), claimed = bytes ^ take_slip(s);

        if (words == OSC__FRAMED || words == OSC__LONG_PART)
            message_add(&s->message, &claimed, sizeof claimed);
        add_bytes(s, words == OSC__FRAMED      ? osc__frame_bytes(bytes) - sizeof claimed
                     : words == OSC__LONG_PART ? take_number(s)
                                               : words * OSC__MESSAGE_WORD);
    }
}

static void write_reply(session *s)
{
    const osc__channel *channel = s->pair->win->members[1].channel;
    osc__reply reply = {take_header(s, OSC__REPLY), channel != NULL ? channel->sent : 0};

    reply.served -= take_slip(s);
    message_add(&s->message, &reply, sizeof reply);
    add_bytes(s, take_number(s));
}

static void write_refusal(session *s)
{
    osc__refusal refusal = osc__make_refusal((osc_status)take_byte(s), 0, 0);

    refusal.header = take_header(s, OSC__REFUSAL);
    refusal.withheld = take_number(s);
    message_add(&s->message, &refusal, sizeof refusal);
}

/* Collective messages, notices of windows and of failures, and whatever else. */
static void write_anything(session *s)
{
    if (take_byte(s) % 2 != 0) {
        const osc__header header = take_header(s, (osc__message_kind)take_byte(s));

        message_add(&s->message, &header, sizeof header);
    }
    add_bytes(s, take_number(s));
}

static void deliver(session *s, void (*write)(session *))
{
    osc__envelope envelope = pair_envelope(s->pair);

    envelope.key ^= take_slip(s);
    envelope.source += take_slip(s);
    envelope.number += take_slip(s);
    s->message.bytes = 0;
    write(s);
    s->message.bytes -= osc__min(s->message.bytes, take_slip(s));
    if (envelope.source != 0) /* the rank would answer itself, and never be rid of that */
        pair_deliver(s->pair, envelope, &s->message);
}

/* Gives replies somewhere to land. Nobody would serve the rank if it had to wait. */
static void fetch(session *s)
{
    const unsigned choice = take_byte(s);
    const size_t count = 1 + take_number(s) % (REGION_BYTES / 8);
    osc_win *win = s->pair->win;
    const osc__channel *channel = win->members[1].channel;
    const osc_remote_buffer remote = osc_remote(1, 0, count, OSC_INT64);
    const osc_local_buffer result =
        choice & 1 ? osc_local(s->results, count, types[0])
                   : osc_local(s->results + 2 * REGION_BYTES - 8 * count, count, OSC_INT64);

    if (s->pair->sender->broken || (channel != NULL && !osc__channel_is_ready(channel)))
        return;
    osc_request **request =
        choice & 2 && s->request_count < MOST_REQUESTS ? &s->requests[s->request_count++] : NULL;
    OSC_CHECK(choice & 4 ? osc_get_accumulate_typed(win, remote, result, result, OSC_SUM, request)
                         : osc_get_typed(win, remote, result, request));
    osc__send_gathered(win->job);
}

/* What parked fragments and transfers under way depend on. */
static void change_window(session *s)
{
    const unsigned choice = take_byte(s) % 3;
    osc_win *win = s->pair->win;
    char *second = s->pair->memory + SECOND_REGION;

    if (choice == 0) {
        osc__control_posts(win->core->control, 2)[1]++;
    } else if (choice == 1) {
        s->holds_lock = !s->holds_lock;
        if (s->holds_lock)
            osc__claim_enter(win, win->core->control, 0, OSC_LOCK_EXCLUSIVE, false);
        else
            osc__claim_leave(win->core->control, 0);
    } else if (osc__win_owns_bytes(win, (uintptr_t)second, 1)) {
        OSC_CHECK(osc_win_detach(win, second));
        osc__forbid_bytes(second, REGION_BYTES);
    }
}

static void read_message(void *context, osc_queue *queue, int source, const void *data,
                         size_t bytes)
{
    session *s = context;

    (void)queue;
    if (source != 1 || bytes > OSC__LONGEST_MESSAGE || (uintptr_t)data % 8 != 0)
        abort();
    for (size_t i = 0; i < bytes; i++)
        s->checksum += ((const uint8_t *)data)[i];
}

/* Rank 1 takes no part, so this does locally what osc_queue_create does collectively. */
static void open_queue(session *s)
{
    osc__job *job = s->pair->jobs[0];
    osc__call call;

    OSC_CHECK(
        osc__queue_new(osc__enter(&call, job, __func__, false), job->teams->world, &s->queue));
    s->queue->handler = read_message;
    s->queue->context = s;
}

/* Not osc_queue_poll, whose full poll would take a rank that has been cut off for dead. */
static void use_queue(session *s)
{
    const unsigned choice = take_byte(s) % 4;
    osc__call call;

    osc__hold(osc__enter(&call, s->pair->jobs[0], __func__, false));
    if (choice == 0)
        s->queue->phase ^= 1;
    else if (choice == 1)
        osc__advance_credit(s->queue);
    else
        (void)osc__handle_arrivals(&call, s->queue);
    osc__let_go(&call);
}

static void take_step(session *s)
{
    static void (*const writers[])(session *) = {
        write_fragment, write_fragment, write_fragment,      write_reply,
        write_refusal,  write_anything, write_queue_fragment};
    const size_t step = take_byte(s) % (OSC__LENGTH(writers) + 3);

    if (step < OSC__LENGTH(writers))
        deliver(s, writers[step]);
    else if (step == OSC__LENGTH(writers))
        fetch(s);
    else if (step == OSC__LENGTH(writers) + 1)
        use_queue(s);
    else
        change_window(s);
    pair_settle(s->pair);
}

static void tear_down(void)
{
    pair_close(&pairs[0]);
    pair_close(&pairs[1]);
}

static void set_up(void)
{
    const size_t lengths[] = {1, 3, 2};
    const ptrdiff_t offsets[] = {64, 0, SECOND_REGION};

    pair_open(&pairs[0], "sm,self");
    pair_open(&pairs[1], "tcp,self");
    atexit(tear_down);
    OSC_CHECK(osc_type_resized(OSC_INT64, 0, 16, &types[0]));
    OSC_CHECK(osc_type_vector(4, 2, 5, OSC_INT32, &types[1]));
    OSC_CHECK(osc_type_hindexed(3, lengths, offsets, OSC_INT64, &types[2]));
    OSC_CHECK(osc_type_hindexed(2, lengths, offsets, types[1], &types[3]));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    session s = {.next = data, .end = data + size, .results = calloc(2, REGION_BYTES)};
    const unsigned first = take_byte(&s);

    if (types[0] == NULL)
        set_up();
    s.pair = &pairs[first % 2];
    pair_open_window(s.pair, (window_kind)(first / 2 % WINDOW_KINDS));
    open_queue(&s);
    OSC_CHECK(osc_lock_all(s.pair->win, OSC_MODE_NOCHECK));
    for (int steps = 0; steps < MOST_STEPS && s.next != s.end; steps++)
        take_step(&s);
    osc__queue_delete(s.queue);
    pair_close_window(s.pair);
    for (size_t i = 0; i < s.request_count; i++) {
        if (s.requests[i] != NULL && s.requests[i]->completion.pending != 0)
            abort(); /* a program would wait for ever */
        if (s.requests[i] != NULL)
            osc__pool_give(&s.pair->jobs[0]->requests, s.requests[i]);
    }
    free(s.results);
    return 0;
}
