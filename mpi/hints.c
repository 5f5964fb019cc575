/* mpi/hints.c: reads and writes the hints that the standard defines for windows. */
#include "mpi/hints.h"

#include "mpi/errors.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#define ALIGNMENT_KEY "mpi_minimum_memory_alignment"
#define GAPS_KEY "alloc_shared_noncontig"

static const struct {
    const char *key, *usual;
} known[HINT_COUNT] = {
    {"no_locks", "false"},
    {"accumulate_ordering", "rar,raw,war,waw"},
    {"accumulate_ops", "same_op_no_op"},
    {"mpi_accumulate_granularity", "0"},
    {"same_size", "false"},
    {"same_disp_unit", "false"},
    {GAPS_KEY, "false"},
    {ALIGNMENT_KEY, NULL},
};

/* Leaves `value` alone if the key is not set. */
static void read_hint(MPI_Info info, const char *key, char value[LONGEST_HINT + 1])
{
    int length, is_set = false;

    if (info != MPI_INFO_NULL)
        PMPI_Info_get_valuelen(info, key, &length, &is_set);
    if (is_set && length <= LONGEST_HINT)
        PMPI_Info_get(info, key, LONGEST_HINT, value, &is_set);
}

void hints_update(window_hints *hints, MPI_Info info)
{
    for (int i = 0; i < HINT_COUNT; i++)
        read_hint(info, known[i].key, hints->values[i]);
}

int hints_to_info(const window_hints *hints, MPI_Info *info)
{
    TRY(PMPI_Info_create(info));
#if HAS_MPI_4_1 /* not a hint: the program cannot set it */
    TRY(PMPI_Info_set(*info, "mpi_memory_alloc_kinds", "mpi,system"));
#endif
    for (int i = 0; i < HINT_COUNT; i++) {
        const char *value = hints->values[i][0] != '\0' ? hints->values[i] : known[i].usual;

        if (value != NULL)
            TRY(PMPI_Info_set(*info, known[i].key, value));
    }
    return MPI_SUCCESS;
}

size_t hinted_alignment(MPI_Info info)
{
    char value[LONGEST_HINT + 1] = "";

    read_hint(info, ALIGNMENT_KEY, value);
    const long alignment = value[0] != '\0' ? strtol(value, NULL, 10) : 0;
    return alignment > 0 && (alignment & (alignment - 1)) == 0 ? (size_t)alignment : 0;
}

/* Open MPI takes all of these for true. */
bool hints_allow_gaps(MPI_Info info)
{
    char value[LONGEST_HINT + 1] = "", word[LONGEST_HINT + 1] = "";

    read_hint(info, GAPS_KEY, value);
    (void)sscanf(value, "%31s", word);
    return strcasecmp(word, "true") == 0 || strcasecmp(word, "yes") == 0 ||
           strtol(word, NULL, 10) != 0;
}
