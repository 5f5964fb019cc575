/* transports/limits.h: what the system still allows this process. osc asks before UCX does, since
 * UCX crashes, spins or fills /dev/shm where it meets some of these limits. */
#ifndef OSC_TRANSPORTS_LIMITS_H
#define OSC_TRANSPORTS_LIMITS_H

#include "osc/base/cause.h"
#include "osc/base/system.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

enum { OSC__MAP_ANONYMOUS = 0x20, OSC__MLOCK_ONFAULT = 1 };

/* SIZE_MAX if there is none. A byte suits both glibc's int and, under _GNU_SOURCE, its enum. */
static inline size_t osc__limit(uint8_t resource)
{
    struct rlimit limit;

    return getrlimit(resource, &limit) == 0 ? (size_t)limit.rlim_cur : SIZE_MAX;
}

/* glibc gives a thread as much as ulimit -s says, or less than this if that is unlimited. */
static inline size_t osc__thread_stack_bytes(void)
{
    return osc__limit(RLIMIT_STACK) != SIZE_MAX ? osc__limit(RLIMIT_STACK) : (size_t)8 << 20;
}

static inline size_t osc__page_bytes(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

/* NULL if they cannot be had. */
static inline char *osc__map_pages(size_t bytes, int protection)
{
    void *pages = mmap(NULL, bytes, protection, MAP_PRIVATE | OSC__MAP_ANONYMOUS, -1, 0);

    return pages != MAP_FAILED ? (char *)pages : NULL;
}

OSC__COLD bool osc__has_address_space(size_t bytes)
{
    if (osc__limit(RLIMIT_AS) == SIZE_MAX)
        return true;
    char *pages = osc__map_pages(bytes, PROT_NONE);
    return pages != NULL && munmap(pages, bytes) == 0;
}

/* For what osc can do without: an eighth of the address space is left to the program and UCX. */
static inline bool osc__can_spare_address_space(size_t bytes)
{
    return osc__has_address_space(bytes + osc__limit(RLIMIT_AS) / 8);
}

OSC__COLD osc_status osc__check_address_space(size_t bytes, osc__cause *cause)
{
    if (osc__has_address_space(bytes))
        return OSC_OK;
    return OSC__FAIL(cause, OSC_ERR_NO_MEMORY,
                     "%zu more bytes do not fit this process's address space of %zu KiB: raise "
                     "ulimit -v",
                     bytes, osc__limit(RLIMIT_AS) >> 10);
}

/* With swap. */
static inline size_t osc__machine_bytes(void)
{
    struct sysinfo machine;

    return sysinfo(&machine) == 0 ? (machine.totalram + machine.totalswap) * machine.mem_unit
                                  : (size_t)PTRDIFF_MAX;
}

/* For new memory. Some address space must be left for UCX's next buffers. */
OSC__COLD osc_status osc__check_room_for(size_t bytes, osc__cause *cause)
{
    if (bytes <= osc__machine_bytes())
        return osc__check_address_space(bytes + (16 << 20), cause);
    return OSC__FAIL(cause, OSC_ERR_NO_MEMORY,
                     "%zu bytes is more memory than this machine has (%zu bytes, with swap)", bytes,
                     osc__machine_bytes());
}

OSC__COLD bool osc__has_descriptors(int count)
{
    for (int next = (int)osc__min(osc__limit(RLIMIT_NOFILE), INT32_MAX); next > 0 && count > 0;)
        count -= fcntl(--next, F_GETFD) < 0;
    return count == 0;
}

/* What one more link may take, in UCX and in osc. */
enum { OSC__LINK_DESCRIPTORS = 16 };

static inline bool osc__lacks_descriptors(void)
{
    return !osc__has_descriptors(OSC__LINK_DESCRIPTORS);
}

OSC__COLD osc_status osc__check_descriptors(int count, osc__cause *cause)
{
    if (osc__has_descriptors(count))
        return OSC_OK;
    return OSC__FAIL(cause, OSC_ERR_LIMIT,
                     "fewer than %d of this process's %zu descriptors are free: raise ulimit -n",
                     count, osc__limit(RLIMIT_NOFILE));
}

/* Finds the line that starts with `label`, and leaves the rest of it in `text`. */
OSC__COLD bool osc__read_field(const char *path, const char *label, char *text, int room)
{
    FILE *file = fopen(path, "re");
    const size_t length = strlen(label);
    bool is_found = false;

    while (file != NULL && !is_found && fgets(text, room, file) != NULL)
        is_found = strncmp(text, label, length) == 0;
    if (file != NULL)
        (void)fclose(file);
    if (is_found) {
        memmove(text, text + length, strlen(text + length) + 1);
        text[strcspn(text, "\n")] = '\0';
    }
    return is_found;
}

/* A number of bytes, or of "kB", in one of the kernel's files. */
OSC__COLD size_t osc__read_bytes(const char *path, const char *label, size_t otherwise)
{
    char text[80], *end = text;
    const size_t number =
        osc__read_field(path, label, text, sizeof text) ? strtoull(text, &end, 10) : 0;

    return end == text ? otherwise : strstr(end, "kB") != NULL ? number << 10 : number;
}

/* The machine's memory, or the less that a batch system or a container gives the job. */
OSC__COLD size_t osc__job_memory_bytes(void)
{
    size_t bytes = osc__read_bytes("/proc/meminfo", "MemTotal:", osc__machine_bytes());
    char group[256], path[300];

    if (!osc__read_field("/proc/self/cgroup", "0::", group, sizeof group))
        return bytes;
    for (char *end = group + strlen(group); end != NULL; end = strrchr(group, '/')) {
        *end = '\0';
        (void)snprintf(path, sizeof path, "/sys/fs/cgroup%s/memory.max", group);
        bytes = osc__min(bytes, osc__read_bytes(path, "", SIZE_MAX));
    }
    return bytes;
}

/* Whether ulimit -l lets a card pin so much more. Only the kernel knows whom it exempts, so it is
 * asked to lock pages that nobody touches. */
OSC__COLD bool osc__may_lock(size_t bytes)
{
    const size_t limit = osc__limit(RLIMIT_MEMLOCK), probe = limit + osc__page_bytes();

    if (limit == SIZE_MAX || osc__read_bytes("/proc/self/status", "VmPin:", 0) + bytes <= limit)
        return true;
    char *pages = osc__map_pages(probe, PROT_READ);
    if (pages == NULL)
        return false;
    const bool is_exempt = osc__syscall(SYS_mlock2, pages, probe, (long)OSC__MLOCK_ONFAULT) == 0;
    (void)munmap(pages, probe);
    return is_exempt;
}

/* Pinning makes every page resident, touched or not, and `ranks` of the host may be doing it now.
 */
OSC__COLD bool osc__has_memory_to_pin(size_t bytes, size_t ranks)
{
    const size_t resident = osc__read_bytes("/proc/self/status", "VmRSS:", 0);
    const size_t untouched = bytes - osc__min(bytes, resident);

    return untouched <= osc__min(osc__read_bytes("/proc/meminfo", "MemAvailable:", SIZE_MAX),
                                 osc__job_memory_bytes() / ranks) /
                            8 * 7;
}

#endif
