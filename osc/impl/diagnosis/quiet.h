/* osc/impl/diagnosis/quiet.h: the engine's calls as the tools make them for their own ends: unseen
 * by other tools, and with no message when they fail. */
#ifndef OSC_IMPL_DIAGNOSIS_QUIET_H
#define OSC_IMPL_DIAGNOSIS_QUIET_H

#include "osc/impl/runtime/entries.h"

#define OSC__DEFINE_QUIET(entry, serialised, handle, parameters, arguments)                        \
    static inline bool osc__quiet_##entry parameters                                               \
    {                                                                                              \
        osc__call storage, *call = osc__enter(&storage, (handle)->job, "", serialised);            \
        const osc_status outcome = osc__##entry(call, OSC__UNPACK arguments);                      \
                                                                                                   \
        call->is_quiet = true;                                                                     \
        return osc__leave(call, outcome) == OSC_OK;                                                \
    }

OSC__CALLS(OSC__DEFINE_QUIET)

OSC__ONE_COPY bool osc__find_maxima(osc_team *team, void *doubles, size_t count)
{
    return osc__quiet_allreduce(team, doubles, doubles, count, OSC_DOUBLE, OSC_MAX);
}

/* Whether `is_so` on every member. */
static inline bool osc__all_agree(osc_team *team, bool is_so)
{
    double objection = is_so ? 0 : 1;

    return osc__find_maxima(team, &objection, 1) && is_so && objection < 1;
}

/* Sends rank r the next bytes[r] of `from`, and returns what all have sent here, to be freed. It
 * gives NULL on every member if one has no memory, or gives NULL for `bytes`. */
OSC__ONE_COPY void *osc__exchange(osc_team *team, const void *from, const size_t *bytes,
                                  size_t *received)
{
    size_t *coming = (size_t *)calloc((size_t)team->group.size, sizeof *coming);
    const bool can_count = coming != NULL && bytes != NULL;
    void *to = NULL;

    *received = 0;
    if (osc__all_agree(team, can_count) && can_count &&
        osc__quiet_alltoall(team, bytes, coming, sizeof *coming)) {
        for (int rank = 0; rank < team->group.size; rank++)
            *received += coming[rank];
        to = malloc(*received + 1);
        if (!osc__all_agree(team, to != NULL) || to == NULL ||
            !osc__quiet_alltoallv(team, from != NULL ? from : "", bytes, to, coming)) {
            free(to);
            to = NULL;
        }
    }
    free(coming);
    return to;
}

/* The same with everything going to rank 0. */
static inline void *osc__gather(osc_team *team, const void *mine, size_t bytes, size_t *received)
{
    size_t *sizes = (size_t *)calloc((size_t)team->group.size, sizeof *sizes);

    if (sizes != NULL)
        sizes[0] = bytes;
    void *all = osc__exchange(team, mine, sizes, received);
    free(sizes);
    return all;
}

#endif
