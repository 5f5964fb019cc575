/* mpi/windows.h: the bridge's record of a window.
 *
 * The program's handle is a shadow: an empty window of the host, on this rank alone. The host thus
 * provides names, keyvals, error handlers and Fortran handles, and never moves any data. */
#ifndef OSC_MPI_WINDOWS_H
#define OSC_MPI_WINDOWS_H

#include "mpi/handle_map.h"
#include "mpi/hints.h"

typedef struct window {
    osc_win *osc;
    MPI_Group group;
    int ranks;
    bool is_served; /* some peer reaches it by message */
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
