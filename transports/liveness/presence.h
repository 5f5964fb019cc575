/* transports/liveness/presence.h: where a process runs, as it tells its peers. */
#ifndef OSC_TRANSPORTS_LIVENESS_PRESENCE_H
#define OSC_TRANSPORTS_LIVENESS_PRESENCE_H

#include "osc/base/system.h"
#include "transports/liveness/address.h"
#include "transports/liveness/token.h"

#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

enum { OSC__SYS_PIDFD_OPEN = 434 }; /* on every architecture; older headers lack it */

/* Plain data without padding. Each hash covers the boot id and one namespace. */
typedef struct osc__presence {
    uint64_t host;      /* IPC namespace: equal means that shared memory is possible */
    uint64_t pid_space; /* equal and not 0 means that `pid` is valid for both */
    uint64_t net_space; /* equal and not 0 means that loopback is shared */
    uint64_t process;   /* tells this process from a later one with its pid; 0 if unknown */
    int32_t pid;
    uint32_t has_pidfd;
    uint32_t token; /* 0 if it has none */
    osc__ip_list listening;
} osc__presence;

/* FNV-1a. */
static inline uint64_t osc__presence_hash(uint64_t hash, const void *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

/* Leaves `line` empty on failure. */
static inline void osc__read_first_line(const char *path, char *line, int room)
{
    FILE *file = fopen(path, "re");

    if (file == NULL || fgets(line, room, file) == NULL)
        line[0] = '\0';
    if (file != NULL)
        (void)fclose(file);
}

/* The host's name stands in for the boot id where /proc is hidden. */
static inline uint64_t osc__presence_of_kernel(void)
{
    char boot_id[64];
    struct utsname names;
    const char *id = boot_id;

    osc__read_first_line("/proc/sys/kernel/random/boot_id", boot_id, sizeof boot_id);
    if (*id == '\0' && uname(&names) == 0)
        id = names.nodename;
    return osc__presence_hash(UINT64_C(0xcbf29ce484222325), id, strlen(id));
}

static inline uint64_t osc__presence_of_namespace(uint64_t kernel, const char *path,
                                                  uint64_t if_unknown)
{
    struct stat file;

    if (stat(path, &file) != 0)
        return if_unknown;
    return osc__presence_hash(kernel, &file.st_ino, sizeof file.st_ino);
}

/* The descriptor is close-on-exec, and turns readable when the process ends, reaped or not. */
static inline int osc__pidfd_open(int pid)
{
    return (int)osc__syscall(OSC__SYS_PIDFD_OPEN, (long)pid, 0L);
}

/* Since Linux 6.9 each process has its own number; before that, all have the same. */
static inline uint64_t osc__pidfd_process(int pidfd)
{
    struct stat file;

    return fstat(pidfd, &file) == 0 ? file.st_ino : 0;
}

/* `process` is the number that the pid's owner had, or 0. */
static inline bool osc__pidfd_has_ended(int pidfd, uint64_t process)
{
    const uint64_t found = osc__pidfd_process(pidfd);
    struct pollfd end = {pidfd, POLLIN, 0};

    return (found != 0 && process != 0 && found != process) || poll(&end, 1, 0) > 0;
}

static inline void osc__presence_probe_pidfd(osc__presence *mine)
{
    const int first = osc__pidfd_open(mine->pid);

    if (first < 0)
        return;
    mine->has_pidfd = 1;
    const int second = osc__pidfd_open(mine->pid);
    if (second >= 0) { /* an emulated kernel may number descriptors rather than processes */
        if (osc__pidfd_process(first) == osc__pidfd_process(second))
            mine->process = osc__pidfd_process(first);
        close(second);
    }
    close(first);
}

/* Fills in all but `token` and `listening`. */
static inline void osc__presence_init(osc__presence *mine)
{
    const uint64_t kernel = osc__presence_of_kernel();

    memset(mine, 0, sizeof *mine);
    mine->host = osc__presence_of_namespace(kernel, "/proc/self/ns/ipc", kernel);
    mine->pid_space = osc__presence_of_namespace(kernel, "/proc/self/ns/pid", 0);
    mine->net_space = osc__presence_of_namespace(kernel, "/proc/self/ns/net", 0);
    mine->pid = getpid();
    osc__presence_probe_pidfd(mine);
}

static inline bool osc__watches_by_pidfd(const osc__presence *watcher, const osc__presence *peer)
{
    return watcher->has_pidfd && watcher->pid_space != 0 && watcher->pid_space == peer->pid_space;
}

static inline bool osc__watches_by_token(const osc__presence *watcher, const osc__presence *peer)
{
    return peer->token != 0 && watcher->host == peer->host;
}

static inline bool osc__shares_loopback(const osc__presence *a, const osc__presence *b)
{
    return a->net_space != 0 && a->net_space == b->net_space;
}

#endif
