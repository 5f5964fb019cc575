/* mpi/constructors.h: builds the osc type with the layout of an MPI datatype. */
#ifndef OSC_MPI_CONSTRUCTORS_H
#define OSC_MPI_CONSTRUCTORS_H

#include "mpi/recipe.h"

/* With its size, this says which of osc's types a predefined one is. */
typedef enum type_family {
    BYTES,
    BOOLEAN,
    SIGNED,
    UNSIGNED,
    REAL,
    LONG_REAL,
    COMPLEX,
    LONG_COMPLEX,
    QUAD_COMPLEX, /* whatever its size: some builds of Open MPI 5 give it none */
    INTEGER_PAIR,
    REAL_PAIR, /* with an int for the index */
    TWO_REALS
} type_family;

/* The caller frees the result of either. */
int translate_basic(MPI_Datatype type, type_family family, osc_type *out);
int translate(MPI_Datatype type, osc_type *out);

#endif
