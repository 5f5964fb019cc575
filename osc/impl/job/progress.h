/* osc/impl/job/progress.h: one turn of the engine, whoever gives it. Needs the job's lock. */
#ifndef OSC_IMPL_JOB_PROGRESS_H
#define OSC_IMPL_JOB_PROGRESS_H

#include "osc/impl/message/parking.h"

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
    if (OSC__UNLIKELY(job->sleepers > 0))
        osc__alarm_ring(job->alarm);
}

/* True if anything happened. */
static inline bool osc__job_poll(osc__job *job)
{
    bool worked = osc__transport_poll(&job->transport);

    if (OSC__UNLIKELY(job->stalled_count > 0))
        worked |= osc__resume_streams(job);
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
    OSC__FOR_EACH (link, &job->gathering)
        osc__channel_ship_gathered(OSC__ITEM(link, osc__channel, gathering_link));
}

/* Whether work is left that no arriving message will prompt. */
static inline bool osc__job_has_chores(const osc__job *job)
{
    return !osc__list_alone(&job->gathering) || !osc__list_alone(&job->transport.backlogged) ||
           job->transport.in_flight > 0 || job->transport.any_broken || job->stalled_count > 0;
}

#endif
