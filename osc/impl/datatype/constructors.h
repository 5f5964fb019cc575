/* osc/impl/datatype/constructors.h: each family of constructors, with its checks. `call` names the
 * public function for messages. */
#ifndef OSC_IMPL_DATATYPE_CONSTRUCTORS_H
#define OSC_IMPL_DATATYPE_CONSTRUCTORS_H

#include "osc/impl/datatype/draft.h"

typedef enum osc__unit { OSC__IN_ELEMENTS, OSC__IN_BYTES } osc__unit;

OSC__INLINE osc_status osc__check_handles(const char *call, osc_type element, const osc_type *type)
{
    if (element == NULL)
        return osc__refuse_type(call, OSC_ERR_ARG, "an element type is NULL");
    if (type == NULL)
        return osc__refuse_type(call, OSC_ERR_ARG, "the pointer for the new type is NULL");
    return OSC_OK;
}

OSC__INLINE osc_status osc__check_array(const char *call, size_t count, const void *array,
                                        const char *if_null)
{
    if (count > OSC__MOST_ENTRIES)
        return osc__refuse_type(call, OSC_ERR_LIMIT, "an array has over 67,108,864 entries");
    if (count != 0 && array == NULL)
        return osc__refuse_type(call, OSC_ERR_ARG, if_null);
    return OSC_OK;
}

static inline osc_status osc__make_vector(const char *call, size_t count, size_t length,
                                          ptrdiff_t stride, osc__unit unit, osc_type element,
                                          osc_type *type)
{
    osc_status status = osc__check_handles(call, element, type);
    osc__builder builder;

    if (status != OSC_OK)
        return status;
    osc__builder_init(&builder);
    ptrdiff_t extent = osc__layout_of(element)->extent;
    osc__draft draft = osc__draft_of(&builder, element);
    /* An argument that places nothing cannot overflow. */
    osc__draft_repeat(&builder, &draft, count == 0 ? 0 : length, extent);
    if (unit == OSC__IN_ELEMENTS && count > 1 && length != 0)
        stride = osc__product(stride, extent, &builder.overflow);
    osc__draft_repeat(&builder, &draft, count, stride);
    return osc__draft_finish(call, &builder, &draft, type);
}

/* Joins `length` copies of `member`, the first at `offset`. */
OSC__INLINE void osc__join_block(osc__builder *builder, osc__join *join, osc__draft member,
                                 size_t length, ptrdiff_t offset)
{
    osc__draft_repeat(builder, &member, length, member.bounds.upper - member.bounds.lower);
    osc__draft_shift(builder, &member, offset);
    osc__join_add(builder, join, &member);
}

static inline osc_status osc__make_indexed(const char *call, size_t count, const size_t *lengths,
                                           const ptrdiff_t *offsets, osc__unit unit,
                                           osc_type element, osc_type *type)
{
    osc_status status = osc__check_handles(call, element, type);
    osc__builder builder;
    osc__join join;

    if (status == OSC_OK)
        status = osc__check_array(call, count, offsets, "offsets is NULL");
    if (status != OSC_OK)
        return status;
    osc__builder_init(&builder);
    osc__join_init(&join);
    ptrdiff_t scale = unit == OSC__IN_BYTES ? 1 : osc__layout_of(element)->extent;
    osc__draft member = osc__draft_of(&builder, element);
    for (size_t i = 0; i < count && !osc__builder_failed(&builder); i++) {
        size_t length = lengths == NULL ? 1 : lengths[i];

        if (length != 0)
            osc__join_block(&builder, &join, member, length,
                            osc__product(offsets[i], scale, &builder.overflow));
    }
    osc__draft draft = osc__join_close(&builder, &join);
    return osc__draft_finish(call, &builder, &draft, type);
}

static inline osc_status osc__make_struct(const char *call, size_t count, const size_t *lengths,
                                          const ptrdiff_t *offsets, const osc_type *elements,
                                          osc_type *type)
{
    osc_status status = osc__check_handles(call, OSC_BYTE, type);
    osc__builder builder;
    osc__join join;

    if (status == OSC_OK)
        status = osc__check_array(call, count, offsets, "byte_offsets is NULL");
    if (status == OSC_OK)
        status = osc__check_array(call, count, elements, "elements is NULL");
    for (size_t i = 0; i < count && status == OSC_OK; i++)
        status = osc__check_handles(call, elements[i], type);
    if (status != OSC_OK)
        return status;
    osc__builder_init(&builder);
    osc__join_init(&join);
    for (size_t i = 0; i < count && !osc__builder_failed(&builder); i++) {
        size_t length = lengths == NULL ? 1 : lengths[i];

        if (length != 0)
            osc__join_block(&builder, &join, osc__draft_of(&builder, elements[i]), length,
                            offsets[i]);
    }
    osc__draft draft = osc__join_close(&builder, &join);
    osc__draft_pad(&builder, &draft);
    return osc__draft_finish(call, &builder, &draft, type);
}

static inline osc_status osc__check_subarray(const char *call, size_t dimensions,
                                             const size_t *sizes, const size_t *subsizes,
                                             const size_t *starts, osc_array_order order)
{
    if (dimensions == 0)
        return osc__refuse_type(call, OSC_ERR_ARG, "an array needs at least one dimension");
    if (order != OSC_ROW_MAJOR && order != OSC_COLUMN_MAJOR)
        return osc__refuse_type(call, OSC_ERR_ARG,
                                "order is not OSC_ROW_MAJOR or OSC_COLUMN_MAJOR");
    osc_status status = osc__check_array(call, dimensions, sizes, "sizes is NULL");
    if (status == OSC_OK)
        status = osc__check_array(call, dimensions, subsizes, "subsizes is NULL");
    if (status == OSC_OK)
        status = osc__check_array(call, dimensions, starts, "starts is NULL");
    for (size_t i = 0; i < dimensions && status == OSC_OK; i++)
        if (subsizes[i] > sizes[i] || starts[i] > sizes[i] - subsizes[i])
            status =
                osc__refuse_type(call, OSC_ERR_ARG, "a start plus its subsize is over the size");
    return status;
}

static inline osc_status osc__make_subarray(const char *call, size_t dimensions,
                                            const size_t *sizes, const size_t *subsizes,
                                            const size_t *starts, osc_array_order order,
                                            osc_type element, osc_type *type)
{
    osc_status status = osc__check_handles(call, element, type);
    osc__builder builder;

    if (status == OSC_OK)
        status = osc__check_subarray(call, dimensions, sizes, subsizes, starts, order);
    if (status != OSC_OK)
        return status;
    osc__builder_init(&builder);
    ptrdiff_t pitch = osc__layout_of(element)->extent;
    osc__draft draft = osc__draft_of(&builder, element);
    for (size_t level = 0; level < dimensions; level++) {
        size_t i = order == OSC_COLUMN_MAJOR ? level : dimensions - 1 - level;

        osc__draft_repeat(&builder, &draft, subsizes[i], pitch);
        osc__draft_shift(&builder, &draft, osc__times(starts[i], pitch, &builder.overflow));
        pitch = osc__times(sizes[i], pitch, &builder.overflow);
    }
    osc__draft_resize(&builder, &draft, 0, pitch);
    return osc__draft_finish(call, &builder, &draft, type);
}

static inline osc_status osc__make_resized(const char *call, osc_type element, ptrdiff_t lower,
                                           ptrdiff_t extent, osc_type *type)
{
    osc_status status = osc__check_handles(call, element, type);
    osc__builder builder;

    if (status != OSC_OK)
        return status;
    osc__builder_init(&builder);
    osc__draft draft = osc__draft_of(&builder, element);
    osc__draft_resize(&builder, &draft, lower, extent);
    return osc__draft_finish(call, &builder, &draft, type);
}

#endif
