/* osc/impl/core/plan.h: an operation that has passed its checks, as the routes take it; and the
 * request that tracks one. */
#ifndef OSC_IMPL_CORE_PLAN_H
#define OSC_IMPL_CORE_PLAN_H

#include "osc/impl/core/job.h"
#include "osc/impl/datatype/copy.h"
#include "osc/impl/datatype/handle.h"

/* Where one side's data lies. */
typedef struct osc__side {
    uintptr_t start; /* an address; on the remote side, an offset into the window */
    osc_type type;   /* NULL when the data is one block, which begins at `start` */
} osc__side;

typedef struct osc__plan {
    int rank, counter; /* the counter is -1 unless the operation notifies */
    unsigned action, element, op;
    size_t bytes;        /* touched at the target */
    size_t source_bytes; /* the same, or 0 for a get; a get-accumulate only reads the rest */
    osc__side remote, source, result;
    const void *expected; /* as in osc__operation */
} osc__plan;

/* Why a target would not apply an operation. */
typedef struct osc__verdict {
    osc_status status;
    uint64_t offset, bytes; /* what was to be touched */
} osc__verdict;

struct osc_request {
    const osc__engine *engine;
    osc__job *job;
    osc__peer *peer;
    int rank;
    osc__completion completion; /* the request is complete at zero */
    osc__verdict refusal;
    struct osc__poisoned_result *poisoned; /* only with OSC_MEMCHECK */
};

static inline void osc__side_open(osc__cursor *cursor, osc__side side, uintptr_t base)
{
    if (side.type == NULL)
        osc__cursor_open_bytes(cursor, (const void *)(base + side.start));
    else
        osc__cursor_open(cursor, osc__layout_of(side.type), base + side.start);
}

static inline bool osc__plan_is_scaled(const osc__plan *plan)
{
    return plan->action == OSC__ACCUMULATE && plan->expected != NULL;
}

/* True when one record, or one copy, can carry the whole operation. */
static inline bool osc__plan_is_plain(const osc__plan *plan)
{
    return plan->remote.type == NULL && plan->source.type == NULL && plan->result.type == NULL &&
           (plan->source_bytes == plan->bytes || plan->source_bytes == 0) &&
           !osc__plan_is_scaled(plan);
}

/* The operation that applies from data byte `done` on. */
static inline unsigned osc__plan_op_at(const osc__plan *plan, size_t done)
{
    return done < plan->source_bytes ? plan->op : (unsigned)OSC_NO_OP;
}

#endif
