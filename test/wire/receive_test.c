/* test/wire/receive_test.c: what a rank does with messages that are stray, early or wrong. */
#include "test/harness.h"
#include "test/wire/pair.h"

static pair ranks;
static message draft;
static const char ones[16] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};

static void close_pair(void)
{
    pair_close_window(&ranks);
    pair_close(&ranks);
}

static void open_window(window_kind kind)
{
    if (ranks.jobs[0] != NULL) {
        pair_close_window(&ranks);
    } else {
        pair_open(&ranks, "sm,self");
        test_set_teardown(close_pair);
    }
    pair_open_window(&ranks, kind);
}

static void begin_message(osc__header header)
{
    draft.bytes = 0;
    message_add(&draft, &header, sizeof header);
}

static void begin_fragment(void)
{
    begin_message(pair_header(&ranks, OSC__FRAGMENT));
}

static void add(unsigned kind, unsigned element, unsigned op, size_t bytes, uint64_t offset)
{
    message_add_record(&draft, osc__make_record(kind, element, op, bytes, offset), ones);
}

static void add_put(void)
{
    add(OSC__PUT, 0, 0, 8, ranks.start);
}

static void add_begin(unsigned slot, uint64_t offset, uint64_t bytes)
{
    message_add_record(&draft, osc__make_record(OSC__BEGIN, slot, 0, sizeof bytes, offset), &bytes);
}

static void add_description(const void *description, size_t bytes)
{
    message_add_record(&draft, osc__make_record(OSC__DESCRIBE, 0, 0, bytes, bytes), description);
}

/* Frees the type. */
static void add_type(osc_type type)
{
    add_description(osc__layout_of(type)->description, osc__layout_of(type)->description_bytes);
    osc_type_free(type);
}

static osc_type two_cells(ptrdiff_t distance)
{
    osc_type type;

    ASSERT_EQ(OSC_OK, osc_type_hvector(2, 1, distance, OSC_INT64, &type));
    return type;
}

static void deliver(void)
{
    pair_deliver(&ranks, pair_envelope(&ranks), &draft);
}

static void assert_no_effect(osc_status refusal, bool is_cut_off)
{
    ASSERT(pair_memory_is_untouched(&ranks));
    ASSERT_EQ(0, ranks.replied_bytes);
    ASSERT_EQ(refusal, ranks.refusal.status);
    ASSERT_EQ(is_cut_off, ranks.sender->broken);
}

static void deliver_expecting_refusal(osc_status status)
{
    deliver();
    assert_no_effect(status, false);
}

static void deliver_expecting_cut(void)
{
    deliver();
    assert_no_effect(OSC_OK, true);
    ASSERT_CONTAINS("malformed", ranks.sender->failure_reason);
}

/* The other tests change one thing in messages like these. */
TEST sound_messages_are_applied(void)
{
    for (window_kind kind = 0; kind < WINDOW_KINDS; kind++) {
        open_window(kind);
        begin_fragment();
        add_put();
        add(OSC__FETCH, OSC__INT64, OSC_REPLACE, 8, ranks.start + REGION_BYTES - 8);
        add_type(two_cells(24));
        add_begin(0, ranks.start + 8, 16);
        add(OSC__PIECE, OSC__INT64, OSC_REPLACE, 16, OSC__ACCUMULATE);
        deliver();
        ASSERT_MEM_EQ(ones, ranks.memory, 16);
        ASSERT_MEM_EQ(ones, ranks.memory + 32, 8);
        ASSERT_MEM_EQ(ones, ranks.memory + REGION_BYTES - 8, 8);
        ASSERT_EQ(8, ranks.replied_bytes);
        ASSERT(!ranks.sender->broken);
    }
    PASS();
}

TEST strays_are_dropped_and_the_job_goes_on(void)
{
    const uint32_t strangers[] = {2, INT32_MAX, UINT32_MAX};

    open_window(CREATED);
    begin_fragment();
    add_put();
    for (int bit = 0; bit < 64; bit++) {
        osc__envelope envelope = pair_envelope(&ranks);

        envelope.key ^= (uint64_t)1 << bit;
        pair_deliver(&ranks, envelope, &draft);
    }
    for (size_t i = 0; i < OSC__LENGTH(strangers); i++) {
        osc__envelope envelope = pair_envelope(&ranks);

        envelope.source = strangers[i];
        pair_deliver(&ranks, envelope, &draft);
    }
    assert_no_effect(OSC_OK, false);
    deliver();
    ASSERT_MEM_EQ(ones, ranks.memory, 8);
    PASS();
}

TEST a_message_for_no_window_is_dropped(void)
{
    const uint32_t distances[] = {1, OSC__WINDOW_SLOTS, UINT32_MAX / 2};

    open_window(CREATED);
    for (size_t i = 0; i < OSC__LENGTH(distances); i++) {
        osc__header header = pair_header(&ranks, OSC__FRAGMENT);

        header.window += distances[i];
        begin_message(header);
        add_put();
        deliver();
        assert_no_effect(OSC_OK, false);
    }
    PASS();
}

TEST a_sender_may_not_pose_as_another_rank(void)
{
    const uint32_t others[] = {0, 2, UINT32_MAX};

    for (size_t i = 0; i < OSC__LENGTH(others); i++) {
        open_window(CREATED);
        osc__header header = pair_header(&ranks, OSC__FRAGMENT);
        header.rank = others[i];
        begin_message(header);
        add_put();
        deliver_expecting_cut();
    }
    PASS();
}

static void refuses_range(window_kind kind, unsigned action, uint64_t offset)
{
    test_context("window %d, action %u, offset %lld", kind, action, (long long)offset);
    open_window(kind);
    begin_fragment();
    add(action, OSC__INT64, OSC_SUM, 8, ranks.start + offset);
    deliver_expecting_refusal(OSC_ERR_RANGE);
    ASSERT_EQ(osc__action_fetches(action) ? 8 : 0, ranks.refusal.withheld);
    if (action == OSC__COMPARE_SWAP)
        return;
    open_window(kind);
    begin_fragment();
    add_begin(OSC__NO_SLOT, ranks.start + offset, 8);
    add(OSC__PIECE, OSC__INT64, OSC_SUM, 8, action);
    deliver_expecting_refusal(OSC_ERR_RANGE);
}

TEST a_bad_range_is_refused(void)
{
    const uint64_t offsets[] = {REGION_BYTES - 7, REGION_BYTES, UINT64_MAX, UINT64_MAX - 7,
                                (uint64_t)1 << 63};

    for (window_kind kind = 0; kind < WINDOW_KINDS; kind++)
        for (unsigned action = OSC__PUT; action <= OSC__COMPARE_SWAP; action++)
            for (size_t i = 0; i < OSC__LENGTH(offsets); i++)
                refuses_range(kind, action, offsets[i]);
    PASS();
}

/* Records that are all alike take a short cut. */
TEST a_bad_range_is_refused_within_a_burst(void)
{
    for (unsigned action = OSC__PUT; action <= OSC__ACCUMULATE; action++) {
        open_window(CREATED);
        begin_fragment();
        for (uint64_t offset = REGION_BYTES - 16; offset <= REGION_BYTES; offset += 8)
            add(action, action == OSC__ACCUMULATE ? OSC__INT64 : 0, 0, 8, offset);
        deliver();
        ASSERT_EQ(OSC_ERR_RANGE, ranks.refusal.status);
        ASSERT_EQ(REGION_BYTES, ranks.refusal.offset);
    }
    PASS();
}

static void deliver_cross_copy(uint64_t offset)
{
    const osc__cma_order order = {ranks.far_address, 8};

    begin_fragment();
    message_add_record(&draft, osc__make_record(OSC__CMA_COPY, 0, OSC__PUT, sizeof order, offset),
                       &order);
    deliver();
}

TEST a_cross_copy_stays_in_the_window(void)
{
    open_window(CREATED);
    deliver_cross_copy(REGION_BYTES - 7);
    deliver_cross_copy(UINT64_MAX);
    ASSERT(pair_memory_is_untouched(&ranks));
    deliver_cross_copy(REGION_BYTES - 8);
    if (pair_memory_is_untouched(&ranks))
        SKIP("this system allows no cross copies");
    ASSERT_MEM_EQ("\0\0\0\0\0\0\0\0", ranks.memory + REGION_BYTES - 8, 8);
    PASS();
}

TEST a_bad_count_element_or_operation_cuts_the_sender_off(void)
{
    const osc__record records[] = {
        {OSC__PUT, 0, 0, 0, 0},
        {OSC__ACCUMULATE, OSC__INT64, OSC_SUM, 12, 0},
        {OSC__ACCUMULATE, 0, OSC_SUM, 8, 0},
        {OSC__ACCUMULATE, 31, OSC_SUM, 8, 0},
        {OSC__ACCUMULATE, OSC__INT64, 15, 8, 0},
        {OSC__FETCH, OSC__DOUBLE, OSC_BXOR, 8, 0},
        {OSC__COMPARE_SWAP, OSC__INT32, 0, 8, 0},
        {OSC__COMPARE_SWAP, OSC__DOUBLE, 0, 8, 0},
        {OSC__PIECE, 0, 0, 8, OSC__PUT}, /* of no transfer */
        {OSC__BEGIN, OSC__TYPE_SLOTS, 0, 8, 0},
        {OSC__DESCRIBE, OSC__TYPE_SLOTS, 0, 8, 8},
        {OSC__DESCRIBE, 0, 0, 16, 8},
        {OSC__DESCRIBE, 0, 0, 8, UINT64_MAX},
        {OSC__SET_FLAG, 0, 0, OSC__COMPLETE_FLAG + 1, 1},
        {OSC__NOTIFY, 0, 0, 0, PAIR_COUNTERS},
        {OSC__SET_FLAG, 0, 0, OSC__APPLIED_FLAG, 1}, /* the target's own */
        {OSC__KIND_END, 0, 0, 0, 0},
        {31, 0, 0, 0, 0},
    };

    for (size_t i = 0; i < OSC__LENGTH(records); i++) {
        test_context("record %zu", i);
        open_window(CREATED);
        begin_fragment();
        message_add_record(&draft, records[i], ones);
        deliver_expecting_cut();
    }
    PASS();
}

TEST a_piece_may_not_exceed_its_transfer(void)
{
    open_window(CREATED);
    begin_fragment();
    add_begin(OSC__NO_SLOT, REGION_BYTES - 8, 8);
    add(OSC__PIECE, 0, 0, 9, OSC__PUT);
    deliver_expecting_cut();
    PASS();
}

TEST a_truncated_message_cuts_the_sender_off(void)
{
    for (size_t bytes = 1; bytes < sizeof(osc__header) + OSC__RECORD_BYTES + 8; bytes++) {
        if (bytes == sizeof(osc__header)) /* an empty fragment, which is sound */
            continue;
        test_context("%zu bytes", bytes);
        open_window(CREATED);
        begin_fragment();
        add_put();
        draft.bytes = bytes;
        deliver_expecting_cut();
    }
    PASS();
}

/* Or a later notification would vouch for data that never landed. */
TEST nothing_is_applied_after_a_malformed_message(void)
{
    open_window(CREATED);
    begin_fragment();
    add(OSC__PUT, 0, 0, 0, 0);
    deliver_expecting_cut();
    begin_fragment();
    add_put();
    deliver_expecting_cut();
    PASS();
}

static void add_typed_put(void)
{
    add_begin(0, ranks.start, 16);
    add(OSC__PIECE, 0, 0, 16, OSC__PUT);
}

TEST a_bad_datatype_is_refused(void)
{
    const ptrdiff_t distances[] = {-8, REGION_BYTES - 7, PTRDIFF_MAX - 16};
    const osc__head no_such_node = {{2, 16, ~0}, 0, 32, OSC__INT64, 0};

    for (window_kind kind = 0; kind < WINDOW_KINDS; kind++) {
        for (size_t i = 0; i < OSC__LENGTH(distances); i++) {
            open_window(kind);
            begin_fragment();
            add_type(two_cells(distances[i]));
            add_typed_put();
            deliver_expecting_refusal(OSC_ERR_RANGE);
        }
        for (size_t bytes = 0; bytes <= sizeof no_such_node; bytes += sizeof no_such_node / 2) {
            open_window(kind);
            begin_fragment();
            if (bytes > 0)
                add_description(&no_such_node, bytes);
            add_typed_put();
            deliver_expecting_refusal(OSC_ERR_PROTOCOL);
        }
    }
    PASS();
}

/* Every block is attached, but checking them all would take years. */
TEST a_transfer_that_repeats_itself_for_ever_is_refused(void)
{
    osc_type both_regions = two_cells(SECOND_REGION), on_the_spot;

    ASSERT_EQ(OSC_OK, osc_type_resized(both_regions, 0, 0, &on_the_spot));
    osc_type_free(both_regions);
    open_window(DYNAMIC);
    begin_fragment();
    add_type(on_the_spot);
    add_begin(0, ranks.start, (uint64_t)1 << 60);
    add(OSC__PIECE, 0, 0, 16, OSC__PUT);
    deliver_expecting_refusal(OSC_ERR_RANGE);
    PASS();
}

/* Some processors trap on these. */
TEST hardware_atomics_must_be_aligned(void)
{
    open_window(HARDWARE_ATOMICS);
    begin_fragment();
    add(OSC__ACCUMULATE, OSC__INT64, OSC_SUM, 8, 4);
    deliver_expecting_cut();

    open_window(HARDWARE_ATOMICS);
    begin_fragment();
    add_begin(OSC__NO_SLOT, 4, 8);
    add(OSC__PIECE, OSC__INT64, OSC_SUM, 8, OSC__ACCUMULATE);
    deliver_expecting_cut();

    open_window(HARDWARE_ATOMICS);
    begin_fragment();
    add_type(two_cells(12));
    add_begin(0, 0, 16);
    add(OSC__PIECE, OSC__INT64, OSC_SUM, 16, OSC__ACCUMULATE);
    deliver_expecting_cut();
    PASS();
}

TEST a_reply_fills_no_more_than_was_asked_for(void)
{
    char result[16] = {0};

    open_window(CREATED);
    ASSERT_EQ(OSC_OK, osc_lock_all(ranks.win, OSC_MODE_NOCHECK));
    ASSERT_EQ(OSC_OK, osc_get(ranks.win, 1, 0, result, 8));
    osc__send_gathered(ranks.jobs[0]);
    const osc__reply reply = {pair_header(&ranks, OSC__REPLY), 1};
    draft.bytes = 0;
    message_add(&draft, &reply, sizeof reply);
    message_add(&draft, ones, 16);
    deliver_expecting_cut();
    ASSERT_MEM_EQ("\1\1\1\1\1\1\1\1\0\0\0\0\0\0\0\0", result, 16);
    PASS();
}

/* Message `number` swaps that number for the next, so only the right order counts to the end. */
static void deliver_step(osc__envelope first, uint32_t number)
{
    const uint32_t values[] = {number, number + 1};

    begin_fragment();
    message_add_record(&draft, osc__make_record(OSC__COMPARE_SWAP, OSC__UINT32, 0, 4, 0), values);
    first.number += number;
    pair_deliver(&ranks, first, &draft);
}

static void deliver_shuffled(uint64_t seed)
{
    enum { COUNT = 40 };
    const osc__envelope first = pair_envelope(&ranks);
    uint32_t order[COUNT] = {0}, applied = 0;
    bool arrived[COUNT + 1] = {false};

    for (uint32_t i = 0; i < COUNT; i++) {
        const uint64_t other = test_random(&seed) % (i + 1);

        order[i] = order[other];
        order[other] = i;
    }
    memset(ranks.memory, 0, sizeof applied);
    for (size_t i = 0; i < COUNT; i++) {
        deliver_step(first, order[i]);
        for (arrived[order[i]] = true; arrived[applied];)
            applied++;
        ASSERT_MEM_EQ(&applied, ranks.memory, sizeof applied);
    }
    ASSERT(osc__list_alone(&ranks.sender->early_envelopes));
}

TEST envelopes_are_delivered_in_the_order_of_sending(void)
{
    open_window(CREATED);
    ranks.sender->envelopes_received = UINT32_MAX - 100; /* the numbers wrap on the way */
    for (uint64_t seed = 1; seed <= 50; seed++) {
        test_context("seed %d", (int)seed);
        deliver_shuffled(seed);
    }
    PASS();
}

/* As when the progress thread hears of a death just before the program's thread opens them. */
TEST gates_stay_shut_after_a_death(void)
{
    open_window(CREATED);
    osc__target *target = osc__target_of(ranks.win, 1);

    target->base = ranks.memory;
    ranks.sender->dead = true;
    osc__shut_gates_for_failure(ranks.win, 1);
    osc__set_access(ranks.win, OSC__LOCKED_ALL);
    osc__open_gates(ranks.win, 1);
    ranks.sender->dead = false;
    ASSERT(target->direct == NULL && !target->settled && !ranks.win->settled);
}

SUITE(receive)
{
    RUN_TEST(sound_messages_are_applied);
    RUN_TEST(strays_are_dropped_and_the_job_goes_on);
    RUN_TEST(a_message_for_no_window_is_dropped);
    RUN_TEST(a_sender_may_not_pose_as_another_rank);
    RUN_TEST(a_bad_range_is_refused);
    RUN_TEST(a_bad_range_is_refused_within_a_burst);
    RUN_TEST(a_cross_copy_stays_in_the_window);
    RUN_TEST(a_bad_count_element_or_operation_cuts_the_sender_off);
    RUN_TEST(a_piece_may_not_exceed_its_transfer);
    RUN_TEST(a_truncated_message_cuts_the_sender_off);
    RUN_TEST(nothing_is_applied_after_a_malformed_message);
    RUN_TEST(a_bad_datatype_is_refused);
    RUN_TEST(a_transfer_that_repeats_itself_for_ever_is_refused);
    RUN_TEST(hardware_atomics_must_be_aligned);
    RUN_TEST(a_reply_fills_no_more_than_was_asked_for);
    RUN_TEST(envelopes_are_delivered_in_the_order_of_sending);
    RUN_TEST(gates_stay_shut_after_a_death);
}
