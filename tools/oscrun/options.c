/* tools/oscrun/options.c: the command line. */
#include "tools/oscrun/options.h"

#include "tools/oscrun/report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_RANKS = 4096 };

static const char usage[] = "usage: oscrun -n RANKS [OPTIONS] PROGRAM [ARGUMENTS]\n";

__attribute__((noreturn)) static void help(void)
{
    printf("%s\n"
           "Runs RANKS copies of PROGRAM on this machine, and introduces them through PMI-1.\n\n"
           "  -n, -np RANKS     how many, from 1 to %d\n"
           "  --bind            pin each rank to one of the CPUs that oscrun may use, in turn\n"
           "  --keep-going      when a rank fails, let the others run on\n"
           "  --tag-output      start each line of output with [RANK]\n"
           "  --output-dir DIR  send output to DIR/RANK.out and DIR/RANK.err instead\n"
           "  -h, --help        show this text\n\n"
           "Rank 0 gets standard input. Lines of output, of up to 4 MiB, stay whole. The exit\n"
           "status is that of the first rank to fail, or 128 plus the signal that killed it.\n"
           "To end a job, oscrun sends SIGTERM and, a second later, SIGKILL. Processes that the\n"
           "ranks started end with the job.\n",
           usage, MAX_RANKS);
    exit(EXIT_SUCCESS);
}

__attribute__((noreturn)) static void refuse(void)
{
    fputs(usage, stderr);
    exit(STATUS_USAGE);
}

static int parse_ranks(const char *text)
{
    char *end;
    long ranks = strtol(text, &end, 10);

    if (end[strspn(end, " \t")] != '\0' || ranks < 1 || ranks > MAX_RANKS) {
        report("-n needs a number of ranks from 1 to %d, not '%s'", MAX_RANKS, text);
        refuse();
    }
    return (int)ranks;
}

static const char *parse_directory(const char *text)
{
    if (*text == '\0') {
        report("--output-dir needs a directory");
        refuse();
    }
    return text;
}

static bool is(const char *argument, const char *option)
{
    return strcmp(argument, option) == 0;
}

job_options parse_options(int argc, char **argv)
{
    job_options options = {0};
    int next = 1;

    while (next < argc && argv[next][0] == '-') {
        const char *argument = argv[next++];

        if (is(argument, "--"))
            break;
        if (is(argument, "-h") || is(argument, "--help")) {
            help();
        } else if (is(argument, "--bind")) {
            options.bind = true;
        } else if (is(argument, "--keep-going")) {
            options.keep_going = true;
        } else if (is(argument, "--tag-output")) {
            options.tag_output = true;
        } else if (is(argument, "--output-dir")) {
            options.output_dir = parse_directory(next < argc ? argv[next++] : "");
        } else if (strncmp(argument, "--output-dir=", strlen("--output-dir=")) == 0) {
            options.output_dir = parse_directory(strchr(argument, '=') + 1);
        } else if (is(argument, "-n") || is(argument, "-np")) {
            options.ranks = parse_ranks(next < argc ? argv[next++] : "");
        } else if (argument[1] == 'n') {
            options.ranks = parse_ranks(argument + 2);
        } else {
            report("unknown option '%s'", argument);
            refuse();
        }
    }
    if (options.ranks == 0 || next == argc) {
        report("%s", options.ranks == 0 ? "say how many ranks to run, with -n before the program"
                                        : "name a program to run");
        refuse();
    }
    options.command = argv + next;
    return options;
}
