/* osc/base/status.h: what every call returns. */
#ifndef OSC_BASE_STATUS_H
#define OSC_BASE_STATUS_H

#include "osc/base/compiler.h"

/* A call that fails with one of the first nine errors changed nothing (but see dynamic windows).
 * After OSC_ERR_PEER_FAILED the call's buffers are free, and a closing call has closed its epoch.
 * After OSC_ERR_TIMEOUT buffers stay with their operations. A flush, a wait, osc_complete or an
 * unlock can be repeated, and resumes; a lock is not held; after a collective call, its team or
 * window can only be freed, which succeeds once every member frees it. The calls that free or
 * finalize release everything even when they report a dead peer. */
typedef enum osc_status {
    OSC_OK = 0,
    OSC_ERR_ARG,   /* a null pointer, an unknown flag, a bad option or OSC_* variable */
    OSC_ERR_RANK,  /* no such rank in the team */
    OSC_ERR_RANGE, /* outside the target's window */
    OSC_ERR_TYPE,  /* the source does not fit, or an accumulate mixes element types */
    OSC_ERR_OP,    /* the operation is not defined for the element type */
    OSC_ERR_SYNC,  /* not allowed in the current epoch */
    OSC_ERR_NO_MEMORY,
    OSC_ERR_LIMIT, /* past a documented limit */
    OSC_ERR_UNSUPPORTED,
    OSC_ERR_TIMEOUT,
    OSC_ERR_PEER_FAILED, /* a rank that the call depends on has died or become unreachable */
    OSC_ERR_TRANSPORT,
    OSC_ERR_BOOTSTRAP,
    OSC_ERR_PROTOCOL /* a peer runs an incompatible build, or sent a malformed message */
} osc_status;

/* A short phrase for `status`, in static storage. */
OSC__API const char *osc_status_string(osc_status status)
{
    static const char *const phrases[] = {
        "success",
        "invalid argument",
        "no such rank",
        "outside the window",
        "datatypes do not match",
        "operation not defined for the type",
        "not allowed in this epoch",
        "out of memory",
        "past a limit",
        "not supported",
        "timed out",
        "a peer has failed",
        "transport error",
        "cannot reach the launcher or the other ranks",
        "protocol error",
    };
    return (unsigned)status <= OSC_ERR_PROTOCOL ? phrases[status] : "unknown status";
}

#endif
