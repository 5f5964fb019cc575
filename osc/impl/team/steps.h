/* osc/impl/team/steps.h: advances the steps of a round. Nothing here blocks. */
#ifndef OSC_IMPL_TEAM_STEPS_H
#define OSC_IMPL_TEAM_STEPS_H

#include "osc/impl/core/failures.h"
#include "osc/impl/team/messages.h"

enum { OSC__LEAST_LENT = 16 << 10 };

/* What a step sends ahead fills half a ring. */
static inline size_t osc__fragment_bytes(const osc__schedule_step *step)
{
    if (step->peer == NULL || !osc__peer_has_ring(step->peer))
        return OSC__FAR_FRAGMENT;
    if (osc__step_offers(step))
        return OSC__LONGEST_OFFER;
    return osc__min(step->peer->writer.capacity / (2 * OSC__FRAGMENTS_AHEAD), OSC__NEAR_FRAGMENT);
}

/* The size of the step's next fragment; false if that must wait. */
static inline bool osc__step_next_fragment(const osc__schedule *schedule,
                                           const osc__schedule_step *step, size_t *bytes)
{
    const size_t most = osc__fragment_bytes(step), rest = step->bytes - step->done;

    *bytes = rest <= most ? rest : osc__whole_elements(most, schedule->unit);
    return step == schedule->first || !osc__step_must_wait(schedule, step, *bytes);
}

static inline void osc__step_send(const osc__schedule *schedule, osc__schedule_step *step,
                                  unsigned flags, size_t bytes)
{
    const osc__collective_header header = osc__step_header(schedule, step, flags);
    const uintptr_t data = step->left + step->done;
    osc__peer *peer = step->peer;
    const bool lends =
        bytes >= OSC__LEAST_LENT && !osc__peer_has_ring(peer) && schedule->collective->may_lend;
    char *message = osc__send_reserve(peer, sizeof header + (lends ? 0 : bytes));

    step->has_last = (flags & OSC__LAST_FRAGMENT) != 0;
    step->has_lent |= lends;
    step->done += bytes;
    step->credit--;
    if (message == NULL)
        return;
    memcpy(message, &header, sizeof header);
    if (!lends)
        osc__fragment_copy((uintptr_t)message + sizeof header, data, bytes);
    if (osc__peer_has_ring(peer))
        osc__send_commit(peer, sizeof header + bytes);
    else
        osc__send_commit_lending(peer, (const void *)data, lends ? bytes : 0, &step->completion);
}

static inline void osc__step_offer(osc__schedule *schedule, osc__schedule_step *step,
                                   unsigned flags, size_t bytes)
{
    const osc__collective_header header =
        osc__step_header(schedule, step, flags | OSC__OFFER | OSC__WANTS_ACKNOWLEDGEMENT);
    const osc__offer offer = osc__offer_make(schedule, step, bytes);

    osc__send(step->peer, &header, sizeof header, &offer, sizeof offer);
}

/* Asks for only those acknowledgements that later fragments need, so none outlives the step. */
static inline bool osc__step_send_next(osc__schedule *schedule, osc__schedule_step *step)
{
    const size_t rest = step->bytes - step->done;
    size_t bytes;

    if (step->has_last || step->credit == 0 || step->offered > 0)
        return false;
    (void)osc__peer_connect(step->peer); /* which decides the size of fragments */
    if (!osc__step_next_fragment(schedule, step, &bytes))
        return false;
    const unsigned flags = bytes == rest                         ? OSC__LAST_FRAGMENT
                           : rest > OSC__FRAGMENTS_AHEAD * bytes ? OSC__WANTS_ACKNOWLEDGEMENT
                                                                 : 0;
    if (osc__step_offers(step))
        osc__step_offer(schedule, step, flags, bytes);
    else
        osc__step_send(schedule, step, flags, bytes);
    return true;
}

static inline bool osc__step_advance_send(osc__schedule *schedule, osc__schedule_step *step)
{
    const bool has_sent = osc__step_send_next(schedule, step);
    const size_t retired = step->retired;

    if (!step->has_lent || step->completion.pending == 0)
        step->retired = step->done;
    step->is_finished = step->has_last && osc__step_has_left(step);
    return has_sent || step->retired != retired || step->is_finished;
}

static inline bool osc__step_advance_receive(osc__schedule *schedule, osc__schedule_step *step)
{
    osc__collective_message *message = OSC__ITEM(step->kept.next, osc__collective_message, link);

    if (osc__list_alone(&step->kept)) {
        step->is_finished = step->has_last && osc__step_has_left(step);
        return step->is_finished;
    }
    if (!osc__step_receive(schedule, step, message->header.flags, message + 1, message->bytes))
        return false;
    osc__collective_message_free(schedule->team->job->teams, osc__list_pop(&step->kept));
    return true;
}

static inline bool osc__step_advance_locally(const osc__schedule *schedule,
                                             osc__schedule_step *step)
{
    size_t bytes;

    if (!osc__step_next_fragment(schedule, step, &bytes))
        return false;
    osc__step_use(schedule, step, 0, bytes);
    step->done += bytes;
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
    osc__offers_withdraw(schedule);
    for (; schedule->first < schedule->end; schedule->first++) {
        osc__schedule_step *step = schedule->first;

        osc__collective_messages_free(schedule->team->job->teams, &step->kept);
        if (step->completion.pending > 0)
            osc__peer_detach_requests(step->peer, &step->completion);
    }
}

#endif
