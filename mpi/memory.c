/* mpi/memory.c: MPI_Alloc_mem. Programs call it before their first window, and use its memory after
 * MPI_Finalize, so it comes from a job of this process alone, which ends only if it is unused. */
#include "mpi/memory.h"

#include "mpi/engine.h"
#include "mpi/entry.h"
#include "mpi/errors.h"
#include "mpi/hints.h"
#include "mpi/jobs.h"
#include "mpi/state.h"

#include <pthread.h>
#include <string.h>

static osc_team *heap; /* NULL until it is needed, and if it cannot start */
static pthread_once_t heap_once = PTHREAD_ONCE_INIT;
static long blocks_in_use;

static osc_status gather_alone(void *context, const void *mine, void *all, size_t bytes_each)
{
    (void)context;
    memmove(all, mine, bytes_each);
    return OSC_OK;
}

static void start_heap(void)
{
    static const osc_bootstrap alone = {.size = 1, .allgather = gather_alone};
    const osc_options options = {.bootstrap = &alone,
                                 .threads = true,
                                 .progress_thread = OSC_NEVER,
                                 .use_rdma = OSC_NEVER,
                                 .on_error = keep_osc_cause};
    osc_team *started;

    if (start_engine(&options, &started) == OSC_OK)
        __atomic_store_n(&heap, started, __ATOMIC_RELEASE);
}

static osc_team *running_heap(void)
{
    return __atomic_load_n(&heap, __ATOMIC_ACQUIRE);
}

void lend_memory_to(osc_team *borrower)
{
    if (running_heap() != NULL)
        (void)osc_borrow_memory(borrower, heap);
}

static bool has_borrowers(void)
{
    for (job *each = job_at(&jobs); each != NULL; each = job_at(&each->next))
        if (each->world != NULL)
            return true;
    return false;
}

/* Its end would write a profile and a trace of its own, over the program's. */
void end_heap_if_unused(void)
{
    if (heap == NULL || !count_is_zero(&blocks_in_use) || has_borrowers() || bridge.profiles)
        return;
    (void)osc_finalize(heap);
    heap = NULL;
    heap_once = (pthread_once_t)PTHREAD_ONCE_INIT; /* for a later session */
}

static bool allocate_in_osc(size_t bytes, void *base)
{
    pthread_once(&heap_once, start_heap);
    if (heap == NULL || osc_alloc(heap, bytes, base) != OSC_OK)
        return false;
    __atomic_fetch_add(&blocks_in_use, 1, __ATOMIC_RELAXED);
    return true;
}

/* The host gets what osc cannot allocate, and so reports every error in its own way. */
ENTRY(Alloc_mem, (MPI_Aint, size), (MPI_Info, info), (void *, base))
{
    if (bridge.self.comm != MPI_COMM_NULL && size > 0 &&
        hinted_alignment(info) <= USUAL_ALIGNMENT && allocate_in_osc((size_t)size, base))
        return MPI_SUCCESS;
    return host()->Alloc_mem(size, info, base);
}

ENTRY(Free_mem, (void *, base))
{
    if (base == NULL || running_heap() == NULL || osc_free(heap, base) != OSC_OK)
        return host()->Free_mem(base);
    __atomic_fetch_sub(&blocks_in_use, 1, __ATOMIC_RELAXED);
    return MPI_SUCCESS;
}
