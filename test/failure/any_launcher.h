/* test/failure/any_launcher.h: ranks that abort or run a program, under whichever launcher. */
#ifndef TEST_FAILURE_ANY_LAUNCHER_H
#define TEST_FAILURE_ANY_LAUNCHER_H

#include <stdbool.h>

/* The last rank prints "last words" without a flush, and aborts. The others call osc no more. */
__attribute__((noreturn)) void abort_or_compute(int status);

/* Runs `test` of this program under `launcher`, which may be "", as a job of `ranks`. The test must
 * start by returning if is_run_by_a_rank. */
void run_as_child(const char *test, const char *launcher, int ranks);
bool is_run_by_a_rank(void);

#endif
