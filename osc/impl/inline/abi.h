/* osc/impl/inline/abi.h: keeps a program's inline code from reading another version's handles. */
#ifndef OSC_IMPL_INLINE_ABI_H
#define OSC_IMPL_INLINE_ABI_H

#include "osc/impl/inline/queue.h"
#include "osc/impl/inline/rdma.h"

/* The sizes of what inline code and the engine both read. They tell apart most commits between two
 * versions. */
static inline uint64_t osc__abi_fingerprint(void)
{
    const size_t sizes[] = {sizeof(osc__engine), sizeof(osc__operation), sizeof(osc_team),
                            sizeof(osc_win),     offsetof(osc_win, job), sizeof(osc__target),
                            sizeof(osc__batch),  sizeof(osc__control),   sizeof(osc__record),
                            sizeof(osc_queue),   sizeof(osc__rdma_link), sizeof(osc__job_gates)};
    uint64_t fingerprint = 0;

    for (size_t i = 0; i < OSC__LENGTH(sizes); i++)
        fingerprint = fingerprint * 1000003 + sizes[i];
    return fingerprint;
}

#define OSC__PASTE_LIBRARY_NAME(major, minor) osc__libosc_version_##major##_##minor
#define OSC__LIBRARY_NAME(major, minor) OSC__PASTE_LIBRARY_NAME(major, minor)
#define OSC__THIS_LIBRARY OSC__LIBRARY_NAME(OSC_VERSION_MAJOR, OSC_VERSION_MINOR)

#ifdef __cplusplus
extern "C" {
#endif

/* These two are libosc's. The function keeps its signature in every version. */
extern const char OSC__THIS_LIBRARY;
osc_status osc__init_linked(const char *version, uint64_t fingerprint, const osc_options *options,
                            osc_team **world);

#ifdef __cplusplus
}
#endif

#endif
