/* tools/oscrun/job.h: a job from its first rank's start to its last process's end. */
#ifndef TOOLS_OSCRUN_JOB_H
#define TOOLS_OSCRUN_JOB_H

#include "tools/oscrun/options.h"

#include <signal.h>

typedef struct job_signals {
    sigset_t watched;  /* SIGCHLD and those that end the job; the caller has blocked them */
    sigset_t original; /* the mask to give the ranks */
} job_signals;

/* Returns oscrun's exit status. */
int run_job(const job_options *options, const job_signals *signals);

#endif
