/* mpi/inquiry.c: what programs ask or tell of a window, where its shadow will not do. */
#include "mpi/entry.h"
#include "mpi/errors.h"
#include "mpi/windows.h"

#include <limits.h>
#include <string.h>

ENTRY(Win_get_group, (MPI_Win, win), (MPI_Group *, group))
{
    const window *record = window_of(win);

    return record != NULL ? PMPI_Group_union(record->group, MPI_GROUP_EMPTY, group)
                          : raise_no_window(__func__);
}

/* The shadow keeps the name, and osc uses it in its messages. */
ENTRY(Win_set_name, (MPI_Win, win), (const char *, name))
{
    TRY(host()->Win_set_name(win, name));
    const window *record = window_of(win);
    if (record != NULL && record->osc != NULL)
        (void)osc_win_set_name(record->osc, name);
    return MPI_SUCCESS;
}

ENTRY(Win_set_info, (MPI_Win, win), (MPI_Info, info))
{
    window *record = window_of(win);

    if (record == NULL)
        return raise_no_window(__func__);
    hints_update(&record->hints, info);
    return MPI_SUCCESS;
}

ENTRY(Win_get_info, (MPI_Win, win), (MPI_Info *, info))
{
    const window *record = window_of(win);

    return record != NULL ? hints_to_info(&record->hints, info) : raise_no_window(__func__);
}

/* A part that this process cannot load from counts as empty. */
static int describe_part(const window *record, int rank, osc_win_info *part)
{
    TRY(class_of(osc_win_query(record->osc, rank, part)));
    if (record->sizes != NULL)
        part->bytes = (size_t)record->sizes[rank];
    if (part->pointer == NULL)
        part->bytes = 0;
    return MPI_SUCCESS;
}

/* MPI_PROC_NULL stands for the first rank that has any memory. */
static int find_part(const window *record, int rank, osc_win_info *part)
{
    if (record->flavour == MPI_WIN_FLAVOR_DYNAMIC)
        return FAILURE(MPI_ERR_RMA_FLAVOR, "a dynamic window has no parts to ask about");
    if (rank != MPI_PROC_NULL)
        return describe_part(record, rank, part);
    for (rank = 0; rank < record->ranks && part->bytes == 0; rank++)
        TRY(describe_part(record, rank, part));
    return MPI_SUCCESS;
}

static int query_shared(const char *call, MPI_Win win, int rank, MPI_Aint *size, MPI_Aint *unit,
                        void *base)
{
    const window *record = window_of(win);
    osc_win_info part = {0};

    if (record == NULL)
        return raise_no_window(call);
    if (size == NULL || unit == NULL || base == NULL)
        return raise_on_window(win, call, FAILURE(MPI_ERR_ARG, "an address for a result is NULL"));
    TRY(raise_on_window(win, call, find_part(record, rank, &part)));
    *size = (MPI_Aint)part.bytes;
    *unit = (MPI_Aint)part.disp_unit;
    if (part.bytes == 0)
        part.pointer = NULL;
    memcpy(base, &part.pointer, sizeof part.pointer);
    return MPI_SUCCESS;
}

ENTRY(Win_shared_query, (MPI_Win, win), (int, rank), (MPI_Aint *, size), (int *, unit),
      (void *, base))
{
    MPI_Aint wide = 0;

    TRY(query_shared(__func__, win, rank, size, unit != NULL ? &wide : NULL, base));
    if (unit != NULL)
        *unit = wide <= INT_MAX ? (int)wide : MPI_UNDEFINED;
    return MPI_SUCCESS;
}

#if MPI_VERSION >= 4
ENTRY(Win_shared_query_c, (MPI_Win, win), (int, rank), (MPI_Aint *, size), (MPI_Aint *, unit),
      (void *, base))
{
    return query_shared(__func__, win, rank, size, unit, base);
}
#endif
