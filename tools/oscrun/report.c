/* tools/oscrun/report.c: oscrun's own messages and exit statuses. */
#include "tools/oscrun/report.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

void report(const char *format, ...)
{
    char text[1024]; /* written at once, so that the ranks' output cannot split it */
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "oscrun: %s\n", text);
}

void die(const char *what)
{
    report("cannot %s: %s", what, strerror(errno));
    exit(EXIT_FAILURE);
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);

    if (memory == NULL)
        die("allocate memory");
    return memory;
}

int exit_status_of(int wait_status)
{
    return WIFSIGNALED(wait_status) ? STATUS_SIGNAL_BASE + WTERMSIG(wait_status)
                                    : WEXITSTATUS(wait_status);
}
