/* test/limits/system.c: stands between osc and the system. */
#define _GNU_SOURCE
#include "test/limits/system.h"

#include "test/harness.h"
#include "test/limits/rlimits.h"
#include "transports/ucx.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>

system_mock mock;

static int countdown = -1;
static bool has_failed;

static bool fails(int error)
{
    if (OSC__PEEK(countdown) < 0 || __atomic_fetch_sub(&countdown, 1, __ATOMIC_RELAXED) != 0)
        return false;
    OSC__POKE(has_failed, true);
    errno = error;
    return true;
}

void system_arm(int index)
{
    OSC__POKE(countdown, index);
}

bool system_disarm(void)
{
    OSC__POKE(countdown, -1);
    return OSC__PEEK(has_failed);
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are lists */
#define WRAP(type, name, parameters)                                                               \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters

#define FALLIBLE(type, name, parameters, arguments, error, failure)                                \
    WRAP(type, name, parameters)                                                                   \
    {                                                                                              \
        return fails(error) ? failure : __real_##name arguments;                                   \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

FALLIBLE(int, shmget, (key_t key, size_t bytes, int flags), (key, bytes, flags), ENOSPC, -1)
FALLIBLE(void *, shmat, (int id, const void *at, int flags), (id, at, flags), ENOMEM, MAP_FAILED)
FALLIBLE(void *, mmap, (void *at, size_t bytes, int access, int flags, int file, off_t offset),
         (at, bytes, access, flags, file, offset), ENOMEM, MAP_FAILED)
FALLIBLE(int, socket, (int family, int type, int protocol), (family, type, protocol), EMFILE, -1)
FALLIBLE(int, eventfd, (unsigned count, int flags), (count, flags), EMFILE, -1)
FALLIBLE(int, epoll_create1, (int flags), (flags), EMFILE, -1)
FALLIBLE(int, timerfd_create, (int clock, int flags), (clock, flags), EMFILE, -1)
FALLIBLE(int, pthread_create,
         (pthread_t * thread, const pthread_attr_t *how, void *(*body)(void *), void *context),
         (thread, how, body, context), EAGAIN, EAGAIN)
FALLIBLE(ucs_status_t, ucp_worker_create,
         (ucp_context_h context, const ucp_worker_params_t *params, ucp_worker_h *worker),
         (context, params, worker), ENOMEM, UCS_ERR_NO_MEMORY)

WRAP(ucs_status_t, ucp_mem_map,
     (ucp_context_h context, const ucp_mem_map_params_t *params, ucp_mem_h *handle))
{
    if (fails(ENOMEM))
        return UCS_ERR_IO_ERROR;
    mock.registered_bytes += params->length;
    return __real_ucp_mem_map(context, params, handle);
}

WRAP(ucs_status_t, ucp_ep_create,
     (ucp_worker_h worker, const ucp_ep_params_t *params, ucp_ep_h *endpoint))
{
    __atomic_fetch_add(&mock.endpoints, 1, __ATOMIC_RELAXED);
    return __real_ucp_ep_create(worker, params, endpoint);
}

WRAP(ucs_status_t, ucp_ep_rkey_unpack, (ucp_ep_h endpoint, const void *packed, ucp_rkey_h *key))
{
    if (fails(ENOMEM))
        return UCS_ERR_NO_MEMORY;
    mock.unpacked_keys++;
    return __real_ucp_ep_rkey_unpack(endpoint, packed, key);
}

/* Padded keys lie in one buffer, which serves as osc packs one at a time. */
static char padded_key[4096];

void __real_ucp_rkey_buffer_release(void *packed);

WRAP(ucs_status_t, ucp_rkey_pack,
     (ucp_context_h context, ucp_mem_h handle, void **packed, size_t *bytes))
{
    if (fails(ENOMEM))
        return UCS_ERR_NO_MEMORY;
    ASSERT_EQ(UCS_OK, __real_ucp_rkey_pack(context, handle, packed, bytes));
    ASSERT(*bytes + mock.key_padding <= sizeof padded_key);
    memcpy(padded_key, *packed, *bytes);
    __real_ucp_rkey_buffer_release(*packed);
    *packed = padded_key;
    *bytes += mock.key_padding;
    return UCS_OK;
}

void __wrap_ucp_rkey_buffer_release(void *packed)
{
    ASSERT(packed == padded_key);
}

WRAP(void, ucp_context_print_info, (ucp_context_h context, FILE *stream))
{
    __real_ucp_context_print_info(context, stream);
    if (mock.card != NULL)
        (void)fprintf(stream, "#      resource 9  :  md 9  dev 9  flags -- %s\n", mock.card);
}

WRAP(ucs_status_t, ucp_config_modify, (ucp_config_t * config, const char *name, const char *value))
{
    if (strcmp(name, "TLS") == 0)
        mock.card = NULL;
    return __real_ucp_config_modify(config, name, value);
}

WRAP(int, getrlimit, (__rlimit_resource_t resource, struct rlimit *limit))
{
    if (resource != RLIMIT_MEMLOCK || mock.lock_limit == 0)
        return __real_getrlimit(resource, limit);
    limit_locking(0);
    limit->rlim_cur = limit->rlim_max = mock.lock_limit;
    return 0;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
