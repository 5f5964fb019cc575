/* osc/impl/settings/table.h: every setting, once. Reading, listing and suggesting all walk this. */
#ifndef OSC_IMPL_SETTINGS_TABLE_H
#define OSC_IMPL_SETTINGS_TABLE_H

#include "osc/impl/settings/values.h"

typedef struct osc__job_settings {
    osc_options options;  /* with variables applied and defaults filled in; timeout 0 is never */
    double silence_limit; /* seconds; 0 is never */
    int log;              /* OSC__LOG_* */
    bool check_races, profile, trace;
} osc__job_settings;

typedef struct osc__all_settings {
    osc__job_settings job;
    osc_win_options window;
    bool mpi_report;
} osc__all_settings;

typedef struct osc__setting {
    const char *variable; /* NULL ends the table */
    const char *field;    /* as the program knows it, or NULL */
    size_t offset;        /* in osc__all_settings */
    osc__value_kind kind;
    double usual, least, most;
    const char *accepted, *help;
} osc__setting;

#define OSC__JOB_FIELD(name) "osc_options." #name, offsetof(osc__all_settings, job.options.name)
#define OSC__WIN_FIELD(name) "osc_win_options." #name, offsetof(osc__all_settings, window.name)
#define OSC__NO_FIELD(member) NULL, offsetof(osc__all_settings, member)
#define OSC__USE_FORMS OSC__VALUE_USE, OSC_AUTO, OSC_AUTO, OSC_ALWAYS, "auto, never or always"
#define OSC__FLAG_FORMS OSC__VALUE_FLAG, 0, 0, 1, "yes or no"
#define OSC__TIME_FORMS(usual)                                                                     \
    OSC__VALUE_SECONDS, usual, 0, OSC__FOREVER, "a time such as 30, 2.5, 500ms or 2 min, or never"

static inline const osc__setting *osc__settings_table(void)
{
    static const osc__setting table[] = {
        {"OSC_PROGRESS_THREAD", OSC__JOB_FIELD(progress_thread), OSC__USE_FORMS,
         "serve peers from a thread while the program computes"},
        {"OSC_USE_RDMA", OSC__JOB_FIELD(use_rdma), OSC__USE_FORMS,
         "use UCX put and get; auto: where there is hardware for it"},
        {"OSC_TIMEOUT", OSC__JOB_FIELD(timeout), OSC__TIME_FORMS(OSC__FOREVER),
         "how long a blocked call waits before it gives up"},
        {"OSC_FRAGMENT_SIZE", OSC__JOB_FIELD(fragment_size), OSC__VALUE_BYTES, 64000, 256, 262144,
         "a size from 256 to 256k (262144) bytes", "bytes of operations in one message"},
        {"OSC_SILENCE_LIMIT", OSC__NO_FIELD(job.silence_limit), OSC__TIME_FORMS(10),
         "how long a host may be silent before its ranks count as dead"},
        {"OSC_LOG", OSC__NO_FIELD(job.log), OSC__VALUE_LOG, OSC__LOG_WARN, OSC__LOG_NONE,
         OSC__LOG_INFO, "none, warn or info", "none, warn, or info to see each window's routes"},
        {"OSC_CHECK_RACES", OSC__NO_FIELD(job.check_races), OSC__FLAG_FORMS,
         "report conflicting accesses that nothing orders"},
        {"OSC_PROFILE", OSC__NO_FIELD(job.profile), OSC__FLAG_FORMS,
         "print calls, bytes and time at the end of the job"},
        {"OSC_TRACE", OSC__NO_FIELD(job.trace), OSC__VALUE_PATH, 0, 0, 1, "a file's name, or no",
         "write a trace of every call to this file"},
        {"OSC_USE_MAPPING", OSC__WIN_FIELD(use_mapping), OSC__USE_FORMS,
         "reach windows on this host by loads and stores"},
        {"OSC_COALESCE", OSC__WIN_FIELD(coalesce), OSC__USE_FORMS,
         "pack small operations into one message"},
        {"OSC_EAGER_LIMIT", OSC__WIN_FIELD(eager_limit), OSC__VALUE_BYTES, 16384, 1, DBL_MAX,
         "a size in bytes such as 8192, 64k or 1M", "larger transfers go by rendezvous"},
        {"OSC_NOTIFY_COUNTERS", OSC__WIN_FIELD(notify_counters), OSC__VALUE_COUNT, 64, 1, 65536,
         "a whole number from 1 to 65536", "notification counters per rank and window"},
        {"OSC_MPI_REPORT", OSC__NO_FIELD(mpi_report), OSC__FLAG_FORMS,
         "have the MPI bridge report what it carried"},
        {NULL, NULL, 0, OSC__VALUE_FLAG, 0, 0, 0, NULL, NULL},
    };
    return table;
}

static inline bool osc__setting_is_per_window(const osc__setting *setting)
{
    return setting->offset >= offsetof(osc__all_settings, window) &&
           setting->offset < offsetof(osc__all_settings, mpi_report);
}

/* What the program put in a setting's field. An osc_use is copied out as the int that it is, since
 * C++ may not load an enum that is out of range. */
static inline double osc__setting_load(const osc__setting *setting, const osc__all_settings *all)
{
    const void *field = (const char *)all + setting->offset;
    int number;

    if (setting->kind == OSC__VALUE_SECONDS)
        return *(const double *)field > OSC__FOREVER ? OSC__FOREVER : *(const double *)field;
    if (setting->kind == OSC__VALUE_BYTES)
        return (double)*(const size_t *)field;
    memcpy(&number, field, sizeof number);
    return number;
}

static inline size_t osc__saturated_size(double value)
{
    return value < (double)SIZE_MAX ? (size_t)value : SIZE_MAX;
}

/* `value` is in the setting's range. */
static inline void osc__setting_store(const osc__setting *setting, osc__all_settings *all,
                                      double value)
{
    void *field = (char *)all + setting->offset;

    if (setting->kind == OSC__VALUE_SECONDS)
        *(double *)field = value < OSC__FOREVER ? value : 0;
    else if (setting->kind == OSC__VALUE_BYTES)
        *(size_t *)field = osc__saturated_size(value);
    else if (setting->kind == OSC__VALUE_FLAG || setting->kind == OSC__VALUE_PATH)
        *(bool *)field = value > 0;
    else if (setting->kind == OSC__VALUE_USE)
        *(osc_use *)field = (osc_use)(int)value;
    else
        *(int *)field = (int)value;
}

#endif
