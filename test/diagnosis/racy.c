/* test/diagnosis/racy.c: scenes with one race each. The reports must name the marked lines. */
#include "test/diagnosis/scenes.h"

static void two_puts_in_one_epoch(stage s)
{
    osc_fence(s.win, 0);
    if (s.rank == ORIGIN)
        osc_put(s.win, OWNER, 2, data, sizeof data); /* race */
    if (s.rank == THIRD)
        osc_put(s.win, OWNER, 5, data, sizeof data); /* race */
    osc_fence(s.win, 0);
}

static void put_and_get_of_one_rank(stage s)
{
    int64_t seen;

    osc_lock_all(s.win, 0);
    if (s.rank == ORIGIN) {
        osc_put(s.win, OWNER, 0, data, WORD); /* race */
        osc_flush_local(s.win, OWNER);
        osc_get(s.win, OWNER, 0, &seen, WORD); /* race */
    }
    osc_unlock_all(s.win);
}

static void barrier_without_flush(stage s)
{
    int64_t seen;

    osc_lock_all(s.win, 0);
    if (s.rank == ORIGIN)
        osc_put(s.win, OWNER, 0, data, WORD); /* race */
    osc_barrier(s.world);
    if (s.rank == THIRD)
        osc_get(s.win, OWNER, 0, &seen, WORD); /* race */
    osc_barrier(s.world);
    osc_unlock_all(s.win);
}

static void shared_locks_one_after_another(stage s)
{
    if (s.rank == THIRD)
        return;
    if (s.rank == OWNER)
        AFTER_THE_FIRST();
    osc_lock(s.win, OWNER, OSC_LOCK_SHARED, 0);
    osc_put(s.win, OWNER, 0, data, WORD); /* race */
    osc_unlock(s.win, OWNER);
    if (s.rank == ORIGIN)
        FIRST_IS_DONE();
}

static void two_origins_in_one_exposure(stage s)
{
    int64_t seen;

    if (s.rank == OWNER) {
        osc_post(s.win, (int[]){ORIGIN, THIRD}, 2, 0);
        osc_wait(s.win);
        return;
    }
    if (s.rank == THIRD)
        AFTER_THE_FIRST();
    osc_start(s.win, (int[]){OWNER}, 1, 0);
    if (s.rank == ORIGIN)
        osc_get(s.win, OWNER, 0, &seen, WORD); /* race */
    else
        osc_put(s.win, OWNER, 0, data, WORD); /* race */
    osc_complete(s.win);
    if (s.rank == ORIGIN)
        FIRST_IS_DONE();
}

static void accumulates_of_two_types(stage s)
{
    osc_fence(s.win, 0);
    if (s.rank == ORIGIN)
        osc_accumulate(s.win, OWNER, 0, data, 1, OSC_INT64, OSC_SUM); /* race */
    if (s.rank == THIRD)
        osc_accumulate(s.win, OWNER, 0, data, 1, OSC_INT32, OSC_SUM); /* race */
    osc_fence(s.win, 0);
}

static void column_across_a_row(stage s)
{
    const osc_local_buffer from = osc_local(data, 4, OSC_INT64);
    osc_type column;

    osc_type_vector(4, 1, 8, OSC_INT64, &column);
    osc_fence(s.win, 0);
    if (s.rank == ORIGIN)
        osc_put_typed(s.win, osc_remote(OWNER, 1, 1, column), from, NULL); /* race */
    if (s.rank == THIRD)
        osc_put(s.win, OWNER, 16, data, sizeof data); /* race */
    osc_fence(s.win, 0);
    osc_type_free(column);
}

static void source_changed(stage s)
{
    int64_t value = 1;

    osc_fence(s.win, 0);
    if (s.rank == ORIGIN)
        osc_put(s.win, OWNER, 0, &value, WORD); /* race */
    value++;
    osc_fence(s.win, 0);
}

static void result_used_twice(stage s)
{
    int64_t seen;

    osc_fence(s.win, 0);
    if (s.rank == ORIGIN) {
        osc_get(s.win, OWNER, 0, &seen, WORD); /* race */
        osc_put(s.win, THIRD, 0, &seen, WORD); /* race */
    }
    osc_fence(s.win, 0);
}

static void store_before_a_put(stage s)
{
    osc_fence(s.win, 0);
    if (s.rank == OWNER) {
        s.cells[0] = 42;
        FIRST_IS_DONE();
    } else if (s.rank == ORIGIN) {
        AFTER_THE_FIRST();
        osc_put(s.win, OWNER, 0, data, WORD); /* race */
    }
    osc_fence(s.win, 0);
}

static void store_after_a_get(stage s)
{
    int64_t seen;

    if (s.rank == ORIGIN) {
        osc_lock(s.win, OWNER, OSC_LOCK_SHARED, 0);
        osc_get(s.win, OWNER, 3, &seen, WORD); /* race */
        osc_unlock(s.win, OWNER);
        FIRST_IS_DONE();
    } else if (s.rank == OWNER) {
        AFTER_THE_FIRST();
        s.cells[3] = 42;
    }
}

const scene racy_scenes[] = {
    SCENE(two_puts_in_one_epoch),       SCENE(put_and_get_of_one_rank),
    SCENE(barrier_without_flush),       SCENE(shared_locks_one_after_another),
    SCENE(two_origins_in_one_exposure), SCENE(accumulates_of_two_types),
    SCENE(column_across_a_row),         SCENE(source_changed),
    SCENE(result_used_twice),           SCENE(store_before_a_put),
    SCENE(store_after_a_get),           {NULL, NULL},
};
