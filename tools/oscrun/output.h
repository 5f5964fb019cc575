/* tools/oscrun/output.h: passes on what the ranks print, in whole lines. */
#ifndef TOOLS_OSCRUN_OUTPUT_H
#define TOOLS_OSCRUN_OUTPUT_H

#include "tools/oscrun/options.h"
#include "tools/oscrun/sink.h"

enum { STREAMS = 2 }; /* standard output and error */

typedef struct relay {
    const job_options *options;
    sink sinks[STREAMS];
    int sink_count; /* 1 if the streams go to one place; 0 if the ranks write for themselves */
    struct source *sources; /* STREAMS for each rank */
    int events;             /* readable when relay_serve has work */
    bool has_prompts;
} relay;

void relay_open(relay *output, const job_options *options);

/* Gives the descriptors that `rank` is to write to, which the caller closes; -1 for one that it
 * inherits. Exits on failure. */
void relay_connect(relay *output, int rank, int streams[STREAMS]);

/* How many milliseconds relay_serve may be left uncalled, as for poll(). */
int relay_patience(const relay *output);

void relay_serve(relay *output);

/* Passes on all that `rank` has written so far, even an unfinished line. */
void relay_drain(relay *output, int rank);

/* Ends the line that a rank has left unfinished on standard error, for a message of oscrun's. */
void relay_make_way(relay *output);

/* From now on, output that nobody reads is dropped. */
void relay_hurry(relay *output);

/* False if output was lost. */
bool relay_close(relay *output);

#endif
