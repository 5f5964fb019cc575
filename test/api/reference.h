/* test/api/reference.h: every predefined type and operation in plain C, to compare osc with. */
#ifndef OSC_TEST_API_REFERENCE_H
#define OSC_TEST_API_REFERENCE_H

#include "test/api/support.h"

#define OP_BIT(op) (1u << (op))

enum { OPS = OSC_NO_OP + 1, ELEMENT_TYPES = 22 };

/* The functions take addresses of any alignment, and leave a pair's padding alone. */
typedef struct element {
    const char *name;
    osc_type type;
    size_t extent;
    unsigned reductions; /* those that MPI defines, by OP_BIT */
    bool swappable;      /* MPI defines compare-and-swap */
    void (*draw)(void *item, uint64_t random);
    void (*combine)(void *item, const void *operand, osc_op op);
    bool (*same)(const void *a, const void *b); /* a pair's padding counts */
} element;

extern const element ELEMENTS[ELEMENT_TYPES];

/* Values repeat and are often zero, and floating ones add and multiply exactly. Padding gets
 * `filler`. */
void draw_elements(const element *e, void *items, size_t count, uint64_t seed, int filler);
void combine_elements(const element *e, void *items, const void *operands, size_t count, osc_op op);
void assert_elements(const element *e, const void *expected, const void *actual, size_t count);

#endif
