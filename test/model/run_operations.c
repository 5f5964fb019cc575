/* test/model/run_operations.c: issues a program's operations, and checks their buffers. */
#include "test/model/runner.h"

#include <string.h>

enum { SCRIBBLE = 0x5a };

typedef struct buffer {
    uint8_t *block, *expected; /* the data with its gaps and guards, now and at the end */
    bool *unknown;
    size_t bytes;
    ptrdiff_t start; /* where in the block the type's offset 0 would be */
    osc_local_buffer local;
} buffer;

struct transfer {
    const step *step; /* NULL once finished */
    buffer from, comparand, result;
    osc_remote_buffer remote;
};

/* ---- Types ----------------------------------------------------------------------------------- */

static osc_status construct(const datatype *t, const osc_type *inner, osc_type *made)
{
    switch (t->constructor) {
    case CONTIGUOUS:
        return osc_type_contiguous(t->count, *inner, made);
    case VECTOR:
        return osc_type_vector(t->count, t->length, t->stride, *inner, made);
    case HVECTOR:
        return osc_type_hvector(t->count, t->length, t->stride, *inner, made);
    case INDEXED:
        return osc_type_indexed(t->count, t->lengths, t->offsets, *inner, made);
    case HINDEXED:
        return osc_type_hindexed(t->count, t->lengths, t->offsets, *inner, made);
    case STRUCT:
        return osc_type_struct(t->count, t->lengths, t->offsets, inner, made);
    case SUBARRAY:
        return osc_type_subarray(t->count, t->sizes, t->subsizes, t->starts, t->order, *inner,
                                 made);
    default:
        return osc_type_resized(*inner, t->lower_bound, t->extent, made);
    }
}

/* Inner types are freed while the outer one still uses them. */
static osc_type make_type(runner *run, const datatype *type)
{
    const size_t count = type->constructor == STRUCT ? type->count : 1;
    osc_type inner[MAX_MEMBERS], made;

    if (type->constructor == PREDEFINED)
        return type->element->type;
    for (size_t i = 0; i < count; i++)
        inner[i] = make_type(run, datatype_member(type, i));
    CALL(run, construct(type, inner, &made));
    for (size_t i = 0; i < count; i++)
        osc_type_free(inner[i]);
    EXPECT(run, osc_type_size(made) == type->map.bytes, "a type has %zu bytes, not %zu",
           osc_type_size(made), type->map.bytes);
    return made;
}

static osc_type make_layout_type(runner *run, const layout *side)
{
    const datatype *type = side->type;
    const osc_type made = make_type(run, type);
    const ptrdiff_t lower_bound = osc_type_lower_bound(made), extent = osc_type_extent(made);

    EXPECT(run,
           type->map.bytes == 0 || (lower_bound == type->lower_bound && extent == type->extent),
           "a type has lower bound %td and extent %td, not %td and %td", lower_bound, extent,
           type->lower_bound, type->extent);
    return made;
}

static void free_types(transfer *t)
{
    osc_type *types[] = {&t->remote.type, &t->from.local.type, &t->comparand.local.type,
                         &t->result.local.type};

    for (size_t i = 0; i < LENGTH(types); i++) {
        osc_type_free(*types[i]);
        *types[i] = NULL;
    }
}

/* ---- Buffers --------------------------------------------------------------------------------- */

static osc_local_buffer with_absolute_address(runner *run, osc_local_buffer relative)
{
    const ptrdiff_t address = (ptrdiff_t)(uintptr_t)relative.base;
    osc_type absolute;

    CALL(run, osc_type_hindexed(1, &relative.count, &address, relative.type, &absolute));
    osc_type_free(relative.type);
    return osc_local(NULL, 1, absolute);
}

/* A buffer that must hold `values` when the operation is over, and for now holds filler. */
static buffer open_buffer(runner *run, const operation *op, const layout *side, const cell *values)
{
    buffer b = {.start = GUARD_BYTES + (ptrdiff_t)op->skew - side->map.low};

    b.bytes = (size_t)(b.start + side->map.high + GUARD_BYTES);
    b.block = malloc(b.bytes);
    b.expected = malloc(b.bytes);
    b.unknown = calloc(b.bytes, sizeof *b.unknown);
    ASSERT(b.block != NULL && b.expected != NULL && b.unknown != NULL);
    memset(b.block, FILLER, b.bytes);
    memset(b.expected, FILLER, b.bytes);
    for (size_t i = 0; i < op->bytes; i++) {
        b.expected[b.start + side->map.offsets[i]] = (uint8_t)values[i];
        b.unknown[b.start + side->map.offsets[i]] = values[i] == UNKNOWN;
    }
    /* The base may lie outside the block. */
    b.local = osc_local((void *)((uintptr_t)b.block + (uintptr_t)b.start), side->count,
                        make_layout_type(run, side));
    if (op->absolute)
        b.local = with_absolute_address(run, b.local);
    return b;
}

static buffer open_input(runner *run, const operation *op, const cell *values)
{
    const buffer b = open_buffer(run, op, &op->from, values);

    memcpy(b.block, b.expected, b.bytes);
    return b;
}

static void close_buffer(runner *run, buffer *b, const char *role)
{
    volatile uint8_t *block = b->block;

    for (size_t i = 0; i < b->bytes; i++) {
        EXPECT(run, b->unknown[i] || block[i] == b->expected[i],
               "byte %td of the %s is 0x%02x, not 0x%02x", (ptrdiff_t)i - b->start, role, block[i],
               b->expected[i]);
        block[i] = SCRIBBLE; /* shows at the target, should the library still be reading */
    }
    free(b->block);
    free(b->expected);
    free(b->unknown);
}

/* ---- Issuing --------------------------------------------------------------------------------- */

static osc_status issue_typed(osc_win *win, const operation *op, const transfer *t,
                              osc_request **request)
{
    const osc_remote_buffer remote =
        op->counter == NO_COUNTER ? t->remote : osc_notifying(t->remote, op->counter);

    switch (op->action) {
    case PUT:
        return osc_put_typed(win, remote, t->from.local, request);
    case GET:
        return osc_get_typed(win, remote, t->result.local, request);
    case ACCUMULATE:
        return osc_accumulate_typed(win, remote, t->from.local, op->op, request);
    default:
        return osc_get_accumulate_typed(win, remote, t->from.local, t->result.local, op->op,
                                        request);
    }
}

static osc_status issue_plain(osc_win *win, const operation *op, const transfer *t)
{
    const osc_remote_buffer to = t->remote;
    void *from = t->from.local.base, *result = t->result.local.base;

    switch (op->action) {
    case PUT:
        return op->counter == NO_COUNTER
                   ? osc_put(win, to.rank, to.disp, from, op->bytes)
                   : osc_put_notify(win, to.rank, to.disp, from, op->bytes, op->counter);
    case GET:
        return osc_get(win, to.rank, to.disp, result, op->bytes);
    case ACCUMULATE:
        return osc_accumulate(win, to.rank, to.disp, from, to.count, to.type, op->op);
    case GET_ACCUMULATE:
        return osc_get_accumulate(win, to.rank, to.disp, from, result, to.count, to.type, op->op);
    case FETCH_AND_OP:
        return osc_fetch_and_op(win, to.rank, to.disp, from, result, to.type, op->op);
    default:
        return osc_compare_and_swap(win, to.rank, to.disp, t->comparand.local.base, from, result,
                                    to.type);
    }
}

static void issue(runner *run, const step *taken)
{
    const operation *op = taken->operation;
    osc_request **request = op->with_request ? &run->requests[run->issued] : NULL;
    transfer *t = &run->transfers[run->issued++];

    t->step = taken;
    t->remote = osc_remote(op->target, run->addresses[op->target] + op->disp, op->remote.count,
                           make_layout_type(run, &op->remote));
    if (writes(op))
        t->from = open_input(run, op, op->operand);
    if (op->action == COMPARE_AND_SWAP)
        t->comparand = open_input(run, op, op->comparand);
    if (fetches(op))
        t->result = open_buffer(run, op, &op->result, op->fetched);
    CALL(run, op->typed ? issue_typed(run->win, op, t, request) : issue_plain(run->win, op, t));
    if (op->frees_early)
        free_types(t);
}

static void load(runner *run, const operation *op)
{
    for (size_t i = 0; i < op->bytes; i++) {
        const ptrdiff_t at = (ptrdiff_t)op->offset + op->remote.map.offsets[i];
        const uint8_t found = run->memory[at];
        EXPECT(run, op->fetched[i] == UNKNOWN || op->fetched[i] == found,
               "byte %td of the window is 0x%02x, not 0x%02x", at, found, op->fetched[i]);
    }
}

static void store(runner *run, const operation *op)
{
    for (size_t i = 0; i < op->bytes; i++)
        run->memory[op->offset + i] = (uint8_t)op->operand[i];
    CALL(run, osc_sync(run->win));
}

void run_operation(runner *run, const step *taken)
{
    if (taken->operation->action == LOAD)
        load(run, taken->operation);
    else if (taken->operation->action == STORE)
        store(run, taken->operation);
    else
        issue(run, taken);
}

/* ---- Finishing ------------------------------------------------------------------------------- */

static void finish(runner *run, transfer *t)
{
    const step *completing = run->current;

    if (t->step == NULL)
        return;
    run->current = t->step; /* a failure points at the operation */
    close_buffer(run, &t->from, "source");
    close_buffer(run, &t->comparand, "expected value");
    close_buffer(run, &t->result, "result");
    free_types(t);
    t->step = NULL;
    run->current = completing;
}

void finish_transfers(runner *run, int target)
{
    for (size_t i = 0; i < run->issued; i++)
        if (target == EVERY_RANK || target == run->transfers[i].remote.rank)
            finish(run, &run->transfers[i]);
}

static void finish_request(runner *run, size_t index)
{
    transfer *t = &run->transfers[index];

    EXPECT(run, run->requests[index] == NULL, "a completed request is not NULL");
    if (t->step != NULL && t->step->operation->with_request)
        finish(run, t);
}

static void await_requests_as_they_come(runner *run)
{
    for (;;) {
        size_t index;
        CALL(run, osc_request_wait_any(run->requests, run->issued, &index));
        if (index == run->issued)
            return;
        finish_request(run, index);
    }
}

void await_requests(runner *run, size_t style)
{
    enum { ALL, ANY, EACH, POLLING, STYLES };

    if (style % STYLES == ALL)
        CALL(run, osc_request_wait_all(run->requests, run->issued));
    if (style % STYLES == ANY)
        await_requests_as_they_come(run);
    for (size_t i = run->issued; i-- > 0;) {
        if (style % STYLES == EACH)
            CALL(run, osc_request_wait(&run->requests[i]));
        for (bool done = style % STYLES != POLLING; !done;)
            CALL(run, osc_request_test(&run->requests[i], &done));
        finish_request(run, i);
    }
}

void open_transfers(runner *run)
{
    run->transfers = calloc(run->plan->step_count, sizeof(transfer));
    run->requests = calloc(run->plan->step_count, sizeof(osc_request *));
    ASSERT(run->transfers != NULL && run->requests != NULL);
}

void close_transfers(runner *run)
{
    for (size_t i = 0; i < run->issued; i++)
        EXPECT(run, run->transfers[i].step == NULL, "the program left an operation unfinished");
    free(run->transfers);
    free(run->requests);
}
