/* mpi/attributes.c: a window's five predefined attributes. The shadow holds the program's own. */
#include "mpi/entry.h"
#include "mpi/errors.h"
#include "mpi/windows.h"

#include <string.h>

/* MPICH numbers Fortran's predefined keys one above C's. */
#ifdef MPICH
enum { FORTRAN_KEY_OFFSET = 1 };
#else
enum { FORTRAN_KEY_OFFSET = 0 };
#endif

typedef struct attribute {
    void *in_c;
    MPI_Aint in_fortran;
} attribute;

static bool find_predefined(MPI_Win win, int key, attribute *found)
{
    window *record = window_of(win);

    if (record == NULL)
        return false;
    switch (key) {
    case MPI_WIN_BASE:
        *found = (attribute){record->base, (MPI_Aint)record->base};
        return true;
    case MPI_WIN_SIZE:
        *found = (attribute){&record->size, record->size};
        return true;
    case MPI_WIN_DISP_UNIT:
        *found = (attribute){&record->disp_unit, record->disp_unit};
        return true;
    case MPI_WIN_CREATE_FLAVOR:
        *found = (attribute){&record->flavour, record->flavour};
        return true;
    case MPI_WIN_MODEL:
        *found = (attribute){&record->model, record->model};
        return true;
    default:
        return false;
    }
}

ENTRY(Win_get_attr, (MPI_Win, win), (int, key), (void *, value), (int *, is_set))
{
    attribute found;

    if (value == NULL || is_set == NULL || !find_predefined(win, key, &found))
        return host()->Win_get_attr(win, key, value, is_set);
    memcpy(value, &found.in_c, sizeof found.in_c);
    *is_set = true;
    return MPI_SUCCESS;
}

/* Both hosts' Fortran bindings go round MPI_Win_get_attr. These are gfortran's names for them, and
 * its conventions: .true. is 1, and an omitted `error` is NULL. */
typedef void fortran_get_attr(const MPI_Fint *win, const MPI_Fint *key, MPI_Aint *value,
                              MPI_Fint *is_set, MPI_Fint *error);

static void get_attr_for_fortran(const MPI_Fint *win, const MPI_Fint *key, MPI_Aint *value,
                                 MPI_Fint *is_set, MPI_Fint *error)
{
    static _Thread_local fortran_get_attr *hosts;
    MPI_Fint outcome = MPI_SUCCESS;
    attribute found;

    if (hosts == NULL)
        hosts = (fortran_get_attr *)find_elsewhere("pmpi_win_get_attr_");
    if (find_predefined(PMPI_Win_f2c(*win), *key - FORTRAN_KEY_OFFSET, &found)) {
        *value = found.in_fortran;
        *is_set = true;
    } else if (hosts != NULL) {
        hosts(win, key, value, is_set, &outcome);
    } else {
        outcome = raise_on_comm(MPI_COMM_NULL, "Win_get_attr",
                                FAILURE(MPI_ERR_OTHER, "the host's Fortran library is not loaded"));
    }
    if (error != NULL)
        *error = outcome;
}

/* As ENTRY, for the names that a Fortran program and a tool call. */
#define FORTRAN_ENTRY(name, profiling_name)                                                        \
    EXPORTED fortran_get_attr name, profiling_name __attribute__((alias("get_attr_for_fortran"))); \
    void name(const MPI_Fint *win, const MPI_Fint *key, MPI_Aint *value, MPI_Fint *is_set,         \
              MPI_Fint *error)                                                                     \
    {                                                                                              \
        static _Thread_local any_function *bound;                                                  \
                                                                                                   \
        if (bound == NULL)                                                                         \
            bound = tool_or((any_function *)get_attr_for_fortran, #name, #profiling_name);         \
        ((fortran_get_attr *)bound)(win, key, value, is_set, error);                               \
    }

FORTRAN_ENTRY(mpi_win_get_attr_, pmpi_win_get_attr_)
#ifdef MPICH
FORTRAN_ENTRY(mpi_win_get_attr_f08_, pmpir_win_get_attr_f08_)
#else
FORTRAN_ENTRY(mpi_win_get_attr_f08_, pmpi_win_get_attr_f08_)
#endif
