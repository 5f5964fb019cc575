/* tools/oscrun/store.h: the job's keys and values, in a hash table. */
#ifndef TOOLS_OSCRUN_STORE_H
#define TOOLS_OSCRUN_STORE_H

#include <stddef.h>

/* All zeros is an empty store. */
typedef struct key_store {
    char **slots; /* each NULL, or a key followed by its value */
    size_t capacity, count;
} key_store;

void store_put(key_store *store, const char *key, const char *value); /* copies, and replaces */
const char *store_get(const key_store *store, const char *key);       /* NULL when absent */
void store_free(key_store *store);

#endif
