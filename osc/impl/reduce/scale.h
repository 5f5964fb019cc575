/* osc/impl/reduce/scale.h: multiplies elements by a scale, in place or on their way into a sum. The
 * product is rounded before it is added, so that every route gives the same bits. */
#ifndef OSC_IMPL_REDUCE_SCALE_H
#define OSC_IMPL_REDUCE_SCALE_H

#include "osc/impl/reduce/combine.h"
#include "osc/impl/reduce/kernels.h"

enum { OSC__SCALE_ROW = 512, OSC__SCALED_PART = 4096 }; /* multiples of every number's size */

/* The kernel for products does it, with a row of copies of the scale as its source. */
OSC__ONE_COPY void osc__scale(const osc__kernels *kernels, unsigned element, const void *scale,
                              void *data, size_t bytes)
{
    const osc__kernel multiply = kernels->of[element][OSC_PROD];
    const size_t rest = bytes % OSC__SCALE_ROW;
    const osc__rows rows = {(uintptr_t)data, OSC__SCALE_ROW};
    char copies[OSC__SCALE_ROW];
    size_t filled = osc__element_bytes(element);

    memcpy(copies, scale, filled);
    for (; filled < osc__min(bytes, sizeof copies); filled *= 2)
        memcpy(copies + filled, copies, filled);
    multiply(rows, osc__one_row(copies), OSC__SCALE_ROW, bytes / OSC__SCALE_ROW);
    if (rest > 0)
        multiply(osc__one_row((char *)data + bytes - rest), osc__one_row(copies), rest, 1);
}

/* An osc__kernel that adds *scale times the source. */
typedef void (*osc__scaled_kernel)(osc__rows to, osc__rows from, size_t width, size_t count,
                                   const void *scale);

/* clang-format off */
/* Goes on from byte i while vectors of `bytes` fit. The mask in the sum's formula also keeps the
 * compiler from fusing it with the product. */
#define OSC__ADD_SCALED(T, bytes) \
    for (; width - i >= (bytes); i += (bytes)) { \
        typedef T lanes __attribute__((vector_size(bytes), aligned(1), may_alias)); \
        lanes a = *(const lanes *)(to.at + i), b = *(const lanes *)(from.at + i) * factor; \
        typedef __typeof__(a < b) mask; \
        *(lanes *)(to.at + i) = OSC__LANES_REAL_SUM; \
    }

#define OSC__DEFINE_SCALED_KERNEL(isa, T) \
    OSC__TARGET_##isa \
    static inline void osc__add_scaled_##T##_##isa(osc__rows to, osc__rows from, size_t width, \
                                                   size_t count, const void *scale) \
    { \
        T factor; \
 \
        memcpy(&factor, scale, sizeof factor); \
        OSC__FOR_EACH_ROW (to, from, count) { \
            size_t i = 0; \
 \
            OSC__UNROLL(OSC_SUM) \
            OSC__ADD_SCALED(T, OSC__BYTES_##isa) \
            OSC__ADD_SCALED(T, sizeof(T)) \
        } \
    }

OSC__DEFINE_SCALED_KERNEL(portable, float)
OSC__DEFINE_SCALED_KERNEL(portable, double)
#if defined(__x86_64__)
OSC__DEFINE_SCALED_KERNEL(avx2, float)
OSC__DEFINE_SCALED_KERNEL(avx2, double)
OSC__DEFINE_SCALED_KERNEL(avx512, float)
OSC__DEFINE_SCALED_KERNEL(avx512, double)
#endif
/* clang-format on */

/* NULL for the elements that take two passes. */
static inline osc__scaled_kernel osc__scaled_kernel_for(unsigned element)
{
    if (element != OSC__FLOAT && element != OSC__DOUBLE)
        return NULL;
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx512f"))
        return element == OSC__FLOAT ? osc__add_scaled_float_avx512 : osc__add_scaled_double_avx512;
    if (__builtin_cpu_supports("avx2"))
        return element == OSC__FLOAT ? osc__add_scaled_float_avx2 : osc__add_scaled_double_avx2;
#endif
    return element == OSC__FLOAT ? osc__add_scaled_float_portable : osc__add_scaled_double_portable;
}

/* Adds in one pass, until an element is split between blocks. Returns the bytes that are left. */
static inline size_t osc__add_scaled_rows(osc__combiner *combiner, osc__scaled_kernel kernel,
                                          const void *scale, osc__cursor *target,
                                          osc__cursor *source, size_t bytes)
{
    const size_t each = combiner->element_bytes;

    while (bytes > 0) {
        osc__cursor_settle(target);
        osc__cursor_settle(source);
        const size_t room = OSC__GRANULE - (target->at - combiner->guard->base) % OSC__GRANULE;
        const size_t width = osc__whole_elements(
            osc__min(osc__min(target->left, source->left), osc__min(bytes, room + each - 1)), each);
        if (width == 0)
            break;
        const osc__rows rows = {target->at,
                                target->block == width ? target->stride : (ptrdiff_t)width};
        size_t count = osc__cursor_count_rows(target, width, bytes);

        count = osc__rows_within(bytes, width, osc__cursor_count_rows(source, width, count));
        count = osc__rows_in_granule(combiner, rows, width, count);
        osc__combiner_hold(combiner, rows.at);
        if (combiner->held == NULL)
            return 0; /* the guard has given up */
        kernel(osc__cursor_pass_rows(target, width, count),
               osc__cursor_pass_rows(source, width, count), width, count, scale);
        bytes -= count * width;
    }
    return bytes;
}

/* As osc__combine with OSC_SUM, of *scale times the source. */
static inline void osc__combine_scaled(const osc__guard *guard, unsigned element, const void *scale,
                                       osc__cursor *target, osc__cursor *source, size_t bytes)
{
    const osc__scaled_kernel kernel = osc__scaled_kernel_for(element);
    char factor[OSC__LARGEST_ELEMENT], products[OSC__SCALED_PART];
    osc__cursor part;

    memcpy(factor, scale, osc__element_bytes(element)); /* the scale may lie in the target */
    if (kernel != NULL && guard->stripes != NULL) {
        osc__combiner combiner = osc__combiner_open(guard, element, OSC_SUM, false);

        bytes = osc__add_scaled_rows(&combiner, kernel, factor, target, source, bytes);
        osc__combiner_release(&combiner);
    }
    for (size_t size; bytes > 0; bytes -= size) {
        size = osc__min(bytes, sizeof products);
        osc__cursor_pack(source, products, size);
        osc__scale(guard->kernels, element, factor, products, size);
        osc__cursor_open_bytes(&part, products);
        if (osc__combine(guard, element, OSC_SUM, target, &part, NULL, size) < size)
            return; /* the guard has given up */
    }
}

#endif
