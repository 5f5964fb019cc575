/* benchmarks/timing.c: the clock, and batches sized to fit a time budget. */
#define _POSIX_C_SOURCE 200809L
#include "benchmarks/timing.h"

#include <stdlib.h>
#include <time.h>

enum { BATCHES = 7 };

static double read_clock(clockid_t clock)
{
    struct timespec t;

    clock_gettime(clock, &t);
    return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

double now(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

double cpu_seconds(void)
{
    return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

void sleep_for(double seconds)
{
    struct timespec left = {(time_t)seconds, (long)(1e9 * (seconds - (double)(time_t)seconds))};

    while (nanosleep(&left, &left) != 0)
        continue;
}

static int by_value(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;

    return (a > b) - (a < b);
}

double median(double *samples, size_t count)
{
    qsort(samples, count, sizeof *samples, by_value);
    return (samples[(count - 1) / 2] + samples[count / 2]) / 2;
}

double time_alone(steps_function *run, long steps)
{
    const double start = now();

    run(steps);
    return now() - start;
}

double time_per_step(steps_function *run, double (*timer)(steps_function *, long), double budget)
{
    const double long_enough = budget / (2 * BATCHES);
    double samples[BATCHES], spent = 0;
    size_t count = 0;
    long steps = 1;

    timer(run, 1); /* makes the connections and touches the pages */
    while (count < BATCHES && (count == 0 || spent < 2 * budget)) {
        const double seconds = timer(run, steps);
        /* A batch this short shows that any before it were long only by a stall: start again. */
        if (seconds < (count == 0 ? long_enough : long_enough / 4)) {
            steps *= 2;
            count = 0;
            spent = 0;
            continue;
        }
        samples[count++] = seconds / (double)steps;
        spent += seconds;
    }
    return median(samples, count);
}
