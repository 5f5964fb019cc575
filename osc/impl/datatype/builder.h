/* osc/impl/datatype/builder.h: the nodes of a type under construction. Equal nodes are stored once,
 * so a type that uses another many times, by whatever paths, does not grow exponentially.
 * A failure sticks to the builder, and later steps are harmless, so callers check only once. */
#ifndef OSC_IMPL_DATATYPE_BUILDER_H
#define OSC_IMPL_DATATYPE_BUILDER_H

#include "osc/base/status.h"
#include "osc/impl/datatype/layout.h"
#include "osc/impl/datatype/scratch.h"

typedef struct osc__builder {
    osc_status status; /* of any failure but overflow */
    const char *reason;
    bool overflow;
    osc__scratch nodes, words;
    osc__memo by_content; /* a node's hash -> the node */
    osc__memo by_layout;  /* an imported layout's address -> its outermost part */
} osc__builder;

/* Stands in for a part that could not be made. */
enum { OSC__FAILED_PART = 1 };

OSC__INLINE void osc__builder_init(osc__builder *builder)
{
    builder->overflow = false;
    builder->status = OSC_OK;
    builder->reason = NULL;
    osc__scratch_init(&builder->nodes);
    osc__scratch_init(&builder->words);
    osc__memo_init(&builder->by_content);
    osc__memo_init(&builder->by_layout);
}

OSC__INLINE void osc__builder_close(osc__builder *builder)
{
    osc__scratch_close(&builder->nodes);
    osc__scratch_close(&builder->words);
    osc__memo_close(&builder->by_content);
    osc__memo_close(&builder->by_layout);
}

OSC__INLINE bool osc__builder_failed(const osc__builder *builder)
{
    return builder->overflow || builder->status != OSC_OK;
}

/* The first failure is the one reported. */
OSC__COLD osc__part osc__builder_fail(osc__builder *builder, osc_status status, const char *reason)
{
    if (!osc__builder_failed(builder)) {
        builder->status = status;
        builder->reason = reason;
    }
    return OSC__FAILED_PART;
}

OSC__COLD osc__part osc__builder_lack_memory(osc__builder *builder)
{
    return osc__builder_fail(builder, OSC_ERR_NO_MEMORY, "out of memory");
}

/* Valid until a node or a word is added. */
OSC__INLINE osc__tables osc__builder_tables(const osc__builder *builder)
{
    osc__tables tables = {(const osc__node *)(const void *)builder->nodes.data,
                          (const osc__part *)(const void *)builder->words.data};

    return tables;
}

OSC__INLINE size_t osc__builder_bytes(const osc__builder *builder)
{
    return sizeof(osc__head) + builder->nodes.bytes + builder->words.bytes;
}

/* Never 0. */
static inline uint64_t osc__node_hash(osc__tables tables, const osc__node *node)
{
    uint64_t hash = osc__mix(osc__mix(0, node->kind), node->run.count);

    hash = osc__mix(osc__mix(hash, (uint64_t)node->run.stride), (uint64_t)node->run.part);
    for (size_t i = 0; i < osc__node_words(node); i++)
        hash = osc__mix(hash, (uint64_t)tables.words[node->first + i]);
    return hash | 1;
}

static inline bool osc__nodes_match(osc__tables tables, const osc__node *a, const osc__node *b)
{
    return a->kind == b->kind && memcmp(&a->run, &b->run, sizeof a->run) == 0 &&
           memcmp(tables.words + a->first, tables.words + b->first,
                  osc__node_words(a) * sizeof(osc__part)) == 0;
}

/* Adds a node, unless it has a twin. A list's words are the last ones in the builder. */
static inline osc__part osc__builder_intern(osc__builder *builder, osc__node node)
{
    osc__tables tables = osc__builder_tables(builder);
    size_t known = builder->nodes.bytes / sizeof node;

    if (osc__builder_failed(builder))
        return OSC__FAILED_PART;
    ptrdiff_t *twin = osc__memo_at(&builder->by_content, osc__node_hash(tables, &node));
    if (twin == NULL)
        return osc__builder_lack_memory(builder);
    if (*twin != 0 && osc__nodes_match(tables, &node, &tables.nodes[~*twin])) {
        builder->words.bytes -= osc__node_words(&node) * sizeof(osc__part);
        return *twin;
    }
    if (!osc__measure(tables, known, &node)) {
        builder->overflow = true;
        return OSC__FAILED_PART;
    }
    if (node.depth > OSC__MOST_DEPTH)
        return osc__builder_fail(builder, OSC_ERR_LIMIT, "the type nests over 64 levels deep");
    if (osc__builder_bytes(builder) + sizeof node > OSC__MOST_DESCRIPTION)
        return osc__builder_fail(builder, OSC_ERR_LIMIT, "the type takes over 2 GiB to describe");
    osc__node *slot = (osc__node *)osc__scratch_extend(&builder->nodes, sizeof node);
    if (slot == NULL)
        return osc__builder_lack_memory(builder);
    *slot = node;
    return *twin = ~(osc__part)known;
}

/* A run that is not empty, as a single part. */
OSC__INLINE osc__part osc__builder_add_run(osc__builder *builder, osc__run run)
{
    osc__node node = {run, 0, OSC__RUN, 0, {0, 0, 0}};

    return run.count == 1 ? run.part : osc__builder_intern(builder, node);
}

/* What a part of an imported layout is called here. */
OSC__INLINE osc__part osc__renamed(const osc__part *names, osc__part part)
{
    return part < 0 && names != NULL ? names[~part] : part;
}

/* `parts` is NULL for a list of blocks, and `names` is NULL unless they come from another layout.
 */
static inline osc__part osc__builder_add_list(osc__builder *builder, size_t count,
                                              const osc__entry *entries, const osc__part *parts,
                                              const osc__part *names)
{
    uint32_t first = (uint32_t)(builder->words.bytes / sizeof *parts);
    uint16_t kind = parts == NULL ? OSC__BLOCK_LIST : OSC__PART_LIST;
    osc__node list = {{count, 0, 0}, first, kind, 0, {0, 0, 0}};
    osc__part *words =
        (osc__part *)osc__scratch_extend(&builder->words, osc__node_words(&list) * sizeof *parts);

    if (words == NULL)
        return osc__builder_lack_memory(builder);
    memcpy(words, entries, count * sizeof *entries);
    for (size_t i = 0; parts != NULL && i < count; i++)
        words[OSC__BLOCK_LIST * count + i] = osc__renamed(names, parts[i]);
    return osc__builder_intern(builder, list);
}

static inline osc__part osc__builder_import_node(osc__builder *builder, osc__tables from,
                                                 const osc__node *node, const osc__part *names)
{
    osc__run run = node->run;

    if (node->kind == OSC__RUN) {
        run.part = osc__renamed(names, run.part);
        return osc__builder_add_run(builder, run);
    }
    const osc__part *parts = from.words + node->first + OSC__BLOCK_LIST * run.count;
    return osc__builder_add_list(builder, run.count, osc__entries(from, node),
                                 node->kind == OSC__PART_LIST ? parts : NULL, names);
}

/* Brings in the nodes of a layout whose outermost run repeats a node, and returns that node. */
static inline osc__part osc__builder_import(osc__builder *builder, const osc__layout *layout)
{
    size_t outermost = (size_t)~layout->root.run.part;
    ptrdiff_t *imported = osc__memo_at(&builder->by_layout, (uintptr_t)layout);
    osc__scratch scratch;

    if (imported == NULL)
        return osc__builder_lack_memory(builder);
    if (*imported != 0)
        return *imported;
    osc__scratch_init(&scratch);
    osc__part *names = (osc__part *)osc__scratch_extend(&scratch, (outermost + 1) * sizeof *names);
    if (names == NULL)
        return osc__builder_lack_memory(builder);
    for (size_t i = 0; i <= outermost; i++)
        *imported = names[i] =
            osc__builder_import_node(builder, layout->tables, &layout->tables.nodes[i], names);
    osc__scratch_close(&scratch);
    return *imported;
}

#endif
