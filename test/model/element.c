/* test/model/element.c: values of reference.h's types as the model holds them: packed, in cells. */
#include "test/model/element.h"

#include <float.h>
#include <string.h>

enum { INDEX_BYTES = sizeof(int), LARGEST_TAME = 1000, X87_BYTES = 10 };

static const element pair_index = {.family = INTEGER, .scalar = INDEX_BYTES};

/* ---- Layout ---------------------------------------------------------------------------------- */

const element *element_byte(void)
{
    return &ELEMENTS[0];
}

const element *element_random(source *from)
{
    return &PICK(from, ELEMENTS);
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

size_t element_offset(const element *type, size_t byte)
{
    const bool in_index = type->family == PAIR && byte >= type->scalar;

    return in_index ? element_alignment(type) + byte - type->scalar : byte;
}

/* ---- What is defined ------------------------------------------------------------------------- */

bool element_is_hardware_atomic(const element *type)
{
    return (type->family == INTEGER || type->family == REAL) &&
           (type->scalar == 4 || type->scalar == 8);
}

osc_op element_random_op(source *from, const element *type)
{
    for (;;) {
        const osc_op op = (osc_op)between(from, OSC_SUM, OSC_REPLACE);
        if (op == OSC_REPLACE || (type->reductions & OP_BIT(op)) != 0)
            return op;
    }
}

bool element_commutes(const element *type, osc_op op)
{
    return op != OSC_REPLACE && !(op == OSC_PROD && type->is_floating);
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

static void store_bits(const element *type, cell *at, uint64_t bits)
{
    for (size_t i = 0; i < type->scalar; i++)
        at[i] = (uint8_t)(bits >> 8 * i);
}

static long double load_floating(const element *type, const cell *at)
{
    floating value = {.bytes = {0}};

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
    if (!type->is_floating)
        return type->family != LOGICAL || at[0] <= 1;
    const long double number = load_floating(type, at);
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
    if (type->is_floating) {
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

static bool is_long_double_padding(const element *type, size_t byte)
{
    return byte < parts(type) * type->scalar && byte % type->scalar >= significant_bytes(type);
}

void element_combine(const element *type, osc_op op, cell *target, const cell *operand)
{
    uint8_t held[MOST_EXTENT] = {0}, offered[MOST_EXTENT] = {0};

    for (size_t i = 0; i < element_size(type); i++) {
        held[element_offset(type, i)] = (uint8_t)target[i];
        offered[element_offset(type, i)] = (uint8_t)operand[i];
    }
    type->combine(held, offered, op);
    for (size_t i = 0; i < element_size(type); i++)
        target[i] = is_long_double_padding(type, i) ? UNKNOWN : held[element_offset(type, i)];
}
