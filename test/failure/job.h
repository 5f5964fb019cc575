/* test/failure/job.h: gives a test a job of its own, since a death spoils a job for the next test.
 *
 *     TEST survivors_live(void) { IN_JOB(.ranks = 4, .deaths = 1); ... }
 *
 * The process that the user started goes no further than IN_JOB: it runs this program again under
 * `oscrun --keep-going`, with that test alone, and checks how every rank ended. */
#ifndef TEST_FAILURE_JOB_H
#define TEST_FAILURE_JOB_H

#include "test/world.h"

typedef struct job_plan {
    int ranks;
    int deaths; /* by SIGKILL; every other rank must exit with status 0 */
    int status; /* if not 0, no rank exits by itself, and the job ends so; -1: in any failure */
    const char *says;     /* text that the job must print */
    const char *shows;    /* likewise, and the rest of that line is printed */
    int variants;         /* so many jobs in turn, which job_variant tells apart; 0 means 1 */
    int first_variant;    /* the number of the first */
    bool until_exhausted; /* in place of `variants`: until a rank calls job_exhaust */
    const char *needs;    /* a command that must succeed, or the test is skipped */
    const char *prefix;   /* shell text before the launcher: variables, or a command that runs it */
    const char *launcher; /* in place of oscrun, up to its -n */
    const char *wrapper;  /* a command that runs each rank */
} job_plan;

#define IN_JOB(...)                                                                                \
    do {                                                                                           \
        if (!job_is_running()) {                                                                   \
            job_run(__func__, (job_plan){__VA_ARGS__});                                            \
            return;                                                                                \
        }                                                                                          \
    } while (0)

/* The call reports a death, and within the five seconds that osc promises. */
#define ASSERT_BEREAVED(call)                                                                      \
    (ASSERT_EQ(OSC_ERR_PEER_FAILED, call), ASSERT(job_seconds_since_death() < 5))

bool job_is_running(void);
void job_run(const char *test, job_plan plan);
bool job_is_possible(const char *needs); /* marks the test as skipped if not */

/* The rest is for ranks, and goes round osc. */

int job_rank(void);
int job_variant(void);
void job_exhaust(void); /* ends the series, and the plan's deaths do not apply to this job */

/* Returns once `count` ranks have come to `point`, a number below 16 that serves once. Meanwhile it
 * calls osc_progress on `world`, unless that is NULL. */
void job_meet(osc_team *world, int point, int count);

__attribute__((noreturn)) void job_die(void);
__attribute__((noreturn)) void job_vanish(void); /* by _exit(0), and counts as having passed */
void job_die_in(double seconds);                 /* and carry on until then */
void job_kill(int rank);                         /* once it has stopped */
double job_seconds_since_death(void);

void job_stop(void); /* returns when another rank resumes this one */
void job_await_stop(int rank);
void job_resume(int rank);

/* A buffer of zeroes. Whoever first touches its second half calls `spring`, such as job_die. */
void *job_trap(size_t bytes, void (*spring)(void));

#endif
