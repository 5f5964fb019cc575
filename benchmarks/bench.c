/* benchmarks/bench.c: windows, reductions and reporting, as every benchmark needs them. */
#include "benchmarks/bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PAGE = 4096 };

static void *page_aligned(size_t bytes)
{
    void *memory = aligned_alloc(PAGE, (bytes / PAGE + 1) * PAGE);

    if (memory == NULL) {
        fprintf(stderr, "rank %d: cannot allocate %zu bytes\n", me, bytes);
        exit(1);
    }
    return memory;
}

void *zeroed_memory(size_t bytes)
{
    return memset(page_aligned(bytes), 0, bytes);
}

window window_open(size_t bytes)
{
    window w;

    if (settings.own_memory) {
        w.memory = page_aligned(bytes);
        rma_win_create(w.memory, bytes, &w.handle);
    } else {
        rma_win_allocate(bytes, &w.memory, &w.handle);
    }
    return w;
}

window window_open_zeroed(size_t bytes)
{
    const window w = window_open(bytes);

    memset(w.memory, 0, bytes);
    window_settle(&w);
    return w;
}

void window_close(window *w)
{
    rma_win_free(&w->handle);
    if (settings.own_memory)
        free(w->memory);
}

void window_settle(const window *w)
{
    rma_barrier();
    rma_lock(w->handle, me);
    rma_sync(w->handle);
    rma_unlock(w->handle, me);
    rma_barrier();
}

double largest(double mine)
{
    double all;

    rma_allreduce(&mine, &all, RMA_DOUBLE, RMA_MAX);
    return all;
}

uint64_t total(uint64_t mine)
{
    uint64_t all;

    rma_allreduce(&mine, &all, RMA_UINT64, RMA_SUM);
    return all;
}

double time_together(steps_function *run, long steps)
{
    rma_barrier();
    return largest(time_alone(run, steps));
}

bool report(const char *name, double value, const char *unit, bool right)
{
    right = total(!right) == 0;
    if (me == 0 && right)
        printf("%-20s %14.2f %s\n", name, value, unit);
    else if (me == 0)
        printf("%-20s %14s\n", name, "WRONG");
    return right;
}
