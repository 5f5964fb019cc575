/* test/wire/pair.c: the two ranks of pair.h. */
#define _GNU_SOURCE
#include "test/wire/pair.h"

#include "osc/impl/diagnosis/marks.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

enum { ALL_BYTES = 2 * SECOND_REGION + GUARD_BYTES, GUARDS = 3 };

#define REQUIRE(condition, complaint)                                                              \
    ((condition) ? (void)0 : (fputs(complaint "\n", stderr), abort()))

typedef struct meeting {
    pthread_barrier_t barrier;
    const void *records[2];
} meeting;

typedef struct joiner {
    meeting *meeting;
    int rank;
    osc_team *world;
} joiner;

static osc_status allgather(void *context, const void *mine, void *all, size_t bytes)
{
    const joiner *self = context;

    self->meeting->records[self->rank] = mine;
    pthread_barrier_wait(&self->meeting->barrier);
    for (size_t rank = 0; rank < 2; rank++)
        memcpy((char *)all + rank * bytes, self->meeting->records[rank], bytes);
    pthread_barrier_wait(&self->meeting->barrier);
    return OSC_OK;
}

static void *join(void *context)
{
    joiner *self = context;
    const osc_bootstrap bootstrap = {self->rank, 2, allgather, self};
    const osc_options options = {.bootstrap = &bootstrap, .progress_thread = OSC_NEVER};

    OSC_CHECK(osc_init(&options, &self->world));
    return NULL;
}

static void take_note(void *context, osc__peer *from, const char *data, size_t bytes)
{
    pair *p = context;

    (void)from;
    if (data[0] == OSC__REPLY)
        p->replied_bytes += bytes - sizeof(osc__reply);
    if (data[0] == OSC__REFUSAL)
        memcpy(&p->refusal, data, sizeof p->refusal);
}

static pid_t start_stand_in(void)
{
    const pid_t child = fork();

    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        raise(SIGSTOP);
        _exit(0);
    }
    REQUIRE(child > 0 && waitpid(child, NULL, WUNTRACED) == child, "cannot start a process");
    return child;
}

void pair_open(pair *p, const char *transports)
{
    static char far_memory[REGION_BYTES];
    const pid_t stand_in = start_stand_in(); /* first, so that it shares no memory with the job */
    meeting place;
    joiner ranks[] = {{&place, 0, NULL}, {&place, 1, NULL}};
    pthread_t second;

    setenv("UCX_TLS", transports, 1);
    setenv("UCX_NET_DEVICES", "lo", 1);
    pthread_barrier_init(&place.barrier, NULL, 2);
    REQUIRE(pthread_create(&second, NULL, join, &ranks[1]) == 0, "cannot start a thread");
    join(&ranks[0]);
    pthread_join(second, NULL);
    pthread_barrier_destroy(&place.barrier);
    *p = (pair){.jobs = {ranks[0].world->job, ranks[1].world->job}};
    p->stand_in = stand_in;
    p->far_address = (uintptr_t)far_memory;
    p->jobs[0]->transport.peers[1].address->presence.pid = stand_in;
    p->sender = &p->jobs[0]->transport.peers[1];
    p->jobs[1]->transport.receiver = (osc__receiver){take_note, NULL, p};
}

void pair_close(pair *p)
{
    osc__job_delete(p->jobs[0]);
    osc__job_delete(p->jobs[1]);
    kill(p->stand_in, SIGKILL);
    waitpid(p->stand_in, NULL, 0);
}

static char *guard(const pair *p, size_t index)
{
    return p->memory - GUARD_BYTES + index * SECOND_REGION;
}

static bool is_fill(const char *start, size_t bytes)
{
    return start[0] == PAIR_FILL && memcmp(start, start + 1, bytes - 1) == 0;
}

bool pair_memory_is_untouched(const pair *p)
{
    return is_fill(p->memory, REGION_BYTES) && is_fill(p->memory + SECOND_REGION, REGION_BYTES);
}

/* Rank 1 takes no part, so this does locally what osc_win_create does collectively. */
static osc_win *make_window(osc__job *job, window_kind kind, char *base)
{
    const osc_win_options given = {.notify_counters = PAIR_COUNTERS,
                                   .hardware_atomics = kind == HARDWARE_ATOMICS};
    osc_win_options options;
    osc__cause cause;
    osc_win *win;

    OSC_CHECK(osc__read_win_options(&given, &options, &cause));
    OSC_CHECK(osc__win_new(job, &job->teams->world->group,
                           kind == DYNAMIC ? OSC__DYNAMIC : OSC__CREATED, &options, &win, &cause));
    OSC_CHECK(osc__win_add_control(win, kind == DYNAMIC ? NULL : base, &cause));
    for (int rank = 0; rank < 2; rank++) {
        osc__target_of(win, rank)->bytes = kind == DYNAMIC ? SIZE_MAX : REGION_BYTES;
        osc__target_of(win, rank)->disp_unit = 1;
    }
    osc__list_append(&job->windows.open, &win->core->link);
    return win;
}

void pair_open_window(pair *p, window_kind kind)
{
    char *block = malloc(ALL_BYTES);

    REQUIRE(block != NULL, "no memory");
    memset(block, PAIR_FILL, ALL_BYTES);
    p->memory = block + GUARD_BYTES;
    for (size_t i = 0; i < GUARDS; i++)
        osc__forbid_bytes(guard(p, i), GUARD_BYTES); /* so that a stray read shows too */
    p->win = make_window(p->jobs[0], kind, p->memory);
    p->start = kind == DYNAMIC ? (uintptr_t)p->memory : 0;
    for (size_t i = 0; i < 2 && kind == DYNAMIC; i++)
        OSC_CHECK(osc_win_attach(p->win, p->memory + i * SECOND_REGION, REGION_BYTES));
    p->replied_bytes = 0;
    memset(&p->refusal, 0, sizeof p->refusal);
}

void pair_close_window(pair *p)
{
    osc__job *job = p->jobs[0];

    pair_settle(p);
    for (size_t i = 0; i < GUARDS; i++) {
        osc__allow_bytes(guard(p, i), GUARD_BYTES);
        REQUIRE(is_fill(guard(p, i), GUARD_BYTES), "a guard byte has changed");
    }
    REQUIRE(p->win->core->flavour == OSC__DYNAMIC ||
                is_fill(p->memory + SECOND_REGION, REGION_BYTES),
            "memory outside the window has changed");
    osc__win_delete(p->win);
    free(guard(p, 0));
    osc__drop_collective_messages(job);
    osc__send_descs_free(&p->sender->early_envelopes);
    p->sender->broken = p->sender->is_disconnected = job->transport.any_broken = false;
}

osc__envelope pair_envelope(const pair *p)
{
    return (osc__envelope){p->jobs[0]->transport.envelope.key, 1, p->sender->envelopes_received};
}

osc__header pair_header(const pair *p, osc__message_kind kind)
{
    return (osc__header){(uint8_t)kind, 0, 1, p->win->core->id, 1};
}

void pair_deliver(pair *p, osc__envelope envelope, const message *contents)
{
    const size_t bytes = sizeof envelope + contents->bytes;
    char *exact = malloc(bytes); /* so that a read past the end shows */

    REQUIRE(exact != NULL, "no memory");
    memcpy(exact, &envelope, sizeof envelope);
    memcpy(exact + sizeof envelope, contents->data, contents->bytes);
    osc__receive_envelope(&p->jobs[0]->transport, exact, bytes);
    free(exact);
    pair_settle(p);
}

/* Not a full poll, which would take a rank that has been cut off for dead, for good. */
static bool carry_messages(pair *p)
{
    osc__transport *from = &p->jobs[0]->transport, *to = &p->jobs[1]->transport;
    const bool was_on_its_way = !osc__peer_is_drained(p->sender) ||
                                p->sender->envelopes_sent != to->peers[0].envelopes_received;

    (void)osc__send_backlog(p->sender);
    if (was_on_its_way || p->sender->broken) {
        ucp_worker_progress(from->worker.handle);
        ucp_worker_progress(to->worker.handle);
    }
    return osc__receive_from_rings(to) || was_on_its_way;
}

void pair_settle(pair *p)
{
    while (carry_messages(p) || osc__job_retry(p->jobs[0]))
        continue;
}

void message_add(message *to, const void *source, size_t bytes)
{
    bytes = osc__min(bytes, sizeof to->data - to->bytes);
    if (source != NULL)
        memcpy(to->data + to->bytes, source, bytes);
    else
        memset(to->data + to->bytes, 0, bytes);
    to->bytes += bytes;
}

void message_add_record(message *to, osc__record record, const void *payload)
{
    char head[OSC__RECORD_BYTES];

    osc__record_write(head, record);
    message_add(to, head, sizeof head);
    message_add(to, payload, osc__record_payload(record));
}
