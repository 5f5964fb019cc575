/* test/model/generate_operations.c: draws random operations, and keeps those that do not race. */
#include "test/model/generator.h"
#include "test/model/serial.h"

enum {
    ATTEMPTS = 3,
    MOST_HARDWARE_ATOMICS = 300 /* in one operation: each may be a round trip */
};

void emit(generator *g, step next)
{
    step *kept = KEEP(g->from, step, 1);

    *kept = next;
    kept->style = below(g->from, 1000);
    *g->end = kept;
    g->end = &kept->next;
    g->plan->step_count++;
    if (kept->kind != OPERATE)
        history_note(&g->past, kept);
}

int next_counter(const generator *g, int target)
{
    return g->counter[target] < g->plan->counters ? g->counter[target] : NO_COUNTER;
}

static bool commit(generator *g, const operation *draft)
{
    operation *op = KEEP(g->from, operation, 1);

    *op = *draft;
    if (!history_admit(&g->past, op))
        return false;
    serial_apply(g->from, g->memory[op->target], op);
    emit(g, (step){.kind = OPERATE, .rank = op->origin, .target = op->target, .operation = op});
    if (op->counter != NO_COUNTER)
        g->plan->parts[op->target].notices[op->counter]++;
    if (!is_direct(op))
        g->recent[op->target][below(g->from, REMEMBERED)] = op;
    return true;
}

/* ---- The target's side ----------------------------------------------------------------------- */

static bool needs_hardware_atomics(const generator *g, const operation *op)
{
    return is_atomic(op) && g->plan->parts[0].options.hardware_atomics;
}

static bool is_single(action what)
{
    return what == FETCH_AND_OP || what == COMPARE_AND_SWAP;
}

/* Mostly small, or else close to a size at which the library changes its method. */
static size_t random_bytes(generator *g, int origin, bool tiny)
{
    const size_t eager_limit = g->plan->parts[origin].options.eager_limit;
    const size_t thresholds[] = {256,   4096,  8192,  16384, eager_limit, eager_limit,
                                 16384, 32768, 64000, 65536, 128000};

    if (tiny || one_in(g->from, 2))
        return one_in(g->from, 20) ? 0 : 1 + below(g->from, 64);
    if (!one_in(g->from, 3))
        return 1 + below(g->from, 2048);
    const ptrdiff_t reach = one_in(g->from, 2) ? 1 : 100;
    const ptrdiff_t threshold = (ptrdiff_t)PICK(g->from, thresholds);
    return (size_t)greater(1, threshold + between(g->from, -reach, reach));
}

static const element *random_element(generator *g, const operation *op)
{
    for (;;) {
        const element *type = element_random(g->from);
        if ((!needs_hardware_atomics(g, op) || element_is_hardware_atomic(type)) &&
            (op->action != COMPARE_AND_SWAP || type->swappable))
            return type;
    }
}

static record random_record(generator *g, const operation *op)
{
    record unit = {{element_byte()}, 1, 1};

    if (!op->typed && !is_atomic(op))
        return unit;
    if (!is_atomic(op) && one_in(g->from, 4))
        unit.field_count = 1 + below(g->from, MAX_FIELDS);
    for (size_t i = 0; i < unit.field_count; i++)
        unit.fields[i] = random_element(g, op);
    if (needs_hardware_atomics(g, op) || !one_in(g->from, 3))
        unit.grain = (ptrdiff_t)element_alignment(unit.fields[0]);
    return unit;
}

/* A destination sometimes has room for more than arrives. */
static layout random_side(generator *g, const operation *op, bool is_destination)
{
    if (!op->typed)
        return layout_plain(g->from, op->unit.fields[0], op->records);
    const size_t spare = is_destination && one_in(g->from, 8) ? 1 + below(g->from, 4) : 0;
    return layout_random(g->from, &op->unit, op->records + spare);
}

/* Chooses a displacement at which the data fits, often against one end of the window. */
static bool place(generator *g, operation *op)
{
    const part *target = &g->plan->parts[op->target];
    const ptrdiff_t room = (ptrdiff_t)target->bytes - op->remote.map.high;
    ptrdiff_t pitch = (ptrdiff_t)target->unit;

    while (pitch % op->unit.grain != 0)
        pitch += (ptrdiff_t)target->unit;
    const ptrdiff_t first = round_up(greater(0, -op->remote.map.low), pitch) / pitch;
    const ptrdiff_t last = room / pitch;
    if (room < 0 || first > last)
        return false;
    const ptrdiff_t choices[] = {first, last, between(g->from, first, last)};
    op->offset = (size_t)(pitch * (one_in(g->from, 3) ? PICK(g->from, choices) : choices[2]));
    op->disp = op->offset / target->unit;
    return true;
}

static bool aim_anywhere(generator *g, operation *op, bool tiny)
{
    const size_t window = g->plan->parts[op->target].bytes;
    size_t bytes = random_bytes(g, op->origin, tiny);

    if (bytes > window)
        bytes = below(g->from, window / 4 + 1);
    op->unit = random_record(g, op);
    op->records = (bytes + record_size(&op->unit) - 1) / record_size(&op->unit);
    if (needs_hardware_atomics(g, op))
        op->records %= MOST_HARDWARE_ATOMICS;
    if (is_single(op->action))
        op->records = 1;
    op->remote = random_side(g, op, !fetches(op));
    op->op = is_atomic(op) ? element_random_op(g->from, op->unit.fields[0]) : OSC_REPLACE;
    return place(g, op);
}

/* Returns to the place of a recent operation, which is what puts order and atomicity to the test.
 * Fails when that place does not suit this kind of operation. */
static bool aim_again(generator *g, operation *op, const operation *earlier)
{
    const element *type = earlier->unit.fields[0];
    const bool plain = earlier->remote.type->constructor == PREDEFINED;

    if (is_atomic(op) && !is_atomic(earlier))
        return false;
    op->unit = earlier->unit;
    op->remote = earlier->remote;
    op->records = earlier->remote.map.bytes / record_size(&op->unit);
    op->disp = earlier->disp;
    op->offset = earlier->offset;
    op->typed |= !plain || (!is_atomic(op) && type != element_byte());
    if (!is_atomic(op))
        op->op = OSC_REPLACE;
    else if (op->origin != earlier->origin && writes(earlier))
        op->op = earlier->op;
    else
        op->op = element_random_op(g->from, type);
    if (op->action == COMPARE_AND_SWAP && !type->swappable)
        return false;
    return !is_single(op->action) || (plain && op->records == 1);
}

/* ---- The origin's side ----------------------------------------------------------------------- */

static const cell *random_values(generator *g, const operation *op)
{
    cell *values = KEEP(g->from, cell, op->bytes);

    if (is_atomic(op))
        for (size_t at = 0; at < op->bytes; at += record_size(&op->unit))
            element_random_value(g->from, op->unit.fields[0], values + at);
    else
        for (size_t at = 0; at < op->bytes; at++)
            values[at] = (cell)below(g->from, 256);
    return values;
}

static void choose_local_side(generator *g, operation *op)
{
    if (writes(op)) {
        op->from = random_side(g, op, false);
        op->operand = random_values(g, op);
    }
    if (fetches(op))
        op->result = random_side(g, op, true);
    if (op->action == COMPARE_AND_SWAP)
        op->comparand = one_in(g->from, 2) ? serial_peek(g->from, g->memory[op->target], op)
                                           : random_values(g, op);
    op->skew = op->unit.grain == 1 ? below(g->from, 16) : 0;
    op->absolute = op->typed && one_in(g->from, 10);
    op->frees_early = !one_in(g->from, 3);
    /* MPI allows requests only under a lock. */
    op->with_request = op->typed && !g->past.active && one_in(g->from, 2);
    if ((op->typed || op->action == PUT) && one_in(g->from, 5))
        op->counter = next_counter(g, op->target);
}

/* Most bytes are no fit input for arithmetic on bools or floating point, so they are replaced by an
 * accumulate that `op` must then not overtake. */
static bool make_exact(generator *g, const operation *op)
{
    operation replace = *op;

    if (serial_is_exact(g->from, g->memory[op->target], op))
        return true;
    replace.action = ACCUMULATE;
    replace.op = OSC_REPLACE;
    choose_local_side(g, &replace);
    return commit(g, &replace);
}

static bool try_operation(generator *g, int origin, int target, bool tiny)
{
    static const action actions[] = {PUT,
                                     PUT,
                                     PUT,
                                     GET,
                                     GET,
                                     ACCUMULATE,
                                     ACCUMULATE,
                                     ACCUMULATE,
                                     GET_ACCUMULATE,
                                     GET_ACCUMULATE,
                                     FETCH_AND_OP,
                                     COMPARE_AND_SWAP};
    operation op = {.origin = origin, .target = target, .counter = NO_COUNTER};
    const operation *earlier = PICK(g->from, g->recent[target]);
    const bool again = earlier != NULL && !tiny && one_in(g->from, 2);

    op.action = again && one_in(g->from, 2) ? earlier->action : PICK(g->from, actions);
    op.typed = !is_single(op.action) && one_in(g->from, tiny ? 8 : 2);
    if (!(again ? aim_again(g, &op, earlier) : aim_anywhere(g, &op, tiny)))
        return false;
    op.bytes = op.records * record_size(&op.unit);
    if (op.action == COMPARE_AND_SWAP)
        op.op = OSC_REPLACE;
    else if (op.action == GET || (fetches(&op) && one_in(g->from, 4)))
        op.op = OSC_NO_OP;
    if ((writes(&op) && has(g->read_only, target)) || !make_exact(g, &op))
        return false;
    choose_local_side(g, &op);
    return commit(g, &op);
}

void generate_operation(generator *g, int origin, int target, bool tiny)
{
    for (int attempt = 0; attempt < ATTEMPTS; attempt++)
        if (try_operation(g, origin, target, tiny))
            return;
}

/* ---- Direct accesses ------------------------------------------------------------------------- */

static operation direct(action what, int rank, size_t offset, layout where)
{
    return (operation){.action = what,
                       .origin = rank,
                       .target = rank,
                       .offset = offset,
                       .unit = {{element_byte()}, 1, 1},
                       .op = what == STORE ? OSC_REPLACE : OSC_NO_OP,
                       .remote = where,
                       .bytes = where.map.bytes,
                       .counter = NO_COUNTER};
}

void generate_store(generator *g, int rank)
{
    const size_t window = g->plan->parts[rank].bytes, bytes = below(g->from, window / 8 + 1);
    const size_t offset = below(g->from, window - bytes + 1);
    operation op = direct(STORE, rank, offset, layout_plain(g->from, element_byte(), bytes));

    op.operand = random_values(g, &op);
    if (commit(g, &op))
        g->stored |= only(rank);
}

void generate_load_of_part(generator *g, int rank)
{
    const layout whole = layout_plain(g->from, element_byte(), g->plan->parts[rank].bytes);
    const operation op = direct(LOAD, rank, 0, whole);

    commit(g, &op);
}

void generate_load_after(generator *g, const operation *earlier)
{
    const operation op = direct(LOAD, earlier->target, earlier->offset, earlier->remote);

    commit(g, &op);
}
