/* test/wire/arena_test.c: the arena against a plain list of what has been given out. */
#include "osc/impl/core/arena.h"
#include "test/harness.h"

enum { SLOTS = 100, STEPS = 1500 };

typedef struct block {
    osc__extent *extent; /* NULL while the slot is empty */
    char *base;
    size_t bytes;
} block;

typedef struct fixture {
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

static void fixture_open(fixture *f, bool is_pinned)
{
    osc__resources resources;
    osc__cause cause;

    memset(f, 0, sizeof *f);
    ASSERT_EQ(OSC_OK, osc__resources_find(&resources, &cause));
    ASSERT_EQ(OSC_OK,
              osc__worker_open(&f->worker, &resources, false, ignore_message, NULL, &cause));
    osc__arena_init(&f->arena, &f->worker, is_pinned);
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
    ASSERT_EQ(fresh.extent->segment, osc__arena_segment_of(&f->arena, fresh.base, bytes));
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

static void run_seed(uint64_t seed, bool is_pinned)
{
    fixture f;

    test_context("seed %d, pinned %d", (int)seed, is_pinned);
    fixture_open(&f, is_pinned);
    for (int step = 0; step < STEPS; step++) {
        const size_t slot = test_random(&seed) % SLOTS, most = 1U << test_random(&seed) % 22;

        if (f.blocks[slot].extent != NULL)
            give(&f, slot);
        else
            take(&f, slot, test_random(&seed) % most);
    }
    for (size_t slot = 0; slot < SLOTS; slot++)
        give(&f, slot);
    ASSERT(f.arena.segment_count > 1);
    for (int i = 0; i < f.arena.segment_count; i++) /* all that was split has been joined */
        ASSERT_EQ(f.arena.segment_bytes[i], osc__extent_bytes(f.arena.first_extents[i]));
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
    RUN_TEST(impossible_sizes_are_refused);
}
