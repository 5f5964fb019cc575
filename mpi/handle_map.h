/* mpi/handle_map.h: finds the bridge's record for one of the host's handles, with no lock and no
 * call into the host. Handles that collide form a digital search tree, so millions cost a few steps
 * more. Slots are reused but never freed or moved, so a reader may walk a tree at any time. */
#ifndef OSC_MPI_HANDLE_MAP_H
#define OSC_MPI_HANDLE_MAP_H

#include "mpi/compiler.h"

/* A handle is an int in MPICH and a pointer in Open MPI. A valid one is never 0. */
#define KEY(handle) ((uintptr_t)(handle))

enum { HANDLE_MAP_BITS = 14 };

typedef struct handle_slot {
    _Alignas(32) uintptr_t key; /* 0 and NULL in a vacant slot */
    void *record;
    struct handle_slot *children[2];
} handle_slot;

/* Starts zeroed. */
typedef struct handle_map {
    handle_slot roots[1 << HANDLE_MAP_BITS];
} handle_map;

INLINE handle_slot *handle_root(handle_map *map, uintptr_t key)
{
    return &map->roots[(uint32_t)key * 0x9e3779b1u >> (32 - HANDLE_MAP_BITS)];
}

/* Its bits, from the top, choose a child at each level. No two keys have the same. */
INLINE uint64_t handle_path(uintptr_t key)
{
    return key * UINT64_C(0xd6e8feb86659fd93);
}

INLINE handle_slot *handle_slot_of(handle_map *map, uintptr_t key)
{
    handle_slot *slot = handle_root(map, key);

    if (LIKELY(__atomic_load_n(&slot->key, __ATOMIC_ACQUIRE) == key))
        return slot;
    for (uint64_t path = handle_path(key);; path <<= 1) {
        slot = __atomic_load_n(&slot->children[path >> 63], __ATOMIC_ACQUIRE);
        if (slot == NULL || __atomic_load_n(&slot->key, __ATOMIC_ACQUIRE) == key)
            return slot;
    }
}

/* NULL if there is none. */
INLINE void *handle_find(handle_map *map, uintptr_t key)
{
    const handle_slot *slot = handle_slot_of(map, key);

    return LIKELY(slot != NULL) ? slot->record : NULL;
}

/* Replaces any earlier record. False when memory has run out. */
bool handle_add(handle_map *map, uintptr_t key, void *record);

/* Does nothing if the host has given out the handle again, and it has a new record. */
void handle_remove(handle_map *map, uintptr_t key, const void *record);

/* Forgets every record, and frees none. */
void handle_clear(handle_map *map);

#endif
