/* osc/impl/settings/unknown.h: warns of variables that look like settings but are not. */
#ifndef OSC_IMPL_SETTINGS_UNKNOWN_H
#define OSC_IMPL_SETTINGS_UNKNOWN_H

#include "osc/impl/settings/table.h"

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif
extern char **osc__environ __asm__("environ");
#ifdef __cplusplus
}
#endif

enum { OSC__LONGEST_NAME = 63, OSC__PREFIX_LENGTH = 4 /* of OSC_ */ };

/* Insertions, deletions and replacements. `known` has at most OSC__LONGEST_NAME characters. */
static inline size_t osc__edit_distance(const char *typed, const char *known)
{
    const size_t length = strlen(known);
    size_t row[OSC__LONGEST_NAME + 1];

    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *typed != '\0'; typed++) {
        size_t diagonal = row[0]++;

        for (size_t j = 1; j <= length; j++) {
            const size_t replaced = diagonal + (*typed != known[j - 1]);

            diagonal = row[j];
            row[j] = osc__min(replaced, osc__min(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

/* NULL when nothing is near. `stem` is in capitals, without OSC_. A name that holds the other, as
 * USE_RDMA holds RDMA, is as near as a slip of two letters. */
static inline const char *osc__nearest_variable(const char *stem)
{
    const char *nearest = NULL;
    size_t least = osc__max(2, strlen(stem) / 2) + 1;

    for (const osc__setting *setting = osc__settings_table(); setting->variable; setting++) {
        const char *known = setting->variable + OSC__PREFIX_LENGTH;
        size_t distance = osc__edit_distance(stem, known);

        if (strlen(stem) >= 3 && (strstr(known, stem) != NULL || strstr(stem, known) != NULL))
            distance = osc__min(distance, 2);
        if (distance < least) {
            least = distance;
            nearest = setting->variable;
        }
    }
    return nearest;
}

static inline bool osc__is_known_variable(const char *name)
{
    for (const osc__setting *setting = osc__settings_table(); setting->variable; setting++)
        if (strcmp(name, setting->variable) == 0)
            return true;
    return strncmp(name, "OSC_UCX_", strlen("OSC_UCX_")) == 0; /* UCX reads and checks those */
}

static inline void osc__warn_of_variable(FILE *to, const char *name, const char *stem)
{
    const char *nearest = osc__nearest_variable(stem);

    if (osc__is_spelled(stem, "THREADS|NO_LOCKS|HARDWARE_ATOMICS"))
        (void)fprintf(to,
                      "osc: %s is not a setting: it is a promise, which only the program can make, "
                      "in its options\n",
                      name);
    else if (nearest != NULL)
        (void)fprintf(to, "osc: %s is not a setting; did you mean %s?\n", name, nearest);
    else
        (void)fprintf(to, "osc: %s is not a setting; osc_info lists them\n", name);
}

/* Also catches osc_timeout and the like. The caller keeps quiet under OSC__LOG_NONE. */
static inline void osc__warn_of_unknown_variables(FILE *to)
{
    for (char **entry = osc__environ; entry != NULL && *entry != NULL; entry++) {
        const char *equals = strchr(*entry, '=');
        char name[OSC__LONGEST_NAME + 1] = "", capitals[OSC__LONGEST_NAME + 1] = "";

        if (equals == NULL || equals[1] == '\0')
            continue;
        memcpy(name, *entry, osc__min((size_t)(equals - *entry), OSC__LONGEST_NAME));
        for (size_t i = 0; name[i] != '\0'; i++)
            capitals[i] = name[i] >= 'a' && name[i] <= 'z' ? (char)(name[i] - 'a' + 'A') : name[i];
        if (strncmp(capitals, "OSC_", OSC__PREFIX_LENGTH) == 0 && !osc__is_known_variable(name))
            osc__warn_of_variable(to, name, capitals + OSC__PREFIX_LENGTH);
    }
}

#endif
