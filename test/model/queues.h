/* test/model/queues.h: random programs of queues. */
#ifndef TEST_MODEL_QUEUES_H
#define TEST_MODEL_QUEUES_H

#include "osc/osc.h"

/* Collective; all members give the same seed. A message that is lost, repeated, changed, out of
 * order or in the wrong phase fails the test. */
void queues_run(uint64_t seed, osc_team *team);

#endif
