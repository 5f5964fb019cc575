/* test/reference.c: the table that reference.h declares. */
#include "test/reference.h"

#include "test/harness.h"

#include <complex.h>
#include <string.h>

/* The reductions of each family. */
enum {
    RAW_OPS = OP_BIT(OSC_BAND) | OP_BIT(OSC_BOR) | OP_BIT(OSC_BXOR),
    LOGICAL_OPS = OP_BIT(OSC_LAND) | OP_BIT(OSC_LOR) | OP_BIT(OSC_LXOR),
    COMPLEX_OPS = OP_BIT(OSC_SUM) | OP_BIT(OSC_PROD),
    REAL_OPS = COMPLEX_OPS | OP_BIT(OSC_MIN) | OP_BIT(OSC_MAX),
    INTEGER_OPS = REAL_OPS | LOGICAL_OPS | RAW_OPS,
    PAIR_OPS = OP_BIT(OSC_MINLOC) | OP_BIT(OSC_MAXLOC)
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
#define DEFINE_SCALAR(name, T, drawn, combined)                                                    \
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

#define DEFINE_INTEGER(name, T)                                                                    \
    DEFINE_SCALAR(name, T, random % 5 == 0 ? 0 : random,                                           \
                  IS_EXTREME(op) ? EXTREME(a, b, op)                                               \
                                 : (T)combine_bits((uint64_t)a, (uint64_t)b, op))
#define DEFINE_REAL(name, T)                                                                       \
    DEFINE_SCALAR(name, T, small(random) / 2.0,                                                    \
                  IS_EXTREME(op) ? EXTREME(a, b, op) : (op == OSC_SUM ? a + b : a * b))
#define DEFINE_COMPLEX(name, T)                                                                    \
    DEFINE_SCALAR(name, T, (float)smaller(random) + (float)smaller(random >> 8) * I,               \
                  op == OSC_SUM ? a + b : a * b)

/* Equal values keep the lower index. Members are copied one by one, around the padding. */
#define DEFINE_PAIR(name, scalar)                                                                  \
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

DEFINE_SCALAR(truth, bool, random >> 7 & 1, combine_bits(a, b, op) != 0);
DEFINE_INTEGER(i8, int8_t);
DEFINE_INTEGER(i16, int16_t);
DEFINE_INTEGER(i32, int32_t);
DEFINE_INTEGER(i64, int64_t);
DEFINE_INTEGER(u8, uint8_t);
DEFINE_INTEGER(u16, uint16_t);
DEFINE_INTEGER(u32, uint32_t);
DEFINE_INTEGER(u64, uint64_t);
DEFINE_REAL(f, float);
DEFINE_REAL(d, double);
DEFINE_REAL(ld, long double);
DEFINE_COMPLEX(cf, float complex);
DEFINE_COMPLEX(cd, double complex);
DEFINE_COMPLEX(cld, long double complex);
DEFINE_PAIR(i16_int, i16);
DEFINE_PAIR(i32_int, i32);
DEFINE_PAIR(i64_int, i64);
DEFINE_PAIR(f_int, f);
DEFINE_PAIR(d_int, d);
DEFINE_PAIR(ld_int, ld);

#define IS_FLOATING(T)                                                                             \
    _Generic((T)0, float : true, double : true, long double : true, default : false)
#define ROW(handle, kind, group, T)                                                                \
    {                                                                                              \
        .name = #handle, .type = handle, .family = group, .extent = sizeof(kind##_item),           \
        .scalar = sizeof(T), .is_floating = IS_FLOATING(T), .reductions = group##_OPS,             \
        .swappable = group <= INTEGER, .draw = draw_##kind, .combine = combine_##kind,             \
        .same = same_##kind                                                                        \
    }

const element ELEMENTS[ELEMENT_TYPES] = {
    ROW(OSC_BYTE, u8, RAW, uint8_t),
    ROW(OSC_BOOL, truth, LOGICAL, bool),
    ROW(OSC_INT8, i8, INTEGER, int8_t),
    ROW(OSC_INT16, i16, INTEGER, int16_t),
    ROW(OSC_INT32, i32, INTEGER, int32_t),
    ROW(OSC_INT64, i64, INTEGER, int64_t),
    ROW(OSC_UINT8, u8, INTEGER, uint8_t),
    ROW(OSC_UINT16, u16, INTEGER, uint16_t),
    ROW(OSC_UINT32, u32, INTEGER, uint32_t),
    ROW(OSC_UINT64, u64, INTEGER, uint64_t),
    ROW(OSC_FLOAT, f, REAL, float),
    ROW(OSC_DOUBLE, d, REAL, double),
    ROW(OSC_LONG_DOUBLE, ld, REAL, long double),
    ROW(OSC_FLOAT_COMPLEX, cf, COMPLEX, float),
    ROW(OSC_DOUBLE_COMPLEX, cd, COMPLEX, double),
    ROW(OSC_LONG_DOUBLE_COMPLEX, cld, COMPLEX, long double),
    ROW(OSC_INT16_INT, i16_int, PAIR, int16_t),
    ROW(OSC_INT32_INT, i32_int, PAIR, int32_t),
    ROW(OSC_INT64_INT, i64_int, PAIR, int64_t),
    ROW(OSC_FLOAT_INT, f_int, PAIR, float),
    ROW(OSC_DOUBLE_INT, d_int, PAIR, double),
    ROW(OSC_LONG_DOUBLE_INT, ld_int, PAIR, long double),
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
