/* mpi/windows.h: the bridge's record of a window, which it finds by the window's shadow. */
#ifndef OSC_MPI_WINDOWS_H
#define OSC_MPI_WINDOWS_H

#include "mpi/handle_map.h"
#include "mpi/hints.h"
#include "mpi/jobs.h"

typedef struct window {
    osc_win *osc;
    job *job;
    MPI_Group group;
    int ranks;
    bool is_served;  /* some peer reaches it by message */
    void *block;     /* from osc_alloc; holds an allocated window's memory */
    MPI_Aint *sizes; /* of a shared window's parts, without the gaps after them */
    /* The predefined attributes, to which programs get pointers. */
    void *base;
    MPI_Aint size;
    int disp_unit, flavour, model;
    window_hints hints;
} window;

INTERNAL handle_map windows;

/* NULL for a handle that is not an open window. */
INLINE window *window_of(MPI_Win win)
{
    return handle_find(&windows, KEY(win));
}

#endif
