/* test/queue/queue_test.c: what queues promise while all members live. The model test has random
 * programs. */
#include "test/api/support.h"

enum { MOST_RANKS = 16, FLOOD = 600000 }; /* words; several times any credit */

typedef struct tally {
    uint64_t count, from[MOST_RANKS];
    osc_queue *other;
    osc_win *win;
    int depth;
} tally;

static osc_queue *open_queue(osc_handler handler, void *context)
{
    osc_queue *queue;

    ASSERT_OK(osc_queue_create(test_world(), handler, context, &queue));
    return queue;
}

static void send_word(osc_queue *queue, int rank, uint64_t word)
{
    ASSERT_OK(osc_queue_send(queue, rank, &word, sizeof word));
}

static uint64_t word_of(const void *data, size_t bytes)
{
    ASSERT_EQ(WORD, bytes);
    return *(const uint64_t *)data;
}

static uint64_t total(uint64_t mine)
{
    ASSERT_OK(osc_allreduce(test_world(), &mine, &mine, 1, OSC_UINT64, OSC_SUM));
    return mine;
}

/* Each source's words count up from 0. */
static void count_in_order(void *context, osc_queue *queue, int source, const void *data,
                           size_t bytes)
{
    tally *t = context;

    (void)queue;
    ASSERT_EQ(t->from[source]++, word_of(data, bytes));
    t->count++;
}

/* Around a word, the longest uniform message, both kinds of batch, and both kinds of part. */
static const size_t SIZES[] = {0,     0,     1,      3,      4,     5,        8,     8,   12,
                               16,    240,   240,    241,    248,   252,      253,   256, 8443,
                               8444,  8445,  8448,   32767,  32768, 32769,    63996, 0,   63997,
                               64000, 65536, 195840, 195841, 8,     16 * MIB, 7};

static void check_size(void *context, osc_queue *queue, int source, const void *data, size_t bytes)
{
    const uint64_t index = ((tally *)context)->from[source]++;

    (void)queue;
    describe("message %d from rank %d", (int)index, source);
    ASSERT(index < LENGTH(SIZES));
    ASSERT_EQ(SIZES[index], bytes);
    ASSERT_EQ(0, (uintptr_t)data % 8);
    assert_pattern(data, bytes, index);
}

TEST messages_of_every_size_arrive_whole_aligned_and_in_order(void)
{
    tally t = {0};
    osc_queue *queue = open_queue(check_size, &t);
    char *buffer = zeroed(16 * MIB + 1);

    for (size_t i = 0; i < LENGTH(SIZES); i++) {
        fill_pattern(buffer + 1, SIZES[i], i);
        ASSERT_OK(osc_queue_send(queue, right(), SIZES[i] > 0 ? buffer + 1 : NULL, SIZES[i]));
    }
    ASSERT_OK(osc_queue_free(queue));
    ASSERT_EQ(LENGTH(SIZES), t.from[left()]);
    free(buffer);
    PASS();
}

TEST all_ranks_may_flood_each_other(void)
{
    tally t = {0};
    osc_queue *queue = open_queue(count_in_order, &t);
    const uint64_t each = FLOOD / (uint64_t)ranks();

    for (uint64_t i = 0; i < each; i++)
        for (int rank = 0; rank < ranks(); rank++)
            send_word(queue, rank, i);
    ASSERT_OK(osc_queue_quiesce(queue));
    for (int rank = 0; rank < ranks(); rank++)
        ASSERT_EQ(each, t.from[rank]);
    ASSERT_OK(osc_queue_free(queue));
    PASS();
}

static void pass_on(void *context, osc_queue *queue, int source, const void *data, size_t bytes)
{
    (void)source;
    ((tally *)context)->count++;
    if (word_of(data, bytes) > 1)
        send_word(queue, right(), word_of(data, bytes) - 1);
}

TEST quiescence_waits_for_the_end_of_a_chain(void)
{
    tally t = {0};
    osc_queue *queue = open_queue(pass_on, &t);

    for (uint64_t hops = 1; hops <= 256; hops = hops < 8 ? hops + 1 : 2 * hops) {
        if ((uint64_t)me() == hops % (uint64_t)ranks())
            send_word(queue, right(), hops);
        ASSERT_OK(osc_queue_quiesce(queue));
        ASSERT_EQ(hops, total(t.count));
        t.count = 0;
    }
    ASSERT_OK(osc_queue_free(queue));
    PASS();
}

static void check_phase(void *context, osc_queue *queue, int source, const void *data, size_t bytes)
{
    tally *t = context;

    (void)queue, (void)source;
    ASSERT_EQ(t->depth, word_of(data, bytes));
    t->count++;
}

TEST a_quiescence_parts_the_messages_before_it_from_those_after(void)
{
    tally t = {0};
    osc_queue *queue = open_queue(check_phase, &t);

    for (; t.depth < 100; t.depth++) {
        for (int rank = 0; rank < ranks(); rank++)
            send_word(queue, rank, (uint64_t)t.depth);
        ASSERT_OK(osc_queue_quiesce(queue));
        ASSERT_EQ((t.depth + 1) * ranks(), t.count);
    }
    ASSERT_OK(osc_queue_free(queue));
    PASS();
}

static void flood_the_other(void *context, osc_queue *queue, int source, const void *data,
                            size_t bytes)
{
    (void)queue, (void)source, (void)data, (void)bytes;
    for (uint64_t i = 0; i < FLOOD; i++)
        send_word(((tally *)context)->other, right(), i);
}

/* Nobody handles the second queue before the barrier. */
TEST a_handler_never_waits_nor_runs_another(void)
{
    tally second = {0}, first = {.other = open_queue(count_in_order, &second)};
    osc_queue *queue = open_queue(flood_the_other, &first);
    size_t handled;

    send_word(queue, me(), 0);
    ASSERT_OK(osc_queue_poll(queue, &handled));
    ASSERT_EQ(1, handled);
    barrier();
    ASSERT_EQ(0, second.count);
    ASSERT_OK(osc_queue_free(first.other));
    ASSERT_EQ(FLOOD, second.count);
    ASSERT_OK(osc_queue_free(queue));
    PASS();
}

TEST ranks_that_wait_on_different_queues_do_not_deadlock(void)
{
    tally tallies[2] = {{0}, {0}};
    osc_queue *queues[] = {open_queue(count_in_order, &tallies[0]),
                           open_queue(count_in_order, &tallies[1])};

    for (uint64_t i = 0; i < FLOOD; i++)
        send_word(queues[me() % 2], right(), i);
    for (uint64_t i = 0; i < FLOOD && me() == 0; i++) /* while the others quiesce the first */
        send_word(queues[1], right(), i);
    ASSERT_OK(osc_queue_free(queues[0]));
    ASSERT_OK(osc_queue_free(queues[1]));
    ASSERT_EQ(left() == 0 ? 2 * FLOOD : FLOOD, tallies[0].count + tallies[1].count);
    PASS();
}

static void reenter(void *context, osc_queue *queue, int source, const void *data, size_t bytes)
{
    tally *t = context;
    const int64_t one = 1;
    size_t handled = 1;
    int64_t old;

    (void)data, (void)bytes;
    ASSERT_EQ(0, t->depth++);
    ASSERT_OK(osc_queue_poll(queue, &handled));
    ASSERT_EQ(0, handled);
    ASSERT_REFUSED(OSC_ERR_SYNC, osc_queue_quiesce, queue);
    ASSERT_REFUSED(OSC_ERR_SYNC, osc_queue_free, queue);
    ASSERT_OK(osc_fetch_and_op(t->win, source, 0, &one, &old, OSC_INT64, OSC_SUM));
    ASSERT_OK(osc_flush(t->win, source));
    ASSERT_EQ(t->count++, old);
    t->depth--;
}

TEST a_handler_may_make_one_sided_calls_but_is_never_nested(void)
{
    const window w = open_locked(PRIVATE, WORD, WORD);
    tally t = {.win = w.win};
    osc_queue *queue = open_queue(reenter, &t);

    for (int i = 0; i < 20; i++) {
        send_word(queue, right(), 0);
        ASSERT_OK(osc_queue_poll(queue, NULL));
    }
    ASSERT_OK(osc_queue_free(queue));
    ASSERT_EQ(20, t.count);
    close_locked(w);
    PASS();
}

static uint64_t shared_buffer;

static void spoil_buffer(void *context, osc_queue *queue, int source, const void *data,
                         size_t bytes)
{
    count_in_order(context, queue, source, data, bytes);
    shared_buffer = UINT64_MAX;
}

TEST a_handler_that_runs_inside_a_send_cannot_change_its_message(void)
{
    tally t = {0};
    osc_queue *queue = open_queue(spoil_buffer, &t);

    if (me() == 1)
        test_sleep(0.05); /* so that rank 0 has to wait */
    for (uint64_t i = 0; i < FLOOD; i++) {
        shared_buffer = i;
        ASSERT_OK(osc_queue_send(queue, right(), &shared_buffer, WORD));
    }
    ASSERT_OK(osc_queue_free(queue));
    ASSERT_EQ(FLOOD, t.count);
    PASS();
}

TEST a_message_leaves_without_another_call(void)
{
    static const char *const flags[] = {"first_handled", "second_handled"};
    tally t = {0};

    SKIP_WITHOUT_PEER();
    osc_queue *queue = open_queue(count_in_order, &t);
    for (uint64_t i = 0; i < LENGTH(flags) && me() == 0; i++) {
        send_word(queue, 1, i);
        await_flag(flags[i]);
    }
    for (uint64_t i = 0; i < LENGTH(flags) && me() == 1; i++) {
        const double end = test_now() + PATIENCE;
        size_t handled = 0;

        while (handled == 0 && test_now() < end)
            ASSERT_OK(osc_queue_poll(queue, &handled));
        ASSERT_EQ(1, handled);
        raise_flag(flags[i]);
    }
    ASSERT_OK(osc_queue_free(queue));
    PASS();
}

TEST a_queue_has_its_teams_ranks_and_outlives_it(void)
{
    tally t = {0};
    osc_team *reversed;
    osc_queue *queue;

    ASSERT_OK(osc_team_split(test_world(), 0, -me(), &reversed));
    ASSERT_OK(osc_queue_create(reversed, count_in_order, &t, &queue));
    ASSERT_OK(osc_team_free(reversed));
    if (me() == 0)
        send_word(queue, 0, 0);
    ASSERT_OK(osc_queue_free(queue));
    ASSERT_EQ(me() == last_rank(), t.count);
    ASSERT_EQ(me() == last_rank(), t.from[last_rank()]);
    PASS();
}

TEST bad_arguments_are_refused_and_send_nothing(void)
{
    tally t = {0};
    osc_queue *queue = NULL;
    const size_t too_long[] = {16 * MIB + 1, SIZE_MAX};

    ASSERT_REFUSED(OSC_ERR_ARG, osc_queue_create, test_world(),
                   me() == last_rank() ? NULL : count_in_order, &t, &queue);
    ASSERT_MENTIONS("`handler` is NULL");
    ASSERT_REFUSED(OSC_ERR_ARG, osc_queue_create, test_world(), count_in_order, &t,
                   me() == 0 ? NULL : &queue);
    ASSERT(queue == NULL);
    queue = open_queue(count_in_order, &t);
    for (uint64_t i = 0; i < 2; i++) { /* the second time, past an open gate */
        ASSERT_REFUSED(OSC_ERR_RANK, osc_queue_send, queue, -1, &i, WORD);
        ASSERT_REFUSED(OSC_ERR_RANK, osc_queue_send, queue, ranks(), &i, WORD);
        ASSERT_REFUSED(OSC_ERR_ARG, osc_queue_send, queue, right(), NULL, WORD);
        ASSERT_REFUSED(OSC_ERR_LIMIT, osc_queue_send, queue, right(), &i, too_long[0]);
        ASSERT_REFUSED(OSC_ERR_LIMIT, osc_queue_send, queue, right(), &i, too_long[1]);
        send_word(queue, right(), i);
    }
    ASSERT_OK(osc_queue_free(queue));
    ASSERT_EQ(2, t.count);
    ASSERT_EQ(OSC_ERR_ARG, osc_queue_send(NULL, 0, NULL, 0));
    ASSERT_EQ(OSC_ERR_ARG, osc_queue_poll(NULL, NULL));
    ASSERT_EQ(OSC_ERR_ARG, osc_queue_quiesce(NULL));
    PASS();
}

SUITE(queue)
{
    RUN_TEST(messages_of_every_size_arrive_whole_aligned_and_in_order);
    RUN_TEST(all_ranks_may_flood_each_other);
    RUN_TEST(quiescence_waits_for_the_end_of_a_chain);
    RUN_TEST(a_quiescence_parts_the_messages_before_it_from_those_after);
    RUN_TEST(a_handler_never_waits_nor_runs_another);
    RUN_TEST(ranks_that_wait_on_different_queues_do_not_deadlock);
    RUN_TEST(a_handler_may_make_one_sided_calls_but_is_never_nested);
    RUN_TEST(a_handler_that_runs_inside_a_send_cannot_change_its_message);
    RUN_TEST(a_message_leaves_without_another_call);
    RUN_TEST(a_queue_has_its_teams_ranks_and_outlives_it);
    RUN_TEST(bad_arguments_are_refused_and_send_nothing);
}
