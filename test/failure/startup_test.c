/* test/failure/startup_test.c: whatever keeps one rank from starting, osc_init says so on all, and
 * leaves nothing behind. */
#define _GNU_SOURCE
#include "test/failure/holdings.h"
#include "test/failure/job.h"
#include "test/failure/start.h"

enum { RANKS = 3, ODD_ONE = 1 };

static osc_status note_and_start(void)
{
    holdings_note();
    return start();
}

/* Nobody exits before all have their result, so no exit can be what ends another's wait. */
static void expect_refusal(osc_status expected, const char *words)
{
    ASSERT_EQ(expected, note_and_start());
    ASSERT_CONTAINS(words, test_last_error());
    ASSERT_EQ(1, test_error_count());
    holdings_assert_as_noted();
    job_meet(NULL, 0, RANKS);
}

static void set_on_one_rank(const char *variable, const char *value)
{
    if (job_rank() == ODD_ONE)
        ASSERT_EQ(0, setenv(variable, value, 1));
}

TEST a_bad_variable_on_one_rank_is_named_on_all(void)
{
    IN_JOB(.ranks = RANKS);
    set_on_one_rank("OSC_TIMEOUT", "soon");
    expect_refusal(OSC_ERR_ARG, "OSC_TIMEOUT");
}

TEST ranks_must_agree_on_rdma(void)
{
    IN_JOB(.ranks = RANKS, .prefix = "OSC_USE_RDMA=never");
    set_on_one_rank("OSC_USE_RDMA", "always");
    expect_refusal(OSC_ERR_ARG, "rank 1 and rank 0 disagree on use_rdma");
}

TEST transports_must_exist_and_reach_the_peers(void)
{
    IN_JOB(.ranks = RANKS, .variants = 3, .prefix = "UCX_TLS=sm,self UCX_LOG_LEVEL=fatal");
    if (job_variant() == 0)
        ASSERT_EQ(0, setenv("UCX_TLS", "self", 1));
    else
        set_on_one_rank("UCX_TLS", job_variant() == 1 ? "tcp,self" : "carrier_pigeon");
    expect_refusal(OSC_ERR_TRANSPORT, "UCX_TLS");
}

/* Each rank reaches the next, but rank 0 does not reach rank 2. */
TEST transports_must_join_every_pair(void)
{
    const char *const transports[] = {"sm,self", "sm,tcp,self", "tcp,self", "sm,tcp,self"};

    IN_JOB(.ranks = OSC__LENGTH(transports));
    ASSERT_EQ(0, setenv("UCX_TLS", transports[job_rank()], 1));
    expect_refusal(OSC_ERR_TRANSPORT, "no transport of rank 0 reaches rank 2");
}

/* Says what another build of osc would say first. */
static void speak_another_dialect(int difference)
{
    osc__launcher launcher;
    osc__cause cause;
    osc__startup_header all[RANKS], mine = {.abi = osc__own_abi()};
    uint8_t *const fields[] = {&mine.abi.protocol, &mine.abi.big_endian,
                               &mine.abi.long_double_digits, &mine.abi.ucx_minor};

    *fields[difference] ^= 1;
    ASSERT_OK(osc__launcher_open(&launcher, NULL, 0, &cause));
    ASSERT_OK(osc__launcher_allgather(&launcher, &mine, all, sizeof mine, &cause));
    job_meet(NULL, 0, RANKS);
    osc__launcher_close(&launcher);
}

TEST another_build_is_refused_by_name(void)
{
    const char *const words[] = {"rank 1 has protocol version", "byte order", "type sizes",
                                 "rank 1 runs UCX"};

    IN_JOB(.ranks = RANKS, .variants = OSC__LENGTH(words));
    if (job_rank() == ODD_ONE)
        speak_another_dialect(job_variant());
    else
        expect_refusal(OSC_ERR_PROTOCOL, words[job_variant()]);
}

TEST a_rank_that_never_comes_is_a_timeout(void)
{
    IN_JOB(.ranks = 2, .prefix = "OSC_TIMEOUT=200ms");
    if (job_rank() != ODD_ONE) {
        ASSERT_EQ(OSC_ERR_TIMEOUT, note_and_start());
        ASSERT_CONTAINS("0.2 s", test_last_error());
        holdings_assert_as_noted();
    }
    job_meet(NULL, 0, 2);
}

static osc_status start_with_mishap(void (*mishap)(void))
{
    if (job_rank() == ODD_ONE)
        holdings_arm(job_variant(), mishap);
    const osc_status status = note_and_start();
    if (job_rank() == ODD_ONE && !holdings_disarm())
        job_exhaust();
    return status;
}

TEST a_death_at_any_point_is_reported(void)
{
    IN_JOB(.ranks = RANKS, .deaths = 1, .until_exhausted = true);
    osc_status status = start_with_mishap(job_die);
    if (status == OSC_OK)
        status = osc_finalize(world);
    if (status != OSC_OK) {
        ASSERT_BEREAVED(status);
        ASSERT_CONTAINS("rank 1 ", test_last_error());
    }
    holdings_assert_as_noted();
}

TEST a_failed_allocation_at_any_point_fails_all(void)
{
    IN_JOB(.ranks = RANKS, .until_exhausted = true);
    const osc_status status = start_with_mishap(NULL);
    if (status == OSC_OK) {       /* which needs every rank, as does the next */
        job_meet(NULL, 1, RANKS); /* or the mishap could befall an early rank's first message */
        ASSERT_OK(osc_finalize(world));
    } else {
        ASSERT_EQ(OSC_ERR_NO_MEMORY, status);
        ASSERT_CONTAINS("memory", test_last_error());
    }
    holdings_assert_as_noted();
    job_meet(NULL, 0, RANKS);
}

#define PRIVATE_SHM(size) "unshare -im test/failure/private_memory.sh " size

TEST a_full_dev_shm_fails_all(void)
{
    IN_JOB(.ranks = RANKS, .needs = PRIVATE_SHM("64k") " true",
           .prefix = "UCX_TLS=posix,self UCX_LOG_LEVEL=fatal " PRIVATE_SHM("64k"));
    expect_refusal(OSC_ERR_TRANSPORT, "/dev/shm is full");
}

/* The window falls back on private memory, and so on messages, unless it must be mapped. */
TEST a_window_too_large_for_dev_shm_is_not_mapped(void)
{
    const osc_win_options mapped = {.use_mapping = OSC_ALWAYS};
    const size_t bytes = 96 << 20;
    const char stamp = 7;
    char *base;
    osc_win *win;

    IN_JOB(.ranks = RANKS, .needs = PRIVATE_SHM("64m") " true",
           .prefix = "UCX_TLS=posix,self UCX_LOG_LEVEL=fatal " PRIVATE_SHM("64m"));
    ASSERT_OK(note_and_start());
    ASSERT_EQ(OSC_ERR_UNSUPPORTED, osc_win_allocate(world, bytes, 1, &mapped, &base, &win));
    ASSERT_CONTAINS("/dev/shm", test_last_error());
    ASSERT_OK(osc_win_allocate(world, bytes, 1, NULL, &base, &win));
    memset(base, 1, bytes);
    ASSERT_OK(osc_fence(win, 0));
    ASSERT_OK(osc_put(win, (job_rank() + 1) % RANKS, bytes - 1, &stamp, 1));
    ASSERT_OK(osc_fence(win, 0));
    ASSERT_EQ(stamp, base[bytes - 1]);
    ASSERT_OK(osc_win_free(win));
    ASSERT_OK(osc_finalize(world));
    holdings_assert_as_noted();
}

/* A freed window gives its pages back, and another program may take them in the meantime. */
TEST memory_that_dev_shm_cannot_back_is_not_handed_out(void)
{
    const size_t bytes = 8 << 20;
    char *base;

    IN_JOB(.ranks = 1, .needs = PRIVATE_SHM("64m") " true",
           .prefix = "UCX_TLS=posix,self UCX_LOG_LEVEL=fatal " PRIVATE_SHM("64m"));
    ASSERT_OK(note_and_start());
    ASSERT_OK(osc_alloc(world, bytes, &base));
    ASSERT_OK(osc_free(world, base));
    FILE *filler = fopen("/dev/shm/filler", "we");
    ASSERT(filler != NULL && unlink("/dev/shm/filler") == 0);
    while (fprintf(filler, "%4096s", "") > 0)
        continue;
    ASSERT_OK(osc_alloc(world, bytes, &base));
    ASSERT_EQ(0, base[bytes / 2]);
    memset(base, 1, bytes);
    (void)fclose(filler);
    ASSERT_OK(osc_finalize(world));
}

TEST no_shared_memory_outlives_a_killed_job(void)
{
    char *base;
    osc_win *win;

    IN_JOB(.ranks = RANKS, .deaths = RANKS, .variants = 2, .needs = PRIVATE_SHM("64m") " true",
           .prefix = PRIVATE_SHM("64m"));
    ASSERT_EQ(0, setenv("UCX_TLS", job_variant() == 0 ? "sysv,self" : "posix,self", 1));
    ASSERT_OK(note_and_start());
    ASSERT_OK(osc_win_allocate(world, 5 << 20, 1, NULL, &base, &win));
    ASSERT_OK(osc_win_allocate_shared(world, 1 << 20, 1, NULL, &base, &win));
    job_meet(world, 0, RANKS);
    job_die();
}

SUITE(startup)
{
    RUN_TEST(a_bad_variable_on_one_rank_is_named_on_all);
    RUN_TEST(ranks_must_agree_on_rdma);
    RUN_TEST(transports_must_exist_and_reach_the_peers);
    RUN_TEST(transports_must_join_every_pair);
    RUN_TEST(another_build_is_refused_by_name);
    RUN_TEST(a_rank_that_never_comes_is_a_timeout);
    RUN_TEST(a_death_at_any_point_is_reported);
    RUN_TEST(a_failed_allocation_at_any_point_fails_all);
    RUN_TEST(a_full_dev_shm_fails_all);
    RUN_TEST(a_window_too_large_for_dev_shm_is_not_mapped);
    RUN_TEST(memory_that_dev_shm_cannot_back_is_not_handed_out);
    RUN_TEST(no_shared_memory_outlives_a_killed_job);
}
