/* tools/oscrun/main.c: oscrun, a PMI-1 launcher for one machine.
 *
 * It is two processes, since one cannot clean up after its own SIGKILL. The one that the user
 * started passes signals on and waits. Its child, the supervisor, runs the job. When either dies,
 * the other ends whatever is left. */
#define _GNU_SOURCE
#include "tools/oscrun/job.h"
#include "tools/oscrun/process.h"
#include "tools/oscrun/report.h"
#include "tools/oscrun/spawn.h"

#include <stdlib.h>
#include <sys/wait.h>

static bool is_ignored(int number)
{
    struct sigaction action;

    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

static job_signals block_signals(void)
{
    static const int always[] = {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGPIPE};
    job_signals signals;

    signal(SIGCHLD, SIG_DFL); /* if ignored, it would discard the ranks' statuses */
    sigemptyset(&signals.watched);
    for (size_t i = 0; i < sizeof always / sizeof *always; i++)
        sigaddset(&signals.watched, always[i]);
    if (!is_ignored(SIGHUP)) /* as under nohup */
        sigaddset(&signals.watched, SIGHUP);
    sigprocmask(SIG_BLOCK, &signals.watched, &signals.original);
    return signals;
}

/* A shell stops a script or loop on Ctrl-C only if the command died of the signal. */
static void die_of(int number)
{
    sigset_t only;

    sigemptyset(&only);
    sigaddset(&only, number);
    signal(number, SIG_DFL);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
}

static int await_supervisor(pid_t supervisor, const sigset_t *watched)
{
    int wait_status = 0, received = 0;

    while (waitpid(supervisor, &wait_status, WNOHANG) == 0) {
        const int number = sigwaitinfo(watched, NULL);

        if (number > 0 && number != SIGCHLD) {
            received = number;
            kill(supervisor, number);
            kill(supervisor, SIGCONT);
        }
    }
    if (WIFSIGNALED(wait_status)) {
        report("the supervisor was killed by signal %d", WTERMSIG(wait_status));
        kill_descendants();
    }
    if (received != 0)
        die_of(received);
    return exit_status_of(wait_status);
}

int main(int argc, char **argv)
{
    const job_options options = parse_options(argc, argv);

    prepare_descriptors(options.ranks);
    const job_signals signals = block_signals();
    const pid_t supervisor = fork_dependent(SIGTERM);
    if (supervisor < 0)
        die("start a process");
    if (supervisor == 0)
        return run_job(&options, &signals);
    return await_supervisor(supervisor, &signals.watched);
}
