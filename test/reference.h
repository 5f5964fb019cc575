/* test/reference.h: predefined types and their operations in plain C, to compare osc with. It
 * shares no code with osc's kernels. Types from OSC_FLOAT_FLOAT on are left to test/datatype. */
#ifndef TEST_REFERENCE_H
#define TEST_REFERENCE_H

#include "osc/osc.h"

#define OP_BIT(op) (1u << (op))

enum { OPS = OSC_NO_OP + 1, ELEMENT_TYPES = 22, MOST_EXTENT = 32 };

/* The groups by which MPI says which operations are defined. */
typedef enum family { RAW, LOGICAL, INTEGER, REAL, COMPLEX, PAIR } family;

/* The functions take addresses of any alignment, and leave a pair's padding alone. */
typedef struct element {
    const char *name;
    osc_type type;
    family family;
    size_t extent;
    size_t scalar; /* bytes of the value, or of each part of a complex one */
    bool is_floating;
    unsigned reductions; /* those that MPI defines, by OP_BIT */
    bool swappable;      /* MPI defines compare-and-swap */
    void (*draw)(void *item, uint64_t random);
    void (*combine)(void *item, const void *operand, osc_op op);
    bool (*same)(const void *a, const void *b); /* a pair's padding counts */
} element;

extern const element ELEMENTS[ELEMENT_TYPES]; /* the first is OSC_BYTE */

/* Values repeat and are often zero, and floating ones add and multiply exactly. Padding gets
 * `filler`. */
void draw_elements(const element *e, void *items, size_t count, uint64_t seed, int filler);
void combine_elements(const element *e, void *items, const void *operands, size_t count, osc_op op);
void assert_elements(const element *e, const void *expected, const void *actual, size_t count);

#endif
