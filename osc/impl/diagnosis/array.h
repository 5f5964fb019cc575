/* osc/impl/diagnosis/array.h: an array that grows. All zero is an empty one. */
#ifndef OSC_IMPL_DIAGNOSIS_ARRAY_H
#define OSC_IMPL_DIAGNOSIS_ARRAY_H

#include "osc/base/compiler.h"

#include <stdlib.h>

typedef struct osc__array {
    void *items;
    size_t count, room;
} osc__array;

/* Returns the first of `more` new items, or NULL when memory has run out. */
static inline void *osc__array_extend(osc__array *array, size_t more, size_t item_bytes)
{
    if (array->count + more > array->room) {
        const size_t room = 2 * array->room + more;
        void *items = realloc(array->items, room * item_bytes);

        if (items == NULL)
            return NULL;
        array->items = items;
        array->room = room;
    }
    array->count += more;
    return (char *)array->items + (array->count - more) * item_bytes;
}

#define OSC__ARRAY_ADD(array, type) ((type *)osc__array_extend(array, 1, sizeof(type)))

static inline void osc__array_clear(osc__array *array)
{
    free(array->items);
    array->items = NULL;
    array->count = array->room = 0;
}

#endif
