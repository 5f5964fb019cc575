/* benchmarks/bench.h: what the benchmarks share: the command line, windows, and reporting. */
#ifndef BENCHMARKS_BENCH_H
#define BENCHMARKS_BENCH_H

#include "benchmarks/rma.h"
#include "benchmarks/timing.h"

#define LENGTH(array) (sizeof(array) / sizeof *(array))

typedef struct bench_settings {
    bool own_memory; /* windows are created over the program's memory, not allocated */
    size_t scale;    /* of an application's data */
    double seconds;  /* to spend on each figure */
} bench_settings;

extern bench_settings settings;
extern double start_up_seconds;

/* A command of the program: a list of cases, which all ranks run one by one. */
typedef struct command {
    const char *name, *summary;
    int min_ranks;
    bool two_ranks; /* and no more */
    double default_seconds;
    const char *(*case_name)(size_t index); /* NULL past the last */
    bool (*run)(size_t index);              /* false when the data came out wrong */
} command;

extern const command sizes_command, scenarios_command, apps_command, irregular_command,
    pingpong_command, collectives_command, progress_command;

typedef struct window {
    rma_win handle;
    void *memory;
} window;

/* Collective. The memory's contents are unspecified. */
window window_open(size_t bytes);
/* Collective. The memory holds zeros on all ranks before any returns. */
window window_open_zeroed(size_t bytes);
void window_close(window *w);
/* Collective. Orders plain loads and stores on the window against other ranks' operations. */
void window_settle(const window *w);

void *zeroed_memory(size_t bytes); /* page-aligned; exits when there is none */

double largest(double mine);   /* over all ranks */
uint64_t total(uint64_t mine); /* over all ranks */

/* A timer for time_per_step: all ranks run the steps, and the slowest one counts. */
double time_together(steps_function *run, long steps);

/* Collective. Rank 0 prints "name value unit", or "name WRONG" unless all ranks are `right`. */
bool report(const char *name, double value, const char *unit, bool right);

#endif
