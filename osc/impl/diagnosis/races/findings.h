/* osc/impl/diagnosis/races/findings.h: reports what targets have found. That takes the whole
 * meeting, since only an origin can say where it made a call. */
#ifndef OSC_IMPL_DIAGNOSIS_RACES_FINDINGS_H
#define OSC_IMPL_DIAGNOSIS_RACES_FINDINGS_H

#include "osc/impl/diagnosis/races/conflicts.h"

OSC__COLD osc__cause osc__describe_party(osc__races *races, osc_team *team, osc__party party)
{
    const bool writes = (party.flags & OSC__WRITES) != 0;
    osc__cause line = {""}, deed;

    osc__explain(&deed, "%s them%s%s",
                 !writes              ? "reads"
                 : party.element != 0 ? "updates"
                                      : "writes",
                 party.element != 0 ? " as " : "",
                 party.element != 0 ? osc__element_name(party.element) : "");
    if (party.rank == team->group.rank) {
        (void)osc__races_hold(races->job);
        line = osc__describe_deed(races, party.site, deed.text);
        osc__races_let_go(races);
    }
    (void)osc__quiet_broadcast(team, party.rank, &line, sizeof line);
    return line;
}

OSC__COLD osc__cause osc__describe_lack(osc__lack lack, int first, int second)
{
    osc__cause line;

    if (lack == OSC__LACKS_FLUSH)
        osc__explain(&line, "osc_flush between the two");
    else if (lack == OSC__LACKS_SAME_ELEMENTS)
        osc__explain(
            &line,
            "agreement on the elements' type and place, without which accumulates are not atomic");
    else if (lack == OSC__LACKS_FENCE)
        osc__explain(&line, "an osc_fence between the two, which are in one epoch");
    else if (lack == OSC__LACKS_EXPOSURE)
        osc__explain(&line, "the target's osc_wait and next osc_post between the two");
    else if (lack == OSC__LACKS_COMPLETION)
        osc__explain(&line,
                     "osc_flush or osc_unlock on rank %d, before it synchronises with rank %d",
                     first, second);
    else
        osc__explain(&line,
                     "an exclusive lock round each; or that rank %d completes its operation and "
                     "then synchronises with rank %d",
                     first, second);
    return line;
}

OSC__COLD void osc__report_finding(osc__races *races, osc_team *team, int finder,
                                   const osc__finding *finding)
{
    const int *members = team->group.members;
    const osc__cause first = osc__describe_party(races, team, finding->first);
    osc__cause second, bytes;

    if (finding->second_is_store)
        osc__explain(&second, "rank %d: the program stores to them", members[finder]);
    else
        second = osc__describe_party(races, team, finding->second);
    osc__explain(&bytes, "bytes %zu..%zu of rank %d", (size_t)finding->start, (size_t)finding->end,
                 members[finder]);
    (void)osc__races_hold(races->job);
    (void)osc__count_race(races, osc__pair_of_sites(finding->first.site, finding->second.site));
    if (finder == team->group.rank)
        osc__print_race(races, finding->window.text, bytes.text, first.text, second.text,
                        osc__describe_lack(finding->lack, members[finding->first.rank],
                                           members[finding->second.rank])
                            .text);
    osc__races_let_go(races);
}

/* Drops the findings that another rank has reported meanwhile. */
static inline bool osc__has_news(osc__search *search, size_t *next)
{
    const osc__races *races = osc__races_hold(search->races->job);

    while (*next < search->count &&
           !osc__is_news(races, osc__pair_of_sites(search->findings[*next].first.site,
                                                   search->findings[*next].second.site)))
        ++*next;
    osc__races_let_go(search->races);
    return *next < search->count;
}

/* Collective, and no rank returns before all have called it. */
static inline void osc__report_findings(osc__search *search, osc_team *team)
{
    for (size_t next = 0;;) {
        double last = osc__has_news(search, &next) ? team->group.rank : -1;
        osc__finding finding;

        if (!osc__find_maxima(team, &last, 1) || last < 0)
            return;
        const int finder = (int)last;
        if (finder == team->group.rank)
            finding = search->findings[next++];
        if (!osc__quiet_broadcast(team, finder, &finding, sizeof finding))
            return;
        osc__report_finding(search->races, team, finder, &finding);
    }
}

#endif
