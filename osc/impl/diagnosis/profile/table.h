/* osc/impl/diagnosis/profile/table.h: prints OSC_PROFILE's table. Windows of the same name count as
 * one. */
#ifndef OSC_IMPL_DIAGNOSIS_PROFILE_TABLE_H
#define OSC_IMPL_DIAGNOSIS_PROFILE_TABLE_H

#include "osc/impl/diagnosis/profile/state.h"
#include "osc/impl/diagnosis/profile/text.h"

enum { OSC__MOST_LINES = 40, OSC__PEERS_LISTED = 3 };

/* One rank's tally, on its way to rank 0. */
typedef struct osc__row {
    char window[64], call[40];
    int rank;
    bool is_collective;
    double calls, bytes, seconds, routes[OSC__ROUTES];
} osc__row;

/* The rows of one window and call, added up. */
typedef struct osc__line {
    osc__row sum;
    double least, most;
    int ranks, quickest, slowest;
} osc__line;

static inline void osc__add_row(osc__array *rows, const osc__win_profile *subject,
                                const osc__tally *tally, int rank)
{
    osc__row *row = OSC__ARRAY_ADD(rows, osc__row);

    if (row == NULL)
        return;
    memset(row, 0, sizeof *row);
    memcpy(row->window, subject->name, sizeof row->window);
    (void)snprintf(row->call, sizeof row->call, "%s", tally->call);
    row->rank = rank;
    row->is_collective = tally->is_collective;
    row->calls = tally->calls;
    row->bytes = tally->bytes;
    row->seconds = tally->seconds;
    memcpy(row->routes, tally->routes, sizeof row->routes);
}

OSC__COLD osc__array osc__rows_of(const osc__profiler *profiler)
{
    osc__array rows = {NULL, 0, 0};

    for (const osc__win_profile *subject = profiler->subjects;
         subject < profiler->subjects + profiler->subject_count; subject++)
        for (size_t i = 0; i < subject->tallies.count; i++)
            osc__add_row(&rows, subject, (const osc__tally *)subject->tallies.items + i,
                         profiler->job->transport.rank);
    return rows;
}

static inline int osc__compare_subjects(const osc__row *a, const osc__row *b)
{
    const int by_window = strcmp(a->window, b->window);

    return by_window != 0 ? by_window : strcmp(a->call, b->call);
}

static inline int osc__by_subject_and_rank(const void *first, const void *second)
{
    const osc__row *a = (const osc__row *)first, *b = (const osc__row *)second;
    const int by_subject = osc__compare_subjects(a, b);

    return by_subject != 0 ? by_subject : a->rank - b->rank;
}

static inline int osc__by_most_time(const void *first, const void *second)
{
    const osc__line *a = (const osc__line *)first, *b = (const osc__line *)second;

    return (a->most < b->most) - (a->most > b->most);
}

/* Adds the rows of one rank that begin at `row` to the line, and returns the row after them. */
static inline const osc__row *osc__add_rank(osc__line *line, const osc__row *row,
                                            const osc__row *end)
{
    const osc__row *first = row;
    double seconds = 0;

    for (; row < end && osc__by_subject_and_rank(row, first) == 0; row++) {
        seconds += row->seconds;
        line->sum.calls += row->calls;
        line->sum.bytes += row->bytes;
        for (int route = 0; route < OSC__ROUTES; route++)
            line->sum.routes[route] += row->routes[route];
    }
    line->sum.seconds += seconds;
    if (line->ranks == 0 || seconds < line->least) {
        line->least = seconds;
        line->quickest = first->rank;
    }
    if (line->ranks++ == 0 || seconds > line->most) {
        line->most = seconds;
        line->slowest = first->rank;
    }
    return row;
}

OSC__COLD osc__array osc__lines_of(osc__row *rows, size_t count)
{
    osc__array lines = {NULL, 0, 0};
    osc__line *line;

    qsort(rows, count, sizeof *rows, osc__by_subject_and_rank);
    for (const osc__row *row = rows;
         row < rows + count && (line = OSC__ARRAY_ADD(&lines, osc__line)) != NULL;) {
        memset(line, 0, sizeof *line);
        memcpy(&line->sum, row, offsetof(osc__row, calls));
        while (row < rows + count && osc__compare_subjects(row, &line->sum) == 0)
            row = osc__add_rank(line, row, rows + count);
    }
    if (lines.count > 0)
        qsort(lines.items, lines.count, sizeof *line, osc__by_most_time);
    return lines;
}

static inline void osc__add_line(osc__array *text, const osc__line *line, int width)
{
    const osc__row *sum = &line->sum;

    osc__add_text(text, "%-*s %-22s %10.0f %12.0f %5d %9.6f %9.6f %9.6f %7d", width,
                  *sum->window != '\0' ? sum->window : "-", sum->call, sum->calls, sum->bytes,
                  line->ranks, line->least, sum->seconds / line->ranks, line->most, line->slowest);
    for (unsigned route = 0; route < OSC__ROUTES; route++)
        if (sum->routes[route] > 0)
            osc__add_text(text, " %s %.0f%%", osc__route_name(route),
                          100 * sum->routes[route] / sum->calls);
    osc__add_text(text, "\n");
}

/* In a collective call the others wait for the rank that comes last, which is there least long. */
static inline void osc__add_peers(osc__array *text, const osc__line *lines, size_t count,
                                  double *waited, int ranks)
{
    for (const osc__line *line = lines; line < lines + count; line++)
        if (line->sum.is_collective)
            waited[line->quickest] += line->sum.seconds - line->ranks * line->least;
    for (int listed = 0; listed < OSC__PEERS_LISTED; listed++) {
        int most = 0;

        for (int rank = 1; rank < ranks; rank++)
            most = waited[rank] > waited[most] ? rank : most;
        if (waited[most] <= 0 && listed > 0)
            break;
        if (waited[most] <= 0)
            return;
        osc__add_text(text, "%s rank %d (%.6f s)", listed == 0 ? "most waited for:" : ",", most,
                      waited[most]);
        waited[most] = 0;
    }
    osc__add_text(text, "\n");
}

OSC__COLD void osc__print_table(const osc__profiler *profiler, osc__row *rows, size_t count,
                                double seconds)
{
    const int ranks = profiler->job->transport.size;
    osc__array all = osc__lines_of(rows, count), text = {NULL, 0, 0};
    const osc__line *lines = (const osc__line *)all.items;
    const size_t shown = osc__min(all.count, OSC__MOST_LINES);
    size_t width = strlen("window");

    for (size_t i = 0; i < shown; i++)
        width = osc__max(width, strlen(lines[i].sum.window));
    osc__add_text(&text,
                  "osc: profile of %d rank%s over %.3f s; calls and bytes are sums, and times are "
                  "seconds per rank\n",
                  ranks, ranks > 1 ? "s" : "", seconds);
    osc__add_text(&text, "%-*s %-22s %10s %12s %5s %9s %9s %9s %7s routes\n", (int)width, "window",
                  "call", "calls", "bytes", "ranks", "least", "mean", "most", "most on");
    for (size_t i = 0; i < shown; i++)
        osc__add_line(&text, &lines[i], (int)width);
    if (shown < all.count)
        osc__add_text(&text, "and %zu lines that took less\n", all.count - shown);
    if (shown > 0)
        osc__add_peers(&text, lines, all.count, profiler->waited, ranks);
    if (text.count > 0)
        (void)fwrite(text.items, 1, text.count, stderr);
    osc__array_clear(&text);
    osc__array_clear(&all);
}

/* Collective. */
OSC__COLD void osc__print_profile(const osc__profiler *profiler, osc_team *world)
{
    const double seconds = osc__now() - profiler->clock.when;
    osc__array mine = osc__rows_of(profiler);
    size_t bytes;
    osc__row *rows = (osc__row *)osc__gather(world, mine.items, mine.count * sizeof *rows, &bytes);

    (void)osc__quiet_allreduce(world, profiler->waited, profiler->waited, (size_t)world->group.size,
                               OSC_DOUBLE, OSC_SUM);
    if (world->group.rank == 0 && rows != NULL)
        osc__print_table(profiler, rows, bytes / sizeof *rows, seconds);
    else if (world->group.rank == 0)
        (void)fputs("osc: OSC_PROFILE: there is no profile, as the ranks did not all answer\n",
                    stderr);
    free(rows);
    osc__array_clear(&mine);
}

#endif
