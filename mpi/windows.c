/* mpi/windows.c: makes and frees windows, and attaches memory to them. */
#include "mpi/windows.h"

#include "mpi/errors.h"
#include "mpi/job.h"
#include "mpi/teams.h"

#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

handle_map windows;

typedef struct window_order {
    int flavour;
    void *base; /* the memory, or where to store the address of new memory */
    MPI_Aint size, disp_unit;
    MPI_Info info;
    MPI_Comm comm;
} window_order;

static bool allocates(int flavour)
{
    return flavour == MPI_WIN_FLAVOR_ALLOCATE || flavour == MPI_WIN_FLAVOR_SHARED;
}

static int check_order(const window_order *order, const MPI_Win *win)
{
    if (order->size < 0)
        return FAILURE(MPI_ERR_SIZE, "the size is %td", (ptrdiff_t)order->size);
    if (order->disp_unit <= 0)
        return FAILURE(MPI_ERR_DISP, "the displacement unit is %td", (ptrdiff_t)order->disp_unit);
    if (win == NULL || (allocates(order->flavour) && order->base == NULL))
        return FAILURE(MPI_ERR_ARG, "the address for the handle or the base is NULL");
    return MPI_SUCCESS;
}

/* Open MPI cannot create a window on one rank; MPICH aborts when it cannot allocate one. */
static int make_shadow(MPI_Win *shadow)
{
    static pthread_mutex_t one_collective = PTHREAD_MUTEX_INITIALIZER;
    void *base = NULL;

    pthread_mutex_lock(&one_collective);
#ifdef OPEN_MPI
    const int error = host()->Win_allocate(0, 1, MPI_INFO_NULL, job.self, &base, shadow);
#else
    const int error = host()->Win_create(base, 0, 1, MPI_INFO_NULL, job.self, shadow);
#endif
    pthread_mutex_unlock(&one_collective);
    if (error == MPI_SUCCESS)
        return MPI_SUCCESS;
    return FAILURE(MPI_ERR_OTHER, "the host MPI gives no handle for another window; %ld are open",
                   job.open_windows);
}

/* The callbacks of the program's attributes run here, and may still ask about the window. */
static int discard_record(window *record, MPI_Win *shadow)
{
    const uintptr_t key = KEY(*shadow);
    const int error = host()->Win_free(shadow);

    handle_remove(&windows, key, record);
    PMPI_Group_free(&record->group);
    free(record);
    return error;
}

/* All that this rank can do alone. */
static int make_record(const window_order *order, window **out, MPI_Win *shadow)
{
    window *record = calloc(1, sizeof *record);
    const int error = record != NULL ? make_shadow(shadow) : NO_MEMORY("a window");

    if (error != MPI_SUCCESS) {
        free(record);
        return error;
    }
    PMPI_Comm_group(order->comm, &record->group);
    PMPI_Comm_size(order->comm, &record->ranks);
    record->base = order->base;
    record->size = order->size;
    record->disp_unit = order->disp_unit <= INT_MAX ? (int)order->disp_unit : MPI_UNDEFINED;
    record->flavour = order->flavour;
    record->model = MPI_WIN_UNIFIED;
    hints_update(&record->hints, order->info);
    if (!handle_add(&windows, KEY(*shadow), record)) {
        (void)discard_record(record, shadow);
        return NO_MEMORY("a window");
    }
    *out = record;
    return MPI_SUCCESS;
}

static int open_in_osc(const window_order *order, osc_team *team, window *record)
{
    const size_t bytes = (size_t)order->size, unit = (size_t)order->disp_unit;
    osc_win **win = &record->osc;
    osc_status status;

    switch (order->flavour) {
    case MPI_WIN_FLAVOR_ALLOCATE:
        return class_of(osc_win_allocate(team, bytes, unit, NULL, &record->base, win));
    case MPI_WIN_FLAVOR_SHARED:
        status = osc_win_allocate_shared(team, bytes, unit, NULL, &record->base, win);
        return status == OSC_ERR_UNSUPPORTED ? MPI_ERR_RMA_SHARED : class_of(status);
    case MPI_WIN_FLAVOR_DYNAMIC:
        return class_of(osc_win_create_dynamic(team, NULL, win));
    default:
        return class_of(osc_win_create(team, order->base, bytes, unit, NULL, win));
    }
}

/* Routes may differ by direction, so memory that was not allocated with the window counts too. */
static bool is_served(const window *record)
{
    osc_win_info info;

    for (int rank = 0; rank < record->ranks; rank++)
        if (osc_win_query(record->osc, rank, &info) == OSC_OK && info.route != OSC_ROUTE_SELF &&
            (info.route != OSC_ROUTE_MAPPED || !allocates(record->flavour)))
            return true;
    return false;
}

static void count_open(const window *record, long change)
{
    count_add(&job.open_windows, change);
    count_add(&job.served_windows, record->is_served ? change : 0);
}

/* Joins the collective with a request that osc refuses, so that the other ranks fail and do not
 * hang. The cause that this rank reports is its own. */
static int fail_together(osc_team *team, int error)
{
    const saved_cause own = save_cause();

    (void)osc_win_create_dynamic(team, NULL, NULL);
    return FAILURE(error, "%s", own.text);
}

static int make_window(const window_order *order, MPI_Win *win)
{
    osc_team *team;
    window *record = NULL;
    MPI_Win shadow;

    TRY(team_of(order->comm, &team));
    int error = check_order(order, win);
    if (error == MPI_SUCCESS)
        error = make_record(order, &record, &shadow);
    if (error != MPI_SUCCESS)
        return fail_together(team, error);
    error = open_in_osc(order, team, record);
    if (error != MPI_SUCCESS) {
        (void)discard_record(record, &shadow);
        return error;
    }
    record->is_served = is_served(record);
    count_open(record, 1);
    count_add(&job.windows_made, 1);
    if (allocates(order->flavour))
        memcpy(order->base, &record->base, sizeof record->base);
    *win = shadow;
    return MPI_SUCCESS;
}

static int order_window(const char *call, window_order order, MPI_Win *win)
{
    return raise_on_comm(order.comm, call, make_window(&order, win));
}

/* The calls that allocate differ only in flavour, and in the type of the unit. */
#define ALLOCATING_ENTRY(name, flavour, unit_type)                                                 \
    ENTRY(name, MPI_Aint size, unit_type unit, MPI_Info info, MPI_Comm comm, void *base,           \
          MPI_Win *win)                                                                            \
    {                                                                                              \
        return order_window(__func__, (window_order){flavour, base, size, unit, info, comm}, win); \
    }

ALLOCATING_ENTRY(Win_allocate, MPI_WIN_FLAVOR_ALLOCATE, int)
ALLOCATING_ENTRY(Win_allocate_shared, MPI_WIN_FLAVOR_SHARED, int)

ENTRY(Win_create, void *base, MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm, MPI_Win *win)
{
    return order_window(__func__,
                        (window_order){MPI_WIN_FLAVOR_CREATE, base, size, unit, info, comm}, win);
}

#if MPI_VERSION >= 4
ALLOCATING_ENTRY(Win_allocate_c, MPI_WIN_FLAVOR_ALLOCATE, MPI_Aint)
ALLOCATING_ENTRY(Win_allocate_shared_c, MPI_WIN_FLAVOR_SHARED, MPI_Aint)

ENTRY(Win_create_c, void *base, MPI_Aint size, MPI_Aint unit, MPI_Info info, MPI_Comm comm,
      MPI_Win *win)
{
    return order_window(__func__,
                        (window_order){MPI_WIN_FLAVOR_CREATE, base, size, unit, info, comm}, win);
}
#endif

ENTRY(Win_create_dynamic, MPI_Info info, MPI_Comm comm, MPI_Win *win)
{
    return order_window(__func__,
                        (window_order){MPI_WIN_FLAVOR_DYNAMIC, MPI_BOTTOM, 0, 1, info, comm}, win);
}

ENTRY(Win_free, MPI_Win *win)
{
    window *record = win != NULL ? window_of(*win) : NULL;

    if (record == NULL)
        return raise_no_window(__func__);
    const osc_status status = osc_win_free(record->osc);
    if (status == OSC_ERR_SYNC || status == OSC_ERR_TIMEOUT) /* it is still open */
        return raise_status(*win, __func__, status);
    record->osc = NULL;
    count_open(record, -1);
    const int error = conclude(*win, __func__, status), host_error = discard_record(record, win);
    return error != MPI_SUCCESS ? error : host_error;
}

static int attachment_class(osc_status status)
{
    if (status == OSC_ERR_UNSUPPORTED)
        return MPI_ERR_RMA_FLAVOR;
    return status == OSC_ERR_RANGE || status == OSC_ERR_NO_MEMORY ? MPI_ERR_RMA_ATTACH
                                                                  : class_of(status);
}

ENTRY(Win_attach, MPI_Win win, void *base, MPI_Aint size)
{
    const window *record = window_of(win);

    if (record == NULL)
        return raise_no_window(__func__);
    return raise_on_window(win, __func__,
                           size < 0
                               ? FAILURE(MPI_ERR_SIZE, "the size is %td", (ptrdiff_t)size)
                               : attachment_class(osc_win_attach(record->osc, base, (size_t)size)));
}

ENTRY(Win_detach, MPI_Win win, const void *base)
{
    const window *record = window_of(win);

    if (record == NULL)
        return raise_no_window(__func__);
    return raise_on_window(win, __func__, attachment_class(osc_win_detach(record->osc, base)));
}
