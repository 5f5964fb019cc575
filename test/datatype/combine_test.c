/* test/datatype/combine_test.c: guarded accumulates, against the model and against each other. */
#include "osc/impl/reduce/combine.h"
#include "osc/impl/reduce/kernels.h"
#include "osc/impl/reduce/scale.h"
#include "test/datatype/model.h"
#include "test/harness.h"

#include <pthread.h>
#include <sched.h>

static osc__kernels kernels;
static osc__stripe stripes[OSC__STRIPES];

static bool await_stripe(void *context, osc__stripe *stripe)
{
    (void)context;
    while (!osc__stripe_try(stripe, 1))
        sched_yield();
    return true;
}

static osc__guard guard_for(uintptr_t base, bool atomics)
{
    return (osc__guard){atomics ? NULL : stripes, base, 1, await_stripe, NULL, &kernels};
}

static size_t stripes_held(void)
{
    size_t held = 0;

    for (size_t i = 0; i < OSC__STRIPES; i++)
        held += stripes[i].holder != 0;
    return held;
}

typedef struct side {
    model *model;
    buffer buffer;
    osc__cursor cursor;
} side;

static bool overlaps_itself(const side *s, size_t bytes)
{
    bool *seen = calloc(s->buffer.bytes, sizeof *seen), overlaps = false;

    ASSERT(seen != NULL);
    for (size_t i = 0; i < bytes; i++) {
        overlaps |= seen[model_offset(s->model, i) - s->buffer.low];
        seen[model_offset(s->model, i) - s->buffer.low] = true;
    }
    free(seen);
    return overlaps;
}

static void side_close(side *s)
{
    buffer_check_and_free(&s->buffer);
    model_free(s->model);
}

/* With `element` 0, blocks end anywhere in an element, as a peer's description might have them. */
static void side_open(uint64_t *seed, side *s, unsigned element, size_t bytes)
{
    for (;;) {
        s->model = model_random(seed, element, (int)random_below(seed, 3));
        if (s->model->size == 0) {
            model_free(s->model);
            continue;
        }
        s->buffer = buffer_for(seed, s->model, bytes);
        if (!overlaps_itself(s, bytes))
            break;
        side_close(s);
    }
    osc__cursor_open(&s->cursor, osc__layout_of(s->model->type), buffer_base(&s->buffer));
}

/* kernels_test.c checks the kernels, so one of them does the arithmetic. */
static void expect_combined(unsigned element, unsigned op, side *target, side *source, side *old,
                            size_t bytes)
{
    size_t each = osc__element_bytes(element);
    unsigned char a[OSC__LARGEST_ELEMENT], b[OSC__LARGEST_ELEMENT];

    for (size_t at = 0; at < bytes; at += each) {
        for (size_t i = 0; i < each; i++) {
            a[i] = *buffer_expected(&target->buffer, target->model, at + i);
            b[i] = *buffer_expected(&source->buffer, source->model, at + i);
            if (old != NULL)
                *buffer_expected(&old->buffer, old->model, at + i) = a[i];
        }
        osc__reduce(&kernels, element, op, a, b, 1);
        for (size_t i = 0; i < each; i++)
            *buffer_expected(&target->buffer, target->model, at + i) = a[i];
    }
}

static void check_combine(uint64_t *seed, unsigned element, unsigned op)
{
    size_t each = osc__element_bytes(element), count = 1 + random_below(seed, 60),
           bytes = count * each;
    size_t first = each * random_below(seed, count), fetch = random_below(seed, 3);
    side target, source, apart, *old = fetch == 0 ? NULL : fetch == 1 ? &source : &apart;

    side_open(seed, &target, random_below(seed, 4) == 0 ? 0 : element, bytes);
    side_open(seed, &source, random_below(seed, 4) == 0 ? 0 : element, bytes);
    side_open(seed, &apart, element, bytes);
    if (old == &source)
        osc__cursor_open(&apart.cursor, osc__layout_of(source.model->type),
                         buffer_base(&source.buffer));
    bool atomics = (each == 4 || each == 8) && random_below(seed, 2) == 0 &&
                   osc__layout_is_aligned(osc__layout_of(target.model->type),
                                          buffer_base(&target.buffer), bytes, each);
    /* A granule ends somewhere in the target. */
    uintptr_t edge = (uintptr_t)target.buffer.actual + random_below(seed, target.buffer.bytes);
    osc__guard guard = guard_for(edge - 100 * OSC__GRANULE, atomics);
    osc__cursor *from = op == OSC_NO_OP ? NULL : &source.cursor,
                *into = old == NULL ? NULL : &apart.cursor;

    osc__combine(&guard, element, op, &target.cursor, from, into, first);
    osc__combine(&guard, element, op, &target.cursor, from, into, bytes - first);
    ASSERT_EQ(0, stripes_held());
    expect_combined(element, op, &target, &source, old, bytes);
    side_close(&target);
    side_close(&source);
    side_close(&apart);
}

TEST any_three_layouts_combine(void)
{
    osc__kernels_init(&kernels);
    for (unsigned number = 0; number < 40 * OSC__ELEMENT_END * OSC__OP_END; number++) {
        unsigned element = number % OSC__ELEMENT_END, op = number / OSC__ELEMENT_END % OSC__OP_END;
        uint64_t seed = number;

        test_context("seed %u: %s on %s", number, osc__op_name(op), osc__element_name(element));
        if (osc__op_applies(element, op))
            check_combine(&seed, element, op);
    }
}

static size_t bytes_checked;

/* Stands in for a kernel on 8-byte elements, in a window at address 0 that it never touches. */
static void check_stripes(osc__rows to, osc__rows from, size_t width, size_t count)
{
    (void)from;
    ASSERT_EQ(1, stripes_held());
    for (size_t row = 0; row < count; row++)
        for (size_t i = 0; i < width; i += 8)
            ASSERT_EQ(1, osc__stripe_of(stripes, osc__step(to.at + i, row, to.stride))->holder);
    bytes_checked += count * width;
}

/* Short and long blocks, near and far apart, evenly spaced or not. */
static osc_type scattered_type(uint64_t *seed)
{
    size_t count = 1 + random_below(seed, 20), lengths[20];
    size_t longest = random_below(seed, 8) == 0 ? OSC__GRANULE / 3 : 4;
    ptrdiff_t stride =
        (ptrdiff_t)random_below(seed, random_below(seed, 2) == 0 ? 64 : 3 * OSC__GRANULE);
    ptrdiff_t offsets[20], direction = random_below(seed, 3) == 0 ? -1 : 1;
    bool even = random_below(seed, 2) == 0;
    osc_type type;

    for (size_t i = 0; i < count; i++) {
        lengths[i] = even && i != 0 ? lengths[0] : 1 + random_below(seed, longest);
        offsets[i] = (ptrdiff_t)i * direction * stride;
    }
    ASSERT_EQ(OSC_OK, osc_type_hindexed(count, lengths, offsets, OSC_INT64, &type));
    return type;
}

TEST an_element_is_combined_under_the_stripe_of_its_first_byte(void)
{
    osc__guard guard = guard_for(0, false);

    kernels.of[OSC__INT64][OSC_SUM] = check_stripes;
    for (unsigned number = 0; number < 3000; number++) {
        uint64_t seed = number;
        osc__cursor target, source;

        test_context("seed %u", number);
        osc_type type = scattered_type(&seed);
        osc__cursor_open(&target, osc__layout_of(type),
                         100 * OSC__GRANULE - 150 + random_below(&seed, 300));
        osc__cursor_open_bytes(&source, NULL);
        bytes_checked = 0;
        osc__combine(&guard, OSC__INT64, OSC_SUM, &target, &source, NULL, osc_type_size(type));
        ASSERT_EQ(osc_type_size(type), bytes_checked);
        osc_type_free(type);
    }
}

TEST compare_swap_writes_only_on_a_match(void)
{
    osc__kernels_init(&kernels);
    for (int atomics = 0; atomics < 2; atomics++)
        for (size_t bytes = atomics ? 4 : 1; bytes <= 8; bytes *= 2) {
            _Alignas(8) unsigned char cell[9] = "abcdefgh", wanted[9] = "abcdefgh",
                                      next[9] = "ABCDEFGH";
            osc__guard guard = guard_for((uintptr_t)cell, atomics);

            wanted[bytes - 1] = '?';
            osc__compare_swap(&guard, cell, wanted, next, wanted, bytes);
            ASSERT_MEM_EQ("abcdefgh", cell, 8);
            osc__compare_swap(&guard, cell, wanted, next, next, bytes);
            ASSERT_MEM_EQ("ABCDEFGH", cell, bytes);
            ASSERT_MEM_EQ(&"abcdefgh"[bytes], cell + bytes, 8 - bytes);
            ASSERT_MEM_EQ("abcdefgh", next, bytes);
        }
}

enum { CELLS = OSC__GRANULE / 8 + 100, ROUNDS = 200, THREADS = 4 };
static int64_t cells[CELLS];

/* Adds 4 to every cell in each round, by a different call each time. */
static void *contend(void *argument)
{
    const osc__guard *guard = argument;
    int64_t ones[CELLS], old[CELLS];
    osc__cursor target, source;
    osc_type backwards;

    ASSERT_EQ(OSC_OK, osc_type_vector(CELLS, 1, -1, OSC_INT64, &backwards));
    for (size_t i = 0; i < CELLS; i++)
        ones[i] = 1;
    for (int round = 0; round < ROUNDS; round++) {
        osc__combine_bytes(guard, OSC__INT64, OSC_SUM, cells, ones, old, sizeof cells);
        osc__cursor_open(&target, osc__layout_of(backwards), (uintptr_t)&cells[CELLS - 1]);
        osc__cursor_open_bytes(&source, ones);
        osc__combine(guard, OSC__INT64, OSC_SUM, &target, &source, NULL, sizeof cells);
        for (size_t i = 0; i < CELLS; i++) {
            int64_t seen, wanted, next;

            osc__combine_bytes(guard, OSC__INT64, OSC_SUM, &cells[i], ones, &seen, sizeof seen);
            do {
                wanted = seen;
                next = wanted + 1;
                osc__compare_swap(guard, &cells[i], &wanted, &next, &seen, sizeof seen);
            } while (seen != wanted);
        }
    }
    osc_type_free(backwards);
    return NULL;
}

static bool give_up(void *context, osc__stripe *stripe)
{
    (void)context, (void)stripe;
    return false;
}

/* Only the first granule is busy, and integers are scaled in parts that are shorter. */
TEST a_scaled_sum_stops_where_its_guard_gives_up(void)
{
    static int64_t ones[CELLS];
    const int64_t scale = 3;
    osc__guard guard = guard_for((uintptr_t)cells, false);
    osc__cursor target, source;

    osc__kernels_init(&kernels);
    guard.await = give_up;
    memset(cells, 0, sizeof cells);
    for (size_t i = 0; i < CELLS; i++)
        ones[i] = 1;
    ASSERT(osc__stripe_try(osc__stripe_of(stripes, 0), 2));
    osc__cursor_open_bytes(&target, cells);
    osc__cursor_open_bytes(&source, ones);
    osc__combine_scaled(&guard, OSC__INT64, &scale, &target, &source, sizeof cells);
    osc__stripe_release(osc__stripe_of(stripes, 0));
    for (size_t i = 0; i < CELLS; i++)
        ASSERT_EQ(0, cells[i]);
}

TEST contending_threads_lose_no_update(void)
{
    osc__kernels_init(&kernels);
    for (int atomics = 0; atomics < 2; atomics++) {
        osc__guard guard = guard_for((uintptr_t)cells - 4, atomics); /* a cell straddles granules */
        pthread_t threads[THREADS];

        memset(cells, 0, sizeof cells);
        for (size_t i = 0; i < THREADS; i++)
            ASSERT_EQ(0, pthread_create(&threads[i], NULL, contend, &guard));
        for (size_t i = 0; i < THREADS; i++)
            ASSERT_EQ(0, pthread_join(threads[i], NULL));
        for (size_t i = 0; i < CELLS; i++)
            ASSERT_EQ(4 * ROUNDS * THREADS, cells[i]);
    }
}

SUITE(combine)
{
    RUN_TEST(any_three_layouts_combine);
    RUN_TEST(an_element_is_combined_under_the_stripe_of_its_first_byte);
    RUN_TEST(compare_swap_writes_only_on_a_match);
    RUN_TEST(a_scaled_sum_stops_where_its_guard_gives_up);
    RUN_TEST(contending_threads_lose_no_update);
}
