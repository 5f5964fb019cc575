/* mpi/sync.c: epochs and flushes. */
#include "mpi/entry.h"
#include "mpi/errors.h"
#include "mpi/progress.h"
#include "mpi/rank_list.h"
#include "mpi/windows.h"

/* Returns from the entry unless `win` is a window, and declares its `record`. */
#define OPEN(win)                                                                                  \
    const window *record = window_of(win);                                                         \
    if (!LIKELY(record != NULL))                                                                   \
    return raise_no_window(__func__)

enum {
    FENCE_MODES = OSC_MODE_NOSTORE | OSC_MODE_NOPUT | OSC_MODE_NOPRECEDE | OSC_MODE_NOSUCCEED,
    POST_MODES = OSC_MODE_NOCHECK | OSC_MODE_NOSTORE | OSC_MODE_NOPUT,
    ACCESS_MODES = OSC_MODE_NOCHECK
};

/* An assertion that means nothing to the call is dropped, which is always safe. */
INLINE int read_mode(const char *call, MPI_Win win, int assertions, int meaningful, int *mode)
{
    if ((assertions & ~(MPI_MODE_NOCHECK | MPI_MODE_NOSTORE | MPI_MODE_NOPUT | MPI_MODE_NOPRECEDE |
                        MPI_MODE_NOSUCCEED)) != 0) {
        (void)raise_on_window(
            win, call, FAILURE(MPI_ERR_ASSERT, "%d is not a sum of MPI_MODE_ flags", assertions));
        return MPI_ERR_ASSERT;
    }
    *mode = meaningful & ((assertions & MPI_MODE_NOCHECK ? OSC_MODE_NOCHECK : 0) |
                          (assertions & MPI_MODE_NOSTORE ? OSC_MODE_NOSTORE : 0) |
                          (assertions & MPI_MODE_NOPUT ? OSC_MODE_NOPUT : 0) |
                          (assertions & MPI_MODE_NOPRECEDE ? OSC_MODE_NOPRECEDE : 0) |
                          (assertions & MPI_MODE_NOSUCCEED ? OSC_MODE_NOSUCCEED : 0));
    return MPI_SUCCESS;
}

ENTRY(Win_fence, (int, assertions), (MPI_Win, win))
{
    int mode;

    OPEN(win);
    TRY(read_mode(__func__, win, assertions, FENCE_MODES, &mode));
    return conclude(win, __func__, osc_fence(record->osc, mode));
}

static int open_to_group(const char *call, MPI_Win win, const window *record, MPI_Group group,
                         __typeof__(osc_post) *open_epoch, int mode)
{
    rank_list peers;

    TRY(raise_on_window(win, call, rank_list_make(group, record->group, &peers)));
    const osc_status status = open_epoch(record->osc, peers.ranks, peers.count, mode);
    rank_list_free(&peers);
    return conclude(win, call, status);
}

ENTRY(Win_post, (MPI_Group, group), (int, assertions), (MPI_Win, win))
{
    int mode;

    OPEN(win);
    TRY(read_mode(__func__, win, assertions, POST_MODES, &mode));
    return open_to_group(__func__, win, record, group, osc_post, mode);
}

ENTRY(Win_start, (MPI_Group, group), (int, assertions), (MPI_Win, win))
{
    int mode;

    OPEN(win);
    TRY(read_mode(__func__, win, assertions, ACCESS_MODES, &mode));
    return open_to_group(__func__, win, record, group, osc_start, mode);
}

ENTRY(Win_test, (MPI_Win, win), (int *, is_done))
{
    bool done = false;

    OPEN(win);
    if (is_done == NULL)
        return raise_on_window(win, __func__, FAILURE(MPI_ERR_ARG, "the flag's address is NULL"));
    TRY(conclude(win, __func__, osc_test(record->osc, &done)));
    *is_done = done;
    count_poll();
    return MPI_SUCCESS;
}

ENTRY(Win_lock, (int, type), (int, rank), (int, assertions), (MPI_Win, win))
{
    const osc_lock_kind kind = type == MPI_LOCK_EXCLUSIVE ? OSC_LOCK_EXCLUSIVE : OSC_LOCK_SHARED;
    int mode;

    OPEN(win);
    if (type != MPI_LOCK_EXCLUSIVE && type != MPI_LOCK_SHARED)
        return raise_on_window(win, __func__,
                               FAILURE(MPI_ERR_LOCKTYPE, "%d is not a type of lock", type));
    TRY(read_mode(__func__, win, assertions, ACCESS_MODES, &mode));
    if (rank == MPI_PROC_NULL)
        return MPI_SUCCESS;
    return conclude(win, __func__, osc_lock(record->osc, rank, kind, mode));
}

ENTRY(Win_lock_all, (int, assertions), (MPI_Win, win))
{
    int mode;

    OPEN(win);
    TRY(read_mode(__func__, win, assertions, ACCESS_MODES, &mode));
    return conclude(win, __func__, osc_lock_all(record->osc, mode));
}

/* The calls that only pass on a window, or a rank and a window. */
#define WINDOW_ENTRY(name, osc_call)                                                               \
    ENTRY(name, (MPI_Win, win))                                                                    \
    {                                                                                              \
        OPEN(win);                                                                                 \
        count_poll();                                                                              \
        return conclude(win, __func__, osc_call(record->osc));                                     \
    }
#define TARGET_ENTRY(name, osc_call)                                                               \
    ENTRY(name, (int, rank), (MPI_Win, win))                                                       \
    {                                                                                              \
        OPEN(win);                                                                                 \
        count_poll();                                                                              \
        return rank != MPI_PROC_NULL ? conclude(win, __func__, osc_call(record->osc, rank))        \
                                     : MPI_SUCCESS;                                                \
    }

WINDOW_ENTRY(Win_complete, osc_complete)
WINDOW_ENTRY(Win_wait, osc_wait)
WINDOW_ENTRY(Win_unlock_all, osc_unlock_all)
WINDOW_ENTRY(Win_flush_all, osc_flush_all)
WINDOW_ENTRY(Win_flush_local_all, osc_flush_local_all)
WINDOW_ENTRY(Win_sync, osc_sync)
TARGET_ENTRY(Win_unlock, osc_unlock)
TARGET_ENTRY(Win_flush, osc_flush)
TARGET_ENTRY(Win_flush_local, osc_flush_local)
