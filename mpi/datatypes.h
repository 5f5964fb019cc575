/* mpi/datatypes.h: the osc type that stands for an MPI datatype. */
#ifndef OSC_MPI_DATATYPES_H
#define OSC_MPI_DATATYPES_H

#include "mpi/handle_map.h"
#include "mpi/host.h"

typedef struct datatype {
    osc_type osc;
    /* The size, if an array of the type is one block of bytes from its base; otherwise 0. */
    uint32_t block_bytes;
    bool compares; /* compare-and-swap takes it */
} datatype;

INTERNAL handle_map datatypes;

int start_datatypes(void);

/* NULL unless the type is predefined, or has been translated. */
INLINE const datatype *known_datatype(MPI_Datatype type)
{
    return handle_find(&datatypes, KEY(type));
}

/* Translates on first use. The result lasts as long as `type`. */
int datatype_of(MPI_Datatype type, const datatype **out);

#endif
