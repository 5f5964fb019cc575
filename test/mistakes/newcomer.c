/* test/mistakes/newcomer.c: a program for two ranks that makes the mistake named by its argument.
 * It is written as a new user would write it: with OSC_CHECK and the default error handler. */
#include <osc/osc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CELLS = 512, PEER = 1 };

static osc_team *world;
static osc_win *win;
static double values[CELLS];

static void open_window(const osc_win_options *options)
{
    double *cells;

    OSC_CHECK(osc_win_allocate(world, sizeof values, sizeof *values, options, &cells, &win));
}

static void lock_peer(void)
{
    OSC_CHECK(osc_lock(win, PEER, OSC_LOCK_SHARED, 0));
}

static void put(int rank, size_t disp)
{
    OSC_CHECK(osc_put(win, rank, disp, values, sizeof *values));
}

static void none(void)
{
    lock_peer();
    put(PEER, CELLS - 1);
    OSC_CHECK(osc_unlock(win, PEER));
}

static void no_epoch(void)
{
    put(PEER, 0);
}

static void put_to_a_rank_that_is_not_locked(void)
{
    lock_peer();
    put(0, 0);
}

static void unlock_without_lock(void)
{
    OSC_CHECK(osc_unlock(win, PEER));
}

static void wait_without_post(void)
{
    OSC_CHECK(osc_wait(win));
}

static void one_notice_too_few(void)
{
    OSC_CHECK(osc_win_set_name(win, "inbox"));
    OSC_CHECK(osc_lock_all(win, 0));
    OSC_CHECK(osc_notify(win, osc_rank(world), 3));
    OSC_CHECK(osc_counter_wait(win, 3, 2, OSC_FOREVER));
}

static void free_under_a_lock(void)
{
    lock_peer();
}

static void displacement_in_bytes(void)
{
    lock_peer();
    put(PEER, 100 * sizeof *values);
}

static void count_in_bytes(void)
{
    lock_peer();
    OSC_CHECK(osc_accumulate(win, PEER, 0, values, sizeof values, OSC_DOUBLE, OSC_SUM));
}

static void local_count_in_bytes(void)
{
    lock_peer();
    OSC_CHECK(osc_put_typed(win, osc_remote(PEER, 0, CELLS, OSC_DOUBLE),
                            osc_local(values, sizeof values, OSC_DOUBLE), NULL));
}

static void accumulate_past_the_end(void)
{
    lock_peer();
    OSC_CHECK(osc_accumulate(win, PEER, CELLS - 1, values, 2, OSC_DOUBLE, OSC_SUM));
}

static void undefined_op(void)
{
    lock_peer();
    OSC_CHECK(osc_accumulate(win, PEER, 0, values, 1, OSC_DOUBLE, OSC_BXOR));
}

static void rank_out_of_range(void)
{
    OSC_CHECK(osc_lock_all(win, 0));
    put(osc_size(world), 0);
}

static void counter_out_of_range(void)
{
    lock_peer();
    OSC_CHECK(osc_notify(win, PEER, 100));
}

static void pointer_for_its_address(void)
{
    double *buffer = NULL;

    OSC_CHECK(osc_alloc(world, sizeof values, buffer));
}

static void address_for_the_pointer(void)
{
    double *buffer;

    OSC_CHECK(osc_alloc(world, sizeof values, &buffer));
    OSC_CHECK(osc_free(world, &buffer));
}

static void barrier_on_one_rank(void)
{
    OSC_CHECK(osc_barrier(world));
}

static void exit_without_finalize(void)
{
    exit(0);
}

static void no_closing_fence(void)
{
    OSC_CHECK(osc_fence(win, 0));
    put(PEER, 0);
}

static void broken_promise(void)
{
    const osc_win_options options = {.no_locks = true};

    open_window(&options);
    lock_peer();
}

static void window_pointer_for_its_address(void)
{
    double *cells = NULL;

    OSC_CHECK(osc_win_allocate(world, sizeof values, sizeof *values, NULL, cells, &win));
}

static void different_collectives(void)
{
    if (osc_rank(world) == 0)
        OSC_CHECK(osc_barrier(world));
    else
        OSC_CHECK(osc_allreduce(world, values, values, 1, OSC_DOUBLE, OSC_SUM));
}

static void window_left_open(void)
{
    open_window(NULL);
}

#define ON_RANK_0(mistake)                                                                         \
    {                                                                                              \
#mistake, mistake, false                                                                   \
    }
#define ON_ALL(mistake)                                                                            \
    {                                                                                              \
#mistake, mistake, true                                                                    \
    }

static const struct {
    const char *name;
    void (*make)(void);
    bool is_collective;
} mistakes[] = {
    ON_RANK_0(none),
    ON_RANK_0(no_epoch),
    ON_RANK_0(put_to_a_rank_that_is_not_locked),
    ON_RANK_0(unlock_without_lock),
    ON_RANK_0(wait_without_post),
    ON_RANK_0(free_under_a_lock),
    ON_RANK_0(displacement_in_bytes),
    ON_RANK_0(count_in_bytes),
    ON_RANK_0(local_count_in_bytes),
    ON_RANK_0(accumulate_past_the_end),
    ON_RANK_0(undefined_op),
    ON_RANK_0(rank_out_of_range),
    ON_RANK_0(counter_out_of_range),
    ON_RANK_0(pointer_for_its_address),
    ON_RANK_0(address_for_the_pointer),
    ON_RANK_0(barrier_on_one_rank),
    ON_RANK_0(exit_without_finalize),
    ON_ALL(no_closing_fence),
    ON_ALL(broken_promise),
    ON_ALL(one_notice_too_few),
    ON_ALL(window_pointer_for_its_address),
    ON_ALL(different_collectives),
    ON_ALL(window_left_open),
};

int main(int argc, char **argv)
{
    for (size_t i = 0; argc == 2 && i < sizeof mistakes / sizeof *mistakes; i++) {
        if (strcmp(argv[1], mistakes[i].name) != 0)
            continue;
        OSC_CHECK(osc_init(NULL, &world));
        open_window(NULL);
        if (mistakes[i].is_collective || osc_rank(world) == 0)
            mistakes[i].make();
        OSC_CHECK(osc_win_free(win));
        OSC_CHECK(osc_finalize(world));
        return 0;
    }
    fputs("usage: newcomer MISTAKE\n", stderr);
    return 2;
}
