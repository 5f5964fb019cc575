/* test/world.c: starts and ends the job of a multi-rank test, and checks its route. */
#include "test/world.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static osc_team *world;
static bool finalized;

__attribute__((weak)) void test_configure(osc_options *options)
{
    (void)options;
}

static void record_error(void *context, osc_status status, const char *message)
{
    (void)context, (void)status;
    test_record_error(message);
}

static void finalize_if_open(void)
{
    if (!finalized)
        test_finalize(OSC_OK);
}

osc_team *test_world(void)
{
    if (finalized)
        FAIL("the job has been finalized");
    if (world == NULL) {
        osc_options options = {.on_error = record_error};

        test_configure(&options);
        ASSERT_EQ(OSC_OK, osc_init(&options, &world));
        test_set_teardown(finalize_if_open);
    }
    return world;
}

void test_finalize(osc_status expected)
{
    ASSERT_EQ(expected, osc_finalize(test_world()));
    finalized = true;
    world = NULL; /* so that a leak checker sees what the job left behind */
}

osc_route test_expected_route(int rank, bool osc_memory)
{
    const char *route = getenv("TEST_ROUTE");

    if (rank == osc_rank(test_world()))
        return OSC_ROUTE_SELF;
    if (route == NULL || strcmp(route, "mapped") == 0)
        return osc_memory ? OSC_ROUTE_MAPPED : OSC_ROUTE_MESSAGE;
    if (strcmp(route, "message") == 0 || strcmp(route, "tcp") == 0)
        return OSC_ROUTE_MESSAGE;
    if (strcmp(route, "rdma") == 0)
        return OSC_ROUTE_RDMA;
    FAIL("TEST_ROUTE is \"%s\", not mapped, message, tcp or rdma", route);
}

static bool counts_fit(osc_route route, uint64_t by_rdma, uint64_t by_message)
{
    switch (route) {
    case OSC_ROUTE_SELF:
        return true; /* the counts are of operations on other ranks */
    case OSC_ROUTE_MAPPED:
        return by_rdma == 0 && by_message == 0;
    case OSC_ROUTE_RDMA:
        return by_rdma > 0 || by_message > 0; /* accumulates and derived types go by message */
    case OSC_ROUTE_MESSAGE:
        return by_rdma == 0 && by_message > 0;
    }
    return false;
}

bool test_used_expected_route(osc_win *win, int rank, bool osc_memory)
{
    const osc_route expected = test_expected_route(rank, osc_memory);
    const osc_win_stats stats = osc_win_get_stats(win);
    const uint64_t by_message = stats.eager_operations + stats.rendezvous_operations;
    osc_win_info info;
    char found[200];

    ASSERT_EQ(OSC_OK, osc_win_query(win, rank, &info));
    if (info.route == expected && counts_fit(expected, stats.rdma_operations, by_message))
        return true;
    snprintf(found, sizeof found,
             "rank %d has route %d (expected %d); %" PRIu64 " operations went by rdma and %" PRIu64
             " by message",
             rank, (int)info.route, (int)expected, stats.rdma_operations, by_message);
    test_record_error(found);
    return false;
}
