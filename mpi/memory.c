/* mpi/memory.c: MPI_Alloc_mem. Programs call it before their first window, and use its memory after
 * MPI_Finalize, so it comes from a job of this process alone, which never ends. */
#include "mpi/memory.h"

#include "mpi/engine.h"
#include "mpi/entry.h"
#include "mpi/errors.h"
#include "mpi/hints.h"
#include "mpi/state.h"

#include <pthread.h>
#include <string.h>

static osc_team *heap; /* NULL until it is needed, and if it cannot start */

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

static bool allocate_in_osc(size_t bytes, void *base)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, start_heap);
    return heap != NULL && osc_alloc(heap, bytes, base) == OSC_OK;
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
    if (base != NULL && running_heap() != NULL && osc_free(heap, base) == OSC_OK)
        return MPI_SUCCESS;
    return host()->Free_mem(base);
}
