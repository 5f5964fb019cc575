/* test/failure/random_death_test.c: a timer kills one rank somewhere in a random program. The rest
 * run it to the end, whatever fails, and nothing that passed between them may be lost.
 *
 * KILL_SEEDS seeds are tried, from KILL_SEED on. A failure names its seed as JOB_VARIANT. */
#include "test/failure/survivors.h"

enum { RANKS = 4, STEPS = 40, LONG_WORDS = 1 << 15, USUAL_SEEDS = 6 };

typedef struct program {
    uint64_t random; /* the same on all ranks */
    osc_win *win, *tallies;
    int next, previous;
    uint64_t notifications;
} program;

static int64_t buffer[LONG_WORDS];

#define MAY_FAIL(call) succeeded(call, #call)

static bool succeeded(osc_status status, const char *call)
{
    if (status != OSC_OK && status != OSC_ERR_PEER_FAILED)
        FAIL("%s gave %s", call, osc_status_string(status));
    return status == OSC_OK;
}

static int below(program *p, int limit)
{
    return (int)(test_random(&p->random) % (uint64_t)limit);
}

/* Draws no numbers, since only some ranks may get to do it. */
static void operate(osc_win *win, int rank, int kind)
{
    const size_t words = kind % 2 == 0 ? 1 : LONG_WORDS, disp = (size_t)job_rank() * LONG_WORDS;

    MAY_FAIL(kind / 2 == 0   ? osc_put(win, rank, disp, buffer, words * WORD)
             : kind / 2 == 1 ? osc_get(win, rank, disp, buffer, words * WORD)
                             : osc_accumulate(win, rank, RANKS * LONG_WORDS, buffer, words,
                                              OSC_INT64, OSC_SUM));
}

static void lock_step(program *p, int kind)
{
    const int rank = below(p, RANKS);

    if (!MAY_FAIL(osc_lock(p->win, rank, (osc_lock_kind)below(p, 2), 0)))
        return;
    operate(p->win, rank, kind);
    MAY_FAIL(osc_unlock(p->win, rank));
}

static void lock_all_step(program *p, int kind)
{
    if (!MAY_FAIL(osc_lock_all(p->win, 0)))
        return;
    operate(p->win, p->next, kind);
    MAY_FAIL(osc_unlock_all(p->win));
}

static void fence_step(program *p, int kind)
{
    if (MAY_FAIL(osc_fence(p->win, 0)))
        operate(p->win, p->next, kind);
    MAY_FAIL(osc_fence(p->win, OSC_MODE_NOSUCCEED));
}

static void post_start_step(program *p, int kind)
{
    ASSERT_OK(osc_post(p->win, &p->previous, 1, 0));
    ASSERT_OK(osc_start(p->win, &p->next, 1, 0));
    operate(p->win, p->next, kind);
    MAY_FAIL(osc_complete(p->win));
    MAY_FAIL(osc_wait(p->win));
}

static void notify_step(program *p, int kind)
{
    (void)kind;
    MAY_FAIL(osc_notify(p->tallies, p->next, 0));
    p->notifications++;
    if (!osc_rank_failed(test_world(), p->previous))
        MAY_FAIL(osc_counter_wait(p->tallies, 0, p->notifications, OSC_FOREVER));
}

static void collective_step(program *p, int kind)
{
    (void)kind;
    MAY_FAIL(call_collective(test_world(), below(p, COLLECTIVES)));
}

static void window_step(program *p, int kind)
{
    int64_t *cells;
    osc_win *win;

    (void)kind;
    if (!MAY_FAIL(osc_win_allocate(test_world(), WORD, WORD, NULL, &cells, &win)))
        return;
    MAY_FAIL(add_under_lock(win, p->next, OSC_LOCK_EXCLUSIVE));
    MAY_FAIL(osc_win_free(win));
}

/* A short message goes on round the ring, and loses a word at each rank. */
static void pass_on(void *context, osc_queue *queue, int source, const void *data, size_t bytes)
{
    const program *p = context;

    ASSERT_EQ(p->previous, source);
    if (bytes > WORD && bytes <= RANKS * WORD)
        MAY_FAIL(osc_queue_send(queue, p->next, data, bytes - WORD));
}

static void queue_step(program *p, int kind)
{
    const size_t words = kind == 0 ? LONG_WORDS : RANKS, count = kind < 4 ? 1 : 3000;
    osc_queue *queue;

    if (!MAY_FAIL(osc_queue_create(test_world(), pass_on, p, &queue)))
        return;
    for (size_t i = 0; i < count; i++)
        MAY_FAIL(osc_queue_send(queue, p->next, buffer, words * WORD));
    MAY_FAIL(kind % 2 == 0 ? osc_queue_poll(queue, NULL) : osc_queue_quiesce(queue));
    MAY_FAIL(osc_queue_free(queue));
}

static void take_step(program *p, int victim)
{
    static void (*const steps[])(program *, int) = {lock_step,       lock_all_step, fence_step,
                                                    post_start_step, notify_step,   collective_step,
                                                    window_step,     queue_step};
    static const int64_t one = 1;
    const int kind = below(p, 6);

    steps[below(p, OSC__LENGTH(steps))](p, kind);
    for (int rank = 0; rank < RANKS; rank++)
        if (rank != victim)
            ASSERT_OK(
                osc_accumulate(p->tallies, rank, (size_t)job_rank(), &one, 1, OSC_INT64, OSC_SUM));
}

static int variable(const char *name, int usual)
{
    const char *text = getenv(name);

    return text != NULL ? (int)strtol(text, NULL, 10) : usual;
}

/* The first operation on the rdma route has UCX exchange messages of its own. Within a host, a
 * death in the middle of those blocks UCX's queue, which docs/failures.md names as a limit. */
static void let_ucx_connect(osc_win *win)
{
    ASSERT_OK(osc_fence(win, 0));
    for (int rank = 0; rank < RANKS; rank++)
        operate(win, rank, 0);
    ASSERT_OK(osc_fence(win, OSC_MODE_NOSUCCEED));
}

TEST survivors_finish_wherever_a_rank_dies(void)
{
    program p = {.random = (uint64_t)job_variant(),
                 .next = (job_rank() + 1) % RANKS,
                 .previous = (job_rank() + RANKS - 1) % RANKS};
    int64_t *tallies;

    IN_JOB(.ranks = RANKS, .deaths = 1, .first_variant = variable("KILL_SEED", 1),
           .variants = variable("KILL_SEEDS", USUAL_SEEDS));
    const int victim = below(&p, RANKS), fatal_step = below(&p, STEPS / 2);
    const double delay = 1e-6 * below(&p, 1 << below(&p, 12));
    ASSERT_OK(osc_win_allocate(test_world(), RANKS * WORD, WORD, NULL, &tallies, &p.tallies));
    ASSERT_OK(osc_lock_all(p.tallies, OSC_MODE_NOCHECK));
    p.win = open_window(NULL);
    let_ucx_connect(p.win);
    job_meet(test_world(), 1, RANKS);
    for (int step = 0; step < STEPS; step++) {
        test_context("step %d; rank %d dies in step %d or later", step, victim, fatal_step);
        if (step == fatal_step && job_rank() == victim)
            job_die_in(delay);
        take_step(&p, victim);
    }
    while (job_rank() == victim)
        test_sleep(1);
    MAY_FAIL(osc_unlock_all(p.tallies));
    job_meet(test_world(), 0, RANKS - 1);
    for (int rank = 0; rank < RANKS; rank++)
        ASSERT(rank == victim || tallies[rank] == STEPS);
    ASSERT_BEREAVED(osc_win_free(p.tallies));
    carry_on_without(victim, p.win);
}

SUITE(random_death)
{
    RUN_TEST(survivors_finish_wherever_a_rank_dies);
}
