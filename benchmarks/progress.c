/* benchmarks/progress.c: what osc does, and costs, while the program is not calling it. */
#include "benchmarks/bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TARGET = 1, MAX_SAMPLES = 500 };
enum { VALUE, STOP, WORDS }; /* displacements */
enum { LOCK, PUT, GET, ACCUMULATE, UNLOCK, CALLS };

static double resident_mib(void)
{
    FILE *status = fopen("/proc/self/status", "r");
    const char *label = "VmRSS:";
    char line[256];
    double kib = 0;

    while (status != NULL && fgets(line, sizeof line, status) != NULL)
        if (strncmp(line, label, strlen(label)) == 0)
            kib = strtod(line + strlen(label), NULL);
    if (status != NULL)
        fclose(status);
    return kib / 1024;
}

/* The slowest rank's osc_init, and the largest rank once each has reached every other. */
static bool start_up(void)
{
    const uint64_t one = 1;
    window w = window_open_zeroed(sizeof one);

    rma_fence(w.handle, RMA_NOPRECEDE);
    for (int rank = 0; rank < ranks; rank++)
        rma_accumulate(w.handle, rank, 0, &one, 1, RMA_UINT64, RMA_SUM);
    rma_fence(w.handle, RMA_NOSUCCEED);
    const double mib = resident_mib();
    bool right = *(uint64_t *)w.memory == (uint64_t)ranks;
    window_close(&w);
    right &= report("start_up", 1e3 * largest(start_up_seconds), "ms", right);
    return report("resident", largest(mib), "MiB", right && mib > 0);
}

/* The busiest rank's share of a core, while some ranks sleep and the others wait in a barrier. */
static bool cpu_share(const char *name, bool sleeps)
{
    window w = window_open_zeroed(sizeof(uint64_t));
    const double start = now(), cpu_before = cpu_seconds();

    if (sleeps)
        sleep_for(settings.seconds);
    rma_barrier();
    const double share = (cpu_seconds() - cpu_before) / (now() - start);
    window_close(&w);
    return report(name, 100 * largest(share), "%", true);
}

static bool idle(void)
{
    return cpu_share("idle_cpu", true);
}

static bool blocked(void)
{
    return cpu_share("blocked_cpu", me == 0);
}

/* Times one call up to its completion at the target, after a pause in which the target's progress
 * thread can fall asleep. */
static double time_call(rma_win win, int call, uint64_t *value, uint64_t *seen)
{
    sleep_for(200e-6);
    const double start = now();
    if (call == LOCK)
        rma_lock(win, TARGET);
    else if (call == PUT)
        rma_put(win, TARGET, VALUE, value, sizeof *value);
    else if (call == GET)
        rma_get(win, TARGET, VALUE, seen, sizeof *seen);
    else if (call == ACCUMULATE)
        rma_accumulate(win, TARGET, VALUE, value, 1, RMA_UINT64, RMA_SUM);
    if (call == UNLOCK)
        rma_unlock(win, TARGET);
    else
        rma_flush(win, TARGET);
    return now() - start;
}

static bool disturb_target(rma_win win, double medians[CALLS])
{
    static double samples[CALLS][MAX_SAMPLES];
    const double deadline = now() + settings.seconds;
    uint64_t count = 0, seen = 0;
    bool right = true;

    do {
        count++;
        for (int call = 0; call < CALLS; call++)
            samples[call][count - 1] = time_call(win, call, &count, &seen);
        right &= seen == count;
    } while (count < MAX_SAMPLES && now() < deadline);
    rma_lock(win, TARGET);
    rma_put(win, TARGET, STOP, &count, sizeof count);
    rma_unlock(win, TARGET);
    for (int call = 0; call < CALLS; call++)
        medians[call] = median(samples[call], count);
    return right;
}

/* Keeps a core busy, with no call of osc, until told to stop. Fails if that word never comes. */
static bool compute(const uint64_t *words)
{
    const double deadline = now() + settings.seconds + 20;
    uint64_t count;

    while ((count = __atomic_load_n(&words[STOP], __ATOMIC_ACQUIRE)) == 0)
        if (now() > deadline)
            return false;
    return words[VALUE] == 2 * count;
}

static bool busy_target(void)
{
    static const char *const names[CALLS] = {"busy_lock", "busy_put", "busy_get", "busy_accumulate",
                                             "busy_unlock"};
    window w = window_open_zeroed(WORDS * sizeof(uint64_t));
    double medians[CALLS] = {0};
    bool right = true;

    if (me == 0)
        right = disturb_target(w.handle, medians);
    else if (me == TARGET)
        right = compute(w.memory);
    window_close(&w);
    for (int call = 0; call < CALLS; call++)
        right = report(names[call], 1e6 * medians[call], "us", right);
    return right;
}

static const struct {
    const char *name;
    bool (*run)(void);
} cases[] = {{"start_up", start_up}, {"busy", busy_target}, {"idle", idle}, {"blocked", blocked}};

static bool run(size_t index)
{
    return cases[index].run();
}

static const char *case_name(size_t index)
{
    return index < LENGTH(cases) ? cases[index].name : NULL;
}

const command progress_command = {
    .name = "progress",
    .summary = "start-up time and memory, calls on a computing target, and CPU use at rest",
    .min_ranks = 2,
    .default_seconds = 1,
    .case_name = case_name,
    .run = run,
};
