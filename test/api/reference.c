/* test/api/reference.c: the table that reference.h declares. */
#include "test/api/reference.h"

#include <complex.h>

enum {
    ARITHMETIC = OP_BIT(OSC_SUM) | OP_BIT(OSC_PROD),
    EXTREMES = OP_BIT(OSC_MIN) | OP_BIT(OSC_MAX),
    LOCATIONS = OP_BIT(OSC_MINLOC) | OP_BIT(OSC_MAXLOC),
    LOGICAL = OP_BIT(OSC_LAND) | OP_BIT(OSC_LOR) | OP_BIT(OSC_LXOR),
    BITWISE = OP_BIT(OSC_BAND) | OP_BIT(OSC_BOR) | OP_BIT(OSC_BXOR),
    INTEGRAL = ARITHMETIC | EXTREMES | LOGICAL | BITWISE
};

/* Unsigned, so that sums and products wrap; the caller cuts the result to its own width. */
static uint64_t combine_bits(uint64_t a, uint64_t b, osc_op op)
{
    switch (op) {
    case OSC_SUM:
        return a + b;
    case OSC_PROD:
        return a * b;
    case OSC_LAND:
        return a && b;
    case OSC_LOR:
        return a || b;
    case OSC_LXOR:
        return !a != !b;
    case OSC_BAND:
        return a & b;
    case OSC_BOR:
        return a | b;
    default:
        return a ^ b;
    }
}

static int small(uint64_t random)
{
    return (int)(random % 9) - 4;
}

static int smaller(uint64_t random)
{
    return small(random) / 2;
}

#define EXTREME(a, b, op) (((op) == OSC_MIN ? (b) < (a) : (b) > (a)) ? (b) : (a))
#define IS_EXTREME(op) ((op) == OSC_MIN || (op) == OSC_MAX)

/* `drawn` is an expression in `random`; `combined` is one in `a`, `b` and `op`. */
#define SCALAR(name, T, drawn, combined)                                                           \
    static void draw_##name(void *item, uint64_t random)                                           \
    {                                                                                              \
        const T value = (T)(drawn);                                                                \
        memcpy(item, &value, sizeof value);                                                        \
    }                                                                                              \
    static void combine_##name(void *item, const void *operand, osc_op op)                         \
    {                                                                                              \
        T a, b;                                                                                    \
        memcpy(&a, item, sizeof a);                                                                \
        memcpy(&b, operand, sizeof b);                                                             \
        a = (T)(op == OSC_REPLACE ? b : (combined));                                               \
        memcpy(item, &a, sizeof a);                                                                \
    }                                                                                              \
    static bool same_##name(const void *first, const void *second)                                 \
    {                                                                                              \
        T a, b;                                                                                    \
        memcpy(&a, first, sizeof a);                                                               \
        memcpy(&b, second, sizeof b);                                                              \
        return a == b;                                                                             \
    }                                                                                              \
    typedef T name##_item

#define INTEGER(name, T)                                                                           \
    SCALAR(name, T, random % 5 == 0 ? 0 : random,                                                  \
           IS_EXTREME(op) ? EXTREME(a, b, op) : (T)combine_bits((uint64_t)a, (uint64_t)b, op))
#define REAL(name, T)                                                                              \
    SCALAR(name, T, small(random) / 2.0,                                                           \
           IS_EXTREME(op) ? EXTREME(a, b, op) : (op == OSC_SUM ? a + b : a * b))
#define COMPLEX(name, T)                                                                           \
    SCALAR(name, T, (float)smaller(random) + (float)smaller(random >> 8) * I,                      \
           op == OSC_SUM ? a + b : a * b)

/* Equal values keep the lower index. Members are copied one by one, around the padding. */
#define PAIR(name, scalar)                                                                         \
    typedef struct {                                                                               \
        scalar##_item value;                                                                       \
        int index;                                                                                 \
    } name##_item;                                                                                 \
    static void store_##name(void *item, name##_item pair)                                         \
    {                                                                                              \
        memcpy(item, &pair.value, sizeof pair.value);                                              \
        memcpy((char *)item + offsetof(name##_item, index), &pair.index, sizeof pair.index);       \
    }                                                                                              \
    static void draw_##name(void *item, uint64_t random)                                           \
    {                                                                                              \
        store_##name(item, (name##_item){(scalar##_item)small(random), (int)(random >> 40)});      \
    }                                                                                              \
    static void combine_##name(void *item, const void *operand, osc_op op)                         \
    {                                                                                              \
        name##_item a, b;                                                                          \
        memcpy(&a, item, sizeof a);                                                                \
        memcpy(&b, operand, sizeof b);                                                             \
        const bool better = op == OSC_MINLOC ? b.value < a.value : b.value > a.value;              \
        if (op == OSC_REPLACE || better || (a.value == b.value && b.index < a.index))              \
            store_##name(item, b);                                                                 \
    }                                                                                              \
    static bool same_##name(const void *a, const void *b)                                          \
    {                                                                                              \
        const size_t skip = sizeof(scalar##_item), rest = sizeof(name##_item) - skip;              \
        return same_##scalar(a, b) &&                                                              \
               memcmp((const char *)a + skip, (const char *)b + skip, rest) == 0;                  \
    }                                                                                              \
    typedef name##_item name##_pair

SCALAR(truth, bool, random >> 7 & 1, combine_bits(a, b, op) != 0);
INTEGER(i8, int8_t);
INTEGER(i16, int16_t);
INTEGER(i32, int32_t);
INTEGER(i64, int64_t);
INTEGER(u8, uint8_t);
INTEGER(u16, uint16_t);
INTEGER(u32, uint32_t);
INTEGER(u64, uint64_t);
REAL(f, float);
REAL(d, double);
REAL(ld, long double);
COMPLEX(cf, float complex);
COMPLEX(cd, double complex);
COMPLEX(cld, long double complex);
PAIR(i16_int, i16);
PAIR(i32_int, i32);
PAIR(i64_int, i64);
PAIR(f_int, f);
PAIR(d_int, d);
PAIR(ld_int, ld);

#define ROW(type, name, reductions, swappable)                                                     \
#type, type, sizeof(name##_item), reductions, swappable, draw_##name, combine_##name,          \
        same_##name

const element ELEMENTS[ELEMENT_TYPES] = {
    {ROW(OSC_BYTE, u8, BITWISE, true)},
    {ROW(OSC_BOOL, truth, LOGICAL, true)},
    {ROW(OSC_INT8, i8, INTEGRAL, true)},
    {ROW(OSC_INT16, i16, INTEGRAL, true)},
    {ROW(OSC_INT32, i32, INTEGRAL, true)},
    {ROW(OSC_INT64, i64, INTEGRAL, true)},
    {ROW(OSC_UINT8, u8, INTEGRAL, true)},
    {ROW(OSC_UINT16, u16, INTEGRAL, true)},
    {ROW(OSC_UINT32, u32, INTEGRAL, true)},
    {ROW(OSC_UINT64, u64, INTEGRAL, true)},
    {ROW(OSC_FLOAT, f, ARITHMETIC | EXTREMES, false)},
    {ROW(OSC_DOUBLE, d, ARITHMETIC | EXTREMES, false)},
    {ROW(OSC_LONG_DOUBLE, ld, ARITHMETIC | EXTREMES, false)},
    {ROW(OSC_FLOAT_COMPLEX, cf, ARITHMETIC, false)},
    {ROW(OSC_DOUBLE_COMPLEX, cd, ARITHMETIC, false)},
    {ROW(OSC_LONG_DOUBLE_COMPLEX, cld, ARITHMETIC, false)},
    {ROW(OSC_INT16_INT, i16_int, LOCATIONS, false)},
    {ROW(OSC_INT32_INT, i32_int, LOCATIONS, false)},
    {ROW(OSC_INT64_INT, i64_int, LOCATIONS, false)},
    {ROW(OSC_FLOAT_INT, f_int, LOCATIONS, false)},
    {ROW(OSC_DOUBLE_INT, d_int, LOCATIONS, false)},
    {ROW(OSC_LONG_DOUBLE_INT, ld_int, LOCATIONS, false)},
};

void draw_elements(const element *e, void *items, size_t count, uint64_t seed, int filler)
{
    uint64_t state = 2 * seed + 1;

    memset(items, filler, count * e->extent);
    for (size_t i = 0; i < count; i++)
        e->draw((char *)items + i * e->extent, test_random(&state));
}

void combine_elements(const element *e, void *items, const void *operands, size_t count, osc_op op)
{
    for (size_t i = 0; op != OSC_NO_OP && i < count; i++)
        e->combine((char *)items + i * e->extent, (const char *)operands + i * e->extent, op);
}

void assert_elements(const element *e, const void *expected, const void *actual, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!e->same((const char *)expected + i * e->extent, (const char *)actual + i * e->extent))
            FAIL("%s: element %zu of %zu, or its padding, is wrong", e->name, i, count);
}
