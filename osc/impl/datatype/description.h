/* osc/impl/datatype/description.h: the bytes that say where a datatype's data lies, the same in
 * memory and on the wire.
 *
 *     head | nodes | words
 *
 * The head holds the outermost run, which is all that a vector needs. A node is an inner run, or a
 * list whose entries are in the words. Nodes refer only to earlier nodes, and may share them.
 * Offsets within a part count from its first data byte. */
#ifndef OSC_IMPL_DATATYPE_DESCRIPTION_H
#define OSC_IMPL_DATATYPE_DESCRIPTION_H

#include "osc/base/compiler.h"

enum {
    OSC__MOST_DEPTH = 64,              /* nested nodes below the head */
    OSC__MOST_DESCRIPTION = 0x7ffffff8 /* bytes */
};

/* For types that are laid over a buffer of some other type. */
#define OSC__OVERLAY __attribute__((may_alias))

/* Positive: a block of that many bytes. Negative: the node with index ~part. */
typedef ptrdiff_t OSC__OVERLAY osc__part;

/* `count` copies of a part, `stride` bytes apart. */
typedef struct OSC__OVERLAY osc__run {
    size_t count;
    ptrdiff_t stride;
    osc__part part;
} osc__run;

/* Copies a run that has just been written. gcc would load two fields at once, which stalls until
 * the separate stores have retired, and nearly doubles the time to make a type. */
OSC__INLINE osc__run osc__fresh_run(const volatile osc__run *run)
{
    osc__run copy = {run->count, run->stride, run->part};

    return copy;
}

/* How many data bytes something has, and the offsets [low, high) that enclose them. */
typedef struct OSC__OVERLAY osc__reach {
    ptrdiff_t size, low, high;
} osc__reach;

typedef struct OSC__OVERLAY osc__entry {
    ptrdiff_t offset;
    ptrdiff_t end; /* data bytes in this entry and those before it, for binary search */
} osc__entry;

/* Each value is also the number of words that one item of such a node takes. */
enum {
    OSC__RUN = 0,
    OSC__BLOCK_LIST = 2, /* entries that are all blocks */
    OSC__PART_LIST = 3   /* entries, and after the last of them the part of each */
};

typedef struct OSC__OVERLAY osc__node {
    osc__run run;   /* a list uses only the count */
    uint32_t first; /* a list's first word */
    uint16_t kind;
    uint16_t depth; /* this and the reach follow from the rest: see osc__measure */
    osc__reach reach;
} osc__node;

typedef struct OSC__OVERLAY osc__head {
    osc__run run;    /* all zero in an empty type */
    ptrdiff_t start; /* offset of the first data byte */
    ptrdiff_t extent;
    uint32_t element, nodes;
} osc__head;

typedef struct osc__tables {
    const osc__node *nodes;
    const osc__part *words;
} osc__tables;

/* Checked arithmetic: these set *overflow or leave it alone, so one test serves a whole formula. */
OSC__INLINE ptrdiff_t osc__sum(ptrdiff_t a, ptrdiff_t b, bool *overflow)
{
    *overflow |= __builtin_add_overflow(a, b, &a);
    return a;
}

OSC__INLINE ptrdiff_t osc__difference(ptrdiff_t a, ptrdiff_t b, bool *overflow)
{
    *overflow |= __builtin_sub_overflow(a, b, &a);
    return a;
}

OSC__INLINE ptrdiff_t osc__product(ptrdiff_t a, ptrdiff_t b, bool *overflow)
{
    *overflow |= __builtin_mul_overflow(a, b, &a);
    return a;
}

OSC__INLINE ptrdiff_t osc__times(size_t count, ptrdiff_t each, bool *overflow)
{
    *overflow |= count > PTRDIFF_MAX && each != 0;
    return osc__product((ptrdiff_t)count, each, overflow);
}

/* The reach of `count` (> 0) copies, `stride` bytes apart. */
OSC__INLINE osc__reach osc__reach_repeated(osc__reach reach, size_t count, ptrdiff_t stride,
                                           bool *overflow)
{
    ptrdiff_t last = osc__times(count - 1, stride, overflow);

    reach.size = osc__times(count, reach.size, overflow);
    reach.low = osc__sum(reach.low, last < 0 ? last : 0, overflow);
    reach.high = osc__sum(reach.high, last > 0 ? last : 0, overflow);
    return reach;
}

/* Extends *all, which starts as osc__no_reach(), by `more` placed at `offset`. */
OSC__INLINE void osc__reach_add(osc__reach *all, osc__reach more, ptrdiff_t offset, bool *overflow)
{
    ptrdiff_t low = osc__sum(more.low, offset, overflow);
    ptrdiff_t high = osc__sum(more.high, offset, overflow);

    all->size = osc__sum(all->size, more.size, overflow);
    all->low = low < all->low ? low : all->low;
    all->high = high > all->high ? high : all->high;
}

OSC__INLINE osc__reach osc__no_reach(void)
{
    osc__reach none = {0, PTRDIFF_MAX, PTRDIFF_MIN};

    return none;
}

OSC__INLINE osc__reach osc__part_reach(osc__tables tables, osc__part part)
{
    osc__reach block = {part, 0, part};

    return part < 0 ? tables.nodes[~part].reach : block;
}

OSC__INLINE size_t osc__node_words(const osc__node *node)
{
    return node->run.count * node->kind;
}

OSC__INLINE const osc__entry *osc__entries(osc__tables tables, const osc__node *list)
{
    return (const osc__entry *)(const void *)(tables.words + list->first);
}

/* Data bytes in the entries before number `index`. */
OSC__INLINE ptrdiff_t osc__bytes_before(const osc__entry *entries, size_t index)
{
    return index == 0 ? 0 : entries[index - 1].end;
}

OSC__INLINE osc__part osc__entry_part(osc__tables tables, const osc__node *list, size_t index)
{
    const osc__entry *entries = osc__entries(tables, list);

    if (list->kind == OSC__PART_LIST)
        return tables.words[list->first + OSC__BLOCK_LIST * list->run.count + index];
    return entries[index].end - osc__bytes_before(entries, index);
}

/* Whether `part` is a block or one of the first `known` nodes. Makes `parent` deeper than it. */
OSC__INLINE bool osc__adopt(osc__tables tables, size_t known, osc__node *parent, osc__part part)
{
    if (part >= 0)
        return part > 0;
    if ((size_t)~part >= known)
        return false;
    if (parent->depth <= tables.nodes[~part].depth)
        parent->depth = (uint16_t)(tables.nodes[~part].depth + 1);
    return true;
}

static inline bool osc__measure_list(osc__tables tables, size_t known, osc__node *list)
{
    const osc__entry *entries = osc__entries(tables, list);
    osc__reach all = osc__no_reach();
    bool overflow = false;

    for (size_t i = 0; i < list->run.count; i++) {
        if (entries[i].end <= all.size)
            return false;
        osc__part part = osc__entry_part(tables, list, i);
        if (!osc__adopt(tables, known, list, part))
            return false;
        osc__reach_add(&all, osc__part_reach(tables, part), entries[i].offset, &overflow);
        if (overflow || entries[i].end != all.size)
            return false;
    }
    list->reach = all;
    return true;
}

/* Fills in the depth and reach of a node whose words exist, from the first `known` nodes. False if
 * it is empty, refers to any other node, contradicts itself or overflows. */
OSC__INLINE bool osc__measure(osc__tables tables, size_t known, osc__node *node)
{
    bool overflow = false;

    node->depth = 1;
    if (node->run.count == 0)
        return false;
    if (node->kind != OSC__RUN)
        return osc__measure_list(tables, known, node);
    if (!osc__adopt(tables, known, node, node->run.part))
        return false;
    node->reach = osc__reach_repeated(osc__part_reach(tables, node->run.part), node->run.count,
                                      node->run.stride, &overflow);
    return !overflow;
}

#endif
