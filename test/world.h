/* test/world.h: the job that a multi-rank test runs in, and the route it was launched on.
 * Its on_error prints nothing and calls test_record_error. */
#ifndef TEST_WORLD_H
#define TEST_WORLD_H

#include "osc/osc.h"
#include "test/harness.h"

#ifdef __cplusplus
extern "C" {
#endif

#define ASSERT_OK(call)                                                                            \
    do {                                                                                           \
        const osc_status outcome_ = (call);                                                        \
        if (outcome_ != OSC_OK)                                                                    \
            FAIL("%s: %s (%s)", #call, osc_status_string(outcome_), test_last_error());            \
    } while (0)

/* Made on first use, and finalized after the last test. */
osc_team *test_world(void);

/* Define this in a test binary to change the job's options. */
void test_configure(osc_options *options);

/* Ends the job early; a later test_world() fails. */
void test_finalize(osc_status expected);

/* The route to a world rank that TEST_ROUTE implies: mapped (the default), message, tcp or rdma.
 * `osc_memory` says whether osc allocated the window's memory. */
osc_route test_expected_route(int rank, bool osc_memory);

/* Whether the window's query and statistics both show that route, after an operation on `rank`.
 * When they do not, a failed assertion prints what they show. */
bool test_used_expected_route(osc_win *win, int rank, bool osc_memory);

#ifdef __cplusplus
}
#endif

#endif
