/* mpi/recipe.c: MPI_Type_get_envelope and MPI_Type_get_contents. */
#include "mpi/recipe.h"

#include "mpi/errors.h"

#include <stdlib.h>

#if MPI_VERSION >= 4
typedef MPI_Count argument_count;
#else
typedef int argument_count;
#endif

typedef struct envelope {
    argument_count integers, addresses, large_counts, parts;
    int combiner;
} envelope;

typedef struct contents {
    MPI_Count *large_counts;
    MPI_Aint *addresses;
    int *integers;
} contents;

static int get_envelope(MPI_Datatype type, envelope *sizes)
{
    *sizes = (envelope){0};
#if MPI_VERSION >= 4
    return PMPI_Type_get_envelope_c(type, &sizes->integers, &sizes->addresses, &sizes->large_counts,
                                    &sizes->parts, &sizes->combiner);
#else
    return PMPI_Type_get_envelope(type, &sizes->integers, &sizes->addresses, &sizes->parts,
                                  &sizes->combiner);
#endif
}

static int get_contents(MPI_Datatype type, const envelope *sizes, const contents *raw,
                        MPI_Datatype *parts)
{
#if MPI_VERSION >= 4
    return PMPI_Type_get_contents_c(type, sizes->integers, sizes->addresses, sizes->large_counts,
                                    sizes->parts, raw->integers, raw->addresses, raw->large_counts,
                                    parts);
#else
    return PMPI_Type_get_contents(type, sizes->integers, sizes->addresses, sizes->parts,
                                  raw->integers, raw->addresses, parts);
#endif
}

bool is_predefined(MPI_Datatype type)
{
    envelope sizes;

    (void)get_envelope(type, &sizes);
    return sizes.combiner == MPI_COMBINER_NAMED || sizes.combiner == MPI_COMBINER_F90_INTEGER ||
           sizes.combiner == MPI_COMBINER_F90_REAL || sizes.combiner == MPI_COMBINER_F90_COMPLEX;
}

/* Only the large-count forms of the two array constructors keep integers before their counts. */
static void put_in_order(const envelope *sizes, const contents *raw, ptrdiff_t *next)
{
    const argument_count leading = sizes->combiner == MPI_COMBINER_SUBARRAY ? 1
                                   : sizes->combiner == MPI_COMBINER_DARRAY ? 3
                                                                            : 0;

    for (argument_count i = 0; i < leading; i++)
        *next++ = raw->integers[i];
    for (argument_count i = 0; i < sizes->large_counts; i++)
        *next++ = (ptrdiff_t)raw->large_counts[i];
    for (argument_count i = leading; i < sizes->integers; i++)
        *next++ = raw->integers[i];
    for (argument_count i = 0; i < sizes->addresses; i++)
        *next++ = raw->addresses[i];
}

int recipe_read(MPI_Datatype type, recipe *out)
{
    envelope sizes;
    contents raw;

    if (get_envelope(type, &sizes) != MPI_SUCCESS)
        return FAILURE(MPI_ERR_TYPE, "a datatype is freed, or is not a datatype");
    *out = (recipe){.combiner = sizes.combiner};
    if (sizes.combiner == MPI_COMBINER_NAMED)
        return MPI_SUCCESS;

    /* One block holds the numbers, then the parts, then the numbers as the host gives them. */
    const size_t count =
        (size_t)sizes.integers + (size_t)sizes.addresses + (size_t)sizes.large_counts;
    MPI_Count *block = calloc(2 * count + (size_t)sizes.parts + 1, sizeof *block);
    if (block == NULL)
        return NO_MEMORY("a datatype's contents");
    out->numbers = (ptrdiff_t *)block;
    out->parts = (MPI_Datatype *)(block + count);
    out->part_count = (size_t)sizes.parts;
    raw.large_counts = block + count + sizes.parts;
    raw.addresses = (MPI_Aint *)(raw.large_counts + sizes.large_counts);
    raw.integers = (int *)(raw.addresses + sizes.addresses);
    if (get_contents(type, &sizes, &raw, out->parts) != MPI_SUCCESS) {
        free(block);
        return FAILURE(MPI_ERR_TYPE, "the host MPI cannot say how a datatype was made");
    }
    put_in_order(&sizes, &raw, out->numbers);
    return MPI_SUCCESS;
}

void recipe_free(recipe *made)
{
    for (size_t i = 0; i < made->part_count; i++)
        if (!is_predefined(made->parts[i]))
            PMPI_Type_free(&made->parts[i]);
    free(made->numbers);
}
