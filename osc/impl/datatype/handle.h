/* osc/impl/datatype/handle.h: what an osc_type stands for, and how long it lives. */
#ifndef OSC_IMPL_DATATYPE_HANDLE_H
#define OSC_IMPL_DATATYPE_HANDLE_H

#include "osc/impl/datatype/layout.h"
#include "osc/impl/datatype/numbers.h"

#include <stdlib.h>

/* When members are joined, those of the strongest kind alone set the bounds. */
typedef enum osc__bounds_kind {
    OSC__UNBOUNDED, /* empty, and never resized */
    OSC__NATURAL,
    OSC__RESIZED
} osc__bounds_kind;

/* MPI's bounds, which place a type's repetitions and say nothing of where its data is. */
typedef struct osc__bounds {
    ptrdiff_t lower, upper;
    unsigned alignment;
    osc__bounds_kind kind;
} osc__bounds;

/* A derived type is one allocation: this, then its description. */
struct osc__type {
    osc__layout layout;
    osc__bounds bounds;
    size_t references;
};

#define OSC__PADDED(bytes, T) (((bytes) + __alignof__(T) - 1) / __alignof__(T) * __alignof__(T))

/* X(element, data bytes, the type that aligns it), for the elements that are a single block. */
/* clang-format off */
#define OSC__BLOCKS_BEFORE_INT16_INT(X) \
    X(OSC__BYTE, 1, char) X(OSC__BOOL, sizeof(bool), bool) \
    X(OSC__INT8, 1, int8_t) X(OSC__INT16, 2, int16_t) \
    X(OSC__INT32, 4, int32_t) X(OSC__INT64, 8, int64_t) \
    X(OSC__UINT8, 1, uint8_t) X(OSC__UINT16, 2, uint16_t) \
    X(OSC__UINT32, 4, uint32_t) X(OSC__UINT64, 8, uint64_t) \
    X(OSC__FLOAT, sizeof(float), float) X(OSC__DOUBLE, sizeof(double), double) \
    X(OSC__LONG_DOUBLE, sizeof(long double), long double) \
    X(OSC__FLOAT_COMPLEX, 2 * sizeof(float), float) \
    X(OSC__DOUBLE_COMPLEX, 2 * sizeof(double), double) \
    X(OSC__LONG_DOUBLE_COMPLEX, 2 * sizeof(long double), long double)
#define OSC__BLOCKS_AFTER_INT16_INT(X) \
    X(OSC__INT32_INT, 4 + sizeof(int), int32_t) X(OSC__INT64_INT, 8 + sizeof(int), int64_t) \
    X(OSC__FLOAT_INT, sizeof(float) + sizeof(int), float) \
    X(OSC__DOUBLE_INT, sizeof(double) + sizeof(int), double) \
    X(OSC__LONG_DOUBLE_INT, sizeof(long double) + sizeof(int), long double) \
    X(OSC__FLOAT_FLOAT, 2 * sizeof(float), float) \
    X(OSC__DOUBLE_DOUBLE, 2 * sizeof(double), double) X(OSC__INT128, 16, osc__int128) \
    X(OSC__FLOAT16, 2, osc__float16) X(OSC__FLOAT128, 16, osc__float128) \
    X(OSC__FLOAT16_COMPLEX, 4, osc__float16) X(OSC__FLOAT128_COMPLEX, 32, osc__float128)

#define OSC__BLOCK_HEAD(element, bytes, T) {{1, 0, bytes}, 0, OSC__PADDED(bytes, T), element, 0},
#define OSC__BLOCK_TYPE(element, bytes, T) \
    {{&heads[(element) - 1], sizeof(osc__head), bytes, OSC__PADDED(bytes, T), element, \
      (bytes) == OSC__PADDED(bytes, T), 0, {{1, 0, bytes}, 0, OSC__RUN, 1, {bytes, 0, bytes}}, \
      {NULL, NULL}}, \
     {0, OSC__PADDED(bytes, T), __alignof__(T), OSC__NATURAL}, 0},

OSC__INLINE const struct osc__type *osc__predefined(unsigned element)
{
    /* Its padding is in the middle: 2 bytes at 0, and 4 at 4. */
    static const struct {
        osc__head head;
        osc__node list;
        osc__part words[4];
    } pair = {{{1, 0, ~0}, 0, 8, OSC__INT16_INT, 1},
              {{2, 0, 0}, 0, OSC__BLOCK_LIST, 1, {6, 0, 8}},
              {0, 2, 4, 6}};
    static const osc__head heads[OSC__ELEMENT_END - 1] = {
        OSC__BLOCKS_BEFORE_INT16_INT(OSC__BLOCK_HEAD)
        {{0, 0, 0}, 0, 0, 0, 0},
        OSC__BLOCKS_AFTER_INT16_INT(OSC__BLOCK_HEAD)
    };
    static const struct osc__type types[OSC__ELEMENT_END - 1] = {
        OSC__BLOCKS_BEFORE_INT16_INT(OSC__BLOCK_TYPE)
        {{&pair, sizeof pair, 6, 8, OSC__INT16_INT, false, 0,
          {{1, 0, ~0}, 0, OSC__RUN, 2, {6, 0, 8}}, {&pair.list, pair.words}},
         {0, 8, __alignof__(int), OSC__NATURAL}, 0},
        OSC__BLOCKS_AFTER_INT16_INT(OSC__BLOCK_TYPE)
    };

    return &types[element - 1];
}
/* clang-format on */

OSC__INLINE bool osc__type_is_derived(osc_type type)
{
    return (uintptr_t)type >= OSC__ELEMENT_END;
}

/* The record behind a handle that is not NULL. */
OSC__INLINE const struct osc__type *osc__type_record(osc_type type)
{
    return osc__type_is_derived(type) ? type : osc__predefined(osc__element_of(type));
}

/* Valid while the type is held. NULL for a NULL type. */
OSC__INLINE const osc__layout *osc__layout_of(osc_type type)
{
    return type == NULL ? NULL : &osc__type_record(type)->layout;
}

/* The count is the one mutable word of a type. */
OSC__INLINE struct osc__type *osc__type_unconst(osc_type type)
{
    return (struct osc__type *)(uintptr_t)type;
}

/* Like osc__type_release, it ignores NULL and predefined types. */
OSC__INLINE void osc__type_hold(osc_type type)
{
    if (osc__type_is_derived(type))
        __atomic_fetch_add(&osc__type_unconst(type)->references, 1, __ATOMIC_RELAXED);
}

OSC__INLINE void osc__type_release(osc_type type)
{
    if (!osc__type_is_derived(type))
        return;
    struct osc__type *record = osc__type_unconst(type);
    /* A sole holder races with nobody, and saves the locked instruction. */
    if (OSC__ACQUIRE(record->references) == 1 ||
        __atomic_sub_fetch(&record->references, 1, __ATOMIC_ACQ_REL) == 0)
        free(record);
}

#endif
