/* transports/spare_descriptors.h: descriptors that are kept for UCX, in case the program takes all
 * the rest. UCX gives up a link for good if it cannot make its socket, or accept the peer's. */
#ifndef OSC_TRANSPORTS_SPARE_DESCRIPTORS_H
#define OSC_TRANSPORTS_SPARE_DESCRIPTORS_H

#include "osc/base/compiler.h"

#include <sys/eventfd.h>
#include <unistd.h>

enum { OSC__SPARE_DESCRIPTORS = 8 };

typedef struct osc__spare_descriptors {
    int held[OSC__SPARE_DESCRIPTORS];
    int count;
} osc__spare_descriptors;

/* Takes as many as it can get. */
static inline void osc__spares_reserve(osc__spare_descriptors *spares)
{
    while (spares->count < OSC__SPARE_DESCRIPTORS) {
        const int spare = eventfd(0, EFD_CLOEXEC);

        if (spare < 0)
            return;
        spares->held[spares->count++] = spare;
    }
}

OSC__COLD void osc__spares_release(osc__spare_descriptors *spares)
{
    while (spares->count > 0)
        (void)close(spares->held[--spares->count]);
}

/* Releases them if the process has no other left. It is cheap enough to call while polling. */
static inline void osc__spares_release_if_needed(osc__spare_descriptors *spares)
{
    if (spares->count == 0)
        return;
    const int probe = dup(spares->held[0]);
    if (probe >= 0)
        (void)close(probe);
    else
        osc__spares_release(spares);
}

#endif
