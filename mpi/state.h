/* mpi/state.h: what the bridge keeps for the whole process. */
#ifndef OSC_MPI_STATE_H
#define OSC_MPI_STATE_H

#include "mpi/host.h"

/* The bridge's own objects in the host. */
typedef struct foothold {
    MPI_Comm comm;       /* this process alone, and its errors return; null while there is none */
    MPI_Request pending; /* a receive on it that stays pending */
} foothold;

typedef struct bridge_state {
    foothold self;
    bool has_world;     /* MPI_COMM_WORLD may be used */
    bool is_finalizing; /* in MPI_Finalize */
    bool threads, reports;
    bool checks_races, profiles; /* osc does, and says what it found when a job ends */
    long windows_made, operations;
    long pending_requests;
} bridge_state;

INTERNAL bridge_state bridge;

INLINE void count_add(long *count, long change)
{
    if (bridge.threads)
        __atomic_fetch_add(count, change, __ATOMIC_RELAXED);
    else
        *count += change;
}

INLINE bool count_is_zero(const long *count)
{
    return __atomic_load_n(count, __ATOMIC_RELAXED) == 0;
}

INLINE void count_operation(void)
{
    if (!LIKELY(!bridge.reports))
        count_add(&bridge.operations, 1);
}

#endif
