/* fortran/arguments.c: reads Fortran's descriptors, and reports results. */
#include "fortran/arguments.h"

void osc__f_return(int *status, osc_status result)
{
    if (status != NULL)
        *status = (int)result;
    else if (result != OSC_OK)
        exit(1);
}

osc_status osc__f_refuse(const char *call, osc_status status, const char *reason)
{
    (void)fprintf(stderr, "osc: %s: %s\n", call, reason);
    return status;
}

osc_type osc__f_element(array *data)
{
    /* The standard has no code for the default logical, which holds 0 or 1 in an int. */
    enum { DEFAULT_LOGICAL = CFI_type_Logical + (sizeof(int) << CFI_type_kind_shift) };
    const struct {
        CFI_type_t theirs;
        osc_type ours;
    } types[] = {{CFI_type_double, OSC_DOUBLE},
                 {CFI_type_int32_t, OSC_INT32},
                 {CFI_type_int64_t, OSC_INT64},
                 {CFI_type_float, OSC_FLOAT},
                 {CFI_type_double_Complex, OSC_DOUBLE_COMPLEX},
                 {CFI_type_float_Complex, OSC_FLOAT_COMPLEX},
                 {CFI_type_int16_t, OSC_INT16},
                 {CFI_type_int8_t, OSC_INT8},
                 {CFI_type_Bool, OSC_BOOL},
                 {DEFAULT_LOGICAL, OSC_INT32}};

    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (types[i].theirs == data->type)
            return types[i].ours;
    return NULL;
}

bool osc__f_count(array *data, size_t *count)
{
    *count = 1;
    for (int i = 0; i < data->rank; i++)
        *count *= data->dim[i].extent > 0 ? (size_t)data->dim[i].extent : 0;
    return data->rank == 0 || data->dim[data->rank - 1].extent != -1;
}

bool osc__f_natural_at(const void *at, CFI_type_t type, size_t *value)
{
    const int64_t wide = type == CFI_type_int32_t   ? *(const int32_t *)at
                         : type == CFI_type_int64_t ? *(const int64_t *)at
                         : type == CFI_type_int16_t ? *(const int16_t *)at
                         : type == CFI_type_int8_t  ? *(const int8_t *)at
                                                    : -1;
    *value = (size_t)wide;
    return wide >= 0;
}

bool osc__f_natural(array *number, size_t *value)
{
    return number->rank == 0 && osc__f_natural_at(number->base_addr, number->type, value);
}

bool osc__f_is_block(array *data)
{
    CFI_index_t block = (CFI_index_t)data->elem_len;
    bool has_gaps = false;

    for (int i = 0; i < data->rank; i++) {
        has_gaps |= data->dim[i].extent > 1 && data->dim[i].sm != block;
        block *= data->dim[i].extent;
    }
    return !has_gaps || block == 0;
}

osc_status osc__f_describe(array *data, size_t *count, osc_type *type)
{
    CFI_index_t block = (CFI_index_t)data->elem_len; /* its bytes, while it is one block */

    for (int i = 0; i < data->rank; i++) {
        const CFI_dim_t *along = &data->dim[i];
        const size_t extent = along->extent > 0 ? (size_t)along->extent : 0;
        const osc_type inner = *type;

        if (extent <= 1 || (block > 0 && along->sm == block)) {
            *count *= extent;
            block *= (CFI_index_t)extent;
            continue;
        }
        const osc_status status = osc_type_hvector(extent, *count, along->sm, inner, type);
        if (status != OSC_OK)
            return status;
        osc_type_free(inner);
        *count = 1;
        block = 0;
    }
    return OSC_OK;
}
