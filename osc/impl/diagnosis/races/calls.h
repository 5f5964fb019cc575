/* osc/impl/diagnosis/races/calls.h: wraps the table of calls for OSC_CHECK_RACES. */
#ifndef OSC_IMPL_DIAGNOSIS_RACES_CALLS_H
#define OSC_IMPL_DIAGNOSIS_RACES_CALLS_H

#include "osc/impl/diagnosis/races/operate.h"
#include "osc/impl/diagnosis/races/windows.h"

/* Through these a rank hears nothing. What osc_start and osc_lock_all wait for counts elsewhere. */
#define OSC__DEAF_CALLS                                                                            \
    "abort_job|progress|allocate|deallocate|team_free|win_detach|win_stats|win_set_name|start|"    \
    "lock_all|check_list|refuse_argument"
/* These are on a window, but write none of its bytes. */
#define OSC__HARMLESS_CALLS "counter_value|counter_wait"

/* Any call on a window that the checker does not know may write anywhere in it. */
static inline void osc__note_unknown_call(const osc__job *job, const char *entry,
                                          const osc_win *win)
{
    if (win == NULL || osc__is_spelled(entry, OSC__HARMLESS_CALLS))
        return;
    osc__races *races = osc__races_hold(job);
    races->unlogged = races->told_all = races->fetched = osc__now();
    osc__races_let_go(races);
}

/* What a call gets unless the checker knows better. */
#define OSC__DEFINE_LISTENER(entry, serialised, handle, parameters, arguments)                     \
    static inline osc_status osc__listen_to_##entry(const char *name, OSC__UNPACK parameters)      \
    {                                                                                              \
        const osc__job *osc__its_job = (handle)->job;                                              \
                                                                                                   \
        osc__start_listening(osc__its_job);                                                        \
        const osc_status osc__status =                                                             \
            osc__unchecked(osc__its_job)->entry(name, OSC__UNPACK arguments);                      \
        osc__note_unknown_call(osc__its_job, #entry, OSC__WINDOW_OF(handle));                      \
        return osc__stop_listening(osc__its_job, osc__status);                                     \
    }

OSC__CALLS(OSC__DEFINE_LISTENER)

/* Other threads may be using the team's windows, and then these cannot meet. */
static inline osc_status osc__meet_after(osc_team *team, osc_status status)
{
    osc__races *races = team->job->races;

    if (status == OSC_OK && !races->has_threads)
        osc__meet(team, NULL);
    (void)osc__races_hold(team->job);
    if (status != OSC_OK || races->has_threads)
        races->heard = osc__now();
    osc__races_let_go(races);
    return status;
}

static inline osc_status osc__races_barrier(const char *name, osc_team *team)
{
    return osc__meet_after(team, osc__unchecked(team->job)->barrier(name, team));
}

/* Its result may lie in a window, so the rank has heard before the meeting. */
static inline osc_status osc__races_allreduce(const char *name, osc_team *team, const void *mine,
                                              void *result, size_t count, osc_type type,
                                              unsigned op)
{
    const osc_status status = osc__listen_to_allreduce(name, team, mine, result, count, type, op);

    return count > 0 ? osc__meet_after(team, status) : status;
}

static inline osc_status osc__races_note_message(const char *name, osc_team *team)
{
    osc__races *races = osc__races_hold(team->job);

    races->hears_unseen = false;
    osc__races_let_go(races);
    return osc__listen_to_note_message(name, team);
}

static inline void osc__races_delete(osc__races *races)
{
    if (races->reports > 0)
        (void)osc__add_exit_handler(osc__fail_at_exit, NULL, NULL);
    races->reports = 0; /* so that removing its own handler does not exit */
    osc__run_exit_handlers(races);
    pthread_mutex_destroy(&races->lock);
    osc__array_clear(&races->loans);
    free(races->written);
    free(races);
}

/* The checker ends here even if the call times out. */
static inline osc_status osc__races_finalize(const char *name, osc_team *world)
{
    osc__job *job = world->job;
    osc__races *races = job->races;

    if (world == job->teams->world) {
        osc__meet(world, NULL);
        OSC__FOR_EACH (link, &races->windows)
            (void)osc__unwatch_window(races, osc__watched_at(link));
        job->engine = races->next;
        job->races = NULL;
        osc__races_delete(races);
        return job->engine.finalize(name, world);
    }
    return races->next.finalize(name, world);
}

#define OSC__SET_LISTENER(entry, serialised, handle, parameters, arguments)                        \
    if (!osc__is_spelled(#entry, OSC__DEAF_CALLS))                                                 \
        engine->entry = osc__listen_to_##entry;

/* clang-format off */
#define OSC__KNOWN_CALLS(X) \
    X(finalize) X(barrier) X(allreduce) X(note_message) X(win_make) X(win_free) X(win_attach) \
    X(win_query) X(fence) X(complete) X(wait) X(test) X(lock) X(unlock) X(unlock_all) X(flush) \
    X(flush_all) X(sync) X(operate) X(request_test) X(request_wait_any) X(notify) X(wait_until) \
    X(post)
#define OSC__SET_KNOWN(entry) engine->entry = osc__races_##entry;

static inline void osc__wrap_for_races(osc__engine *engine)
{
    OSC__CALLS(OSC__SET_LISTENER)
    OSC__KNOWN_CALLS(OSC__SET_KNOWN)
}

/* clang-format on */

/* Collective. False if some rank has no memory for it. */
OSC__COLD bool osc__add_race_checker(osc__job *job)
{
    osc_team *world = job->teams->world;
    osc__races *races = (osc__races *)calloc(1, sizeof *races);
    double *written = (double *)calloc((size_t)world->group.size, sizeof(double));

    if (!osc__all_agree(world, races != NULL && written != NULL) || races == NULL) {
        free(races);
        free(written);
        return false;
    }
    races->next = job->engine;
    races->job = job;
    races->clock = osc__clock_measure(world);
    races->has_threads = !osc__all_agree(world, !job->settings.options.threads);
    races->hears_unseen = job->settings.options.bootstrap != NULL;
    races->written = written;
    races->most_logged = osc__most_logged(world->group.size);
    pthread_mutex_init(&races->lock, NULL);
    osc__list_init(&races->windows);
    /* Now, so that a handler of the program's that ends the job runs before it. */
    (void)osc__add_exit_handler(osc__fail_at_exit, races, races);
    job->races = races;
    osc__wrap_for_races(&job->engine);
    return true;
}

#endif
