/* osc/impl/diagnosis/races/loans.h: the buffers that a program has lent to operations, and may not
 * change until those complete. All of this needs the checker's lock. */
#ifndef OSC_IMPL_DIAGNOSIS_RACES_LOANS_H
#define OSC_IMPL_DIAGNOSIS_RACES_LOANS_H

#include "osc/impl/diagnosis/marks.h"
#include "osc/impl/diagnosis/races/report.h"

enum { OSC__MOST_LOANS = 4096, OSC__MOST_BLOCKS_LENT = 256 /* by one buffer */ };

typedef struct osc__loan {
    const char *start;
    size_t bytes;
    uint32_t digest;
    bool is_result;
    bool is_announced; /* the target may see that it has arrived, and say so */
    int target;        /* in the world */
    const osc_win *win;
    const osc_request *request;
    osc__site_id site;
} osc__loan;

/* Bytes that were never set are as good as any. */
OSC__ONE_COPY uint32_t osc__digest(const char *start, size_t bytes)
{
    uint64_t digest = 0, word = 0;
    size_t done = 0;

    for (; bytes - done >= sizeof word; done += sizeof word) {
        memcpy(&word, start + done, sizeof word);
        digest = (digest ^ digest >> 29 ^ word) * 0x9e3779b97f4a7c15;
    }
    memcpy(&word, start + done, bytes - done);
    digest = osc__mix(digest, word);
    OSC__TELL_VALGRIND(DEFINED, &digest, sizeof digest);
    return (uint32_t)digest;
}

/* A dynamic window may have any memory. */
static inline bool osc__win_overlaps(osc_win *win, const void *start, size_t bytes)
{
    return osc__overlap((uintptr_t)win->core->base, osc__target_of(win, win->group.rank)->bytes,
                        (uintptr_t)start, bytes);
}

static inline bool osc__is_in_a_window(osc__races *races, const osc__loan *loan)
{
    OSC__FOR_EACH (link, &races->windows)
        if (osc__win_overlaps(osc__watched_at(link)->win, loan->start, loan->bytes))
            return true;
    return false;
}

OSC__COLD void osc__report_loan(const osc__races *races, const osc__loan *loan, const char *misuse)
{
    osc__cause bytes;

    osc__explain(&bytes, "the %zu bytes at %p, a local buffer of an operation on rank %d",
                 loan->bytes, (const void *)loan->start, loan->target);
    osc__print_race(
        races, osc__win_label(loan->win).text, bytes.text,
        osc__describe_deed(races, loan->site,
                           loan->is_result ? "has them as its result" : "has them as its source")
            .text,
        misuse,
        "osc_flush_local, a wait for the request, or the end of the epoch, before the buffer is "
        "used again");
}

/* Another rank that has seen an announced source arrive may overwrite it, if it can reach it. */
static inline void osc__check_loan(osc__races *races, const osc__loan *loan)
{
    osc__cause misuse;

    if (osc__digest(loan->start, loan->bytes) == loan->digest ||
        (loan->is_announced && osc__is_in_a_window(races, loan)) ||
        !osc__count_race(races, osc__pair_of_sites(loan->site, loan->site)))
        return;
    osc__explain(&misuse, "rank %d: they were changed before the operation was complete",
                 races->job->transport.rank);
    osc__report_loan(races, loan, misuse.text);
}

/* The last loan takes its place. */
static inline void osc__end_loan(osc__races *races, osc__loan *loan)
{
    if (loan->is_result)
        osc__allow_bytes(loan->start, loan->bytes);
    osc__check_loan(races, loan);
    races->results -= loan->is_result;
    races->announced_loans -= loan->is_announced;
    *loan = ((osc__loan *)races->loans.items)[--races->loans.count];
}

/* True if there were any. */
static inline bool osc__end_loans(osc__races *races, osc__scope scope)
{
    osc__loan *loans = (osc__loan *)races->loans.items;
    const size_t count = races->loans.count;

    for (size_t i = count; i-- > 0;)
        if (osc__scope_covers(scope, loans[i].win, loans[i].target, loans[i].request))
            osc__end_loan(races, &loans[i]);
    return races->loans.count < count;
}

/* For a rank that is about to hear from others. */
static inline void osc__end_announced_loans(osc__races *races)
{
    osc__loan *loans = (osc__loan *)races->loans.items;

    for (size_t i = races->loans.count; i-- > 0 && races->announced_loans > 0;)
        if (loans[i].is_announced)
            osc__end_loan(races, &loans[i]);
}

static inline void osc__announce_loans(osc__races *races, osc__scope scope)
{
    osc__loan *loans = (osc__loan *)races->loans.items;

    for (osc__loan *loan = loans; loan != NULL && loan < loans + races->loans.count; loan++) {
        if (!loan->is_result && !loan->is_announced &&
            osc__scope_covers(scope, loan->win, loan->target, NULL)) {
            loan->is_announced = true;
            races->announced_loans++;
        }
    }
}

/* Ends, and reports, the loans that stand in the way of a new one. */
static inline void osc__clear_way_for_loan(osc__races *races, const osc__loan *wanted)
{
    osc__loan *loans = (osc__loan *)races->loans.items;

    for (size_t i = wanted->is_result || races->results > 0 ? races->loans.count : 0; i-- > 0;) {
        if (!osc__overlap((uintptr_t)loans[i].start, loans[i].bytes, (uintptr_t)wanted->start,
                          wanted->bytes) ||
            (!loans[i].is_result && !wanted->is_result))
            continue;
        if (osc__count_race(races, osc__pair_of_sites(loans[i].site, wanted->site)))
            osc__report_loan(races, &loans[i],
                             osc__describe_deed(races, wanted->site,
                                                wanted->is_result
                                                    ? "has them as its result too soon"
                                                    : "has them as its source too soon")
                                 .text);
        osc__end_loan(races, &loans[i]);
    }
}

/* A result has arrived by now. */
static inline void osc__begin_loan(osc__races *races, const osc__loan *wanted)
{
    osc__loan *loan =
        races->loans.count < OSC__MOST_LOANS ? OSC__ARRAY_ADD(&races->loans, osc__loan) : NULL;

    if (loan == NULL)
        return;
    *loan = *wanted;
    loan->digest = osc__digest(loan->start, loan->bytes);
    loan->is_announced &= !loan->is_result;
    races->results += loan->is_result;
    races->announced_loans += loan->is_announced;
    if (loan->is_result)
        osc__forbid_bytes(loan->start, loan->bytes);
}

typedef void (*osc__loan_step)(osc__races *, const osc__loan *);

static inline void osc__for_blocks_of(osc__races *races, osc__loan loan, osc__side side,
                                      size_t bytes, osc__loan_step step)
{
    osc__cursor cursor;

    osc__side_open(&cursor, side, 0);
    for (int block = 0; bytes > 0 && block < OSC__MOST_BLOCKS_LENT; block++, bytes -= loan.bytes) {
        loan.start = osc__next_block(&cursor, bytes, &loan.bytes);
        step(races, &loan);
    }
}

/* Takes `step` for each block of the operation's buffers, with `loan` as the pattern. */
static inline void osc__for_buffers_of(osc__races *races, const osc__plan *plan, osc__loan loan,
                                       osc__loan_step step)
{
    const osc__side expected = {(uintptr_t)plan->expected, NULL};

    osc__for_blocks_of(races, loan, plan->source, plan->source_bytes, step);
    osc__for_blocks_of(races, loan, expected, plan->action == OSC__COMPARE_SWAP ? plan->bytes : 0,
                       step);
    loan.is_result = true;
    osc__for_blocks_of(races, loan, plan->result,
                       osc__action_fetches(plan->action) ? plan->bytes : 0, step);
}

#endif
