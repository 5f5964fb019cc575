/* mpi/windows.c: makes and frees windows, and attaches memory to them. */
#include "mpi/windows.h"

#include "mpi/entry.h"
#include "mpi/errors.h"
#include "mpi/memory.h"
#include "mpi/messages.h"
#include "mpi/progress.h"
#include "mpi/shadow.h"
#include "mpi/teams.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Of a shared window's block in every process, and so the most that its parts can have. */
enum { SHARED_ALIGNMENT = 4096 };

handle_map windows;

typedef struct window_order {
    int flavour;
    void *base; /* the memory, or where to store the address of new memory */
    MPI_Aint size, disp_unit;
    MPI_Info info;
    MPI_Comm comm;
} window_order;

static size_t round_up(size_t number, size_t power_of_two)
{
    return (number + power_of_two - 1) & ~(power_of_two - 1);
}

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

/* The callbacks of the program's attributes run here. They may still ask about the window, and read
 * the memory of an allocated one. */
static int discard_record(window *record, MPI_Win *shadow)
{
    const uintptr_t key = KEY(*shadow);
    const int error = host()->Win_free(shadow);

    handle_remove(&windows, key, record);
    PMPI_Group_free(&record->group);
    if (record->block != NULL)
        (void)osc_free(record->job->world, record->block);
    free(record->sizes);
    free(record);
    return error;
}

/* osc_win_allocate could neither align it further, nor let it outlive the window. */
static int allocate_block(const window_order *order, window *record)
{
    const size_t wanted = hinted_alignment(order->info);
    const size_t alignment = wanted > USUAL_ALIGNMENT ? wanted : USUAL_ALIGNMENT;
    const size_t bytes = (size_t)order->size + alignment - USUAL_ALIGNMENT;

    TRY(class_of(osc_alloc(record->job->world, bytes, &record->block)));
    record->base = (void *)round_up((uintptr_t)record->block, alignment);
    return MPI_SUCCESS;
}

static int furnish_record(const window_order *order, window *record)
{
    if (order->flavour == MPI_WIN_FLAVOR_ALLOCATE)
        return allocate_block(order, record);
    if (order->flavour != MPI_WIN_FLAVOR_SHARED)
        return MPI_SUCCESS;
    record->sizes = calloc((size_t)record->ranks, sizeof *record->sizes);
    return record->sizes != NULL ? MPI_SUCCESS : NO_MEMORY("a window");
}

static void fill_record(const window_order *order, job *owner, window *record)
{
    PMPI_Comm_group(order->comm, &record->group);
    PMPI_Comm_size(order->comm, &record->ranks);
    record->job = owner;
    record->base = order->base;
    record->size = order->size;
    record->disp_unit = order->disp_unit <= INT_MAX ? (int)order->disp_unit : MPI_UNDEFINED;
    record->flavour = order->flavour;
    record->model = MPI_WIN_UNIFIED;
    hints_update(&record->hints, order->info);
}

/* All that this rank can do alone. */
static int make_record(const window_order *order, job *owner, window **out, MPI_Win *shadow)
{
    window *record = calloc(1, sizeof *record);
    int error = record != NULL ? make_shadow(shadow) : NO_MEMORY("a window");

    if (error != MPI_SUCCESS) {
        free(record);
        return error;
    }
    fill_record(order, owner, record);
    error = handle_add(&windows, KEY(*shadow), record) ? furnish_record(order, record)
                                                       : NO_MEMORY("a window");
    if (error != MPI_SUCCESS)
        (void)discard_record(record, shadow);
    else
        *out = record;
    return error;
}

/* Where gaps are allowed, both hosts start each part on a page. */
static int share_in_osc(const window_order *order, osc_team *members, window *record)
{
    const size_t bytes =
        round_up((size_t)order->size, hints_allow_gaps(order->info) ? SHARED_ALIGNMENT : 1);
    osc_status status = osc_win_allocate_shared(members, bytes, (size_t)order->disp_unit, NULL,
                                                &record->base, &record->osc);

    if (status != OSC_OK)
        return status == OSC_ERR_UNSUPPORTED ? MPI_ERR_RMA_SHARED : class_of(status);
    status = osc_allgather(members, &order->size, record->sizes, sizeof order->size);
    if (status != OSC_OK)
        (void)osc_win_free(record->osc);
    return class_of(status);
}

static int open_in_osc(const window_order *order, osc_team *members, window *record)
{
    const size_t bytes = (size_t)order->size, unit = (size_t)order->disp_unit;
    osc_win **win = &record->osc;

    if (order->flavour == MPI_WIN_FLAVOR_SHARED)
        return share_in_osc(order, members, record);
    if (order->flavour == MPI_WIN_FLAVOR_DYNAMIC)
        return class_of(osc_win_create_dynamic(members, NULL, win));
    return class_of(osc_win_create(members, record->base, bytes, unit, NULL, win));
}

/* Routes may differ by direction, so memory that was not allocated with the window counts too. */
static bool is_served(const window *record)
{
    osc_win_info info;

    /* A query would tell the checker that the program may load and store. */
    if (bridge.checks_races)
        return record->ranks > 1;
    for (int rank = 0; rank < record->ranks; rank++)
        if (osc_win_query(record->osc, rank, &info) == OSC_OK && info.route != OSC_ROUTE_SELF &&
            (info.route != OSC_ROUTE_MAPPED || !allocates(record->flavour)))
            return true;
    return false;
}

static void count_open(const window *record, long change)
{
    count_add(&record->job->open_windows, change);
    if (record->is_served) {
        count_add(&record->job->served_windows, change);
        if (change > 0)
            serve_in_host();
    }
}

/* Joins the collective with a request that osc refuses, so that the other ranks fail and do not
 * hang. The cause that this rank reports is its own. */
static int fail_together(osc_team *members, int error)
{
    const saved_cause own = save_cause();

    (void)osc_win_create_dynamic(members, NULL, NULL);
    return FAILURE(error, "%s", own.text);
}

static int make_window(const window_order *order, MPI_Win *win)
{
    team members;
    window *record = NULL;
    MPI_Win shadow;

    TRY(team_of(order->comm, &members));
    int error = check_order(order, win);
    if (error == MPI_SUCCESS)
        error = make_record(order, members.job, &record, &shadow);
    if (error != MPI_SUCCESS)
        return fail_together(members.osc, error);
    lend_memory_to(members.osc);
    error = open_in_osc(order, members.osc, record);
    if (error != MPI_SUCCESS) {
        (void)discard_record(record, &shadow);
        return error;
    }
    follow_messages(members.job);
    record->is_served = is_served(record);
    count_open(record, 1);
    count_add(&bridge.windows_made, 1);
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
    ENTRY(name, (MPI_Aint, size), (unit_type, unit), (MPI_Info, info), (MPI_Comm, comm),           \
          (void *, base), (MPI_Win *, win))                                                        \
    {                                                                                              \
        return order_window(__func__, (window_order){flavour, base, size, unit, info, comm}, win); \
    }

ALLOCATING_ENTRY(Win_allocate, MPI_WIN_FLAVOR_ALLOCATE, int)
ALLOCATING_ENTRY(Win_allocate_shared, MPI_WIN_FLAVOR_SHARED, int)

ENTRY(Win_create, (void *, base), (MPI_Aint, size), (int, unit), (MPI_Info, info), (MPI_Comm, comm),
      (MPI_Win *, win))
{
    return order_window(__func__,
                        (window_order){MPI_WIN_FLAVOR_CREATE, base, size, unit, info, comm}, win);
}

#if MPI_VERSION >= 4
ALLOCATING_ENTRY(Win_allocate_c, MPI_WIN_FLAVOR_ALLOCATE, MPI_Aint)
ALLOCATING_ENTRY(Win_allocate_shared_c, MPI_WIN_FLAVOR_SHARED, MPI_Aint)

ENTRY(Win_create_c, (void *, base), (MPI_Aint, size), (MPI_Aint, unit), (MPI_Info, info),
      (MPI_Comm, comm), (MPI_Win *, win))
{
    return order_window(__func__,
                        (window_order){MPI_WIN_FLAVOR_CREATE, base, size, unit, info, comm}, win);
}
#endif

ENTRY(Win_create_dynamic, (MPI_Info, info), (MPI_Comm, comm), (MPI_Win *, win))
{
    return order_window(__func__,
                        (window_order){MPI_WIN_FLAVOR_DYNAMIC, MPI_BOTTOM, 0, 1, info, comm}, win);
}

ENTRY(Win_free, (MPI_Win *, win))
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

ENTRY(Win_attach, (MPI_Win, win), (void *, base), (MPI_Aint, size))
{
    const window *record = window_of(win);

    if (record == NULL)
        return raise_no_window(__func__);
    lend_memory_to(record->job->world);
    return raise_on_window(win, __func__,
                           size < 0
                               ? FAILURE(MPI_ERR_SIZE, "the size is %td", (ptrdiff_t)size)
                               : attachment_class(osc_win_attach(record->osc, base, (size_t)size)));
}

ENTRY(Win_detach, (MPI_Win, win), (const void *, base))
{
    const window *record = window_of(win);

    if (record == NULL)
        return raise_no_window(__func__);
    return raise_on_window(win, __func__, attachment_class(osc_win_detach(record->osc, base)));
}
