/* transports/directory.h: how each rank is reached. A small job gathers every address at the start.
 * In a large one they stay with the launcher, and a rank fetches those that it needs. */
#ifndef OSC_TRANSPORTS_DIRECTORY_H
#define OSC_TRANSPORTS_DIRECTORY_H

#include "transports/introduction.h"

/* Its worker's address follows, then the key to its mailbox. */
typedef struct osc__address {
    osc__startup_header header;
    osc__presence presence;
    uint64_t mailbox; /* in its owner; 0 if there is none */
    uint32_t worker_bytes, has_shared_memory;
} osc__address;

/* An address holds some tens of bytes for each device and transport. */
enum { OSC__MOST_ADDRESS_BYTES = 20 << 10 };

typedef struct osc__peer_directory {
    osc__launcher *launcher;
    unsigned round; /* in which the addresses were published */
    size_t stride;  /* the bytes of each */
    char *table;    /* of all of them, in a small job */
} osc__peer_directory;

/* Collective. `mine` has `stride` bytes. */
static inline osc_status osc__peer_directory_publish(osc__peer_directory *directory,
                                                     osc__address *mine, osc__cause *cause)
{
    osc__launcher *launcher = directory->launcher;

    directory->round = launcher->rounds;
    if (osc__launcher_is_lazy(launcher))
        return osc__launcher_allgather(launcher, mine, NULL, directory->stride, cause);
    return osc__gather_records(launcher, OSC_OK, mine, directory->stride, &directory->table, cause);
}

/* The caller gives *address back to osc__peer_directory_forget. */
OSC__COLD osc_status osc__peer_directory_look_up(osc__peer_directory *directory, int rank,
                                                 osc__address **address, osc__cause *cause)
{
    if (directory->table != NULL) {
        *address = (osc__address *)(void *)(directory->table + (size_t)rank * directory->stride);
        return OSC_OK;
    }
    osc__address *fetched = (osc__address *)malloc(directory->stride);
    if (fetched == NULL)
        return OSC__FAIL(cause, OSC_ERR_NO_MEMORY, "no memory for rank %d's address", rank);
    const osc_status status = osc__launcher_fetch(directory->launcher, directory->round, rank,
                                                  fetched, directory->stride, cause);
    if (status == OSC_OK)
        *address = fetched;
    else
        free(fetched);
    return status;
}

static inline void osc__peer_directory_forget(const osc__peer_directory *directory,
                                              osc__address *address)
{
    if (directory->table == NULL)
        free(address);
}

#endif
