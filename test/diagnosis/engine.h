/* test/diagnosis/engine.h: an engine with the tools in it, compiled once for all programs here. */
#ifndef TEST_DIAGNOSIS_ENGINE_H
#define TEST_DIAGNOSIS_ENGINE_H

#include "osc/osc.h"

osc_team *start_job(const osc_options *options);

/* How many races this rank knows of. The checker then forgets them, and would report them again. */
size_t take_races(const osc_team *team);

#endif
