/* osc/impl/diagnosis/sites.h: the places from which a program calls, kept as stacks of return
 * addresses until a report needs one in words. */
#ifndef OSC_IMPL_DIAGNOSIS_SITES_H
#define OSC_IMPL_DIAGNOSIS_SITES_H

#include "osc/base/hash.h"
#include "osc/impl/team/state.h"

#include <execinfo.h>

enum {
    OSC__SITE_FRAMES = 14, /* osc's own, unoptimised and under the MPI bridge, and the program's */
    OSC__MOST_SITES = 4096,
    OSC__SITE_SLOTS = 2 * OSC__MOST_SITES
};

typedef struct osc__site {
    const char *call; /* NULL in an empty slot */
    void *frames[OSC__SITE_FRAMES];
} osc__site;

typedef struct osc__site_id {
    uint32_t slot; /* OSC__SITE_SLOTS if there was no room */
    uint32_t hash; /* the same on every rank that runs the same program */
} osc__site_id;

typedef struct osc__sites {
    size_t count;
    osc__site slots[OSC__SITE_SLOTS];
} osc__sites;

/* Where code is loaded differs between ranks, but not its place within a page. */
static inline uint32_t osc__site_hash(const osc__site *site)
{
    uint64_t hash = 0;

    for (size_t i = 0; i < OSC__SITE_FRAMES; i++)
        hash = osc__mix(hash, (uintptr_t)site->frames[i] % 4096);
    return (uint32_t)hash;
}

static inline osc__site_id osc__site_here(osc__sites *sites, const char *call)
{
    osc__site site = {call, {NULL}};

    (void)backtrace(site.frames, OSC__SITE_FRAMES);
    const uint32_t hash = osc__site_hash(&site);
    osc__site_id id = {hash % OSC__SITE_SLOTS, hash};
    for (; sites->slots[id.slot].call != NULL; id.slot = (id.slot + 1) % OSC__SITE_SLOTS)
        if (memcmp(&sites->slots[id.slot], &site, sizeof site) == 0)
            return id;
    if (sites->count == OSC__MOST_SITES) {
        id.slot = OSC__SITE_SLOTS;
        return id;
    }
    sites->count++;
    sites->slots[id.slot] = site;
    return id;
}

#endif
