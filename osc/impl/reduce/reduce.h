/* osc/impl/reduce/reduce.h: combines many elements, unguarded, through a table of kernels. */
#ifndef OSC_IMPL_REDUCE_REDUCE_H
#define OSC_IMPL_REDUCE_REDUCE_H

#include "osc/impl/datatype/copy.h"

/* Combines `count` rows of `width` bytes, each a whole number of packed elements at any
 * alignment. */
typedef void (*osc__kernel)(osc__rows to, osc__rows from, size_t width, size_t count);

/* Filled in by osc__kernels_init (kernels.h). NULL where the operation does not apply. */
typedef struct osc__kernels {
    osc__kernel of[OSC__ELEMENT_END][OSC__OP_END];
} osc__kernels;

OSC__INLINE osc__rows osc__one_row(const void *start)
{
    osc__rows row = {(uintptr_t)start, 0};

    return row;
}

/* `op` applies to `element`. */
static inline void osc__reduce(const osc__kernels *kernels, unsigned element, unsigned op, void *to,
                               const void *from, size_t count)
{
    if (count != 0)
        kernels->of[element][op](osc__one_row(to), osc__one_row(from),
                                 count * osc__element_bytes(element), 1);
}

#endif
