/* osc/report.h: the setting by which users ask a layer on top of osc what it has carried. */
#ifndef OSC_REPORT_H
#define OSC_REPORT_H

#include "osc/impl/settings/settings.h"

/* Whether OSC_MPI_REPORT says yes, in any of its spellings. A bad value is false here, and an error
 * in osc_init. */
OSC__API bool osc_mpi_report_wanted(void)
{
    return osc__mpi_report_wanted();
}

#endif
