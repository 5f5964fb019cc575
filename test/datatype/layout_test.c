/* test/datatype/layout_test.c: random types, and cursors over them, against the model. */
#include "osc/impl/datatype/copy.h"
#include "test/datatype/model.h"
#include "test/harness.h"

enum { CASES = 4000, DEPTH = 4 };

/* Runs `check` on random types that have data, with a byte count that may end anywhere. */
static void for_random_types(void (*check)(uint64_t *seed, const model *m, size_t bytes))
{
    for (unsigned number = 0; number < CASES; number++) {
        uint64_t seed = number;

        test_context("seed %u", number);
        model *m = model_random(&seed, 0, (int)(number % (DEPTH + 1)));
        if (m->size != 0)
            check(&seed, m, number % 3 == 0 ? 2 * m->size : 1 + random_below(&seed, 3 * m->size));
        model_free(m);
    }
}

TEST sizes_and_bounds_are_those_of_mpi(void)
{
    for (unsigned number = 0; number < 4 * CASES; number++) {
        uint64_t seed = number;

        test_context("seed %u", number);
        model *m = model_random(&seed, 0, (int)(number % (DEPTH + 1)));
        ASSERT_EQ(m->size, osc_type_size(m->type));
        ASSERT_EQ(m->lower, osc_type_lower_bound(m->type));
        ASSERT_EQ(m->upper - m->lower, osc_type_extent(m->type));
        ASSERT_EQ(m->mixed || m->size == 0 ? 0 : m->element, osc__layout_of(m->type)->element);
        model_free(m);
    }
}

static void check_span(uint64_t *seed, const model *m, size_t bytes)
{
    const osc__layout *layout = osc__layout_of(m->type);
    ptrdiff_t low, high, expected_low, expected_high;
    bool gapless = true;

    (void)seed;
    model_span(m, bytes, &expected_low, &expected_high);
    ASSERT(osc__layout_span(layout, bytes, &low, &high));
    ASSERT_EQ(expected_low, low);
    ASSERT_EQ(expected_high, high);
    ASSERT_EQ(model_offset(m, 0), layout->start);
    for (size_t i = 0; i < 2 * m->size; i++)
        gapless &= model_offset(m, i) == layout->start + (ptrdiff_t)i;
    ASSERT_EQ(gapless, layout->dense);
}

TEST spans_are_exact(void)
{
    for_random_types(check_span);
}

static void check_decoding(uint64_t *seed, const model *m, size_t bytes)
{
    const osc__layout *layout = osc__layout_of(m->type);
    size_t length = layout->description_bytes;
    void *copy = malloc(length);
    osc__layout decoded;

    (void)bytes;
    ASSERT(copy != NULL);
    memcpy(copy, layout->description, length);
    ASSERT(!osc__layout_decode(copy, random_below(seed, length), &decoded));
    ASSERT(osc__layout_decode(copy, length, &decoded));
    ASSERT_EQ(layout->size, decoded.size);
    ASSERT_EQ(layout->extent, decoded.extent);
    ASSERT_EQ(layout->element, decoded.element);
    ASSERT_EQ(layout->dense, decoded.dense);
    ASSERT_EQ(layout->start, decoded.start);
    ASSERT_MEM_EQ(&layout->root, &decoded.root, sizeof decoded.root);
    free(copy);
}

TEST whole_descriptions_decode_and_cut_ones_do_not(void)
{
    for_random_types(check_decoding);
}

static size_t random_piece(uint64_t *seed, size_t left)
{
    return random_below(seed, 1 + (random_below(seed, 2) == 0 ? left : osc__min(left, 12)));
}

/* Takes `bytes` if they are one block, and otherwise skips them. */
static void check_take(osc__cursor *cursor, const buffer *b, const model *m, size_t at,
                       size_t bytes)
{
    char *block = osc__cursor_take(cursor, bytes);

    ASSERT(block != NULL || bytes > 1);
    if (block == NULL)
        osc__cursor_skip(cursor, bytes);
    for (size_t i = 0; block != NULL && i < bytes; i++)
        ASSERT_EQ(model_offset(m, at + i), (uintptr_t)(block + i) - buffer_base(b));
}

static void check_walk(uint64_t *seed, const model *m, size_t bytes)
{
    unsigned char packed[3 * MODEL_MOST_BYTES] = {0};
    buffer b = buffer_for(seed, m, bytes);
    osc__cursor cursor;

    osc__cursor_open(&cursor, osc__layout_of(m->type), buffer_base(&b));
    for (size_t at = 0, piece; at < bytes; at += piece) {
        piece = random_piece(seed, bytes - at);
        switch (random_below(seed, 4)) {
        case 0:
            osc__cursor_pack(&cursor, packed, piece);
            for (size_t i = 0; i < piece; i++)
                ASSERT_EQ(*buffer_expected(&b, m, at + i), packed[i]);
            break;
        case 1:
            random_fill(seed, packed, piece);
            osc__cursor_unpack(&cursor, packed, piece);
            for (size_t i = 0; i < piece; i++)
                *buffer_expected(&b, m, at + i) = packed[i];
            break;
        case 2:
            osc__cursor_skip(&cursor, piece);
            break;
        default:
            check_take(&cursor, &b, m, at, piece);
        }
    }
    buffer_check_and_free(&b);
}

TEST cursors_resume_at_any_byte(void)
{
    for_random_types(check_walk);
}

static void check_copy(uint64_t *seed, const model *m, size_t bytes)
{
    model *other = model_random(seed, 0, (int)random_below(seed, DEPTH));

    if (other->size != 0) {
        bytes = osc__min(bytes, 40 * other->size);
        buffer source = buffer_for(seed, other, bytes), target = buffer_for(seed, m, bytes);
        osc__cursor from, to;

        osc__cursor_open(&from, osc__layout_of(other->type), buffer_base(&source));
        osc__cursor_open(&to, osc__layout_of(m->type), buffer_base(&target));
        for (size_t at = 0, piece; at < bytes; at += piece)
            osc__cursor_copy(&to, &from, piece = random_piece(seed, bytes - at));
        for (size_t i = 0; i < bytes; i++)
            *buffer_expected(&target, m, i) = *buffer_expected(&source, other, i);
        buffer_check_and_free(&source);
        buffer_check_and_free(&target);
    }
    model_free(other);
}

TEST copies_join_different_types(void)
{
    for_random_types(check_copy);
}

TEST a_block_may_overlap_its_source(void)
{
    for (size_t bytes = 1; bytes <= 80; bytes++)
        for (size_t to = 0; to <= 6; to++) {
            unsigned char actual[96], expected[96];
            uint64_t seed = bytes;
            osc__cursor cursor;

            random_fill(&seed, actual, sizeof actual);
            memcpy(expected, actual, sizeof actual);
            memmove(expected + to, expected + 3, bytes);
            osc__cursor_open_bytes(&cursor, actual + to);
            osc__cursor_unpack(&cursor, actual + 3, bytes);
            ASSERT_MEM_EQ(expected, actual, sizeof actual);
        }
}

TEST alignment_is_judged_by_the_elements_touched(void)
{
    for (unsigned number = 0; number < CASES; number++) {
        uint64_t seed = number;

        test_context("seed %u", number);
        model *m = model_random(&seed, OSC__INT32, (int)(number % DEPTH));
        size_t bytes = 4 * random_below(&seed, m->size / 2 + 1);
        ptrdiff_t base = number % 7 == 0 ? 4099 : 4096;
        bool aligned = true;

        for (size_t i = 0; i < bytes; i += 4)
            aligned &= (base + model_offset(m, i)) % 4 == 0;
        ASSERT_EQ(aligned,
                  osc__layout_is_aligned(osc__layout_of(m->type), (uintptr_t)base, bytes, 4));
        model_free(m);
    }
}

SUITE(layout)
{
    RUN_TEST(sizes_and_bounds_are_those_of_mpi);
    RUN_TEST(spans_are_exact);
    RUN_TEST(whole_descriptions_decode_and_cut_ones_do_not);
    RUN_TEST(cursors_resume_at_any_byte);
    RUN_TEST(copies_join_different_types);
    RUN_TEST(a_block_may_overlap_its_source);
    RUN_TEST(alignment_is_judged_by_the_elements_touched);
}
