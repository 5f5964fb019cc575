/* osc/impl/diagnosis/profile/calls.h: wraps the table of calls for OSC_PROFILE and OSC_TRACE. */
#ifndef OSC_IMPL_DIAGNOSIS_PROFILE_CALLS_H
#define OSC_IMPL_DIAGNOSIS_PROFILE_CALLS_H

#include "osc/impl/diagnosis/profile/table.h"
#include "osc/impl/diagnosis/profile/trace.h"

/* Those in which every rank waits for the last. */
#define OSC__MEETING_CALLS                                                                         \
    "barrier|allgather|allgatherv|allreduce|alltoall|alltoallv|fence|win_make|win_free|"           \
    "team_split|team_split_host|queue_quiesce"

/* A call that is under way. */
typedef struct osc__timing {
    osc__profiler *profiler;
    osc__win_profile *subject;
    osc__event event;
    int route; /* to its peer, or -1 */
    bool is_collective, waits_for_peer, is_untraced;
} osc__timing;

static inline osc__timing osc__start_timing(const osc__job *job, const char *name,
                                            const osc_win *win)
{
    osc__profiler *profiler = job->profiler;
    osc__win_profile *subject =
        win != NULL && win->core->profile != NULL ? win->core->profile : profiler->subjects;
    const int thread = job->settings.options.threads ? (int)osc__syscall(SYS_gettid) : 0;
    const osc__timing timing = {
        profiler, subject, {name, subject, osc__now(), 0, 0, -1, thread}, -1, false, false, false};

    return timing;
}

/* A call on mapped memory does its work itself. */
static inline osc__timing osc__start_timing_on(const char *name, osc_win *win, int rank)
{
    osc__timing timing = osc__start_timing(win->job, name, win);

    if (osc__group_has(&win->group, rank)) {
        timing.event.peer = win->group.members[rank];
        timing.route = osc__target_of(win, rank)->route;
        timing.waits_for_peer = timing.route >= OSC_ROUTE_RDMA;
    }
    return timing;
}

OSC__ONE_COPY osc_status osc__stop_timing(osc__timing *timing, osc_status status)
{
    osc__profiler *profiler = timing->profiler;
    osc__event *event = &timing->event;

    event->ended = osc__now();
    pthread_mutex_lock(&profiler->lock);
    osc__tally *tally = osc__tally_of(timing->subject, event->call);
    if (tally != NULL) {
        tally->is_collective = timing->is_collective;
        tally->calls++;
        tally->bytes += (double)event->bytes;
        tally->seconds += event->ended - event->began;
        if (timing->route >= 0)
            tally->routes[timing->route]++;
    }
    if (timing->waits_for_peer)
        profiler->waited[event->peer] += event->ended - event->began;
    if (!timing->is_untraced)
        osc__keep_event(profiler, event);
    pthread_mutex_unlock(&profiler->lock);
    return status;
}

/* What a call gets unless there is more to say of it. */
#define OSC__DEFINE_TIMER(entry, serialised, handle, parameters, arguments)                        \
    static inline osc_status osc__time_##entry(const char *name, OSC__UNPACK parameters)           \
    {                                                                                              \
        osc__timing timing = osc__start_timing((handle)->job, name, OSC__WINDOW_OF(handle));       \
                                                                                                   \
        timing.is_collective =                                                                     \
            __builtin_strstr("|" OSC__MEETING_CALLS "|", "|" #entry "|") != NULL;                  \
        return osc__stop_timing(&timing,                                                           \
                                timing.profiler->next.entry(name, OSC__UNPACK arguments));         \
    }

OSC__CALLS(OSC__DEFINE_TIMER)

/* For an operation that the engine has accepted. */
static inline size_t osc__bytes_moved(const osc__operation *operation)
{
    const bool fetches = osc__action_fetches(operation->action);
    const size_t count = fetches                      ? operation->remote.count
                         : operation->op != OSC_NO_OP ? operation->source.count
                                                      : 0;

    return count > 0
               ? count *
                     osc__layout_of(fetches ? operation->remote.type : operation->source.type)->size
               : 0;
}

static inline osc_status osc__profile_operate(const char *name, osc_win *win,
                                              const osc__operation *operation)
{
    osc__timing timing = osc__start_timing_on(name, win, operation->remote.rank);
    const osc_status status = timing.profiler->next.operate(name, win, operation);

    timing.event.bytes = status == OSC_OK ? osc__bytes_moved(operation) : 0;
    return osc__stop_timing(&timing, status);
}

static inline osc_status osc__profile_lock(const char *name, osc_win *win, int rank,
                                           osc_lock_kind kind, int mode)
{
    osc__timing timing = osc__start_timing_on(name, win, rank);

    timing.waits_for_peer = timing.route > OSC_ROUTE_SELF;
    return osc__stop_timing(&timing, timing.profiler->next.lock(name, win, rank, kind, mode));
}

static inline osc_status osc__profile_unlock(const char *name, osc_win *win, int rank)
{
    osc__timing timing = osc__start_timing_on(name, win, rank);

    return osc__stop_timing(&timing, timing.profiler->next.unlock(name, win, rank));
}

static inline osc_status osc__profile_flush(const char *name, osc_win *win, int rank,
                                            osc__flush_kind how)
{
    osc__timing timing = osc__start_timing_on(name, win, rank);

    return osc__stop_timing(&timing, timing.profiler->next.flush(name, win, rank, how));
}

static inline osc_status osc__profile_broadcast(const char *name, osc_team *team, int root,
                                                void *data, size_t bytes)
{
    osc__timing timing = osc__start_timing(team->job, name, NULL);

    timing.event.bytes = bytes;
    timing.event.peer = osc__group_has(&team->group, root) ? team->group.members[root] : -1;
    timing.waits_for_peer = timing.event.peer >= 0 && root != team->group.rank;
    return osc__stop_timing(&timing,
                            timing.profiler->next.broadcast(name, team, root, data, bytes));
}

/* Another runtime may call this in its own loop, which would fill the trace at once. */
static inline osc_status osc__profile_progress(const char *name, osc_team *team)
{
    osc__timing timing = osc__start_timing(team->job, name, NULL);

    timing.is_untraced = true;
    return osc__stop_timing(&timing, timing.profiler->next.progress(name, team));
}

static inline void osc__name_subject(osc__profiler *profiler, const osc_win *win)
{
    osc__win_profile *subject = win->core->profile;

    pthread_mutex_lock(&profiler->lock);
    if (subject == NULL) {
        profiler->subject_count = osc__min(profiler->subject_count + 1, OSC__MOST_SUBJECTS);
        subject = win->core->profile = &profiler->subjects[profiler->subject_count - 1];
    }
    (void)snprintf(subject->name, sizeof subject->name, "%.63s",
                   subject == &profiler->subjects[OSC__MOST_SUBJECTS - 1] ? "later windows"
                   : win->core->name[0] != '\0'                           ? win->core->name
                                                : osc__win_label(win).text);
    pthread_mutex_unlock(&profiler->lock);
}

static inline osc_status osc__profile_win_make(const char *name, osc_team *team,
                                               const osc__window_params *params, osc_win **win)
{
    const osc_status status = osc__time_win_make(name, team, params, win);

    if (status == OSC_OK)
        osc__name_subject(team->job->profiler, *win);
    return status;
}

static inline osc_status osc__profile_win_set_name(const char *name, osc_win *win, const char *text)
{
    const osc_status status = win->job->profiler->next.win_set_name(name, win, text);

    osc__name_subject(win->job->profiler, win);
    return status;
}

static inline void osc__profiler_delete(osc__profiler *profiler)
{
    for (size_t i = 0; i < profiler->subject_count; i++)
        osc__array_clear(&profiler->subjects[i].tallies);
    osc__array_clear(&profiler->events);
    pthread_mutex_destroy(&profiler->lock);
    free(profiler->waited);
    free(profiler);
}

/* The profiler ends here even if the call times out. */
static inline osc_status osc__profile_finalize(const char *name, osc_team *world)
{
    osc__job *job = world->job;
    osc__profiler *profiler = job->profiler;

    if (world != job->teams->world)
        return profiler->next.finalize(name, world);
    if (job->settings.profile)
        osc__print_profile(profiler, world);
    if (job->settings.trace)
        osc__write_trace(profiler, world);
    job->engine = profiler->next;
    job->profiler = NULL;
    osc__profiler_delete(profiler);
    return job->engine.finalize(name, world);
}

#define OSC__SET_TIMER(entry, serialised, handle, parameters, arguments)                           \
    engine->entry = osc__time_##entry;

static inline void osc__wrap_for_profile(osc__engine *engine)
{
    const osc__engine next = *engine;

    OSC__CALLS(OSC__SET_TIMER)
    engine->note_message = next.note_message;
    engine->check_list = next.check_list; /* its elements are counted */
    engine->operate = osc__profile_operate;
    engine->lock = osc__profile_lock;
    engine->unlock = osc__profile_unlock;
    engine->flush = osc__profile_flush;
    engine->broadcast = osc__profile_broadcast;
    engine->progress = osc__profile_progress;
    engine->win_make = osc__profile_win_make;
    engine->win_set_name = osc__profile_win_set_name;
    engine->finalize = osc__profile_finalize;
}

/* Collective. False if some rank has no memory for it. */
OSC__COLD bool osc__add_profiler(osc__job *job)
{
    osc_team *world = job->teams->world;
    osc__profiler *profiler = (osc__profiler *)calloc(1, sizeof *profiler);
    double *waited = (double *)calloc((size_t)world->group.size, sizeof(double));

    if (!osc__all_agree(world, profiler != NULL && waited != NULL) || profiler == NULL) {
        free(profiler);
        free(waited);
        return false;
    }
    profiler->next = job->engine;
    profiler->job = job;
    profiler->trace = job->settings.trace && world->group.rank == 0 ? osc__open_trace() : NULL;
    profiler->clock = osc__clock_measure(world);
    profiler->waited = waited;
    profiler->most_events =
        job->settings.trace ? osc__max(1, OSC__MOST_EVENTS / (size_t)world->group.size) : 0;
    profiler->subject_count = 1;
    pthread_mutex_init(&profiler->lock, NULL);
    job->profiler = profiler;
    osc__wrap_for_profile(&job->engine);
    return true;
}

#endif
