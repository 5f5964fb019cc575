/* osc/impl/diagnosis/profile/trace.h: writes OSC_TRACE's file, in the Chrome trace format: a
 * process for each rank, and a complete event for each call. */
#ifndef OSC_IMPL_DIAGNOSIS_PROFILE_TRACE_H
#define OSC_IMPL_DIAGNOSIS_PROFILE_TRACE_H

#include "osc/impl/diagnosis/profile/state.h"
#include "osc/impl/diagnosis/profile/text.h"

#include <sys/file.h>

#ifdef __cplusplus
extern "C" {
#endif
extern int osc__fileno(FILE *file) __asm__("fileno");
#ifdef __cplusplus
}
#endif

OSC__COLD FILE *osc__open_trace(void)
{
    const char *text = getenv("OSC_TRACE");
    char path[4096];

    if (text == NULL) /* unset since the settings were read */
        return NULL;
    errno = ENAMETOOLONG;
    FILE *file =
        osc__read_path(text, "osc-trace.json", path, sizeof path) ? fopen(path, "we") : NULL;
    if (file == NULL)
        (void)fprintf(stderr, "osc: OSC_TRACE: cannot write \"%s\": %s; there will be no trace\n",
                      text, strerror(errno));
    return file;
}

/* Rank 0's clock was measured at both ends of the job, and has run evenly between them. */
typedef struct osc__timeline {
    osc__clock first, last;
    double origin; /* on that clock */
} osc__timeline;

static inline long long osc__nanoseconds_at(const osc__timeline *line, double local)
{
    const double part = (local - line->first.when) / (line->last.when - line->first.when);
    const double offset = line->first.offset + part * (line->last.offset - line->first.offset);

    return (long long)(osc__later(local + offset - line->origin, 0) * 1e9);
}

/* In microseconds; %f would follow the program's locale. */
#define OSC__MICROSECONDS "%lld.%03lld"

static inline void osc__add_event(osc__array *json, const osc__profiler *profiler,
                                  const osc__timeline *line, const osc__event *event)
{
    const long long began = osc__nanoseconds_at(line, event->began);
    const long long took = osc__nanoseconds_at(line, event->ended) - began;
    char window[6 * sizeof event->subject->name], peer[32] = "";

    osc__escape_json(event->subject->name, window);
    if (event->peer >= 0)
        (void)snprintf(peer, sizeof peer, ",\"peer\":%d", event->peer);
    osc__add_text(json,
                  ",\n{\"name\":\"%s\",\"ph\":\"X\",\"pid\":%d,\"tid\":%d,\"ts\":" OSC__MICROSECONDS
                  ",\"dur\":" OSC__MICROSECONDS ",\"args\":{%s%s%s\"bytes\":%zu%s}}",
                  event->call, profiler->job->transport.rank, event->thread, began / 1000,
                  began % 1000, took / 1000, took % 1000, *window != '\0' ? "\"window\":\"" : "",
                  window, *window != '\0' ? "\"," : "", event->bytes, peer);
}

OSC__COLD osc__array osc__track_of(const osc__profiler *profiler, const osc__timeline *line)
{
    const int rank = profiler->job->transport.rank;
    const long long cut = osc__nanoseconds_at(line, profiler->cut_at);
    osc__array json = {NULL, 0, 0};

    osc__add_text(&json,
                  "%s\n{\"name\":\"process_name\",\"ph\":\"M\",\"pid\":%d,\"tid\":0,\"args\":{"
                  "\"name\":\"rank %d\"}}",
                  rank > 0 ? "," : "", rank, rank);
    for (size_t i = 0; i < profiler->events.count; i++)
        osc__add_event(&json, profiler, line, (const osc__event *)profiler->events.items + i);
    if (profiler->cut_at > 0)
        osc__add_text(
            &json,
            ",\n{\"name\":\"trace cut after %zu "
            "calls\",\"ph\":\"i\",\"s\":\"p\",\"pid\":%d,\"tid\":0,\"ts\":" OSC__MICROSECONDS "}",
            profiler->events.count, rank, cut / 1000, cut % 1000);
    return json;
}

/* Closes the file. Another job may have written to it since it was opened, or be doing so. */
OSC__COLD void osc__write_tracks(FILE *file, const char *tracks, size_t bytes)
{
    (void)flock(osc__fileno(file), LOCK_EX);
    (void)osc__syscall(SYS_ftruncate, osc__fileno(file), 0L);
    const bool is_written = fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", file) >= 0 &&
                            fwrite(tracks, 1, bytes, file) == bytes && fputs("\n]}\n", file) >= 0;

    if (fclose(file) != 0 || !is_written)
        (void)fprintf(stderr, "osc: OSC_TRACE: cannot write the whole trace: %s\n",
                      strerror(errno));
}

/* Collective. If the tracks cannot be gathered, as after a death, rank 0 writes its own. */
OSC__COLD void osc__write_trace(const osc__profiler *profiler, osc_team *world)
{
    osc__timeline line = {profiler->clock, osc__clock_measure(world), profiler->clock.when};
    size_t bytes;

    (void)osc__quiet_broadcast(world, 0, &line.origin, sizeof line.origin);
    osc__array mine = osc__track_of(profiler, &line);
    char *all = (char *)osc__gather(world, mine.items, mine.count, &bytes);
    const bool is_whole = osc__all_agree(world, profiler->cut_at <= 0);
    if (profiler->trace != NULL) {
        osc__write_tracks(profiler->trace, all != NULL ? all : (const char *)mine.items,
                          all != NULL ? bytes : mine.count);
        if (all == NULL)
            (void)fputs(
                "osc: OSC_TRACE: the trace has only rank 0, as the others did not all answer\n",
                stderr);
        else if (!is_whole)
            (void)fprintf(stderr, "osc: OSC_TRACE: the trace was cut after %zu calls of a rank\n",
                          profiler->most_events);
    }
    free(all);
    osc__array_clear(&mine);
}

#endif
