/* tools/oscrun/report.h: oscrun's own messages and exit statuses. */
#ifndef TOOLS_OSCRUN_REPORT_H
#define TOOLS_OSCRUN_REPORT_H

#include <stddef.h>

/* The same as a shell's. */
enum {
    STATUS_USAGE = 2,
    STATUS_CANNOT_EXECUTE = 126,
    STATUS_NOT_FOUND = 127,
    STATUS_SIGNAL_BASE = 128
};

/* Prints one line on standard error. */
__attribute__((format(printf, 1, 2))) void report(const char *format, ...);

/* Reports that oscrun cannot do `what`, and errno, then exits with status 1. */
__attribute__((noreturn)) void die(const char *what);

/* Returns zeroed memory, or dies. */
__attribute__((returns_nonnull)) void *allocate(size_t count, size_t size);

/* The exit status that stands for a status from wait(). */
int exit_status_of(int wait_status);

#endif
