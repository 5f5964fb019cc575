/* transports/launcher/pmix.h: a client of PMIx, which Open MPI's mpirun and `srun --mpi=pmix`
 * speak. */
#ifndef OSC_TRANSPORTS_LAUNCHER_PMIX_H
#define OSC_TRANSPORTS_LAUNCHER_PMIX_H

#include "transports/launcher/deadline.h"
#include "transports/launcher/pmix_library.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

typedef struct osc__pmix {
    osc__pmix_library library;
    osc__pmix_proc me;
    int size;
    unsigned session; /* how many jobs this process has started before */
    char key[32];     /* of the round under way */
} osc__pmix;

/* Shared with PMIx's thread, which may finish the fence after we have stopped waiting. */
typedef struct osc__pmix_fence {
    osc__pmix_proc everyone;
    osc__pmix_info collect;
    int finished; /* an eventfd */
    int result, owners;
} osc__pmix_fence;

OSC__COLD osc_status osc__pmix_fail(const osc__pmix *pmix, const char *action, int result,
                                    osc__cause *cause)
{
    return OSC__FAIL(cause, OSC_ERR_BOOTSTRAP, "PMIx could not %s: %s (%d)", action,
                     pmix->library.error_string(result), result);
}

static inline osc__pmix_proc osc__pmix_member(const osc__pmix *pmix, uint32_t rank)
{
    osc__pmix_proc member = pmix->me;

    member.rank = rank;
    return member;
}

static inline void osc__pmix_free_value(osc__pmix_value *value)
{
    if (value != NULL && value->type == OSC__PMIX_BYTE_OBJECT)
        free(value->data.blob.bytes);
    free(value);
}

/* NULL if the local server does not have it now: a plain get would wait for it without limit. */
static inline osc__pmix_value *osc__pmix_look_up(const osc__pmix *pmix, uint32_t rank,
                                                 const char *key)
{
    const osc__pmix_proc owner = osc__pmix_member(pmix, rank);
    const osc__pmix_info at_once = osc__pmix_flag("pmix.immediate");
    osc__pmix_value *value = NULL;

    return pmix->library.get(&owner, key, &at_once, 1, &value) == OSC__PMIX_SUCCESS ? value : NULL;
}

static inline void osc__pmix_name_round(osc__pmix *pmix, unsigned round)
{
    (void)snprintf(pmix->key, sizeof pmix->key, "osc.%u.%u", pmix->session, round);
}

/* The server may still have what this rank put before an earlier osc_finalize. Under the same key,
 * other ranks would be given that instead of the new value. */
static inline void osc__pmix_learn_session(osc__pmix *pmix)
{
    for (;; pmix->session++) {
        osc__pmix_name_round(pmix, 0);
        osc__pmix_value *earlier = osc__pmix_look_up(pmix, pmix->me.rank, pmix->key);
        if (earlier == NULL)
            return;
        osc__pmix_free_value(earlier);
    }
}

static inline void osc__pmix_close(osc__pmix *pmix)
{
    pmix->library.finalize(NULL, 0);
}

static inline osc_status osc__pmix_open(osc__pmix *pmix, const osc__pmix_library *library,
                                        osc__cause *cause)
{
    memset(pmix, 0, sizeof *pmix);
    pmix->library = *library;

    const osc__sigset signals = osc__block_signals();
    const int result = library->init(&pmix->me, NULL, 0);
    osc__restore_signals(&signals);
    if (result != OSC__PMIX_SUCCESS)
        return OSC__FAIL(cause, OSC_ERR_BOOTSTRAP,
                         "PMIx could not reach the launcher: %s (%d). Put the launcher's own "
                         "libpmix.so.2 on LD_LIBRARY_PATH and call osc_init once; to run alone, "
                         "unset PMIX_NAMESPACE",
                         library->error_string(result), result);

    osc__pmix_value *size = osc__pmix_look_up(pmix, OSC__PMIX_RANK_WILDCARD, "pmix.job.size");
    if (size != NULL && size->type == OSC__PMIX_UINT32 && size->data.number <= INT_MAX)
        pmix->size = (int)size->data.number;
    osc__pmix_free_value(size);
    if (pmix->me.rank < (uint32_t)pmix->size) {
        osc__pmix_learn_session(pmix);
        return OSC_OK;
    }
    osc__pmix_close(pmix);
    return OSC__FAIL(cause, OSC_ERR_BOOTSTRAP,
                     "PMIx does not know the job's size: start the program with mpirun, or unset "
                     "PMIX_NAMESPACE to run alone");
}

static inline void osc__pmix_fence_release(osc__pmix_fence *fence)
{
    if (__atomic_sub_fetch(&fence->owners, 1, __ATOMIC_ACQ_REL) > 0)
        return;
    close(fence->finished);
    free(fence);
}

static inline void osc__pmix_fence_finish(int result, void *context)
{
    osc__pmix_fence *fence = (osc__pmix_fence *)context;

    OSC__RELEASE(fence->result, result);
    eventfd_write(fence->finished, 1);
    osc__pmix_fence_release(fence);
}

/* NULL, with errno set, when memory or descriptors have run out. */
static inline osc__pmix_fence *osc__pmix_fence_start(const osc__pmix *pmix)
{
    osc__pmix_fence *fence = (osc__pmix_fence *)calloc(1, sizeof *fence);

    if (fence == NULL || (fence->finished = eventfd(0, EFD_CLOEXEC)) < 0) {
        free(fence);
        return NULL;
    }
    fence->everyone = osc__pmix_member(pmix, OSC__PMIX_RANK_WILDCARD);
    fence->collect = osc__pmix_flag("pmix.collect");
    fence->owners = 2;

    const int result = pmix->library.fence_nb(&fence->everyone, 1, &fence->collect, 1,
                                              osc__pmix_fence_finish, fence);
    if (result != OSC__PMIX_SUCCESS) { /* it is over, and PMIx will not call back */
        fence->owners = 1;
        fence->result = result == OSC__PMIX_OPERATION_SUCCEEDED ? OSC__PMIX_SUCCESS : result;
        eventfd_write(fence->finished, 1);
    }
    return fence;
}

/* `rank` is -1 if unknown. A server may also drop a rank from a fence because it is still closing
 * the connection of the job before. */
OSC__COLD osc_status osc__pmix_report_death(const osc__pmix *pmix, int rank, osc__cause *cause)
{
    const char *doubt =
        pmix->session == 0
            ? ""
            : ", or the launcher lost it after an earlier osc_finalize: call osc_init only once";

    if (rank < 0)
        return OSC__FAIL(cause, OSC_ERR_PEER_FAILED, "a rank died while the job was starting%s",
                         doubt);
    return OSC__FAIL(cause, OSC_ERR_PEER_FAILED, "rank %d died while the job was starting%s", rank,
                     doubt);
}

/* A fence does not say who missed it, but a rank that died has published nothing. If several seem
 * to be missing, that may only mean that the fence brought no data from other hosts. */
OSC__COLD osc_status osc__pmix_blame(const osc__pmix *pmix, osc__cause *cause)
{
    int missing = 0, dead = -1;

    for (int rank = 0; rank < pmix->size; rank++) {
        osc__pmix_value *value = osc__pmix_look_up(pmix, (uint32_t)rank, pmix->key);

        if (value == NULL && missing++ == 0)
            dead = rank;
        osc__pmix_free_value(value);
    }
    return osc__pmix_report_death(pmix, missing == 1 ? dead : -1, cause);
}

static inline osc_status osc__pmix_barrier(const osc__pmix *pmix, osc__step_limit limit,
                                           osc__cause *cause)
{
    osc__pmix_fence *fence = osc__pmix_fence_start(pmix);

    if (fence == NULL)
        return OSC__FAIL(cause, OSC_ERR_NO_MEMORY, "cannot start a PMIx fence: %s",
                         strerror(errno));
    const bool finished = osc__await_descriptor(fence->finished, POLLIN, limit);
    const int result = OSC__ACQUIRE(fence->result);
    osc__pmix_fence_release(fence);

    if (!finished)
        return OSC__FAIL(cause, OSC_ERR_TIMEOUT,
                         "timed out after %g s waiting for every rank to reach the launcher's "
                         "barrier in osc_init",
                         limit.seconds);
    if (result == OSC__PMIX_PARTIAL_SUCCESS || result == OSC__PMIX_PROC_ABORTED ||
        result == OSC__PMIX_PROC_TERM_WO_SYNC)
        return osc__pmix_blame(pmix, cause);
    if (result != OSC__PMIX_SUCCESS)
        return osc__pmix_fail(pmix, "bring the ranks together", result, cause);
    return OSC_OK;
}

/* Makes `mine` readable by the other ranks, and waits until they have done the same. */
static inline osc_status osc__pmix_publish(osc__pmix *pmix, unsigned round, const void *mine,
                                           size_t bytes, osc__step_limit limit, osc__cause *cause)
{
    osc__pmix_value value;

    memset(&value, 0, sizeof value);
    value.type = OSC__PMIX_BYTE_OBJECT;
    value.data.blob.bytes = (void *)mine; /* PMIx only copies it */
    value.data.blob.size = bytes;
    osc__pmix_name_round(pmix, round);

    if (bytes == 0)
        return osc__pmix_barrier(pmix, limit, cause);
    int result = pmix->library.put(OSC__PMIX_GLOBAL, pmix->key, &value);
    if (result == OSC__PMIX_SUCCESS)
        result = pmix->library.commit();
    if (result != OSC__PMIX_SUCCESS)
        return osc__pmix_fail(pmix, "publish this rank's start-up data", result, cause);
    return osc__pmix_barrier(pmix, limit, cause);
}

/* Fetches what `rank` published in the round last named. */
static inline osc_status osc__pmix_get(const osc__pmix *pmix, int rank, void *bytes, size_t count,
                                       osc__cause *cause)
{
    osc__pmix_value *value = osc__pmix_look_up(pmix, (uint32_t)rank, pmix->key);
    osc_status status = OSC_OK;

    if (value == NULL) /* some launchers end a fence without the dead, and call that success */
        status = osc__pmix_report_death(pmix, rank, cause);
    else if (value->type != OSC__PMIX_BYTE_OBJECT || value->data.blob.size != count)
        status = OSC__FAIL(cause, OSC_ERR_PROTOCOL,
                           "rank %d's start-up data is not %zu bytes: it runs another build of osc",
                           rank, count);
    else
        memcpy(bytes, value->data.blob.bytes, count);
    osc__pmix_free_value(value);
    return status;
}

#endif
