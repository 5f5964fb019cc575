/* osc/impl/diagnosis/races/operate.h: an operation under the race checker. It waits until the
 * operation has taken effect, and reads the target's bytes just before and after it. */
#ifndef OSC_IMPL_DIAGNOSIS_RACES_OPERATE_H
#define OSC_IMPL_DIAGNOSIS_RACES_OPERATE_H

#include "osc/impl/diagnosis/eager.h"
#include "osc/impl/diagnosis/races/log.h"

enum { OSC__MOST_BYTES_SEEN = 256 * 1024 };

/* The target's bytes, packed; all NULL if they were not read. */
typedef struct osc__sighting {
    char *before, *after;
    size_t bytes;
} osc__sighting;

/* Only the owner stores to a window that is neither dynamic nor shared. */
static inline osc__sighting osc__sighting_for(const osc_win *win, const osc__operation *operation,
                                              const osc__plan *plan)
{
    const size_t size = osc__layout_of(operation->remote.type)->size;
    osc__sighting sighting = {NULL, NULL, (plan->bytes + size - 1) / size * size};

    if (sighting.bytes <= OSC__MOST_BYTES_SEEN &&
        (win->core->flavour == OSC__ALLOCATED || win->core->flavour == OSC__CREATED))
        sighting.before = (char *)malloc(2 * sighting.bytes);
    if (sighting.before != NULL)
        sighting.after = sighting.before + (plan->source_bytes > 0 ? sighting.bytes : 0);
    return sighting;
}

/* Nothing waits here on the message route, so the three travel together, and a store can hardly
 * fall between them. */
OSC__ONE_COPY bool osc__look(osc_win *win, osc_remote_buffer remote, char *to, size_t bytes,
                             bool is_first)
{
    remote.notify = 0;
    remote.count = bytes / osc__layout_of(remote.type)->size;
    const osc__operation get = {OSC__GET, OSC_NO_OP, remote, {NULL, 0, NULL}, {to, bytes, OSC_BYTE},
                                NULL,     NULL};

    return (is_first || osc__quiet_flush(win, remote.rank, OSC__IN_ORDER)) &&
           osc__quiet_operate(win, &get) &&
           (!is_first || osc__quiet_flush(win, remote.rank, OSC__IN_ORDER));
}

static inline uint16_t osc__flags_of(const osc_win *win, const osc__plan *plan)
{
    const bool writes = plan->source_bytes > 0;

    return (uint16_t)((writes ? OSC__WRITES : 0) |
                      (osc__action_fetches(plan->action) ? OSC__FETCHES : 0) |
                      (writes && (plan->element != 0 || plan->bytes <= sizeof(uint64_t))
                           ? OSC__IS_FLAG
                           : 0) |
                      (win->access == OSC__FENCED ? OSC__UNDER_FENCE : 0) |
                      (win->access == OSC__STARTED ? OSC__UNDER_START : 0));
}

/* A get-accumulate may write fewer bytes than it reads. */
static inline void osc__log_blocks(osc__races *races, const osc_win *win, const osc__plan *plan,
                                   osc__access_record record, osc__sighting sighting)
{
    osc__cursor cursor;

    osc__side_open(&cursor, plan->remote, 0);
    for (size_t done = 0, bytes; done < plan->bytes; done += bytes) {
        const bool writes = done < plan->source_bytes;

        record.start = (uintptr_t)osc__next_block(
            &cursor, (writes ? plan->source_bytes : plan->bytes) - done, &bytes);
        record.end = record.start + bytes;
        if (!writes)
            record.flags &= (uint16_t) ~(OSC__WRITES | OSC__IS_FLAG);
        if (sighting.after != NULL) {
            record.flags |= OSC__HAS_VALUES;
            record.before = osc__digest(sighting.before + done, bytes);
            record.after = osc__digest(sighting.after + done, bytes);
        }
        if (!osc__log_access(races, win, &record))
            return;
    }
}

/* A notifying operation counts as complete. */
static inline osc__access_record osc__record_operation(osc__races *races, const osc_win *win,
                                                       const osc__plan *plan, double issued)
{
    const double now = osc__now();
    osc__access_record record;

    memset(&record, 0, sizeof record);
    record.target = win->group.members[plan->rank];
    record.window = win->members[plan->rank].window;
    record.element = (uint16_t)plan->element;
    record.flags = osc__flags_of(win, plan);
    if ((record.flags & (OSC__FETCHES | OSC__UNDER_START)) != 0)
        races->fetched = now;
    if ((record.flags & OSC__WRITES) != 0 && plan->rank != win->group.rank)
        races->written[record.target] = issued;
    record.issued = osc__earliest(&races->clock, issued);
    record.returned = osc__latest(&races->clock, now);
    record.heard = osc__time_in_phase(races, win, osc__last_heard(races, now));
    record.polled = osc__time_in_phase(races, win, races->polled);
    record.serial = ++races->serial;
    record.completed = plan->counter >= 0 ? record.issued : OSC__NOT_YET;
    record.completed_serial = UINT64_MAX;
    return record;
}

/* False if it moves nothing, or the engine is going to refuse it. */
static inline bool osc__plan_in_advance(osc_win *win, const osc__operation *operation,
                                        osc__plan *plan)
{
    osc__call call;

    if (!osc__group_has(&win->group, operation->remote.rank))
        return false;
    const osc_status status =
        osc__plan_operation(osc__enter(&call, win->job, "", true), win, operation, plan);
    (void)osc__leave(&call, OSC_OK);
    return status == OSC_OK && plan->bytes > 0;
}

static inline osc__loan osc__prepare_loans(const char *name, const osc_win *win,
                                           const osc__plan *plan)
{
    osc__races *races = osc__races_hold(win->job);
    osc__loan loan;

    memset(&loan, 0, sizeof loan);
    loan.is_announced = plan->counter >= 0 || (osc__flags_of(win, plan) & OSC__IS_FLAG) != 0;
    loan.target = win->group.members[plan->rank];
    loan.win = win;
    loan.site = osc__site_here(&races->sites, name);
    osc__for_buffers_of(races, plan, loan, osc__clear_way_for_loan);
    osc__races_let_go(races);
    return loan;
}

static inline void osc__keep_operation(const osc_win *win, const osc__plan *plan, osc__loan loan,
                                       osc__sighting sighting, double issued)
{
    osc__races *races = osc__races_hold(win->job);
    osc__access_record record = osc__record_operation(races, win, plan, issued);

    record.site = loan.site;
    record.request = loan.request;
    osc__log_blocks(races, win, plan, record, sighting);
    osc__for_buffers_of(races, plan, loan, osc__begin_loan);
    osc__races_let_go(races);
}

static inline osc_status osc__races_operate(const char *name, osc_win *win,
                                            const osc__operation *operation)
{
    const osc__engine *next = &win->job->races->next;
    osc__plan plan;

    if (win->core->races == NULL || !osc__plan_in_advance(win, operation, &plan))
        return next->operate(name, win, operation);
    osc__loan loan = osc__prepare_loans(name, win, &plan);
    osc__sighting sighting = osc__sighting_for(win, operation, &plan);
    bool has_seen = sighting.before != NULL &&
                    osc__look(win, operation->remote, sighting.before, sighting.bytes, true);
    const double issued = osc__now();
    const osc_status status = next->operate(name, win, operation);

    if (has_seen && status == OSC_OK && sighting.after != sighting.before)
        has_seen = osc__look(win, operation->remote, sighting.after, sighting.bytes, false);
    /* If this fails, a late reply may yet fill the sighting, so that is not freed. */
    if (!osc__finish_early(win, plan.rank, OSC__REMOTELY,
                           status == OSC_OK ? operation->request : NULL))
        return status; /* NOLINT(clang-analyzer-unix.Malloc) */
    sighting.after = has_seen ? sighting.after : NULL;
    loan.request = operation->request != NULL ? *operation->request : NULL;
    if (status == OSC_OK)
        osc__keep_operation(win, &plan, loan, sighting, issued);
    free(sighting.before);
    return status;
}

#endif
