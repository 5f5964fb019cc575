/* osc/impl/core/progress.h: one turn of the engine, whoever gives it. Needs the job's lock. */
#ifndef OSC_IMPL_CORE_PROGRESS_H
#define OSC_IMPL_CORE_PROGRESS_H

#include "osc/impl/core/window.h"

#include <sys/eventfd.h>

static inline void osc__alarm_ring(int alarm)
{
    (void)eventfd_write(alarm, 1);
}

static inline void osc__alarm_reset(int alarm)
{
    eventfd_t rings;

    (void)eventfd_read(alarm, &rings);
}

/* A sleeping call would not hear of what another thread has done for it. */
static inline void osc__wake_sleepers(const osc__job *job)
{
    if (OSC__UNLIKELY(job->waiting.sleepers > 0))
        osc__alarm_ring(job->waiting.alarm);
}

static inline void osc__task_init(osc__task *task, bool (*run)(osc__task *))
{
    osc__list_init(&task->link);
    task->run = run;
}

OSC__ONE_COPY bool osc__tasks_run(osc__list *tasks)
{
    bool moved = false;

    OSC__FOR_EACH (link, tasks) {
        osc__task *task = OSC__ITEM(link, osc__task, link);

        moved |= task->run(task);
    }
    return moved;
}

/* Has every poll run `task`, or no longer. */
static inline void osc__job_set_retry(osc__job *job, osc__task *task, bool is_wanted)
{
    if (is_wanted == !osc__list_alone(&task->link))
        return;
    OSC__POKE(job->retry_count, job->retry_count + (is_wanted ? 1 : -1));
    if (is_wanted)
        osc__list_append(&job->retries, &task->link);
    else
        osc__list_remove(&task->link);
}

static inline bool osc__job_retry(osc__job *job)
{
    return osc__tasks_run(&job->retries);
}

/* True if anything happened. */
OSC__ONE_COPY bool osc__job_poll(osc__job *job)
{
    bool worked = osc__transport_poll(&job->transport);

    if (OSC__UNLIKELY(job->retry_count > 0))
        worked |= osc__job_retry(job);
    if (worked)
        osc__wake_sleepers(job);
    return worked;
}

enum { OSC__CATCH_UP_POLLS = 128 };

/* Polls everything until nothing happens, or for long enough. Returns how many polls did work. */
OSC__ONE_COPY int osc__job_catch_up(osc__job *job)
{
    int polls = 0;

    for (; polls < OSC__CATCH_UP_POLLS; polls++) {
        osc__transport_poll_all_next(&job->transport);
        if (!osc__job_poll(job))
            break;
    }
    return polls;
}

static inline void osc__send_gathered(osc__job *job)
{
    if (!osc__list_alone(&job->gathering))
        (void)osc__tasks_run(&job->gathering);
}

/* Whether work is left that no arriving message will prompt. */
static inline bool osc__job_has_chores(const osc__job *job)
{
    return !osc__list_alone(&job->gathering) || !osc__list_alone(&job->transport.backlogged) ||
           job->transport.in_flight > 0 || job->transport.any_broken || job->retry_count > 0 ||
           job->gates.lends_worker;
}

#endif
