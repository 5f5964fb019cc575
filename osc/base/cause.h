/* osc/base/cause.h: the sentence that explains a failure. The code that finds a fault writes it,
 * and the public call reports it once, after it has dropped its locks. */
#ifndef OSC_BASE_CAUSE_H
#define OSC_BASE_CAUSE_H

#include "osc/base/compiler.h"
#include "osc/base/status.h"

#include <stdarg.h>
#include <stdio.h>

typedef struct osc__cause {
    char text[400]; /* meaningful only after a failure */
} osc__cause;

OSC__PRINTF(2, 3) OSC__COLD void osc__explain(osc__cause *cause, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    (void)vsnprintf(cause->text, sizeof cause->text, format, arguments);
    va_end(arguments);
}

/* Writes the cause and yields `status`. A macro, so that compilers and analysers see the value. */
#define OSC__FAIL(cause, status, ...) (osc__explain(cause, __VA_ARGS__), (status))

/* For a call that has no job to report to: a datatype constructor, or a null handle. */
OSC__COLD void osc__print_refusal(const char *call, const char *reason)
{
    (void)fprintf(stderr, "osc: %s: %s\n", call, reason);
}

#endif
