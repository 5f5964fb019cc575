/* test/model/races.h: follows a program as it grows, to tell whether one more operation would race.
 *
 * It relies only on the order that the interface promises. A lock orders nothing here, since which
 * rank gets it first is not known; a fence is not taken for a barrier. */
#ifndef TEST_MODEL_RACES_H
#define TEST_MODEL_RACES_H

#include "test/model/program.h"

/* An operation since the last barrier. */
typedef struct footprint {
    struct footprint *older;
    const operation *op;
    ptrdiff_t low, high;
    uint8_t *touched;  /* for each byte in [low, high): 0, or 1 + its position in its record */
    rank_set known_to; /* the ranks that know it has taken effect */
    bool open;         /* its epoch has not ended */
    bool ordered;      /* osc_order followed it */
    bool announced;    /* a notice is on its way that vouches for it */
    bool exposed;      /* its target knew of it, and then called osc_fence or osc_post */
} footprint;

typedef struct history {
    source *from;
    footprint *newest;
    bool active; /* operations are now in fence or start epochs, and so wait for their target */
} history;

/* Records `op` and returns true, unless it would race. */
bool history_admit(history *past, const operation *op);

/* Takes note of any other step. The steps of a collective call must follow each other, and a
 * barrier may come only when no operation is in flight. */
void history_note(history *past, const step *taken);

/* Whether a write to `target` may still arrive, as far as it knows. */
bool history_has_pending_write(const history *past, int target);

#endif
