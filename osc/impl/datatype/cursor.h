/* osc/impl/datatype/cursor.h: a position in the data of a layout that repeats without end.
 * A cursor presents the data as strips: equal blocks at equal distances, which inner loops can run
 * through unaided. Addresses are integers, since offsets may be absolute over a NULL base. */
#ifndef OSC_IMPL_DATATYPE_CURSOR_H
#define OSC_IMPL_DATATYPE_CURSOR_H

#include "osc/impl/datatype/layout.h"

typedef struct osc__frame {
    const osc__node *node;
    size_t index; /* of the item that the cursor is in */
    uintptr_t origin;
} osc__frame;

typedef struct osc__cursor {
    uintptr_t at;
    size_t left;   /* in this block; at 0, osc__cursor_settle finds the next */
    size_t block;  /* bytes in each block of the strip */
    size_t blocks; /* left in the strip, counting this one */
    ptrdiff_t stride;
    /* A strip that has no end needs none of the rest. */
    const osc__layout *layout;
    uintptr_t base;
    size_t strip_end; /* data bytes from the very start */
    size_t repetition;
    size_t depth;
    osc__frame frames[OSC__MOST_DEPTH + 1];
} osc__cursor;

OSC__INLINE uintptr_t osc__step(uintptr_t from, size_t count, ptrdiff_t stride)
{
    return from + count * (uintptr_t)stride;
}

/* Moves `skip` bytes into the first of `blocks` blocks. */
OSC__INLINE void osc__cursor_set_strip(osc__cursor *cursor, uintptr_t first, size_t block,
                                       size_t blocks, ptrdiff_t stride, size_t skip)
{
    cursor->at = first + skip;
    cursor->left = block - skip;
    cursor->block = block;
    cursor->blocks = blocks;
    cursor->stride = stride;
}

/* The item of `node` that holds its data byte *skip, which becomes relative to that item. */
OSC__INLINE size_t osc__find_item(osc__tables tables, const osc__node *node, size_t *skip)
{
    size_t low = 0, high = node->run.count - 1;

    if (*skip == 0)
        return 0;
    if (node->kind == OSC__RUN) {
        size_t each = (size_t)osc__part_reach(tables, node->run.part).size;

        low = *skip / each;
        *skip %= each;
        return low;
    }
    const osc__entry *entries = osc__entries(tables, node);
    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if ((size_t)entries[middle].end <= *skip)
            low = middle + 1;
        else
            high = middle;
    }
    *skip -= (size_t)osc__bytes_before(entries, low);
    return low;
}

/* Goes down from the current item of `frame` to the strip that holds its data byte `skip`. */
OSC__INLINE void osc__cursor_descend(osc__cursor *cursor, osc__frame *frame, size_t skip)
{
    osc__tables tables = cursor->layout->tables;

    for (;; frame++) {
        const osc__node *node = frame->node;
        bool is_run = node->kind == OSC__RUN;
        osc__part part = is_run ? node->run.part : osc__entry_part(tables, node, frame->index);
        uintptr_t origin =
            is_run ? osc__step(frame->origin, frame->index, node->run.stride)
                   : osc__step(frame->origin, 1, osc__entries(tables, node)[frame->index].offset);

        if (part > 0) {
            size_t blocks = is_run ? node->run.count - frame->index : 1;

            osc__cursor_set_strip(cursor, origin, (size_t)part, blocks, node->run.stride, skip);
            cursor->strip_end += blocks * (size_t)part - skip;
            cursor->depth = (size_t)(frame - cursor->frames) + !is_run; /* a run is used up */
            return;
        }
        frame[1].node = &tables.nodes[~part];
        frame[1].index = osc__find_item(tables, frame[1].node, &skip);
        frame[1].origin = origin;
    }
}

/* Moves to data byte `skip` of the given repetition. */
static inline void osc__cursor_seek(osc__cursor *cursor, size_t repetition, size_t skip)
{
    const osc__layout *layout = cursor->layout;
    osc__frame *root = cursor->frames;

    cursor->repetition = repetition;
    cursor->strip_end = repetition * layout->size + skip;
    root->node = &layout->root;
    root->index = osc__find_item(layout->tables, root->node, &skip);
    root->origin = osc__step(cursor->base, repetition, layout->extent);
    osc__cursor_descend(cursor, root, skip);
}

static inline void osc__cursor_next_strip(osc__cursor *cursor)
{
    for (size_t depth = cursor->depth; depth > 0; depth--) {
        osc__frame *frame = &cursor->frames[depth - 1];

        if (++frame->index < frame->node->run.count) {
            osc__cursor_descend(cursor, frame, 0);
            return;
        }
    }
    osc__cursor_seek(cursor, cursor->repetition + 1, 0);
}

/* Makes cursor->left positive. */
OSC__INLINE void osc__cursor_settle(osc__cursor *cursor)
{
    if (cursor->left != 0)
        return;
    if (--cursor->blocks == 0) {
        osc__cursor_next_strip(cursor);
    } else {
        cursor->at = osc__step(cursor->at - cursor->block, 1, cursor->stride);
        cursor->left = cursor->block;
    }
    if (cursor->left == 0)
        __builtin_unreachable(); /* osc__measure admits no empty block */
}

OSC__INLINE void osc__cursor_open_endless(osc__cursor *cursor, uintptr_t start, size_t block,
                                          ptrdiff_t stride)
{
    osc__cursor_set_strip(cursor, start, block, SIZE_MAX, stride, 0);
    cursor->layout = NULL;
    cursor->base = cursor->strip_end = cursor->repetition = cursor->depth = 0;
}

/* Plain bytes without end. */
OSC__INLINE void osc__cursor_open_bytes(osc__cursor *cursor, const void *start)
{
    osc__cursor_open_endless(cursor, (uintptr_t)start, SIZE_MAX, 0);
}

/* The layout must stay where it is while the cursor is in use. */
OSC__ONE_COPY void osc__cursor_open(osc__cursor *cursor, const osc__layout *layout, uintptr_t base)
{
    const osc__run *run = &layout->root.run;
    uintptr_t start = osc__step(base, 1, layout->start);

    if (layout->dense) {
        osc__cursor_open_endless(cursor, start, SIZE_MAX, 0);
    } else if (run->part > 0 && run->count == 1) {
        osc__cursor_open_endless(cursor, start, (size_t)run->part, layout->extent);
    } else {
        cursor->layout = layout;
        cursor->base = start;
        osc__cursor_seek(cursor, 0, 0);
    }
}

/* Passes `bytes` bytes that lie in the current block, and returns their address. */
OSC__INLINE char *osc__cursor_pass(osc__cursor *cursor, size_t bytes)
{
    cursor->at += bytes;
    cursor->left -= bytes;
    return (char *)(cursor->at - bytes);
}

/* If the next `bytes` bytes are in one block, passes them and returns their address; else NULL. */
OSC__INLINE char *osc__cursor_take(osc__cursor *cursor, size_t bytes)
{
    osc__cursor_settle(cursor);
    return bytes <= cursor->left ? osc__cursor_pass(cursor, bytes) : NULL;
}

/* Takes time logarithmic in the length of a list, however far it goes. */
static inline void osc__cursor_skip(osc__cursor *cursor, size_t bytes)
{
    if (bytes <= cursor->left) {
        osc__cursor_pass(cursor, bytes);
    } else if (cursor->layout == NULL) {
        size_t used = cursor->block - cursor->left, ahead = used + bytes;

        osc__cursor_set_strip(cursor,
                              osc__step(cursor->at - used, ahead / cursor->block, cursor->stride),
                              cursor->block, SIZE_MAX, cursor->stride, ahead % cursor->block);
    } else {
        size_t to = cursor->strip_end - (cursor->blocks - 1) * cursor->block - cursor->left + bytes;

        osc__cursor_seek(cursor, to / cursor->layout->size, to % cursor->layout->size);
    }
}

/* Equally long stretches of data at equal distances. Cursors that move together agree on a width
 * that none of their current blocks is short of, then on a count, and then each passes its rows. */
typedef struct osc__rows {
    uintptr_t at;
    ptrdiff_t stride;
} osc__rows;

/* How many rows, up to `most`, fit in `bytes`. One does. */
OSC__INLINE size_t osc__rows_within(size_t bytes, size_t width, size_t most)
{
    size_t all;

    if (!__builtin_mul_overflow(most, width, &all) && all <= bytes)
        return most;
    return bytes - width < width ? 1 : bytes / width;
}

/* How many rows, up to `most`, a settled cursor can pass at once. */
OSC__INLINE size_t osc__cursor_count_rows(const osc__cursor *cursor, size_t width, size_t most)
{
    return cursor->block == width ? osc__min(cursor->blocks, most)
                                  : osc__rows_within(cursor->left, width, most);
}

OSC__INLINE osc__rows osc__cursor_pass_rows(osc__cursor *cursor, size_t width, size_t count)
{
    osc__rows rows = {cursor->at, (ptrdiff_t)width};

    if (cursor->block == width) {
        rows.stride = cursor->stride;
        cursor->at = osc__step(cursor->at, count - 1, cursor->stride);
        cursor->blocks -= count - 1;
        count = 1;
    }
    osc__cursor_pass(cursor, count * width);
    return rows;
}

/* A short cut through a list of blocks, which would otherwise cost a strip for each. */
typedef struct osc__list_walk {
    uintptr_t at; /* these two are the block that osc__list_walk_peek found */
    size_t bytes;
    size_t done, most;
    const osc__entry *passed, *last;
    uintptr_t origin;
} osc__list_walk;

/* Whether the cursor has just finished an entry of a list of blocks, so that a walk can start. */
OSC__INLINE bool osc__cursor_between_entries(const osc__cursor *cursor)
{
    return cursor->left == 0 && cursor->depth != 0 && cursor->blocks == 1 &&
           cursor->frames[cursor->depth - 1].node->kind == OSC__BLOCK_LIST;
}

OSC__INLINE osc__list_walk osc__list_walk_open(const osc__cursor *cursor, size_t most)
{
    const osc__frame *frame = &cursor->frames[cursor->depth - 1];
    const osc__entry *entries = osc__entries(cursor->layout->tables, frame->node);
    osc__list_walk walk = {
        0, 0, 0, most, entries + frame->index, entries + frame->node->run.count - 1, frame->origin};

    return walk;
}

/* False at the end of the list, or if the next block would take the walk past its most bytes. */
OSC__INLINE bool osc__list_walk_peek(osc__list_walk *walk)
{
    if (walk->passed == walk->last)
        return false;
    walk->at = osc__step(walk->origin, 1, walk->passed[1].offset);
    walk->bytes = (size_t)(walk->passed[1].end - walk->passed[0].end);
    return walk->done + walk->bytes <= walk->most;
}

OSC__INLINE void osc__list_walk_pass(osc__list_walk *walk)
{
    walk->passed++;
    walk->done += walk->bytes;
}

/* Moves the cursor past what was walked, and returns its size. */
OSC__INLINE size_t osc__list_walk_close(const osc__list_walk *walk, osc__cursor *cursor)
{
    osc__frame *frame = &cursor->frames[cursor->depth - 1];

    frame->index = frame->node->run.count - 1 - (size_t)(walk->last - walk->passed);
    cursor->strip_end += walk->done;
    return walk->done;
}

/* Whether every element in the next `bytes` bytes lies in one block, at a multiple of
 * `element_bytes`, which is a power of two. Uses the cursor up. */
static inline bool osc__cursor_is_aligned(osc__cursor *cursor, size_t bytes, size_t element_bytes)
{
    uintptr_t bits = 0;

    while (bytes != 0 && (bits & (element_bytes - 1)) == 0) {
        osc__cursor_settle(cursor);
        size_t width = osc__min(cursor->left, bytes);
        size_t count = osc__rows_within(bytes, width, osc__cursor_count_rows(cursor, width, bytes));
        osc__rows rows = osc__cursor_pass_rows(cursor, width, count);

        bits |= rows.at | width | (count > 1 ? (uintptr_t)rows.stride : 0);
        bytes -= count * width;
    }
    return (bits & (element_bytes - 1)) == 0;
}

/* The same for the first `bytes` data bytes of a layout. */
static inline bool osc__layout_is_aligned(const osc__layout *layout, uintptr_t base, size_t bytes,
                                          size_t element_bytes)
{
    osc__cursor cursor;

    osc__cursor_open(&cursor, layout, base);
    return osc__cursor_is_aligned(&cursor, bytes, element_bytes);
}

#endif
