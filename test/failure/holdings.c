/* test/failure/holdings.c: counts what this process holds, and makes an allocation go wrong. */
#define _GNU_SOURCE
#include "test/failure/holdings.h"

#include "test/harness.h"

#include <errno.h>
#include <glob.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_BLOCKS = 1024 };

static struct {
    pthread_mutex_t lock;
    bool is_tracking, has_sprung;
    int countdown;
    void (*mishap)(void);
    void *blocks[MOST_BLOCKS];
    size_t count;
} heap = {.lock = PTHREAD_MUTEX_INITIALIZER, .countdown = -1};

static size_t noted_descriptors, noted_threads;

static bool may_allocate(void)
{
    pthread_mutex_lock(&heap.lock);
    const bool springs = heap.countdown >= 0 && heap.countdown-- == 0;
    heap.has_sprung |= springs;
    pthread_mutex_unlock(&heap.lock);
    if (!springs)
        return true;
    if (heap.mishap != NULL)
        heap.mishap();
    errno = ENOMEM;
    return heap.mishap != NULL;
}

static void *track(void *block)
{
    pthread_mutex_lock(&heap.lock);
    const bool is_full = heap.count == MOST_BLOCKS;
    if (heap.is_tracking && block != NULL && !is_full)
        heap.blocks[heap.count++] = block;
    pthread_mutex_unlock(&heap.lock);
    ASSERT(!is_full);
    return block;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
void *__real_malloc(size_t bytes);
void *__real_calloc(size_t count, size_t bytes);
void *__real_aligned_alloc(size_t alignment, size_t bytes);
void __real_free(void *block);

void *__wrap_malloc(size_t bytes)
{
    return may_allocate() ? track(__real_malloc(bytes)) : NULL;
}

void *__wrap_calloc(size_t count, size_t bytes)
{
    return may_allocate() ? track(__real_calloc(count, bytes)) : NULL;
}

void *__wrap_aligned_alloc(size_t alignment, size_t bytes)
{
    return may_allocate() ? track(__real_aligned_alloc(alignment, bytes)) : NULL;
}

void __wrap_free(void *block)
{
    pthread_mutex_lock(&heap.lock);
    for (size_t i = 0; i < heap.count; i++)
        if (heap.blocks[i] == block)
            heap.blocks[i] = heap.blocks[--heap.count];
    pthread_mutex_unlock(&heap.lock);
    __real_free(block);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

void holdings_arm(int index, void (*mishap)(void))
{
    pthread_mutex_lock(&heap.lock);
    heap.countdown = index;
    heap.mishap = mishap;
    pthread_mutex_unlock(&heap.lock);
}

bool holdings_disarm(void)
{
    pthread_mutex_lock(&heap.lock);
    const bool has_sprung = heap.has_sprung;
    heap.countdown = -1;
    pthread_mutex_unlock(&heap.lock);
    return has_sprung;
}

static size_t count_paths(const char *pattern)
{
    glob_t found;

    ASSERT_EQ(0, glob(pattern, 0, NULL, &found));
    const size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

/* What follows `text` in the first line of the file that has it, or NULL. Lasts until the next. */
static const char *text_after(const char *path, const char *text)
{
    static char line[512];
    FILE *file = fopen(path, "re");
    const char *found = NULL;

    ASSERT(file != NULL);
    while (found == NULL && fgets(line, sizeof line, file) != NULL)
        found = strstr(line, text);
    (void)fclose(file);
    return found != NULL ? found + strlen(text) : NULL;
}

void holdings_note(void)
{
    noted_descriptors = count_paths("/proc/self/fd/*");
    noted_threads = count_paths("/proc/self/task/*");
    heap.is_tracking = true;
}

void holdings_assert_as_noted_after_a_death(void)
{
    const double deadline = test_now() + 5; /* a joined thread lingers in /proc for a moment */

    while (count_paths("/proc/self/task/*") > noted_threads)
        ASSERT(test_now() < deadline);
    ASSERT_EQ(0, heap.count);
    ASSERT(count_paths("/proc/self/fd/*") <= noted_descriptors); /* the launcher's is closed */
}

void holdings_assert_as_noted(void)
{
    holdings_assert_as_noted_after_a_death();
    ASSERT_STR_EQ(NULL, text_after("/proc/self/maps", "/SYSV"));
    ASSERT_STR_EQ(NULL, text_after("/proc/self/maps", "/dev/shm/"));
}

static void assert_blocks_signals(const char *status)
{
    static const int signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGUSR1, SIGUSR2, SIGPIPE,
                                  SIGALRM, SIGTERM, SIGCHLD, SIGPROF, SIGIO,   SIGWINCH};
    const uint64_t blocked = strtoull(text_after(status, "SigBlk:"), NULL, 16);

    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        if ((blocked >> (signals[i] - 1) & 1) == 0)
            FAIL("signal %d can go to the thread%s", signals[i], text_after(status, "Name:"));
}

/* UCX renames its thread, and osc's keeps the program's name. */
int holdings_check_threads(void)
{
    char name[64];
    int namesakes = 0;
    glob_t threads;

    (void)snprintf(name, sizeof name, "%s", text_after("/proc/self/status", "Name:"));
    ASSERT_EQ(0, glob("/proc/self/task/*/status", 0, NULL, &threads));
    for (size_t i = 0; i < threads.gl_pathc; i++) {
        const char *status = threads.gl_pathv[i];

        if (strtol(status + strlen("/proc/self/task/"), NULL, 10) == getpid())
            continue;
        assert_blocks_signals(status);
        namesakes += strcmp(name, text_after(status, "Name:")) == 0;
    }
    globfree(&threads);
    return namesakes;
}
