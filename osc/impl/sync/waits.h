/* osc/impl/sync/waits.h: reads, and waits on, this rank's own counters and memory. */
#ifndef OSC_IMPL_SYNC_WAITS_H
#define OSC_IMPL_SYNC_WAITS_H

#include "osc/impl/core/bounds.h"
#include "osc/impl/core/failures.h"
#include "osc/impl/inline/flush.h"
#include "osc/impl/sync/notify.h"

/* Nobody knows who was to end such a wait. So it fails once a member is dead and so many seconds
 * have passed, which lets survivors go on notifying each other. */
#define OSC__NOTIFIER_GRACE 2.0

static inline uint64_t osc__counter(const osc_win *win, int counter)
{
    return OSC__ACQUIRE(osc__control_counters(win->core->control, win->group.size)[counter]);
}

static inline osc_status osc__counter_value(osc__call *call, osc_win *win, int counter,
                                            uint64_t *value)
{
    OSC__TRY(osc__check_counter(call, win, counter));
    if (value == NULL)
        return OSC__REFUSE(call, OSC_ERR_ARG, "`value` is NULL");
    if (!win->all_direct || !osc__poll_can_wait(&win->flushes))
        osc__poll_in_passing(call, win);
    *value = osc__counter(win, counter);
    return OSC_OK;
}

/* A wait for something that any member may do. */
typedef struct osc__wait_state {
    osc__call *call;
    osc_win *win;
    osc__awaited awaited;
    bool has_own_limit;
    const char *what;
} osc__wait_state;

static inline osc_status osc__wait_state_begin(osc__wait_state *state, osc__call *call,
                                               osc_win *win, double seconds, osc__awaited awaited,
                                               const char *what)
{
    if (__builtin_isnan(seconds))
        return OSC__REFUSE(call, OSC_ERR_ARG, "`seconds` is not a number");
    state->call = call;
    state->win = win;
    state->awaited = win->core->control_is_mapped || call->job->transport.job_has_ucx_rma
                         ? awaited
                         : OSC__A_MESSAGE;
    state->has_own_limit = seconds >= 0 && (call->patience < 0 || seconds <= call->patience);
    state->what = what;
    if (state->has_own_limit)
        call->patience = seconds;
    if (seconds == 0)
        osc__poll_once(call);
    else if (!win->all_direct)
        osc__hold(call);
    return OSC_OK;
}

static inline osc_status osc__wait_state_pause(const osc__wait_state *state)
{
    osc__call *call = state->call;
    const osc__group *group = &state->win->group;

    if (OSC__UNLIKELY(OSC__PEEK(state->win->core->has_failed_peer)) &&
        (group->size == 2 || (call->began != 0 && osc__now() - call->began > OSC__NOTIFIER_GRACE)))
        OSC__TRY(osc__check_members(call, group, group->size == 2 ? 0 : OSC__NOTIFIER_GRACE));
    if (call->patience != 0 && osc__pause_for(call, state->awaited))
        return OSC_OK;
    call->is_quiet = state->has_own_limit;
    return OSC__REFUSE(call, OSC_ERR_TIMEOUT, "timed out after %g s, waiting for any rank to %s",
                       call->patience, state->what);
}

static inline size_t osc__first_goal_met(const osc_win *win, osc__counter_goal goal)
{
    size_t index = 0;

    while (index < goal.count && osc__counter(win, goal.counters[index]) < goal.at_least[index])
        index++;
    return index;
}

OSC__COLD void osc__add_goals_to_cause(osc__cause *cause, const osc_win *win,
                                       osc__counter_goal goal)
{
    enum { most = 4 };

    for (size_t i = 0; i < goal.count && i < most; i++) {
        const size_t used = strlen(cause->text);

        (void)snprintf(cause->text + used, sizeof cause->text - used,
                       "%s counter %d is %llu, and the goal is %llu%s", i == 0 ? ":" : ";",
                       goal.counters[i], (unsigned long long)osc__counter(win, goal.counters[i]),
                       (unsigned long long)goal.at_least[i],
                       i + 1 == most && goal.count > most ? "; and more" : "");
    }
}

static inline osc_status osc__counter_wait(osc__call *call, osc_win *win, osc__counter_goal goal,
                                           double seconds, size_t *index)
{
    osc_status status = OSC_OK;
    osc__wait_state state;
    size_t met;

    if (goal.count == 0 || goal.counters == NULL || goal.at_least == NULL || index == NULL)
        return OSC__REFUSE(call, OSC_ERR_ARG,
                           "`count` is 0, or one of `counters`, `at_least` and `index` is NULL");
    for (size_t i = 0; i < goal.count; i++)
        OSC__TRY(osc__check_counter(call, win, goal.counters[i]));
    OSC__TRY(osc__wait_state_begin(&state, call, win, seconds, OSC__A_SIGNAL, "notify this one"));
    while ((met = osc__first_goal_met(win, goal)) == goal.count) {
        if (status == OSC_ERR_TIMEOUT && !call->is_quiet)
            osc__add_goals_to_cause(&call->cause, win, goal);
        if (status != OSC_OK)
            return status;
        status = osc__wait_state_pause(&state);
    }
    *index = met;
    return OSC_OK;
}

/* Maps an integer to an unsigned one that compares the same way. */
static inline uint64_t osc__load_ordered(const void *at, unsigned element)
{
    const size_t bytes = osc__element_bytes(element);
    const uint64_t sign = osc__element_is_signed(element) ? (uint64_t)1 << (8 * bytes - 1) : 0;
    uint64_t copy;

    if ((uintptr_t)at % bytes != 0)
        at = memcpy(&copy, at, bytes);
    return sign ^ (bytes == 8   ? OSC__ACQUIRE(*(const uint64_t *)at)
                   : bytes == 4 ? OSC__ACQUIRE(*(const uint32_t *)at)
                   : bytes == 2 ? OSC__ACQUIRE(*(const uint16_t *)at)
                                : OSC__ACQUIRE(*(const uint8_t *)at));
}

static inline bool osc__compares(uint64_t left, osc_compare compare, uint64_t right)
{
    if (left == right)
        return compare == OSC_EQ || compare == OSC_LE || compare == OSC_GE;
    return compare == OSC_NE || (left < right ? compare == OSC_LT || compare == OSC_LE
                                              : compare == OSC_GT || compare == OSC_GE);
}

static inline osc_status osc__wait_until(osc__call *call, osc_win *win, size_t disp, osc_type type,
                                         osc_compare compare, const void *value, double seconds)
{
    const osc__target *self = osc__target_of(win, win->group.rank);
    const unsigned element = osc__element_of(type);
    osc_status status = OSC_OK;
    osc__wait_state state;
    size_t offset;

    if (type == NULL || value == NULL || (unsigned)compare > OSC_GE)
        return OSC__REFUSE(call, OSC_ERR_ARG, "`type` or `value` is NULL, or `compare` is unknown");
    if (!osc__element_compares(element))
        return OSC__REFUSE(call, OSC_ERR_TYPE, "`type` must be a predefined integer type");
    const size_t bytes = osc__element_bytes(element);
    if (win->core->flavour == OSC__DYNAMIC)
        osc__hold(call);
    if (!osc__in_range(self, disp, bytes, &offset) || !osc__win_owns_bytes(win, offset, bytes))
        return OSC__REFUSE(
            call, OSC_ERR_RANGE,
            "the %zu bytes at displacement %zu are outside this rank's window of %zu bytes", bytes,
            disp, osc__win_size(win, win->group.rank));
    const void *at = (const void *)((uintptr_t)win->core->base + offset);
    const uint64_t wanted = osc__load_ordered(value, element);
    OSC__TRY(
        osc__wait_state_begin(&state, call, win, seconds, OSC__A_PLAIN_STORE, "store the value"));
    while (!osc__compares(osc__load_ordered(at, element), compare, wanted)) {
        if (status != OSC_OK)
            return status;
        status = osc__wait_state_pause(&state);
    }
    return OSC_OK;
}

#endif
