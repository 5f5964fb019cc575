/* osc/osc.h: one-sided communication on UCX. A program includes this header and no other.
 *
 * Where a comment is silent, a call means what its namesake means in the one-sided chapter of the
 * MPI standard (unified memory model, default accumulate ordering). */
#ifndef OSC_OSC_H
#define OSC_OSC_H

/* The program may have declared globals with the names of osc's parameters. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"
#include "osc/abort.h"
#include "osc/debug.h"
#include "osc/errors.h"
#include "osc/list.h"
#include "osc/notify.h"
#include "osc/queue.h"
#include "osc/report.h"
#include "osc/rma.h"
#include "osc/sync.h"
#include "osc/team.h"
#include "osc/type.h"
#include "osc/typed.h"
#include "osc/version.h"
#include "osc/window.h"

/* Last, as it brings the engine. */
#include "osc/job.h"
#pragma GCC diagnostic pop

#endif
