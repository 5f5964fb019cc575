/* transports/completion.h: the counter through which a sender learns that its memory is free. */
#ifndef OSC_TRANSPORTS_COMPLETION_H
#define OSC_TRANSPORTS_COMPLETION_H

#include "osc/base/compiler.h"

/* Counts unfinished uses of somebody's memory. A parent counts its children's too. */
typedef struct osc__completion {
    size_t pending;
    struct osc__completion *parent;
} osc__completion;

static inline void osc__completion_raise(osc__completion *completion)
{
    for (; completion != NULL; completion = completion->parent)
        completion->pending++;
}

static inline void osc__completion_lower(osc__completion *completion)
{
    for (; completion != NULL; completion = completion->parent)
        completion->pending--;
}

static inline bool osc__completion_counts_toward(const osc__completion *completion,
                                                 const osc__completion *total)
{
    return completion != NULL && (completion == total || completion->parent == total);
}

#endif
