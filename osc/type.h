/* osc/type.h: derived datatypes, which describe data that is not one block.
 *
 * A derived type is immutable, needs no commit and no job, may be used by any thread, and may be
 * freed while operations or other types still use it. Sizes, bounds and extents are MPI's. Strides,
 * offsets and extents may be negative, and counts and lengths may be 0.
 *
 * A constructor that fails prints why on stderr and leaves *type alone. It returns OSC_ERR_ARG for
 * a NULL type or array, OSC_ERR_NO_MEMORY, or OSC_ERR_LIMIT if
 * - a size, offset, bound or extent does not fit in ptrdiff_t;
 * - an array has over 2^26 entries;
 * - the type takes over 2 GiB to describe. Regular patterns take a few words whatever their counts.
 *   An irregular one takes 16 bytes a block, or 24 if some of its blocks have gaps inside;
 * - over 64 levels of nesting remain after contiguous and evenly spaced data has been merged. One
 *   constructor adds at most two levels, or one for each dimension of a subarray. */
#ifndef OSC_TYPE_H
#define OSC_TYPE_H

#include "osc/impl/datatype/constructors.h"

/* `count` elements, each one extent after the last. */
OSC__API osc_status osc_type_contiguous(size_t count, osc_type element, osc_type *type)
{
    return osc__make_vector("osc_type_contiguous", 1, count, 0, OSC__IN_BYTES, element, type);
}

/* `count` blocks of `length` elements, whose starts are `stride` elements apart. */
OSC__API osc_status osc_type_vector(size_t count, size_t length, ptrdiff_t stride, osc_type element,
                                    osc_type *type)
{
    return osc__make_vector("osc_type_vector", count, length, stride, OSC__IN_ELEMENTS, element,
                            type);
}

/* As osc_type_vector, with `stride` in bytes. */
OSC__API osc_status osc_type_hvector(size_t count, size_t length, ptrdiff_t stride,
                                     osc_type element, osc_type *type)
{
    return osc__make_vector("osc_type_hvector", count, length, stride, OSC__IN_BYTES, element,
                            type);
}

/* `count` blocks, in the order given: block i has lengths[i] elements and starts offsets[i]
 * elements in. If `lengths` is NULL, every block is one element. */
OSC__API osc_status osc_type_indexed(size_t count, const size_t *lengths, const ptrdiff_t *offsets,
                                     osc_type element, osc_type *type)
{
    return osc__make_indexed("osc_type_indexed", count, lengths, offsets, OSC__IN_ELEMENTS, element,
                             type);
}

/* As osc_type_indexed, with `offsets` in bytes. They may be addresses, for use over a NULL base. */
OSC__API osc_status osc_type_hindexed(size_t count, const size_t *lengths, const ptrdiff_t *offsets,
                                      osc_type element, osc_type *type)
{
    return osc__make_indexed("osc_type_hindexed", count, lengths, offsets, OSC__IN_BYTES, element,
                             type);
}

/* As osc_type_hindexed, with a type for each block. This constructor alone pads the extent to the
 * strictest alignment among its members. If any member has resized bounds, those members alone set
 * the bounds, and there is no padding. */
OSC__API osc_status osc_type_struct(size_t count, const size_t *lengths,
                                    const ptrdiff_t *byte_offsets, const osc_type *elements,
                                    osc_type *type)
{
    return osc__make_struct("osc_type_struct", count, lengths, byte_offsets, elements, type);
}

/* The box of `subsizes` elements at `starts` in an array of `sizes`, resized to the whole array.
 * OSC_ERR_ARG if there is no dimension, or if the box does not fit. */
OSC__API osc_status osc_type_subarray(size_t dimensions, const size_t *sizes,
                                      const size_t *subsizes, const size_t *starts,
                                      osc_array_order order, osc_type element, osc_type *type)
{
    return osc__make_subarray("osc_type_subarray", dimensions, sizes, subsizes, starts, order,
                              element, type);
}

/* The data of `element`, unmoved, with new bounds that also hold in every type made from it. */
OSC__API osc_status osc_type_resized(osc_type element, ptrdiff_t lower_bound, ptrdiff_t extent,
                                     osc_type *type)
{
    return osc__make_resized("osc_type_resized", element, lower_bound, extent, type);
}

/* Ignores NULL and predefined types. */
OSC__API void osc_type_free(osc_type type)
{
    osc__type_release(type);
}

/* Bytes of data, without gaps or padding. Like the next two, it gives 0 for NULL. */
OSC__API size_t osc_type_size(osc_type type)
{
    return type == NULL ? 0 : osc__layout_of(type)->size;
}

/* Bytes from the type's origin to the start of its extent. */
OSC__API ptrdiff_t osc_type_lower_bound(osc_type type)
{
    return type == NULL ? 0 : osc__type_record(type)->bounds.lower;
}

/* Bytes from one repetition of the type to the next. */
OSC__API ptrdiff_t osc_type_extent(osc_type type)
{
    return type == NULL ? 0 : osc__layout_of(type)->extent;
}

#endif
