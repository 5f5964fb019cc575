/* osc/impl/team/steps.h: advances the steps of a round. Nothing here blocks. */
#ifndef OSC_IMPL_TEAM_STEPS_H
#define OSC_IMPL_TEAM_STEPS_H

#include "osc/impl/core/failures.h"
#include "osc/impl/team/messages.h"

enum { OSC__LOCAL_FRAGMENT = 32 << 10, OSC__NETWORK_FRAGMENT = 256 << 10 };

/* What a step sends ahead fills half a ring. */
static inline size_t osc__fragment_bytes(const osc__peer *peer)
{
    if (peer == NULL)
        return OSC__LOCAL_FRAGMENT;
    if (!osc__peer_has_ring(peer))
        return OSC__NETWORK_FRAGMENT;
    return osc__min(peer->writer.capacity / (2 * OSC__FRAGMENTS_AHEAD), OSC__LOCAL_FRAGMENT);
}

/* The size of the step's next fragment; false if that must wait. */
static inline bool osc__step_next_fragment(const osc__schedule *schedule,
                                           const osc__schedule_step *step, size_t *bytes)
{
    const size_t most = osc__fragment_bytes(step->peer), rest = step->bytes - step->done;

    *bytes = rest <= most ? rest : osc__whole_elements(most, schedule->unit);
    return step == schedule->first || !osc__step_must_wait(schedule, step, *bytes);
}

/* Asks for only those acknowledgements that later fragments need, so none outlives the step. */
static inline bool osc__step_send_next(const osc__schedule *schedule, osc__schedule_step *step)
{
    size_t bytes;

    if (step->has_last || step->credit == 0)
        return false;
    (void)osc__peer_connect(step->peer); /* which decides the size of fragments */
    if (!osc__step_next_fragment(schedule, step, &bytes))
        return false;
    const size_t rest = step->bytes - step->done;
    step->has_last = bytes == rest;
    osc__step_send(schedule, step,
                   step->has_last                        ? OSC__LAST_FRAGMENT
                   : rest > OSC__FRAGMENTS_AHEAD * bytes ? OSC__WANTS_ACKNOWLEDGEMENT
                                                         : 0,
                   bytes);
    step->done += bytes;
    step->credit--;
    return true;
}

/* This rank may compute, or die, after the call: so a send lasts until it has left every queue. */
static inline bool osc__step_advance_send(const osc__schedule *schedule, osc__schedule_step *step)
{
    const bool has_sent = osc__step_send_next(schedule, step);
    const size_t retired = step->retired;

    if (!step->has_lent || step->completion.pending == 0)
        step->retired = step->done;
    step->is_finished =
        step->has_last && step->completion.pending == 0 && osc__list_alone(&step->peer->backlog);
    return has_sent || step->retired != retired || step->is_finished;
}

static inline bool osc__step_advance_receive(const osc__schedule *schedule,
                                             osc__schedule_step *step)
{
    osc__collective_message *message = OSC__ITEM(step->kept.next, osc__collective_message, link);

    if (osc__list_alone(&step->kept) ||
        !osc__step_receive(schedule, step, message->header.flags, message + 1, message->bytes))
        return false;
    free(OSC__ITEM(osc__list_pop(&step->kept), osc__collective_message, link));
    return true;
}

static inline bool osc__step_advance_locally(const osc__schedule *schedule,
                                             osc__schedule_step *step)
{
    const size_t at = step->done;
    size_t bytes;

    if (!osc__step_next_fragment(schedule, step, &bytes))
        return false;
    osc__schedule_write(schedule, step->to + at, step->left + at,
                        step->right != 0 ? step->right + at : 0, bytes);
    step->retired = step->done += bytes;
    step->is_finished = step->done == step->bytes;
    return true;
}

/* Takes each step one fragment on, so that the next finds that fragment in the cache. True if any
 * moved. */
static inline bool osc__schedule_advance(osc__schedule *schedule)
{
    bool moved = false;

    for (osc__schedule_step *step = schedule->first; step < schedule->end; step++) {
        if (!step->is_finished)
            moved |= step->kind == OSC__SEND_STEP      ? osc__step_advance_send(schedule, step)
                     : step->kind == OSC__RECEIVE_STEP ? osc__step_advance_receive(schedule, step)
                                                       : osc__step_advance_locally(schedule, step);
        if (step->is_finished && step == schedule->first)
            schedule->first++;
    }
    return moved;
}

/* Fails the call if a step needs a dead peer, or if any member has been dead for a while. */
OSC__COLD void osc__schedule_check_deaths(const osc__schedule *schedule)
{
    const osc_team *team = schedule->team;
    int dead = osc__dead_member(team->job, &team->group, OSC__GRACE);

    for (const osc__schedule_step *step = schedule->first; step < schedule->end; step++)
        if (dead < 0 && step->peer != NULL && !step->has_last && osc__peer_is_dead(step->peer))
            dead = step->rank;
    if (dead >= 0)
        osc__collective_fail(schedule->collective, OSC_ERR_PEER_FAILED, dead);
}

/* The first step that depends on a peer, or NULL. */
static inline const osc__schedule_step *osc__schedule_awaited(const osc__schedule *schedule)
{
    for (const osc__schedule_step *step = schedule->first; step < schedule->end; step++)
        if (step->peer != NULL && !step->is_finished)
            return step;
    return NULL;
}

OSC__COLD bool osc__schedule_is_lending(const osc__schedule *schedule)
{
    for (const osc__schedule_step *step = schedule->first; step < schedule->end; step++)
        if (step->has_lent && step->completion.pending > 0)
            return true;
    return false;
}

OSC__COLD void osc__schedule_cancel(osc__schedule *schedule)
{
    for (; schedule->first < schedule->end; schedule->first++) {
        osc__schedule_step *step = schedule->first;

        osc__collective_messages_free(&step->kept);
        if (step->completion.pending > 0)
            osc__peer_detach_requests(step->peer, &step->completion);
    }
}

#endif
