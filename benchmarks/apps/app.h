/* benchmarks/apps/app.h: an application benchmark, which all ranks step through together. */
#ifndef BENCHMARKS_APPS_APP_H
#define BENCHMARKS_APPS_APP_H

#include "benchmarks/bench.h"

typedef struct app {
    const char *name;
    size_t (*open)(void); /* returns the units of work that a rank does in one step */
    steps_function *run;
    bool (*close)(void); /* returns whether this rank found the result right */
} app;

extern const app gups_app, halo_app, hash_table_app, counter_app, lock_app, window_creation_app;
extern const app histogram_app, histogram_isend_app, search_app, gather_app, gather_loop_app,
    tile_scaled_app, tile_plain_app;

/* The n-th number of a rank's random stream, so that any rank can replay any other's. */
static inline uint64_t random_number(int rank, uint64_t n)
{
    uint64_t x = (n + 1 + ((uint64_t)rank << 40)) * 0x9E3779B97F4A7C15u;

    x = (x ^ x >> 32) * 0xD6E8FEB86659FD93u;
    return x ^ x >> 32;
}

/* Maps the low 32 bits to 0..limit-1 without a division, which would outweigh a mapped access. */
static inline size_t below(size_t limit, uint64_t bits)
{
    return (size_t)((bits & UINT32_MAX) * limit >> 32);
}

static inline int owner_of(uint64_t number)
{
    return (int)below((size_t)ranks, number >> 32);
}

#endif
