/* test/datatype/model.h: random datatypes, each beside a naive model that lists every byte. */
#ifndef TEST_DATATYPE_MODEL_H
#define TEST_DATATYPE_MODEL_H

#include "osc/type.h"

enum { MODEL_MOST_BYTES = 4096 };

typedef struct model {
    osc_type type;
    size_t size;
    ptrdiff_t offsets[MODEL_MOST_BYTES]; /* of each data byte, in order */
    ptrdiff_t lower, upper, alignment;
    bool bounded, resized, mixed;
    unsigned element; /* of the first byte */
} model;

/* A type of up to `depth` nested constructors over `element`, or over any mixture if that is 0. Its
 * blocks may overlap. */
model *model_random(uint64_t *seed, unsigned element, int depth);
void model_free(model *m);

/* The offset of data byte `index`, with the type repeated at its extent. */
ptrdiff_t model_offset(const model *m, size_t index);
void model_span(const model *m, size_t bytes, ptrdiff_t *low, ptrdiff_t *high);

/* Random bytes that just enclose the first data bytes of a type, and a copy for the model to use.
 */
typedef struct buffer {
    unsigned char *actual, *expected;
    size_t bytes;
    ptrdiff_t low;
} buffer;

buffer buffer_for(uint64_t *seed, const model *m, size_t bytes);
uintptr_t buffer_base(const buffer *b);
unsigned char *buffer_expected(const buffer *b, const model *m, size_t index);
void buffer_check_and_free(buffer *b);

size_t random_below(uint64_t *seed, size_t limit);
void random_fill(uint64_t *seed, void *data, size_t bytes);

#endif
