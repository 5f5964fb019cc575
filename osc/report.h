/* osc/report.h: the settings by which users ask for reports, for a layer on top of osc. */
#ifndef OSC_REPORT_H
#define OSC_REPORT_H

#include "osc/impl/settings/settings.h"

/* Whether OSC_MPI_REPORT says yes, in any of its spellings. A bad value is false here, and an error
 * in osc_init. */
OSC__API bool osc_mpi_report_wanted(void)
{
    return osc__settings_from_variables().mpi_report;
}

/* The same for OSC_CHECK_RACES. */
OSC__API bool osc_race_check_wanted(void)
{
    return osc__settings_from_variables().job.check_races;
}

/* The same for OSC_PROFILE or OSC_TRACE, whose output comes in osc_finalize. */
OSC__API bool osc_profile_wanted(void)
{
    const osc__job_settings wanted = osc__settings_from_variables().job;

    return wanted.profile || wanted.trace;
}

#endif
