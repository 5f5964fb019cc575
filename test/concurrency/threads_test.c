/* test/concurrency/threads_test.c: any calls from any threads.
 *
 * ThreadSanitizer cannot see order that passes through another process. So a place in a window is
 * either one thread's alone or touched only by accumulates, and is never read directly. */
#include "test/concurrency/fixture.h"

#include <pthread.h>
#include <stdatomic.h>

enum { THREADS = 4, ROUNDS = 24 };

void test_configure(osc_options *options)
{
    options->threads = true;
}

typedef struct worker {
    pthread_t thread;
    int index;
    void (*body)(const struct worker *);
    osc_win *win;
    osc_type type;
} worker;

static void *worker_main(void *argument)
{
    const worker *self = argument;

    self->body(self);
    return NULL;
}

/* Runs copies of `model` that differ in their index. */
static void run_workers(worker model)
{
    worker workers[THREADS];

    for (int i = 0; i < THREADS; i++) {
        workers[i] = model;
        workers[i].index = i;
        ASSERT_EQ(0, pthread_create(&workers[i].thread, NULL, worker_main, &workers[i]));
    }
    for (int i = 0; i < THREADS; i++)
        ASSERT_EQ(0, pthread_join(workers[i].thread, NULL));
}

static uint64_t stamp(int rank, int thread, int round)
{
    return (uint64_t)(1 + (rank * THREADS + thread) * ROUNDS + round) << 32;
}

/* ---- One epoch ------------------------------------------------------------------------------- */

/* A part holds a tally, and then a slot for each thread of the job. */
enum { TALLY = 0, SLOT_WORDS = 3000, SPREAD_WORDS = SLOT_WORDS / 2 };

static size_t slot_of(int rank, int thread)
{
    return WORD + (size_t)(rank * THREADS + thread) * SLOT_WORDS * WORD;
}

static void echo_plain(const worker *self, int target, size_t words, const uint64_t *out,
                       uint64_t *back)
{
    const size_t slot = slot_of(me(), self->index);

    ASSERT_OK(osc_put(self->win, target, slot, out, words * WORD));
    ASSERT_OK(self->index % 2 == 0 ? osc_order(self->win, target) : osc_flush_all(self->win));
    ASSERT_OK(osc_get(self->win, target, slot, back, words * WORD));
    ASSERT_OK(osc_flush_local(self->win, target));
}

static void echo_typed(const worker *self, int target, const uint64_t *out, uint64_t *back)
{
    const osc_remote_buffer slot = osc_remote(target, slot_of(me(), self->index), 1, self->type);
    osc_request *requests[2];

    ASSERT_OK(
        osc_put_typed(self->win, slot, osc_local(out, SPREAD_WORDS, OSC_UINT64), &requests[0]));
    ASSERT_OK(osc_flush(self->win, target));
    ASSERT_OK(
        osc_get_typed(self->win, slot, osc_local(back, SPREAD_WORDS, OSC_UINT64), &requests[1]));
    ASSERT_OK(osc_request_wait_all(requests, LENGTH(requests)));
}

static void echo_and_tally(const worker *self)
{
    static const size_t sizes[] = {1, 40, SLOT_WORDS, SPREAD_WORDS};
    uint64_t out[SLOT_WORDS], back[SLOT_WORDS];

    for (int round = 0; round < ROUNDS; round++) {
        const int target = (me() + round / 2) % ranks();
        const size_t words = sizes[(size_t)(round + self->index) % LENGTH(sizes)];
        for (size_t i = 0; i < words; i++)
            out[i] = stamp(me(), self->index, round) + i;
        if (words == SPREAD_WORDS)
            echo_typed(self, target, out, back);
        else
            echo_plain(self, target, words, out, back);
        ASSERT_MEM_EQ(out, back, words * WORD);
        fetch_and_op(self->win, target, TALLY, 1, OSC_SUM);
        ASSERT_OK(osc_notify(self->win, target, self->index));
    }
    ASSERT_OK(osc_counter_wait(self->win, self->index, ROUNDS, OSC_FOREVER));
}

/* Its description is too long to travel with an operation, so the threads share a cached one. */
static osc_type irregular_type(void)
{
    ptrdiff_t offsets[SPREAD_WORDS];
    uint64_t random = 1;
    osc_type type;

    for (ptrdiff_t i = 0; i < SPREAD_WORDS; i++)
        offsets[i] = 2 * i + (ptrdiff_t)(test_random(&random) % 2);
    ASSERT_OK(osc_type_indexed(SPREAD_WORDS, NULL, offsets, OSC_UINT64, &type));
    return type;
}

static void share_an_epoch(const setup *how)
{
    const window w = open_window_as(how, slot_of(ranks(), 0));
    const osc_type type = irregular_type();

    ASSERT_OK(osc_lock_all(w.win, 0));
    run_workers((worker){.body = echo_and_tally, .win = w.win, .type = type});
    ASSERT_EQ(THREADS * ROUNDS, fetch_and_op(w.win, me(), TALLY, 0, OSC_NO_OP));
    ASSERT_OK(osc_unlock_all(w.win));
    osc_type_free(type);
    close_window(w);
}

TEST threads_share_an_epoch_and_a_datatype(void)
{
    for_each_atomic_setup(share_an_epoch);
    PASS();
}

/* ---- Epochs of their own --------------------------------------------------------------------- */

/* A process locks a rank only once at a time, so the threads divide the ranks among them. */
static void count_under_locks(const worker *self)
{
    for (int round = 0; round < ROUNDS; round++) {
        for (int target = self->index; target < ranks(); target += THREADS) {
            ASSERT_OK(osc_lock(self->win, target, OSC_LOCK_EXCLUSIVE, 0));
            const uint64_t count = fetch_and_op(self->win, target, TALLY, 0, OSC_NO_OP);
            ASSERT_EQ(count, fetch_and_op(self->win, target, TALLY, count + 1, OSC_REPLACE));
            ASSERT_OK(osc_unlock(self->win, target));
        }
    }
}

static void lock_different_ranks(const setup *how)
{
    const window w = open_window_as(how, WORD);

    run_workers((worker){.body = count_under_locks, .win = w.win});
    barrier();
    ASSERT_OK(osc_lock_all(w.win, 0));
    ASSERT_EQ(ROUNDS * ranks(), fetch_and_op(w.win, me(), TALLY, 0, OSC_NO_OP));
    ASSERT_OK(osc_unlock_all(w.win));
    close_window(w);
}

TEST threads_lock_different_ranks_of_one_window(void)
{
    for_each_setup(lock_different_ranks);
    PASS();
}

/* All ranks, in an order that depends on the tag. */
static osc_team *rotated_team(int tag)
{
    const size_t size = (size_t)ranks();
    int *members = malloc(size * sizeof *members);
    osc_team *team;

    ASSERT(members != NULL);
    for (int i = 0; i < ranks(); i++)
        members[i] = (i + tag) % ranks();
    ASSERT_OK(osc_team_create(test_world(), members, size, (uint64_t)tag, &team));
    free(members);
    return team;
}

/* Sends `value` to the next rank in a fence epoch, and fetches it back in a start epoch. */
static uint64_t send_and_fetch(osc_team *team, uint64_t value)
{
    const int size = osc_size(team), next = (osc_rank(team) + 1) % size;
    const int previous = (osc_rank(team) + size - 1) % size;
    uint64_t fetched, *base;
    osc_win *win;

    ASSERT_OK(osc_win_allocate(team, WORD, WORD, NULL, &base, &win));
    ASSERT_OK(osc_fence(win, OSC_MODE_NOPRECEDE));
    ASSERT_OK(osc_put(win, next, 0, &value, WORD));
    ASSERT_OK(osc_fence(win, OSC_MODE_NOSUCCEED));
    ASSERT_OK(osc_post(win, &previous, 1, 0));
    ASSERT_OK(osc_start(win, &next, 1, 0));
    ASSERT_OK(osc_get(win, next, 0, &fetched, WORD));
    ASSERT_OK(osc_complete(win));
    ASSERT_OK(osc_wait(win));
    ASSERT_OK(osc_win_free(win));
    return fetched;
}

static void work_in_a_team(const worker *self)
{
    osc_team *team = rotated_team(self->index);

    for (int round = 0; round < ROUNDS / 2; round++) {
        const int root = round % ranks();
        const uint64_t common = stamp(0, self->index, round);
        const uint64_t mine = stamp(osc_rank(team), self->index, round);
        uint64_t heard = mine, sum;
        ASSERT_OK(osc_broadcast(team, root, &heard, sizeof heard));
        ASSERT_EQ(stamp(root, self->index, round), heard);
        ASSERT_OK(osc_allreduce(team, &common, &sum, 1, OSC_UINT64, OSC_SUM));
        ASSERT_EQ(common * (uint64_t)ranks(), sum);
        ASSERT_EQ(mine, send_and_fetch(team, mine));
        ASSERT_OK(osc_barrier(team));
    }
    ASSERT_OK(osc_team_free(team));
}

TEST threads_run_teams_and_windows_of_their_own(void)
{
    test_world();
    run_workers((worker){.body = work_in_a_team});
    PASS();
}

/* Each round the next rank's thread of the same index attaches a new word for this one to add to.
 */
static void attach_and_add(const worker *self)
{
    osc_team *team = rotated_team(self->index);
    const int next = (osc_rank(team) + 1) % ranks();
    size_t *addresses = malloc((size_t)ranks() * sizeof *addresses);

    ASSERT(addresses != NULL);
    for (int round = 0; round < ROUNDS / 2; round++) {
        uint64_t *word;
        ASSERT_OK(osc_alloc(team, WORD, &word));
        const size_t address = (size_t)(uintptr_t)word;
        *word = stamp(osc_rank(team), self->index, round);
        ASSERT_OK(osc_win_attach(self->win, word, WORD));
        ASSERT_OK(osc_allgather(team, &address, addresses, sizeof address));
        ASSERT_EQ(stamp(next, self->index, round),
                  fetch_and_op(self->win, right(), addresses[next], 1, OSC_SUM));
        ASSERT_OK(osc_barrier(team));
        ASSERT_OK(osc_win_detach(self->win, word));
        ASSERT_OK(osc_free(team, word));
    }
    free(addresses);
    ASSERT_OK(osc_team_free(team));
}

TEST threads_attach_memory_while_others_use_the_window(void)
{
    osc_win *win;

    ASSERT_OK(osc_win_create_dynamic(test_world(), NULL, &win));
    ASSERT_OK(osc_lock_all(win, 0));
    run_workers((worker){.body = attach_and_add, .win = win});
    ASSERT_OK(osc_unlock_all(win));
    ASSERT_OK(osc_win_free(win));
    PASS();
}

/* ---- A thread that blocks -------------------------------------------------------------------- */

/* A thread of the home rank blocks in `block` until all ranks have called `release`. */
typedef struct blockade {
    void (*prepare)(struct blockade *), (*block)(struct blockade *), (*release)(struct blockade *);
    osc_win *win;
    osc_team *team;
    atomic_bool entered, returned;
} blockade;

static void *blocked_main(void *argument)
{
    blockade *b = argument;

    b->entered = true;
    b->block(b);
    b->returned = true;
    return NULL;
}

/* Uses the window that the thread is blocked on, a new window, and the job's collectives. */
static void work_past(const blockade *b)
{
    for (int round = 0; round < 3; round++) {
        const uint64_t mine = stamp(me(), 0, round);
        if (me() == HOME) {
            ASSERT_OK(osc_lock(b->win, HOME, OSC_LOCK_EXCLUSIVE, 0));
            ASSERT_EQ(round, fetch_and_op(b->win, HOME, TALLY, 1, OSC_SUM));
            ASSERT_OK(osc_unlock(b->win, HOME));
        }
        ASSERT_EQ(mine, send_and_fetch(test_world(), mine));
    }
}

static void run_blockade(blockade *b)
{
    const window w = open_window_as(&(setup){.name = "the job's route"}, WORD);
    const bool home = me() == HOME;
    pthread_t thread = pthread_self();

    b->win = w.win;
    if (b->prepare != NULL)
        b->prepare(b);
    barrier();
    if (home) {
        ASSERT_EQ(0, pthread_create(&thread, NULL, blocked_main, b));
        do
            test_sleep(0.02); /* lets it fall asleep, though the test holds either way */
        while (!b->entered);
    }
    work_past(b);
    ASSERT(!b->returned);
    barrier();
    b->release(b);
    if (home)
        ASSERT_EQ(0, pthread_join(thread, NULL));
    close_window(w);
}

static void await_notice(blockade *b)
{
    ASSERT_OK(osc_counter_wait(b->win, 0, 1, OSC_FOREVER));
}

static void send_notice(blockade *b)
{
    if (me() != last_rank())
        return;
    ASSERT_OK(osc_lock(b->win, HOME, OSC_LOCK_SHARED, 0));
    ASSERT_OK(osc_notify(b->win, HOME, 0));
    ASSERT_OK(osc_unlock(b->win, HOME));
}

TEST a_thread_that_waits_for_a_counter_stops_no_other(void)
{
    run_blockade(&(blockade){.block = await_notice, .release = send_notice});
    PASS();
}

static void enter_barrier(blockade *b)
{
    ASSERT_OK(osc_barrier(b->team));
}

static void join_barrier(blockade *b)
{
    if (me() != HOME)
        enter_barrier(b);
}

TEST a_thread_in_a_barrier_stops_no_other(void)
{
    if (ranks() == 1)
        SKIP("a barrier of one rank does not block");
    blockade b = {.block = enter_barrier, .release = join_barrier, .team = rotated_team(0)};
    run_blockade(&b);
    ASSERT_OK(osc_team_free(b.team));
    PASS();
}

/* The fetch makes sure that the lock is really held. */
static void take_last_lock(osc_win *win)
{
    ASSERT_OK(osc_lock(win, last_rank(), OSC_LOCK_EXCLUSIVE, 0));
    fetch_and_op(win, last_rank(), TALLY, 1, OSC_SUM);
}

static void hold_lock(blockade *b)
{
    if (me() == last_rank())
        take_last_lock(b->win);
}

static void await_lock(blockade *b)
{
    take_last_lock(b->win);
    ASSERT_OK(osc_unlock(b->win, last_rank()));
}

static void release_lock(blockade *b)
{
    if (me() == last_rank())
        ASSERT_OK(osc_unlock(b->win, last_rank()));
}

TEST a_thread_that_waits_for_a_lock_stops_no_other(void)
{
    if (ranks() == 1)
        SKIP("needs another rank to hold the lock");
    run_blockade(&(blockade){.prepare = hold_lock, .block = await_lock, .release = release_lock});
    PASS();
}

SUITE(threads)
{
    RUN_TEST(threads_share_an_epoch_and_a_datatype);
    RUN_TEST(threads_lock_different_ranks_of_one_window);
    RUN_TEST(threads_run_teams_and_windows_of_their_own);
    RUN_TEST(threads_attach_memory_while_others_use_the_window);
    RUN_TEST(a_thread_that_waits_for_a_counter_stops_no_other);
    RUN_TEST(a_thread_in_a_barrier_stops_no_other);
    RUN_TEST(a_thread_that_waits_for_a_lock_stops_no_other);
}
