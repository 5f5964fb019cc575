/* osc/impl/diagnosis/races/report.h: tells people of a race, and makes the process fail. */
#ifndef OSC_IMPL_DIAGNOSIS_RACES_REPORT_H
#define OSC_IMPL_DIAGNOSIS_RACES_REPORT_H

#include "osc/impl/diagnosis/races/state.h"
#include "osc/impl/diagnosis/symbols.h"

enum { OSC__RACE_EXIT_STATUS = 66 }; /* as ThreadSanitizer's */

/* glibc runs the remaining handlers, and ends with the last status given. `races` is a checker
 * that is still running, or NULL for one that has ended after a report. */
OSC__COLD void osc__fail_at_exit(void *races, int status)
{
    if (status == 0 && (races == NULL || ((const osc__races *)races)->reports > 0))
        exit(OSC__RACE_EXIT_STATUS);
}

static inline uint64_t osc__pair_of_sites(osc__site_id a, osc__site_id b)
{
    return (uint64_t)osc__min(a.hash, b.hash) << 32 | osc__max(a.hash, b.hash);
}

static inline bool osc__is_news(const osc__races *races, uint64_t pair)
{
    for (size_t i = 0; i < races->reports; i++)
        if (races->reported[i] == pair)
            return false;
    return races->reports < OSC__MOST_REPORTS;
}

/* Each pair of places in the program is reported once. False if this one has been. */
OSC__COLD bool osc__count_race(osc__races *races, uint64_t pair)
{
    if (!osc__is_news(races, pair))
        return false;
    races->reported[races->reports++] = pair;
    return true;
}

OSC__COLD void osc__print_race(const osc__races *races, const char *window, const char *bytes,
                               const char *first, const char *second, const char *missing)
{
    (void)fprintf(stderr, "osc: race: %s: %s\n  %s\n  %s\n  missing: %s\n%s", window, bytes, first,
                  second, missing,
                  races->reports == OSC__MOST_REPORTS ? "osc: further races are not reported\n"
                                                      : "");
}

/* "rank 0: osc_put at heat.c:31 in exchange writes them" */
OSC__COLD osc__cause osc__describe_deed(const osc__races *races, osc__site_id site,
                                        const char *deed)
{
    osc__cause line;

    osc__explain(&line, "rank %d: %s %s", races->job->transport.rank,
                 osc__describe_site(&races->sites, site).text, deed);
    return line;
}

#endif
