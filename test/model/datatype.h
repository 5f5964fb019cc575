/* test/model/datatype.h: random datatypes, each with a list of every byte that it names. */
#ifndef TEST_MODEL_DATATYPE_H
#define TEST_MODEL_DATATYPE_H

#include "test/model/element.h"

enum { MAX_FIELDS = 3, MAX_MEMBERS = 4, MAX_DIMENSIONS = 3 };

typedef enum constructor {
    PREDEFINED,
    CONTIGUOUS,
    VECTOR,
    HVECTOR,
    INDEXED,
    HINDEXED,
    STRUCT,
    SUBARRAY,
    RESIZED
} constructor;

typedef struct byte_map {
    int32_t *offsets; /* in the order in which the bytes travel; no two are equal */
    size_t bytes;
    ptrdiff_t low, high; /* the offsets lie in [low, high) */
} byte_map;

typedef struct datatype datatype;
struct datatype {
    /* The constructor and its arguments. */
    constructor constructor;
    const element *element;
    const datatype *inner, **members;
    size_t count, length, *lengths;
    ptrdiff_t stride, *offsets;
    size_t sizes[MAX_DIMENSIONS], subsizes[MAX_DIMENSIONS], starts[MAX_DIMENSIONS];
    osc_array_order order;

    /* What MPI says they mean. */
    byte_map map;
    ptrdiff_t lower_bound, extent, alignment;
    bool explicit_bounds; /* it or a part of it was resized */
};

/* The two sides of an operation repeat one record of predefined types, however they lay it out. */
typedef struct record {
    const element *fields[MAX_FIELDS];
    size_t field_count;
    ptrdiff_t grain; /* every gap is a multiple of this */
} record;

/* `count` of `type`: one side of an operation. */
typedef struct layout {
    const datatype *type;
    size_t count;
    byte_map map;
} layout;

const datatype *datatype_member(const datatype *type, size_t block);
size_t record_size(const record *unit);
layout layout_plain(source *from, const element *type, size_t count);
layout layout_random(source *from, const record *unit, size_t records);

#endif
