/* test/model/generator.h: the state that the two halves of the program generator share:
 * generate_epochs.c lays out the synchronisation, and generate_operations.c fills it. */
#ifndef TEST_MODEL_GENERATOR_H
#define TEST_MODEL_GENERATOR_H

#include "test/model/races.h"

enum { REMEMBERED = 8 };

typedef struct generator {
    source *from;
    program *plan;
    step **end;
    history past;
    cell *memory[MAX_RANKS];
    /* Each target's newest counter. It is given up once waited for, since a later notice from a
     * fast rank could otherwise stand in for an earlier one. */
    int counter[MAX_RANKS];
    const operation *recent[MAX_RANKS][REMEMBERED]; /* by target */
    rank_set read_only;                             /* promised OSC_MODE_NOPUT */
    rank_set stored;                                /* cannot claim OSC_MODE_NOSTORE */
    unsigned phases;                                /* the kinds since the last barrier */
} generator;

void emit(generator *g, step next);

/* Each of these adds nothing where it would race. */
void generate_operation(generator *g, int origin, int target, bool tiny);
void generate_store(generator *g, int rank);
void generate_load_of_part(generator *g, int rank);
void generate_load_after(generator *g, const operation *earlier);

/* The counter for one more notice to `target`, or NO_COUNTER when it has none left. */
int next_counter(const generator *g, int target);

#endif
