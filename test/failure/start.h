/* test/failure/start.h: a job whose start may fail, which that of test/world.h may not. */
#ifndef TEST_FAILURE_START_H
#define TEST_FAILURE_START_H

#include "osc/osc.h"

extern osc_team *world;

/* Calls osc_init for `world`. Errors go to test_record_error. */
osc_status start(void);

#endif
