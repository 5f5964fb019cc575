/* benchmarks/main.c: the benchmark program's command line. */
#include "benchmarks/bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_WRONG = 1, EXIT_USAGE = 2, MAX_SCALE = 100, MAX_SECONDS = 600 };

bench_settings settings = {.scale = 1};
double start_up_seconds;

static const command *const commands[] = {
    &sizes_command,     &scenarios_command, &apps_command,
    &irregular_command, &pingpong_command,  &collectives_command,
#ifndef BENCH_MPI
    &progress_command,
#endif
};

static void print_usage(FILE *to)
{
    fprintf(to,
            "usage: oscrun -n RANKS osc_bench COMMAND [OPTION...] [CASE...]\n"
            "  --window allocate|create  the library's memory (default), or the program's own\n"
            "  --scale N                 the size of an application's data, 1 (default) to %d\n"
            "  --seconds S               the time to spend on each figure, up to %d\n"
            "UCX_TLS selects the transport. OSC_USE_MAPPING=never OSC_USE_RDMA=always forces the\n"
            "rdma route.\n",
            MAX_SCALE, MAX_SECONDS);
    for (size_t i = 0; i < LENGTH(commands); i++) {
        fprintf(to, "\n%s: %s\n ", commands[i]->name, commands[i]->summary);
        for (size_t k = 0; commands[i]->case_name(k) != NULL; k++)
            fprintf(to, "%s %s", k > 0 && k % 8 == 0 ? "\n " : "", commands[i]->case_name(k));
        fputc('\n', to);
    }
}

static int refuse(const char *problem, const char *word)
{
    if (me == 0) {
        fprintf(stderr, "%s: %s\n\n", problem, word);
        print_usage(stderr);
    }
    return EXIT_USAGE;
}

static bool set_option(const char *option, const char *value)
{
    char *rest;
    const double number = strtod(value, &rest);
    const bool positive = *rest == '\0' && number > 0;

    if (strcmp(option, "--window") == 0) {
        settings.own_memory = strcmp(value, "create") == 0;
        return settings.own_memory || strcmp(value, "allocate") == 0;
    }
    if (strcmp(option, "--scale") == 0 && positive && number <= MAX_SCALE) {
        settings.scale = (size_t)number;
        return (double)settings.scale == number;
    }
    settings.seconds = number;
    return strcmp(option, "--seconds") == 0 && positive && number <= MAX_SECONDS;
}

static bool find_case(const command *c, const char *name, size_t *index)
{
    for (*index = 0; c->case_name(*index) != NULL; ++*index)
        if (strcmp(c->case_name(*index), name) == 0)
            return true;
    return false;
}

/* The comment line tells which case was running, should the job crash or hang. */
static bool run_case(const command *c, size_t index)
{
    if (me == 0)
        printf("# Case: %s\n", c->case_name(index));
    return c->run(index);
}

/* `words` ends with NULL, as argv does. */
static int run_command(const command *c, char **words)
{
    char **names = words; /* the words that are not options are gathered at the front */
    size_t name_count = 0, index;
    bool right = true;

    settings.seconds = c->default_seconds;
    for (; *words != NULL; words++) {
        if (find_case(c, *words, &index))
            names[name_count++] = *words;
        else if (**words != '-')
            return refuse("no such case", *words);
        else if (words[1] != NULL && set_option(words[0], words[1]))
            words++;
        else
            return refuse("unknown option, or a bad value for it", *words);
    }
    if (ranks < c->min_ranks || (c->two_ranks && ranks != 2))
        return refuse(c->two_ranks ? "needs exactly 2 ranks" : "needs 2 ranks or more", c->name);
    for (size_t i = 0; name_count == 0 && c->case_name(i) != NULL; i++)
        right &= run_case(c, i);
    for (size_t i = 0; i < name_count && find_case(c, names[i], &index); i++)
        right &= run_case(c, index);
    if (me == 0)
        puts("# Done");
    return right ? EXIT_SUCCESS : EXIT_WRONG;
}

static int dispatch(char **words)
{
    if (words[0] == NULL || strcmp(words[0], "--help") == 0) {
        if (me == 0)
            print_usage(stdout);
        return EXIT_SUCCESS;
    }
    for (size_t i = 0; i < LENGTH(commands); i++)
        if (strcmp(words[0], commands[i]->name) == 0)
            return run_command(commands[i], words + 1);
    return refuse("no such command", words[0]);
}

int main(int argc, char **argv)
{
    const double start = now();

    (void)argc;
    rma_start_job();
    start_up_seconds = now() - start;
    setvbuf(stdout, NULL, _IOLBF, BUFSIZ); /* a job that is cut short keeps its earlier figures */
    const int status = dispatch(argv + 1);
    rma_end_job();
    return status;
}
