/* test/limits/rlimits.c: lowers this process's real limits. */
#define _GNU_SOURCE
#include "test/limits/rlimits.h"

#include "test/harness.h"
#include "transports/limits.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <sys/syscall.h>

static void set_soft_limit(__rlimit_resource_t resource, size_t value)
{
    struct rlimit limit;

    ASSERT_EQ(0, getrlimit(resource, &limit));
    limit.rlim_cur = osc__min(value, limit.rlim_max);
    ASSERT_EQ(0, setrlimit(resource, &limit));
}

size_t address_space_in_use(void)
{
    return osc__read_bytes("/proc/self/status", "VmSize:", 0);
}

void leave_address_space(size_t bytes)
{
    set_soft_limit(RLIMIT_AS, address_space_in_use() + bytes);
}

void leave_descriptors(int count)
{
    int limit = 0;

    for (; count > 0; limit++)
        count -= fcntl(limit, F_GETFD) < 0;
    set_soft_limit(RLIMIT_NOFILE, (size_t)limit);
}

void lift_limits(void)
{
    set_soft_limit(RLIMIT_AS, SIZE_MAX);
    set_soft_limit(RLIMIT_NOFILE, SIZE_MAX);
}

/* Root may lock any amount, whatever the limit says. */
void limit_locking(size_t bytes)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct sets[2];
    const struct rlimit limit = {bytes, bytes};

    ASSERT_EQ(0, syscall(SYS_capget, &header, sets));
    sets[0].effective &= ~(1U << CAP_IPC_LOCK);
    ASSERT_EQ(0, syscall(SYS_capset, &header, sets));
    ASSERT_EQ(0, setrlimit(RLIMIT_MEMLOCK, &limit));
}
