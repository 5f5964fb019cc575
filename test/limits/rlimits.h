/* test/limits/rlimits.h: lowers this process's real limits. */
#ifndef TEST_LIMITS_RLIMITS_H
#define TEST_LIMITS_RLIMITS_H

#include <stddef.h>

size_t address_space_in_use(void);

/* Each leaves this process so much more, until lift_limits. */
void leave_address_space(size_t bytes);
void leave_descriptors(int count);
void lift_limits(void);

void limit_locking(size_t bytes); /* for this thread and its children, root or not */

#endif
