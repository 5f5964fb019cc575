/* osc/impl/team/schedule.h: one round of a collective call, as a list of steps.
 *
 * A plan is written as if its steps ran one after another. In fact each runs, a fragment at a time,
 * as far as the earlier ones have finished with the bytes that it touches. So every plan is
 * pipelined, and none has to say how. */
#ifndef OSC_IMPL_TEAM_SCHEDULE_H
#define OSC_IMPL_TEAM_SCHEDULE_H

#include "osc/impl/team/state.h"

/* Each writes `left` combined with `right` to `to`, or `left` alone if `right` is 0. A send has the
 * message for `to`; a receive has it for `left` if that is 0, and else for `right`. */
typedef enum osc__step_kind { OSC__SEND_STEP, OSC__RECEIVE_STEP, OSC__LOCAL_STEP } osc__step_kind;

typedef struct osc__schedule_step {
    osc__step_kind kind;
    int rank;
    osc__peer *peer; /* NULL for a local step */
    uintptr_t to, left, right;
    size_t bytes;
    size_t done;    /* sent, received or written; a peer may send more than `bytes` */
    size_t retired; /* the step will not touch these again */
    uint16_t tag;   /* counts the earlier steps of this kind with this peer, as the peer does too */
    bool has_last;  /* its last fragment has been sent, or has arrived */
    bool is_finished;
    bool has_lent, may_offer;
    size_t offered;             /* and not yet answered */
    unsigned credit;            /* fragments that a send may add before an acknowledgement */
    osc__completion completion; /* fragments that UCX is sending */
    osc__list kept;             /* fragments that came before the step could take them */
} osc__schedule_step;

/* Buffers for what a rank holds during a round. */
typedef enum osc__scratch_use {
    OSC__FOR_PACKING,
    OSC__FOR_OFFSETS,
    OSC__FOR_OFFERS,
    OSC__FOR_SUBTREE,
    OSC__FOR_OPERAND,
    OSC__FOR_EARLIER_HOSTS,
    OSC__FOR_EARLIER_NEIGHBOURS,
    OSC__SCRATCH_USES
} osc__scratch_use;

enum {
    /* The longest plan is an allreduce's: 14 steps for each factor of 4 in the team's size. */
    OSC__MOST_STEPS = 256,
    OSC__ROUND_BYTES = 1 << 20, /* where a round needs scratch buffers */
    OSC__SHORTEST_OFFER = 64 << 10,
    OSC__COMBINED_AT_ONCE = 2 << 10
};

struct osc__schedule {
    osc__list link;
    osc_team *team;
    osc__collective *collective;
    osc__schedule_step *first, *end; /* from the first that is unfinished */
    osc__kernel kernel;
    size_t unit; /* no fragment splits one */
    bool lacks_memory;
    bool may_spin; /* the thread that plans is going to wait anyway */
    /* Set while planning sends whose sender has as much to do as their receiver. Elsewhere the ring
     * is quicker, as it keeps both busy. Two ranks that wait to overwrite what they have offered
     * each other would wait for ever. */
    bool may_offer;
    uint64_t lease;                          /* see offers.h */
    void (*unpack)(osc__schedule *schedule); /* or NULL; ends the round */
    size_t part_start, part_bytes;           /* of the call's data, in this round */
    size_t from_offset, to_offset;           /* of an alltoall's next blocks */
    char tokens[2];                          /* what a barrier reduces, and to where */
    struct {
        char *base;
        size_t bytes;
    } scratch[OSC__SCRATCH_USES];
    osc__cursor from, to;
    osc__schedule_step steps[OSC__MOST_STEPS];
};

/* NULL when memory has run out. */
OSC__COLD osc__schedule *osc__schedule_new(void)
{
    osc__schedule *schedule = (osc__schedule *)malloc(sizeof *schedule);

    if (schedule != NULL)
        memset(schedule, 0, offsetof(osc__schedule, from));
    return schedule;
}

OSC__COLD void osc__schedule_delete(osc__schedule *schedule)
{
    for (int use = 0; schedule != NULL && use < OSC__SCRATCH_USES; use++)
        free(schedule->scratch[use].base);
    free(schedule);
}

/* Within a round, the first request for a use is its largest. Without memory the plan can go on,
 * but it will not be run. */
OSC__ONE_COPY uintptr_t osc__schedule_scratch(osc__schedule *schedule, osc__scratch_use use,
                                              size_t bytes)
{
    if (bytes > schedule->scratch[use].bytes) {
        free(schedule->scratch[use].base);
        schedule->scratch[use].base = (char *)malloc(bytes);
        schedule->scratch[use].bytes = schedule->scratch[use].base != NULL ? bytes : 0;
        schedule->lacks_memory |= schedule->scratch[use].base == NULL;
    }
    return (uintptr_t)schedule->scratch[use].base;
}

enum { OSC__FRAGMENTS_AHEAD = 8 }; /* of one step, which bounds what a receiver holds */

static inline bool osc__overlap(uintptr_t a, size_t a_bytes, uintptr_t b, size_t b_bytes)
{
    return a < b + b_bytes && b < a + a_bytes;
}

/* Whether `bytes` at `start` include some that `step` has yet to finish with, in its `buffer`. */
static inline bool osc__step_needs(const osc__schedule_step *step, uintptr_t buffer,
                                   uintptr_t start, size_t bytes)
{
    return buffer != 0 &&
           osc__overlap(start, bytes, buffer + step->retired, step->bytes - step->retired);
}

/* Whether the step's next `bytes` must wait for an earlier step: to write what they read, or to
 * finish with what they write. */
OSC__ONE_COPY bool osc__step_must_wait(const osc__schedule *schedule,
                                       const osc__schedule_step *step, size_t bytes)
{
    const uintptr_t to = step->to + step->done;

    for (const osc__schedule_step *earlier = schedule->first; earlier < step; earlier++) {
        if (earlier->is_finished || earlier->retired == earlier->bytes)
            continue;
        if (step->left != 0 &&
            osc__step_needs(earlier, earlier->to, step->left + step->done, bytes))
            return true;
        if (step->right != 0 &&
            osc__step_needs(earlier, earlier->to, step->right + step->done, bytes))
            return true;
        if (step->to != 0 && (osc__step_needs(earlier, earlier->to, to, bytes) ||
                              osc__step_needs(earlier, earlier->left, to, bytes) ||
                              osc__step_needs(earlier, earlier->right, to, bytes)))
            return true;
    }
    return false;
}

/* The operands keep their order, which can show in the result's bits. A kernel works in place, so
 * this goes in pieces that stay in the nearest cache. */
OSC__ONE_COPY void osc__schedule_combine(const osc__schedule *schedule, uintptr_t to,
                                         uintptr_t left, uintptr_t right, size_t bytes)
{
    const size_t most = to == left || bytes <= OSC__COMBINED_AT_ONCE
                            ? bytes
                            : osc__whole_elements(OSC__COMBINED_AT_ONCE, schedule->unit);
    char saved[OSC__COMBINED_AT_ONCE];

    for (size_t done = 0; done < bytes; done += most) {
        const size_t width = osc__min(bytes - done, most);
        const void *operand = (const void *)(right + done);

        if (to == right)
            operand = memcpy(saved, operand, osc__min(width, sizeof saved));
        if (to != left)
            osc__move(to + done, left + done, width);
        schedule->kernel(osc__one_row((void *)(to + done)), osc__one_row(operand), width, 1);
    }
}

/* Fragments often lie in another core's cache, from where vectors are quicker than `rep movsb`. */
static inline void osc__fragment_copy(uintptr_t to, uintptr_t from, size_t bytes)
{
    if (bytes > OSC__VECTOR_COPY)
        osc__copy_by_vectors((char *)to, (const char *)from, bytes);
    else if (bytes > 0)
        osc__move(to, from, bytes);
}

static inline void osc__schedule_write(const osc__schedule *schedule, uintptr_t to, uintptr_t left,
                                       uintptr_t right, size_t bytes)
{
    if (right != 0)
        osc__schedule_combine(schedule, to, left, right, bytes);
    else if (to != left)
        osc__fragment_copy(to, left, bytes);
}

/* Does the step's work on its next `bytes`. A receive has those of its peer at `data`. */
OSC__ONE_COPY void osc__step_use(const osc__schedule *schedule, osc__schedule_step *step,
                                 uintptr_t data, size_t bytes)
{
    const size_t at = step->retired;
    const uintptr_t right = step->right != 0 ? step->right + at : step->left != 0 ? data : 0;

    osc__schedule_write(schedule, step->to + at, step->left != 0 ? step->left + at : data, right,
                        bytes);
    step->retired += bytes;
}

#endif
