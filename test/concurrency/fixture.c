/* test/concurrency/fixture.c: windows on which ranks compete, each reaching them in its own way. */
#include "test/concurrency/fixture.h"

enum { FEWEST_ROUNDS = 6 };
static const double moment = 0.03;

static const setup setups[] = {
    {.name = "the job's route"},
    {.name = "mixed routes", .mixed_routes = true},
    {.name = "the program's own memory", .own_memory = true},
    {.name = "hardware atomics", .hardware_atomics = true},
    {.name = "hardware atomics on mixed routes", .mixed_routes = true, .hardware_atomics = true},
};

static void visit_setups(void (*body)(const setup *), bool with_hardware_atomics)
{
    for (size_t i = 0; i < LENGTH(setups); i++) {
        test_context("%s", setups[i].name);
        if (with_hardware_atomics || !setups[i].hardware_atomics)
            body(&setups[i]);
    }
}

void for_each_setup(void (*body)(const setup *))
{
    visit_setups(body, false);
}

void for_each_atomic_setup(void (*body)(const setup *))
{
    visit_setups(body, true);
}

static osc_route my_mixed_route(void)
{
    if (me() % 3 == 1 && !launched_on("tcp"))
        return OSC_ROUTE_MAPPED;
    return me() % 3 == 2 && launched_on("rdma") ? OSC_ROUTE_RDMA : OSC_ROUTE_MESSAGE;
}

window open_window_as(const setup *how, size_t bytes)
{
    osc_win_options options = {.hardware_atomics = how->hardware_atomics};
    osc_route route = test_expected_route(right(), !how->own_memory);

    if (how->mixed_routes && right() != me()) {
        route = my_mixed_route();
        options.use_mapping = route == OSC_ROUTE_MAPPED ? OSC_ALWAYS : OSC_NEVER;
        options.use_rdma = route == OSC_ROUTE_RDMA ? OSC_ALWAYS : OSC_NEVER;
    }
    const window w = open_window_with(how->own_memory ? PRIVATE : ALLOCATED, bytes, 1, &options);
    describe("%s", how->name);
    ASSERT_EQ(route, query(w.win, right()).route);
    return w;
}

uint64_t fetch_and_op(osc_win *win, int rank, size_t disp, uint64_t value, osc_op op)
{
    uint64_t old;

    ASSERT_OK(osc_fetch_and_op(win, rank, disp, &value, &old, OSC_UINT64, op));
    ASSERT_OK(osc_flush(win, rank));
    return old;
}

uint64_t compare_and_swap(osc_win *win, int rank, size_t disp, uint64_t expected, uint64_t desired)
{
    uint64_t old;

    ASSERT_OK(osc_compare_and_swap(win, rank, disp, &expected, &desired, &old, OSC_UINT64));
    ASSERT_OK(osc_flush(win, rank));
    return old;
}

void sum_over_ranks(uint64_t *values, size_t count)
{
    ASSERT_OK(osc_allreduce(test_world(), values, values, count, OSC_UINT64, OSC_SUM));
}

pace start_together(void)
{
    barrier();
    return (pace){.end = test_now() + moment};
}

bool another_round(pace *loop)
{
    return loop->rounds++ < FEWEST_ROUNDS || test_now() < loop->end;
}
