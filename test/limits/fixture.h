/* test/limits/fixture.h: checks that a window works, and that a job leaves nothing behind. */
#ifndef TEST_LIMITS_FIXTURE_H
#define TEST_LIMITS_FIXTURE_H

#include "test/failure/holdings.h"
#include "test/failure/job.h"
#include "test/failure/start.h"
#include "test/limits/rlimits.h"
#include "test/limits/system.h"
#include "test/limits/warnings.h"

#define MIB ((size_t)1 << 20)

enum { RANKS = 3, ODD_ONE = 1 };

/* Finalizes `world`, and asserts that nothing has leaked. */
void finish(void);
void assert_nothing_leaked(void);

typedef struct window {
    osc_win *win;
    int64_t *cells;
    size_t words;
} window;

osc_status allocate(size_t bytes, const osc_win_options *options, window *w);

/* Collective: each rank puts to, adds to and gets from the last words of the next. */
void assert_works(window w);
osc_route route_to(window w, int rank);
/* Collective: a new window works, and has that route to the next rank. */
void assert_route(size_t bytes, const osc_win_options *options, osc_route route);

#endif
