/* test/list/list_test.c: the operations on lists, against plain C. */
#include "test/api/support.h"
#include "test/reference.h"

/* Each origin has SLOTS elements in every window. A list is longer than osc takes at a time. */
enum { SLOTS = 40, ENTRIES = 700, MOST_RANKS = 8, FILLER = 0x5c };

typedef struct list {
    int ranks[ENTRIES];
    size_t disps[ENTRIES];
} list;

static osc_places draw_places(list *l, uint64_t seed)
{
    for (size_t i = 0; i < ENTRIES; i++) {
        l->ranks[i] = (int)(test_random(&seed) % (uint64_t)ranks());
        l->disps[i] = (size_t)me() * SLOTS + test_random(&seed) % SLOTS;
    }
    return (osc_places){ENTRIES, l->ranks, l->disps};
}

/* What this rank's slots should hold. */
static char model[MOST_RANKS][SLOTS * MOST_EXTENT];

static char *modelled(const element *e, osc_places places, size_t index)
{
    return model[places.ranks[index]] + places.disps[index] % SLOTS * e->extent;
}

static void assert_list_reads_the_model(osc_win *win, const element *e, uint64_t seed)
{
    static char got[ENTRIES * MOST_EXTENT], wanted[ENTRIES * MOST_EXTENT];
    list l;
    const osc_places places = draw_places(&l, seed);

    memset(got, FILLER, sizeof got);
    memset(wanted, FILLER, sizeof wanted);
    for (size_t i = 0; i < ENTRIES; i++)
        e->combine(wanted + i * e->extent, modelled(e, places, i), OSC_REPLACE);
    ASSERT_OK(osc_flush_all(win));
    ASSERT_OK(osc_get_list(win, places, got, e->type));
    memset(&l, 0xff, sizeof l);
    ASSERT_OK(osc_flush_all(win));
    assert_elements(e, wanted, got, ENTRIES);
}

/* Puts are not ordered, so this names each slot once. */
static void put_everywhere(osc_win *win, const element *e, char *data, uint64_t seed)
{
    list l;
    const osc_places places = {(size_t)ranks() * SLOTS, l.ranks, l.disps};

    draw_elements(e, data, places.count, seed, 0x11);
    for (size_t i = 0; i < places.count; i++) {
        l.ranks[i] = (int)(i % (size_t)ranks());
        l.disps[i] = (size_t)me() * SLOTS + i / (size_t)ranks();
        e->combine(modelled(e, places, i), data + i * e->extent, OSC_REPLACE);
    }
    ASSERT_OK(osc_put_list(win, places, data, e->type));
}

static void check_element(memory kind, const element *e, const osc_win_options *options)
{
    static char data[ENTRIES * MOST_EXTENT];
    const window w =
        open_locked_with(kind, (size_t)ranks() * SLOTS * e->extent, e->extent, options);
    list l;

    describe("%s", e->name);
    put_everywhere(w.win, e, data, 1);
    assert_list_reads_the_model(w.win, e, 2);
    for (osc_op op = 0; op < (osc_op)OPS; op++) {
        /* Longer products would not be exact. */
        const size_t count = op == OSC_PROD ? SLOTS : ENTRIES;
        const osc_places places = {count, l.ranks, draw_places(&l, op).disps};

        if (op < OSC_REPLACE && (e->reductions & OP_BIT(op)) == 0)
            continue;
        describe("%s, operation %d", e->name, op);
        draw_elements(e, data, count, op, 0x22);
        for (size_t i = 0; i < count; i++)
            combine_elements(e, modelled(e, places, i), data + i * e->extent, 1, op);
        ASSERT_OK(osc_accumulate_list(w.win, places, data, e->type, op));
        assert_list_reads_the_model(w.win, e, op);
    }
    close_locked(w);
}

TEST lists_do_what_single_calls_would(void)
{
    for (size_t i = 0; i < ELEMENT_TYPES; i++)
        check_element(ELEMENTS[i].type == OSC_DOUBLE ? PRIVATE : ALLOCATED, &ELEMENTS[i], NULL);
    PASS();
}

TEST lists_work_with_hardware_atomics(void)
{
    const osc_win_options options = {.hardware_atomics = true};

    for (size_t i = 0; i < ELEMENT_TYPES; i++)
        if (ELEMENTS[i].type == OSC_INT32 || ELEMENTS[i].type == OSC_UINT64)
            check_element(ALLOCATED, &ELEMENTS[i], &options);
    PASS();
}

MEMORY_TEST(accumulates_from_all_ranks_are_atomic)
{
    const window w = open_locked(kind, WORD, WORD);
    int64_t ones[ENTRIES];
    list l = {{0}, {0}};

    fill_run(ones, ENTRIES, 1, 1, 0);
    for (int i = 0; i < 20; i++)
        ASSERT_OK(osc_accumulate_list(w.win, (osc_places){ENTRIES, l.ranks, l.disps}, ones,
                                      OSC_INT64, OSC_SUM));
    settle(w.win);
    ASSERT_EQ(me() == 0 ? 20 * ENTRIES * ranks() : 0, *(int64_t *)w.base);
    close_locked(w);
}

static void assert_entry_refused(osc_win *win, osc_status status, size_t index, int rank,
                                 size_t disp)
{
    int64_t data[ENTRIES];
    char words[32];
    list l;
    const osc_places places = draw_places(&l, index);

    describe("rank %d and displacement %zu, at %zu", rank, disp, index);
    (void)snprintf(words, sizeof words, "entry %zu:", index);
    fill_run(data, ENTRIES, 1, 1, 1);
    l.ranks[index] = rank;
    l.disps[index] = disp;
    ASSERT_REFUSED(status, osc_put_list, win, places, data, OSC_INT64);
    ASSERT_MENTIONS(words);
    ASSERT_REFUSED(status, osc_accumulate_list, win, places, data, OSC_INT64, OSC_SUM);
    ASSERT_REFUSED(status, osc_get_list, win, places, data, OSC_INT64);
    ASSERT_OK(osc_flush_all(win));
    assert_run(data, ENTRIES, 1, 1, 1);
}

MEMORY_TEST(one_bad_entry_refuses_them_all)
{
    const size_t words = (size_t)ranks() * SLOTS;
    const size_t indices[] = {0, 1, 2, 3, 63, 64, 300, ENTRIES - 1};
    const window w = open_locked(kind, words * WORD, WORD);

    for (size_t i = 0; i < LENGTH(indices); i++) {
        assert_entry_refused(w.win, OSC_ERR_RANK, indices[i], ranks(), 0);
        assert_entry_refused(w.win, OSC_ERR_RANK, indices[i], -1, 0);
        assert_entry_refused(w.win, OSC_ERR_RANK, indices[i], INT32_MIN + ranks(), 0);
        assert_entry_refused(w.win, OSC_ERR_RANGE, indices[i], right(), words);
        assert_entry_refused(w.win, OSC_ERR_RANGE, indices[i], right(), SIZE_MAX);
        assert_entry_refused(w.win, OSC_ERR_RANGE, indices[i], right(), SIZE_MAX / WORD + 1);
    }
    settle(w.win);
    assert_bytes(w.base, words * WORD, 0);
    close_locked(w);
}

TEST each_entry_has_its_own_ranks_size_and_unit(void)
{
    const size_t unit = (size_t)me() + 1;
    const window w = open_locked(ALLOCATED, ENTRIES * unit * unit, unit);
    uint8_t data[ENTRIES];
    list l;

    for (size_t i = 0; i < ENTRIES; i++) {
        l.ranks[i] = right();
        l.disps[i] = (i + 1) * ((size_t)right() + 1) - 1;
        data[i] = (uint8_t)(i | 1);
    }
    ASSERT_OK(osc_put_list(w.win, (osc_places){ENTRIES, l.ranks, l.disps}, data, OSC_UINT8));
    settle(w.win);
    for (size_t i = 0; i < ENTRIES; i++)
        ASSERT_EQ(data[i], ((uint8_t *)w.base)[((i + 1) * unit - 1) * unit]);
    close_locked(w);
    PASS();
}

TEST every_listed_rank_needs_an_epoch(void)
{
    const int targets[] = {me(), right()};
    const size_t disps[] = {0, 0};
    const int64_t data[] = {1, 2};

    SKIP_WITHOUT_PEER();
    const window w = open_window(ALLOCATED, WORD, WORD);
    ASSERT_OK(osc_lock(w.win, me(), OSC_LOCK_SHARED, 0));
    ASSERT_REFUSED(OSC_ERR_SYNC, osc_put_list, w.win, (osc_places){2, targets, disps}, data,
                   OSC_INT64);
    ASSERT_MENTIONS("entry 1: no access epoch");
    ASSERT_OK(osc_unlock(w.win, me()));
    ASSERT_EQ(0, *(int64_t *)w.base);
    close_window(w);
    PASS();
}

TEST bad_arguments_are_refused(void)
{
    const osc_win_options options = {.hardware_atomics = true};
    const window w = open_locked_with(ALLOCATED, 4 * WORD, 1, &options);
    const int targets[] = {right(), right()};
    const size_t disps[] = {0, 4};
    const osc_places places = {2, targets, disps};
    const osc_type derived = strided_words(1, 2);
    int64_t data[] = {1, 2};

    ASSERT_OK(osc_put_list(w.win, (osc_places){0, NULL, NULL}, NULL, OSC_INT64));
    ASSERT_REFUSED(OSC_ERR_ARG, osc_put_list, w.win, (osc_places){2, NULL, disps}, data, OSC_INT64);
    ASSERT_REFUSED(OSC_ERR_ARG, osc_put_list, w.win, (osc_places){2, targets, NULL}, data,
                   OSC_INT64);
    ASSERT_REFUSED(OSC_ERR_ARG, osc_get_list, w.win, places, NULL, OSC_INT64);
    ASSERT_REFUSED(OSC_ERR_ARG, osc_get_list, w.win, places, data, NULL);
    ASSERT_REFUSED(OSC_ERR_TYPE, osc_get_list, w.win, places, data, derived);
    ASSERT_REFUSED(OSC_ERR_OP, osc_accumulate_list, w.win, places, data, OSC_DOUBLE, OSC_BXOR);
    ASSERT_REFUSED(OSC_ERR_UNSUPPORTED, osc_accumulate_list, w.win, places, data, OSC_INT64,
                   OSC_SUM);
    ASSERT_MENTIONS("entry 1:");
    settle(w.win);
    assert_bytes(w.base, 4 * WORD, 0);
    osc_type_free(derived);
    close_locked(w);
    PASS();
}

SUITE(list)
{
    RUN_TEST(lists_do_what_single_calls_would);
    RUN_TEST(lists_work_with_hardware_atomics);
    RUN_TEST(accumulates_from_all_ranks_are_atomic);
    RUN_TEST(one_bad_entry_refuses_them_all);
    RUN_TEST(each_entry_has_its_own_ranks_size_and_unit);
    RUN_TEST(every_listed_rank_needs_an_epoch);
    RUN_TEST(bad_arguments_are_refused);
}
