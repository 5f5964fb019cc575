/* osc/base/system.h: Linux calls and constants that -std=c11 hides. A feature macro would come too
 * late after the user's own includes, so they are bound here under our own names. The constants
 * are the same on x86-64 and arm64. */
#ifndef OSC_BASE_SYSTEM_H
#define OSC_BASE_SYSTEM_H

#include "osc/base/compiler.h"

#include <signal.h>
#include <sys/syscall.h>
#include <time.h>

typedef struct osc__sigset {
    unsigned long bits[16];
} osc__sigset;

#ifdef __cplusplus
extern "C" {
#endif
extern long osc__syscall(long number, ...) __asm__("syscall");
extern int osc__clock_gettime(int clock, struct timespec *now) __asm__("clock_gettime");
extern int osc__sigmask(int how, const osc__sigset *set,
                        osc__sigset *before) __asm__("pthread_sigmask");
extern int osc__madvise(void *start, size_t bytes, int advice) __asm__("madvise");
/* What C++ compilers call for destructors. Unlike atexit it takes an argument, and its owner can
 * run and remove a handler early. glibc passes the exit status as well. */
extern int osc__add_exit_handler(void (*handler)(void *argument, int status), void *argument,
                                 void *owner) __asm__("__cxa_atexit");
extern void osc__run_exit_handlers(void *owner) __asm__("__cxa_finalize");
#ifdef __cplusplus
}
#endif

enum {
    OSC__CLOCK_MONOTONIC = 1,
    OSC__SIG_SETMASK = 2,
    OSC__SIGBUS = 7,
    OSC__MADV_DONTNEED = 4,
    OSC__MADV_REMOVE = 9,
    OSC__MADV_DONTFORK = 10
};

/* Seconds since some fixed moment. */
static inline double osc__now(void)
{
    struct timespec now;

    osc__clock_gettime(OSC__CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* A thread inherits its creator's mask. So every call that may start one goes between these two,
 * and the program's signals reach only the program's threads. Faults stay unblocked: they go to the
 * thread that caused them, and a blocked one would kill the process without running its handler. */
static inline osc__sigset osc__block_signals(void)
{
    static const int faults[] = {SIGILL, SIGFPE, SIGSEGV, OSC__SIGBUS};
    osc__sigset all, before;

    for (size_t i = 0; i < OSC__LENGTH(all.bits); i++)
        all.bits[i] = ~0UL;
    for (size_t i = 0; i < OSC__LENGTH(faults); i++)
        all.bits[0] &= ~(1UL << (faults[i] - 1));
    osc__sigmask(OSC__SIG_SETMASK, &all, &before);
    return before;
}

static inline void osc__restore_signals(const osc__sigset *before)
{
    osc__sigmask(OSC__SIG_SETMASK, before, NULL);
}

#endif
