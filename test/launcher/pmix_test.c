/* test/launcher/pmix_test.c: the PMIx client, as rank 0 of 3, against a mock library. */
#define _GNU_SOURCE
#include "test/harness.h"
#include "transports/launcher/pmix.h"

#include <signal.h>

enum { RANKS = 3, NOT_FOUND = -46, UNREACHABLE = -25, NEVER = 1 };

static struct {
    int init_result, fence_result, dead_rank;
    bool signals_were_blocked;
    char stored_key[32]; /* every live rank has put its number under it */
    void (*finish)(int, void *);
    void *fence;
} mock;

static osc__pmix pmix;
static osc__cause cause;

static bool is_blocked(int signal)
{
    sigset_t blocked;

    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    return sigismember(&blocked, signal) == 1;
}

static int mock_init(osc__pmix_proc *me, osc__pmix_info *info, size_t infos)
{
    (void)info, (void)infos;
    me->rank = 0;
    mock.signals_were_blocked = is_blocked(SIGINT) && is_blocked(SIGUSR1);
    return mock.init_result;
}

static int mock_finalize(const osc__pmix_info *info, size_t infos)
{
    (void)info, (void)infos;
    return OSC__PMIX_SUCCESS;
}

static int mock_put(uint8_t scope, const char *key, osc__pmix_value *value)
{
    ASSERT(scope == OSC__PMIX_GLOBAL && value->type == OSC__PMIX_BYTE_OBJECT);
    ASSERT(strcmp(key, mock.stored_key) != 0);
    (void)snprintf(mock.stored_key, sizeof mock.stored_key, "%s", key);
    return OSC__PMIX_SUCCESS;
}

static int mock_commit(void)
{
    return OSC__PMIX_SUCCESS;
}

static int mock_fence(const osc__pmix_proc *procs, size_t count, const osc__pmix_info *info,
                      size_t infos, void (*finish)(int, void *), void *fence)
{
    ASSERT(count == 1 && procs->rank == OSC__PMIX_RANK_WILDCARD && infos == 1);
    ASSERT_STR_EQ("pmix.collect", info->key);
    mock.finish = finish;
    mock.fence = fence;
    if (mock.fence_result == OSC__PMIX_OPERATION_SUCCEEDED)
        return mock.fence_result;
    if (mock.fence_result != NEVER)
        finish(mock.fence_result, fence);
    return OSC__PMIX_SUCCESS;
}

static int mock_get(const osc__pmix_proc *owner, const char *key, const osc__pmix_info *info,
                    size_t infos, osc__pmix_value **out)
{
    const bool size = strcmp(key, "pmix.job.size") == 0;

    ASSERT(infos == 1 && strcmp(info->key, "pmix.immediate") == 0);
    if (!size && (strcmp(key, mock.stored_key) != 0 || (int)owner->rank == mock.dead_rank))
        return NOT_FOUND;
    osc__pmix_value *value = *out = calloc(1, sizeof *value);
    ASSERT(value != NULL);
    value->type = size ? OSC__PMIX_UINT32 : OSC__PMIX_BYTE_OBJECT;
    if (size) {
        value->data.number = RANKS;
    } else {
        value->data.blob.bytes = strndup(&"012"[owner->rank], 1);
        value->data.blob.size = 1;
    }
    return OSC__PMIX_SUCCESS;
}

static const char *mock_error_string(int result)
{
    return result == UNREACHABLE ? "UNREACHABLE" : "OTHER";
}

static const osc__pmix_library library = {mock_init,  mock_finalize, mock_put,          mock_commit,
                                          mock_fence, mock_get,      mock_error_string, NULL};

static osc_status publish(int fence_result, int dead_rank)
{
    memset(&mock, 0, sizeof mock);
    mock.fence_result = fence_result;
    mock.dead_rank = dead_rank;
    ASSERT_EQ(OSC_OK, osc__pmix_open(&pmix, &library, &cause));
    return osc__pmix_publish(&pmix, 0, "0", 1, osc__step_limit_of(0.02), &cause);
}

TEST data_arrives_however_the_fence_succeeds(void)
{
    char got[2];

    ASSERT_EQ(OSC_OK, publish(OSC__PMIX_OPERATION_SUCCEEDED, -1));
    ASSERT_EQ(OSC_OK, publish(OSC__PMIX_SUCCESS, -1));
    ASSERT_EQ(RANKS, pmix.size);
    ASSERT_EQ(OSC_OK, osc__pmix_get(&pmix, 2, got, 1, &cause));
    ASSERT_EQ('2', got[0]);
    ASSERT_EQ(OSC_ERR_PROTOCOL, osc__pmix_get(&pmix, 2, got, 2, &cause));
}

TEST the_librarys_thread_starts_with_signals_blocked(void)
{
    ASSERT_EQ(OSC_OK, publish(OSC__PMIX_SUCCESS, -1));
    ASSERT(mock.signals_were_blocked);
    ASSERT(!is_blocked(SIGUSR1));
}

TEST a_second_job_uses_fresh_keys(void)
{
    ASSERT_EQ(OSC_OK, publish(OSC__PMIX_SUCCESS, -1));
    osc__pmix_close(&pmix);
    ASSERT_EQ(OSC_OK, osc__pmix_open(&pmix, &library, &cause));
    ASSERT_EQ(OSC_OK, osc__pmix_publish(&pmix, 0, "0", 1, osc__step_limit_of(0), &cause));
    ASSERT_STR_EQ("osc.1.0", mock.stored_key);
}

TEST the_rank_that_missed_the_fence_is_named(void)
{
    ASSERT_EQ(OSC_ERR_PEER_FAILED, publish(OSC__PMIX_PARTIAL_SUCCESS, 2));
    ASSERT_CONTAINS("rank 2 died", cause.text);
}

TEST a_fence_may_finish_after_its_timeout(void)
{
    ASSERT_EQ(OSC_ERR_TIMEOUT, publish(NEVER, -1));
    ASSERT_CONTAINS("every rank to reach", cause.text);
    mock.finish(OSC__PMIX_SUCCESS, mock.fence);
}

TEST no_server_is_an_error(void)
{
    mock.init_result = UNREACHABLE;
    ASSERT_EQ(OSC_ERR_BOOTSTRAP, osc__pmix_open(&pmix, &library, &cause));
    ASSERT_CONTAINS("UNREACHABLE", cause.text);
}

SUITE(pmix)
{
    RUN_TEST(data_arrives_however_the_fence_succeeds);
    RUN_TEST(the_librarys_thread_starts_with_signals_blocked);
    RUN_TEST(a_second_job_uses_fresh_keys);
    RUN_TEST(the_rank_that_missed_the_fence_is_named);
    RUN_TEST(a_fence_may_finish_after_its_timeout);
    RUN_TEST(no_server_is_an_error);
}
