/* tools/oscrun/sink.c: writes ranks' lines, and waits for a slow reader unless the job must end. */
#define _GNU_SOURCE
#include "tools/oscrun/sink.h"

#include "tools/oscrun/report.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { PATIENCE_MILLISECONDS = 200 };

sink sink_on(int descriptor, bool tags_lines)
{
    return (sink){.descriptor = descriptor,
                  .is_terminal = isatty(descriptor) != 0,
                  .tags_lines = tags_lines,
                  .open_line = -1};
}

static bool is_told_to_end(void)
{
    sigset_t pending;

    return sigpending(&pending) == 0 &&
           (sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM) ||
            sigismember(&pending, SIGHUP) || sigismember(&pending, SIGQUIT));
}

static bool await_room(const sink *to)
{
    struct pollfd room = {.fd = to->descriptor, .events = POLLOUT};

    while (poll(&room, 1, PATIENCE_MILLISECONDS) <= 0)
        if (to->is_impatient || is_told_to_end())
            return false;
    return true;
}

/* A pipe with any room takes PIPE_BUF bytes. One with no reader raises SIGPIPE, which ends the job.
 */
static void write_all(sink *to, const char *text, size_t bytes)
{
    while (bytes > 0 && !to->has_failed) {
        to->has_failed = !await_room(to);
        const ssize_t written =
            to->has_failed ? 0 : write(to->descriptor, text, bytes < PIPE_BUF ? bytes : PIPE_BUF);

        if (written >= 0) {
            text += written;
            bytes -= (size_t)written;
        } else if (errno != EAGAIN && errno != EINTR) {
            to->has_failed = true;
            if (errno != EPIPE)
                report("cannot write the ranks' output: %s", strerror(errno));
        }
    }
}

void sink_end_line(sink *to)
{
    if (to->open_line >= 0)
        write_all(to, "\n", 1);
    to->open_line = -1;
}

void sink_write(sink *to, int rank, const char *text, size_t bytes)
{
    if (bytes > 0 && to->open_line != rank)
        sink_end_line(to);
    for (size_t length; bytes > 0; text += length, bytes -= length) {
        const char *newline = to->tags_lines ? memchr(text, '\n', bytes) : NULL;
        char tag[16];

        length = newline != NULL ? (size_t)(newline + 1 - text) : bytes;
        if (to->tags_lines && to->open_line < 0)
            write_all(to, tag, (size_t)snprintf(tag, sizeof tag, "[%d] ", rank));
        write_all(to, text, length);
        to->open_line = text[length - 1] == '\n' ? -1 : rank;
    }
}
