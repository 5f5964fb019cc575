/* benchmarks/scenario_shapes.h: the sizes that the scenarios, their floor and overhead/ share. */
#ifndef BENCHMARKS_SCENARIO_SHAPES_H
#define BENCHMARKS_SCENARIO_SHAPES_H

#include <stddef.h>

enum {
    WORDS = 1 << 17, /* in the window: 1 MiB */
    BURST = 1024,    /* scattered words before a flush */
    COLUMN = 4096,   /* words in a column */
    COLUMN_PITCH = 8,
    TILE = 64, /* a tile's side */
    TILE_PITCH = 520
};

#define SCENARIO_SECONDS 0.1
#define EACH(count) for (size_t k = 0; k < (count); k++)

/* Where word k of a burst lies. The factor is odd, so no two are the same. */
static inline size_t scattered(size_t k)
{
    return k * 40503 % WORDS;
}

#endif
