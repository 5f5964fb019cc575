/* osc/impl/window/card.h: what each member tells the others about its part of a new window. */
#ifndef OSC_IMPL_WINDOW_CARD_H
#define OSC_IMPL_WINDOW_CARD_H

#include "osc/impl/job/call.h"

/* Room for three keys, each of some tens of bytes for every memory domain. */
enum { OSC__CARD_KEY_BYTES = 384 };

/* Where something lies in its owner's arena. */
typedef struct osc__arena_place {
    uint64_t segment_address; /* 0: it cannot be mapped */
    uint64_t offset;
    uint32_t segment, key; /* the key's offset among the card's */
} osc__arena_place;

typedef struct osc__window_card {
    uint64_t bytes, disp_unit, address;
    osc__arena_place memory, control;
    uint32_t id;
    int32_t notify_counters;
    uint8_t flavour, no_locks, hardware_atomics, is_registered;
    uint32_t key_bytes; /* in use; a registration's key comes first */
    char keys[OSC__CARD_KEY_BYTES];
} osc__window_card;

static inline bool osc__card_add_key(osc__window_card *card, const osc__region *region)
{
    if (region->key_bytes > sizeof card->keys - card->key_bytes)
        return false;
    memcpy(card->keys + card->key_bytes, region->key, region->key_bytes);
    card->key_bytes += (uint32_t)region->key_bytes;
    return true;
}

static inline bool osc__card_add_place(osc__window_card *card, const osc__arena *arena,
                                       const void *base, size_t bytes, osc__arena_place *place)
{
    const int segment = osc__arena_segment_of(arena, base, bytes);

    place->key = card->key_bytes;
    if (segment < 0 || !osc__card_add_key(card, &arena->segments[segment]))
        return false;
    place->segment = (uint32_t)segment;
    place->segment_address = (uintptr_t)arena->segments[segment].base;
    place->offset = (uintptr_t)base - place->segment_address;
    return true;
}

/* `card` starts zeroed. */
static inline osc_status osc__card_write(osc__call *call, osc_win *win, size_t bytes,
                                         size_t disp_unit, osc__window_card *card)
{
    const osc__job *job = win->job;

    card->bytes = bytes;
    card->disp_unit = disp_unit;
    card->address = (uintptr_t)win->base;
    card->id = win->id;
    card->notify_counters = win->options.notify_counters;
    card->flavour = (uint8_t)win->flavour;
    card->no_locks = win->options.no_locks;
    card->hardware_atomics = win->options.hardware_atomics;
    card->is_registered = win->registration.handle != NULL;
    if (card->is_registered && !osc__card_add_key(card, &win->registration))
        return OSC__REFUSE(call, OSC_ERR_LIMIT,
                           "UCX's memory key has %zu bytes, over the limit of %d: name fewer "
                           "devices in UCX_NET_DEVICES",
                           win->registration.key_bytes, OSC__CARD_KEY_BYTES);
    win->control_is_mapped =
        (win->flavour == OSC__ALLOCATED || win->flavour == OSC__CREATED) &&
        osc__own_mailbox(&job->transport) != NULL &&
        osc__card_add_place(card, &job->arena, win->base, bytes, &card->memory) &&
        osc__card_add_place(card, &job->arena, win->control, 1, &card->control);
    return OSC_OK;
}

/* Every member reaches the same verdict. */
static inline osc_status osc__cards_compare(osc__call *call, const osc__window_card *cards,
                                            int count)
{
    for (int rank = 1; rank < count; rank++) {
        const osc__window_card *card = &cards[rank];
        const char *subject =
            card->flavour != cards->flavour                     ? "the kind of window"
            : card->notify_counters != cards->notify_counters   ? "the option notify_counters"
            : card->no_locks != cards->no_locks                 ? "the option no_locks"
            : card->hardware_atomics != cards->hardware_atomics ? "the option hardware_atomics"
                                                                : NULL;

        if (subject != NULL)
            return OSC__REFUSE(call, OSC_ERR_ARG,
                               "rank %d and rank 0 disagree on %s, which must be the same on all",
                               rank, subject);
    }
    return OSC_OK;
}

#endif
