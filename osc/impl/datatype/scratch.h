/* osc/impl/datatype/scratch.h: a constructor's working memory, which leaves the stack only when a
 * type is large. Neither structure may be moved. */
#ifndef OSC_IMPL_DATATYPE_SCRATCH_H
#define OSC_IMPL_DATATYPE_SCRATCH_H

#include "osc/base/hash.h"

#include <stdlib.h>
#include <string.h>

/* A growing array of bytes. */
typedef struct osc__scratch {
    char *data;
    size_t bytes, room;
    uint64_t small[64];
} osc__scratch;

OSC__INLINE void osc__scratch_init(osc__scratch *scratch)
{
    scratch->data = (char *)scratch->small;
    scratch->bytes = 0;
    scratch->room = sizeof scratch->small;
}

OSC__INLINE void osc__scratch_close(osc__scratch *scratch)
{
    if (scratch->room > sizeof scratch->small)
        free(scratch->data);
}

OSC__COLD bool osc__scratch_grow(osc__scratch *scratch, size_t bytes)
{
    bool on_heap = scratch->room > sizeof scratch->small;
    size_t room = osc__max(2 * scratch->room, scratch->bytes + bytes);
    char *data = (char *)realloc(on_heap ? scratch->data : NULL, room);

    if (data == NULL)
        return false;
    if (!on_heap)
        memcpy(data, scratch->small, scratch->bytes);
    scratch->data = data;
    scratch->room = room;
    return true;
}

/* Appends `bytes` unset bytes and returns them, or NULL when memory has run out. */
OSC__INLINE void *osc__scratch_extend(osc__scratch *scratch, size_t bytes)
{
    if (bytes > scratch->room - scratch->bytes && !osc__scratch_grow(scratch, bytes))
        return NULL;
    scratch->bytes += bytes;
    return scratch->data + scratch->bytes - bytes;
}

typedef struct osc__memo_slot {
    uint64_t key; /* 0: free */
    ptrdiff_t value;
} osc__memo_slot;

/* A hash table from keys other than 0 to values. */
typedef struct osc__memo {
    osc__memo_slot *slots;
    size_t used, room;
    osc__memo_slot small[8];
} osc__memo;

OSC__INLINE void osc__memo_init(osc__memo *memo)
{
    memo->slots = NULL;
    memo->used = memo->room = 0;
}

OSC__INLINE void osc__memo_close(osc__memo *memo)
{
    if (memo->room > OSC__LENGTH(memo->small))
        free(memo->slots);
}

static inline osc__memo_slot *osc__memo_probe(osc__memo_slot *slots, size_t room, uint64_t key)
{
    size_t at = osc__mix(0, key) & (room - 1);

    while (slots[at].key != 0 && slots[at].key != key)
        at = (at + 1) & (room - 1);
    return &slots[at];
}

static inline bool osc__memo_grow(osc__memo *memo)
{
    if (memo->room == 0) {
        memo->slots = (osc__memo_slot *)memset(memo->small, 0, sizeof memo->small);
        memo->room = OSC__LENGTH(memo->small);
        return true;
    }
    osc__memo_slot *slots = (osc__memo_slot *)calloc(2 * memo->room, sizeof *slots);
    if (slots == NULL)
        return false;
    for (size_t i = 0; i < memo->room; i++)
        if (memo->slots[i].key != 0)
            *osc__memo_probe(slots, 2 * memo->room, memo->slots[i].key) = memo->slots[i];
    osc__memo_close(memo);
    memo->slots = slots;
    memo->room *= 2;
    return true;
}

/* The value of `key`, which is 0 at first; valid until the next call. NULL when memory has run
 * out. */
static inline ptrdiff_t *osc__memo_at(osc__memo *memo, uint64_t key)
{
    if (2 * memo->used >= memo->room && !osc__memo_grow(memo))
        return NULL;
    osc__memo_slot *slot = osc__memo_probe(memo->slots, memo->room, key);
    memo->used += slot->key == 0;
    slot->key = key;
    return &slot->value;
}

#endif
