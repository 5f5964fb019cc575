/* test/bridge/memory_test.c: where memory lies, and which of it a rank can load from. */
#include "test/bridge/fixture.h"

#include <stdlib.h>

#define ALIGNMENT "mpi_minimum_memory_alignment"

typedef struct part {
    char *base;
    MPI_Aint bytes;
    int unit;
} part;

static part part_of(MPI_Win win, int rank)
{
    part found = {NULL, -1, -1};

    ASSERT_EQ(MPI_SUCCESS, MPI_Win_shared_query(win, rank, &found.bytes, &found.unit, &found.base));
    return found;
}

static MPI_Info hint(const char *key, const char *value)
{
    MPI_Info info;

    start_mpi();
    MPI_Info_create(&info);
    MPI_Info_set(info, key, value);
    return info;
}

static void check_last_byte_arrives(MPI_Win win, const char *base, MPI_Aint bytes)
{
    const char gift = (char)(me + 7);

    MPI_Win_fence(0, win);
    MPI_Put(&gift, 1, MPI_CHAR, peer, bytes - 1, 1, MPI_CHAR, win);
    MPI_Win_fence(0, win);
    ASSERT_EQ(peer + 7, base[bytes - 1]);
}

/* Only rank 1 asks. What is no power of two is no alignment, and is ignored. */
TEST an_allocated_window_is_aligned_as_asked(void)
{
    static const struct {
        const char *text;
        uintptr_t alignment;
    } wishes[] = {{"128", 128}, {"4096", 4096}, {"2097152", 1 << 21},
                  {"96", 16},   {"-4", 16},     {"x", 16}};

    for (size_t i = 0; i < sizeof wishes / sizeof *wishes; i++) {
        MPI_Info info = hint(ALIGNMENT, wishes[i].text);
        MPI_Win win;
        char *base;

        test_context("%s", wishes[i].text);
        MPI_Win_allocate(100, 1, me == 1 ? info : MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
        ASSERT_EQ(0, (uintptr_t)base % (me == 1 ? wishes[i].alignment : 16));
        check_last_byte_arrives(win, base, 100);
        MPI_Win_free(&win);
        MPI_Info_free(&info);
    }
}

TEST shared_parts_touch_unless_gaps_are_allowed(void)
{
    for (int gaps = 0; gaps < 2; gaps++) {
        MPI_Info info = hint("alloc_shared_noncontig", gaps ? "true" : "false");
        MPI_Win win;
        char *base;

        MPI_Win_allocate_shared(1001, 1, info, MPI_COMM_WORLD, &base, &win);
        const part first = part_of(win, 0), second = part_of(win, 1);
        ASSERT(base == (me == 0 ? first.base : second.base));
        ASSERT_EQ(0, (uintptr_t)first.base % 4096);
        ASSERT_EQ(gaps ? 4096 : 1001, second.base - first.base);
        ASSERT_EQ(1001, first.bytes);
        ASSERT_EQ(1001, second.bytes);
        check_last_byte_arrives(win, base, 1001);
        MPI_Win_free(&win);
        MPI_Info_free(&info);
    }
}

static int read_first_cell(MPI_Win win, int keyval, void *cells, void *seen)
{
    (void)win, (void)keyval;
    *(int *)seen = *(int *)cells;
    return MPI_SUCCESS;
}

TEST allocated_memory_outlasts_the_callbacks_of_its_window(void)
{
    int *cells, keyval, seen = 0;
    MPI_Win win = open_window(&cells);

    MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, read_first_cell, &keyval, &seen);
    MPI_Win_set_attr(win, keyval, cells);
    MPI_Win_free(&win);
    MPI_Win_free_keyval(&keyval);
    ASSERT_EQ(stamp(me, 0), seen);
}

static bool is_mapping_allowed(void)
{
    const char *transports = getenv("OSC_UCX_TLS");

    return getenv("OSC_USE_MAPPING") == NULL && (transports == NULL || transports[0] == 's');
}

static void check_query(int *cell, bool is_mapped)
{
    MPI_Win win;

    *cell = stamp(me, 0);
    MPI_Win_create(cell, sizeof *cell, 2, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    const part own = part_of(win, me), theirs = part_of(win, peer);
    ASSERT(own.base == (char *)cell && own.bytes == sizeof *cell && own.unit == 2);
    ASSERT_EQ(is_mapped ? sizeof *cell : 0, theirs.bytes);
    if (is_mapped)
        ASSERT_EQ(stamp(peer, 0), *(int *)theirs.base);
    MPI_Win_free(&win);
}

TEST a_query_gives_what_can_be_loaded_from(void)
{
    int on_stack, *cells, *allocated;
    MPI_Win win = open_window(&cells);
    const part theirs = part_of(win, peer);

    ASSERT_EQ(is_mapping_allowed() ? CELLS * sizeof *cells : 0, theirs.bytes);
    if (theirs.bytes > 0)
        ASSERT_EQ(stamp(peer, 5), ((int *)theirs.base)[5]);
    MPI_Win_free(&win);
    check_query(&on_stack, false);
    MPI_Alloc_mem(sizeof *allocated, MPI_INFO_NULL, &allocated);
    check_query(allocated, is_mapping_allowed());
    ASSERT_EQ(MPI_SUCCESS, MPI_Free_mem(allocated));
}

#if HAS_MPI_4_1
TEST a_window_names_its_kinds_of_memory(void)
{
    char kinds[32] = "";
    int *cells, room = sizeof kinds, is_set;
    MPI_Win win = open_window(&cells);
    MPI_Info info;

    MPI_Win_get_info(win, &info);
    MPI_Info_get_string(info, "mpi_memory_alloc_kinds", &room, kinds, &is_set);
    ASSERT_STR_EQ("mpi,system", kinds);
    MPI_Info_free(&info);
    MPI_Win_free(&win);
}
#endif

SUITE(memory)
{
    RUN_TEST(an_allocated_window_is_aligned_as_asked);
    RUN_TEST(shared_parts_touch_unless_gaps_are_allowed);
    RUN_TEST(allocated_memory_outlasts_the_callbacks_of_its_window);
    RUN_TEST(a_query_gives_what_can_be_loaded_from);
#if HAS_MPI_4_1
    RUN_TEST(a_window_names_its_kinds_of_memory);
#endif
}
