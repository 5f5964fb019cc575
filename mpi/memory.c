/* mpi/memory.c: MPI_Alloc_mem, from memory that a window can map into the host's other ranks. */
#include "mpi/entry.h"
#include "mpi/hints.h"
#include "mpi/jobs.h"

/* Its windows are the most likely to want the memory. NULL if no job has other ranks. */
static job *widest_job(void)
{
    job *widest = NULL;
    int most = 1;

    for (job *each = job_at(&jobs); each != NULL; each = job_at(&each->next)) {
        if (job_takes_work(each) && osc_size(each->world) > most) {
            widest = each;
            most = osc_size(each->world);
        }
    }
    return widest;
}

/* The host gets what osc cannot allocate, and so reports every error in its own way. */
ENTRY(Alloc_mem, (MPI_Aint, size), (MPI_Info, info), (void *, base))
{
    job *owner = widest_job();

    if (owner == NULL || size <= 0 || hinted_alignment(info) > USUAL_ALIGNMENT ||
        osc_alloc(owner->world, (size_t)size, base) != OSC_OK)
        return host()->Alloc_mem(size, info, base);
    count_add(&owner->allocations, 1);
    return MPI_SUCCESS;
}

ENTRY(Free_mem, (void *, base))
{
    for (job *each = job_at(&jobs); each != NULL; each = job_at(&each->next)) {
        if (base != NULL && !count_is_zero(&each->allocations) &&
            osc_free(each->world, base) == OSC_OK) {
            count_add(&each->allocations, -1);
            return MPI_SUCCESS;
        }
    }
    return host()->Free_mem(base);
}
