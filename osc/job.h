/* osc/job.h: starting and ending the job. */
#ifndef OSC_JOB_H
#define OSC_JOB_H

#include "osc/version.h"

#include "osc/impl/inline/abi.h"

#if defined(OSC_LINKED) && !defined(OSC_MEMCHECK)
#define OSC__START(options, world)                                                                 \
    osc__init_linked(OSC_VERSION_STRING, osc__abi_fingerprint(), options, world)
/* Each file asks for its own version of libosc, so that the linker names one that is stale. */
static const char *const osc__wanted_library __attribute__((used)) = &OSC__THIS_LIBRARY;
#else
#include "osc/impl/runtime/init.h"

#include "osc/impl/diagnosis/tools.h"
#define OSC__START(options, world) osc__init(options, osc__add_tools, world)
#endif

/* Joins the other ranks, and gives the team of them all. Collective: when one rank fails, all fail.
 * `options` may be NULL. Only a file that makes this call compiles osc's engine, which takes some
 * seconds; the handles then work in any file or shared library. With OSC_LINKED defined, the engine
 * is libosc's, and one of another version gives OSC_ERR_PROTOCOL. */
OSC__API osc_status osc_init(const osc_options *options, osc_team **world)
{
    return OSC__START(options, world);
}

/* Collective. Warns of each window or queue left open and frees it, and frees every team and all
 * memory from osc_alloc. It does so even when it reports a dead peer; after OSC_ERR_TIMEOUT, call
 * it again. */
OSC__API osc_status osc_finalize(osc_team *world)
{
    return OSC__TO_ENGINE(world, finalize, world);
}

/* Sends what is buffered and serves what has arrived, for the whole job. Without the progress
 * thread, a rank that computes must call this now and then. */
OSC__API osc_status osc_progress(osc_team *team)
{
    return OSC__TO_ENGINE(team, progress, team);
}

#endif
