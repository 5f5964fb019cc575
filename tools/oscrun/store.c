/* tools/oscrun/store.c: open addressing with linear probing, at most half full. */
#include "tools/oscrun/store.h"

#include "tools/oscrun/report.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 64 };

/* FNV-1a. */
static size_t hash(const char *key)
{
    uint64_t bits = 0xcbf29ce484222325U;

    for (; *key != '\0'; key++)
        bits = (bits ^ (unsigned char)*key) * 0x100000001b3U;
    return (size_t)(bits ^ (bits >> 32));
}

/* The slot that holds `key`, or the empty one where it belongs. */
static char **slot_for(const key_store *store, const char *key)
{
    for (size_t probe = hash(key);; probe++) {
        char **slot = &store->slots[probe & (store->capacity - 1)];

        if (*slot == NULL || strcmp(*slot, key) == 0)
            return slot;
    }
}

static void grow(key_store *store)
{
    const key_store old = *store;

    store->capacity = old.capacity > 0 ? 2 * old.capacity : FIRST_CAPACITY;
    store->slots = allocate(store->capacity, sizeof *store->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i] != NULL)
            *slot_for(store, old.slots[i]) = old.slots[i];
    free(old.slots);
}

void store_put(key_store *store, const char *key, const char *value)
{
    const size_t key_bytes = strlen(key) + 1, value_bytes = strlen(value) + 1;
    char *entry = allocate(key_bytes + value_bytes, 1);

    memcpy(entry, key, key_bytes);
    memcpy(entry + key_bytes, value, value_bytes);
    if (2 * store->count >= store->capacity)
        grow(store);
    char **slot = slot_for(store, key);
    store->count += *slot == NULL;
    free(*slot);
    *slot = entry;
}

const char *store_get(const key_store *store, const char *key)
{
    const char *entry = store->capacity > 0 ? *slot_for(store, key) : NULL;

    return entry != NULL ? entry + strlen(entry) + 1 : NULL;
}

void store_free(key_store *store)
{
    for (size_t i = 0; i < store->capacity; i++)
        free(store->slots[i]);
    free(store->slots);
}
