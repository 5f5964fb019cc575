/* transports/liveness/token.h: a sign of life for neighbours that cannot see this process's pid. It
 * is a System V segment that only this process holds, so the kernel removes it with the process. */
#ifndef OSC_TRANSPORTS_LIVENESS_TOKEN_H
#define OSC_TRANSPORTS_LIVENESS_TOKEN_H

#include "osc/base/system.h"

#include <errno.h>
#include <sys/shm.h>

/* Returns its name, which is its id plus one, or 0 if the kernel gives none. */
static inline uint32_t osc__token_make(void **mapping)
{
    const int id = shmget(IPC_PRIVATE, 1, 0444);

    if (id < 0)
        return 0;
    void *attached = shmat(id, NULL, SHM_RDONLY);
    (void)shmctl(id, IPC_RMID, NULL);
    if ((intptr_t)attached == -1)
        return 0;
    (void)osc__madvise(attached, 1, OSC__MADV_DONTFORK);
    *mapping = attached;
    return (uint32_t)id + 1;
}

static inline bool osc__token_is_gone(uint32_t name)
{
    struct shmid_ds state;

    return shmctl((int)(name - 1), IPC_STAT, &state) != 0 && (errno == EINVAL || errno == EIDRM);
}

#endif
