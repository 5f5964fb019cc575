/* mpi/constructors.c: each of MPI's datatype constructors, in terms of osc's. */
#include "mpi/constructors.h"

#include "mpi/datatypes.h"
#include "mpi/errors.h"

#include <float.h>
#include <stdlib.h>

/* osc has printed the details. */
static int built(osc_status status)
{
    if (status == OSC_OK)
        return MPI_SUCCESS;
    return FAILURE(status == OSC_ERR_NO_MEMORY ? MPI_ERR_NO_MEM : MPI_ERR_TYPE,
                   "a datatype cannot be translated: %s", osc_status_string(status));
}

int translate_basic(MPI_Datatype type, type_family family, osc_type *out)
{
    static const osc_type members[][5] = {
        [BYTES] = {OSC_BYTE},
        [BOOLEAN] = {OSC_BOOL},
        [SIGNED] = {OSC_INT8, OSC_INT16, OSC_INT32, OSC_INT64, OSC_INT128},
        [UNSIGNED] = {OSC_UINT8, OSC_UINT16, OSC_UINT32, OSC_UINT64},
        [REAL] = {OSC_FLOAT, OSC_DOUBLE, OSC_FLOAT16, OSC_FLOAT128},
        [LONG_REAL] = {OSC_LONG_DOUBLE},
        [COMPLEX] = {OSC_FLOAT_COMPLEX, OSC_DOUBLE_COMPLEX, OSC_FLOAT16_COMPLEX,
                     OSC_FLOAT128_COMPLEX},
        [LONG_COMPLEX] = {OSC_LONG_DOUBLE_COMPLEX},
        [QUAD_COMPLEX] = {OSC_FLOAT128_COMPLEX},
        [INTEGER_PAIR] = {OSC_INT16_INT, OSC_INT32_INT, OSC_INT64_INT},
        [REAL_PAIR] = {OSC_FLOAT_INT, OSC_DOUBLE_INT, OSC_LONG_DOUBLE_INT},
        [TWO_REALS] = {OSC_FLOAT_FLOAT, OSC_DOUBLE_DOUBLE},
    };
    int size;

    PMPI_Type_size(type, &size);
    for (size_t i = 0; i < LENGTH(members[family]); i++) {
        *out = members[family][i];
        if (*out != NULL && (osc_type_size(*out) == (size_t)size || family == QUAD_COMPLEX))
            return MPI_SUCCESS;
    }
    return built(osc_type_contiguous((size_t)size, OSC_BYTE, out));
}

/* Counts and lengths are never negative. */
static const size_t *as_sizes(const ptrdiff_t *numbers)
{
    return (const size_t *)numbers;
}

/* `numbers`: the count, the length of every block, and the offsets, in units of `unit` bytes. */
static osc_status equal_blocks(const ptrdiff_t *numbers, ptrdiff_t unit, osc_type element,
                               osc_type *out)
{
    osc_type block = NULL, spaced = NULL;
    osc_status status = osc_type_contiguous((size_t)numbers[1], element, &block);

    if (status == OSC_OK)
        status = osc_type_resized(block, 0, unit, &spaced);
    if (status == OSC_OK)
        status = osc_type_indexed((size_t)numbers[0], NULL, numbers + 2, spaced, out);
    osc_type_free(block);
    osc_type_free(spaced);
    return status;
}

/* One dimension of a distributed array: of `size` elements, blocks of `block` are dealt out in turn
 * to `owners`, of which this type is for number `owner`. */
static osc_status deal_out(ptrdiff_t size, ptrdiff_t block, ptrdiff_t owners, ptrdiff_t owner,
                           osc_type element, osc_type *out)
{
    const ptrdiff_t extent = osc_type_extent(element), round = block * owners;
    const ptrdiff_t first = block * owner;
    const ptrdiff_t whole = size >= first + block ? (size - first - block) / round + 1 : 0;
    const ptrdiff_t rest_at = first + whole * round;
    const size_t lengths[] = {1, size > rest_at ? (size_t)(size - rest_at) : 0};
    const ptrdiff_t offsets[] = {first * extent, rest_at * extent};
    osc_type pieces[] = {NULL, element}, share = NULL;
    osc_status status = osc_type_vector((size_t)whole, (size_t)block, round, element, &pieces[0]);

    if (status == OSC_OK)
        status = osc_type_struct(LENGTH(pieces), lengths, offsets, pieces, &share);
    if (status == OSC_OK)
        status = osc_type_resized(share, 0, size * extent, out);
    osc_type_free(pieces[0]);
    osc_type_free(share);
    return status;
}

static ptrdiff_t block_size(ptrdiff_t distribution, ptrdiff_t wanted, ptrdiff_t size,
                            ptrdiff_t owners)
{
    if (distribution != MPI_DISTRIBUTE_NONE && wanted != MPI_DISTRIBUTE_DFLT_DARG)
        return wanted;
    return distribution == MPI_DISTRIBUTE_CYCLIC || size == 0 ? 1 : (size + owners - 1) / owners;
}

/* The grid of processes is in row-major order, whatever the array's. */
static osc_status distributed_array(const ptrdiff_t *numbers, osc_type element, osc_type *out)
{
    const ptrdiff_t rank = numbers[1], count = numbers[2];
    const ptrdiff_t *sizes = numbers + 3, *distributions = sizes + count;
    const ptrdiff_t *wanted = distributions + count, *grid = wanted + count;
    const bool is_row_major = grid[count] == MPI_ORDER_C;
    osc_status status = osc_type_contiguous(1, element, out);

    for (ptrdiff_t step = 0; step < count && status == OSC_OK; step++) {
        const ptrdiff_t d = is_row_major ? count - 1 - step : step;
        const osc_type inner = *out;
        ptrdiff_t place = rank;

        for (ptrdiff_t later = d + 1; later < count; later++)
            place /= grid[later];
        status = deal_out(sizes[d], block_size(distributions[d], wanted[d], sizes[d], grid[d]),
                          grid[d], place % grid[d], inner, out);
        osc_type_free(inner);
    }
    return status;
}

static osc_status subarray(const ptrdiff_t *numbers, osc_type element, osc_type *out)
{
    const size_t count = (size_t)numbers[0], *sizes = as_sizes(numbers + 1);
    const bool is_row_major = numbers[1 + 3 * count] == MPI_ORDER_C;

    return osc_type_subarray(count, sizes, sizes + count, sizes + 2 * count,
                             is_row_major ? OSC_ROW_MAJOR : OSC_COLUMN_MAJOR, element, out);
}

/* The result has the right data, but its bounds are still to be set. */
static int construct(const recipe *made, const osc_type *parts, osc_type *out)
{
    const ptrdiff_t *numbers = made->numbers;
    const size_t count = (size_t)numbers[0], *lengths = as_sizes(numbers + 1);

    switch (made->combiner) {
    case MPI_COMBINER_DUP:
    case MPI_COMBINER_RESIZED:
        return built(osc_type_contiguous(1, parts[0], out));
    case MPI_COMBINER_CONTIGUOUS:
        return built(osc_type_contiguous(count, parts[0], out));
    case MPI_COMBINER_VECTOR:
        return built(osc_type_vector(count, lengths[0], numbers[2], parts[0], out));
    case MPI_COMBINER_HVECTOR:
        return built(osc_type_hvector(count, lengths[0], numbers[2], parts[0], out));
    case MPI_COMBINER_INDEXED:
        return built(osc_type_indexed(count, lengths, numbers + 1 + count, parts[0], out));
    case MPI_COMBINER_HINDEXED:
        return built(osc_type_hindexed(count, lengths, numbers + 1 + count, parts[0], out));
    case MPI_COMBINER_INDEXED_BLOCK:
        return built(equal_blocks(numbers, osc_type_extent(parts[0]), parts[0], out));
    case MPI_COMBINER_HINDEXED_BLOCK:
        return built(equal_blocks(numbers, 1, parts[0], out));
    case MPI_COMBINER_STRUCT:
        return built(osc_type_struct(count, lengths, numbers + 1 + count, parts, out));
    case MPI_COMBINER_SUBARRAY:
        return built(subarray(numbers, parts[0], out));
    case MPI_COMBINER_DARRAY:
        return built(distributed_array(numbers, parts[0], out));
    default:
        return FAILURE(MPI_ERR_TYPE, "a datatype has the unknown combiner %d", made->combiner);
    }
}

/* The hosts differ on padding and on empty types, so theirs is the last word. */
static int take_bounds(MPI_Datatype type, osc_type *osc)
{
    const osc_type unbounded = *osc;
    MPI_Count lower, extent;

    PMPI_Type_get_extent_x(type, &lower, &extent);
    if (lower == osc_type_lower_bound(unbounded) && extent == osc_type_extent(unbounded))
        return MPI_SUCCESS;
    const osc_status status = osc_type_resized(unbounded, (ptrdiff_t)lower, (ptrdiff_t)extent, osc);
    osc_type_free(unbounded);
    return built(status);
}

/* Open MPI hands out a new copy of each derived part. No copy is seen twice, and a struct may have
 * millions, so they stay out of the cache. */
static bool is_passing_copy(MPI_Datatype part)
{
#ifdef OPEN_MPI
    return !is_predefined(part);
#else
    (void)part;
    return false;
#endif
}

static int translate_parts(const recipe *made, osc_type *parts)
{
    for (size_t i = 0; i < made->part_count; i++) {
        const datatype *known;
        osc_type own;

        if (is_passing_copy(made->parts[i])) {
            TRY(translate(made->parts[i], &own));
            parts[i] = own;
        } else {
            TRY(datatype_of(made->parts[i], &known));
            parts[i] = known->osc;
        }
    }
    return MPI_SUCCESS;
}

static int translate_derived(MPI_Datatype type, const recipe *made, osc_type *out)
{
    osc_type *parts = calloc(made->part_count + 1, sizeof *parts);
    int error = parts != NULL ? translate_parts(made, parts) : NO_MEMORY("a datatype's parts");

    if (error == MPI_SUCCESS)
        error = construct(made, parts, out);
    for (size_t i = 0; parts != NULL && i < made->part_count; i++)
        if (is_passing_copy(made->parts[i]))
            osc_type_free(parts[i]);
    free(parts);
    return error == MPI_SUCCESS ? take_bounds(type, out) : error;
}

/* Open MPI's kinds between double and quadruple precision are C's long double, whose size may be
 * that of a quadruple. The numbers are the precision and the range. */
static bool is_long_double(const recipe *made)
{
#ifdef OPEN_MPI
    const ptrdiff_t digits = made->numbers[0], range = made->numbers[1];

    return (digits > DBL_DIG || range > DBL_MAX_10_EXP - 1) && digits <= LDBL_DIG;
#else
    (void)made;
    return false;
#endif
}

static int follow(MPI_Datatype type, const recipe *made, osc_type *out)
{
    switch (made->combiner) {
    case MPI_COMBINER_NAMED:
        return translate_basic(type, BYTES, out);
    case MPI_COMBINER_F90_INTEGER:
        return translate_basic(type, SIGNED, out);
    case MPI_COMBINER_F90_REAL:
        return translate_basic(type, is_long_double(made) ? LONG_REAL : REAL, out);
    case MPI_COMBINER_F90_COMPLEX:
        return translate_basic(type, is_long_double(made) ? LONG_COMPLEX : COMPLEX, out);
    default:
        return translate_derived(type, made, out);
    }
}

int translate(MPI_Datatype type, osc_type *out)
{
    recipe made;

    TRY(recipe_read(type, &made));
    const int error = follow(type, &made, out);
    recipe_free(&made);
    return error;
}
