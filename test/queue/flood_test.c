/* test/queue/flood_test.c: a flood blocks its sender instead of piling up. It has a process to
 * itself, because it measures the peak. */
#include "test/api/support.h"

/* Each flood carries twice what assert_memory_stayed_flat allows. */
static const size_t FLOOD_BYTES = 128 * MIB;

static void add_up(void *context, osc_queue *queue, int source, const void *data, size_t bytes)
{
    (void)queue, (void)source, (void)data;
    *(size_t *)context += bytes;
}

static void flood(int target, size_t each, bool polls)
{
    char *message = zeroed(each);
    size_t received = 0;
    osc_queue *queue;

    describe("%zu bytes each, to rank %d", each, target);
    ASSERT_OK(osc_queue_create(test_world(), add_up, &received, &queue));
    const size_t before = test_resident_bytes();
    if (me() != 0)
        test_sleep(0.2);
    for (size_t sent = 0; me() == 0 && sent < FLOOD_BYTES; sent += each) {
        ASSERT_OK(osc_queue_send(queue, target, message, each));
        if (polls)
            ASSERT_OK(osc_queue_poll(queue, NULL));
    }
    ASSERT_OK(osc_queue_free(queue));
    assert_memory_stayed_flat(before);
    ASSERT_EQ(me() == target ? FLOOD_BYTES : 0, received);
    free(message);
}

TEST floods_keep_memory_flat(void)
{
    for (int target = 0; target < ranks(); target++) {
        flood(target, 128, false);
        flood(target, 4 * KIB, true);
        flood(target, MIB, false);
    }
    PASS();
}

SUITE(queue_flood)
{
    RUN_TEST(floods_keep_memory_flat);
}
