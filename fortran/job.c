/* fortran/job.c: starting and ending the job, for the module osc. */
#include "fortran/arguments.h"

void osc__f_init(osc_team **world, int *status, const double *timeout)
{
    /* A Fortran program may call from OpenMP threads. */
    const osc_options options = {.threads = true, .timeout = timeout != NULL ? *timeout : 0};

    osc__f_return(status, osc_init(&options, world));
}

void osc__f_finalize(osc_team **world, int *status)
{
    const osc_status result = osc_finalize(*world);

    if (osc__f_has_freed(result))
        *world = NULL;
    osc__f_return(status, result);
}

void osc__f_abort(osc_team *const *team, int code)
{
    osc_abort(*team, code);
}

void osc__f_progress(osc_team *const *team, int *status)
{
    osc__f_return(status, osc_progress(*team));
}
