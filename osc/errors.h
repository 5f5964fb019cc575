/* osc/errors.h: stopping at the first failure. */
#ifndef OSC_ERRORS_H
#define OSC_ERRORS_H

#include "osc/base/cause.h"

#include <stdlib.h>

__attribute__((noreturn)) OSC__COLD void osc__exit_failing(osc_status status, const char *call,
                                                           const char *file, int line)
{
    (void)fprintf(stderr, "%s:%d: %s: %s\n", file, line, call, osc_status_string(status));
    exit(1);
}

OSC__INLINE void osc__check(osc_status status, const char *call, const char *file, int line)
{
    if (OSC__UNLIKELY(status != OSC_OK))
        osc__exit_failing(status, call, file, line);
}

/* If `call` fails, prints file, line, call and status, and exits with status 1. The library itself
 * exits only for osc_abort, and after the race check has found a race. */
#define OSC_CHECK(call) osc__check((call), #call, __FILE__, __LINE__)

#endif
