/* test/model/element.c: the predefined types and their arithmetic, one value at a time. */
#include "test/model/element.h"

#include <float.h>
#include <string.h>

enum { INDEX_BYTES = sizeof(int), LARGEST_TAME = 1000, X87_BYTES = 10 };

static const element elements[] = {
    {"byte", OSC_BYTE, RAW, UNSIGNED, 1},
    {"bool", OSC_BOOL, LOGICAL, UNSIGNED, 1},
    {"int8", OSC_INT8, INTEGER, SIGNED, 1},
    {"int16", OSC_INT16, INTEGER, SIGNED, 2},
    {"int32", OSC_INT32, INTEGER, SIGNED, 4},
    {"int64", OSC_INT64, INTEGER, SIGNED, 8},
    {"uint8", OSC_UINT8, INTEGER, UNSIGNED, 1},
    {"uint16", OSC_UINT16, INTEGER, UNSIGNED, 2},
    {"uint32", OSC_UINT32, INTEGER, UNSIGNED, 4},
    {"uint64", OSC_UINT64, INTEGER, UNSIGNED, 8},
    {"float", OSC_FLOAT, REAL, FLOATING, sizeof(float)},
    {"double", OSC_DOUBLE, REAL, FLOATING, sizeof(double)},
    {"long_double", OSC_LONG_DOUBLE, REAL, FLOATING, sizeof(long double)},
    {"float_complex", OSC_FLOAT_COMPLEX, COMPLEX, FLOATING, sizeof(float)},
    {"double_complex", OSC_DOUBLE_COMPLEX, COMPLEX, FLOATING, sizeof(double)},
    {"long_double_complex", OSC_LONG_DOUBLE_COMPLEX, COMPLEX, FLOATING, sizeof(long double)},
    {"int16_int", OSC_INT16_INT, PAIR, SIGNED, 2},
    {"int32_int", OSC_INT32_INT, PAIR, SIGNED, 4},
    {"int64_int", OSC_INT64_INT, PAIR, SIGNED, 8},
    {"float_int", OSC_FLOAT_INT, PAIR, FLOATING, sizeof(float)},
    {"double_int", OSC_DOUBLE_INT, PAIR, FLOATING, sizeof(double)},
    {"long_double_int", OSC_LONG_DOUBLE_INT, PAIR, FLOATING, sizeof(long double)},
};
static const element pair_index = {"index", OSC_INT32, INTEGER, SIGNED, INDEX_BYTES};

/* ---- Layout ---------------------------------------------------------------------------------- */

const element *element_byte(void)
{
    return &elements[0];
}

const element *element_random(source *from)
{
    return &PICK(from, elements);
}

static size_t parts(const element *type)
{
    return type->family == COMPLEX ? 2 : 1;
}

size_t element_size(const element *type)
{
    return parts(type) * type->scalar + (type->family == PAIR ? INDEX_BYTES : 0);
}

size_t element_alignment(const element *type)
{
    return type->family == PAIR && type->scalar < INDEX_BYTES ? INDEX_BYTES : type->scalar;
}

size_t element_extent(const element *type)
{
    return type->family == PAIR ? 2 * element_alignment(type) : element_size(type);
}

size_t element_offset(const element *type, size_t byte)
{
    const bool in_index = type->family == PAIR && byte >= type->scalar;

    return in_index ? element_alignment(type) + byte - type->scalar : byte;
}

/* ---- What is defined ------------------------------------------------------------------------- */

bool element_compares_and_swaps(const element *type)
{
    return type->family == RAW || type->family == LOGICAL || type->family == INTEGER;
}

bool element_is_hardware_atomic(const element *type)
{
    return (type->family == INTEGER || type->family == REAL) &&
           (type->scalar == 4 || type->scalar == 8);
}

static bool is_defined(family group, osc_op op)
{
    switch (op) {
    case OSC_SUM:
    case OSC_PROD:
        return group == INTEGER || group == REAL || group == COMPLEX;
    case OSC_MIN:
    case OSC_MAX:
        return group == INTEGER || group == REAL;
    case OSC_MINLOC:
    case OSC_MAXLOC:
        return group == PAIR;
    case OSC_LAND:
    case OSC_LOR:
    case OSC_LXOR:
        return group == INTEGER || group == LOGICAL;
    case OSC_BAND:
    case OSC_BOR:
    case OSC_BXOR:
        return group == INTEGER || group == RAW;
    default:
        return true;
    }
}

osc_op element_random_op(source *from, const element *type)
{
    for (;;) {
        const osc_op op = (osc_op)between(from, OSC_SUM, OSC_REPLACE);
        if (is_defined(type->family, op))
            return op;
    }
}

bool element_commutes(const element *type, osc_op op)
{
    return op != OSC_REPLACE && !(op == OSC_PROD && type->encoding == FLOATING);
}

/* ---- Scalars, which are little-endian -------------------------------------------------------- */

typedef union floating {
    float single;
    double twice;
    long double extended;
    uint8_t bytes[sizeof(long double)];
} floating;

static size_t significant_bytes(const element *type)
{
    return type->scalar > sizeof(double) && LDBL_MANT_DIG == 64 ? X87_BYTES : type->scalar;
}

static uint64_t load_bits(const element *type, const cell *at)
{
    uint64_t bits = type->encoding == SIGNED && at[type->scalar - 1] >= 0x80 ? UINT64_MAX : 0;

    for (size_t i = type->scalar; i-- > 0;)
        bits = bits << 8 | (uint8_t)at[i];
    return bits;
}

static void store_bits(const element *type, cell *at, uint64_t bits)
{
    for (size_t i = 0; i < type->scalar; i++)
        at[i] = (uint8_t)(bits >> 8 * i);
}

/* A long double holds every scalar exactly. */
static long double load(const element *type, const cell *at)
{
    floating value = {.bytes = {0}};

    if (type->encoding == SIGNED)
        return (long double)(int64_t)load_bits(type, at);
    if (type->encoding == UNSIGNED)
        return (long double)load_bits(type, at);
    for (size_t i = 0; i < significant_bytes(type); i++)
        value.bytes[i] = (uint8_t)at[i];
    if (type->scalar == sizeof(float))
        return value.single;
    return type->scalar == sizeof(double) ? value.twice : value.extended;
}

static void store_floating(const element *type, cell *at, long double number)
{
    floating value;

    if (type->scalar == sizeof(float))
        value.single = (float)number;
    else if (type->scalar == sizeof(double))
        value.twice = (double)number;
    else
        value.extended = number;
    for (size_t i = 0; i < type->scalar; i++)
        at[i] = i < significant_bytes(type) ? value.bytes[i] : UNKNOWN;
}

/* ---- Values ---------------------------------------------------------------------------------- */

static bool scalar_is_tame(const element *type, const cell *at)
{
    cell whole[sizeof(long double)];

    for (size_t i = 0; i < significant_bytes(type); i++)
        if (at[i] == UNKNOWN)
            return false;
    if (type->encoding != FLOATING)
        return type->family != LOGICAL || at[0] <= 1;
    const long double number = load(type, at);
    if (!(number >= -LARGEST_TAME && number <= LARGEST_TAME))
        return false;
    store_floating(type, whole, (int)number);
    return memcmp(whole, at, significant_bytes(type) * sizeof(cell)) == 0;
}

bool element_is_tame(const element *type, const cell *value)
{
    const cell *second = value + type->scalar;

    return scalar_is_tame(type, value) &&
           (type->family != COMPLEX || scalar_is_tame(type, second)) &&
           (type->family != PAIR || scalar_is_tame(&pair_index, second));
}

/* Small integers are common, so that logical operations see zeros and MINLOC sees ties. */
static void random_scalar(source *from, const element *type, cell *at)
{
    if (type->encoding == FLOATING) {
        const ptrdiff_t magnitude = between(from, 1, 4);
        store_floating(type, at, (long double)(one_in(from, 2) ? magnitude : -magnitude));
        for (size_t i = significant_bytes(type); i < type->scalar; i++)
            at[i] = 0;
    } else if (type->family == LOGICAL) {
        store_bits(type, at, below(from, 2));
    } else {
        store_bits(type, at, one_in(from, 3) ? below(from, 3) : test_random(&from->state));
    }
}

void element_random_value(source *from, const element *type, cell *value)
{
    for (size_t part = 0; part < parts(type); part++)
        random_scalar(from, type, value + part * type->scalar);
    if (type->family == PAIR)
        random_scalar(from, &pair_index, value + type->scalar);
}

/* ---- Arithmetic ------------------------------------------------------------------------------ */

static uint64_t combine_bits(osc_op op, uint64_t a, uint64_t b)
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

static void combine_floating(const element *type, osc_op op, cell *target, const cell *operand)
{
    const long double a = load(type, target), c = load(type, operand);

    if (type->family == REAL) {
        store_floating(type, target, op == OSC_SUM ? a + c : a * c);
        return;
    }
    const long double b = load(type, target + type->scalar), d = load(type, operand + type->scalar);
    store_floating(type, target, op == OSC_SUM ? a + c : a * c - b * d);
    store_floating(type, target + type->scalar, op == OSC_SUM ? b + d : a * d + b * c);
}

static void keep_extreme(const element *type, bool least, cell *target, const cell *operand)
{
    const long double held = load(type, target), offered = load(type, operand);
    bool wins = least ? offered < held : offered > held;

    if (type->family == PAIR && offered == held)
        wins = load(&pair_index, operand + type->scalar) < load(&pair_index, target + type->scalar);
    if (wins)
        memcpy(target, operand, element_size(type) * sizeof(cell));
    for (size_t i = significant_bytes(type); i < type->scalar; i++)
        target[i] = UNKNOWN;
}

void element_combine(const element *type, osc_op op, cell *target, const cell *operand)
{
    if (op == OSC_MIN || op == OSC_MINLOC || op == OSC_MAX || op == OSC_MAXLOC)
        keep_extreme(type, op == OSC_MIN || op == OSC_MINLOC, target, operand);
    else if (type->encoding == FLOATING)
        combine_floating(type, op, target, operand);
    else
        store_bits(type, target,
                   combine_bits(op, load_bits(type, target), load_bits(type, operand)));
}
