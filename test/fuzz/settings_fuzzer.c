/* test/fuzz/settings_fuzzer.c: takes its input as the value of every setting, and as a name. */
#include "osc/impl/settings/listing.h"

/* Whatever is accepted is in range, and is listed in a form that reads back the same. */
static bool reads_soundly(const osc__setting *setting, const char *text)
{
    double value, again;
    char listed[32];
    osc__all_settings all;

    if (osc__setting_parse(setting, text, &value) != OSC__VALUE_READ)
        return true;
    osc__setting_store(setting, &all, value);
    osc__setting_format(setting, value, listed, sizeof listed);
    if (!osc__setting_allows(setting, value))
        return false;
    if (value < 1e-9 || value > 1e18) /* too extreme to list exactly, or zero */
        return true;
    return osc__setting_parse(setting, listed, &again) == OSC__VALUE_READ &&
           again > value * (1 - 1e-8) && again < value * (1 + 1e-8);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = calloc(size + 1, 1);

    if (text == NULL)
        return 0;
    memcpy(text, data, size);
    for (const osc__setting *setting = osc__settings_table(); setting->variable; setting++)
        if (!reads_soundly(setting, text))
            abort();
    const char *nearest = osc__nearest_variable(text);
    if (nearest != NULL && !osc__is_known_variable(nearest))
        abort();
    free(text);
    return 0;
}
