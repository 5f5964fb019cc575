/* osc/impl/reduce/atomics.h: accumulates as CPU atomics, on naturally aligned elements of 4 or 8
 * bytes. Only the target needs the alignment, and `old` may be the same as an input. */
#ifndef OSC_IMPL_REDUCE_ATOMICS_H
#define OSC_IMPL_REDUCE_ATOMICS_H

#include "osc/impl/reduce/scalar.h"

/* One of the compiler's read-modify-write atomics, at the element's width. */
#define OSC__AT_WIDTH(builtin, at, bits, bytes)                                                    \
    ((bytes) == 8 ? builtin((uint64_t *)(at), bits, __ATOMIC_SEQ_CST)                              \
                  : builtin((uint32_t *)(at), (uint32_t)(bits), __ATOMIC_SEQ_CST))

OSC__INLINE uint64_t osc__atomic_load_bits(const void *at, size_t bytes)
{
    return bytes == 8 ? __atomic_load_n((const uint64_t *)at, __ATOMIC_SEQ_CST)
                      : __atomic_load_n((const uint32_t *)at, __ATOMIC_SEQ_CST);
}

/* On failure, *expected becomes what is there. */
OSC__INLINE bool osc__atomic_swap_bits(void *at, uint64_t *expected, uint64_t desired, size_t bytes)
{
    if (bytes == 8)
        return __atomic_compare_exchange_n((uint64_t *)at, expected, desired, false,
                                           __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    uint32_t narrow = (uint32_t)*expected;
    bool swapped = __atomic_compare_exchange_n((uint32_t *)at, &narrow, (uint32_t)desired, false,
                                               __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    *expected = narrow;
    return swapped;
}

/* Returns the old bits. */
OSC__INLINE uint64_t osc__atomic_update(unsigned element, unsigned op, void *at, uint64_t bits)
{
    size_t bytes = osc__element_bytes(element);

    if (op == OSC_SUM && element <= OSC__UINT64)
        return OSC__AT_WIDTH(__atomic_fetch_add, at, bits, bytes);
    if (op == OSC_REPLACE)
        return OSC__AT_WIDTH(__atomic_exchange_n, at, bits, bytes);
    if (op == OSC_BAND)
        return OSC__AT_WIDTH(__atomic_fetch_and, at, bits, bytes);
    if (op == OSC_BOR)
        return OSC__AT_WIDTH(__atomic_fetch_or, at, bits, bytes);
    if (op == OSC_BXOR)
        return OSC__AT_WIDTH(__atomic_fetch_xor, at, bits, bytes);
    uint64_t before = osc__atomic_load_bits(at, bytes);
    while (!osc__atomic_swap_bits(at, &before, osc__result_bits(element, op, before, bits), bytes))
        continue;
    return before;
}

/* For what osc__reduces_inline covers, and for OSC_REPLACE and OSC_NO_OP on any element of these
 * sizes. `old` may be NULL. */
OSC__INLINE void osc__atomic_one(unsigned element, unsigned op, void *at, const void *value,
                                 void *old)
{
    size_t bytes = osc__element_bytes(element);
    uint64_t before = op == OSC_NO_OP
                          ? osc__atomic_load_bits(at, bytes)
                          : osc__atomic_update(element, op, at, osc__load_bits(value, bytes));

    if (old != NULL)
        osc__store_bits(old, before, bytes);
}

OSC__INLINE void osc__atomic_compare_swap(void *at, const void *expected, const void *desired,
                                          void *old, size_t bytes)
{
    uint64_t before = osc__load_bits(expected, bytes);

    (void)osc__atomic_swap_bits(at, &before, osc__load_bits(desired, bytes), bytes);
    osc__store_bits(old, before, bytes);
}

#endif
