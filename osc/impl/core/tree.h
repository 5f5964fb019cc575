/* osc/impl/core/tree.h: a set of address ranges that do not overlap, in libc's search tree. */
#ifndef OSC_IMPL_CORE_TREE_H
#define OSC_IMPL_CORE_TREE_H

#include "osc/base/compiler.h"

#include <search.h>

/* The first member of whatever is kept in a tree. A tree is a `void *`, NULL when empty. */
typedef struct osc__range {
    uintptr_t start, end;
} osc__range;

/* Ranges that overlap are equal, and so are two empty ones at one address. */
static inline int osc__range_compare(const void *left, const void *right)
{
    const osc__range *a = (const osc__range *)left, *b = (const osc__range *)right;

    return (b->end <= a->start) - (a->end <= b->start);
}

/* A range in the tree that overlaps start..end, or NULL. */
OSC__ONE_COPY osc__range *osc__tree_find(void *const *tree, uintptr_t start, uintptr_t end)
{
    const osc__range key = {start, end};
    void *node = tfind(&key, tree, osc__range_compare);

    return node != NULL ? *(osc__range **)node : NULL;
}

/* `range` overlaps none in the tree. False when memory has run out. */
static inline bool osc__tree_add(void **tree, osc__range *range)
{
    return tsearch(range, tree, osc__range_compare) != NULL;
}

static inline void osc__tree_remove(void **tree, const osc__range *range)
{
    (void)tdelete(range, tree, osc__range_compare);
}

/* Removes some range and returns it, or NULL. */
static inline osc__range *osc__tree_pop(void **tree)
{
    osc__range *range = *tree != NULL ? *(osc__range **)*tree : NULL;

    if (range != NULL)
        osc__tree_remove(tree, range);
    return range;
}

#endif
