/* osc/impl/diagnosis/profile/state.h: what OSC_PROFILE and OSC_TRACE keep of each call. */
#ifndef OSC_IMPL_DIAGNOSIS_PROFILE_STATE_H
#define OSC_IMPL_DIAGNOSIS_PROFILE_STATE_H

#include "osc/impl/diagnosis/array.h"
#include "osc/impl/diagnosis/clock.h"

enum {
    OSC__MOST_SUBJECTS = 1024, /* later windows share the last */
    OSC__MOST_EVENTS = 500000, /* of all ranks together */
    OSC__ROUTES = OSC_ROUTE_MESSAGE + 1
};

/* The calls of one name. */
typedef struct osc__tally {
    const char *call;
    bool is_collective;
    double calls, bytes, seconds;
    double routes[OSC__ROUTES]; /* calls whose target has each */
} osc__tally;

/* A window, which this outlives; or, as the first, all that is no window. */
typedef struct osc__win_profile {
    char name[64]; /* the program's, or "window 3"; empty for the first */
    osc__array tallies;
} osc__win_profile;

typedef struct osc__event {
    const char *call;
    const osc__win_profile *subject;
    double began, ended;
    size_t bytes;
    int peer; /* in the world, or -1 */
    int thread;
} osc__event;

typedef struct osc__profiler {
    osc__engine next;
    osc__job *job;
    osc__clock clock;
    FILE *trace; /* on rank 0 */

    pthread_mutex_t lock; /* for the rest */
    double *waited;       /* seconds, by world rank */
    osc__array events;
    size_t most_events;
    double cut_at; /* when they ran out, or 0 */
    size_t subject_count;
    osc__win_profile subjects[OSC__MOST_SUBJECTS];
} osc__profiler;

static inline osc__tally *osc__tally_of(osc__win_profile *subject, const char *call)
{
    osc__tally *tallies = (osc__tally *)subject->tallies.items;
    const osc__tally fresh = {call, false, 0, 0, 0, {0}};

    for (size_t i = 0; i < subject->tallies.count; i++)
        if (tallies[i].call == call)
            return &tallies[i];
    osc__tally *tally = OSC__ARRAY_ADD(&subject->tallies, osc__tally);
    if (tally != NULL)
        *tally = fresh;
    return tally;
}

static inline void osc__keep_event(osc__profiler *profiler, const osc__event *event)
{
    if (profiler->most_events == 0 || profiler->cut_at > 0)
        return;
    osc__event *copy = profiler->events.count < profiler->most_events
                           ? OSC__ARRAY_ADD(&profiler->events, osc__event)
                           : NULL;
    if (copy != NULL)
        *copy = *event;
    else
        profiler->cut_at = event->began;
}

#endif
