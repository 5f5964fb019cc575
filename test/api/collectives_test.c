/* test/api/collectives_test.c: barrier, broadcast, allgather and allreduce on the world. */
#include "test/api/support.h"
#include "test/reference.h"

static const size_t SIZES[] = {0, 1, 255, 4097, 8193, 64001};
enum { GUARD = 0xee };

TEST barrier_waits_for_every_rank(void)
{
    for (int late = 0; late < ranks(); late++) {
        char flag[32];
        (void)snprintf(flag, sizeof flag, "arrived-%d", late);
        if (me() == late) {
            test_sleep(0.005);
            raise_flag(flag);
        }
        barrier();
        ASSERT(flag_is_raised(flag));
    }
    PASS();
}

static void check_broadcast(int root, size_t bytes)
{
    const uint64_t seed = bytes + (size_t)root;
    unsigned char *data = zeroed(bytes + 1);

    describe("root %d, %zu bytes", root, bytes);
    data[bytes] = (unsigned char)me();
    if (me() == root)
        fill_pattern(data, bytes, seed);
    ASSERT_OK(osc_broadcast(test_world(), root, data, bytes));
    assert_pattern(data, bytes, seed);
    ASSERT_EQ((unsigned char)me(), data[bytes]);
    free(data);
}

TEST broadcast_reaches_all_from_every_root(void)
{
    for (int root = 0; root < ranks(); root++)
        for (size_t s = 0; s < LENGTH(SIZES); s++)
            check_broadcast(root, SIZES[s]);
    check_broadcast(last_rank(), 3 * MIB + 5);
    PASS();
}

/* A root need not wait for its receivers, so it can be many calls ahead of them. */
TEST broadcasts_back_to_back_keep_their_order(void)
{
    if (me() == last_rank())
        test_sleep(0.01);
    for (int turn = 0; turn < 200; turn++) {
        int value = me() == 0 ? turn : -1;
        ASSERT_OK(osc_broadcast(test_world(), 0, &value, sizeof value));
        ASSERT_EQ(turn, value);
    }
    PASS();
}

static void check_allgather(size_t bytes)
{
    const size_t total = bytes * (size_t)ranks();
    unsigned char *mine = zeroed(bytes), *all = zeroed(total + 1);

    describe("%zu bytes each", bytes);
    all[total] = GUARD;
    fill_pattern(mine, bytes, bytes + (size_t)me());
    ASSERT_OK(osc_allgather(test_world(), mine, all, bytes));
    for (size_t rank = 0; rank < (size_t)ranks(); rank++)
        assert_pattern(all + rank * bytes, bytes, bytes + rank);
    ASSERT_EQ(GUARD, all[total]);
    free(all);
    free(mine);
}

TEST allgather_orders_parts_by_rank(void)
{
    for (size_t s = 0; s < LENGTH(SIZES); s++)
        check_allgather(SIZES[s]);
    check_allgather(3 * MIB / (size_t)ranks() + 1);
    PASS();
}

static void check_sum(size_t count, bool in_place)
{
    int64_t *mine = zeroed((count + 1) * WORD), *sums = zeroed((count + 1) * WORD);
    int64_t *result = in_place ? mine : sums;

    describe("%zu words, in place: %d", count, in_place);
    fill_run(mine, count, 1, me(), 1);
    result[count] = GUARD;
    ASSERT_OK(osc_allreduce(test_world(), mine, result, count, OSC_INT64, OSC_SUM));
    assert_run(result, count, 1, ranks() * last_rank() / 2, ranks());
    ASSERT_EQ(GUARD, result[count]);
    if (!in_place)
        assert_run(mine, count, 1, me(), 1);
    free(sums);
    free(mine);
}

TEST allreduce_sums_any_count_apart_and_in_place(void)
{
    for (size_t s = 0; s < LENGTH(SIZES); s++) {
        check_sum(SIZES[s], false);
        check_sum(SIZES[s], true);
    }
    check_sum(2 * MIB / WORD + 3, true);
    PASS();
}

/* A pair's padding in the result keeps the filler that it had. */
static void check_reduction(const element *e, osc_op op)
{
    enum { COUNT = 19, ROOM = COUNT * MOST_EXTENT, FILLER = 0x3c };
    _Alignas(long double) char mine[ROOM], model[ROOM], result[ROOM];

    describe("op %d", op);
    draw_elements(e, model, COUNT, 0, FILLER);
    for (int rank = 1; rank < ranks(); rank++) {
        draw_elements(e, mine, COUNT, (uint64_t)rank, 0);
        combine_elements(e, model, mine, COUNT, op);
    }
    draw_elements(e, mine, COUNT, (uint64_t)me(), me());
    memset(result, FILLER, sizeof result);
    ASSERT_OK(osc_allreduce(test_world(), mine, result, COUNT, e->type, op));
    assert_elements(e, model, result, COUNT);
}

TEST allreduce_matches_c_or_refuses(void)
{
    long double mine[2] = {0}, result[2];

    for (const element *e = ELEMENTS; e < ELEMENTS + ELEMENT_TYPES; e++)
        for (osc_op op = OSC_SUM; op < OSC_REPLACE; op++)
            if (e->reductions & OP_BIT(op))
                check_reduction(e, op);
            else
                ASSERT_REFUSED(OSC_ERR_OP, osc_allreduce, test_world(), mine, result, 1, e->type,
                               op);
    PASS();
}

/* Ranks that test a sum against a tolerance must all take the same branch. */
TEST allreduce_rounds_alike_on_every_rank(void)
{
    enum { COUNT = 64 };
    double sums[COUNT], first[COUNT];
    uint64_t state = (uint64_t)me() + 1;

    for (size_t i = 0; i < COUNT; i++)
        sums[i] = 1.0 / (double)(test_random(&state) % 1000 + 3);
    ASSERT_OK(osc_allreduce(test_world(), sums, sums, COUNT, OSC_DOUBLE, OSC_SUM));
    memcpy(first, sums, sizeof first);
    ASSERT_OK(osc_broadcast(test_world(), 0, first, sizeof first));
    ASSERT_MEM_EQ(first, sums, sizeof first);
    PASS();
}

TEST a_refused_collective_leaves_the_team_usable(void)
{
    int64_t value = 0;

    ASSERT_REFUSED(OSC_ERR_RANK, osc_broadcast, test_world(), 977, &value, WORD);
    ASSERT_MENTIONS("977");
    ASSERT_REFUSED(OSC_ERR_RANK, osc_broadcast, test_world(), -1, &value, WORD);
    ASSERT_REFUSED(OSC_ERR_ARG, osc_broadcast, test_world(), 0, NULL, WORD);
    ASSERT_REFUSED(OSC_ERR_ARG, osc_allgather, test_world(), &value, NULL, WORD);
    ASSERT_REFUSED(OSC_ERR_ARG, osc_allreduce, test_world(), &value, NULL, 1, OSC_INT64, OSC_SUM);
    check_sum(1, false);
    PASS();
}

SUITE(collectives)
{
    RUN_TEST(barrier_waits_for_every_rank);
    RUN_TEST(broadcast_reaches_all_from_every_root);
    RUN_TEST(broadcasts_back_to_back_keep_their_order);
    RUN_TEST(allgather_orders_parts_by_rank);
    RUN_TEST(allreduce_sums_any_count_apart_and_in_place);
    RUN_TEST(allreduce_matches_c_or_refuses);
    RUN_TEST(allreduce_rounds_alike_on_every_rank);
    RUN_TEST(a_refused_collective_leaves_the_team_usable);
}
