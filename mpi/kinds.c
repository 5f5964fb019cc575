/* mpi/kinds.c: datatypes for gfortran's two widest kinds of real. MPICH has both, but refuses to
 * give them by their precision and range. Every other request is the host's. */
#include "mpi/entry.h"

#include <float.h>

#ifdef MPICH
enum { EXTENDED_KIND = 10, QUADRUPLE_KIND = 16 };

/* libgfortran's selected_real_kind, where NULL is an omitted argument. */
typedef int kind_selector(const int *digits, const int *range);

/* 0 unless the program is gfortran's, since other compilers choose otherwise. */
static int selected_kind(int digits, int range)
{
    kind_selector *select = (kind_selector *)find_elsewhere("_gfortran_selected_real_kind");

    return select == NULL ? 0
                          : select(digits != MPI_UNDEFINED ? &digits : NULL,
                                   range != MPI_UNDEFINED ? &range : NULL);
}

static bool choose_wide(int kind, MPI_Datatype extended, MPI_Datatype quadruple, MPI_Datatype *type)
{
    const MPI_Datatype chosen = kind == EXTENDED_KIND    ? extended
                                : kind == QUADRUPLE_KIND ? quadruple
                                                         : MPI_DATATYPE_NULL;

    if (chosen == MPI_DATATYPE_NULL || type == NULL)
        return false;
    *type = chosen;
    return true;
}

#define KIND_ENTRY(name, extended, quadruple)                                                      \
    ENTRY(name, (int, digits), (int, range), (MPI_Datatype *, type))                               \
    {                                                                                              \
        const bool is_wide = digits > DBL_DIG || range > -DBL_MIN_10_EXP;                          \
                                                                                                   \
        if (is_wide && choose_wide(selected_kind(digits, range), extended, quadruple, type))       \
            return MPI_SUCCESS;                                                                    \
        return host()->name(digits, range, type);                                                  \
    }

KIND_ENTRY(Type_create_f90_real, MPI_LONG_DOUBLE, MPI_REAL16)
KIND_ENTRY(Type_create_f90_complex, MPI_C_LONG_DOUBLE_COMPLEX, MPI_COMPLEX32)
#endif
