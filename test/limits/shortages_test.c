/* test/limits/shortages_test.c: a rank that is short of something goes a slower way, or says what
 * it lacks. Heap blocks fail in turn in test/failure. */
#include "test/limits/fixture.h"

static const char *blame;

/* A failure is the same on all ranks, and is nobody's death. */
static bool went_well(osc_status status)
{
    if (status == OSC_OK)
        return true;
    ASSERT(status == OSC_ERR_NO_MEMORY || status == OSC_ERR_LIMIT || status == OSC_ERR_TRANSPORT);
    ASSERT_CONTAINS(blame, test_last_error());
    return false;
}

static void use_and_free(osc_status made, window *w)
{
    int64_t outcomes[RANKS];
    const int64_t outcome = made;

    ASSERT_OK(osc_allgather(world, &outcome, outcomes, sizeof outcome));
    for (int rank = 0; rank < RANKS; rank++)
        ASSERT_EQ(outcome, outcomes[rank]);
    if (!went_well(made))
        return;
    assert_works(*w);
    ASSERT_OK(osc_win_free(w->win));
}

static void run_small_job(size_t bytes)
{
    static int64_t own[2];
    window w;

    if (!went_well(start())) {
        assert_nothing_leaked();
        return;
    }
    use_and_free(allocate(bytes, NULL, &w), &w);
    w = (window){NULL, own, 2};
    use_and_free(osc_win_create(world, own, sizeof own, sizeof *own, NULL, &w.win), &w);
    use_and_free(osc_win_allocate_shared(world, sizeof own, sizeof *own, NULL, &w.cells, &w.win),
                 &w);
    finish();
}

TEST each_mapping_registration_and_descriptor_fails_in_turn(void)
{
    IN_JOB(.ranks = RANKS, .until_exhausted = true);
    blame = "rank 1";
    holdings_note();
    if (job_rank() == ODD_ONE)
        system_arm(job_variant());
    run_small_job(8 * MIB);
    if (job_rank() == ODD_ONE && !system_disarm()) {
        ASSERT_EQ(0, test_error_count());
        job_exhaust();
    }
    job_meet(NULL, 0, RANKS);
}

TEST any_limit_on_address_space_is_met_or_named(void)
{
    static const size_t mebibytes[] = {16, 66, 80, 100, 130, 180, 260, 400};

    IN_JOB(.ranks = RANKS, .variants = OSC__LENGTH(mebibytes));
    blame = "ulimit -v";
    holdings_note();
    if (job_rank() == ODD_ONE)
        leave_address_space(mebibytes[job_variant()] * MIB);
    run_small_job(40 * MIB);
    job_meet(NULL, 0, RANKS);
}

TEST any_limit_on_descriptors_is_met_or_named(void)
{
    static const int counts[] = {1, 16, 28, 30, 32, 34, 36, 48};

    IN_JOB(.ranks = RANKS, .variants = OSC__LENGTH(counts));
    blame = "ulimit -n";
    holdings_note();
    if (job_rank() == ODD_ONE)
        leave_descriptors(counts[job_variant()]);
    run_small_job(8 * MIB);
    job_meet(NULL, 0, RANKS);
}

static osc_route usual_route(void)
{
    const char *route = getenv("TEST_ROUTE");

    if (route == NULL || strcmp(route, "mapped") == 0)
        return OSC_ROUTE_MAPPED;
    return strcmp(route, "rdma") == 0 ? OSC_ROUTE_RDMA : OSC_ROUTE_MESSAGE;
}

TEST a_neighbour_that_does_not_fit_is_reached_by_message(void)
{
    const osc_win_options mapped = {.use_mapping = OSC_ALWAYS};
    const osc_route usual = usual_route();
    const bool is_short = job_rank() == ODD_ONE && usual != OSC_ROUTE_MESSAGE;
    window w;

    IN_JOB(.ranks = RANKS);
    capture_warnings();
    holdings_note();
    ASSERT_OK(start());
    if (job_rank() == ODD_ONE)
        leave_address_space(1536 * MIB);
    for (int round = 0; round < 2; round++) {
        ASSERT_OK(allocate(1024 * MIB, NULL, &w));
        assert_works(w);
        ASSERT_EQ(is_short ? OSC_ROUTE_MESSAGE : usual, route_to(w, (job_rank() + 1) % RANKS));
        ASSERT_OK(osc_win_free(w.win));
    }
    ASSERT_EQ(is_short, count_warnings("raise ulimit -v"));
    if (usual == OSC_ROUTE_MAPPED) {
        ASSERT_EQ(OSC_ERR_UNSUPPORTED, allocate(1024 * MIB, &mapped, &w));
        ASSERT_CONTAINS("raise ulimit -v", test_last_error());
    }
    finish();
}

TEST a_freed_window_leaves_no_address_space_taken_on_any_rank(void)
{
    window w;

    IN_JOB(.ranks = RANKS);
    holdings_note();
    ASSERT_OK(start());
    const size_t before = address_space_in_use();
    for (size_t bytes = 300 * MIB; bytes <= 900 * MIB; bytes += 200 * MIB) {
        ASSERT_OK(allocate(bytes, NULL, &w));
        assert_works(w);
        ASSERT_OK(osc_win_free(w.win));
        ASSERT(address_space_in_use() < before + 290 * MIB); /* malloc takes 64 MiB a thread */
    }
    finish();
}

SUITE(shortages)
{
    RUN_TEST(each_mapping_registration_and_descriptor_fails_in_turn);
    RUN_TEST(any_limit_on_address_space_is_met_or_named);
    RUN_TEST(any_limit_on_descriptors_is_met_or_named);
    RUN_TEST(a_neighbour_that_does_not_fit_is_reached_by_message);
    RUN_TEST(a_freed_window_leaves_no_address_space_taken_on_any_rank);
}
