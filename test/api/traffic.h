/* test/api/traffic.h: measures, by a window's statistics, what rank 0 sends to rank 1. Each
 * function is collective and needs two ranks. The others send nothing, so no replies blur the
 * counts. */
#ifndef OSC_TEST_API_TRAFFIC_H
#define OSC_TEST_API_TRAFFIC_H

#include "test/api/support.h"

/* The growth of rank 0's statistics over `count` puts of `bytes` each, and their flush. */
osc_win_stats traffic_of_puts(osc_win_options options, size_t count, size_t bytes);

/* A put of `limit` bytes is eager, and one of a byte more is not. */
void assert_eager_limit(osc_win_options options, size_t limit);

/* The window has counters 0 to count - 1 and no others. One rank will do. */
void assert_counter_count(osc_win_options options, int count);

#endif
