/* test/failure/mishaps_test.c: at each allocation in turn, one rank finds no memory, dies or
 * stalls. That also reaches the moments inside a collective call, where the members' results
 * differ. */
#include "test/failure/holdings.h"
#include "test/failure/survivors.h"

enum { RANKS = 4, VICTIM = 1, LONG_WORDS = 1 << 14 };

static int failures;

static bool went_well(osc_status status)
{
    if (status != OSC_OK && status != OSC_ERR_NO_MEMORY && status != OSC_ERR_PEER_FAILED)
        FAIL("a call gave %s", osc_status_string(status));
    failures += status != OSC_OK;
    return status == OSC_OK;
}

static void arm(void (*mishap)(void))
{
    job_meet(test_world(), 0, RANKS);
    if (job_rank() == VICTIM)
        holdings_arm(job_variant(), mishap);
}

static bool disarm(void)
{
    const bool is_exhausted = job_rank() == VICTIM && !holdings_disarm();

    if (is_exhausted)
        job_exhaust();
    return is_exhausted;
}

/* Nobody leaves before all have finished, so no rank's exit can be what ends another's wait. */
static void finalize_without_leaks(int living)
{
    osc_team *world = test_world();

    job_meet(world, 1, living);
    bool has_losses = false;
    for (int rank = 0; rank < RANKS; rank++)
        has_losses |= osc_rank_failed(world, rank);
    test_finalize(has_losses || living < RANKS ? OSC_ERR_PEER_FAILED : OSC_OK);
    if (living < RANKS)
        holdings_assert_as_noted_after_a_death();
    else
        holdings_assert_as_noted();
}

static void use_passively(osc_win *win, int rank)
{
    static int64_t buffer[LONG_WORDS];
    const osc_remote_buffer remote = osc_remote(rank, 0, LONG_WORDS, OSC_INT64);
    osc_request *request;

    if (!went_well(osc_lock(win, rank, OSC_LOCK_EXCLUSIVE, 0)))
        return;
    went_well(osc_put(win, rank, 0, buffer, WORD));
    if (went_well(osc_get_typed(win, remote, osc_local(buffer, LONG_WORDS, OSC_INT64), &request)))
        went_well(osc_request_wait(&request));
    went_well(osc_unlock(win, rank));
}

static void make_and_use_a_window(void)
{
    int64_t *cells;
    osc_win *win;

    if (!went_well(osc_win_allocate(test_world(), LONG_WORDS * WORD, WORD, NULL, &cells, &win)))
        return;
    use_passively(win, (job_rank() + 1) % RANKS);
    went_well(osc_fence(win, 0));
    went_well(osc_win_free(win));
}

static void make_teams_and_memory(void)
{
    const int everyone[RANKS] = {0, 1, 2, 3};
    osc_team *team;
    void *memory;

    if (went_well(osc_team_create(test_world(), everyone, RANKS, 0, &team))) {
        went_well(osc_barrier(team));
        ASSERT_OK(osc_team_free(team));
    }
    if (went_well(osc_team_split(test_world(), 0, 0, &team)))
        ASSERT_OK(osc_team_free(team));
    if (went_well(osc_alloc(test_world(), WORD, &memory)))
        ASSERT_OK(osc_free(test_world(), memory));
}

static void ignore(void *context, osc_queue *queue, int source, const void *data, size_t bytes)
{
    (void)context, (void)queue, (void)source, (void)data, (void)bytes;
}

static void make_and_use_a_queue(void)
{
    static int64_t buffer[LONG_WORDS];
    osc_queue *queue;

    if (!went_well(osc_queue_create(test_world(), ignore, NULL, &queue)))
        return;
    for (int rank = VICTIM; rank <= VICTIM + 1 && job_rank() == VICTIM; rank++) {
        went_well(osc_queue_send(queue, rank, buffer, WORD));
        went_well(osc_queue_send(queue, rank, buffer, sizeof buffer));
    }
    went_well(osc_queue_send(queue, VICTIM, buffer, WORD));
    went_well(osc_queue_free(queue));
}

static void run_short_of_memory(void (*program)(void))
{
    holdings_note();
    arm(NULL);
    program();
    if (disarm())
        ASSERT_EQ(0, failures);
    job_meet(test_world(), 2, RANKS);
    went_well(osc_barrier(test_world())); /* after which all know whether the victim has left */
    finalize_without_leaks(RANKS);
}

TEST windows_survive_a_failed_allocation(void)
{
    IN_JOB(.ranks = RANKS, .until_exhausted = true);
    run_short_of_memory(make_and_use_a_window);
}

TEST teams_survive_a_failed_allocation(void)
{
    IN_JOB(.ranks = RANKS, .until_exhausted = true);
    run_short_of_memory(make_teams_and_memory);
}

TEST queues_survive_a_failed_allocation(void)
{
    if (getenv("OSC_USE_MAPPING") != NULL)
        SKIP("a queue does not depend on the windows' route");
    IN_JOB(.ranks = RANKS, .until_exhausted = true);
    run_short_of_memory(make_and_use_a_queue);
}

static void lock_every_rank_and_free(osc_win *win)
{
    for (int rank = 0; rank < RANKS; rank++)
        went_well(add_under_lock(win, rank, OSC_LOCK_SHARED));
    went_well(osc_win_free(win));
}

TEST a_death_may_leave_a_window_to_only_some(void)
{
    int64_t *cell;
    osc_win *win;

    IN_JOB(.ranks = RANKS, .deaths = 1, .until_exhausted = true);
    holdings_note();
    arm(job_die);
    const bool has_window =
        went_well(osc_win_allocate(test_world(), WORD, WORD, NULL, &cell, &win));
    disarm();
    if (has_window)
        lock_every_rank_and_free(win);
    (void)osc_barrier(test_world());
    finalize_without_leaks(osc_rank_failed(test_world(), VICTIM) ? RANKS - 1 : RANKS);
}

static void stall(void)
{
    test_sleep(0.1);
}

TEST a_timeout_may_leave_a_window_to_only_some(void)
{
    int64_t *cell;
    osc_win *win;

    IN_JOB(.ranks = RANKS, .until_exhausted = true);
    holdings_note();
    arm(stall);
    set_timeout(0.05);
    const osc_status made = osc_win_allocate(test_world(), WORD, WORD, NULL, &cell, &win);
    set_timeout(0);
    disarm();
    if (made == OSC_OK)
        lock_every_rank_and_free(win);
    else
        ASSERT_EQ(OSC_ERR_TIMEOUT, made);
    finalize_without_leaks(RANKS);
}

SUITE(mishaps)
{
    RUN_TEST(windows_survive_a_failed_allocation);
    RUN_TEST(teams_survive_a_failed_allocation);
    RUN_TEST(queues_survive_a_failed_allocation);
    RUN_TEST(a_death_may_leave_a_window_to_only_some);
    RUN_TEST(a_timeout_may_leave_a_window_to_only_some);
}
