/* mpi/handle_map.c: changes to the maps, one thread at a time. */
#include "mpi/handle_map.h"

#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t writing = PTHREAD_MUTEX_INITIALIZER;

static handle_slot *slot_with(handle_slot *slot, uintptr_t key)
{
    while (slot != NULL && slot->key != key)
        slot = slot->next;
    return slot;
}

static handle_slot *lengthen(handle_slot *chain)
{
    handle_slot *slot = aligned_alloc(_Alignof(handle_slot), sizeof *slot);

    if (slot != NULL) {
        *slot = (handle_slot){.next = chain->next};
        __atomic_store_n(&chain->next, slot, __ATOMIC_RELEASE);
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
    handle_slot *chain = handle_chain(map, key);

    pthread_mutex_lock(&writing);
    handle_slot *slot = slot_with(chain, key);
    if (slot == NULL)
        slot = slot_with(chain, 0);
    if (slot == NULL)
        slot = lengthen(chain);
    if (slot != NULL)
        fill(slot, key, record);
    pthread_mutex_unlock(&writing);
    return slot != NULL;
}

void handle_remove(handle_map *map, uintptr_t key, const void *record)
{
    pthread_mutex_lock(&writing);
    handle_slot *slot = slot_with(handle_chain(map, key), key);
    if (slot != NULL && slot->record == record)
        fill(slot, 0, NULL);
    pthread_mutex_unlock(&writing);
}
