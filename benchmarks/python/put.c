/* benchmarks/python/put.c: what put.py measures, in C. */
#define _POSIX_C_SOURCE 200809L
#include "osc/osc.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

enum { LARGEST = 1 << 20, SAMPLES = 200 };

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double seconds_each(osc_win *win, const char *data, size_t bytes, int repeats)
{
    double best = 1;

    for (int sample = 0; sample < SAMPLES; sample++) {
        const double began = now();

        for (int i = 0; i < repeats; i++) {
            OSC_CHECK(osc_put(win, 1, 0, data, bytes));
            OSC_CHECK(osc_flush(win, 1));
        }
        const double each = (now() - began) / repeats;
        best = each < best ? each : best;
    }
    return best;
}

int main(void)
{
    static _Alignas(4096) char data[LARGEST];
    osc_team *world;
    osc_win *win;
    char *memory;

    memset(data, 1, sizeof data);
    OSC_CHECK(osc_init(NULL, &world));
    OSC_CHECK(osc_win_allocate(world, LARGEST, 1, NULL, &memory, &win));
    if (osc_rank(world) == 0) {
        OSC_CHECK(osc_lock_all(win, 0));
        printf("C 8 %.1f\n", 1e9 * seconds_each(win, data, 8, 2000));
        printf("C %d %.1f\n", LARGEST, 1e9 * seconds_each(win, data, LARGEST, 20));
        OSC_CHECK(osc_unlock_all(win));
    }
    OSC_CHECK(osc_barrier(world));
    const bool is_wrong = osc_rank(world) == 1 && memcmp(memory, data, LARGEST) != 0;
    OSC_CHECK(osc_win_free(win));
    OSC_CHECK(osc_finalize(world));
    return is_wrong;
}
