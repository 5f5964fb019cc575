/* test/api/long_types_test.c: irregular types, whose descriptions must travel to the target, be
 * cached there, and outlive their handles. */
#include "test/api/support.h"

enum { SPREAD = 3 };

/* Block i is one word among the SPREAD that start at word SPREAD * i. */
static ptrdiff_t *scatter(size_t blocks, uint64_t seed)
{
    ptrdiff_t *offsets = zeroed(blocks * sizeof *offsets);
    uint64_t state = 2 * seed + 1;

    for (size_t i = 0; i < blocks; i++)
        offsets[i] = (ptrdiff_t)(SPREAD * i + test_random(&state) % SPREAD);
    return offsets;
}

static osc_type scattered_type(size_t blocks, uint64_t seed)
{
    ptrdiff_t *offsets = scatter(blocks, seed);
    osc_type type;

    ASSERT_OK(osc_type_indexed(blocks, NULL, offsets, OSC_INT64, &type));
    free(offsets);
    return type;
}

static void add_scattered(int64_t *model, const int64_t *values, size_t blocks, uint64_t seed)
{
    ptrdiff_t *offsets = scatter(blocks, seed);

    for (size_t i = 0; i < blocks; i++)
        model[offsets[i]] += values[i];
    free(offsets);
}

/* Every type is freed while its operation is under way, so that the next gets its address. */
static void check_round_trip(memory kind, size_t blocks)
{
    const size_t bytes = SPREAD * blocks * WORD;
    const window w = open_locked(kind, bytes, WORD);
    int64_t *values = zeroed(blocks * WORD), *model = zeroed(bytes), *back = zeroed(bytes);
    osc_type there = scattered_type(blocks, 1);

    describe("%zu blocks", blocks);
    fill_run(values, blocks, 1, 1, 1);
    ASSERT_OK(osc_put_typed(w.win, osc_remote(right(), 0, 1, there),
                            osc_local(values, blocks, OSC_INT64), NULL));
    osc_type_free(there);
    there = scattered_type(blocks, 1);
    osc_type here = scattered_type(blocks, 2);
    ASSERT_OK(osc_flush(w.win, right()));
    ASSERT_OK(
        osc_get_typed(w.win, osc_remote(right(), 0, 1, there), osc_local(back, 1, here), NULL));
    osc_type_free(there);
    osc_type_free(here);
    osc_type decoy = scattered_type(blocks, 3);
    settle(w.win);

    add_scattered(model, values, blocks, 1);
    ASSERT_MEM_EQ(model, w.base, bytes);
    memset(model, 0, bytes);
    add_scattered(model, values, blocks, 2);
    ASSERT_MEM_EQ(model, back, bytes);
    osc_type_free(decoy);
    free(back);
    free(model);
    free(values);
    close_locked(w);
}

/* The descriptions grow from a few bytes, past what travels with an operation, to fragments. */
TEST descriptions_of_any_length_arrive(void)
{
    for (size_t blocks = 2; blocks < 70; blocks += 1 + blocks / 16)
        check_round_trip(ALLOCATED, blocks);
    check_round_trip(PRIVATE, 1025);
    check_round_trip(PRIVATE, 20000);
    PASS();
}

TEST a_million_blocks_arrive(void)
{
    check_round_trip(ALLOCATED, 1000000);
    PASS();
}

/* With no flush between them, types are evicted while operations that use them are on their way.
 * The first turns cycle through all types, and the later ones mix hits with misses. */
MEMORY_TEST(more_types_than_the_cache_holds_stay_apart)
{
    enum { TYPES = 40, TURNS = 8 * TYPES, BLOCKS = 2100, CELLS = SPREAD * BLOCKS };
    const window w = open_locked(kind, CELLS * WORD, WORD);
    int64_t values[BLOCKS], model[CELLS] = {0};
    uint64_t state = 1;

    fill_run(values, BLOCKS, 1, 1, 1);
    for (uint64_t turn = 0; turn < TURNS; turn++) {
        const uint64_t seed = (turn < 2 * TYPES ? turn : test_random(&state)) % TYPES;
        const size_t blocks = seed % 4 == 0 ? BLOCKS : 200; /* rendezvous among eager */
        osc_type type = scattered_type(blocks, seed);
        ASSERT_OK(osc_accumulate_typed(w.win, osc_remote(right(), 0, 1, type),
                                       osc_local(values, blocks, OSC_INT64), OSC_SUM, NULL));
        osc_type_free(type);
        add_scattered(model, values, blocks, seed);
    }
    settle(w.win);
    ASSERT_MEM_EQ(model, w.base, sizeof model);
    close_locked(w);
}

TEST a_long_description_is_sent_once(void)
{
    enum { BLOCKS = 500, REPEATS = 20 };
    const osc_win_options options = by_message();
    int64_t values[BLOCKS] = {0};

    SKIP_WITHOUT_PEER();
    const window w = open_locked_with(ALLOCATED, SPREAD * sizeof values, WORD, &options);
    uint64_t first_cost = 0;
    for (int turn = 0; me() == 0 && turn < REPEATS; turn++) {
        const uint64_t before = osc_win_get_stats(w.win).bytes;
        osc_type type = scattered_type(BLOCKS, 1);
        ASSERT_OK(osc_put_typed(w.win, osc_remote(1, 0, 1, type),
                                osc_local(values, BLOCKS, OSC_INT64), NULL));
        ASSERT_OK(osc_flush(w.win, 1));
        osc_type_free(type);
        const uint64_t cost = osc_win_get_stats(w.win).bytes - before;
        if (turn == 0)
            first_cost = cost;
        else
            ASSERT(cost + 256 < first_cost);
    }
    close_locked(w);
    PASS();
}

SUITE(long_types)
{
    RUN_TEST(descriptions_of_any_length_arrive);
    RUN_TEST(a_million_blocks_arrive);
    RUN_TEST(more_types_than_the_cache_holds_stay_apart);
    RUN_TEST(a_long_description_is_sent_once);
}
