/* test/model/program.h: a generated program, as one list of the steps of all ranks.
 *
 * Each rank takes its own steps in order. The program has no race, so however the ranks interleave,
 * the outcome is that of running the list from top to bottom. */
#ifndef TEST_MODEL_PROGRAM_H
#define TEST_MODEL_PROGRAM_H

#include "test/model/datatype.h"

#include <stdio.h>

enum { MAX_RANKS = 32, MAX_COUNTERS = 100, EVERY_RANK = -1, NO_COUNTER = -1 };

typedef uint32_t rank_set;

typedef enum window_kind { ALLOCATED, SHARED, CREATED, OVER_OSC_MEMORY, DYNAMIC } window_kind;

/* One rank's part of the window. */
typedef struct part {
    size_t bytes, unit;
    size_t skew; /* misaligns memory that the program supplies */
    osc_win_options options;
    const cell *initial;
    uint64_t notices[MAX_COUNTERS]; /* where its counters end */
} part;

typedef enum action {
    PUT,
    GET,
    ACCUMULATE,
    GET_ACCUMULATE,
    FETCH_AND_OP,
    COMPARE_AND_SWAP,
    LOAD, /* these two are a rank's direct accesses to its own part */
    STORE
} action;

typedef struct operation {
    action action;
    int origin, target;
    size_t disp, offset; /* the same place, in the target's units and in bytes */
    record unit;
    size_t records;
    osc_op op; /* OSC_REPLACE for whatever overwrites, OSC_NO_OP for whatever only reads */
    layout remote, from, result;
    size_t bytes;                              /* how many move */
    const cell *operand, *comparand, *fetched; /* packed; the model supplies the last */
    int counter;
    size_t skew; /* misaligns the local buffers */
    bool typed, with_request;
    bool absolute;    /* local buffers are NULL, and their types hold addresses */
    bool frees_early; /* types are freed as soon as the call returns */
} operation;

typedef enum step_kind {
    OPERATE,
    BARRIER,
    FENCE,
    POST,
    START,
    COMPLETE,
    WAIT,
    LOCK,
    UNLOCK,
    FLUSH,
    FLUSH_LOCAL,
    ORDER,
    NOTIFY,
    AWAIT_COUNTER,
    AWAIT_REQUESTS
} step_kind;

typedef struct step {
    struct step *next;
    step_kind kind;
    int rank;
    int target; /* EVERY_RANK selects the _all form of a call */
    int mode;
    osc_lock_kind lock;
    rank_set group;
    int counter;
    size_t style; /* chooses among calls that have the same effect */
    const operation *operation;
} step;

typedef struct program {
    int ranks, counters;
    window_kind kind;
    part parts[MAX_RANKS];
    step *steps;
    size_t step_count;
} program;

static inline rank_set only(int rank)
{
    return (rank_set)1 << rank;
}

static inline bool has(rank_set set, int rank)
{
    return (set & only(rank)) != 0;
}

static inline bool writes(const operation *op)
{
    return op->op != OSC_NO_OP;
}

static inline bool fetches(const operation *op)
{
    return op->action != PUT && op->action != ACCUMULATE && op->action != STORE;
}

static inline bool is_atomic(const operation *op)
{
    return op->action >= ACCUMULATE && op->action <= COMPARE_AND_SWAP;
}

static inline bool is_direct(const operation *op)
{
    return op->action == LOAD || op->action == STORE;
}

typedef enum closeness { MAPPABLE, ON_ONE_HOST, ON_SEVERAL_HOSTS } closeness;

/* The program lives in the memory of `from`. */
const program *program_generate(source *from, int ranks, closeness ranks_are);

/* Collective. On a wrong byte or status it prints the program and fails the test. */
void program_run(const program *plan, osc_team *team);

/* Prints every step, and points at `marked`. */
void program_print(FILE *out, const program *plan, const step *marked);

#endif
