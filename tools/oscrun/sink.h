/* tools/oscrun/sink.h: one of oscrun's own standard streams, which the ranks share. */
#ifndef TOOLS_OSCRUN_SINK_H
#define TOOLS_OSCRUN_SINK_H

#include <stdbool.h>
#include <stddef.h>

typedef struct sink {
    int descriptor;
    bool is_terminal, tags_lines;
    bool is_impatient; /* the job is ending, and does not wait for a reader */
    bool has_failed;
    int open_line; /* the rank whose line is unfinished, or -1 */
} sink;

sink sink_on(int descriptor, bool tags_lines);

/* The text starts on a new line, unless it continues the same rank's. */
void sink_write(sink *to, int rank, const char *text, size_t bytes);

void sink_end_line(sink *to);

#endif
