/* osc/base/pool.h: blocks of one size, recycled so that a steady state never calls malloc. */
#ifndef OSC_BASE_POOL_H
#define OSC_BASE_POOL_H

#include "osc/base/compiler.h"

#include <stdlib.h>

typedef struct osc__pool {
    void *spare; /* a spare block's first word points to the next */
    size_t block_bytes, spares, most_spares;
} osc__pool;

static inline void osc__pool_init(osc__pool *pool, size_t block_bytes, size_t most_spares)
{
    pool->spare = NULL;
    pool->block_bytes = block_bytes;
    pool->spares = 0;
    pool->most_spares = most_spares;
}

/* NULL when memory has run out. */
static inline void *osc__pool_take(osc__pool *pool)
{
    void *block = pool->spare;

    if (block == NULL)
        return malloc(pool->block_bytes);
    pool->spare = *(void **)block;
    pool->spares--;
    return block;
}

static inline void osc__pool_give(osc__pool *pool, void *block)
{
    if (pool->spares == pool->most_spares) {
        free(block);
        return;
    }
    *(void **)block = pool->spare;
    pool->spare = block;
    pool->spares++;
}

static inline void osc__pool_close(osc__pool *pool)
{
    while (pool->spare != NULL)
        free(osc__pool_take(pool));
}

#endif
