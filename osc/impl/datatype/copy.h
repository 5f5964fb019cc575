/* osc/impl/datatype/copy.h: moves data between cursors. Blocks go in order, each as by memmove. */
#ifndef OSC_IMPL_DATATYPE_COPY_H
#define OSC_IMPL_DATATYPE_COPY_H

#include "osc/base/copy.h"
#include "osc/impl/datatype/cursor.h"

/* Moves between `chunk` and 2 * `chunk` bytes, as two chunks that may overlap. `chunk` is a
 * constant up to 16, so this is two loads and then two stores. */
OSC__INLINE void osc__move_ends(uintptr_t to, uintptr_t from, size_t bytes, size_t chunk)
{
    char first[16], last[16];

    memcpy(first, (const char *)from, chunk);
    memcpy(last, (const char *)(from + bytes - chunk), chunk);
    memcpy((char *)to, first, chunk);
    if (!__builtin_constant_p(bytes) || bytes != chunk)
        memcpy((char *)(to + bytes - chunk), last, chunk);
}

/* memmove of one byte or more, without the call where that would be most of the cost. */
OSC__INLINE void osc__move(uintptr_t to, uintptr_t from, size_t bytes)
{
    if (bytes > 32)
        osc__copy((void *)to, (const void *)from, bytes);
    else if (bytes >= 16)
        osc__move_ends(to, from, bytes, 16);
    else if (bytes >= 8)
        osc__move_ends(to, from, bytes, 8);
    else if (bytes >= 4)
        osc__move_ends(to, from, bytes, 4);
    else if (bytes >= 2)
        osc__move_ends(to, from, bytes, 2);
    else
        osc__move_ends(to, from, 1, 1);
}

OSC__INLINE void osc__move_next(osc__rows *to, osc__rows *from, size_t width)
{
    osc__move(to->at, from->at, width);
    to->at += (uintptr_t)to->stride;
    from->at += (uintptr_t)from->stride;
}

/* For a constant width, at which the loop would cost as much as the move. */
OSC__INLINE void osc__copy_narrow_rows(osc__rows to, osc__rows from, size_t width, size_t count)
{
    for (; count >= 4; count -= 4) {
        osc__move_next(&to, &from, width);
        osc__move_next(&to, &from, width);
        osc__move_next(&to, &from, width);
        osc__move_next(&to, &from, width);
    }
    for (; count != 0; count--)
        osc__move_next(&to, &from, width);
}

static inline void osc__copy_rows(osc__rows to, osc__rows from, size_t width, size_t count)
{
    switch (width) {
    case 1:
        osc__copy_narrow_rows(to, from, 1, count);
        break;
    case 2:
        osc__copy_narrow_rows(to, from, 2, count);
        break;
    case 4:
        osc__copy_narrow_rows(to, from, 4, count);
        break;
    case 8:
        osc__copy_narrow_rows(to, from, 8, count);
        break;
    case 16:
        osc__copy_narrow_rows(to, from, 16, count);
        break;
    default:
        for (; count != 0; count--)
            osc__move_next(&to, &from, width);
    }
}

/* Copies as many whole entries as fit in `bytes` and in the current block of `plain`, and returns
 * their size. */
OSC__INLINE size_t osc__copy_entries(osc__cursor *listed, osc__cursor *plain, size_t bytes,
                                     bool into_list)
{
    osc__list_walk walk = osc__list_walk_open(listed, osc__min(bytes, plain->left));
    const uintptr_t packed = plain->at;

    for (; osc__list_walk_peek(&walk); osc__list_walk_pass(&walk))
        osc__move(into_list ? walk.at : packed + walk.done,
                  into_list ? packed + walk.done : walk.at, walk.bytes);
    osc__cursor_pass(plain, walk.done);
    return osc__list_walk_close(&walk, listed);
}

static inline void osc__cursor_copy(osc__cursor *to, osc__cursor *from, size_t bytes)
{
    while (bytes != 0) {
        osc__cursor_settle(to);
        osc__cursor_settle(from);
        size_t width = osc__min(osc__min(to->left, from->left), bytes);
        size_t count = osc__cursor_count_rows(to, width, bytes);

        count = osc__rows_within(bytes, width, osc__cursor_count_rows(from, width, count));
        osc__copy_rows(osc__cursor_pass_rows(to, width, count),
                       osc__cursor_pass_rows(from, width, count), width, count);
        bytes -= count * width;
        if (osc__cursor_between_entries(to))
            bytes -= osc__copy_entries(to, from, bytes, true);
        else if (osc__cursor_between_entries(from))
            bytes -= osc__copy_entries(from, to, bytes, false);
    }
}

static inline void osc__cursor_pack(osc__cursor *from, void *to, size_t bytes)
{
    osc__cursor packed;

    osc__cursor_open_bytes(&packed, to);
    osc__cursor_copy(&packed, from, bytes);
}

static inline void osc__cursor_unpack(osc__cursor *to, const void *from, size_t bytes)
{
    osc__cursor packed;

    osc__cursor_open_bytes(&packed, from);
    osc__cursor_copy(to, &packed, bytes);
}

#endif
