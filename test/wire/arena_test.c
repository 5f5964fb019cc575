/* test/wire/arena_test.c: the arena against a plain list of what has been given out. */
#include "osc/impl/core/arena.h"
#include "test/harness.h"

enum { SLOTS = 100, STEPS = 1500 };
#define MIB ((size_t)1 << 20)

typedef struct block {
    osc__extent *extent; /* NULL while the slot is empty */
    char *base;
    size_t bytes;
} block;

typedef struct fixture {
    osc__resources resources;
    osc__worker worker;
    osc__arena arena;
    block blocks[SLOTS];
} fixture;

static ucs_status_t ignore_message(void *context, const void *header, size_t header_bytes,
                                   void *data, size_t bytes, const ucp_am_recv_param_t *params)
{
    (void)context, (void)header, (void)header_bytes, (void)data, (void)bytes, (void)params;
    return UCS_OK;
}

static void fixture_open(fixture *f, bool by_ucx)
{
    osc__cause cause;

    memset(f, 0, sizeof *f);
    ASSERT_EQ(OSC_OK, osc__resources_find(&f->resources, &cause));
    ASSERT_EQ(OSC_OK,
              osc__worker_open(&f->worker, &f->resources, by_ucx, ignore_message, NULL, &cause));
    osc__arena_init(&f->arena, &f->worker, false);
}

static void fixture_close(fixture *f)
{
    osc__arena_close(&f->arena);
    osc__worker_close(&f->worker);
}

static void assert_filled(const block *b, size_t value)
{
    if (b->bytes == 0)
        return;
    ASSERT_EQ(value, b->base[0]);
    ASSERT_MEM_EQ(b->base, b->base + 1, b->bytes - 1);
}

static void take(fixture *f, size_t slot, size_t bytes)
{
    block fresh = {NULL, NULL, bytes};
    osc__cause cause;

    ASSERT_EQ(OSC_OK, osc__arena_take(&f->arena, bytes, &fresh.extent, &cause));
    fresh.base = osc__extent_base(fresh.extent);
    ASSERT_EQ(0, (uintptr_t)fresh.base % OSC__CACHE_LINE);
    ASSERT(fresh.extent->segment == osc__arena_segment_of(&f->arena, fresh.base, bytes));
    for (const block *old = f->blocks; old < f->blocks + SLOTS; old++)
        ASSERT(old->extent == NULL || old->base + osc__max(old->bytes, 1) <= fresh.base ||
               fresh.base + osc__max(bytes, 1) <= old->base);
    assert_filled(&fresh, 0);
    memset(fresh.base, (int)slot + 1, bytes);
    f->blocks[slot] = fresh;
}

static void give(fixture *f, size_t slot)
{
    block *b = &f->blocks[slot];

    assert_filled(b, slot + 1);
    osc__arena_give(&f->arena, b->extent);
    *b = (block){NULL, NULL, 0};
}

static void run_seed(uint64_t seed, bool by_ucx)
{
    fixture f;

    test_context("seed %d, by UCX %d", (int)seed, by_ucx);
    fixture_open(&f, by_ucx);
    for (int step = 0; step < STEPS; step++) {
        const size_t slot = test_random(&seed) % SLOTS, most = 1U << test_random(&seed) % 22;

        if (f.blocks[slot].extent != NULL)
            give(&f, slot);
        else
            take(&f, slot, test_random(&seed) % most);
    }
    for (size_t slot = 0; slot < SLOTS; slot++)
        give(&f, slot);
    ASSERT(f.arena.serials > 1);
    ASSERT_EQ(2, f.arena.segment_count);      /* the first, and the spare */
    OSC__FOR_EACH (link, &f.arena.segments) { /* all that was split has been joined */
        const osc__segment *segment = OSC__ITEM(link, osc__segment, link);

        ASSERT_EQ(osc__segment_bytes(segment), osc__extent_bytes(segment->first));
    }
    fixture_close(&f);
}

TEST blocks_are_zeroed_aligned_and_apart(void)
{
    for (uint64_t seed = 1; seed <= 4; seed++)
        run_seed(seed, seed % 2 == 0);
    PASS();
}

TEST freed_memory_is_used_again(void)
{
    fixture f;

    fixture_open(&f, false);
    for (int round = 0; round < 20; round++) {
        take(&f, 0, OSC__FIRST_SEGMENT / 2);
        give(&f, 0);
    }
    ASSERT_EQ(OSC__FIRST_SEGMENT, f.arena.total_bytes);
    fixture_close(&f);
    PASS();
}

static size_t resident_bytes(const char *base, size_t bytes)
{
    static unsigned char pages[(256 * MIB) / 4096];
    const osc__range whole =
        osc__whole_pages(osc__range_of((uintptr_t)base, (uintptr_t)base + bytes));
    size_t count = 0;

    ASSERT_EQ(0, osc__syscall(SYS_mincore, whole.start, osc__range_bytes(whole), pages));
    for (size_t i = 0; i < osc__range_bytes(whole) / osc__page_bytes(); i++)
        count += pages[i] & 1;
    return count * osc__page_bytes();
}

static osc__extent *take_untouched(fixture *f, size_t bytes)
{
    osc__extent *extent;
    osc__cause cause;

    ASSERT_EQ(OSC_OK, osc__arena_take(&f->arena, bytes, &extent, &cause));
    return extent;
}

TEST freeing_keeps_the_pages_in_use_and_touches_no_others(void)
{
    fixture f;

    fixture_open(&f, false);
    (void)take_untouched(&f, 1);
    for (size_t bytes = 64 << 10; bytes <= OSC__MOST_KEPT; bytes *= 8) {
        osc__extent *extent = take_untouched(&f, bytes);
        char *base = osc__extent_base(extent);

        test_context("%zu bytes", bytes);
        memset(base, 1, bytes / 2);
        const size_t before = resident_bytes(base, bytes);
        osc__arena_give(&f.arena, extent);
        ASSERT(before > bytes / 4 && before < bytes / 4 * 3);
        ASSERT_EQ(before, resident_bytes(base, bytes));
    }
    fixture_close(&f);
    PASS();
}

TEST what_is_free_goes_back(void)
{
    static const size_t sizes[] = {1000, 20 << 10, MIB + 64};
    static osc__extent *extents[100 * MIB / 1000];
    fixture f;

    fixture_open(&f, false);
    const size_t before = osc__read_bytes("/proc/self/status", "RssShmem:", 0);
    for (size_t which = 0; which < OSC__LENGTH(sizes); which++) {
        const size_t count = 100 * MIB / sizes[which];

        test_context("blocks of %zu bytes", sizes[which]);
        for (size_t i = 0; i < count; i++)
            memset(osc__extent_base(extents[i] = take_untouched(&f, sizes[which])), 1,
                   sizes[which]);
        osc__extent *last = take_untouched(&f, sizes[which]); /* its segment cannot go */
        for (size_t i = 0; i < count; i++)
            osc__arena_give(&f.arena, extents[i]);
        ASSERT(osc__read_bytes("/proc/self/status", "RssShmem:", 0) <
               before + OSC__MOST_WARM + MIB);
        osc__arena_give(&f.arena, last);
        ASSERT(f.arena.total_bytes <= OSC__FIRST_SEGMENT + OSC__MOST_KEPT);
    }
    fixture_close(&f);
    PASS();
}

TEST a_large_block_does_not_make_the_next_segment_large(void)
{
    fixture f;

    fixture_open(&f, false);
    (void)take_untouched(&f, 1);
    osc__extent *large = take_untouched(&f, 1024 * MIB);
    (void)take_untouched(&f, 8 * MIB);
    ASSERT(f.arena.total_bytes <= (1024 + 32) * MIB);
    osc__arena_give(&f.arena, large);
    ASSERT(f.arena.total_bytes <= 32 * MIB);
    fixture_close(&f);
    PASS();
}

TEST impossible_sizes_are_refused(void)
{
    const size_t sizes[] = {SIZE_MAX, SIZE_MAX - 63, PTRDIFF_MAX, (size_t)1 << 50};
    osc__extent *extent;
    osc__cause cause;
    fixture f;

    fixture_open(&f, false);
    for (size_t i = 0; i < OSC__LENGTH(sizes); i++) {
        ASSERT_EQ(OSC_ERR_NO_MEMORY, osc__arena_take(&f.arena, sizes[i], &extent, &cause));
        ASSERT_CONTAINS("machine has", cause.text);
    }
    ASSERT_EQ(0, f.arena.segment_count);
    fixture_close(&f);
    PASS();
}

SUITE(arena)
{
    RUN_TEST(blocks_are_zeroed_aligned_and_apart);
    RUN_TEST(freed_memory_is_used_again);
    RUN_TEST(freeing_keeps_the_pages_in_use_and_touches_no_others);
    RUN_TEST(what_is_free_goes_back);
    RUN_TEST(a_large_block_does_not_make_the_next_segment_large);
    RUN_TEST(impossible_sizes_are_refused);
}
