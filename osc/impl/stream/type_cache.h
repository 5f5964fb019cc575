/* osc/impl/stream/type_cache.h: the datatype descriptions that a target keeps for an origin.
 * The origin chooses the slots, in the same ordered stream that uses them, so the two ends cannot
 * disagree. */
#ifndef OSC_IMPL_STREAM_TYPE_CACHE_H
#define OSC_IMPL_STREAM_TYPE_CACHE_H

#include "osc/base/status.h"
#include "osc/impl/datatype/handle.h"
#include "osc/impl/stream/wire.h"

#include <stdlib.h>

enum {
    OSC__CACHED_TYPES = 16,
    OSC__HUGE_SLOT = OSC__CACHED_TYPES, /* all huge ones share it, which bounds the cache */
    OSC__SHORT_SLOT,                    /* for those that are quicker sent than looked up */
    OSC__TYPE_SLOTS,
    OSC__SHORT_DESCRIPTION = 256,
    OSC__HUGE_DESCRIPTION = 1 << 20
};

/* The origin's end. It holds the types, so an address cannot come back as another type. */
typedef struct osc__sent_types {
    osc_type slots[OSC__SHORT_SLOT];
    unsigned next_victim;
} osc__sent_types;

static inline bool osc__same_description(osc_type cached, osc_type type)
{
    const osc__layout *a = osc__layout_of(cached), *b = osc__layout_of(type);

    return cached == type || (a != NULL && a->description_bytes == b->description_bytes &&
                              memcmp(a->description, b->description, a->description_bytes) == 0);
}

/* The slot that is to describe `type`. *is_known says whether it does already. */
static inline unsigned osc__sent_types_place(osc__sent_types *types, osc_type type, bool *is_known)
{
    const size_t bytes = osc__layout_of(type)->description_bytes;
    unsigned slot = 0;

    *is_known = false;
    if (bytes <= OSC__SHORT_DESCRIPTION)
        return OSC__SHORT_SLOT;
    while (slot < OSC__SHORT_SLOT && !osc__same_description(types->slots[slot], type))
        slot++;
    *is_known = slot < OSC__SHORT_SLOT;
    if (!*is_known)
        slot = bytes > OSC__HUGE_DESCRIPTION ? (unsigned)OSC__HUGE_SLOT
                                             : types->next_victim++ % OSC__CACHED_TYPES;
    osc__type_hold(type);
    osc__type_release(types->slots[slot]);
    types->slots[slot] = type;
    return slot;
}

static inline void osc__sent_types_clear(osc__sent_types *types)
{
    for (size_t slot = 0; slot < OSC__LENGTH(types->slots); slot++)
        osc__type_release(types->slots[slot]);
}

/* One slot at the target's end. All zero is empty. */
typedef struct osc__received_type {
    char *description;
    size_t capacity, bytes, received;
    osc_status verdict; /* once all has been received */
    osc__layout layout;
} osc__received_type;

static inline void osc__received_type_restart(osc__received_type *type, size_t bytes)
{
    const size_t capacity = osc__max(bytes, OSC__SHORT_DESCRIPTION);

    if (capacity != type->capacity) {
        free(type->description);
        type->description = (char *)malloc(capacity);
        type->capacity = type->description != NULL ? capacity : 0;
    }
    type->bytes = bytes;
    type->received = 0;
}

/* Takes the next part of a description of `total` bytes. False if the parts do not add up. */
static inline bool osc__received_type_add(osc__received_type *type, size_t total, const char *part,
                                          size_t bytes)
{
    if (total > OSC__MOST_DESCRIPTION)
        return false;
    if (type->received == type->bytes)
        osc__received_type_restart(type, total);
    if (total != type->bytes || bytes > total - type->received)
        return false;
    type->received += bytes;
    if (type->description == NULL) {
        type->verdict = OSC_ERR_NO_MEMORY;
        return true;
    }
    memcpy(type->description + type->received - bytes, part, bytes);
    if (type->received == total)
        type->verdict =
            osc__layout_decode(type->description, total, &type->layout) ? OSC_OK : OSC_ERR_PROTOCOL;
    return true;
}

static inline osc_status osc__received_type_status(const osc__received_type *type)
{
    return type->bytes > 0 && type->received == type->bytes ? type->verdict : OSC_ERR_PROTOCOL;
}

#endif
