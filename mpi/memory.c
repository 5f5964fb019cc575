/* mpi/memory.c: MPI_Alloc_mem, from memory that a window can map into the host's other ranks. */
#include "mpi/errors.h"
#include "mpi/job.h"

/* osc aligns to 64 bytes, and a program may ask for more. */
static bool suits_osc(MPI_Info info)
{
    int length, is_set = false;

    if (info != MPI_INFO_NULL)
        PMPI_Info_get_valuelen(info, "mpi_minimum_memory_alignment", &length, &is_set);
    return !is_set;
}

/* The host gets what osc cannot allocate, and so reports every error in its own way. */
ENTRY(Alloc_mem, MPI_Aint size, MPI_Info info, void *base)
{
    if (job.world == NULL || size <= 0 || !suits_osc(info) ||
        osc_alloc(job.world, (size_t)size, base) != OSC_OK)
        return host()->Alloc_mem(size, info, base);
    count_add(&job.allocations, 1);
    return MPI_SUCCESS;
}

ENTRY(Free_mem, void *base)
{
    if (job.world == NULL || base == NULL || osc_free(job.world, base) != OSC_OK)
        return host()->Free_mem(base);
    count_add(&job.allocations, -1);
    return MPI_SUCCESS;
}
