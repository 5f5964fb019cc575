/* test/api/reductions_test.c: every operation on the types of reference.h agrees with plain C, at
 * any alignment, and the undefined ones are refused. */
#include "test/api/support.h"
#include "test/reference.h"

/* FEW elements fill two of the widest vectors and leave a tail. MANY_BYTES cross stripes and
 * fragments, which then cut through elements that are out of alignment. */
enum { FEW = 131, MANY_BYTES = 70000, AREA_BYTES = 3 * MANY_BYTES };
enum { TARGET_FILLER = 0xa5, SOURCE_FILLER = 0x5a, OLD_FILLER = 0x3c };

typedef enum form { ACCUMULATE, GET_ACCUMULATE, FETCH_AND_OP, FORMS } form;

/* Each operation in `ops` has a slot of `count` elements, so that they share their flushes. */
typedef struct trial {
    const element *e;
    unsigned ops;
    form call;
    size_t count, shift;
} trial;

static void issue(osc_win *win, trial t, osc_op op, size_t at, const char *source, char *old)
{
    const char *from = op == OSC_NO_OP ? NULL : source + at;

    if (t.call == ACCUMULATE)
        ASSERT_OK(osc_accumulate(win, right(), at, from, t.count, t.e->type, op));
    else if (t.call == GET_ACCUMULATE)
        ASSERT_OK(osc_get_accumulate(win, right(), at, from, old + at, t.count, t.e->type, op));
    else
        for (size_t i = 0; i < t.count * t.e->extent; i += t.e->extent)
            ASSERT_OK(osc_fetch_and_op(win, right(), at + i, from ? from + i : NULL, old + at + i,
                                       t.e->type, op));
}

static void run_trial(osc_win *win, trial t)
{
    static char model[AREA_BYTES], source[AREA_BYTES], old[AREA_BYTES], old_model[AREA_BYTES],
        after[AREA_BYTES];
    const size_t slot = t.count * t.e->extent, seed = t.count + t.shift + t.call;
    osc_op ops[OPS];
    size_t slots = 0;

    for (osc_op op = OSC_SUM; op <= OSC_NO_OP; op++)
        if (t.ops & OP_BIT(op) && (op != OSC_NO_OP || t.call != ACCUMULATE))
            ops[slots++] = op;
    const size_t items = slots * t.count + 1, bytes = items * t.e->extent; /* one is a guard */
    draw_elements(t.e, model + t.shift, items, seed, TARGET_FILLER);
    draw_elements(t.e, source + t.shift, items, seed + 1000, SOURCE_FILLER);
    draw_elements(t.e, old + t.shift, items, seed + 2000, OLD_FILLER);
    draw_elements(t.e, old_model + t.shift, items, seed, OLD_FILLER);

    ASSERT_OK(osc_put(win, right(), t.shift, model + t.shift, bytes));
    ASSERT_OK(osc_flush(win, right()));
    for (size_t s = 0; s < slots; s++)
        issue(win, t, ops[s], t.shift + s * slot, source, old);
    ASSERT_OK(osc_flush(win, right()));
    ASSERT_OK(osc_get(win, right(), t.shift, after + t.shift, bytes));
    ASSERT_OK(osc_flush(win, right()));

    for (size_t s = 0, at = t.shift; s < slots; s++, at += slot) {
        describe("op %d, form %d, shift %zu", ops[s], t.call, t.shift);
        combine_elements(t.e, model + at, source + at, t.count, ops[s]);
        assert_elements(t.e, model + at, after + at, t.count + (s == slots - 1));
        if (t.call != ACCUMULATE)
            assert_elements(t.e, old_model + at, old + at, t.count);
    }
}

MEMORY_TEST(every_defined_operation_matches_c)
{
    const window w = open_locked(kind, AREA_BYTES, 1);

    for (const element *e = ELEMENTS; e < ELEMENTS + ELEMENT_TYPES; e++) {
        const unsigned ops = e->reductions | OP_BIT(OSC_REPLACE) | OP_BIT(OSC_NO_OP);
        for (form call = ACCUMULATE; call < FORMS; call++) {
            const size_t count = call == FETCH_AND_OP ? 9 : FEW;
            run_trial(w.win, (trial){e, ops, call, count, 0});
            run_trial(w.win, (trial){e, ops, call, count, 1 + (size_t)(e - ELEMENTS + me()) % 7});
        }
    }
    close_locked(w);
}

TEST long_unaligned_runs_match_c(void)
{
    const window w = open_locked(ALLOCATED, AREA_BYTES, 1);

    for (int i = me(); i < ELEMENT_TYPES; i += ranks()) {
        const element *e = &ELEMENTS[i];
        const unsigned ops = (e->reductions & -e->reductions) | OP_BIT(OSC_REPLACE);
        run_trial(w.win, (trial){e, ops, ACCUMULATE, MANY_BYTES / e->extent, 3});
        run_trial(w.win, (trial){e, ops, GET_ACCUMULATE, MANY_BYTES / e->extent, 5});
    }
    close_locked(w);
    PASS();
}

TEST undefined_operations_are_refused(void)
{
    enum { ROOM = 64 };
    const window w = open_locked(ALLOCATED, ROOM, 1);
    char ones[ROOM], old[ROOM] = {0};

    memset(ones, 1, sizeof ones);
    for (const element *e = ELEMENTS; e < ELEMENTS + ELEMENT_TYPES; e++) {
        const osc_remote_buffer to = osc_remote(right(), 0, 1, e->type);
        const osc_local_buffer from = osc_local(ones, 1, e->type);
        for (osc_op op = OSC_SUM; op < OSC_REPLACE; op++) {
            if (e->reductions & OP_BIT(op))
                continue;
            describe("%s, op %d", e->name, op);
            ASSERT_REFUSED(OSC_ERR_OP, osc_accumulate, w.win, right(), 0, ones, 1, e->type, op);
            ASSERT_REFUSED(OSC_ERR_OP, osc_get_accumulate, w.win, right(), 0, ones, old, 1, e->type,
                           op);
            ASSERT_REFUSED(OSC_ERR_OP, osc_fetch_and_op, w.win, right(), 0, ones, old, e->type, op);
            ASSERT_REFUSED(OSC_ERR_OP, osc_accumulate_typed, w.win, to, from, op, NULL);
            ASSERT_REFUSED(OSC_ERR_OP, osc_get_accumulate_typed, w.win, to, from,
                           osc_local(old, 1, e->type), op, NULL);
        }
        if (!e->swappable)
            ASSERT_REFUSED(OSC_ERR_OP, osc_compare_and_swap, w.win, right(), 0, old, ones, old,
                           e->type);
    }
    settle(w.win);
    assert_bytes(w.base, ROOM, 0);
    assert_bytes(old, ROOM, 0);
    close_locked(w);
    PASS();
}

/* The values differ in their last byte alone, which a comparison that is too narrow misses. */
static void check_swap(osc_win *win, const element *e, size_t at)
{
    enum { ROOM = 2 * WORD };
    char zero[WORD] = {0}, high[WORD] = {0}, old[3][WORD], model[ROOM], after[ROOM];

    high[e->extent - 1] = 1;
    memset(old, OLD_FILLER, sizeof old);
    memset(model, TARGET_FILLER, ROOM);
    memset(model + at, 0, e->extent);
    ASSERT_OK(osc_put(win, right(), 0, model, ROOM));
    ASSERT_OK(osc_flush(win, right()));
    ASSERT_OK(osc_compare_and_swap(win, right(), at, high, high, old[0], e->type)); /* misses */
    ASSERT_OK(osc_compare_and_swap(win, right(), at, zero, high, old[1], e->type)); /* swaps */
    ASSERT_OK(osc_compare_and_swap(win, right(), at, zero, zero, old[2], e->type)); /* misses */
    ASSERT_OK(osc_flush(win, right()));
    ASSERT_OK(osc_get(win, right(), 0, after, ROOM));
    ASSERT_OK(osc_flush(win, right()));

    memcpy(model + at, high, e->extent);
    ASSERT_MEM_EQ(model, after, ROOM);
    for (size_t i = 0; i < LENGTH(old); i++) {
        ASSERT_MEM_EQ(i == 2 ? high : zero, old[i], e->extent);
        assert_bytes(old[i] + e->extent, WORD - e->extent, OLD_FILLER);
    }
}

MEMORY_TEST(compare_and_swap_works_at_every_width)
{
    const window w = open_locked(kind, 2 * WORD, 1);

    for (const element *e = ELEMENTS; e < ELEMENTS + ELEMENT_TYPES; e++)
        for (size_t at = 0; e->swappable && at <= 3; at += 3) {
            describe("%s at byte %zu", e->name, at);
            check_swap(w.win, e, at);
        }
    close_locked(w);
}

SUITE(reductions)
{
    RUN_TEST(every_defined_operation_matches_c);
    RUN_TEST(long_unaligned_runs_match_c);
    RUN_TEST(undefined_operations_are_refused);
    RUN_TEST(compare_and_swap_works_at_every_width);
}
