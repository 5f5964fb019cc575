/* tools/oscrun/process.c: making sure that no process outlives the job. Adopting orphans also
 * catches those that leave their process group, and lets ranks stay in the terminal's. */
#define _GNU_SOURCE
#include "tools/oscrun/process.h"

#include <dirent.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

pid_t fork_dependent(int death_signal)
{
    const pid_t parent = getpid();

    prctl(PR_SET_CHILD_SUBREAPER, 1UL);
    const pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, (unsigned long)death_signal);
        if (getppid() != parent) /* it died before the request */
            _exit(EXIT_FAILURE);
    }
    return child;
}

/* A child keeps its id until it is reaped, so the answer cannot go stale. */
static bool has_child(idtype_t kind, pid_t pid)
{
    siginfo_t unused;

    return waitid(kind, (id_t)pid, &unused, WEXITED | WNOHANG | WNOWAIT) == 0;
}

static int kill_children(void)
{
    DIR *processes = opendir("/proc");
    int killed = 0;

    if (processes == NULL)
        return 0;
    for (const struct dirent *entry; (entry = readdir(processes)) != NULL;) {
        const pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);

        if (pid > 0 && has_child(P_PID, pid) && kill(pid, SIGKILL) == 0)
            killed++;
    }
    closedir(processes);
    return killed;
}

void kill_descendants(void)
{
    while (has_child(P_ALL, 0)) {
        int dying = kill_children();

        if (dying == 0)
            return;
        while (dying-- > 0)
            wait(NULL);
    }
}
