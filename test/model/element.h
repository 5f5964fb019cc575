/* test/model/element.h: values of reference.h's types as the model holds them: packed, in cells. */
#ifndef TEST_MODEL_ELEMENT_H
#define TEST_MODEL_ELEMENT_H

#include "test/model/source.h"
#include "test/reference.h"

/* A byte as the model knows it. Only the padding of a computed long double is UNKNOWN. */
typedef int16_t cell;
enum { UNKNOWN = -1 };

const element *element_byte(void);
const element *element_random(source *from);
size_t element_size(const element *type); /* without a pair's padding */
size_t element_alignment(const element *type);
size_t element_offset(const element *type, size_t byte); /* where a packed byte lies in memory */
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
