/* mpi/datatypes.c: the predefined datatypes, and the cache of translated ones. */
#define _GNU_SOURCE
#include "mpi/datatypes.h"

#include "mpi/constructors.h"
#include "mpi/errors.h"

#include <limits.h>
#include <pthread.h>
#include <stdlib.h>

handle_map datatypes;

static int datatype_keyval;

typedef struct named_type {
    MPI_Datatype handle;
    type_family family;
} named_type;

/* Those left out, such as MPI_2COMPLEX, count as bytes: they can be moved and replaced. */
/* clang-format off */
static const named_type named_types[] = {
    {MPI_BYTE, BYTES}, {MPI_PACKED, BYTES}, {MPI_C_BOOL, BOOLEAN}, {MPI_CXX_BOOL, BOOLEAN},
    {MPI_CHAR, CHAR_MIN < 0 ? SIGNED : UNSIGNED}, {MPI_WCHAR, SIGNED}, {MPI_SIGNED_CHAR, SIGNED},
    {MPI_SHORT, SIGNED}, {MPI_INT, SIGNED}, {MPI_LONG, SIGNED}, {MPI_LONG_LONG, SIGNED},
    {MPI_INT8_T, SIGNED}, {MPI_INT16_T, SIGNED}, {MPI_INT32_T, SIGNED}, {MPI_INT64_T, SIGNED},
    {MPI_AINT, SIGNED}, {MPI_OFFSET, SIGNED}, {MPI_COUNT, SIGNED},
    {MPI_UNSIGNED_CHAR, UNSIGNED}, {MPI_UNSIGNED_SHORT, UNSIGNED}, {MPI_UNSIGNED, UNSIGNED},
    {MPI_UNSIGNED_LONG, UNSIGNED}, {MPI_UNSIGNED_LONG_LONG, UNSIGNED}, {MPI_UINT8_T, UNSIGNED},
    {MPI_UINT16_T, UNSIGNED}, {MPI_UINT32_T, UNSIGNED}, {MPI_UINT64_T, UNSIGNED},
    {MPI_FLOAT, REAL}, {MPI_DOUBLE, REAL}, {MPI_LONG_DOUBLE, LONG_REAL},
    {MPI_C_FLOAT_COMPLEX, COMPLEX}, {MPI_C_DOUBLE_COMPLEX, COMPLEX},
    {MPI_CXX_FLOAT_COMPLEX, COMPLEX}, {MPI_CXX_DOUBLE_COMPLEX, COMPLEX},
    {MPI_C_LONG_DOUBLE_COMPLEX, LONG_COMPLEX}, {MPI_CXX_LONG_DOUBLE_COMPLEX, LONG_COMPLEX},
    {MPI_SHORT_INT, INTEGER_PAIR}, {MPI_2INT, INTEGER_PAIR}, {MPI_LONG_INT, INTEGER_PAIR},
    {MPI_FLOAT_INT, REAL_PAIR}, {MPI_DOUBLE_INT, REAL_PAIR}, {MPI_LONG_DOUBLE_INT, REAL_PAIR},
    {MPI_CHARACTER, UNSIGNED}, {MPI_LOGICAL, SIGNED}, {MPI_INTEGER, SIGNED},
    {MPI_REAL, REAL}, {MPI_DOUBLE_PRECISION, REAL}, {MPI_COMPLEX, COMPLEX},
    {MPI_DOUBLE_COMPLEX, COMPLEX}, {MPI_2INTEGER, INTEGER_PAIR},
    {MPI_2REAL, TWO_REALS}, {MPI_2DOUBLE_PRECISION, TWO_REALS},
    /* Open MPI defines only those that its Fortran compiler has. */
#ifdef MPI_INTEGER8
    {MPI_INTEGER8, SIGNED}, {MPI_INTEGER4, SIGNED}, {MPI_INTEGER2, SIGNED}, {MPI_INTEGER1, SIGNED},
#endif
#ifdef MPI_INTEGER16
    {MPI_INTEGER16, SIGNED},
#endif
#ifdef MPI_LOGICAL8
    {MPI_LOGICAL8, SIGNED}, {MPI_LOGICAL4, SIGNED}, {MPI_LOGICAL2, SIGNED}, {MPI_LOGICAL1, SIGNED},
#endif
#ifdef MPI_LOGICAL16
    {MPI_LOGICAL16, SIGNED},
#endif
#ifdef MPI_REAL8
    {MPI_REAL8, REAL}, {MPI_REAL4, REAL},
#endif
#ifdef MPI_REAL2
    {MPI_REAL2, REAL},
#endif
#ifdef MPI_REAL16
    {MPI_REAL16, REAL},
#endif
#ifdef MPIX_C_FLOAT16
    {MPIX_C_FLOAT16, REAL},
#endif
#ifdef MPI_COMPLEX16
    {MPI_COMPLEX16, COMPLEX}, {MPI_COMPLEX8, COMPLEX},
#endif
#ifdef MPI_COMPLEX4
    {MPI_COMPLEX4, COMPLEX},
#endif
#ifdef MPI_COMPLEX32
    {MPI_COMPLEX32, QUAD_COMPLEX},
#endif
};
/* clang-format on */

/* Such a type may permute its bytes, which changes nothing when both sides use it. */
static uint32_t block_bytes(MPI_Datatype type, osc_type osc)
{
    const size_t size = osc_type_size(osc);
    MPI_Count first, span;

    PMPI_Type_get_true_extent_x(type, &first, &span);
    return size <= UINT32_MAX && first == 0 && span == (MPI_Count)size &&
                   osc_type_extent(osc) == span
               ? (uint32_t)size
               : 0;
}

static bool compares(osc_type osc)
{
    static const osc_type integers[] = {OSC_BYTE,  OSC_BOOL,  OSC_INT8,   OSC_INT16,  OSC_INT32,
                                        OSC_INT64, OSC_UINT8, OSC_UINT16, OSC_UINT32, OSC_UINT64};

    for (size_t i = 0; i < LENGTH(integers); i++)
        if (osc == integers[i])
            return true;
    return false;
}

/* Takes over `osc`, also when it fails. */
static int remember(MPI_Datatype type, osc_type osc, datatype **out)
{
    datatype *record = malloc(sizeof *record);

    if (record != NULL)
        *record = (datatype){osc, block_bytes(type, osc), compares(osc)};
    if (record == NULL || !handle_add(&datatypes, KEY(type), record)) {
        free(record);
        osc_type_free(osc);
        return NO_MEMORY("a datatype");
    }
    *out = record;
    return MPI_SUCCESS;
}

/* The host calls this before it gives out the handle again. */
static int forget(MPI_Datatype type, int keyval, void *attribute, void *context)
{
    datatype *record = attribute;

    (void)keyval, (void)context;
    handle_remove(&datatypes, KEY(type), record);
    osc_type_free(record->osc);
    free(record);
    return MPI_SUCCESS;
}

int start_datatypes(void)
{
    if (known_datatype(MPI_BYTE) != NULL) /* a host that starts again gives out old handles anew */
        handle_clear(&datatypes);
    for (size_t i = 0; i < LENGTH(named_types); i++) {
        const named_type *named = &named_types[i];
        datatype *record;
        osc_type osc;

        if (named->handle == MPI_DATATYPE_NULL) /* the host was built without it */
            continue;
        TRY(translate_basic(named->handle, named->family, &osc));
        TRY(remember(named->handle, osc, &record));
    }
    return PMPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, forget, &datatype_keyval, NULL);
}

static int learn(MPI_Datatype type, const datatype **out)
{
    datatype *record;
    osc_type osc;

    if ((*out = known_datatype(type)) != NULL) /* another thread came first */
        return MPI_SUCCESS;
    TRY(translate(type, &osc));
    TRY(remember(type, osc, &record));
    *out = record;
    return is_predefined(type) ? MPI_SUCCESS : PMPI_Type_set_attr(type, datatype_keyval, record);
}

int datatype_of(MPI_Datatype type, const datatype **out)
{
    /* Recursive, since a type is translated from its parts. */
    static pthread_mutex_t learning = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

    if ((*out = known_datatype(type)) != NULL)
        return MPI_SUCCESS;
    if (type == MPI_DATATYPE_NULL || KEY(type) == 0)
        return FAILURE(MPI_ERR_TYPE, "a datatype is null");
    pthread_mutex_lock(&learning);
    const int error = learn(type, out);
    pthread_mutex_unlock(&learning);
    return error;
}
