/* test/datatype/reduce_test.c: kernels against plain C, and guarded accumulates against the model
 * and against each other. */
#include "osc/impl/reduce/combine.h"
#include "osc/impl/reduce/kernels.h"
#include "test/datatype/model.h"
#include "test/harness.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>

static osc__kernels kernels;

/* ---- What the operations mean ---- */

typedef osc__uint128 widest;

static double value_of_half(unsigned bits)
{
    const int exponent = bits >> 10 & 31, fraction = bits & 1023;
    const double size =
        exponent == 0 ? ldexp(fraction, -24) : ldexp(1024 + fraction, exponent - 25);

    return bits >> 15 != 0 ? -size : size;
}

/* By search, since halves are in the order of their bits. Infinity takes the place of 65536. */
static uint16_t nearest_half(double value)
{
    unsigned below = 0;

    for (unsigned step = 0x4000; step > 0; step /= 2)
        if (below + step <= 0x7c00 && value_of_half(below + step) <= fabs(value))
            below += step;
    const double middle = (value_of_half(below) + value_of_half(below + 1)) / 2;
    below += below < 0x7c00 && (fabs(value) > middle || (fabs(value) == middle && below % 2 == 1));
    return (uint16_t)(signbit(value) ? below | 0x8000 : below);
}

/* A real is a complex number with one part. */
static void reference_on_halves(unsigned op, size_t parts, void *to, const void *from)
{
    uint16_t bits[2] = {0, 0}, others[2] = {0, 0};

    memcpy(bits, to, 2 * parts);
    memcpy(others, from, 2 * parts);
    const double a = value_of_half(bits[0]), ai = value_of_half(bits[1]);
    const double b = value_of_half(others[0]), bi = value_of_half(others[1]);
    bits[0] = nearest_half(op == OSC_SUM    ? a + b
                           : op == OSC_PROD ? a * b - ai * bi
                           : op == OSC_MIN  ? (b < a ? b : a)
                                            : (b > a ? b : a));
    bits[1] = nearest_half(op == OSC_SUM ? ai + bi : a * bi + ai * b);
    memcpy(to, bits, 2 * parts);
}

static void reference_on_complex_quads(unsigned op, void *to, const void *from)
{
    osc__float128 a[2], b[2];

    memcpy(a, to, sizeof a);
    memcpy(b, from, sizeof b);
    const osc__float128 sum[] = {a[0] + b[0], a[1] + b[1]};
    const osc__float128 product[] = {a[0] * b[0] - a[1] * b[1], a[0] * b[1] + a[1] * b[0]};
    memcpy(to, op == OSC_SUM ? sum : product, sizeof a);
}

/* clang-format off */
#define CASE(element, T, result) \
    case element: { \
        T a, b; \
        memcpy(&a, to, sizeof a); \
        memcpy(&b, from, sizeof b); \
        a = (T)(result); \
        memcpy(to, &a, sizeof a); \
        return; \
    }
#define ORDER (op == OSC_MIN ? (b < a ? b : a) : (b > a ? b : a))
#define ARITHMETIC (op == OSC_SUM ? a + b : a * b)
#define REAL (op == OSC_SUM || op == OSC_PROD ? ARITHMETIC : ORDER)
#define INTEGER \
    (op == OSC_SUM ? (widest)a + (widest)b : op == OSC_PROD ? (widest)a * (widest)b : \
     (widest)(op == OSC_LAND ? a && b : op == OSC_LOR ? a || b : op == OSC_LXOR ? !a != !b : \
              op == OSC_BAND ? a & b : op == OSC_BOR ? a | b : op == OSC_BXOR ? a ^ b : ORDER))
#define PAIR_CASE(element, T) INDEXED_CASE(element, T, int)
#define INDEXED_CASE(element, T, I) \
    case element: { \
        struct __attribute__((packed, may_alias)) { T value; I index; } *a = to, b; \
        memcpy(&b, from, sizeof b); \
        if (a->value == b.value ? b.index < a->index : (b.value < a->value) == (op == OSC_MINLOC)) \
            *a = b; \
        return; \
    }

static void reference(unsigned element, unsigned op, void *to, const void *from)
{
    if (op == OSC_REPLACE)
        memcpy(to, from, osc__element_bytes(element));
    if (op == OSC_REPLACE || op == OSC_NO_OP)
        return;
    switch (element) {
    CASE(OSC__BYTE, uint8_t, INTEGER) CASE(OSC__BOOL, uint8_t, INTEGER)
    CASE(OSC__INT8, int8_t, INTEGER) CASE(OSC__UINT8, uint8_t, INTEGER)
    CASE(OSC__INT16, int16_t, INTEGER) CASE(OSC__UINT16, uint16_t, INTEGER)
    CASE(OSC__INT32, int32_t, INTEGER) CASE(OSC__UINT32, uint32_t, INTEGER)
    CASE(OSC__INT64, int64_t, INTEGER) CASE(OSC__UINT64, uint64_t, INTEGER)
    CASE(OSC__FLOAT, float, REAL) CASE(OSC__DOUBLE, double, REAL)
    CASE(OSC__LONG_DOUBLE, long double, REAL)
    CASE(OSC__FLOAT_COMPLEX, float _Complex, ARITHMETIC)
    CASE(OSC__DOUBLE_COMPLEX, double _Complex, ARITHMETIC)
    CASE(OSC__LONG_DOUBLE_COMPLEX, long double _Complex, ARITHMETIC)
    PAIR_CASE(OSC__INT16_INT, int16_t) PAIR_CASE(OSC__INT32_INT, int32_t)
    PAIR_CASE(OSC__INT64_INT, int64_t) PAIR_CASE(OSC__FLOAT_INT, float)
    PAIR_CASE(OSC__DOUBLE_INT, double) PAIR_CASE(OSC__LONG_DOUBLE_INT, long double)
    INDEXED_CASE(OSC__FLOAT_FLOAT, float, float) INDEXED_CASE(OSC__DOUBLE_DOUBLE, double, double)
    CASE(OSC__INT128, osc__int128, INTEGER) CASE(OSC__FLOAT128, osc__float128, REAL)
    case OSC__FLOAT16: reference_on_halves(op, 1, to, from); return;
    case OSC__FLOAT16_COMPLEX: reference_on_halves(op, 2, to, from); return;
    case OSC__FLOAT128_COMPLEX: reference_on_complex_quads(op, to, from); return;
    default: FAIL("no element %u", element);
    }
}

/* The bytes of each floating-point part of an element, or 0. */
static size_t real_bytes(unsigned element)
{
    switch (element) {
    case OSC__FLOAT: case OSC__FLOAT_COMPLEX: case OSC__FLOAT_INT: return sizeof(float);
    case OSC__DOUBLE: case OSC__DOUBLE_COMPLEX: case OSC__DOUBLE_INT: return sizeof(double);
    case OSC__LONG_DOUBLE: case OSC__LONG_DOUBLE_COMPLEX: case OSC__LONG_DOUBLE_INT:
        return sizeof(long double);
    case OSC__FLOAT_FLOAT: return sizeof(float);
    case OSC__DOUBLE_DOUBLE: return sizeof(double);
    case OSC__FLOAT16: case OSC__FLOAT16_COMPLEX: return sizeof(uint16_t);
    case OSC__FLOAT128: case OSC__FLOAT128_COMPLEX: return sizeof(osc__float128);
    default: return 0;
    }
}

static bool is_quad(unsigned element)
{
    return element == OSC__FLOAT128 || element == OSC__FLOAT128_COMPLEX;
}
/* clang-format on */

/* Zeros and ties are common. Reals are small and exact. */
static void random_element(uint64_t *seed, unsigned element, unsigned char *at)
{
    size_t bytes = osc__element_bytes(element), real = real_bytes(element);
    const bool has_int = element >= OSC__INT16_INT && element <= OSC__LONG_DOUBLE_INT;
    size_t value_bytes = has_int ? bytes - sizeof(int) : bytes;

    random_fill(seed, at, bytes);
    if (random_below(seed, 3) == 0)
        memset(at, 0, value_bytes);
    for (size_t done = 0; real != 0 && done < value_bytes; done += real) {
        long double wide = (long double)random_below(seed, 9) - 4.5L;
        double plain = (double)wide;
        float narrow = (float)wide;
        uint16_t half = nearest_half(plain);
        osc__float128 quad = plain;

        memcpy(at + done,
               is_quad(element)        ? (void *)&quad
               : real == sizeof half   ? (void *)&half
               : real == sizeof narrow ? (void *)&narrow
               : real == sizeof plain  ? (void *)&plain
                                       : &wide,
               real);
    }
}

/* A long double may have bytes that mean nothing. */
static void check_element(unsigned element, const unsigned char *expected,
                          const unsigned char *actual)
{
    size_t bytes = osc__element_bytes(element), done = 0;

    for (long double a, b;
         !is_quad(element) && real_bytes(element) == sizeof a && done + sizeof a <= bytes;
         done += sizeof a) {
        memcpy(&a, expected + done, sizeof a);
        memcpy(&b, actual + done, sizeof b);
        ASSERT(a == b);
    }
    ASSERT_MEM_EQ(expected + done, actual + done, bytes - done);
}

TEST operations_apply_where_mpi_defines_them(void)
{
    for (unsigned element = 0; element < 40; element++) {
        /* One letter for each operation, from OSC_SUM to OSC_NO_OP. */
        const char *expected = element == 0 || element > 29 ? ".............."
                               : element == 1               ? ".........yyyyy"
                               : element == 2               ? "......yyy...yy"
                               : element <= 10              ? "yyyy..yyyyyyyy"
                               : element <= 13              ? "yyyy........yy"
                               : element <= 16              ? "yy..........yy"
                               : element <= 24              ? "....yy......yy"
                               : element == 25              ? "yyyy..yyyyyyyy"
                               : element <= 27              ? "yyyy........yy"
                                                            : "yy..........yy";
        test_context("%s", osc__element_name(element));
        for (unsigned op = 0; op < 40; op++)
            ASSERT_EQ(op < 14 && expected[op] == 'y', osc__op_applies(element, op));
    }
}

TEST element_facts_match_their_layouts(void)
{
    for (unsigned element = 1; element < OSC__ELEMENT_END; element++) {
        osc_type type = (osc_type)(uintptr_t)element;

        ASSERT_EQ(element, osc__element_of(type));
        ASSERT_EQ(osc_type_size(type), osc__element_bytes(element));
        ASSERT_EQ(osc_type_size(type) != (size_t)osc_type_extent(type),
                  osc__element_is_padded(element));
    }
    ASSERT_STR_EQ("OSC_DOUBLE_INT", osc__element_name(osc__element_of(OSC_DOUBLE_INT)));
    ASSERT_STR_EQ("OSC_BXOR", osc__op_name(OSC_BXOR));
}

static void check_kernel(uint64_t *seed, unsigned element, unsigned op)
{
    enum { MOST = 150, ROOM = (MOST + 1) * OSC__LARGEST_ELEMENT + 8 };
    unsigned char target[ROOM], source[ROOM], expected[ROOM], old[8];
    size_t each = osc__element_bytes(element), count = random_below(seed, MOST);
    unsigned char *to = target + random_below(seed, 8), *from = source + random_below(seed, 8);

    for (size_t i = 0; i <= count; i++) {
        random_element(seed, element, to + i * each);
        random_element(seed, element, from + i * each);
    }
    memcpy(expected, to, (count + 1) * each);
    osc__reduce(&kernels, element, op, to, from, count);
    if (osc__reduce_one(element, op, to + count * each, from + count * each, old)) {
        ASSERT_MEM_EQ(expected + count * each, old, each);
        reference(element, op, expected + count * each, from + count * each);
    }
    for (size_t i = 0; i <= count; i++) {
        if (i < count)
            reference(element, op, expected + i * each, from + i * each);
        check_element(element, expected + i * each, to + i * each);
    }
}

TEST every_kernel_matches_plain_c(void)
{
    uint64_t seed = 1;

    for (size_t width = 16; width <= osc__vector_bytes(); width *= 2) {
        osc__kernels_choose(&kernels, width);
        for (unsigned element = 1; element < OSC__ELEMENT_END; element++)
            for (unsigned op = 0; op < OSC__OP_END; op++) {
                test_context("%s on %s, %zu-byte vectors", osc__op_name(op),
                             osc__element_name(element), width);
                for (int round = 0; round < 20 && osc__op_applies(element, op); round++)
                    check_kernel(&seed, element, op);
            }
    }
}

/* Every pairing of two NaNs, a signalling one, infinities, zeros and a subnormal. */
static void check_special_values(unsigned element, unsigned op, const uint64_t special[8])
{
    enum { COUNT = 64 };
    unsigned char together[8 * COUNT], singly[8 * COUNT], source[8 * COUNT];
    size_t each = osc__element_bytes(element);

    for (size_t i = 0; i < COUNT; i++) {
        osc__store_bits(together + i * each, special[i / 8], each);
        osc__store_bits(singly + i * each, special[i / 8], each);
        osc__store_bits(source + i * each, special[i % 8], each);
        ASSERT(osc__reduce_one(element, op, singly + i * each, source + i * each, NULL));
    }
    osc__reduce(&kernels, element, op, together, source, COUNT);
    ASSERT_MEM_EQ(singly, together, COUNT * each);
}

TEST vectors_and_scalars_agree_on_special_values(void)
{
    const uint64_t floats[] = {0x7fc00001, 0xffc00002, 0x7f800003, 0x7f800000,
                               0xff800000, 0x80000000, 0,          1};
    const uint64_t doubles[] = {0x7ff8000000000001,
                                0xfff8000000000002,
                                0x7ff0000000000003,
                                0x7ff0000000000000,
                                0xfff0000000000000,
                                0x8000000000000000,
                                0,
                                1};

    for (size_t width = 16; width <= osc__vector_bytes(); width *= 2) {
        osc__kernels_choose(&kernels, width);
        for (unsigned op = OSC_SUM; op <= OSC_MAX; op++) {
            test_context("%s, %zu-byte vectors", osc__op_name(op), width);
            check_special_values(OSC__FLOAT, op, floats);
            check_special_values(OSC__DOUBLE, op, doubles);
        }
    }
}

/* Every finite half meets a random one, so results overflow, underflow and tie. */
TEST halves_are_rounded_to_the_nearest(void)
{
    uint64_t seed = 2;

    osc__kernels_init(&kernels);
    for (unsigned bits = 0; bits < 0x10000; bits++)
        for (unsigned op = OSC_SUM; op <= OSC_PROD && (bits & 0x7c00) != 0x7c00; op++) {
            uint16_t actual = (uint16_t)bits, expected = actual;
            const uint16_t other = (uint16_t)random_below(&seed, 0x7c00);

            osc__reduce(&kernels, OSC__FLOAT16, op, &actual, &other, 1);
            reference(OSC__FLOAT16, op, &expected, &other);
            ASSERT_EQ(expected, actual);
        }
    ASSERT(osc__widen_float16(0xfc00) == -INFINITY && isnan(osc__widen_float16(0x7c01)));
    ASSERT_EQ(0xfc00, osc__narrow_to_float16(-INFINITY));
    ASSERT_EQ(0x7e00, osc__narrow_to_float16(NAN));
}

/* ---- Guards ---- */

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

/* Kernels are checked above, so one of them does the arithmetic. */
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

SUITE(reduce)
{
    RUN_TEST(operations_apply_where_mpi_defines_them);
    RUN_TEST(element_facts_match_their_layouts);
    RUN_TEST(every_kernel_matches_plain_c);
    RUN_TEST(vectors_and_scalars_agree_on_special_values);
    RUN_TEST(halves_are_rounded_to_the_nearest);
    RUN_TEST(any_three_layouts_combine);
    RUN_TEST(an_element_is_combined_under_the_stripe_of_its_first_byte);
    RUN_TEST(compare_swap_writes_only_on_a_match);
    RUN_TEST(contending_threads_lose_no_update);
}
