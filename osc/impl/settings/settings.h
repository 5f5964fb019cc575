/* osc/impl/settings/settings.h: settles each option. The program's field comes first, then the
 * OSC_* variable, then the default. */
#ifndef OSC_IMPL_SETTINGS_SETTINGS_H
#define OSC_IMPL_SETTINGS_SETTINGS_H

#include "osc/base/cause.h"
#include "osc/impl/settings/table.h"
#include "osc/impl/settings/unknown.h"

#include <stdlib.h>

/* False of NaN. */
static inline bool osc__setting_allows(const osc__setting *setting, double value)
{
    return value >= setting->least && value <= setting->most;
}

/* *value is the default unless the verdict is OSC__VALUE_READ. */
static inline osc__value_verdict osc__setting_parse(const osc__setting *setting, const char *text,
                                                    double *value)
{
    double typed = 0;
    osc__value_verdict verdict = osc__read_value(setting->kind, text, &typed);

    if (verdict == OSC__VALUE_READ && !osc__setting_allows(setting, typed))
        verdict = OSC__VALUE_BAD;
    *value = verdict == OSC__VALUE_READ ? typed : setting->usual;
    return verdict;
}

static inline osc_status osc__setting_from_variable(const osc__setting *setting, double *value,
                                                    osc__cause *cause)
{
    const char *text = getenv(setting->variable);
    const osc__value_verdict verdict = osc__setting_parse(setting, text, value);

    if (verdict == OSC__VALUE_READ || verdict == OSC__VALUE_UNSET)
        return OSC_OK;
    return OSC__FAIL(cause, OSC_ERR_ARG, "%s=\"%.80s\" is %s: give %s", setting->variable, text,
                     verdict == OSC__VALUE_BAD
                         ? "not valid"
                         : "ambiguous, since its mark could group thousands or start a fraction",
                     setting->accepted);
}

OSC__COLD osc_status osc__setting_refuse_field(const osc__setting *setting, double value,
                                               osc__cause *cause)
{
    const char *accepted = setting->kind == OSC__VALUE_USE       ? "OSC_NEVER or OSC_ALWAYS"
                           : setting->kind == OSC__VALUE_SECONDS ? "a positive number of seconds"
                                                                 : setting->accepted;

    return OSC__FAIL(cause, OSC_ERR_ARG, "%s is %.15g: give %s, or 0 for the default",
                     setting->field, value, accepted);
}

/* A bad variable is an error even where the program's field overrides it. */
static inline osc_status osc__setting_settle(const osc__setting *setting, osc__all_settings *all,
                                             osc__cause *cause)
{
    const double given = setting->field != NULL ? osc__setting_load(setting, all) : 0;
    const bool left_at_zero = given >= 0 && given <= 0;
    double value;
    const osc_status status = osc__setting_from_variable(setting, &value, cause);

    if (left_at_zero)
        osc__setting_store(setting, all, value);
    else if (osc__setting_allows(setting, given))
        osc__setting_store(setting, all, given);
    else
        return osc__setting_refuse_field(setting, given, cause);
    return status;
}

/* Reports the first fault, but settles the rest as well: OSC_LOG must hold for the report. */
static inline osc_status osc__settings_settle(osc__all_settings *all, bool only_window,
                                              osc__cause *cause)
{
    osc_status status = OSC_OK;
    osc__cause later;

    for (const osc__setting *setting = osc__settings_table(); setting->variable; setting++) {
        if (only_window && !osc__setting_is_per_window(setting))
            continue;
        if (osc__setting_settle(setting, all, status == OSC_OK ? cause : &later) != OSC_OK)
            status = OSC_ERR_ARG;
    }
    return status;
}

/* `given` may be NULL. Checks the windows' variables too, so that a slip shows at start-up. Even
 * after a failure *out has the log level, callbacks and bootstrap, so the caller can report. */
static inline osc_status osc__read_job_settings(const osc_options *given, osc__job_settings *out,
                                                osc__cause *cause)
{
    osc__all_settings all;

    memset(&all, 0, sizeof all);
    if (given != NULL)
        all.job.options = *given;
    const osc_status status = osc__settings_settle(&all, false, cause);
    *out = all.job;
    return status;
}

/* `given` may be NULL. use_rdma stays as given: its variable belongs to the job. */
static inline osc_status osc__read_win_options(const osc_win_options *given, osc_win_options *out,
                                               osc__cause *cause)
{
    static const osc__setting use_rdma = {NULL, OSC__WIN_FIELD(use_rdma), OSC__USE_FORMS, NULL};
    osc__all_settings all;

    memset(&all, 0, sizeof all);
    if (given != NULL)
        all.window = *given;
    const osc_status status = osc__settings_settle(&all, true, cause);
    const double rdma = osc__setting_load(&use_rdma, &all);
    *out = all.window;
    if (!osc__setting_allows(&use_rdma, rdma))
        return osc__setting_refuse_field(&use_rdma, rdma, cause);
    return status;
}

/* What the variables alone say. A bad value gives the default here, and an error in osc_init. */
static inline osc__all_settings osc__settings_from_variables(void)
{
    osc__all_settings all;
    osc__cause ignored;

    memset(&all, 0, sizeof all);
    (void)osc__settings_settle(&all, false, &ignored);
    return all;
}

#endif
