/* test/api/datatypes_test.c: an operation with derived types moves just the elements they name. */
#include "test/api/support.h"

enum { CELLS = 1024, MIDDLE = CELLS / 2, MOVED = 24, BLANK = -1, STEP = WORD };

/* A type of words, and by hand the offsets that it names. None names a word twice, even when it is
 * repeated until it covers MOVED words. */
typedef struct shape {
    osc_type type;
    size_t words;
    ptrdiff_t extent, offsets[8];
} shape;

enum { SHAPES = 12 };

static osc_type resized(osc_type inner, ptrdiff_t lower_bound, ptrdiff_t extent)
{
    osc_type type;

    ASSERT_OK(osc_type_resized(inner, lower_bound * STEP, extent * STEP, &type));
    osc_type_free(inner);
    return type;
}

static osc_type indexed(size_t count, const size_t *lengths, const ptrdiff_t *offsets)
{
    osc_type type;

    ASSERT_OK(osc_type_indexed(count, lengths, offsets, OSC_INT64, &type));
    return type;
}

static shape make_shape(int which)
{
    osc_type t, inner;

    switch (which) {
    case 0: /* one dense block that starts late */
        return (shape){indexed(1, (size_t[]){4}, (ptrdiff_t[]){5}), 4, 4, {5, 6, 7, 8}};
    case 1: /* one dense block that starts early */
        ASSERT_OK(osc_type_hindexed(1, (size_t[]){4}, (ptrdiff_t[]){-7 * STEP}, OSC_INT64, &t));
        return (shape){t, 4, 4, {-7, -6, -5, -4}};
    case 2: /* runs backwards */
        ASSERT_OK(osc_type_vector(4, 2, -3, OSC_INT64, &t));
        return (shape){t, 8, 11, {0, 1, -3, -2, -6, -5, -9, -8}};
    case 3: /* no gaps, but out of order */
        return (shape){indexed(4, NULL, (ptrdiff_t[]){4, 2, 5, 3}), 4, 4, {4, 2, 5, 3}};
    case 4: /* bounds far outside the data */
        return (shape){resized(OSC_INT64, -6, 20), 1, 20, {0}};
    case 5: /* columns of a matrix: repeats interleave */
        return (shape){resized(strided_words(4, 6), 0, 1), 4, 1, {0, 6, 12, 18}};
    case 6: /* size equals extent, but the lower bound is not where the data starts */
        ASSERT_OK(osc_type_contiguous(3, OSC_INT64, &t));
        return (shape){resized(t, 2, 3), 3, 3, {0, 1, 2}};
    case 7: /* whole rows from the middle of an array */
        ASSERT_OK(osc_type_subarray(2, (size_t[]){5, 4}, (size_t[]){2, 4}, (size_t[]){2, 0},
                                    OSC_ROW_MAJOR, OSC_INT64, &t));
        return (shape){t, 8, 20, {8, 9, 10, 11, 12, 13, 14, 15}};
    case 8: /* a block of an array stored by columns */
        ASSERT_OK(osc_type_subarray(2, (size_t[]){4, 3}, (size_t[]){2, 2}, (size_t[]){1, 1},
                                    OSC_COLUMN_MAJOR, OSC_INT64, &t));
        return (shape){t, 4, 12, {5, 6, 9, 10}};
    case 9: /* an empty member far away, and members on both sides of zero */
        ASSERT_OK(osc_type_struct(3, (size_t[]){2, 0, 1},
                                  (ptrdiff_t[]){3 * STEP, 40 * STEP, -2 * STEP},
                                  (osc_type[]){OSC_INT64, OSC_INT64, OSC_INT64}, &t));
        return (shape){t, 3, 7, {3, 4, -2}};
    case 10: /* repeats run backwards */
        return (shape){resized(OSC_INT64, 0, -2), 1, -2, {0}};
    default: /* nested, with the inner type already freed */
        inner = strided_words(2, 2);
        ASSERT_OK(osc_type_hvector(2, 1, 10 * STEP, inner, &t));
        osc_type_free(inner);
        return (shape){t, 4, 13, {0, 2, 10, 12}};
    }
}

static ptrdiff_t offset_of(const shape *s, size_t word)
{
    return (ptrdiff_t)(word / s->words) * s->extent + s->offsets[word % s->words];
}

/* The displacement at which the data touches the window's end, or comes nearest to its start. The
 * type's bounds may then lie outside the window. */
static size_t edge_for(const shape *s, bool at_end)
{
    ptrdiff_t lowest = 0, highest = 0;

    for (size_t word = 0; word < MOVED; word++) {
        lowest = offset_of(s, word) < lowest ? offset_of(s, word) : lowest;
        highest = offset_of(s, word) > highest ? offset_of(s, word) : highest;
    }
    return (size_t)(at_end ? CELLS - 1 - highest : -lowest);
}

/* Blanks `cells`, then lays `factor` times the test's values out from `origin`. */
static void lay_out(int64_t *cells, const shape *s, size_t origin, int64_t factor)
{
    fill_run(cells, CELLS, 1, BLANK, 0);
    for (size_t word = 0; word < MOVED; word++)
        cells[(ptrdiff_t)origin + offset_of(s, word)] = factor * (100 + (int64_t)word);
}

static void assert_layout(const int64_t *cells, const shape *s, size_t origin, int64_t factor)
{
    int64_t model[CELLS];

    lay_out(model, s, origin, factor);
    ASSERT_MEM_EQ(model, cells, sizeof model);
}

static void check_pair(osc_win *win, const shape *here, const shape *there, size_t disp)
{
    int64_t source[CELLS], fetched[CELLS], old[CELLS], remote[CELLS];
    const size_t repeats = MOVED / here->words;
    const osc_remote_buffer target = osc_remote(right(), disp, MOVED / there->words, there->type);
    const osc_local_buffer from = osc_local(source + MIDDLE, repeats, here->type);

    lay_out(source, here, MIDDLE, 1);
    fill_run(fetched, CELLS, 1, BLANK, 0);
    fill_run(old, CELLS, 1, BLANK, 0);
    ASSERT_OK(osc_put(win, right(), 0, old, sizeof old));
    ASSERT_OK(osc_flush(win, right()));
    ASSERT_OK(osc_put_typed(win, target, from, NULL));
    ASSERT_OK(osc_flush(win, right()));
    ASSERT_OK(osc_get_typed(win, target, osc_local(fetched + MIDDLE, repeats, here->type), NULL));
    ASSERT_OK(osc_flush(win, right()));
    assert_layout(fetched, here, MIDDLE, 1);

    ASSERT_OK(osc_accumulate_typed(win, target, from, OSC_SUM, NULL));
    ASSERT_OK(osc_get_accumulate_typed(
        win, target, from, osc_local(old + MIDDLE, target.count, there->type), OSC_SUM, NULL));
    ASSERT_OK(osc_flush(win, right()));
    assert_layout(old, there, MIDDLE, 2);
    ASSERT_OK(osc_get(win, right(), 0, remote, sizeof remote));
    ASSERT_OK(osc_flush(win, right()));
    assert_layout(remote, there, disp, 3);
}

TEST any_shape_moves_into_any_other(void)
{
    const window w = open_locked(ALLOCATED, CELLS * WORD, WORD);

    for (int pair = me(); pair < SHAPES * SHAPES; pair += ranks()) {
        const shape here = make_shape(pair / SHAPES), there = make_shape(pair % SHAPES);
        describe("shape %d here, shape %d there", pair / SHAPES, pair % SHAPES);
        check_pair(w.win, &here, &there, edge_for(&there, pair / SHAPES % 2));
        osc_type_free(here.type);
        osc_type_free(there.type);
    }
    close_locked(w);
    PASS();
}

MEMORY_TEST(the_range_check_uses_the_bytes_touched)
{
    const window w = open_locked(kind, CELLS * WORD, WORD);
    int64_t ones[MOVED];
    const osc_local_buffer dense = osc_local(ones, MOVED, OSC_INT64);

    fill_run(ones, MOVED, 1, 1, 0);
    for (int which = 0; which < SHAPES; which++) {
        const shape s = make_shape(which);
        const size_t repeats = MOVED / s.words, start = edge_for(&s, false);
        describe("shape %d", which);
        ASSERT_REFUSED(OSC_ERR_RANGE, osc_put_typed, w.win,
                       osc_remote(right(), edge_for(&s, true) + 1, repeats, s.type), dense, NULL);
        if (start > 0)
            ASSERT_REFUSED(OSC_ERR_RANGE, osc_put_typed, w.win,
                           osc_remote(right(), start - 1, repeats, s.type), dense, NULL);
        osc_type_free(s.type);
    }
    settle(w.win);
    assert_bytes(w.base, CELLS * WORD, 0);
    close_locked(w);
}

/* The source ends in the middle of one of the destination's blocks. */
static void check_short_source(window w, size_t blocks)
{
    const size_t moved = 3 * (blocks / 2) + 1, span = 4 * blocks;
    int64_t *dense = zeroed(moved * WORD), *spread = zeroed(span * WORD), *cells = w.base;
    const osc_local_buffer from = osc_local(dense, moved, OSC_INT64);
    osc_type triples;

    describe("%zu blocks", blocks);
    ASSERT_OK(osc_type_vector(blocks, 3, 4, OSC_INT64, &triples));
    fill_run(dense, moved, 1, 1, 1);
    fill_run(cells, span, 1, 0, 0);
    fill_run(cells + span, moved + 1, 1, 1, 1);
    settle(w.win);
    ASSERT_OK(osc_put_typed(w.win, osc_remote(right(), 0, 1, triples), from, NULL));
    ASSERT_OK(osc_flush(w.win, right()));
    ASSERT_OK(osc_accumulate_typed(w.win, osc_remote(right(), 0, 1, triples), from, OSC_SUM, NULL));
    ASSERT_OK(osc_get_typed(w.win, osc_remote(right(), span, moved, OSC_INT64),
                            osc_local(spread, 1, triples), NULL));
    settle(w.win);
    for (size_t i = 0; i < span; i++) {
        const size_t word = i / 4 * 3 + i % 4, expected = i % 4 < 3 && word < moved ? word + 1 : 0;
        ASSERT_EQ(2 * expected, cells[i]);
        ASSERT_EQ(expected, spread[i]);
    }
    osc_type_free(triples);
    free(spread);
    free(dense);
}

MEMORY_TEST(a_destination_may_be_larger_than_its_source)
{
    enum { MANY = 9000 };
    const window w = open_locked(kind, 6 * MANY * WORD, WORD);

    check_short_source(w, 4);
    check_short_source(w, MANY);
    close_locked(w);
}

MEMORY_TEST(a_struct_moves_its_members_and_not_its_padding)
{
    typedef struct record {
        int8_t tag;
        double weight;
        int16_t sides[3];
    } record;
    enum { RECORDS = 5000 };
    static record sent[RECORDS], model[RECORDS];
    const window w = open_locked(kind, sizeof sent, sizeof(record));
    const ptrdiff_t offsets[] = {0, offsetof(record, weight), offsetof(record, sides)};
    osc_type members, type;

    ASSERT_OK(osc_type_struct(3, (size_t[]){1, 1, 3}, offsets,
                              (osc_type[]){OSC_INT8, OSC_DOUBLE, OSC_INT16}, &members));
    ASSERT_OK(osc_type_resized(members, 0, sizeof(record), &type));
    fill_pattern(sent, sizeof sent, 1);
    for (size_t i = 0; i < RECORDS; i++) {
        memcpy(&model[i].tag, &sent[i].tag, sizeof sent->tag);
        memcpy(&model[i].weight, &sent[i].weight, sizeof sent->weight);
        memcpy(model[i].sides, sent[i].sides, sizeof sent->sides);
    }
    const osc_remote_buffer first = osc_remote(right(), 0, 1, type);
    ASSERT_REFUSED(OSC_ERR_TYPE, osc_accumulate_typed, w.win, first, osc_local(sent, 1, type),
                   OSC_SUM, NULL);
    ASSERT_OK(osc_put_typed(w.win, first, osc_local(sent, 1, type), NULL));
    ASSERT_OK(osc_put_typed(w.win, osc_remote(right(), 1, RECORDS - 1, type),
                            osc_local(sent + 1, RECORDS - 1, type), NULL));
    settle(w.win);
    ASSERT_MEM_EQ(model, w.base, sizeof model);
    osc_type_free(type);
    osc_type_free(members);
    close_locked(w);
}

MEMORY_TEST(a_null_base_takes_absolute_addresses)
{
    const window w = open_locked(kind, 3 * WORD, WORD);
    int64_t on_stack[2] = {8, 9}, *on_heap = zeroed(WORD);
    const ptrdiff_t addresses[] = {(ptrdiff_t)on_stack, (ptrdiff_t)on_heap};
    const osc_remote_buffer target = osc_remote(right(), 0, 3, OSC_INT64);
    osc_type both, one_block;

    *on_heap = 10;
    ASSERT_OK(osc_type_hindexed(2, (size_t[]){2, 1}, addresses, OSC_INT64, &both));
    ASSERT_OK(osc_type_hindexed(1, (size_t[]){2}, addresses, OSC_INT64, &one_block));
    ASSERT_OK(osc_put_typed(w.win, target, osc_local(NULL, 1, both), NULL));
    ASSERT_OK(osc_flush(w.win, right()));
    ASSERT_OK(osc_accumulate_typed(w.win, target, osc_local(NULL, 1, one_block), OSC_SUM, NULL));
    ASSERT_OK(osc_flush(w.win, right()));
    *on_heap = BLANK;
    ASSERT_OK(osc_get_typed(w.win, target, osc_local(NULL, 1, both), NULL));
    close_locked(w);
    assert_run(on_stack, 2, 1, 16, 2);
    ASSERT_EQ(10, *on_heap);
    osc_type_free(one_block);
    osc_type_free(both);
    free(on_heap);
}

SUITE(datatypes)
{
    RUN_TEST(any_shape_moves_into_any_other);
    RUN_TEST(the_range_check_uses_the_bytes_touched);
    RUN_TEST(a_destination_may_be_larger_than_its_source);
    RUN_TEST(a_struct_moves_its_members_and_not_its_padding);
    RUN_TEST(a_null_base_takes_absolute_addresses);
}
