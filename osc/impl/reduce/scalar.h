/* osc/impl/reduce/scalar.h: what each operation does to one integer, float or double. The vector
 * kernels and the atomics must agree with this file bit for bit. */
#ifndef OSC_IMPL_REDUCE_SCALAR_H
#define OSC_IMPL_REDUCE_SCALAR_H

#include "osc/impl/datatype/element.h"

#include <string.h>

/* Declares `name` as a T that may lie at any address, in memory of any type. */
#define OSC__LOOSE(T, name) typedef T __attribute__((aligned(1), may_alias)) name

/* An element of 1, 2, 4 or 8 bytes, extended with zeros. */
OSC__INLINE uint64_t osc__load_bits(const void *at, size_t bytes)
{
    OSC__LOOSE(uint16_t, loose16);
    OSC__LOOSE(uint32_t, loose32);
    OSC__LOOSE(uint64_t, loose64);

    return bytes == 8   ? *(const loose64 *)at
           : bytes == 4 ? *(const loose32 *)at
           : bytes == 2 ? *(const loose16 *)at
                        : *(const unsigned char *)at;
}

OSC__INLINE void osc__store_bits(void *at, uint64_t bits, size_t bytes)
{
    OSC__LOOSE(uint16_t, loose16);
    OSC__LOOSE(uint32_t, loose32);
    OSC__LOOSE(uint64_t, loose64);

    if (bytes == 8)
        *(loose64 *)at = bits;
    else if (bytes == 4)
        *(loose32 *)at = (uint32_t)bits;
    else if (bytes == 2)
        *(loose16 *)at = (uint16_t)bits;
    else
        *(unsigned char *)at = (unsigned char)bits;
}

/* `sign` is the sign bit, or 0: flipping it puts signed values in unsigned order. */
OSC__INLINE uint64_t osc__integer_result(unsigned op, uint64_t a, uint64_t b, uint64_t sign)
{
    switch (op) {
    case OSC_SUM:
        return a + b;
    case OSC_PROD:
        return a * b;
    case OSC_MIN:
        return (b ^ sign) < (a ^ sign) ? b : a;
    case OSC_MAX:
        return (b ^ sign) > (a ^ sign) ? b : a;
    case OSC_LAND:
        return a != 0 && b != 0;
    case OSC_LOR:
        return a != 0 || b != 0;
    case OSC_LXOR:
        return (a != 0) != (b != 0);
    case OSC_BAND:
        return a & b;
    case OSC_BOR:
        return a | b;
    case OSC_BXOR:
        return a ^ b;
    default:
        return op == OSC_REPLACE ? b : a;
    }
}

/* Of two NaNs a CPU returns the first, but compilers swap operands. So a NaN in the target never
 * meets the source, and always wins. */
#define OSC__DEFINE_REAL_RESULT(name, T, Bits)                                                     \
    OSC__INLINE uint64_t name(unsigned op, uint64_t a_bits, uint64_t b_bits)                       \
    {                                                                                              \
        Bits bits = (Bits)a_bits, other = (Bits)b_bits;                                            \
        T a, b;                                                                                    \
                                                                                                   \
        memcpy(&a, &bits, sizeof a);                                                               \
        memcpy(&b, &other, sizeof b);                                                              \
        if (op == OSC_MIN || op == OSC_MAX)                                                        \
            return (op == OSC_MIN ? b < a : b > a) ? b_bits : a_bits;                              \
        if (OSC__UNLIKELY(__builtin_isnan(a)))                                                     \
            b = a;                                                                                 \
        a = op == OSC_SUM ? a + b : a * b;                                                         \
        memcpy(&bits, &a, sizeof a);                                                               \
        return bits;                                                                               \
    }
OSC__DEFINE_REAL_RESULT(osc__float_result, float, uint32_t)
OSC__DEFINE_REAL_RESULT(osc__double_result, double, uint64_t)

/* Whether osc__reduce_one and osc__atomic_one can do it. Implies osc__op_applies. */
OSC__INLINE bool osc__reduces_inline(unsigned element, unsigned op)
{
    return element <= OSC__DOUBLE && osc__op_applies(element, op);
}

/* The target's new bits, from its old ones `a` and the source's `b`. Bits above the element's size
 * mean nothing. */
OSC__INLINE uint64_t osc__result_bits(unsigned element, unsigned op, uint64_t a, uint64_t b)
{
    if (element == OSC__DOUBLE && op <= OSC_MAX)
        return osc__double_result(op, a, b);
    if (element == OSC__FLOAT && op <= OSC_MAX)
        return osc__float_result(op, a, b);
    uint64_t sign =
        osc__element_is_signed(element) ? (uint64_t)1 << ((8 << (element - OSC__INT8)) - 1) : 0;
    return osc__integer_result(op, a, b, sign);
}

/* Combines one element, unguarded, or returns false unless osc__reduces_inline. `old` may be NULL
 * or the same as `value`, which OSC_NO_OP ignores. */
OSC__INLINE bool osc__reduce_one(unsigned element, unsigned op, void *at, const void *value,
                                 void *old)
{
    if (!osc__reduces_inline(element, op))
        return false;
    size_t bytes = osc__element_bytes(element);
    uint64_t before = osc__load_bits(at, bytes);

    if (op != OSC_NO_OP)
        osc__store_bits(at, osc__result_bits(element, op, before, osc__load_bits(value, bytes)),
                        bytes);
    if (old != NULL)
        osc__store_bits(old, before, bytes);
    return true;
}

#endif
