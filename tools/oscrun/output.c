/* tools/oscrun/output.c: gives each rank's streams a pipe, a terminal or a file, and reads them. */
#define _GNU_SOURCE
#include "tools/oscrun/output.h"

#include "tools/oscrun/report.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

enum {
    READ_BYTES = 65536,
    LONGEST_LINE = 4 << 20,   /* a longer one goes on in pieces */
    PROMPT_MILLISECONDS = 100 /* of silence, after which a terminal shows an unfinished line */
};

typedef struct source {
    int descriptor; /* -1 when closed */
    int rank;
    sink *to;
    char *line; /* the unfinished one */
    size_t length;
} source;

static bool streams_are_one(void)
{
    struct stat out, err;

    return fstat(STDOUT_FILENO, &out) == 0 && fstat(STDERR_FILENO, &err) == 0 &&
           out.st_dev == err.st_dev && out.st_ino == err.st_ino;
}

static void make_directories(const char *path)
{
    char *part = allocate(strlen(path) + 1, 1);

    for (size_t length = 1; length <= strlen(path); length++)
        if (path[length] == '/' || path[length] == '\0')
            mkdir(memcpy(part, path, length), 0777); /* opening a file there reports any failure */
    free(part);
}

void relay_open(relay *output, const job_options *options)
{
    const size_t sources = (size_t)options->ranks * STREAMS;

    *output = (relay){.options = options, .events = epoll_create1(EPOLL_CLOEXEC)};
    if (output->events < 0)
        die("watch the ranks' output");
    if (options->output_dir != NULL)
        make_directories(options->output_dir);
    else if (options->ranks > 1 || options->tag_output)
        output->sink_count = streams_are_one() ? 1 : STREAMS;
    for (int stream = 0; stream < STREAMS; stream++)
        output->sinks[stream] = sink_on(STDOUT_FILENO + stream, options->tag_output);
    output->sources = allocate(sources, sizeof(source));
    for (size_t i = 0; i < sources; i++)
        output->sources[i] =
            (source){.descriptor = -1, .rank = (int)i / STREAMS, .to = &output->sinks[i % STREAMS]};
}

static int create_file(const char *directory, int rank, const char *ending)
{
    char *path;

    if (asprintf(&path, "%s/%d.%s", directory, rank, ending) < 0)
        die("allocate memory");
    const int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
    if (file < 0) {
        report("cannot write '%s': %s", path, strerror(errno));
        exit(EXIT_FAILURE);
    }
    free(path);
    return file;
}

/* With a pipe in a terminal's place, stdio would hold the ranks' lines back. */
static bool open_terminal(int like, int ends[2])
{
    struct termios mode;

    if (tcgetattr(like, &mode) != 0)
        return false;
    mode.c_oflag &= ~(tcflag_t)OPOST;
    ends[0] = posix_openpt(O_RDWR | O_NOCTTY);
    if (ends[0] < 0)
        return false;
    ends[1] = unlockpt(ends[0]) == 0 ? ioctl(ends[0], TIOCGPTPEER, O_RDWR | O_NOCTTY) : -1;
    if (ends[1] < 0)
        close(ends[0]);
    else
        tcsetattr(ends[1], TCSANOW, &mode);
    return ends[1] >= 0;
}

/* Returns the rank's end. */
static int open_source(const relay *output, source *from)
{
    struct epoll_event event = {.events = EPOLLIN | EPOLLONESHOT, .data.ptr = from};
    int ends[2];

    if ((!open_terminal(from->to->descriptor, ends) && pipe(ends) != 0) ||
        fcntl(ends[0], F_SETFL, O_NONBLOCK) != 0 || fcntl(ends[0], F_SETFD, FD_CLOEXEC) != 0 ||
        fcntl(ends[1], F_SETFD, FD_CLOEXEC) != 0 ||
        epoll_ctl(output->events, EPOLL_CTL_ADD, ends[0], &event) != 0)
        die("open a pipe for a rank's output");
    from->descriptor = ends[0];
    return ends[1];
}

void relay_connect(relay *output, int rank, int streams[STREAMS])
{
    const char *directory = output->options->output_dir;

    for (int stream = 0; stream < STREAMS; stream++) {
        if (directory != NULL)
            streams[stream] = create_file(directory, rank, stream == 0 ? "out" : "err");
        else if (stream < output->sink_count)
            streams[stream] = open_source(output, &output->sources[rank * STREAMS + stream]);
        else if (output->sink_count == 0)
            streams[stream] = -1;
        else if ((streams[stream] = fcntl(streams[0], F_DUPFD_CLOEXEC, 0)) < 0)
            die("open a pipe for a rank's output");
    }
}

static void pass_on_line(source *from)
{
    sink_write(from->to, from->rank, from->line, from->length);
    free(from->line);
    from->line = NULL;
    from->length = 0;
}

static void keep(source *from, const char *text, size_t bytes)
{
    if (bytes == 0)
        return;
    char *line = realloc(from->line, from->length + bytes);
    if (line == NULL)
        die("allocate memory");
    from->line = line;
    memcpy(line + from->length, text, bytes);
    from->length += bytes;
    if (from->length >= LONGEST_LINE)
        pass_on_line(from);
}

static void close_source(source *from)
{
    pass_on_line(from);
    if (from->descriptor >= 0)
        close(from->descriptor);
    from->descriptor = -1;
}

/* False if there was nothing to read. A terminal ends with EIO. */
static bool read_source(source *from)
{
    char text[READ_BYTES];
    const ssize_t bytes = from->descriptor >= 0 ? read(from->descriptor, text, sizeof text) : 0;

    if (bytes == 0 || (bytes < 0 && errno != EAGAIN))
        close_source(from);
    if (bytes <= 0)
        return false;
    const char *newline = memrchr(text, '\n', (size_t)bytes);
    const size_t whole = newline != NULL ? (size_t)(newline + 1 - text) : 0;
    if (whole > 0)
        pass_on_line(from);
    sink_write(from->to, from->rank, text, whole);
    keep(from, text + whole, (size_t)bytes - whole);
    return true;
}

int relay_patience(const relay *output)
{
    return output->has_prompts ? PROMPT_MILLISECONDS : -1;
}

static void show_prompts(relay *output)
{
    for (int i = 0; output->has_prompts && i < output->options->ranks * STREAMS; i++)
        if (output->sources[i].to->is_terminal)
            pass_on_line(&output->sources[i]);
    output->has_prompts = false;
}

/* Sources that are armed one shot at a time are served in the order in which the ranks wrote. */
void relay_serve(relay *output)
{
    struct epoll_event events[64];
    const int count = epoll_wait(output->events, events, sizeof events / sizeof *events, 0);

    if (count == 0)
        show_prompts(output);
    for (int i = 0; i < count; i++) {
        source *from = events[i].data.ptr;

        read_source(from);
        output->has_prompts |= from->length > 0 && from->to->is_terminal;
        events[i].events = EPOLLIN | EPOLLONESHOT;
        if (from->descriptor >= 0)
            epoll_ctl(output->events, EPOLL_CTL_MOD, from->descriptor, &events[i]);
    }
}

/* A child of the rank's may write for ever, so this stops after more than a pipe can hold. */
void relay_drain(relay *output, int rank)
{
    for (int stream = 0; stream < STREAMS; stream++) {
        source *from = &output->sources[rank * STREAMS + stream];

        for (int reads = 0; reads < 64 && read_source(from); reads++)
            continue;
        pass_on_line(from);
    }
}

void relay_make_way(relay *output)
{
    sink_end_line(&output->sinks[output->sink_count == 1 ? 0 : 1]);
}

void relay_hurry(relay *output)
{
    output->sinks[0].is_impatient = output->sinks[1].is_impatient = true;
}

bool relay_close(relay *output)
{
    for (int rank = 0; rank < output->options->ranks; rank++)
        relay_drain(output, rank);
    for (int i = 0; i < output->options->ranks * STREAMS; i++)
        close_source(&output->sources[i]);
    free(output->sources);
    close(output->events);
    return !output->sinks[0].has_failed && !output->sinks[1].has_failed;
}
