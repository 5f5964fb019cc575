/* test/model/source.h: where a generated program gets its random choices and its memory. */
#ifndef TEST_MODEL_SOURCE_H
#define TEST_MODEL_SOURCE_H

#include "test/harness.h"

#include <stddef.h>
#include <stdlib.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define PICK(from, array) ((array)[below(from, LENGTH(array))])
#define KEEP(from, type, count) ((type *)keep(from, (count) * sizeof(type)))

typedef union allocation {
    union allocation *previous;
    max_align_t alignment;
} allocation;

typedef struct source {
    uint64_t state;
    allocation *newest;
} source;

static inline size_t below(source *from, size_t limit)
{
    return (size_t)(test_random(&from->state) % limit);
}

/* Both ends are included. */
static inline ptrdiff_t between(source *from, ptrdiff_t low, ptrdiff_t high)
{
    return low + (ptrdiff_t)below(from, (size_t)(high - low + 1));
}

static inline bool one_in(source *from, size_t times)
{
    return below(from, times) == 0;
}

/* Zeroed memory that lasts until source_release. */
static inline void *keep(source *from, size_t bytes)
{
    allocation *block = calloc(1, sizeof *block + bytes);

    ASSERT(block != NULL);
    block->previous = from->newest;
    from->newest = block;
    return block + 1;
}

static inline void source_release(source *from)
{
    while (from->newest != NULL) {
        allocation *block = from->newest;
        from->newest = block->previous;
        free(block);
    }
}

/* The numbers below `count`, in random order. */
static inline size_t *permutation(source *from, size_t count)
{
    size_t *order = KEEP(from, size_t, count);

    for (size_t i = 0; i < count; i++) {
        const size_t other = below(from, i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    return order;
}

static inline ptrdiff_t lesser(ptrdiff_t a, ptrdiff_t b)
{
    return a < b ? a : b;
}

static inline ptrdiff_t greater(ptrdiff_t a, ptrdiff_t b)
{
    return a > b ? a : b;
}

static inline ptrdiff_t round_up(ptrdiff_t value, ptrdiff_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

#endif
