/* benchmarks/timing.h: the clock, and how a figure is taken from repeated steps. */
#ifndef BENCHMARKS_TIMING_H
#define BENCHMARKS_TIMING_H

#include <stddef.h>

/* Stops the compiler from merging or dropping the work of successive steps. */
#define KEEP_STEP() __asm__ volatile("" ::: "memory")

/* Defines `static void name(long steps)`, which repeats the given statements. */
#define STEPS(name, ...)                                                                           \
    static void name(long steps)                                                                   \
    {                                                                                              \
        for (long step = 0; step < steps; step++) {                                                \
            __VA_ARGS__;                                                                           \
            KEEP_STEP();                                                                           \
        }                                                                                          \
    }

typedef void steps_function(long steps);

double now(void);
double cpu_seconds(void); /* of all this process's threads */
void sleep_for(double seconds);
double median(double *samples, size_t count); /* sorts them */

/* Seconds that this process takes over the steps. */
double time_alone(steps_function *run, long steps);

/* Seconds a step: the median of several batches that take about `budget` seconds in all, or of
 * fewer when single steps are that slow. Ranks that step together pass a `timer` that gives them
 * all the same result, and so make the same decisions. */
double time_per_step(steps_function *run, double (*timer)(steps_function *, long), double budget);

#endif
