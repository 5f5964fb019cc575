/* osc/impl/datatype/element.h: facts about the predefined types and the operations on them. An
 * element is the number of a predefined type. Everything here folds for constant arguments. */
#ifndef OSC_IMPL_DATATYPE_ELEMENT_H
#define OSC_IMPL_DATATYPE_ELEMENT_H

#include "osc/base/compiler.h"
#include "osc/base/elements.h"

/* The values of OSC_BYTE and the rest, as integer constants. */
enum {
    OSC__BYTE = 1,
    OSC__BOOL,
    OSC__INT8,
    OSC__INT16,
    OSC__INT32,
    OSC__INT64,
    OSC__UINT8,
    OSC__UINT16,
    OSC__UINT32,
    OSC__UINT64,
    OSC__FLOAT,
    OSC__DOUBLE,
    OSC__LONG_DOUBLE,
    OSC__FLOAT_COMPLEX,
    OSC__DOUBLE_COMPLEX,
    OSC__LONG_DOUBLE_COMPLEX,
    OSC__INT16_INT,
    OSC__INT32_INT,
    OSC__INT64_INT,
    OSC__FLOAT_INT,
    OSC__DOUBLE_INT,
    OSC__LONG_DOUBLE_INT,
    OSC__FLOAT_FLOAT,
    OSC__DOUBLE_DOUBLE,
    OSC__INT128,
    OSC__FLOAT16,
    OSC__FLOAT128,
    OSC__FLOAT16_COMPLEX,
    OSC__FLOAT128_COMPLEX
};
enum { OSC__ELEMENT_END = 30, OSC__OP_END = 14 };
enum { OSC__LARGEST_ELEMENT = 32 };

/* 0 for NULL and for derived types. */
OSC__INLINE unsigned osc__element_of(osc_type type)
{
    return (uintptr_t)type < OSC__ELEMENT_END ? (unsigned)(uintptr_t)type : 0;
}

/* Data bytes, without a pair's padding; 0 if there is no such element. */
OSC__INLINE size_t osc__element_bytes(unsigned element)
{
    /* clang-format off */
    static const unsigned char bytes[OSC__ELEMENT_END] = {
        0, 1, sizeof(bool), 1, 2, 4, 8, 1, 2, 4, 8,
        sizeof(float), sizeof(double), sizeof(long double),
        2 * sizeof(float), 2 * sizeof(double), 2 * sizeof(long double),
        2 + sizeof(int), 4 + sizeof(int), 8 + sizeof(int),
        sizeof(float) + sizeof(int), sizeof(double) + sizeof(int),
        sizeof(long double) + sizeof(int),
        2 * sizeof(float), 2 * sizeof(double), 16, 2, 16, 4, 32};
    /* clang-format on */

    return element < OSC__ELEMENT_END ? bytes[element] : 0;
}

/* The most bytes of whole elements in `bytes`. */
OSC__INLINE size_t osc__whole_elements(size_t bytes, size_t element_bytes)
{
    bool power_of_two = (element_bytes & (element_bytes - 1)) == 0;

    return bytes - (power_of_two ? bytes & (element_bytes - 1) : bytes % element_bytes);
}

/* Whether an array of them has gaps. */
OSC__INLINE bool osc__element_is_padded(unsigned element)
{
    return element == OSC__INT16_INT || element == OSC__INT64_INT || element == OSC__DOUBLE_INT ||
           element == OSC__LONG_DOUBLE_INT;
}

OSC__INLINE bool osc__element_is_signed(unsigned element)
{
    return element >= OSC__INT8 && element <= OSC__INT64;
}

/* Whether compare-and-swap takes it. */
OSC__INLINE bool osc__element_compares(unsigned element)
{
    return element >= OSC__BYTE && element <= OSC__UINT64;
}

/* The set of elements from `first` to `last`, one bit each. */
#define OSC__ELEMENTS(first, last) ((2u << (last)) - (1u << (first)))

/* Whether MPI defines `op` on `element`. False if either does not exist. */
OSC__INLINE bool osc__op_applies(unsigned element, unsigned op)
{
    enum {
        osc__integers = OSC__ELEMENTS(OSC__INT8, OSC__UINT64) | 1u << OSC__INT128,
        osc__numbers = OSC__ELEMENTS(OSC__INT8, OSC__LONG_DOUBLE_COMPLEX) |
                       OSC__ELEMENTS(OSC__INT128, OSC__FLOAT128_COMPLEX),
        osc__ordered =
            OSC__ELEMENTS(OSC__INT8, OSC__LONG_DOUBLE) | OSC__ELEMENTS(OSC__INT128, OSC__FLOAT128),
        osc__pairs = OSC__ELEMENTS(OSC__INT16_INT, OSC__DOUBLE_DOUBLE),
        osc__truths = osc__integers | 1u << OSC__BOOL,
        osc__bits = osc__integers | 1u << OSC__BYTE,
        osc__all = OSC__ELEMENTS(OSC__BYTE, OSC__FLOAT128_COMPLEX)
    };
    static const uint32_t takes[OSC__OP_END] = {
        osc__numbers, osc__numbers, osc__ordered, osc__ordered, osc__pairs, osc__pairs, osc__truths,
        osc__truths,  osc__truths,  osc__bits,    osc__bits,    osc__bits,  osc__all,   osc__all};

    return element < OSC__ELEMENT_END && op < OSC__OP_END && (takes[op] >> element & 1) != 0;
}

static inline const char *osc__element_name(unsigned element)
{
    /* clang-format off */
    static const char *const names[OSC__ELEMENT_END] = {
        "no single predefined type", "OSC_BYTE", "OSC_BOOL",
        "OSC_INT8", "OSC_INT16", "OSC_INT32", "OSC_INT64",
        "OSC_UINT8", "OSC_UINT16", "OSC_UINT32", "OSC_UINT64",
        "OSC_FLOAT", "OSC_DOUBLE", "OSC_LONG_DOUBLE",
        "OSC_FLOAT_COMPLEX", "OSC_DOUBLE_COMPLEX", "OSC_LONG_DOUBLE_COMPLEX",
        "OSC_INT16_INT", "OSC_INT32_INT", "OSC_INT64_INT",
        "OSC_FLOAT_INT", "OSC_DOUBLE_INT", "OSC_LONG_DOUBLE_INT",
        "OSC_FLOAT_FLOAT", "OSC_DOUBLE_DOUBLE", "OSC_INT128", "OSC_FLOAT16", "OSC_FLOAT128",
        "OSC_FLOAT16_COMPLEX", "OSC_FLOAT128_COMPLEX"};
    /* clang-format on */

    return element < OSC__ELEMENT_END ? names[element] : "an unknown type";
}

static inline const char *osc__op_name(unsigned op)
{
    static const char *const names[OSC__OP_END] = {
        "OSC_SUM", "OSC_PROD", "OSC_MIN",  "OSC_MAX", "OSC_MINLOC", "OSC_MAXLOC",  "OSC_LAND",
        "OSC_LOR", "OSC_LXOR", "OSC_BAND", "OSC_BOR", "OSC_BXOR",   "OSC_REPLACE", "OSC_NO_OP"};

    return op < OSC__OP_END ? names[op] : "an unknown operation";
}

#endif
