/* test/datatype/type_test.c: the constructors' refusals, limits and costs, and a type's lifetime.
 */
#include "osc/impl/datatype/copy.h"
#include "osc/type.h"
#include "test/harness.h"

#include <pthread.h>

static size_t description_bytes(osc_type type)
{
    return osc__layout_of(type)->description_bytes;
}

TEST bad_arguments_are_refused(void)
{
    const size_t one = 1, two = 2, huge = SIZE_MAX;
    const ptrdiff_t zero = 0;
    const osc_type missing = NULL, byte = OSC_BYTE;
    osc_type type = OSC_BOOL;

    ASSERT_EQ(OSC_ERR_ARG, osc_type_contiguous(1, NULL, &type));
    ASSERT_EQ(OSC_ERR_ARG, osc_type_vector(1, 1, 1, byte, NULL));
    ASSERT_EQ(OSC_ERR_ARG, osc_type_indexed(1, &one, NULL, byte, &type));
    ASSERT_EQ(OSC_ERR_ARG, osc_type_struct(1, &one, &zero, NULL, &type));
    ASSERT_EQ(OSC_ERR_ARG, osc_type_struct(1, &one, NULL, &byte, &type));
    ASSERT_EQ(OSC_ERR_ARG, osc_type_struct(1, &one, &zero, &missing, &type));
    ASSERT_EQ(OSC_ERR_ARG, osc_type_resized(NULL, 0, 1, &type));
    ASSERT_EQ(OSC_ERR_ARG, osc_type_subarray(0, &two, &one, &one, OSC_ROW_MAJOR, byte, &type));
    ASSERT_EQ(OSC_ERR_ARG, osc_type_subarray(1, &two, NULL, &one, OSC_ROW_MAJOR, byte, &type));
    ASSERT_EQ(OSC_ERR_ARG, osc_type_subarray(1, &two, &two, &one, OSC_ROW_MAJOR, byte, &type));
    ASSERT_EQ(OSC_ERR_ARG, osc_type_subarray(1, &two, &one, &huge, OSC_ROW_MAJOR, byte, &type));
    ASSERT_EQ(OSC_ERR_ARG, osc_type_subarray(1, &two, &one, &one, (osc_array_order)2, byte, &type));
    ASSERT(type == OSC_BOOL);
    ASSERT_EQ(0,
              osc_type_size(NULL) + (size_t)(osc_type_extent(NULL) | osc_type_lower_bound(NULL)));
}

TEST overflow_is_a_limit(void)
{
    const size_t big = (size_t)1 << 61, sizes[] = {big, 16}, ones[] = {1, 1},
                 halves[] = {2 * big, 2 * big};
    const ptrdiff_t apart[] = {PTRDIFF_MIN, PTRDIFF_MAX - 8}, zeros[] = {0, 0};
    osc_type type = OSC_BOOL;

    ASSERT_EQ(OSC_ERR_LIMIT, osc_type_contiguous(big, OSC_DOUBLE, &type));
    ASSERT_EQ(OSC_ERR_LIMIT, osc_type_contiguous(SIZE_MAX, OSC_BYTE, &type));
    ASSERT_EQ(OSC_ERR_LIMIT, osc_type_vector(2, 1, PTRDIFF_MAX / 4, OSC_DOUBLE, &type));
    ASSERT_EQ(OSC_ERR_LIMIT, osc_type_hvector(big, 1, 0, OSC_DOUBLE, &type));
    ASSERT_EQ(OSC_ERR_LIMIT, osc_type_hvector(SIZE_MAX, 1, 0, OSC_BYTE, &type));
    ASSERT_EQ(OSC_ERR_LIMIT, osc_type_hvector(2, 1, PTRDIFF_MIN, OSC_BYTE, &type));
    ASSERT_EQ(OSC_ERR_LIMIT, osc_type_hindexed(2, NULL, apart, OSC_BYTE, &type));
    ASSERT_EQ(OSC_ERR_LIMIT, osc_type_hindexed(2, halves, zeros, OSC_BYTE, &type));
    ASSERT_EQ(OSC_ERR_LIMIT, osc_type_indexed(1, NULL, apart, OSC_DOUBLE, &type));
    ASSERT_EQ(OSC_ERR_LIMIT, osc_type_indexed(SIZE_MAX, NULL, zeros, OSC_BYTE, &type));
    ASSERT_EQ(OSC_ERR_LIMIT, osc_type_resized(OSC_BYTE, 1, PTRDIFF_MAX, &type));
    ASSERT_EQ(OSC_ERR_LIMIT,
              osc_type_subarray(2, sizes, ones, ones, OSC_ROW_MAJOR, OSC_BYTE, &type));
    ASSERT(type == OSC_BOOL);
}

TEST arguments_that_place_nothing_cannot_overflow(void)
{
    osc_type none, single;

    ASSERT_EQ(OSC_OK, osc_type_vector(0, SIZE_MAX, PTRDIFF_MAX, OSC_DOUBLE, &none));
    ASSERT_EQ(OSC_OK, osc_type_vector(1, 2, PTRDIFF_MAX, OSC_DOUBLE, &single));
    ASSERT_EQ(0, osc_type_extent(none));
    ASSERT_EQ(16, osc_type_extent(single));
    osc_type_free(none);
    osc_type_free(single);
}

TEST a_span_that_overflows_is_refused(void)
{
    ptrdiff_t low, high;
    osc_type sparse;

    ASSERT_EQ(OSC_OK, osc_type_resized(OSC_DOUBLE, 0, PTRDIFF_MAX / 2, &sparse));
    ASSERT(osc__layout_span(osc__layout_of(sparse), 16, &low, &high));
    ASSERT_EQ(PTRDIFF_MAX / 2 + 8, high);
    ASSERT(!osc__layout_span(osc__layout_of(sparse), 18, &low, &high));
    ASSERT(!osc__layout_span(osc__layout_of(OSC_BYTE), SIZE_MAX, &low, &high));
    osc_type_free(sparse);
}

TEST regular_types_cost_the_same_at_any_count(void)
{
    const size_t sizes[] = {1 << 20, 1 << 20, 1 << 19}, box[] = {99999, 99999, 99999},
                 starts[] = {1, 2, 3};
    const ptrdiff_t even[] = {5, 8, 11, 14, 17};
    osc_type column, cube, listed;

    ASSERT_EQ(OSC_OK, osc_type_vector((size_t)1 << 40, 3, 8, OSC_DOUBLE, &column));
    ASSERT_EQ(OSC_OK, osc_type_subarray(3, sizes, box, starts, OSC_ROW_MAJOR, OSC_FLOAT, &cube));
    ASSERT_EQ(OSC_OK, osc_type_indexed(5, NULL, even, OSC_DOUBLE, &listed));
    ASSERT_EQ(48, description_bytes(column));
    ASSERT_EQ(48 + 56, description_bytes(cube));
    ASSERT_EQ(48, description_bytes(listed));
    osc_type_free(column);
    osc_type_free(cube);
    osc_type_free(listed);
}

TEST a_million_blocks_take_16_bytes_each(void)
{
    enum { BLOCKS = 1000000, USES = 10000 };
    ptrdiff_t *offsets = malloc(BLOCKS * sizeof *offsets);
    osc_type list, uses[USES], both;
    osc__cursor cursor;

    ASSERT(offsets != NULL);
    for (ptrdiff_t i = 0; i < BLOCKS; i++)
        offsets[i] = 1 + 4 * i + i % 3;
    ASSERT_EQ(OSC_OK, osc_type_indexed(BLOCKS, NULL, offsets, OSC_DOUBLE, &list));
    ASSERT(description_bytes(list) < 16 * BLOCKS + 200);
    for (size_t i = 0; i < BLOCKS; i += 97) {
        osc__cursor_open(&cursor, osc__layout_of(list), 0);
        osc__cursor_skip(&cursor, 8 * i);
        ASSERT_EQ(8 * offsets[i], (uintptr_t)osc__cursor_take(&cursor, 8));
    }
    for (size_t i = 0; i < USES; i++)
        uses[i] = i % 2 == 0 ? list : OSC_INT16_INT;
    ASSERT_EQ(OSC_OK, osc_type_struct(USES, NULL, offsets, uses, &both));
    ASSERT(description_bytes(both) < 16 * BLOCKS + 24 * USES + 400);
    osc_type_free(list);
    osc_type_free(both);
    free(offsets);
}

TEST shared_members_are_described_once(void)
{
    const ptrdiff_t offsets[] = {0, 3};
    osc_type pair[] = {OSC_INT8, OSC_INT16}, next;

    for (int level = 0; level < 60; level++) {
        ASSERT_EQ(OSC_OK, osc_type_struct(2, NULL, offsets, pair, &next));
        osc_type_free(pair[0]);
        pair[0] = pair[1];
        pair[1] = next;
    }
    ASSERT(osc_type_size(next) > (size_t)1 << 40);
    ASSERT(description_bytes(next) < 60 * 128);
    osc_type_free(pair[0]);
    osc_type_free(pair[1]);
}

TEST nesting_stops_after_64_levels(void)
{
    const ptrdiff_t offsets[] = {2, 0};
    osc_type members[] = {OSC_BYTE, OSC_INT16}, next;
    unsigned char data[2 * OSC__MOST_DEPTH + 1], packed[sizeof data];
    osc__layout decoded;
    osc__cursor cursor;

    for (int level = 0; level < OSC__MOST_DEPTH; level++) {
        ASSERT_EQ(OSC_OK, osc_type_struct(2, NULL, offsets, members, &next));
        osc_type_free(members[0]);
        members[0] = next;
    }
    ASSERT_EQ(OSC_ERR_LIMIT, osc_type_struct(2, NULL, offsets, members, &next));
    ASSERT(
        osc__layout_decode(osc__layout_of(next)->description, description_bytes(next), &decoded));
    for (size_t i = 0; i < sizeof data; i++)
        data[i] = (unsigned char)i;
    osc__cursor_open(&cursor, &decoded, (uintptr_t)data);
    osc__cursor_pack(&cursor, packed, sizeof packed);
    for (size_t i = 0; i < sizeof data; i++)
        ASSERT_EQ(sizeof data - 1 - i + (i == 0 ? 0 : i % 2 == 0 ? 1 : SIZE_MAX), packed[i]);
    osc_type_free(next);
}

TEST offsets_may_be_addresses(void)
{
    static double far = 2.5;
    double near = 1.5, packed[2] = {0, 0};
    const ptrdiff_t addresses[] = {(ptrdiff_t)&near, (ptrdiff_t)&far};
    osc__cursor cursor;
    osc_type type;

    ASSERT_EQ(OSC_OK, osc_type_hindexed(2, NULL, addresses, OSC_DOUBLE, &type));
    osc__cursor_open(&cursor, osc__layout_of(type), 0);
    osc__cursor_pack(&cursor, packed, sizeof packed);
    ASSERT(packed[0] == 1.5 && packed[1] == 2.5);
    osc_type_free(type);
}

/* Is handed one reference. */
static void *use_and_free(void *type)
{
    for (int i = 0; i < 20000; i++) {
        osc__type_hold(type);
        ASSERT_EQ(24, osc_type_size(type));
        osc_type_free(type);
    }
    osc_type_free(type);
    return NULL;
}

TEST the_last_thread_frees_a_type(void)
{
    pthread_t threads[4];
    osc_type type;

    ASSERT_EQ(OSC_OK, osc_type_vector(3, 1, 2, OSC_DOUBLE, &type));
    for (size_t i = 0; i < OSC__LENGTH(threads); i++) {
        osc__type_hold(type);
        ASSERT_EQ(0, pthread_create(&threads[i], NULL, use_and_free, osc__type_unconst(type)));
    }
    osc_type_free(type);
    for (size_t i = 0; i < OSC__LENGTH(threads); i++)
        ASSERT_EQ(0, pthread_join(threads[i], NULL));
}

SUITE(type)
{
    RUN_TEST(bad_arguments_are_refused);
    RUN_TEST(overflow_is_a_limit);
    RUN_TEST(arguments_that_place_nothing_cannot_overflow);
    RUN_TEST(a_span_that_overflows_is_refused);
    RUN_TEST(regular_types_cost_the_same_at_any_count);
    RUN_TEST(a_million_blocks_take_16_bytes_each);
    RUN_TEST(shared_members_are_described_once);
    RUN_TEST(nesting_stops_after_64_levels);
    RUN_TEST(offsets_may_be_addresses);
    RUN_TEST(the_last_thread_frees_a_type);
}
