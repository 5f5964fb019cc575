/* test/wire/ring_test.c: the ring gives back what was written, in order, and stays in its memory.
 */
#include "test/harness.h"
#include "transports/mailbox.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

typedef struct ring_pair {
    osc__ring_end writer, reader;
} ring_pair;

/* A ring as it stands after `messages` have passed, with `bulk` bytes. */
static ring_pair ring_open(uint32_t messages, uint32_t bulk)
{
    const size_t capacity = osc__mailbox_ring_capacity(1000), bytes = sizeof(osc__ring) + capacity;
    osc__ring *ring = aligned_alloc(OSC__CACHE_LINE, bytes);
    const osc__ring_end end = {.ring = ring,
                               .capacity = (uint32_t)capacity,
                               .messages = messages,
                               .bulk = bulk,
                               .seen_messages_read = messages,
                               .seen_bulk_read = bulk};

    ASSERT(ring != NULL);
    memset(ring, 0, bytes);
    ring->messages_read = messages;
    ring->bulk_read = bulk;
    for (uint32_t i = 0; i < OSC__RING_SLOTS && messages > 0; i++)
        ring->slots[i].turn = messages - OSC__RING_SLOTS + i + 1;
    return (ring_pair){end, end};
}

/* The model: message `number` follows from its number alone. */
static size_t length_of(uint64_t number)
{
    const size_t longest[] = {OSC__SLOT_BYTES, OSC__SLOT_BYTES + 2, 2000, OSC__RING_MESSAGE};
    const size_t most = longest[test_random(&number) % 4];

    return test_random(&number) % 4 == 0 ? most : 1 + test_random(&number) % most;
}

static bool write_message(osc__ring_end *writer, uint64_t number, size_t bytes)
{
    char *place = osc__ring_reserve(writer, bytes);

    if (place == NULL)
        return false;
    memset(place, (int)(number % 251), bytes);
    osc__ring_publish(writer, bytes);
    return true;
}

static bool read_message(osc__ring_end *reader, uint64_t number, size_t expected)
{
    size_t bytes;
    const char *message = osc__ring_peek(reader, &bytes);

    if (message == NULL)
        return false;
    ASSERT_EQ(expected, bytes);
    ASSERT(message + bytes <= (const char *)(reader->ring + 1) + reader->capacity);
    ASSERT_EQ(number % 251, (unsigned char)message[0]);
    ASSERT_MEM_EQ(message, message + 1, bytes - 1);
    osc__ring_consume(reader, bytes);
    return true;
}

static void take_turns(ring_pair ends, uint64_t seed)
{
    uint64_t written = 0, read = 0;

    while (read < 3000) {
        for (uint64_t burst = test_random(&seed) % 50; burst > 0; burst--) {
            if (write_message(&ends.writer, written, length_of(written)))
                written++;
            else
                ASSERT(read < written); /* an empty ring takes any message */
        }
        for (uint64_t burst = test_random(&seed) % 30; burst > 0; burst--) {
            ASSERT_EQ(read < written, read_message(&ends.reader, read, length_of(read)));
            read += read < written;
        }
    }
    free(ends.writer.ring);
}

TEST messages_come_out_as_they_went_in(void)
{
    for (uint32_t seed = 1; seed <= 10; seed++) {
        test_context("seed %u", seed);
        take_turns(ring_open(0, 0), seed);
        take_turns(ring_open(0 - 100 * seed, 0 - 64000 * seed), seed); /* the counts wrap */
    }
    PASS();
}

TEST a_full_ring_takes_more_once_one_is_read(void)
{
    const size_t lengths[] = {1, 4096};

    for (size_t i = 0; i < OSC__LENGTH(lengths); i++) {
        ring_pair ends = ring_open(0, 0);
        size_t count = 0;

        while (write_message(&ends.writer, count, lengths[i]))
            count++;
        ASSERT_EQ(osc__min(OSC__RING_SLOTS, ends.writer.capacity / lengths[i]), count);
        ASSERT(read_message(&ends.reader, 0, lengths[i]));
        ASSERT(write_message(&ends.writer, count, lengths[i]));
        ASSERT(!write_message(&ends.writer, count + 1, lengths[i]));
        free(ends.writer.ring);
    }
    PASS();
}

TEST a_message_shows_only_once_published_and_within_bounds(void)
{
    ring_pair ends = ring_open(0, 0);
    size_t bytes;

    memset(osc__ring_reserve(&ends.writer, 100), 1, 100);
    ASSERT(osc__ring_peek(&ends.reader, &bytes) == NULL);
    osc__ring_publish(&ends.writer, 100);
    ends.writer.ring->slots[0].bytes = UINT32_MAX; /* a stray store */
    ASSERT(osc__ring_peek(&ends.reader, &bytes) != NULL);
    ASSERT_EQ(OSC__RING_MESSAGE, bytes);
    free(ends.writer.ring);
    PASS();
}

enum { RACED_MESSAGES = 20000 };

static void *write_all(void *writer)
{
    for (uint64_t number = 0; number < RACED_MESSAGES; number++)
        while (!write_message(writer, number, length_of(number)))
            sched_yield();
    return NULL;
}

TEST both_ends_may_run_at_once(void)
{
    ring_pair ends = ring_open(0, 0);
    pthread_t writer;

    ASSERT_EQ(0, pthread_create(&writer, NULL, write_all, &ends.writer));
    for (uint64_t number = 0; number < RACED_MESSAGES; number++)
        while (!read_message(&ends.reader, number, length_of(number)))
            sched_yield();
    pthread_join(writer, NULL);
    free(ends.writer.ring);
    PASS();
}

SUITE(ring)
{
    RUN_TEST(messages_come_out_as_they_went_in);
    RUN_TEST(a_full_ring_takes_more_once_one_is_read);
    RUN_TEST(a_message_shows_only_once_published_and_within_bounds);
    RUN_TEST(both_ends_may_run_at_once);
}
