/* test/api/variables_test.c: the job's options, and OSC_* variables, which fill in only the fields
 * that the program leaves at zero. BUILD.bazel sets the variables. */
#include "test/api/traffic.h"

enum { FRAGMENT = 1024, BURST = 200, PAYLOAD = 100 };

void test_configure(osc_options *options)
{
    options->fragment_size = FRAGMENT;
}

TEST a_variable_sets_a_field_left_at_zero(void)
{
    assert_eager_limit(by_message(), 512);
    assert_counter_count(by_message(), 5);
    ASSERT(traffic_of_puts(by_message(), BURST, WORD).messages >= BURST);
    PASS();
}

TEST a_field_that_is_set_beats_its_variable(void)
{
    osc_win_options options = by_message();

    options.eager_limit = 300;
    options.notify_counters = 9;
    options.coalesce = OSC_ALWAYS;
    assert_eager_limit(options, 300);
    assert_counter_count(options, 9);
    const uint64_t messages = traffic_of_puts(options, BURST, PAYLOAD).messages;
    ASSERT(messages < BURST / 4);
    ASSERT(messages >= BURST * PAYLOAD / FRAGMENT); /* OSC_FRAGMENT_SIZE would need one */
    PASS();
}

TEST without_the_progress_thread_only_calls_serve_peers(void)
{
    const osc_win_options options = by_message();
    const window w = open_locked_with(PRIVATE, WORD, WORD, &options);
    const volatile int64_t *cell = w.base;
    const int64_t stamp = 42;

    settle(w.win);
    if (me() == 0) {
        while (!flag_is_raised("idle"))
            ASSERT_OK(osc_progress(test_world()));
        ASSERT_OK(osc_put(w.win, 1, 0, &stamp, WORD));
        raise_flag("sent");
        ASSERT_OK(osc_flush(w.win, 1));
    } else if (me() == 1) {
        raise_flag("idle");
        await_flag("sent");
        test_sleep(0.05);
        ASSERT_EQ(0, *cell);
        for (const double deadline = test_now() + PATIENCE; *cell != stamp;) {
            ASSERT(test_now() < deadline);
            ASSERT_OK(osc_progress(test_world()));
        }
    }
    close_locked(w);
    PASS();
}

/* Ends the job, so it comes last. A leak checker sees whether the window was freed. */
TEST finalize_frees_a_window_left_open(void)
{
    (void)open_window(ALLOCATED, MIB, 1);
    test_finalize(OSC_OK);
    PASS();
}

SUITE(variables)
{
    RUN_TEST(a_variable_sets_a_field_left_at_zero);
    RUN_TEST(a_field_that_is_set_beats_its_variable);
    RUN_TEST(without_the_progress_thread_only_calls_serve_peers);
    RUN_TEST(finalize_frees_a_window_left_open);
}
