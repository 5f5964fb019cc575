/* tools/oscrun/spawn.c: a rank's descriptors, environment and CPU. */
#define _GNU_SOURCE
#include "tools/oscrun/spawn.h"

#include "tools/oscrun/process.h"
#include "tools/oscrun/report.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

enum { SPARE_DESCRIPTORS = 32, MAX_CPUS = 8192 };

void prepare_descriptors(int ranks)
{
    const rlim_t needed = 3 * (rlim_t)ranks + SPARE_DESCRIPTORS;
    struct rlimit limit;

    /* A closed standard stream would lend its number to a socket. */
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0)
            die("open /dev/null");
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= needed)
        return;
    limit.rlim_cur = limit.rlim_max; /* the ranks of so large a job need many too */
    if (limit.rlim_max < needed || setrlimit(RLIMIT_NOFILE, &limit) != 0) {
        report("%d ranks need %lu open files, but the hard limit (ulimit -Hn) is %lu", ranks,
               (unsigned long)needed, (unsigned long)limit.rlim_max);
        exit(EXIT_FAILURE);
    }
}

static bool bind_to_cpu(int rank)
{
    cpu_set_t cpus[MAX_CPUS / CPU_SETSIZE];

    if (sched_getaffinity(0, sizeof cpus, cpus) != 0)
        return false;
    int turn = rank % CPU_COUNT_S(sizeof cpus, cpus);
    for (size_t cpu = 0; cpu < MAX_CPUS; cpu++)
        if (CPU_ISSET_S(cpu, sizeof cpus, cpus) && turn-- != 0)
            CPU_CLR_S(cpu, sizeof cpus, cpus);
    return sched_setaffinity(0, sizeof cpus, cpus) == 0;
}

static bool export_number(const char *name, int value)
{
    char text[16];

    snprintf(text, sizeof text, "%d", value);
    return setenv(name, text, 1) == 0;
}

static bool give_up_input(void)
{
    close(STDIN_FILENO);
    return open("/dev/null", O_RDONLY) == STDIN_FILENO;
}

/* Returns only on failure, with errno set. */
static void become_rank(const job_options *options, rank_setup setup, int socket)
{
    const int rank = setup.rank;

    for (int stream = 0; stream < 2; stream++)
        if (setup.streams[stream] >= 0 && dup2(setup.streams[stream], STDOUT_FILENO + stream) < 0)
            return;
    if ((rank != 0 && !give_up_input()) || (options->bind && !bind_to_cpu(rank)))
        return;
    if (fcntl(socket, F_SETFD, 0) != 0 || !export_number("PMI_FD", socket) ||
        !export_number("PMI_RANK", rank) || !export_number("PMI_SIZE", options->ranks))
        return;
    sigprocmask(SIG_SETMASK, setup.mask, NULL);
    execvp(options->command[0], options->command);
}

/* The child sends errno down a pipe if it fails, and a successful exec just closes the pipe. */
static int fork_rank(const job_options *options, rank_setup setup, int socket, pid_t *pid)
{
    int verdict[2], error = 0;

    if (pipe2(verdict, O_CLOEXEC) != 0)
        return errno;
    const pid_t child = fork_dependent(SIGKILL);
    if (child == 0)
        become_rank(options, setup, socket);
    if (child <= 0)
        error = errno;
    if (child == 0)
        _exit(write(verdict[1], &error, sizeof error) > 0 ? STATUS_NOT_FOUND : EXIT_FAILURE);
    close(verdict[1]);
    if (child > 0 && read(verdict[0], &error, sizeof error) <= 0)
        *pid = child;
    close(verdict[0]);
    return error;
}

int spawn_rank(const job_options *options, rank_setup setup, pid_t *pid, int *socket)
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    const int error = fork_rank(options, setup, ends[1], pid);
    for (int stream = 0; stream < 2; stream++)
        if (setup.streams[stream] >= 0)
            close(setup.streams[stream]);
    close(ends[1]);
    if (error == 0)
        *socket = ends[0];
    else
        close(ends[0]);
    return error;
}
