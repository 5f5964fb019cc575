/* osc/impl/settings/listing.h: prints the settings, for osc_info. */
#ifndef OSC_IMPL_SETTINGS_LISTING_H
#define OSC_IMPL_SETTINGS_LISTING_H

#include "osc/impl/settings/settings.h"

/* In a form that reads back as the same value. */
static inline void osc__setting_format(const osc__setting *setting, double value, char *text,
                                       size_t room)
{
    for (const osc__word *word = osc__words_of(setting->kind); word->spellings; word++) {
        if (word->value >= value && word->value <= value) {
            (void)snprintf(text, room, "%.*s", (int)strcspn(word->spellings, "|"), word->spellings);
            return;
        }
    }
    if (setting->kind == OSC__VALUE_SECONDS)
        (void)snprintf(text, room, "%.9g s", value);
    else
        (void)snprintf(text, room, "%zu", osc__saturated_size(value));
}

/* One line for each variable: its name, value, origin and purpose, or what is wrong with it. */
static inline void osc__print_settings(FILE *to)
{
    for (const osc__setting *setting = osc__settings_table(); setting->variable; setting++) {
        char text[32] = "invalid";
        double value;
        osc__cause cause;
        const bool valid = osc__setting_from_variable(setting, &value, &cause) == OSC_OK;
        const bool unset =
            osc__setting_parse(setting, getenv(setting->variable), &value) == OSC__VALUE_UNSET;

        if (valid)
            osc__setting_format(setting, value, text, sizeof text);
        (void)fprintf(to, "%-20s %-8s %-12s %s\n", setting->variable, text,
                      unset ? "default" : "environment", valid ? setting->help : cause.text);
    }
}

#endif
