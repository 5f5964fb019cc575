/* test/model/element.h: the predefined types and their arithmetic, one value at a time. */
#ifndef TEST_MODEL_ELEMENT_H
#define TEST_MODEL_ELEMENT_H

#include "osc/osc.h"
#include "test/model/source.h"

/* A byte as the model knows it. Only the padding of a computed long double is UNKNOWN. */
typedef int16_t cell;
enum { UNKNOWN = -1 };

/* The groups by which MPI says which operations are defined. */
typedef enum family { RAW, LOGICAL, INTEGER, REAL, COMPLEX, PAIR } family;
typedef enum encoding { UNSIGNED, SIGNED, FLOATING } encoding;

typedef struct element {
    const char *name;
    osc_type handle;
    family family;
    encoding encoding;
    size_t scalar; /* bytes of the value, or of each part of a complex one */
} element;

const element *element_byte(void);
const element *element_random(source *from);
size_t element_size(const element *type); /* without a pair's padding */
size_t element_alignment(const element *type);
size_t element_extent(const element *type);
size_t element_offset(const element *type, size_t byte); /* where a packed byte lies in memory */
bool element_compares_and_swaps(const element *type);
bool element_is_hardware_atomic(const element *type);
osc_op element_random_op(source *from, const element *type); /* never OSC_NO_OP */

/* Whether any order of such accumulates gives the same bytes. */
bool element_commutes(const element *type, osc_op op);

/* Values are packed. A tame one gives the same result in every correct library: it is any integer,
 * a bool that is 0 or 1, or a floating-point number that is small, whole and not -0. */
bool element_is_tame(const element *type, const cell *value);
void element_random_value(source *from, const element *type, cell *value); /* a tame one */

/* `op` is neither OSC_REPLACE nor OSC_NO_OP. */
void element_combine(const element *type, osc_op op, cell *target, const cell *operand);

#endif
