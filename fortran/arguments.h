/* fortran/arguments.h: what the procedures of the module osc are given, as C sees it. */
#ifndef FORTRAN_ARGUMENTS_H
#define FORTRAN_ARGUMENTS_H

#include "osc/osc.h"

#include <ISO_Fortran_binding.h>

/* A scalar, an array or a section, of any type. */
typedef const CFI_cdesc_t array;

/* type(osc_win). The other handles hold only their pointer. */
typedef struct window {
    osc_win *handle;
    char *base;
    size_t bytes, element_bytes;
    int element_type;
} window;

/* Stores the result in the optional argument. Without one, a failure stops the program. */
void osc__f_return(int *status, osc_status result);

/* Prints why, as osc does, and gives `status`. */
osc_status osc__f_refuse(const char *call, osc_status status, const char *reason);

#define OSC__F_ASSUMED_SIZE "an assumed-size array has no size: give a section, such as a(1:n)"
#define OSC__F_NOT_NUMBERS "osc combines only numbers and logicals of the usual kinds"

static inline bool osc__f_has_freed(osc_status status)
{
    return status != OSC_ERR_ARG && status != OSC_ERR_SYNC && status != OSC_ERR_TIMEOUT;
}

/* The predefined type of the elements, or NULL. */
osc_type osc__f_element(array *data);

/* False for an assumed-size array, whose last extent is unknown. */
bool osc__f_count(array *data, size_t *count);

/* Reads a scalar integer of any kind, unless it is negative or something else. */
bool osc__f_natural(array *number, size_t *value);
bool osc__f_natural_at(const void *at, CFI_type_t type, size_t *value);

bool osc__f_is_block(array *data);

/* Describes an array in Fortran's order. `*count` and `*type` start as one element. The caller
 * frees the type. */
osc_status osc__f_describe(array *data, size_t *count, osc_type *type);

#endif
