/* test/model/generate_epochs.c: draws a window and a succession of epochs that cannot deadlock.
 *
 * A program is a row of phases, in each of which all ranks synchronise in one way. A step waits
 * only for steps above it in the list, or for a lock whose holder waits for no lower lock. */
#include "test/model/generator.h"

#include <string.h>

enum { DEFAULT_COUNTERS = 64, MOST_PHASES = 8, LONGEST_BURST = 300 };

typedef enum phase { FENCED = 1, POSTED = 2, READ_LOCKED = 4, CONTENDED = 8, CHECKED = 16 } phase;

static int random_rank(generator *g)
{
    return (int)below(g->from, (size_t)g->plan->ranks);
}

static rank_set everyone(const generator *g)
{
    return UINT32_MAX >> (MAX_RANKS - g->plan->ranks);
}

static rank_set random_set(generator *g)
{
    return one_in(g->from, 4) ? everyone(g) : (rank_set)test_random(&g->from->state) & everyone(g);
}

static int random_member(generator *g, rank_set set)
{
    for (;;) {
        const int rank = random_rank(g);
        if (has(set, rank))
            return rank;
    }
}

static int sometimes(generator *g, int flag)
{
    return one_in(g->from, 2) ? flag : 0;
}

static void emit_on_all(generator *g, step_kind kind)
{
    for (int rank = 0; rank < g->plan->ranks; rank++)
        emit(g, (step){.kind = kind, .rank = rank, .target = EVERY_RANK});
}

static void barrier(generator *g)
{
    emit_on_all(g, BARRIER);
    g->phases = 0;
}

/* ---- Inside an epoch ------------------------------------------------------------------------- */

/* Waits for every notice sent to `rank` so far, and then looks at the data they vouch for. */
static void await_notices(generator *g, int rank)
{
    const int counter = next_counter(g, rank);

    if (counter == NO_COUNTER || g->plan->parts[rank].notices[counter] == 0)
        return;
    emit(g, (step){.kind = AWAIT_COUNTER, .rank = rank, .target = rank, .counter = counter});
    g->counter[rank]++;
    for (footprint *print = g->past.newest; print != NULL; print = print->older) {
        if (print->op->target != rank || !print->announced)
            continue;
        print->announced = false;
        generate_load_after(g, print->op);
    }
}

static void synchronise_within_epoch(generator *g, int origin, int target)
{
    static const step_kind kinds[] = {FLUSH, FLUSH, FLUSH_LOCAL, ORDER, NOTIFY, AWAIT_REQUESTS};
    step next = {.kind = PICK(g->from, kinds), .rank = origin, .target = target};

    if (next.kind == NOTIFY) {
        next.counter = next_counter(g, target);
        if (next.counter == NO_COUNTER)
            return;
        g->plan->parts[target].notices[next.counter]++;
    } else if (next.kind == AWAIT_REQUESTS || (next.kind != ORDER && one_in(g->from, 3))) {
        next.target = EVERY_RANK;
    }
    emit(g, next);
}

/* A few calls of one origin on one of `targets`. */
static void visit(generator *g, int origin, rank_set targets)
{
    if (targets == 0)
        return;
    const int target = random_member(g, targets);
    const bool burst = one_in(g->from, 40);
    for (size_t left = 1 + below(g->from, burst ? LONGEST_BURST : 5); left > 0; left--) {
        generate_operation(g, origin, target, burst);
        if (!burst && one_in(g->from, 3))
            synchronise_within_epoch(g, origin, target);
    }
}

/* Fills an epoch that is open on all ranks at once. Half the time they gang up on one target. */
static void mingle(generator *g, const rank_set *targets)
{
    const rank_set focus = one_in(g->from, 2) ? only(random_rank(g)) : everyone(g);

    for (size_t left = below(g->from, 4 + 2 * (size_t)g->plan->ranks); left > 0; left--) {
        const int origin = random_rank(g);
        visit(g, origin, targets[origin] & focus);
        if (one_in(g->from, 3))
            await_notices(g, random_member(g, focus));
    }
}

/* ---- Active target --------------------------------------------------------------------------- */

/* The flags that `rank` can truthfully give to a fence or a post. */
static int exposure_flags(generator *g, int rank, bool opens_epoch)
{
    int mode = has(g->stored, rank) ? 0 : sometimes(g, OSC_MODE_NOSTORE);

    g->stored &= ~only(rank);
    g->read_only &= ~only(rank);
    if (opens_epoch && one_in(g->from, 6) && !history_has_pending_write(&g->past, rank)) {
        g->read_only |= only(rank);
        mode |= OSC_MODE_NOPUT;
    }
    return mode;
}

static void fence(generator *g, int common_mode, bool opens_epoch)
{
    for (int rank = 0; rank < g->plan->ranks; rank++) {
        const int mode = common_mode | exposure_flags(g, rank, opens_epoch);
        emit(g, (step){.kind = FENCE, .rank = rank, .target = EVERY_RANK, .mode = mode});
    }
}

static void fenced_phase(generator *g)
{
    rank_set targets[MAX_RANKS];

    for (int rank = 0; rank < g->plan->ranks; rank++)
        targets[rank] = everyone(g);
    fence(g, sometimes(g, OSC_MODE_NOPRECEDE), true);
    mingle(g, targets);
    while (one_in(g->from, 2)) {
        fence(g, 0, true);
        mingle(g, targets);
    }
    fence(g, sometimes(g, OSC_MODE_NOSUCCEED), false);
}

static void post(generator *g, int rank, const rank_set *targets, int mode)
{
    step next = {.kind = POST, .rank = rank, .target = EVERY_RANK};

    for (int origin = 0; origin < g->plan->ranks; origin++)
        next.group |= has(targets[origin], rank) ? only(origin) : 0;
    next.mode = mode | exposure_flags(g, rank, true);
    emit(g, next);
}

static void posted_phase(generator *g)
{
    const int mode = one_in(g->from, 5) ? OSC_MODE_NOCHECK : 0;
    rank_set targets[MAX_RANKS] = {0};

    for (int rank = 0; rank < g->plan->ranks; rank++)
        targets[rank] = random_set(g);
    for (int rank = 0; rank < g->plan->ranks; rank++)
        post(g, rank, targets, mode);
    if (mode == OSC_MODE_NOCHECK)
        emit_on_all(g, BARRIER);
    for (int rank = 0; rank < g->plan->ranks; rank++)
        emit(g, (step){.kind = START,
                       .rank = rank,
                       .target = EVERY_RANK,
                       .mode = mode,
                       .group = targets[rank]});
    mingle(g, targets);
    emit_on_all(g, COMPLETE);
    emit_on_all(g, WAIT);
    g->read_only = 0;
}

/* ---- Passive target -------------------------------------------------------------------------- */

typedef struct held_locks {
    rank_set targets;
    bool all; /* by osc_lock_all */
} held_locks;

/* Locks are taken in ascending order. With no writers about, OSC_MODE_NOCHECK is true. */
static held_locks take_locks(generator *g, int origin, bool writers)
{
    step next = {.kind = LOCK, .rank = origin, .target = EVERY_RANK, .lock = OSC_LOCK_SHARED};

    next.mode = writers ? 0 : sometimes(g, OSC_MODE_NOCHECK);
    if (one_in(g->from, writers ? 5 : 2)) {
        emit(g, next);
        return (held_locks){everyone(g), true};
    }
    const rank_set targets = one_in(g->from, 2) ? only(random_rank(g)) : random_set(g);
    for (next.target = 0; next.target < g->plan->ranks; next.target++) {
        next.lock = writers && !one_in(g->from, 3) ? OSC_LOCK_EXCLUSIVE : OSC_LOCK_SHARED;
        if (has(targets, next.target))
            emit(g, next);
    }
    return (held_locks){targets, false};
}

static void release_locks(generator *g, int origin, held_locks held)
{
    if (held.all) {
        emit(g, (step){.kind = UNLOCK, .rank = origin, .target = EVERY_RANK});
        return;
    }
    while (held.targets != 0) {
        const int target = random_member(g, held.targets);
        emit(g, (step){.kind = UNLOCK, .rank = origin, .target = target});
        held.targets &= ~only(target);
        if (one_in(g->from, 4))
            visit(g, origin, held.targets);
    }
}

/* No lock is exclusive, so a rank may wait for a notice while it holds one. */
static void read_locked_phase(generator *g)
{
    held_locks held[MAX_RANKS];
    rank_set targets[MAX_RANKS];

    for (int rank = 0; rank < g->plan->ranks; rank++) {
        held[rank] = take_locks(g, rank, false);
        targets[rank] = held[rank].targets;
    }
    mingle(g, targets);
    for (int rank = 0; rank < g->plan->ranks; rank++)
        release_locks(g, rank, held[rank]);
}

/* Ranks compete for locks, and wait for notices only when they hold none. */
static void contended_phase(generator *g)
{
    for (size_t left = 1 + below(g->from, 2 * (size_t)g->plan->ranks + 2); left > 0; left--) {
        const int origin = random_rank(g);
        const held_locks held = take_locks(g, origin, true);
        for (size_t visits = below(g->from, 3); visits > 0; visits--)
            visit(g, origin, held.targets);
        release_locks(g, origin, held);
        if (one_in(g->from, 2))
            await_notices(g, random_rank(g));
    }
}

/* ---- The whole program ----------------------------------------------------------------------- */

static void check_parts(generator *g)
{
    for (int rank = 0; rank < g->plan->ranks; rank++)
        generate_load_of_part(g, rank);
    g->phases |= CHECKED;
}

static void between_phases(generator *g)
{
    if (one_in(g->from, 4))
        barrier(g);
    if (one_in(g->from, 4))
        check_parts(g);
    if (one_in(g->from, 3))
        generate_store(g, random_rank(g));
}

static void random_phase(generator *g)
{
    /* A window may not be posted and locked at once, a writer would block the readers' notices,
     * and a lock does not wait for its target to finish checking. */
    static const struct {
        phase kind;
        void (*generate)(generator *);
        unsigned needs_barrier_after;
    } phases[] = {
        {FENCED, fenced_phase, 0},
        {POSTED, posted_phase, READ_LOCKED | CONTENDED},
        {READ_LOCKED, read_locked_phase, POSTED | CONTENDED | CHECKED},
        {CONTENDED, contended_phase, POSTED | READ_LOCKED | CHECKED},
    };
    const size_t chosen = below(g->from, g->plan->parts[0].options.no_locks ? 2 : LENGTH(phases));

    if ((g->phases & phases[chosen].needs_barrier_after) != 0)
        barrier(g);
    g->phases |= phases[chosen].kind;
    phases[chosen].generate(g);
}

static void choose_origin_options(generator *g, osc_win_options *options, bool mappable)
{
    static const osc_use uses[] = {OSC_AUTO, OSC_NEVER, OSC_ALWAYS};
    static const size_t eager_limits[] = {0, 0, 1, 64, 1000, 20000, 100000};

    options->use_mapping = uses[below(g->from, mappable && g->plan->kind == ALLOCATED ? 3 : 2)];
    options->use_rdma = uses[below(g->from, 2)];
    options->coalesce = PICK(g->from, uses);
    options->eager_limit = PICK(g->from, eager_limits);
}

static void choose_part(generator *g, int rank)
{
    static const size_t largest[] = {0, 100, 3000, 3000, 20000, 20000, 80000, 300000};
    static const size_t units[] = {1, 1, 2, 3, 4, 8, 8, 24};
    part *mine = &g->plan->parts[rank];
    const size_t limit = PICK(g->from, largest);

    mine->bytes = limit - below(g->from, limit / 2 + 1);
    mine->unit = g->plan->kind == DYNAMIC ? 1 : PICK(g->from, units);
    if (mine->options.hardware_atomics) /* every part must start aligned */
        mine->bytes -= mine->bytes % sizeof(uint64_t);
    else if (one_in(g->from, 3))
        mine->skew = below(g->from, 16);

    cell *initial = KEEP(g->from, cell, mine->bytes);
    for (size_t i = 0; i < mine->bytes; i++)
        initial[i] = (cell)below(g->from, 256);
    mine->initial = initial;
    g->memory[rank] = memcpy(KEEP(g->from, cell, mine->bytes), initial, mine->bytes * sizeof(cell));
}

static void choose_window(generator *g, closeness ranks_are)
{
    static const window_kind kinds[] = {ALLOCATED, ALLOCATED,       ALLOCATED, SHARED,
                                        CREATED,   OVER_OSC_MEMORY, DYNAMIC};
    const bool mixed_options = one_in(g->from, 2);
    osc_win_options common = {0};

    do
        g->plan->kind = PICK(g->from, kinds);
    while (g->plan->kind == SHARED && ranks_are == ON_SEVERAL_HOSTS);
    common.hardware_atomics = one_in(g->from, 5);
    common.no_locks = one_in(g->from, 10);
    common.notify_counters = one_in(g->from, 4) ? (int)between(g->from, 1, MAX_COUNTERS) : 0;
    g->plan->counters = common.notify_counters != 0 ? common.notify_counters : DEFAULT_COUNTERS;
    for (int rank = 0; rank < g->plan->ranks; rank++) {
        g->plan->parts[rank].options = common;
        if (mixed_options)
            choose_origin_options(g, &g->plan->parts[rank].options, ranks_are == MAPPABLE);
        choose_part(g, rank);
    }
}

const program *program_generate(source *from, int ranks, closeness ranks_are)
{
    generator g = {.from = from, .plan = KEEP(from, program, 1), .past = {.from = from}};

    ASSERT(ranks <= MAX_RANKS);
    g.plan->ranks = ranks;
    g.end = &g.plan->steps;
    g.stored = everyone(&g);
    choose_window(&g, ranks_are);
    barrier(&g); /* after the ranks have filled their parts */
    for (size_t left = 1 + below(from, MOST_PHASES); left > 0; left--) {
        random_phase(&g);
        between_phases(&g);
    }
    emit_on_all(&g, AWAIT_REQUESTS);
    barrier(&g);
    check_parts(&g);
    return g.plan;
}
