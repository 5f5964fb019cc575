/* test/diagnosis/legal.c: scenes without a race, in which something other than a fence or a barrier
 * makes the order. Mostly ORIGIN writes the owner's first cells, and then another rank does. */
#include "test/diagnosis/scenes.h"

enum { FLAG = 32 };

static void write_cells(stage s)
{
    OSC_CHECK(osc_put(s.win, OWNER, 0, data, sizeof data));
    OSC_CHECK(osc_flush(s.win, OWNER));
}

/* Calls `pass_turn` on all ranks between the two writes. */
static void write_in_turn(stage s, void (*pass_turn)(stage))
{
    OSC_CHECK(osc_lock_all(s.win, 0));
    if (s.rank == ORIGIN)
        write_cells(s);
    pass_turn(s);
    if (s.rank == THIRD)
        write_cells(s);
    OSC_CHECK(osc_unlock_all(s.win));
}

#define IN_TURN(name)                                                                              \
    static void name##_passes(stage s);                                                            \
    static void name(stage s)                                                                      \
    {                                                                                              \
        write_in_turn(s, name##_passes);                                                           \
    }                                                                                              \
    static void name##_passes(stage s)

IN_TURN(broadcast)
{
    OSC_CHECK(osc_broadcast(s.world, ORIGIN, &s.rank, sizeof s.rank));
}

IN_TURN(barrier_that_does_not_block)
{
    osc_request *request;

    OSC_CHECK(osc_ibarrier(s.world, &request));
    for (bool done = false; !done;)
        OSC_CHECK(osc_request_test(&request, &done));
}

IN_TURN(notices_in_a_chain)
{
    if (s.rank != ORIGIN)
        OSC_CHECK(osc_counter_wait(s.win, 0, 1, OSC_FOREVER));
    if (s.rank != THIRD)
        OSC_CHECK(osc_notify(s.win, s.rank + 1, 0));
}

IN_TURN(flag_polled_by_atomics)
{
    if (s.rank == ORIGIN)
        OSC_CHECK(osc_accumulate(s.win, OWNER, FLAG, data, 1, OSC_INT64, OSC_REPLACE));
    for (int64_t flag = 0; s.rank == THIRD && flag == 0;) {
        OSC_CHECK(osc_fetch_and_op(s.win, OWNER, FLAG, NULL, &flag, OSC_INT64, OSC_NO_OP));
        OSC_CHECK(osc_flush_local(s.win, OWNER));
    }
}

IN_TURN(flag_polled_with_no_call)
{
    if (s.rank == ORIGIN)
        OSC_CHECK(osc_put(s.win, THIRD, FLAG, data, WORD));
    while (s.rank == THIRD && __atomic_load_n(&s.cells[FLAG], __ATOMIC_ACQUIRE) == 0)
        continue;
}

IN_TURN(file_that_is_noted)
{
    if (s.rank == ORIGIN)
        FIRST_IS_DONE();
    if (s.rank == THIRD) {
        AFTER_THE_FIRST();
        OSC_CHECK(osc_note_message(s.world));
    }
}

static void flag_in_a_shared_window(stage s)
{
    int64_t *flags;
    osc_win *shared;

    OSC_CHECK(osc_win_allocate_shared(s.world, WORD, WORD, NULL, &flags, &shared));
    OSC_CHECK(osc_barrier(s.world));
    OSC_CHECK(osc_lock_all(s.win, 0));
    while (__atomic_load_n(flags - s.rank, __ATOMIC_ACQUIRE) != s.rank)
        continue;
    write_cells(s);
    __atomic_store_n(flags - s.rank, s.rank + 1, __ATOMIC_RELEASE);
    OSC_CHECK(osc_unlock_all(s.win));
    OSC_CHECK(osc_win_free(shared));
}

/* The origin flushes only after the owner has cleared the flag and changed the data. */
static void answer_a_flag(stage s, bool by_sync)
{
    OSC_CHECK(osc_lock_all(s.win, 0));
    if (s.rank == ORIGIN) {
        OSC_CHECK(osc_put(s.win, OWNER, 0, data, sizeof data));
        OSC_CHECK(osc_order(s.win, OWNER));
        OSC_CHECK(osc_put(s.win, OWNER, FLAG, data, WORD));
        AFTER_THE_FIRST();
    } else if (s.rank == OWNER) {
        while (by_sync && __atomic_load_n(&s.cells[FLAG], __ATOMIC_ACQUIRE) == 0)
            OSC_CHECK(osc_sync(s.win));
        OSC_CHECK(by_sync ? osc_sync(s.win)
                          : osc_wait_until(s.win, FLAG, OSC_INT64, OSC_EQ, data, OSC_FOREVER));
        s.cells[FLAG] = s.cells[0] = 0;
        FIRST_IS_DONE();
    }
    OSC_CHECK(osc_unlock_all(s.win));
}

static void flag_awaited_and_cleared(stage s)
{
    answer_a_flag(s, false);
}

static void flag_polled_and_cleared(stage s)
{
    answer_a_flag(s, true);
}

static void flag_raised_by_its_owner(stage s)
{
    OSC_CHECK(osc_lock_all(s.win, 0));
    if (s.rank == OWNER) {
        s.cells[0] = 42;
        __atomic_store_n(&s.cells[FLAG], 1, __ATOMIC_RELEASE);
        OSC_CHECK(osc_sync(s.win));
    }
    for (int64_t flag = 0; s.rank == ORIGIN && flag == 0;) {
        OSC_CHECK(osc_fetch_and_op(s.win, OWNER, FLAG, NULL, &flag, OSC_INT64, OSC_NO_OP));
        OSC_CHECK(osc_flush(s.win, OWNER));
    }
    if (s.rank == ORIGIN)
        write_cells(s);
    OSC_CHECK(osc_unlock_all(s.win));
}

static void write_on_message(void *context, osc_queue *queue, int source, const void *message,
                             size_t bytes)
{
    (void)queue, (void)source, (void)message, (void)bytes;
    write_cells(*(const stage *)context);
}

static void message_to_a_handler(stage s)
{
    osc_queue *queue;

    OSC_CHECK(osc_queue_create(s.world, write_on_message, &s, &queue));
    OSC_CHECK(osc_lock_all(s.win, 0));
    OSC_CHECK(osc_barrier(s.world));
    if (s.rank == ORIGIN) {
        write_cells(s);
        OSC_CHECK(osc_queue_send(queue, THIRD, NULL, 0));
    }
    OSC_CHECK(osc_queue_free(queue));
    OSC_CHECK(osc_unlock_all(s.win));
}

static void source_reused_after_an_answer(stage s)
{
    OSC_CHECK(osc_lock_all(s.win, 0));
    for (int64_t round[2] = {1}; round[0] < 4 && s.rank != THIRD; round[0]++) {
        if (s.rank == OWNER)
            OSC_CHECK(osc_counter_wait(s.win, 0, (uint64_t)round[0], OSC_FOREVER));
        OSC_CHECK(s.rank == ORIGIN ? osc_put_notify(s.win, OWNER, 0, round, sizeof round, 0)
                                   : osc_notify(s.win, ORIGIN, 0));
        if (s.rank == ORIGIN)
            OSC_CHECK(osc_counter_wait(s.win, 0, (uint64_t)round[0], OSC_FOREVER));
    }
    OSC_CHECK(osc_unlock_all(s.win));
}

static void notice_before_a_barrier(stage s)
{
    OSC_CHECK(osc_lock_all(s.win, 0));
    if (s.rank == ORIGIN)
        OSC_CHECK(osc_put_notify(s.win, OWNER, 0, data, sizeof data, 0));
    if (s.rank == OWNER)
        OSC_CHECK(osc_counter_wait(s.win, 0, 1, OSC_FOREVER));
    OSC_CHECK(osc_barrier(s.world));
    if (s.rank == THIRD)
        write_cells(s);
    OSC_CHECK(osc_unlock_all(s.win));
}

static void writers_and_readers_under_locks(stage s)
{
    for (int round = 0; round < 12; round++) {
        const bool writes = (round + s.rank) % 3 == 0;
        int64_t seen;

        OSC_CHECK(osc_lock(s.win, OWNER, writes ? OSC_LOCK_EXCLUSIVE : OSC_LOCK_SHARED, 0));
        if (writes && s.rank == OWNER)
            s.cells[0] = round;
        else
            OSC_CHECK(writes ? osc_put(s.win, OWNER, 0, data, WORD)
                             : osc_get(s.win, OWNER, 0, &seen, WORD));
        OSC_CHECK(osc_unlock(s.win, OWNER));
    }
}

static void lock_made_of_atomics(stage s)
{
    const int64_t open = 0, mine = s.rank + 1;

    OSC_CHECK(osc_lock_all(s.win, 0));
    for (int64_t holder = mine; holder != open;) {
        OSC_CHECK(osc_compare_and_swap(s.win, THIRD, FLAG, &open, &mine, &holder, OSC_INT64));
        OSC_CHECK(osc_flush(s.win, THIRD));
    }
    write_cells(s);
    OSC_CHECK(osc_accumulate(s.win, THIRD, FLAG, &open, 1, OSC_INT64, OSC_REPLACE));
    OSC_CHECK(osc_unlock_all(s.win));
}

static void one_exposure_each(stage s)
{
    for (int origin = ORIGIN; origin <= THIRD && s.rank == OWNER; origin += THIRD) {
        OSC_CHECK(osc_post(s.win, &origin, 1, 0));
        OSC_CHECK(osc_wait(s.win));
        s.cells[0] = 42;
    }
    if (s.rank != OWNER) {
        OSC_CHECK(osc_start(s.win, (int[]){OWNER}, 1, 0));
        OSC_CHECK(osc_put(s.win, OWNER, 0, data, sizeof data));
        OSC_CHECK(osc_complete(s.win));
    }
}

static void two_windows_over_one_memory(stage s)
{
    int64_t seen;
    osc_win *twin;

    OSC_CHECK(osc_win_create(s.world, s.cells, CELLS * sizeof *s.cells, WORD, NULL, &twin));
    OSC_CHECK(osc_barrier(s.world));
    OSC_CHECK(osc_lock_all(s.win, 0));
    OSC_CHECK(osc_lock_all(twin, 0));
    if (s.rank == ORIGIN) {
        write_cells(s);
        OSC_CHECK(osc_get(twin, OWNER, 0, &seen, WORD));
    }
    OSC_CHECK(osc_unlock_all(twin));
    OSC_CHECK(osc_unlock_all(s.win));
    OSC_CHECK(osc_win_free(twin));
}

const scene legal_scenes[] = {
    SCENE(broadcast),
    SCENE(barrier_that_does_not_block),
    SCENE(notices_in_a_chain),
    SCENE(flag_polled_by_atomics),
    SCENE(flag_polled_with_no_call),
    SCENE(file_that_is_noted),
    SCENE(flag_in_a_shared_window),
    SCENE(flag_awaited_and_cleared),
    SCENE(flag_polled_and_cleared),
    SCENE(flag_raised_by_its_owner),
    SCENE(message_to_a_handler),
    SCENE(source_reused_after_an_answer),
    SCENE(notice_before_a_barrier),
    SCENE(writers_and_readers_under_locks),
    SCENE(lock_made_of_atomics),
    SCENE(one_exposure_each),
    SCENE(two_windows_over_one_memory),
    {NULL, NULL},
};
