/* test/failure/job.c: runs a test's own job, and lets its ranks meet, stop and die on cue. */
#define _GNU_SOURCE
#include "test/failure/job.h"

#include "test/command.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/mman.h>

enum { MOST_RANKS = 16, POINTS = 16, MOST_VARIANTS = 1000 };

/* A file that all processes of one job map. */
typedef struct board {
    int arrivals[POINTS];
    pid_t stopping[MOST_RANKS];
    int passes;
    double death;
    bool is_exhausted;
} board;

static board *shared(void)
{
    static board *mapping;
    char path[PATH_MAX];

    if (mapping != NULL)
        return mapping;
    (void)snprintf(path, sizeof path, "%s/board", test_scratch_dir());
    const int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    ASSERT(file >= 0 && ftruncate(file, sizeof(board)) == 0);
    mapping = mmap(NULL, sizeof(board), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    ASSERT(mapping != MAP_FAILED);
    close(file);
    return mapping;
}

static const char *either(const char *text, const char *otherwise)
{
    return text != NULL ? text : otherwise;
}

/* A launcher's status tells of the first failure at most, so the ranks speak for themselves. Only
 * oscrun is sure to say what became of the others. */
static bool went_to_plan(const test_command *job, const job_plan *plan)
{
    const int deaths = shared()->is_exhausted ? 0 : plan->deaths;

    if (plan->status != 0)
        return shared()->passes == 0 &&
               (plan->status < 0 ? job->status != 0 : job->status == plan->status);
    return shared()->passes == plan->ranks - deaths &&
           (deaths == 0 ? job->status == 0
                        : plan->launcher != NULL ||
                              (job->status == 128 + SIGKILL &&
                               test_occurrences("was killed by signal 9 ", job->output) == deaths &&
                               test_occurrences("oscrun: ", job->output) == deaths));
}

static void run_variant(const char *test, const job_plan *plan, int variant)
{
    static test_command job;
    char script[2048];

    memset(shared(), 0, sizeof(board));
    (void)snprintf(
        script, sizeof script,
        "export TEST_TMPDIR=\"$SCRATCH\" JOB_VARIANT=%d; unset PMI_FD PMI_RANK PMI_SIZE; "
        "%s %s -n %d %s \"$JOB_PROGRAM\" '--gtest_filter=*.%s'",
        variant, either(plan->prefix, ""), either(plan->launcher, "\"$OSCRUN\" --keep-going"),
        plan->ranks, either(plan->wrapper, ""), test);
    test_command_start(&job, script);
    test_command_finish(&job);
    if (!went_to_plan(&job, plan))
        FAIL("the job ended with status %d:\n%s", job.status, job.output);
    ASSERT_CONTAINS(either(plan->says, either(plan->shows, "")), job.output);
    if (plan->shows != NULL) {
        const char *line = strstr(job.output, plan->shows);

        printf("%.*s\n", (int)strcspn(line, "\n"), line);
    }
}

bool job_is_possible(const char *needs)
{
    static test_command probe;

    test_command_start(&probe, needs);
    test_command_finish(&probe);
    if (probe.status != 0)
        test__skip("this needs `%s`, which fails here: %s", needs, probe.output);
    return probe.status == 0;
}

static pid_t rank_process; /* and not a child that it has forked */

static void count_pass(void)
{
    if (getpid() == rank_process)
        __atomic_fetch_add(&shared()->passes, 1, __ATOMIC_SEQ_CST);
}

bool job_is_running(void)
{
    if (getenv("JOB_VARIANT") == NULL)
        return false;
    (void)shared();
    rank_process = getpid();
    ASSERT_EQ(0, atexit(count_pass)); /* which a failed assertion skips */
    return true;
}

void job_run(const char *test, job_plan plan)
{
    const int variants = plan.until_exhausted ? MOST_VARIANTS : plan.variants;
    char program[PATH_MAX];
    int done = 0;

    if (plan.needs != NULL && !job_is_possible(plan.needs))
        return;
    ASSERT(realpath("/proc/self/exe", program) != NULL);
    ASSERT_EQ(0, setenv("JOB_PROGRAM", program, 1));
    do
        run_variant(test, &plan, plan.first_variant + done++);
    while (done < variants && !shared()->is_exhausted);
    ASSERT(!plan.until_exhausted || (done > 1 && shared()->is_exhausted));
}

int job_rank(void)
{
    static int rank = -1; /* floods ask in every turn */

    if (rank < 0)
        rank = (int)strtol(either(getenv("PMI_RANK"), either(getenv("PMIX_RANK"), "0")), NULL, 10);
    return rank;
}

int job_variant(void)
{
    return (int)strtol(either(getenv("JOB_VARIANT"), "0"), NULL, 10);
}

void job_exhaust(void)
{
    shared()->is_exhausted = true;
}

void job_meet(osc_team *world, int point, int count)
{
    int *arrivals = &shared()->arrivals[point];

    __atomic_fetch_add(arrivals, 1, __ATOMIC_SEQ_CST);
    while (__atomic_load_n(arrivals, __ATOMIC_SEQ_CST) < count) {
        if (world != NULL)
            ASSERT_OK(osc_progress(world));
        test_sleep(1e-3);
    }
}

void job_die(void)
{
    shared()->death = test_now();
    for (;;)
        (void)raise(SIGKILL);
}

void job_vanish(void)
{
    count_pass();
    shared()->death = test_now();
    _exit(0);
}

void job_die_in(double seconds)
{
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    const long nanoseconds = 1 + (long)(seconds * 1e9);
    const struct itimerspec delay = {
        .it_value = {nanoseconds / 1000000000, nanoseconds % 1000000000}};
    timer_t timer;

    shared()->death = test_now() + seconds;
    ASSERT_EQ(0, timer_create(CLOCK_MONOTONIC, &event, &timer));
    ASSERT_EQ(0, timer_settime(timer, 0, &delay, NULL));
}

double job_seconds_since_death(void)
{
    return test_now() - shared()->death;
}

void job_stop(void)
{
    __atomic_store_n(&shared()->stopping[job_rank()], getpid(), __ATOMIC_SEQ_CST);
    ASSERT_EQ(0, raise(SIGSTOP));
}

static bool is_stopped(pid_t process)
{
    char path[64], line[512];

    (void)snprintf(path, sizeof path, "/proc/%d/stat", process);
    osc__read_first_line(path, line, sizeof line);
    return strstr(line, ") T ") != NULL;
}

static pid_t stopped_process(int rank)
{
    const pid_t *process = &shared()->stopping[rank];

    while (!is_stopped(__atomic_load_n(process, __ATOMIC_SEQ_CST)))
        test_sleep(1e-3);
    return *process;
}

void job_await_stop(int rank)
{
    (void)stopped_process(rank);
}

void job_resume(int rank)
{
    ASSERT_EQ(0, kill(stopped_process(rank), SIGCONT));
}

void job_kill(int rank)
{
    const pid_t process = stopped_process(rank);

    shared()->death = test_now();
    ASSERT_EQ(0, kill(process, SIGKILL));
}

static struct {
    char *half;
    size_t bytes;
    void (*spring)(void);
} trap;

static void on_trap(int number)
{
    (void)signal(number, SIG_DFL);
    trap.spring();
    /* NOLINTNEXTLINE(bugprone-signal-handler): on Linux it is a bare system call */
    mprotect(trap.half, trap.bytes, PROT_READ | PROT_WRITE);
}

void *job_trap(size_t bytes, void (*spring)(void))
{
    const size_t half = bytes / 2, room = osc__round_up(half, (size_t)sysconf(_SC_PAGESIZE));
    char *pages = mmap(NULL, 2 * room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    ASSERT(pages != MAP_FAILED);
    trap.half = pages + room;
    trap.bytes = room;
    trap.spring = spring;
    ASSERT_EQ(0, mprotect(trap.half, room, PROT_NONE));
    ASSERT(signal(SIGSEGV, on_trap) != SIG_ERR);
    return trap.half - half;
}
