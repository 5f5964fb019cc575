/* transports/launcher/ownership.h: tells a rank from the programs that it starts. Those inherit the
 * launcher's variables, and would try to join the job as the same rank. So a rank leaves a mark in
 * its environment: who it is, and what it was given. A launcher that it starts gives other things.
 */
#ifndef OSC_TRANSPORTS_LAUNCHER_OWNERSHIP_H
#define OSC_TRANSPORTS_LAUNCHER_OWNERSHIP_H

#include "transports/liveness/presence.h"

#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif
extern int osc__setenv(const char *name, const char *value, int overwrite) __asm__("setenv");
#ifdef __cplusplus
}
#endif

#define OSC__OWNER_VARIABLE "_OSC_RANK_OWNER"

typedef struct osc__ownership {
    unsigned long long process;   /* its pid and pid namespace */
    unsigned long long variables; /* a hash of the launcher's; 0 if there are none */
    unsigned long long socket;    /* the inode of PMI-1's; 0 if there is none */
} osc__ownership;

/* `socket` is PMI-1's, or negative. */
static inline osc__ownership osc__ownership_here(int socket)
{
    static const char *const names[] = {"PMI_FD",         "PMI_RANK",       "PMI_PORT",
                                        "PMIX_NAMESPACE", "PMIX_RANK",      "SLURM_STEP_ID",
                                        "PALS_APID",      "FLUX_TASK_RANK", "FLUX_JOB_ID"};
    const uint64_t pid = (uint64_t)getpid();
    osc__ownership here = {osc__presence_of_namespace(pid, "/proc/self/ns/pid", pid), 0, 0};
    struct stat file;

    for (size_t i = 0; i < OSC__LENGTH(names); i++) {
        const char *value = getenv(names[i]);

        if (value != NULL)
            here.variables = osc__presence_hash(here.variables + i + 1, value, strlen(value));
    }
    if (socket >= 0 && fstat(socket, &file) == 0)
        here.socket = file.st_ino;
    return here;
}

/* False if another process is the rank that the launcher's variables describe. */
OSC__COLD bool osc__claim_rank(int socket)
{
    const osc__ownership here = osc__ownership_here(socket);
    char text[64], *mark = getenv(OSC__OWNER_VARIABLE);

    if (here.variables == 0)
        return true;
    if (mark != NULL) {
        const unsigned long long process = strtoull(mark, &mark, 16);

        if (strtoull(mark, &mark, 16) == here.variables &&
            (here.socket == 0 || strtoull(mark, &mark, 16) == here.socket))
            return process == here.process;
    }
    (void)snprintf(text, sizeof text, "%llx %llx %llx", here.process, here.variables, here.socket);
    (void)osc__setenv(OSC__OWNER_VARIABLE, text, 1);
    return true;
}

#endif
