/* tools/oscrun/job.c: the loop that serves the ranks, notices failures and ends the job. */
#define _GNU_SOURCE
#include "tools/oscrun/job.h"

#include "tools/oscrun/output.h"
#include "tools/oscrun/pmi.h"
#include "tools/oscrun/process.h"
#include "tools/oscrun/report.h"
#include "tools/oscrun/spawn.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum { GRACE_SECONDS = 1 }; /* from SIGTERM to SIGKILL */

typedef struct job_state {
    const job_options *options;
    pmi_server pmi;
    relay output;
    pid_t *pids; /* by rank; 0 when not running */
    int running;
    int signal_fd;
    struct pollfd *waits; /* one per rank, then signal_fd and the output */
    int status;           /* of the first failure */
    bool ending;
} job_state;

static void signal_ranks(const job_state *job, int number)
{
    for (int rank = 0; rank < job->options->ranks; rank++)
        if (job->pids[rank] > 0)
            kill(job->pids[rank], number);
}

static void record_status(job_state *job, int status)
{
    if (job->status == 0)
        job->status = status;
}

static void end_job(job_state *job, int status)
{
    if (job->ending)
        return;
    job->ending = true;
    record_status(job, status);
    signal_ranks(job, SIGTERM);
    signal_ranks(job, SIGCONT); /* a stopped rank cannot act on SIGTERM */
    alarm(GRACE_SECONDS);
}

static void serve(job_state *job, int rank)
{
    pmi_serve(&job->pmi, rank);
    if (job->pmi.aborted_by >= 0 && !job->ending) {
        relay_drain(&job->output, job->pmi.aborted_by);
        relay_make_way(&job->output);
        report("rank %d aborted the job with status %d", job->pmi.aborted_by,
               job->pmi.abort_status);
        end_job(job, job->pmi.abort_status);
    }
}

static void rank_failed(job_state *job, int rank, int wait_status)
{
    const char *sequel = "";

    relay_make_way(&job->output);
    if (job->running > 0)
        sequel = job->options->keep_going ? "; the others run on" : "; ending the job";
    if (WIFSIGNALED(wait_status))
        report("rank %d was killed by signal %d (%s)%s", rank, WTERMSIG(wait_status),
               strsignal(WTERMSIG(wait_status)), sequel);
    else
        report("rank %d exited with status %d%s", rank, WEXITSTATUS(wait_status), sequel);
    if (job->options->keep_going)
        record_status(job, exit_status_of(wait_status));
    else
        end_job(job, exit_status_of(wait_status));
}

static void rank_ended(job_state *job, int rank, int wait_status)
{
    job->pids[rank] = 0;
    job->running--;
    relay_serve(&job->output); /* what others wrote earlier comes first */
    relay_drain(&job->output, rank);
    serve(job, rank); /* its last words may be an abort */
    if (wait_status != 0 && !job->ending)
        rank_failed(job, rank, wait_status);
    pmi_rank_ended(&job->pmi, rank);
}

/* `which` is as for waitpid(). The child may also be an orphan that a rank left. */
static bool reap(job_state *job, pid_t which)
{
    int wait_status;
    const pid_t pid = waitpid(which, &wait_status, WNOHANG);

    for (int rank = 0; pid > 0 && rank < job->options->ranks; rank++)
        if (job->pids[rank] == pid)
            rank_ended(job, rank, wait_status);
    return pid > 0;
}

static void handle_signals(job_state *job)
{
    struct signalfd_siginfo info;

    while (read(job->signal_fd, &info, sizeof info) == (ssize_t)sizeof info) {
        if (info.ssi_signo == SIGCHLD) {
            /* The signal names the first child to end, whose failure may have caused the rest. */
            reap(job, (pid_t)info.ssi_pid);
            while (reap(job, -1))
                continue;
        } else if (info.ssi_signo == SIGALRM && job->ending) {
            signal_ranks(job, SIGKILL);
        } else {
            relay_hurry(&job->output);
            end_job(job, STATUS_SIGNAL_BASE + (int)info.ssi_signo);
        }
    }
}

static void start_ranks(job_state *job, const sigset_t *mask)
{
    for (int rank = 0; rank < job->options->ranks && !job->ending; rank++) {
        rank_setup setup = {.rank = rank, .mask = mask};

        relay_connect(&job->output, rank, setup.streams);
        const int error = spawn_rank(job->options, setup, &job->pids[rank],
                                     &job->pmi.clients[rank].channel.socket);
        if (error != 0) {
            report("cannot start '%s' as rank %d: %s", job->options->command[0], rank,
                   strerror(error));
            end_job(job, error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_EXECUTE);
            return;
        }
        job->running++;
        handle_signals(job);
    }
}

static void handle_events(job_state *job)
{
    const int ranks = job->options->ranks;

    for (int rank = 0; rank < ranks; rank++)
        job->waits[rank] = channel_interest(&job->pmi.clients[rank].channel);
    job->waits[ranks] = (struct pollfd){.fd = job->signal_fd, .events = POLLIN};
    job->waits[ranks + 1] = (struct pollfd){.fd = job->output.events, .events = POLLIN};
    const int ready = poll(job->waits, (nfds_t)ranks + 2, relay_patience(&job->output));
    if (ready < 0 && errno != EINTR)
        die("wait for the ranks");
    if (ready == 0 || job->waits[ranks + 1].revents != 0)
        relay_serve(&job->output);
    handle_signals(job);
    for (int rank = 0; rank < ranks; rank++)
        if (job->waits[rank].revents != 0)
            serve(job, rank);
}

int run_job(const job_options *options, const job_signals *signals)
{
    job_state job = {.options = options};

    job.signal_fd = signalfd(-1, &signals->watched, SFD_NONBLOCK | SFD_CLOEXEC);
    if (job.signal_fd < 0)
        die("watch for signals");
    job.pids = allocate((size_t)options->ranks, sizeof *job.pids);
    job.waits = allocate((size_t)options->ranks + 2, sizeof *job.waits);
    pmi_open(&job.pmi, options->ranks);
    relay_open(&job.output, options);

    start_ranks(&job, &signals->original);
    while (job.running > 0)
        handle_events(&job);
    kill_descendants();

    if (!relay_close(&job.output))
        record_status(&job, EXIT_FAILURE);
    pmi_close(&job.pmi);
    free(job.waits);
    free(job.pids);
    close(job.signal_fd);
    return job.status;
}
