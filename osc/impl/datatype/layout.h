/* osc/impl/datatype/layout.h: a description that has been checked, and the bytes that it spans. */
#ifndef OSC_IMPL_DATATYPE_LAYOUT_H
#define OSC_IMPL_DATATYPE_LAYOUT_H

#include "osc/impl/datatype/description.h"
#include "osc/impl/datatype/element.h"

#include <string.h>

/* May be copied; it points only into the description. */
typedef struct osc__layout {
    const void *description;
    size_t description_bytes;
    size_t size;
    ptrdiff_t extent;
    unsigned element; /* the one predefined type it is made of; 0 if mixed or empty */
    bool dense;       /* any count of it is one gapless ascending block */
    ptrdiff_t start;  /* offset of the first data byte */
    osc__node root;   /* the head's run, measured */
    osc__tables tables;
} osc__layout;

OSC__INLINE osc__tables osc__tables_after(const osc__head *head)
{
    osc__tables tables;

    tables.nodes = (const osc__node *)(const void *)(head + 1);
    tables.words = (const osc__part *)(const void *)(tables.nodes + head->nodes);
    return tables;
}

/* Makes a layout of a description whose nodes are sound. False if its head is not. */
OSC__INLINE bool osc__layout_init(osc__layout *layout, const osc__head *head, size_t bytes)
{
    osc__tables tables = osc__tables_after(head);
    osc__node root = {osc__fresh_run(&head->run), 0, OSC__RUN, 0, {0, 0, 0}};
    bool empty = root.run.count == 0;

    if (!empty && !osc__measure(tables, head->nodes, &root))
        return false;
    layout->description = head;
    layout->description_bytes = bytes;
    layout->size = (size_t)root.reach.size;
    layout->extent = head->extent;
    layout->element = empty ? 0 : head->element;
    layout->dense =
        empty || (root.run.count == 1 && root.run.part > 0 && root.run.part == head->extent);
    layout->start = head->start;
    layout->root = root;
    layout->tables = tables;
    return true;
}

/* Lists must use up the words in order: sharing them would make this check quadratic. */
static inline bool osc__nodes_are_sound(osc__tables tables, size_t nodes, size_t words)
{
    size_t used = 0;

    for (size_t i = 0; i < nodes; i++) {
        osc__node node = tables.nodes[i];

        if (node.kind != OSC__RUN) {
            if (node.kind != OSC__BLOCK_LIST && node.kind != OSC__PART_LIST)
                return false;
            if (node.first != used || node.run.count > words ||
                osc__node_words(&node) > words - used)
                return false;
            used += osc__node_words(&node);
        }
        if (!osc__measure(tables, i, &node) || node.depth > OSC__MOST_DEPTH ||
            memcmp(&node, &tables.nodes[i], sizeof node) != 0)
            return false;
    }
    return used == words;
}

/* Checks a description from anywhere, in linear time. It is 8-aligned and outlives *out. Once this
 * and osc__layout_span have succeeded, a cursor stays inside the span and always advances. The
 * element is only a claim: blocks need not hold whole ones. */
static inline bool osc__layout_decode(const void *description, size_t bytes, osc__layout *out)
{
    const osc__head *head = (const osc__head *)description;

    if (bytes < sizeof *head || bytes > OSC__MOST_DESCRIPTION || bytes % sizeof(osc__part) != 0)
        return false;
    size_t rest = bytes - sizeof *head, node_bytes = head->nodes * sizeof(osc__node);
    if (head->element >= OSC__ELEMENT_END || node_bytes > rest)
        return false;
    if (rest != 0 && !osc__nodes_are_sound(osc__tables_after(head), head->nodes,
                                           (rest - node_bytes) / sizeof(osc__part)))
        return false;
    return osc__layout_init(out, head, bytes);
}

/* A search for the reach of the first few data bytes of a part. */
typedef struct osc__prefix {
    osc__reach reach; /* of what has been passed */
    ptrdiff_t origin; /* of the part in which the rest lies */
    ptrdiff_t rest;
    bool overflow;
} osc__prefix;

/* Passes the copies of `each` that the prefix covers entirely. */
OSC__INLINE void osc__prefix_pass(osc__prefix *prefix, osc__reach each, ptrdiff_t stride)
{
    /* Most operations use a type once, and need no division. */
    size_t copies = prefix->rest == each.size ? 1 : (size_t)(prefix->rest / each.size);
    bool *overflow = &prefix->overflow;

    if (copies == 0)
        return;
    osc__reach passed = osc__reach_repeated(each, copies, stride, overflow);
    osc__reach_add(&prefix->reach, passed, prefix->origin, overflow);
    prefix->rest -= passed.size;
    if (prefix->rest != 0)
        prefix->origin = osc__sum(prefix->origin, osc__times(copies, stride, overflow), overflow);
}

/* Passes the items of `node` that the prefix covers, and returns the part in which it ends. */
static inline osc__part osc__prefix_enter(osc__prefix *prefix, osc__tables tables,
                                          const osc__node *node)
{
    if (node->kind == OSC__RUN) {
        osc__prefix_pass(prefix, osc__part_reach(tables, node->run.part), node->run.stride);
        return node->run.part;
    }
    const osc__entry *entries = osc__entries(tables, node);
    size_t i = 0;
    for (; entries[i].end <= prefix->rest; i++)
        osc__reach_add(&prefix->reach, osc__part_reach(tables, osc__entry_part(tables, node, i)),
                       osc__sum(prefix->origin, entries[i].offset, &prefix->overflow),
                       &prefix->overflow);
    prefix->rest -= osc__bytes_before(entries, i);
    if (prefix->rest != 0)
        prefix->origin = osc__sum(prefix->origin, entries[i].offset, &prefix->overflow);
    return osc__entry_part(tables, node, i);
}

/* Passes the rest, which is less than one repetition of the layout. */
static inline osc__prefix osc__prefix_finish(osc__prefix prefix, const osc__layout *layout)
{
    osc__part part = osc__prefix_enter(&prefix, layout->tables, &layout->root);

    while (prefix.rest != 0 && part < 0)
        part = osc__prefix_enter(&prefix, layout->tables, &layout->tables.nodes[~part]);
    if (prefix.rest != 0)
        osc__prefix_pass(&prefix, osc__part_reach(layout->tables, prefix.rest), 0);
    return prefix;
}

/* The offsets [low, high) that exactly enclose the first `bytes` data bytes of the layout, repeated
 * at its extent. Constant time for whole repetitions. False if there are no bytes, or if an offset
 * or high - low overflows. */
static inline bool osc__layout_span(const osc__layout *layout, size_t bytes, ptrdiff_t *low,
                                    ptrdiff_t *high)
{
    osc__prefix prefix = {osc__no_reach(), layout->start, (ptrdiff_t)bytes, false};

    if (layout->size == 0 || bytes == 0 || bytes > PTRDIFF_MAX)
        return false;
    osc__prefix_pass(
        &prefix, layout->dense ? osc__part_reach(layout->tables, prefix.rest) : layout->root.reach,
        layout->extent);
    if (prefix.rest != 0)
        prefix = osc__prefix_finish(prefix, layout);
    *low = prefix.reach.low;
    *high = prefix.reach.high;
    (void)osc__difference(*high, *low, &prefix.overflow);
    return !prefix.overflow;
}

#endif
