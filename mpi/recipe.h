/* mpi/recipe.h: how a datatype was made, read from the host in one form for both sizes of count. */
#ifndef OSC_MPI_RECIPE_H
#define OSC_MPI_RECIPE_H

#include "mpi/host.h"

typedef struct recipe {
    int combiner;
    ptrdiff_t *numbers; /* the constructor's numeric arguments in order, with arrays spelled out */
    MPI_Datatype *parts;
    size_t part_count;
} recipe;

/* A predefined type has no parts, and is never freed. */
bool is_predefined(MPI_Datatype type);

/* After a failure there is nothing to free. */
int recipe_read(MPI_Datatype type, recipe *out);
void recipe_free(recipe *made);

#endif
