/* test/failure/holdings.h: what this process holds: blocks, descriptors, segments and threads.
 * Linked with --wrap, so it sees the allocations of osc and the tests, and not UCX's or libc's. */
#ifndef TEST_FAILURE_HOLDINGS_H
#define TEST_FAILURE_HOLDINGS_H

#include <stdbool.h>

void holdings_note(void);
void holdings_assert_as_noted(void);
/* The same but for mappings: UCX 1.13 keeps those of a link whose peer died halfway through. */
void holdings_assert_as_noted_after_a_death(void);

/* Allocation number `index` from now, counted from 0, calls `mishap`; or fails, given NULL. */
void holdings_arm(int index, void (*mishap)(void));
bool holdings_disarm(void); /* true if that allocation came */

/* Asserts that every thread but the first blocks signals. Returns how many osc itself started. */
int holdings_check_threads(void);

#endif
