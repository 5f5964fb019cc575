/* osc/impl/reduce/combine.h: accumulates that are atomic per element, over any layouts. */
#ifndef OSC_IMPL_REDUCE_COMBINE_H
#define OSC_IMPL_REDUCE_COMBINE_H

#include "osc/impl/reduce/atomics.h"
#include "osc/impl/reduce/reduce.h"
#include "osc/impl/reduce/stripes.h"

/* How accumulates on one target's memory exclude each other. */
typedef struct osc__guard {
    /* NULL: by CPU atomics, and the target's elements are 4 or 8 bytes, naturally aligned. */
    osc__stripe *stripes;
    uintptr_t base; /* of the window, as this process sees it */
    uint32_t me;
    /* Takes a stripe that was busy. If it gives up instead, the rest of the target stays as it is.
     */
    bool (*await)(void *context, osc__stripe *stripe);
    void *context;
    const osc__kernels *kernels;
} osc__guard;

/* Takes the stripe of the element at `address`. NULL if the guard gives up. */
OSC__INLINE osc__stripe *osc__guard_take(const osc__guard *guard, uintptr_t address)
{
    osc__stripe *stripe = osc__stripe_of(guard->stripes, address - guard->base);

    if (OSC__UNLIKELY(!osc__stripe_try(stripe, guard->me)) && !guard->await(guard->context, stripe))
        return NULL;
    return stripe;
}

/* One accumulate under way. */
typedef struct osc__combiner {
    const osc__guard *guard;
    osc__kernel kernel;
    unsigned element, op;
    size_t element_bytes;
    bool fetches;
    osc__stripe *held; /* or NULL */
    size_t done;       /* bytes, before the guard gave up */
    bool has_given_up;
} osc__combiner;

/* The same rows of the three buffers. One that is not in use has any address. */
typedef struct osc__operands {
    osc__rows target, source, old;
} osc__operands;

OSC__INLINE osc__combiner osc__combiner_open(const osc__guard *guard, unsigned element, unsigned op,
                                             bool fetches)
{
    if (element >= OSC__ELEMENT_END || op >= OSC__OP_END)
        __builtin_unreachable(); /* callers have checked, but gcc cannot tell */
    osc__combiner combiner = {guard,
                              guard->kernels->of[element][op],
                              element,
                              op,
                              osc__element_bytes(element),
                              fetches,
                              NULL,
                              0,
                              false};

    return combiner;
}

OSC__INLINE void osc__combiner_release(osc__combiner *combiner)
{
    if (combiner->held != NULL)
        osc__stripe_release(combiner->held);
}

/* Keeps the stripe that it holds if that is the right one. */
OSC__INLINE void osc__combiner_hold(osc__combiner *combiner, uintptr_t address)
{
    const osc__guard *guard = combiner->guard;

    if (combiner->has_given_up ||
        combiner->held == osc__stripe_of(guard->stripes, address - guard->base))
        return;
    osc__combiner_release(combiner);
    combiner->held = osc__guard_take(guard, address);
    combiner->has_given_up = combiner->held == NULL;
}

OSC__INLINE void osc__operands_move(osc__operands *operands, size_t rows, size_t bytes)
{
    operands->target.at = osc__step(operands->target.at + bytes, rows, operands->target.stride);
    operands->source.at = osc__step(operands->source.at + bytes, rows, operands->source.stride);
    operands->old.at = osc__step(operands->old.at + bytes, rows, operands->old.stride);
}

/* For old values that replace the source: they wait on the stack until it has been read. */
static inline void osc__exchange_row(const osc__combiner *combiner, osc__operands row, size_t width)
{
    char before[2048];
    const size_t most = osc__whole_elements(sizeof before, combiner->element_bytes);

    for (size_t bytes; width != 0; width -= bytes, osc__operands_move(&row, 0, bytes)) {
        bytes = osc__min(width, most);
        osc__move((uintptr_t)before, row.target.at, bytes);
        combiner->kernel(row.target, row.source, bytes, 1);
        osc__move(row.old.at, (uintptr_t)before, bytes);
    }
}

/* Combines rows that the caller has made safe to touch. */
OSC__INLINE void osc__combine_unguarded(osc__combiner *combiner, osc__operands rows, size_t width,
                                        size_t count)
{
    if (OSC__UNLIKELY(combiner->has_given_up))
        return;
    combiner->done += width * count;
    if (combiner->fetches) {
        if (rows.old.at == rows.source.at) {
            for (; count != 0; count--, osc__operands_move(&rows, 1, 0))
                osc__exchange_row(combiner, rows, width);
            return;
        }
        osc__copy_rows(rows.old, rows.target, width, count);
    }
    combiner->kernel(rows.target, rows.source, width, count);
}

/* Cuts a row wherever an element starts in a new granule. */
static inline void osc__combine_long_row(osc__combiner *combiner, osc__operands row, size_t width)
{
    const size_t each = combiner->element_bytes;

    for (size_t bytes; width != 0; width -= bytes, osc__operands_move(&row, 0, bytes)) {
        size_t room = OSC__GRANULE - (row.target.at - combiner->guard->base) % OSC__GRANULE;

        bytes = osc__min(width, osc__whole_elements(room + each - 1, each));
        osc__combiner_hold(combiner, row.target.at);
        osc__combine_unguarded(combiner, row, bytes, 1);
    }
}

/* How many of `count` rows, from the first, have all their elements in its granule. */
OSC__INLINE size_t osc__rows_in_granule(const osc__combiner *combiner, osc__rows target,
                                        size_t width, size_t count)
{
    size_t first = (target.at - combiner->guard->base) % OSC__GRANULE;
    size_t last = first + width - combiner->element_bytes;

    if (last >= OSC__GRANULE)
        return 0;
    if (count == 1 || target.stride == 0)
        return count;
    size_t room = target.stride > 0 ? OSC__GRANULE - 1 - last : first;
    size_t step = target.stride > 0 ? (size_t)target.stride : 0 - (size_t)target.stride;
    return osc__min(count, room / step + 1);
}

/* A pair or a complex number of 4 or 8 bytes, which no instruction combines. */
static inline void osc__atomic_by_kernel(const osc__combiner *combiner, osc__operands one)
{
    void *target = (void *)one.target.at;
    const size_t bytes = combiner->element_bytes;
    uint64_t before = osc__atomic_load_bits(target, bytes), after;

    do {
        osc__store_bits(&after, before, bytes);
        combiner->kernel(osc__one_row(&after), one.source, bytes, 1);
    } while (!osc__atomic_swap_bits(target, &before, osc__load_bits(&after, bytes), bytes));
    if (combiner->fetches)
        osc__store_bits((void *)one.old.at, before, bytes);
}

static inline void osc__combine_row_atomically(const osc__combiner *combiner, osc__operands row,
                                               size_t width)
{
    const unsigned element = combiner->element, op = combiner->op;
    const size_t each = combiner->element_bytes;
    const bool direct = op >= OSC_REPLACE || osc__reduces_inline(element, op);

    for (; width != 0; width -= each, osc__operands_move(&row, 0, each))
        if (direct)
            osc__atomic_one(element, op, (void *)row.target.at, (const void *)row.source.at,
                            combiner->fetches ? (void *)row.old.at : NULL);
        else
            osc__atomic_by_kernel(combiner, row);
}

/* Combines `count` rows of whole elements. */
OSC__ONE_COPY void osc__combine_rows(osc__combiner *combiner, osc__operands rows, size_t width,
                                     size_t count)
{
    for (size_t done; count != 0; count -= done, osc__operands_move(&rows, done, 0)) {
        done = 1;
        if (combiner->guard->stripes == NULL) {
            osc__combine_row_atomically(combiner, rows, width);
            combiner->done += width;
            continue;
        }
        size_t together = osc__rows_in_granule(combiner, rows.target, width, count);
        if (together == 0) {
            osc__combine_long_row(combiner, rows, width);
            continue;
        }
        osc__combiner_hold(combiner, rows.target.at);
        osc__combine_unguarded(combiner, rows, width, done = together);
    }
}

/* Combines an element that lies in several blocks of the target. It takes the stripe of the first;
 * CPU atomics cannot guard it. */
static inline void osc__combine_pieces(osc__combiner *combiner, osc__cursor *target,
                                       osc__operands one)
{
    struct {
        uintptr_t at;
        size_t bytes;
    } pieces[OSC__LARGEST_ELEMENT];
    char whole[OSC__LARGEST_ELEMENT];
    size_t count = 0;

    if (combiner->guard->stripes != NULL)
        osc__combiner_hold(combiner, target->at);
    for (size_t done = 0; done < combiner->element_bytes; done += pieces[count++].bytes) {
        osc__cursor_settle(target);
        pieces[count].bytes = osc__min(target->left, combiner->element_bytes - done);
        pieces[count].at = (uintptr_t)osc__cursor_pass(target, pieces[count].bytes);
        memcpy(whole + done, (const void *)pieces[count].at, pieces[count].bytes);
    }
    one.target = osc__one_row(whole);
    osc__combine_unguarded(combiner, one, combiner->element_bytes, 1);
    for (size_t i = 0, done = 0; i < count && combiner->op != OSC_NO_OP && !combiner->has_given_up;
         done += pieces[i++].bytes)
        memcpy((void *)pieces[i].at, whole + done, pieces[i].bytes);
}

/* Combines one element that is split in at least one of the buffers. */
static inline void osc__combine_split(osc__combiner *combiner, osc__cursor *target,
                                      osc__cursor *source, osc__cursor *old)
{
    const size_t bytes = combiner->element_bytes;
    char value[OSC__LARGEST_ELEMENT], before[OSC__LARGEST_ELEMENT];
    osc__operands one = {{0, 0}, {(uintptr_t)value, 0}, {(uintptr_t)before, 0}};

    if (combiner->op != OSC_NO_OP)
        osc__cursor_pack(source, value, bytes);
    if (target->left < bytes) {
        osc__combine_pieces(combiner, target, one);
    } else {
        one.target = osc__one_row(osc__cursor_pass(target, bytes));
        osc__combine_rows(combiner, one, bytes, 1);
    }
    if (combiner->fetches && !combiner->has_given_up)
        osc__cursor_unpack(old, before, bytes);
}

/* Combines the target's next entries while each is whole elements in one granule, and lies in the
 * current block of the other two cursors. Returns their size. */
static inline size_t osc__combine_entries(osc__combiner *combiner, osc__cursor *target,
                                          osc__cursor *source, osc__cursor *old, size_t bytes)
{
    osc__list_walk walk =
        osc__list_walk_open(target, osc__min(bytes, osc__min(source->left, old->left)));

    for (; osc__list_walk_peek(&walk); osc__list_walk_pass(&walk)) {
        osc__operands row = {{walk.at, 0}, {source->at + walk.done, 0}, {old->at + walk.done, 0}};

        if (osc__whole_elements(walk.bytes, combiner->element_bytes) != walk.bytes ||
            osc__rows_in_granule(combiner, row.target, walk.bytes, 1) == 0)
            break;
        osc__combiner_hold(combiner, walk.at);
        osc__combine_unguarded(combiner, row, walk.bytes, 1);
    }
    osc__cursor_pass(source, walk.done);
    osc__cursor_pass(old, walk.done);
    return osc__list_walk_close(&walk, target);
}

/* Combines the next `bytes` bytes, which are whole elements that `op` applies to, holding one
 * stripe at a time. `source` is ignored for OSC_NO_OP. `old` is NULL or gets the target's old
 * values; it may be another cursor over the same buffer and layout as `source`. Returns the bytes
 * combined, as do the functions below: fewer if the guard gave up, and the cursors have then gone
 * further than that. */
static inline size_t osc__combine(const osc__guard *guard, unsigned element, unsigned op,
                                  osc__cursor *target, osc__cursor *source, osc__cursor *old,
                                  size_t bytes)
{
    osc__combiner combiner = osc__combiner_open(guard, element, op, old != NULL);
    osc__cursor no_source, no_old; /* stand-ins keep the loop free of cases */

    if (op == OSC_NO_OP)
        osc__cursor_open_bytes(source = &no_source, NULL);
    if (old == NULL)
        osc__cursor_open_bytes(old = &no_old, NULL);
    while (bytes >= combiner.element_bytes && !combiner.has_given_up) {
        osc__cursor_settle(target);
        osc__cursor_settle(source);
        osc__cursor_settle(old);
        size_t width = osc__min(osc__min(target->left, source->left), osc__min(old->left, bytes));
        if (width < combiner.element_bytes) {
            osc__combine_split(&combiner, target, source, old);
            bytes -= combiner.element_bytes;
            continue;
        }
        width = osc__whole_elements(width, combiner.element_bytes);
        size_t count = osc__cursor_count_rows(target, width, bytes);
        count = osc__cursor_count_rows(old, width, osc__cursor_count_rows(source, width, count));
        count = osc__rows_within(bytes, width, count);
        osc__operands rows = {osc__cursor_pass_rows(target, width, count),
                              osc__cursor_pass_rows(source, width, count),
                              osc__cursor_pass_rows(old, width, count)};
        osc__combine_rows(&combiner, rows, width, count);
        bytes -= count * width;
        if (guard->stripes != NULL && osc__cursor_between_entries(target))
            bytes -= osc__combine_entries(&combiner, target, source, old, bytes);
    }
    osc__combiner_release(&combiner);
    return combiner.done;
}

static inline size_t osc__combine_block(const osc__guard *guard, unsigned element, unsigned op,
                                        void *target, const void *source, void *old, size_t bytes)
{
    osc__combiner combiner = osc__combiner_open(guard, element, op, old != NULL);
    osc__operands row = {osc__one_row(target), osc__one_row(source), osc__one_row(old)};

    if (bytes >= combiner.element_bytes)
        osc__combine_rows(&combiner, row, osc__whole_elements(bytes, combiner.element_bytes), 1);
    osc__combiner_release(&combiner);
    return combiner.done;
}

/* As osc__combine, for packed elements in plain memory. */
static inline size_t osc__combine_bytes(const osc__guard *guard, unsigned element, unsigned op,
                                        void *target, const void *source, void *old, size_t bytes)
{
    if (bytes != osc__element_bytes(element) || !osc__reduces_inline(element, op))
        return osc__combine_block(guard, element, op, target, source, old, bytes);
    if (guard->stripes == NULL) {
        osc__atomic_one(element, op, target, source, old);
        return bytes;
    }
    osc__stripe *stripe = osc__guard_take(guard, (uintptr_t)target);

    if (OSC__UNLIKELY(stripe == NULL))
        return 0;
    osc__reduce_one(element, op, target, source, old);
    osc__stripe_release(stripe);
    return bytes;
}

/* `bytes` is 1, 2, 4 or 8. `old` may be the same as an input. */
static inline size_t osc__compare_swap(const osc__guard *guard, void *target, const void *expected,
                                       const void *desired, void *old, size_t bytes)
{
    if (guard->stripes == NULL) {
        osc__atomic_compare_swap(target, expected, desired, old, bytes);
        return bytes;
    }
    osc__stripe *stripe = osc__guard_take(guard, (uintptr_t)target);
    if (OSC__UNLIKELY(stripe == NULL))
        return 0;
    uint64_t before = osc__load_bits(target, bytes);

    if (before == osc__load_bits(expected, bytes))
        osc__store_bits(target, osc__load_bits(desired, bytes), bytes);
    osc__stripe_release(stripe);
    osc__store_bits(old, before, bytes);
    return bytes;
}

#endif
