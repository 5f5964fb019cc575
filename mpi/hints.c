/* mpi/hints.c: reads and writes the hints that the standard defines for windows. */
#include "mpi/hints.h"

#include "mpi/errors.h"

static const struct {
    const char *key, *usual;
} known[HINT_COUNT] = {
    {"no_locks", "false"},
    {"accumulate_ordering", "rar,raw,war,waw"},
    {"accumulate_ops", "same_op_no_op"},
    {"same_size", "false"},
    {"same_disp_unit", "false"},
    {"alloc_shared_noncontig", "false"},
};

void hints_update(window_hints *hints, MPI_Info info)
{
    for (int i = 0; i < HINT_COUNT && info != MPI_INFO_NULL; i++) {
        int length, is_set = false;

        PMPI_Info_get_valuelen(info, known[i].key, &length, &is_set);
        if (is_set && length <= LONGEST_HINT)
            PMPI_Info_get(info, known[i].key, LONGEST_HINT, hints->values[i], &is_set);
    }
}

int hints_to_info(const window_hints *hints, MPI_Info *info)
{
    TRY(PMPI_Info_create(info));
    for (int i = 0; i < HINT_COUNT; i++)
        TRY(PMPI_Info_set(*info, known[i].key,
                          hints->values[i][0] != '\0' ? hints->values[i] : known[i].usual));
    return MPI_SUCCESS;
}
