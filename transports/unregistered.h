/* transports/unregistered.h: a UCX datatype for a message in two parts, which UCX copies into its
 * own buffers.
 *
 * Given plain memory, it would register it with the network card. That fails for read-only memory
 * and past the limit on locked memory, and keeps pinned whatever has ever been sent. */
#ifndef OSC_TRANSPORTS_UNREGISTERED_H
#define OSC_TRANSPORTS_UNREGISTERED_H

#include "osc/base/compiler.h"
#include "transports/ucx.h"

static inline void *osc__parts_begin(void *context, const void *parts, size_t count)
{
    (void)context, (void)count;
    return (void *)(uintptr_t)parts;
}

static inline size_t osc__parts_bytes(void *state)
{
    const ucp_dt_iov_t *parts = (const ucp_dt_iov_t *)state;

    return parts[0].length + parts[1].length;
}

/* A part whose buffer is NULL has been taken back by its owner, and goes as zeros. */
static inline size_t osc__parts_pack(void *state, size_t offset, void *to, size_t room)
{
    const ucp_dt_iov_t *parts = (const ucp_dt_iov_t *)state;
    size_t done = 0;

    for (size_t i = 0; i < 2; i++) {
        const size_t skipped = osc__min(offset, parts[i].length);
        const size_t bytes = osc__min(parts[i].length - skipped, room - done);

        if (parts[i].buffer != NULL)
            memcpy((char *)to + done, (const char *)parts[i].buffer + skipped, bytes);
        else
            memset((char *)to + done, 0, bytes);
        offset -= skipped;
        done += bytes;
    }
    return done;
}

static inline void osc__parts_end(void *state)
{
    (void)state;
}

/* One element of it is an array of two ucp_dt_iov_t. It is only for sending, and ucp_dt_destroy
 * frees it. */
static inline ucs_status_t osc__unregistered_type_make(ucp_datatype_t *type)
{
    const ucp_generic_dt_ops_t operations = {osc__parts_begin, NULL, osc__parts_bytes,
                                             osc__parts_pack,  NULL, osc__parts_end};

    return ucp_dt_create_generic(&operations, NULL, type);
}

#endif
