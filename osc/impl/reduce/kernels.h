/* osc/impl/reduce/kernels.h: a loop for every operation on every element, and the choice among
 * instruction sets. They are compiled only in a file that calls osc__kernels_init. */
#ifndef OSC_IMPL_REDUCE_KERNELS_H
#define OSC_IMPL_REDUCE_KERNELS_H

#include "osc/impl/datatype/numbers.h"
#include "osc/impl/reduce/reduce.h"
#include "osc/impl/reduce/scalar.h"

/* clang-format off */
#define OSC__FOR_EACH_ROW(to, from, count) \
    for (; (count) != 0; \
         (count)--, (to).at += (uintptr_t)(to).stride, (from).at += (uintptr_t)(from).stride)

/* ---- Elements that fit in vector lanes ---- */

/* The operations on vectors a and b, of type `lanes`. A comparison yields lanes of all ones or all
 * zeros, of type `mask`. */
#define OSC__PICK(condition) (lanes)(((mask)(condition) & (mask)b) | (~(mask)(condition) & (mask)a))
#define OSC__UNLESS_NAN (lanes)((mask)(a == a) & (mask)b) /* see OSC__DEFINE_REAL_RESULT */
#define OSC__LANES_SUM a + b
#define OSC__LANES_PROD a * b
#define OSC__LANES_REAL_SUM a + OSC__UNLESS_NAN
#define OSC__LANES_REAL_PROD a * OSC__UNLESS_NAN
#define OSC__LANES_MIN OSC__PICK(b < a)
#define OSC__LANES_MAX OSC__PICK(b > a)
#define OSC__LANES_LAND (lanes)((a != 0) & (b != 0)) & 1
#define OSC__LANES_LOR (lanes)((a | b) != 0) & 1
#define OSC__LANES_LXOR (lanes)((a != 0) ^ (b != 0)) & 1
#define OSC__LANES_BAND a & b
#define OSC__LANES_BOR a | b
#define OSC__LANES_BXOR a ^ b

/* X(isa, element, its C type, operation, formula). Signed integers have only their order to
 * themselves: see osc__kernel_donor. */
#define OSC__ORDER_KERNELS(X, isa, E, T) X(isa, E, T, OSC_MIN, MIN) X(isa, E, T, OSC_MAX, MAX)
#define OSC__INTEGER_KERNELS(X, isa, bits) \
    OSC__ORDER_KERNELS(X, isa, OSC__INT##bits, int##bits##_t) \
    OSC__UNSIGNED_KERNELS(X, isa, OSC__UINT##bits, uint##bits##_t)
#define OSC__UNSIGNED_KERNELS(X, isa, E, T) \
    OSC__ORDER_KERNELS(X, isa, E, T) X(isa, E, T, OSC_SUM, SUM) X(isa, E, T, OSC_PROD, PROD) \
    X(isa, E, T, OSC_LAND, LAND) X(isa, E, T, OSC_LOR, LOR) X(isa, E, T, OSC_LXOR, LXOR) \
    X(isa, E, T, OSC_BAND, BAND) X(isa, E, T, OSC_BOR, BOR) X(isa, E, T, OSC_BXOR, BXOR)
#define OSC__REAL_KERNELS(X, isa, E, T) \
    OSC__ORDER_KERNELS(X, isa, E, T) \
    X(isa, E, T, OSC_SUM, REAL_SUM) X(isa, E, T, OSC_PROD, REAL_PROD)
#define OSC__VECTOR_KERNELS(X, isa) \
    OSC__INTEGER_KERNELS(X, isa, 8) OSC__INTEGER_KERNELS(X, isa, 16) \
    OSC__INTEGER_KERNELS(X, isa, 32) OSC__INTEGER_KERNELS(X, isa, 64) \
    OSC__REAL_KERNELS(X, isa, OSC__FLOAT, float) OSC__REAL_KERNELS(X, isa, OSC__DOUBLE, double)
/* Sums are most of the work that programs bring, so only they are unrolled and come in every
 * width. Doing so for all would slow every build. */
#define OSC__SUM_KERNELS(X, isa) \
    X(isa, OSC__UINT32, uint32_t, OSC_SUM, SUM) X(isa, OSC__UINT64, uint64_t, OSC_SUM, SUM) \
    X(isa, OSC__FLOAT, float, OSC_SUM, REAL_SUM) X(isa, OSC__DOUBLE, double, OSC_SUM, REAL_SUM)

#define OSC__DEFINE_SCALAR_KERNEL(isa, E, T, OP, formula) \
    static inline void E##_##OP##_scalar(osc__rows to, osc__rows from, size_t width, size_t count) \
    { \
        OSC__FOR_EACH_ROW (to, from, count) { \
            size_t i = 0; \
            do { \
                uint64_t a = osc__load_bits((const void *)(to.at + i), sizeof(T)); \
                uint64_t b = osc__load_bits((const void *)(from.at + i), sizeof(T)); \
                osc__store_bits((void *)(to.at + i), osc__result_bits(E, OP, a, b), \
                                sizeof(T)); \
            } while (OSC__UNLIKELY((i += sizeof(T)) < width)); \
        } \
    }

#define OSC__PRAGMA(text) _Pragma(#text)
#define OSC__UNROLL(OP) OSC__PRAGMA(GCC unroll ((OP) == OSC_SUM ? 4 : 1))

/* Leaves the end of each row, where no whole vector fits, to the scalar kernel. */
#define OSC__DEFINE_VECTOR_KERNEL(isa, E, T, OP, formula) \
    OSC__TARGET_##isa \
    static inline void E##_##OP##_##isa(osc__rows to, osc__rows from, size_t width, size_t count) \
    { \
        typedef T lanes __attribute__((vector_size(OSC__BYTES_##isa), aligned(1), may_alias)); \
        const size_t whole = width - width % sizeof(lanes); \
 \
        if (whole != width) \
            osc__finish_rows(E##_##OP##_scalar, to, from, whole, width, count); \
        if (whole == 0) \
            return; \
        OSC__FOR_EACH_ROW (to, from, count) \
            OSC__UNROLL(OP) \
            for (size_t i = 0; i < whole; i += sizeof(lanes)) { \
                lanes a = *(const lanes *)(to.at + i), b = *(const lanes *)(from.at + i); \
                typedef __typeof__(a < b) mask __attribute__((unused)); \
                *(lanes *)(to.at + i) = OSC__LANES_##formula; \
            } \
    }

OSC__INLINE void osc__finish_rows(osc__kernel kernel, osc__rows to, osc__rows from, size_t done,
                                  size_t width, size_t count)
{
    to.at += done;
    from.at += done;
    __asm__("" : "+r"(kernel)); /* hides it from the inliner: one copy serves every vector width */
    kernel(to, from, width - done, count);
}

#define OSC__TARGET_portable
#define OSC__BYTES_portable 16
OSC__VECTOR_KERNELS(OSC__DEFINE_SCALAR_KERNEL, scalar)
#if defined(__x86_64__)
#define OSC__PORTABLE_KERNELS OSC__SUM_KERNELS /* few of these CPUs lack AVX2 */
#define OSC__TARGET_avx2 __attribute__((target("avx2")))
#define OSC__BYTES_avx2 32
#define OSC__TARGET_avx512 __attribute__((target("avx512f")))
#define OSC__BYTES_avx512 64
OSC__VECTOR_KERNELS(OSC__DEFINE_VECTOR_KERNEL, avx2)
OSC__SUM_KERNELS(OSC__DEFINE_VECTOR_KERNEL, avx512)
#else
#define OSC__PORTABLE_KERNELS OSC__VECTOR_KERNELS
#endif
OSC__PORTABLE_KERNELS(OSC__DEFINE_VECTOR_KERNEL, portable)

/* ---- Elements that do not ---- */

/* `step` updates the value at a from the one at b. An element is `bytes` long and starts with a
 * T. */
#define OSC__DEFINE_WIDE_KERNEL(E, T, bytes, OP, step) \
    static inline void E##_##OP##_wide(osc__rows to, osc__rows from, size_t width, size_t count) \
    { \
        OSC__LOOSE(T, value); \
 \
        OSC__FOR_EACH_ROW (to, from, count) \
            for (size_t i = 0; i < width; i += (bytes)) { \
                value *a = (value *)(to.at + i); \
                const value *b = (const value *)(from.at + i); \
                step; \
            } \
    }

#define OSC__MULTIPLY_COMPLEX \
    value real = a[0] * b[0] - a[1] * b[1], imaginary = a[0] * b[1] + a[1] * b[0]; \
    a[0] = real; \
    a[1] = imaginary

/* The index, of type I, follows the value, and the lower one breaks a tie. */
#define OSC__LOCATE(I, better) \
    OSC__LOOSE(I, place); \
    if (*b better *a || (*b == *a && *(const place *)(b + 1) < *(const place *)(a + 1))) \
        memmove(a, b, sizeof(value) + sizeof(place))

#define OSC__HALF(at) osc__widen_float16(at)
#define OSC__MULTIPLY_COMPLEX_HALVES \
    const float p = OSC__HALF(a[0]), q = OSC__HALF(a[1]); \
    const float r = OSC__HALF(b[0]), s = OSC__HALF(b[1]); \
    a[0] = osc__narrow_to_float16(p * r - q * s); \
    a[1] = osc__narrow_to_float16(p * s + q * r)

/* `read` and `write` convert to and from the type in which a T is computed. */
#define OSC__NUMBER_KERNELS(X, E, T, read, write) \
    X(E, T, sizeof(T), OSC_SUM, *a = write(read(*a) + read(*b))) \
    X(E, T, sizeof(T), OSC_PROD, *a = write(read(*a) * read(*b))) \
    X(E, T, sizeof(T), OSC_MIN, if (read(*b) < read(*a)) *a = *b) \
    X(E, T, sizeof(T), OSC_MAX, if (read(*b) > read(*a)) *a = *b)
#define OSC__COMPLEX_KERNELS(X, E, T) X(E, T, 2 * sizeof(T), OSC_PROD, OSC__MULTIPLY_COMPLEX)
#define OSC__PAIR_KERNELS(X, E, T, I) \
    X(E, T, sizeof(T) + sizeof(I), OSC_MINLOC, OSC__LOCATE(I, <)) \
    X(E, T, sizeof(T) + sizeof(I), OSC_MAXLOC, OSC__LOCATE(I, >))
#define OSC__INT128_KERNELS(X) \
    X(OSC__INT128, osc__uint128, 16, OSC_SUM, *a += *b) \
    X(OSC__INT128, osc__uint128, 16, OSC_PROD, *a *= *b) \
    X(OSC__INT128, osc__int128, 16, OSC_MIN, if (*b < *a) *a = *b) \
    X(OSC__INT128, osc__int128, 16, OSC_MAX, if (*b > *a) *a = *b) \
    X(OSC__INT128, osc__int128, 16, OSC_LAND, *a = *a != 0 && *b != 0) \
    X(OSC__INT128, osc__int128, 16, OSC_LOR, *a = (*a | *b) != 0) \
    X(OSC__INT128, osc__int128, 16, OSC_LXOR, *a = (*a != 0) != (*b != 0))
#define OSC__WIDE_KERNELS(X) \
    OSC__NUMBER_KERNELS(X, OSC__LONG_DOUBLE, long double, , ) \
    OSC__NUMBER_KERNELS(X, OSC__FLOAT128, osc__float128, , ) \
    OSC__NUMBER_KERNELS(X, OSC__FLOAT16, osc__float16, OSC__HALF, osc__narrow_to_float16) \
    OSC__INT128_KERNELS(X) \
    OSC__COMPLEX_KERNELS(X, OSC__FLOAT_COMPLEX, float) \
    OSC__COMPLEX_KERNELS(X, OSC__DOUBLE_COMPLEX, double) \
    OSC__COMPLEX_KERNELS(X, OSC__LONG_DOUBLE_COMPLEX, long double) \
    OSC__COMPLEX_KERNELS(X, OSC__FLOAT128_COMPLEX, osc__float128) \
    X(OSC__FLOAT16_COMPLEX, osc__float16, 4, OSC_PROD, OSC__MULTIPLY_COMPLEX_HALVES) \
    OSC__PAIR_KERNELS(X, OSC__INT16_INT, int16_t, int) \
    OSC__PAIR_KERNELS(X, OSC__INT32_INT, int32_t, int) \
    OSC__PAIR_KERNELS(X, OSC__INT64_INT, int64_t, int) \
    OSC__PAIR_KERNELS(X, OSC__FLOAT_INT, float, int) \
    OSC__PAIR_KERNELS(X, OSC__DOUBLE_INT, double, int) \
    OSC__PAIR_KERNELS(X, OSC__LONG_DOUBLE_INT, long double, int) \
    OSC__PAIR_KERNELS(X, OSC__FLOAT_FLOAT, float, float) \
    OSC__PAIR_KERNELS(X, OSC__DOUBLE_DOUBLE, double, double)
/* clang-format on */

OSC__WIDE_KERNELS(OSC__DEFINE_WIDE_KERNEL)

/* ---- The table ---- */

static inline void osc__leave_rows(osc__rows to, osc__rows from, size_t width, size_t count)
{
    (void)to, (void)from, (void)width, (void)count;
}

/* The element whose kernels do for one that lacks its own. */
static inline unsigned osc__kernel_donor(unsigned element)
{
    if (element < OSC__INT8 || element == OSC__INT128)
        return OSC__UINT8;
    if (osc__element_is_signed(element))
        return element - OSC__INT8 + OSC__UINT8;
    /* A complex sum is two real ones. */
    return element >= OSC__FLOAT16_COMPLEX ? element - OSC__FLOAT16_COMPLEX + OSC__FLOAT16
                                           : element - OSC__FLOAT_COMPLEX + OSC__FLOAT;
}

static inline void osc__kernels_complete(osc__kernels *kernels)
{
    for (unsigned element = 1; element < OSC__ELEMENT_END; element++) {
        kernels->of[element][OSC_REPLACE] = osc__copy_rows;
        kernels->of[element][OSC_NO_OP] = osc__leave_rows;
        for (unsigned op = 0; op < OSC__OP_END; op++)
            if (kernels->of[element][op] == NULL && osc__op_applies(element, op))
                kernels->of[element][op] = kernels->of[osc__kernel_donor(element)][op];
    }
}

/* The widest vectors that this CPU has kernels for. */
static inline size_t osc__vector_bytes(void)
{
#if defined(__x86_64__)
    __builtin_cpu_init(); /* we may be called from a constructor */
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx2"))
        return OSC__BYTES_avx512;
    if (__builtin_cpu_supports("avx2"))
        return OSC__BYTES_avx2;
#endif
    return OSC__BYTES_portable;
}

#define OSC__USE_VECTOR_KERNEL(isa, E, T, OP, formula) kernels->of[E][OP] = E##_##OP##_##isa;
#define OSC__USE_WIDE_KERNEL(E, T, bytes, OP, step) kernels->of[E][OP] = E##_##OP##_wide;

/* `vector_bytes` is at most osc__vector_bytes(). */
static inline void osc__kernels_choose(osc__kernels *kernels, size_t vector_bytes)
{
    memset(kernels, 0, sizeof *kernels);
    OSC__VECTOR_KERNELS(OSC__USE_VECTOR_KERNEL, scalar)
    OSC__PORTABLE_KERNELS(OSC__USE_VECTOR_KERNEL, portable)
#if defined(__x86_64__)
    if (vector_bytes >= OSC__BYTES_avx2) {
        OSC__VECTOR_KERNELS(OSC__USE_VECTOR_KERNEL, avx2)
    }
    if (vector_bytes >= OSC__BYTES_avx512) {
        OSC__SUM_KERNELS(OSC__USE_VECTOR_KERNEL, avx512)
    }
#else
    (void)vector_bytes;
#endif
    OSC__WIDE_KERNELS(OSC__USE_WIDE_KERNEL)
    osc__kernels_complete(kernels);
}

static inline void osc__kernels_init(osc__kernels *kernels)
{
    osc__kernels_choose(kernels, osc__vector_bytes());
}

#endif
