/* osc/impl/datatype/draft.h: a type under construction, and the steps of which every constructor is
 * made: repeat, shift, resize and join. Each step leaves the draft normalised. */
#ifndef OSC_IMPL_DATATYPE_DRAFT_H
#define OSC_IMPL_DATATYPE_DRAFT_H

#include "osc/base/cause.h"
#include "osc/impl/datatype/builder.h"
#include "osc/impl/datatype/handle.h"

/* Entries in one argument array of a constructor. */
enum { OSC__MOST_ENTRIES = 1 << 26 };

typedef struct osc__draft {
    osc__run run; /* count 0: no data */
    ptrdiff_t start;
    osc__bounds bounds;
    unsigned element;
} osc__draft;

OSC__INLINE osc__draft osc__empty_draft(void)
{
    osc__draft empty = {{0, 0, 0}, 0, {0, 0, 1, OSC__UNBOUNDED}, 0};

    return empty;
}

OSC__INLINE osc__draft osc__draft_of(osc__builder *builder, osc_type type)
{
    const struct osc__type *record = osc__type_record(type);
    const osc__layout *layout = &record->layout;
    osc__draft draft = {layout->root.run, layout->start, record->bounds, layout->element};

    if (draft.run.part < 0)
        draft.run.part = osc__builder_import(builder, layout);
    return draft;
}

/* Whether copies of `run` that lie `stride` apart just make it longer. */
OSC__INLINE bool osc__run_continues(osc__run run, ptrdiff_t stride)
{
    bool overflow = false;

    return osc__times(run.count, run.stride, &overflow) == stride && !overflow;
}

/* Two or more copies of a run that is not empty. */
OSC__INLINE osc__run osc__run_repeated(osc__builder *builder, osc__run run, size_t count,
                                       ptrdiff_t stride)
{
    if (run.count > 1 && osc__run_continues(run, stride)) {
        run.count = (size_t)osc__times(count, (ptrdiff_t)run.count, &builder->overflow);
        return run;
    }
    osc__run copies = {count, stride, osc__builder_add_run(builder, run)};
    if (copies.part > 0 && copies.part == stride) {
        osc__run block = {1, 0, osc__times(count, stride, &builder->overflow)};
        return builder->overflow ? run : block;
    }
    return copies;
}

OSC__INLINE void osc__draft_repeat(osc__builder *builder, osc__draft *draft, size_t count,
                                   ptrdiff_t stride)
{
    if (count == 0)
        *draft = osc__empty_draft();
    if (count == 1 || draft->bounds.kind == OSC__UNBOUNDED)
        return;
    ptrdiff_t last = osc__times(count - 1, stride, &builder->overflow);
    draft->bounds.lower = osc__sum(draft->bounds.lower, last < 0 ? last : 0, &builder->overflow);
    draft->bounds.upper = osc__sum(draft->bounds.upper, last > 0 ? last : 0, &builder->overflow);
    if (draft->run.count != 0)
        draft->run = osc__run_repeated(builder, osc__fresh_run(&draft->run), count, stride);
}

OSC__INLINE void osc__draft_shift(osc__builder *builder, osc__draft *draft, ptrdiff_t offset)
{
    if (draft->bounds.kind == OSC__UNBOUNDED)
        return;
    draft->bounds.lower = osc__sum(draft->bounds.lower, offset, &builder->overflow);
    draft->bounds.upper = osc__sum(draft->bounds.upper, offset, &builder->overflow);
    if (draft->run.count != 0)
        draft->start = osc__sum(draft->start, offset, &builder->overflow);
}

OSC__INLINE void osc__draft_resize(osc__builder *builder, osc__draft *draft, ptrdiff_t lower,
                                   ptrdiff_t extent)
{
    draft->bounds.lower = lower;
    draft->bounds.upper = osc__sum(lower, extent, &builder->overflow);
    draft->bounds.kind = OSC__RESIZED;
}

/* Rounds the extent up to the strictest alignment among the members, as C does for a struct. */
static inline void osc__draft_pad(osc__builder *builder, osc__draft *draft)
{
    osc__bounds *bounds = &draft->bounds;
    size_t padding = ((size_t)bounds->lower - (size_t)bounds->upper) & (bounds->alignment - 1);

    if (bounds->kind == OSC__NATURAL)
        bounds->upper = osc__sum(bounds->upper, (ptrdiff_t)padding, &builder->overflow);
}

OSC__INLINE void osc__bounds_join(osc__bounds *all, osc__bounds more)
{
    if (more.kind > all->kind || (more.kind == all->kind && more.lower < all->lower))
        all->lower = more.lower;
    if (more.kind > all->kind || (more.kind == all->kind && more.upper > all->upper))
        all->upper = more.upper;
    if (more.kind > all->kind)
        all->kind = more.kind;
    if (more.alignment > all->alignment)
        all->alignment = more.alignment;
}

/* Drafts being joined, in order, into one. */
typedef struct osc__join {
    osc__draft whole; /* all but its run */
    osc__scratch entries, parts;
    size_t count;
    ptrdiff_t size;
    bool only_blocks;
} osc__join;

OSC__INLINE void osc__join_init(osc__join *join)
{
    join->whole = osc__empty_draft();
    osc__scratch_init(&join->entries);
    osc__scratch_init(&join->parts);
    join->count = 0;
    join->size = 0;
    join->only_blocks = true;
}

/* Lengthens the last entry instead, if both are blocks and they touch. */
OSC__INLINE bool osc__join_merge(osc__join *join, ptrdiff_t offset, osc__part part)
{
    osc__entry *last = (osc__entry *)(void *)join->entries.data + (join->count - 1);
    osc__part *last_part = (osc__part *)(void *)join->parts.data + (join->count - 1);
    ptrdiff_t end;

    if (part < 0 || *last_part < 0 || __builtin_add_overflow(last->offset, *last_part, &end) ||
        end != offset)
        return false;
    *last_part += part;
    last->end = join->size;
    return true;
}

OSC__INLINE void osc__join_add(osc__builder *builder, osc__join *join, const osc__draft *member)
{
    osc__bounds_join(&join->whole.bounds, member->bounds);
    if (member->run.count == 0)
        return;
    if (join->count == 0) {
        join->whole.start = member->start;
        join->whole.element = member->element;
    } else if (join->whole.element != member->element) {
        join->whole.element = 0;
    }
    osc__part part = osc__builder_add_run(builder, member->run);
    ptrdiff_t offset = osc__difference(member->start, join->whole.start, &builder->overflow);
    ptrdiff_t size = osc__part_reach(osc__builder_tables(builder), part).size;

    join->size = osc__sum(join->size, size, &builder->overflow);
    if (builder->overflow || (join->count != 0 && osc__join_merge(join, offset, part)))
        return;
    osc__entry *entry = (osc__entry *)osc__scratch_extend(&join->entries, sizeof *entry);
    osc__part *slot = (osc__part *)osc__scratch_extend(&join->parts, sizeof *slot);
    if (entry == NULL || slot == NULL) {
        osc__builder_lack_memory(builder);
        return;
    }
    entry->offset = offset;
    entry->end = join->size;
    *slot = part;
    join->only_blocks &= part > 0;
    join->count++;
}

/* Whether two or more entries are equal parts at equal distances. */
static inline bool osc__list_is_regular(size_t count, const osc__entry *entries,
                                        const osc__part *parts)
{
    bool overflow = false;

    for (size_t i = 1; i < count; i++)
        if (parts[i] != parts[0] ||
            entries[i].offset != osc__times(i, entries[1].offset, &overflow))
            return false;
    return !overflow;
}

/* The run that holds the entries of a join, of which there is at least one. */
static inline osc__run osc__join_run(osc__builder *builder, const osc__join *join)
{
    const osc__entry *entries = (const osc__entry *)(const void *)join->entries.data;
    const osc__part *parts = (const osc__part *)(const void *)join->parts.data;
    osc__run run = {1, 0, parts[0]};

    if (!osc__list_is_regular(join->count, entries, parts)) {
        run.part = osc__builder_add_list(builder, join->count, entries,
                                         join->only_blocks ? NULL : parts, NULL);
        return run;
    }
    /* A member that was a run becomes one again, so that it can merge with what repeats it. */
    const osc__node *nodes = osc__builder_tables(builder).nodes;
    if (run.part < 0 && nodes[~run.part].kind == OSC__RUN)
        run = nodes[~run.part].run;
    return join->count == 1 ? run : osc__run_repeated(builder, run, join->count, entries[1].offset);
}

static inline osc__draft osc__join_close(osc__builder *builder, osc__join *join)
{
    if (join->count != 0 && !osc__builder_failed(builder))
        join->whole.run = osc__join_run(builder, join);
    osc__scratch_close(&join->entries);
    osc__scratch_close(&join->parts);
    return join->whole;
}

OSC__COLD osc_status osc__refuse_type(const char *call, osc_status status, const char *reason)
{
    osc__print_refusal(call, reason);
    return status;
}

/* NULL after a failure. */
OSC__INLINE struct osc__type *osc__draft_allocate(osc__builder *builder, const osc__draft *draft)
{
    ptrdiff_t extent =
        osc__difference(draft->bounds.upper, draft->bounds.lower, &builder->overflow);
    ptrdiff_t low, high;

    if (draft->run.part >= 0) /* no node is in use */
        builder->nodes.bytes = builder->words.bytes = 0;
    if (osc__builder_failed(builder))
        return NULL;
    size_t bytes = osc__builder_bytes(builder);
    struct osc__type *type = (struct osc__type *)malloc(sizeof *type + bytes);
    if (type == NULL) {
        osc__builder_lack_memory(builder);
        return NULL;
    }
    osc__head *head = (osc__head *)(void *)(type + 1);
    head->run = osc__fresh_run(&draft->run);
    head->start = draft->start;
    head->extent = extent;
    head->element = draft->element;
    head->nodes = (uint32_t)(builder->nodes.bytes / sizeof(osc__node));
    if (head->nodes != 0) {
        memcpy(head + 1, builder->nodes.data, builder->nodes.bytes);
        memcpy((char *)(head + 1) + builder->nodes.bytes, builder->words.data,
               builder->words.bytes);
    }
    type->bounds = draft->bounds;
    type->references = 1;
    if (osc__layout_init(&type->layout, head, bytes) &&
        (type->layout.size == 0 || osc__layout_span(&type->layout, type->layout.size, &low, &high)))
        return type;
    builder->overflow = true;
    free(type);
    return NULL;
}

/* Turns the draft into a type, or reports why not. Closes the builder either way. */
static inline osc_status osc__draft_finish(const char *call, osc__builder *builder,
                                           const osc__draft *draft, osc_type *out)
{
    struct osc__type *type = osc__draft_allocate(builder, draft);

    osc__builder_close(builder);
    if (type != NULL) {
        *out = type;
        return OSC_OK;
    }
    if (builder->status != OSC_OK)
        return osc__refuse_type(call, builder->status, builder->reason);
    return osc__refuse_type(call, OSC_ERR_LIMIT, "a size, offset or extent overflows ptrdiff_t");
}

#endif
