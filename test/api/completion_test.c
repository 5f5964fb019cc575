/* test/api/completion_test.c: a flush or an unlock means remote completion. The target is stopped
 * while the origin writes, hears of the flush through a FIFO, and checks with plain loads. */
#define _POSIX_C_SOURCE 200809L

#include "test/api/support.h"

#include <fcntl.h>
#include <glob.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

enum { ORIGIN = 0, TARGET = 1, MOST = 100000 };
typedef enum closer { FLUSH, FLUSH_ALL, UNLOCK } closer;

typedef struct pause_state {
    pid_t target;
    atomic_bool over;
} pause_state;

static bool thread_is_stopped(const char *stat_path)
{
    FILE *file = fopen(stat_path, "r");
    char line[512];

    ASSERT(file != NULL && fgets(line, sizeof line, file) != NULL);
    ASSERT_EQ(0, fclose(file));
    return strrchr(line, ')')[2] == 'T';
}

static bool process_is_stopped(pid_t process)
{
    char pattern[64];
    glob_t threads;
    bool stopped = true;

    (void)snprintf(pattern, sizeof pattern, "/proc/%d/task/*/stat", (int)process);
    ASSERT_EQ(0, glob(pattern, 0, NULL, &threads));
    for (size_t i = 0; i < threads.gl_pathc; i++)
        stopped = stopped && thread_is_stopped(threads.gl_pathv[i]);
    globfree(&threads);
    return stopped;
}

static void *resume_later(void *argument)
{
    pause_state *state = argument;

    test_sleep(0.2);
    atomic_store(&state->over, true);
    ASSERT_EQ(0, kill(state->target, SIGCONT));
    return NULL;
}

static void write_to_stopped_target(osc_win *win, pid_t target, int fifo, closer how, size_t words)
{
    static int64_t data[MOST];
    pause_state state = {target, false};
    pthread_t waker;

    for (const double deadline = test_now() + PATIENCE; !process_is_stopped(target);) {
        ASSERT(test_now() < deadline);
        ASSERT_OK(osc_progress(test_world()));
        test_sleep(0.001);
    }
    ASSERT_EQ(0, pthread_create(&waker, NULL, resume_later, &state));
    fill_run(data, words, 1, 1, 1);
    const osc_status put = osc_put(win, TARGET, 0, data, words * WORD);
    const osc_status closed = how == FLUSH       ? osc_flush(win, TARGET)
                              : how == FLUSH_ALL ? osc_flush_all(win)
                                                 : osc_unlock(win, TARGET);
    const bool waited = atomic_load(&state.over);
    const ssize_t written = write(fifo, "", 1);

    ASSERT_EQ(0, pthread_join(waker, NULL)); /* first, so that no failure leaves it stopped */
    ASSERT_OK(put);
    ASSERT_OK(closed);
    ASSERT_EQ(1, written);
    /* Only the target can apply a small message. Unlike its loads, which race with its progress
     * thread, this check catches a missing wait every time. */
    if (words == 1 && query(win, TARGET).route == OSC_ROUTE_MESSAGE)
        ASSERT(waited);
}

static int open_fifo(void)
{
    const path fifo = scratch_path("flushed");

    if (me() == ORIGIN)
        ASSERT_EQ(0, mkfifo(fifo.text, 0600));
    barrier();
    const int descriptor = open(fifo.text, O_RDWR); /* for both, so that opening does not block */
    ASSERT(descriptor >= 0);
    barrier();
    if (me() == ORIGIN)
        ASSERT_EQ(0, unlink(fifo.text));
    return descriptor;
}

static void check_completion(memory kind, closer how, size_t words)
{
    const window w = open_window(kind, words * WORD, WORD);
    const pid_t target = (pid_t)value_at_rank(TARGET, (uint64_t)getpid());
    const int fifo = open_fifo();
    int64_t first;
    char byte;

    describe("closer %d, %zu words", how, words);
    if (me() == ORIGIN) { /* holds the lock beforehand, so that only completion is left to await */
        ASSERT_OK(osc_lock(w.win, TARGET, OSC_LOCK_EXCLUSIVE, 0));
        ASSERT_OK(osc_get(w.win, TARGET, 0, &first, WORD));
        ASSERT_OK(osc_flush(w.win, TARGET));
    }
    barrier();
    if (me() == ORIGIN) {
        write_to_stopped_target(w.win, target, fifo, how, words);
        if (how != UNLOCK)
            ASSERT_OK(osc_unlock(w.win, TARGET));
    } else if (me() == TARGET) {
        ASSERT_EQ(0, raise(SIGSTOP));
        ASSERT_EQ(1, read(fifo, &byte, 1));
        assert_run(w.base, words, 1, 1, 1);
    }
    ASSERT_EQ(0, close(fifo));
    close_window(w);
}

MEMORY_TEST(flush_means_that_the_target_has_the_data)
{
    check_completion(kind, FLUSH, 1);
}

TEST so_does_the_flush_of_a_large_put(void)
{
    check_completion(PRIVATE, FLUSH, MOST);
    PASS();
}

TEST so_do_flush_all_and_unlock(void)
{
    check_completion(PRIVATE, FLUSH_ALL, 1);
    check_completion(PRIVATE, UNLOCK, 1);
    PASS();
}

SUITE(completion)
{
    RUN_TEST(flush_means_that_the_target_has_the_data);
    RUN_TEST(so_does_the_flush_of_a_large_put);
    RUN_TEST(so_do_flush_all_and_unlock);
}
