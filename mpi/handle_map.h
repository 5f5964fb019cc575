/* mpi/handle_map.h: finds the bridge's record for one of the host's handles, with no lock and no
 * call into the host. Slots are reused but never freed, so a reader may walk a chain at any time.
 */
#ifndef OSC_MPI_HANDLE_MAP_H
#define OSC_MPI_HANDLE_MAP_H

#include "mpi/host.h"

/* A handle is an int in MPICH and a pointer in Open MPI. A valid one is never 0. */
#define KEY(handle) ((uintptr_t)(handle))

enum { HANDLE_MAP_BITS = 14 };

typedef struct handle_slot {
    _Alignas(32) uintptr_t key; /* 0 and NULL in a vacant slot */
    void *record;
    struct handle_slot *next;
} handle_slot;

/* Starts zeroed. */
typedef struct handle_map {
    handle_slot chains[1 << HANDLE_MAP_BITS];
} handle_map;

INLINE handle_slot *handle_chain(handle_map *map, uintptr_t key)
{
    return &map->chains[(uint32_t)key * 0x9e3779b1u >> (32 - HANDLE_MAP_BITS)];
}

/* NULL if there is none. */
INLINE void *handle_find(handle_map *map, uintptr_t key)
{
    const handle_slot *slot = handle_chain(map, key);

    if (LIKELY(__atomic_load_n(&slot->key, __ATOMIC_ACQUIRE) == key))
        return slot->record;
    while ((slot = __atomic_load_n(&slot->next, __ATOMIC_ACQUIRE)) != NULL)
        if (__atomic_load_n(&slot->key, __ATOMIC_ACQUIRE) == key)
            return slot->record;
    return NULL;
}

/* Replaces any earlier record. False when memory has run out. */
bool handle_add(handle_map *map, uintptr_t key, void *record);

/* Does nothing if the host has given out the handle again, and it has a new record. */
void handle_remove(handle_map *map, uintptr_t key, const void *record);

#endif
