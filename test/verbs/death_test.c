/* test/verbs/death_test.c: a target dies under a flood of UCX's own operations. */
#include "test/failure/survivors.h"

enum { ADD, FETCH_ADD, GET, KINDS, CELLS = 4096 };

static osc_status operate(osc_win *win, size_t cell)
{
    static int64_t results[CELLS];
    const int64_t one = 1;

    if (job_variant() == ADD)
        return osc_accumulate(win, 1, cell, &one, 1, OSC_INT64, OSC_SUM);
    if (job_variant() == FETCH_ADD)
        return osc_fetch_and_op(win, 1, cell, &one, &results[cell], OSC_INT64, OSC_SUM);
    return osc_get(win, 1, cell, &results[cell], WORD);
}

TEST the_origin_outlives_a_flooded_target(void)
{
    const osc_win_options options = {.hardware_atomics = true};
    osc_status status = OSC_OK;
    int64_t *cells;
    osc_win *win;

    /* UCX's warnings, one for each get left on the card, can be more than a command may print. */
    IN_JOB(.ranks = 2, .deaths = 1, .variants = KINDS, .prefix = "UCX_LOG_LEVEL=error");
    ASSERT_OK(osc_win_allocate(test_world(), WINDOW_BYTES, WORD, &options, &cells, &win));
    ASSERT_OK(osc_lock_all(win, 0));
    job_meet(test_world(), 0, 2);
    if (job_rank() == 1) {
        test_sleep(0.1);
        job_die();
    }
    for (size_t turn = 0; status == OSC_OK; turn++)
        status = operate(win, turn % CELLS);
    ASSERT_BEREAVED(status);
    ASSERT_CONTAINS("rank 1 has died", test_last_error());
    ASSERT_EQ(OSC_ERR_PEER_FAILED, osc_unlock_all(win));
    carry_on_without(1, win);
}

SUITE(death)
{
    RUN_TEST(the_origin_outlives_a_flooded_target);
}
