/* test/model/races.c: follows a program as it grows, to tell whether an operation would race. */
#include "test/model/races.h"

static footprint *footprint_of(source *from, const operation *op)
{
    const byte_map *map = &op->remote.map;
    const size_t record_bytes = record_size(&op->unit);
    footprint *print = KEEP(from, footprint, 1);

    print->op = op;
    print->low = (ptrdiff_t)op->offset + map->low;
    print->high = (ptrdiff_t)op->offset + map->high;
    print->touched = KEEP(from, uint8_t, (size_t)(map->high - map->low));
    for (size_t byte = 0, position = 0; byte < map->bytes; byte++) {
        position = position == record_bytes ? 1 : position + 1;
        print->touched[map->offsets[byte] - map->low] = (uint8_t)position;
    }
    print->known_to = is_direct(op) ? only(op->origin) : 0;
    print->open = true;
    print->announced = op->counter != NO_COUNTER;
    return print;
}

static bool happens_before(const history *past, const footprint *earlier, const operation *later)
{
    if (has(earlier->known_to, later->origin))
        return true;
    if (is_direct(later))
        return false;
    return (earlier->exposed && past->active) ||
           (earlier->ordered && earlier->op->origin == later->origin);
}

/* Whether two accumulates may share whole elements with nothing between them. */
static bool may_share_elements(const operation *a, const operation *b)
{
    if (!is_atomic(a) || !is_atomic(b) || a->unit.fields[0] != b->unit.fields[0])
        return false;
    return a->origin == b->origin || (!fetches(a) && !fetches(b) && a->op == b->op &&
                                      element_commutes(a->unit.fields[0], a->op));
}

static bool collide(const footprint *a, const footprint *b)
{
    if (!writes(a->op) && !writes(b->op))
        return false;
    const bool may_share = may_share_elements(a->op, b->op);
    const ptrdiff_t end = lesser(a->high, b->high);
    for (ptrdiff_t at = greater(a->low, b->low); at < end; at++) {
        const uint8_t in_a = a->touched[at - a->low], in_b = b->touched[at - b->low];
        if (in_a != 0 && in_b != 0 && !(may_share && in_a == in_b))
            return true;
    }
    return false;
}

bool history_admit(history *past, const operation *op)
{
    footprint *print = footprint_of(past->from, op);

    for (const footprint *earlier = past->newest; earlier != NULL; earlier = earlier->older)
        if (earlier->op->target == op->target && !happens_before(past, earlier, op) &&
            collide(earlier, print))
            return false;
    print->older = past->newest;
    past->newest = print;
    return true;
}

/* What a step tells about an operation of the same rank in the same epoch. */
static void note_at_origin(footprint *print, const step *taken)
{
    const bool read_is_done =
        !writes(print->op) &&
        (taken->kind == FLUSH_LOCAL || (taken->kind == AWAIT_REQUESTS && print->op->with_request));

    if (taken->kind == FLUSH || taken->kind == UNLOCK || read_is_done)
        print->known_to |= only(taken->rank);
    print->ordered |= taken->kind == ORDER;
    print->announced |= taken->kind == NOTIFY;
    print->open = taken->kind != UNLOCK;
}

/* What a step tells about an operation on the rank that takes it. */
static void note_at_target(footprint *print, const step *taken)
{
    const bool ends_exposure = taken->kind == FENCE || taken->kind == WAIT;

    if ((ends_exposure && print->open) || (taken->kind == AWAIT_COUNTER && print->announced))
        print->known_to |= only(taken->rank);
    if (ends_exposure)
        print->open = false;
    if (taken->kind == FENCE || taken->kind == POST)
        print->exposed = has(print->known_to, taken->rank);
}

void history_note(history *past, const step *taken)
{
    if (taken->kind == BARRIER)
        past->newest = NULL;
    if (taken->kind == FENCE || taken->kind == START || taken->kind == LOCK)
        past->active = taken->kind != LOCK;
    for (footprint *print = past->newest; print != NULL; print = print->older) {
        const operation *op = print->op;
        if (print->open && op->origin == taken->rank &&
            (taken->target == EVERY_RANK || taken->target == op->target))
            note_at_origin(print, taken);
        if (op->target == taken->rank)
            note_at_target(print, taken);
    }
}

bool history_has_pending_write(const history *past, int target)
{
    for (const footprint *print = past->newest; print != NULL; print = print->older)
        if (print->op->target == target && writes(print->op) && !has(print->known_to, target))
            return true;
    return false;
}
