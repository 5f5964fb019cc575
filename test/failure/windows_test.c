/* test/failure/windows_test.c: windows where ranks disagree, or the system forbids something. */
#include "test/failure/holdings.h"
#include "test/failure/survivors.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>

enum { RANKS = 3 };

TEST a_disagreement_on_options_is_named_on_all(void)
{
    const struct {
        osc_win_options options;
        const char *words;
    } cases[] = {{{.notify_counters = 3}, "disagree on the option notify_counters"},
                 {{.no_locks = true}, "disagree on the option no_locks"},
                 {{.hardware_atomics = true}, "disagree on the option hardware_atomics"},
                 {{.notify_counters = -1}, "notify_counters"}};
    const int everyone[RANKS] = {0, 1, 2};
    int64_t *cell;
    osc_win *win;

    IN_JOB(.ranks = RANKS);
    holdings_note();
    for (size_t i = 0; i < OSC__LENGTH(cases); i++) {
        const osc_win_options *options = job_rank() == 1 ? &cases[i].options : NULL;

        ASSERT_EQ(OSC_ERR_ARG, osc_win_allocate(test_world(), WORD, WORD, options, &cell, &win));
        ASSERT_CONTAINS(cases[i].words, test_last_error());
    }
    work_together(everyone, RANKS);
    test_finalize(OSC_OK);
    holdings_assert_as_noted();
}

/* As a container does by default. */
static void forbid_cross_memory_attach(void)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_writev, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM)};
    const struct sock_fprog filter = {OSC__LENGTH(steps), steps};

    ASSERT_EQ(0, prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L));
    ASSERT_EQ(0, prctl(PR_SET_SECCOMP, (long)SECCOMP_MODE_FILTER, &filter));
    ASSERT_EQ(-1, osc__syscall(SYS_process_vm_readv, (long)getpid(), 0L, 0L, 0L, 0L, 0L));
    ASSERT_EQ(EPERM, errno);
}

TEST nothing_needs_cross_memory_attach(void)
{
    static int64_t own[WORDS], sent[WORDS], found[WORDS];
    const int next = (job_rank() + 1) % RANKS;
    osc_win *windows[2];

    IN_JOB(.ranks = RANKS);
    forbid_cross_memory_attach();
    windows[0] = open_window(NULL);
    ASSERT_OK(osc_win_create(test_world(), own, sizeof own, WORD, NULL, &windows[1]));
    for (int which = 0; which < 2; which++) {
        for (int i = 0; i < WORDS; i++)
            sent[i] = i + which;
        ASSERT_OK(osc_fence(windows[which], 0));
        ASSERT_OK(osc_put(windows[which], next, 0, sent, sizeof sent));
        ASSERT_OK(osc_fence(windows[which], 0));
        ASSERT_OK(osc_get(windows[which], next, 0, found, sizeof found));
        ASSERT_OK(osc_fence(windows[which], 0));
        ASSERT_MEM_EQ(sent, found, sizeof sent);
        ASSERT(test_used_expected_route(windows[which], next, which == 0));
        ASSERT_OK(osc_win_free(windows[which]));
    }
}

SUITE(windows)
{
    RUN_TEST(a_disagreement_on_options_is_named_on_all);
    RUN_TEST(nothing_needs_cross_memory_attach);
}
