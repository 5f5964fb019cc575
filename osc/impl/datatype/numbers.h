/* osc/impl/datatype/numbers.h: the numbers for which ISO C has no type. */
#ifndef OSC_IMPL_DATATYPE_NUMBERS_H
#define OSC_IMPL_DATATYPE_NUMBERS_H

#include "osc/base/compiler.h"

#include <string.h>

__extension__ typedef __int128 osc__int128;
__extension__ typedef unsigned __int128 osc__uint128;

#if __LDBL_MANT_DIG__ == 113
typedef long double osc__float128;
#else
__extension__ typedef __float128 osc__float128;
#endif

/* The bits of an IEEE binary16, which few compilers have. A float has over twice its digits, so a
 * sum or product that is computed as a float and then narrowed is rounded correctly. */
typedef uint16_t osc__float16;

OSC__INLINE float osc__float_of_bits(uint32_t bits)
{
    float value;

    memcpy(&value, &bits, sizeof value);
    return value;
}

OSC__INLINE uint32_t osc__bits_of_float(float value)
{
    uint32_t bits;

    memcpy(&bits, &value, sizeof bits);
    return bits;
}

OSC__COLD float osc__widen_float16(osc__float16 half)
{
    const uint32_t sign = (half & 0x8000u) << 16, magnitude = (half & 0x7fffu) << 13;

    if ((half & 0x7c00) == 0x7c00) /* infinite, or not a number */
        return osc__float_of_bits(sign | 0x7f800000u | magnitude);
    return osc__float_of_bits(sign | magnitude) * 0x1p112f; /* the exponents' biases differ so */
}

/* To the nearest, and ties to even. */
OSC__COLD osc__float16 osc__narrow_to_float16(float value)
{
    const uint32_t bits = osc__bits_of_float(value), magnitude = bits & 0x7fffffffu;
    uint32_t half;

    if (magnitude >= osc__bits_of_float(0x1p16f))
        half = magnitude > 0x7f800000u ? 0x7e00 : 0x7c00;
    else if (magnitude < osc__bits_of_float(0x1p-14f)) /* subnormal: the last digit of 0.5f */
        half = osc__bits_of_float(osc__float_of_bits(magnitude) + 0.5f) - osc__bits_of_float(0.5f);
    else
        half = (magnitude - (112u << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
    return (osc__float16)((bits >> 16 & 0x8000) | half);
}

#endif
