/* mpi/handle_map.c: changes to the maps, one thread at a time. */
#include "mpi/handle_map.h"

#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t writing = PTHREAD_MUTEX_INITIALIZER;

static handle_slot *new_slot(handle_slot **place)
{
    handle_slot *slot = aligned_alloc(_Alignof(handle_slot), sizeof *slot);

    if (slot != NULL) {
        *slot = (handle_slot){0};
        __atomic_store_n(place, slot, __ATOMIC_RELEASE);
    }
    return slot;
}

/* The first on the key's path. NULL when memory has run out. */
static handle_slot *vacant_slot(handle_map *map, uintptr_t key)
{
    handle_slot *slot = handle_root(map, key);

    for (uint64_t path = handle_path(key); slot != NULL && slot->key != 0; path <<= 1) {
        handle_slot **child = &slot->children[path >> 63];

        slot = *child != NULL ? *child : new_slot(child);
    }
    return slot;
}

static void fill(handle_slot *slot, uintptr_t key, void *record)
{
    slot->record = record;
    __atomic_store_n(&slot->key, key, __ATOMIC_RELEASE);
}

bool handle_add(handle_map *map, uintptr_t key, void *record)
{
    pthread_mutex_lock(&writing);
    handle_slot *slot = handle_slot_of(map, key);
    if (slot == NULL)
        slot = vacant_slot(map, key);
    if (slot != NULL)
        fill(slot, key, record);
    pthread_mutex_unlock(&writing);
    return slot != NULL;
}

void handle_remove(handle_map *map, uintptr_t key, const void *record)
{
    pthread_mutex_lock(&writing);
    handle_slot *slot = handle_slot_of(map, key);
    if (slot != NULL && slot->record == record)
        fill(slot, 0, NULL);
    pthread_mutex_unlock(&writing);
}

static void vacate_tree(handle_slot *slot)
{
    if (slot == NULL)
        return;
    fill(slot, 0, NULL);
    vacate_tree(slot->children[0]);
    vacate_tree(slot->children[1]);
}

void handle_clear(handle_map *map)
{
    pthread_mutex_lock(&writing);
    for (size_t i = 0; i < LENGTH(map->roots); i++)
        vacate_tree(&map->roots[i]);
    pthread_mutex_unlock(&writing);
}
