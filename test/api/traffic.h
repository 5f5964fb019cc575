/* test/api/traffic.h: shows what a window's options do, whether the program or a variable set them.
 * Each function is collective. In the first two, only rank 0 sends, to rank 1, so no replies blur
 * the statistics. */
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
