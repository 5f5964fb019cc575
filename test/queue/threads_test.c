/* test/queue/threads_test.c: threads that each have a queue, in one job. */
#include "test/api/support.h"

#include <pthread.h>

enum { THREADS = 3, PHASES = 4, WORDS = 20000 };

typedef struct worker {
    osc_queue *queue;
    pthread_t thread, self;
    uint64_t received;
} worker;

void test_configure(osc_options *options)
{
    options->threads = true;
}

static void receive(void *context, osc_queue *queue, int source, const void *data, size_t bytes)
{
    worker *w = context;

    ASSERT(queue == w->queue && pthread_equal(w->self, pthread_self()));
    ASSERT_EQ(left(), source);
    ASSERT_EQ(WORD, bytes);
    ASSERT_EQ(w->received++, *(const uint64_t *)data);
}

/* The pauses leave a batch idle while other threads poll. */
static void *work(void *context)
{
    worker *w = context;

    w->self = pthread_self();
    for (uint64_t word = 0; word < PHASES * WORDS;) {
        ASSERT_OK(osc_queue_send(w->queue, right(), &word, sizeof word));
        if (++word % 3001 == 0)
            test_sleep(1e-3);
        if (word % WORDS == 0) {
            ASSERT_OK(osc_queue_quiesce(w->queue));
            ASSERT_EQ(word, w->received);
        }
    }
    ASSERT_OK(osc_queue_free(w->queue));
    return NULL;
}

TEST each_thread_handles_its_own_queue(void)
{
    worker workers[THREADS] = {{0}};

    for (worker *w = workers; w < workers + THREADS; w++)
        ASSERT_OK(osc_queue_create(test_world(), receive, w, &w->queue));
    for (worker *w = workers; w < workers + THREADS; w++)
        ASSERT_EQ(0, pthread_create(&w->thread, NULL, work, w));
    for (worker *w = workers; w < workers + THREADS; w++)
        ASSERT_EQ(0, pthread_join(w->thread, NULL));
    PASS();
}

SUITE(queue_threads)
{
    RUN_TEST(each_thread_handles_its_own_queue);
}
