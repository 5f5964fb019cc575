/* test/datatype/kernels_test.c: the reduction kernels, against plain C. */
#include "osc/impl/reduce/kernels.h"
#include "test/datatype/model.h"
#include "test/harness.h"

#include <math.h>

static osc__kernels kernels;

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

SUITE(kernels)
{
    RUN_TEST(operations_apply_where_mpi_defines_them);
    RUN_TEST(element_facts_match_their_layouts);
    RUN_TEST(every_kernel_matches_plain_c);
    RUN_TEST(vectors_and_scalars_agree_on_special_values);
    RUN_TEST(halves_are_rounded_to_the_nearest);
}
