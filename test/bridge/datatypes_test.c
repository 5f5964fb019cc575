/* test/bridge/datatypes_test.c: every constructor selects the cells that the host's MPI_Pack does.
 */
#include "test/bridge/fixture.h"

enum { REPEATS = 2, START = 64 /* leaves room for negative offsets */ };

static MPI_Win win;
static int *cells;

/* Frees the type, so that its handle comes back for the next one. */
static void check(const char *name, MPI_Datatype type)
{
    int theirs[CELLS], expected[CELLS], actual[CELLS], bytes = 0;

    test_context("%s", name);
    MPI_Type_commit(&type);
    for (int i = 0; i < CELLS; i++)
        theirs[i] = stamp(peer, i);
    MPI_Pack(theirs + START, REPEATS, type, expected, sizeof expected, &bytes, MPI_COMM_SELF);
    const int count = bytes / (int)sizeof(int);
    ASSERT_EQ(MPI_SUCCESS, MPI_Get(actual, count, MPI_INT, peer, START, REPEATS, type, win));
    MPI_Type_free(&type);
    MPI_Win_fence(0, win);
    ASSERT_MEM_EQ(expected, actual, (size_t)bytes);
}

#define CHECK(constructor, ...)                                                                    \
    do {                                                                                           \
        MPI_Datatype made;                                                                         \
        constructor(__VA_ARGS__, &made);                                                           \
        check(#constructor "(" #__VA_ARGS__ ")", made);                                            \
    } while (0)

static void check_constructors_over(MPI_Datatype part)
{
    const int lengths[] = {2, 0, 3}, offsets[] = {9, 1, -4};
    const int sizes[] = {4, 5}, subsizes[] = {2, 3}, starts[] = {1, 2};
    const MPI_Aint byte_offsets[] = {200, 80, -40};
    const MPI_Datatype parts[] = {part, MPI_INT, MPI_INT};

    CHECK(MPI_Type_dup, part);
    CHECK(MPI_Type_contiguous, 3, part);
    CHECK(MPI_Type_vector, 3, 2, -3, part);
    CHECK(MPI_Type_create_hvector, 3, 2, 100, part);
    CHECK(MPI_Type_indexed, 3, lengths, offsets, part);
    CHECK(MPI_Type_create_hindexed, 3, lengths, byte_offsets, part);
    CHECK(MPI_Type_create_indexed_block, 3, 2, offsets, part);
    CHECK(MPI_Type_create_hindexed_block, 3, 2, byte_offsets, part);
    CHECK(MPI_Type_create_struct, 3, lengths, byte_offsets, parts);
    CHECK(MPI_Type_create_subarray, 2, sizes, subsizes, starts, MPI_ORDER_C, part);
    CHECK(MPI_Type_create_subarray, 2, sizes, subsizes, starts, MPI_ORDER_FORTRAN, part);
    CHECK(MPI_Type_create_resized, part, -8, 44);
}

TEST constructors_agree_with_the_host(void)
{
    MPI_Datatype gapped;

    win = open_window(&cells);
    check_constructors_over(MPI_INT);
    MPI_Type_vector(2, 1, 2, MPI_INT, &gapped);
    check_constructors_over(gapped);
    MPI_Type_free(&gapped);
    MPI_Win_free(&win);
}

TEST distributed_arrays_agree_with_the_host(void)
{
    const int sizes[] = {11, 7, 3}, grid[] = {3, 2, 1};
    const int kinds[] = {MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_NONE};
    const int usual = MPI_DISTRIBUTE_DFLT_DARG;
    const int plain[] = {usual, usual, usual}, chosen[] = {2, 5, usual};

    win = open_window(&cells);
    for (int rank = 0; rank < 6; rank++) {
        CHECK(MPI_Type_create_darray, 6, rank, 3, sizes, kinds, plain, grid, MPI_ORDER_C, MPI_INT);
        CHECK(MPI_Type_create_darray, 6, rank, 3, sizes, kinds, chosen, grid, MPI_ORDER_FORTRAN,
              MPI_INT);
    }
    MPI_Win_free(&win);
}

#if MPI_VERSION >= 4
TEST large_count_forms_agree_with_the_host(void)
{
    const MPI_Count sizes[] = {4, 5}, subsizes[] = {2, 3}, starts[] = {1, 2}, offsets[] = {40, 8};
    const int kinds[] = {MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_BLOCK}, blocks[] = {1, 3};
    const int grid[] = {2, 2};
    int cell = 0;

    win = open_window(&cells);
    CHECK(MPI_Type_vector_c, 3, 2, 5, MPI_INT);
    CHECK(MPI_Type_create_hindexed_c, 2, subsizes, offsets, MPI_INT);
    CHECK(MPI_Type_create_subarray_c, 2, sizes, subsizes, starts, MPI_ORDER_C, MPI_INT);
    CHECK(MPI_Type_create_darray_c, 4, 3, 2, sizes, kinds, blocks, grid, MPI_ORDER_C, MPI_INT);
    ASSERT_EQ(MPI_SUCCESS, MPI_Get_c(&cell, 1, MPI_INT, peer, 5, 1, MPI_INT, win));
    MPI_Win_fence(0, win);
    ASSERT_EQ(stamp(peer, 5), cell);
    MPI_Win_free(&win);
}
#endif

TEST bottom_is_the_base_of_absolute_addresses(void)
{
    int first = 0, second = 0;
    MPI_Aint addresses[2];
    MPI_Datatype both;

    win = open_window(&cells);
    MPI_Get_address(&first, &addresses[0]);
    MPI_Get_address(&second, &addresses[1]);
    MPI_Type_create_hindexed_block(2, 1, addresses, MPI_INT, &both);
    MPI_Type_commit(&both);
    ASSERT_EQ(MPI_SUCCESS, MPI_Get(MPI_BOTTOM, 1, both, peer, 7, 2, MPI_INT, win));
    MPI_Win_fence(0, win);
    MPI_Type_free(&both);
    ASSERT_EQ(stamp(peer, 7), *(volatile int *)addresses[0]);
    ASSERT_EQ(stamp(peer, 8), *(volatile int *)addresses[1]);
    MPI_Win_free(&win);
}

/* Each part is a type of its own, of one cell; together they go through the window backwards. */
TEST a_struct_may_have_many_derived_parts(void)
{
    enum { PARTS = 10 * CELLS };
    static int lengths[PARTS], got[PARTS];
    static MPI_Aint offsets[PARTS];
    static MPI_Datatype parts[PARTS];
    MPI_Datatype whole;

    win = open_window(&cells);
    for (int i = 0; i < PARTS; i++) {
        lengths[i] = 1;
        offsets[i] = (MPI_Aint)sizeof(int) * ((PARTS - 1 - i) % CELLS);
        MPI_Type_vector(1, 1, 2, MPI_INT, &parts[i]);
    }
    MPI_Type_create_struct(PARTS, lengths, offsets, parts, &whole);
    MPI_Type_commit(&whole);
    ASSERT_EQ(MPI_SUCCESS, MPI_Get(got, PARTS, MPI_INT, peer, 0, 1, whole, win));
    MPI_Win_fence(0, win);
    MPI_Type_free(&whole);
    for (int i = 0; i < PARTS; i++) {
        ASSERT_EQ(stamp(peer, (PARTS - 1 - i) % CELLS), got[i]);
        MPI_Type_free(&parts[i]);
    }
    MPI_Win_free(&win);
}

SUITE(datatypes)
{
    RUN_TEST(constructors_agree_with_the_host);
    RUN_TEST(distributed_arrays_agree_with_the_host);
#if MPI_VERSION >= 4
    RUN_TEST(large_count_forms_agree_with_the_host);
#endif
    RUN_TEST(a_struct_may_have_many_derived_parts);
    RUN_TEST(bottom_is_the_base_of_absolute_addresses);
}
