/* test/collectives/promises_test.c: what collective calls promise besides their results: refusals,
 * progress, bounded memory, and doing without cross-memory attach. */
#include "test/api/support.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

static osc_team *new_team(void)
{
    osc_team *team;

    ASSERT_OK(osc_team_split(test_world(), 0, 0, &team));
    return team;
}

static void assert_team_works(osc_team *team)
{
    int64_t count = 1;

    ASSERT_OK(osc_allreduce(team, &count, &count, 1, OSC_INT64, OSC_SUM));
    ASSERT_EQ(osc_size(team), count);
}

static size_t *sizes_of(size_t bytes)
{
    size_t *sizes = zeroed((size_t)ranks() * sizeof *sizes);

    for (int rank = 0; rank < ranks(); rank++)
        sizes[rank] = bytes;
    return sizes;
}

TEST bad_arguments_are_named_and_change_nothing(void)
{
    osc_team *world = test_world();
    size_t *sizes = sizes_of(2), *huge = sizes_of(SIZE_MAX);
    char *data = zeroed(2 * (size_t)ranks() + 1);
    osc_request *request;

    ASSERT_REFUSED(OSC_ERR_RANK, osc_reduce, world, ranks(), data, data, 1, OSC_UINT8, OSC_SUM);
    ASSERT_REFUSED(OSC_ERR_ARG, osc_reduce, world, me(), data, NULL, 1, OSC_UINT8, OSC_SUM);
    ASSERT_MENTIONS("`result` is NULL");
    ASSERT_REFUSED(OSC_ERR_OP, osc_scan, world, data, data, 1, OSC_UINT8, OSC_REPLACE);
    ASSERT_REFUSED(OSC_ERR_ARG, osc_exscan, world, NULL, data, 1, OSC_UINT8, OSC_SUM);
    ASSERT_MENTIONS("`mine` is NULL");
    ASSERT_REFUSED(OSC_ERR_ARG, osc_allgatherv, world, data, data, NULL);
    ASSERT_MENTIONS("`bytes` is NULL");
    ASSERT_REFUSED(OSC_ERR_LIMIT, osc_allgatherv, world, data, data, huge);
    ASSERT_REFUSED(OSC_ERR_LIMIT, osc_alltoall, world, data, data, SIZE_MAX);
    ASSERT_REFUSED(OSC_ERR_ARG, osc_alltoall, world, data, data + 1, 2);
    ASSERT_MENTIONS("overlap");
    ASSERT_REFUSED(OSC_ERR_ARG, osc_alltoallv, world, data, sizes, NULL, sizes);
    ASSERT_MENTIONS("`to` is NULL");
    ASSERT_REFUSED(OSC_ERR_LIMIT, osc_alltoallv, world, data, sizes, data, huge);
    ASSERT_MENTIONS("to_bytes[0]");
    ASSERT_REFUSED(OSC_ERR_ARG, osc_ibarrier, world, NULL);
    ASSERT_REFUSED(OSC_ERR_OP, osc_iallreduce, world, data, data, 1, OSC_FLOAT, OSC_BOR, &request);
    ASSERT(request == NULL);
    assert_team_works(world);
    free(data);
    free(huge);
    free(sizes);
}

TEST empty_calls_need_no_buffers(void)
{
    size_t *sizes = sizes_of(0);
    osc_request *request;

    ASSERT_OK(osc_allgatherv(test_world(), NULL, NULL, sizes));
    ASSERT_OK(osc_alltoall(test_world(), NULL, NULL, 0));
    ASSERT_OK(osc_alltoallv(test_world(), NULL, sizes, NULL, sizes));
    ASSERT_OK(osc_scan(test_world(), NULL, NULL, 0, OSC_INT64, OSC_SUM));
    ASSERT_OK(osc_iallreduce(test_world(), NULL, NULL, 0, OSC_INT64, OSC_SUM, &request));
    ASSERT_OK(osc_request_wait(&request));
    assert_team_works(test_world());
    free(sizes);
}

/* The last rank expects `expected` bytes from `sender`, and gets `sent`. */
static void check_misfit(int sender, size_t sent, size_t expected)
{
    enum { UNTOUCHED = 0xee };
    const size_t room = (size_t)ranks() * sent + expected + 1;
    size_t *from_bytes = sizes_of(sent), *to_bytes = sizes_of(sent), at = 0;
    unsigned char *from = zeroed(room), *to = zeroed(room);
    char words[80];

    describe("rank %d sends %zu bytes for %zu", sender, sent, expected);
    memset(from, me(), room);
    memset(to, UNTOUCHED, room);
    if (me() == last_rank()) {
        to_bytes[sender] = expected;
        ASSERT_REFUSED(OSC_ERR_ARG, osc_alltoallv, test_world(), from, from_bytes, to, to_bytes);
        (void)snprintf(words, sizeof words, "sends %zu bytes, but to_bytes[%d] is %zu", sent,
                       sender, expected);
        ASSERT_MENTIONS(words);
    } else {
        ASSERT_OK(osc_alltoallv(test_world(), from, from_bytes, to, to_bytes));
    }
    for (int rank = 0; rank < ranks(); at += to_bytes[rank++])
        assert_bytes(to + at, sent < to_bytes[rank] ? sent : to_bytes[rank], (unsigned char)rank);
    assert_bytes(to + at, room - at, UNTOUCHED);
    assert_team_works(test_world());
    free(to);
    free(from);
    free(to_bytes);
    free(from_bytes);
}

TEST a_block_of_the_wrong_size_fails_only_its_receiver(void)
{
    static const size_t sizes[] = {0, 5, 300 * KIB};

    for (size_t sent = 0; sent < LENGTH(sizes); sent++)
        for (size_t expected = 0; expected < LENGTH(sizes); expected++)
            if (sent != expected) {
                check_misfit(0, sizes[sent], sizes[expected]);
                check_misfit(last_rank(), sizes[sent], sizes[expected]);
            }
}

/* Rank 0 and rank 1 each make their own version of a call. */
static osc_status differ(osc_team *pair, int way)
{
    static int64_t mine[40000], result[2 * LENGTH(mine)];
    const size_t sizes[] = {8, 8 + (size_t)me()};

    switch (way) {
    case 0:
        return osc_allreduce(pair, mine, result, me() == 0 ? 1 : LENGTH(mine), OSC_INT64, OSC_SUM);
    case 1:
        return osc_allreduce(pair, mine, result, 1, OSC_INT64, me() == 0 ? OSC_SUM : OSC_MAX);
    case 2:
        return osc_allgatherv(pair, mine, result, sizes);
    case 3:
        return me() == 0 ? osc_alltoall(pair, mine, result, 8)
                         : osc_allgather(pair, mine, result, 8);
    default: /* two roots wait for nothing, so it is their next call that finds out */
        return osc_broadcast(pair, me(), mine, WORD) != OSC_OK ? OSC_ERR_ARG : osc_barrier(pair);
    }
}

TEST ranks_that_disagree_are_told_so(void)
{
    SKIP_WITHOUT_PEER();
    for (int way = 0; way < 5; way++) {
        osc_team *pair;

        describe("way %d", way);
        ASSERT_OK(osc_team_split(test_world(), me() < 2 ? 0 : -1, 0, &pair));
        if (pair == NULL)
            continue;
        const osc_status status = differ(pair, way);
        ASSERT_EQ(OSC_ERR_ARG, status);
        ASSERT_MENTIONS("all members must make the same calls in the same order");
        ASSERT_REFUSED(OSC_ERR_SYNC, osc_barrier, pair);
        ASSERT_OK(osc_team_free(pair));
    }
}

/* The odd rank comes last, so it knows of the mismatch before it has sent anything. */
TEST word_of_a_mismatch_reaches_every_rank_that_waits(void)
{
    static int64_t sums[100000];
    osc_team *team = new_team();

    SKIP_WITHOUT_PEER();
    const bool is_odd = me() == last_rank() / 2;
    for (const double end = test_now() + 0.02; is_odd && test_now() < end; test_sleep(1e-4))
        ASSERT_OK(osc_progress(team));
    ASSERT_REFUSED(OSC_ERR_ARG, osc_allreduce, team, sums, sums, is_odd ? LENGTH(sums) : 1,
                   OSC_INT64, OSC_SUM);
    ASSERT_MENTIONS("all members must make the same calls in the same order");
    ASSERT_OK(osc_team_free(team));
}

/* Rank 0 makes no call until another has its result, for which rank 0 has much to send. */
TEST requests_advance_while_the_program_computes(void)
{
    enum { COUNT = 300000 };
    int64_t *sums = zeroed(COUNT * WORD);
    osc_request *requests[2];
    bool done;

    SKIP_WITHOUT_PEER();
    fill_run(sums, COUNT, 1, 0, 1);
    if (me() > 0)
        await_flag("started");
    ASSERT_OK(osc_ibarrier(test_world(), &requests[0]));
    ASSERT_OK(osc_iallreduce(test_world(), sums, sums, COUNT, OSC_INT64, OSC_SUM, &requests[1]));
    if (me() == 0) {
        ASSERT_OK(osc_request_test(&requests[0], &done));
        ASSERT(!done);
        raise_flag("started");
        await_flag("summed");
    }
    ASSERT_OK(osc_request_wait_all(requests, 2));
    if (me() == 1)
        raise_flag("summed");
    assert_run(sums, COUNT, 1, 0, ranks());
    free(sums);
}

TEST requests_outlive_their_team_and_type_and_cross_on_two_teams(void)
{
    enum { MANY = 300 };
    osc_team *teams[2] = {new_team(), new_team()};
    osc_type type = strided_words(2, 2);
    static int64_t sums[2][MANY][3];
    static osc_request *requests[2][MANY];

    for (int turn = 0; turn < 2; turn++) {
        const int t = (me() + turn) % 2;

        for (int i = 0; i < MANY; i++) {
            sums[t][i][2] = t * MANY + i;
            ASSERT_OK(osc_iallreduce(teams[t], sums[t][i], sums[t][i], 1, type, OSC_SUM,
                                     &requests[t][i]));
        }
        ASSERT_OK(osc_team_free(teams[t]));
    }
    osc_type_free(type);
    for (int t = 0; t < 2; t++) {
        ASSERT_OK(osc_request_wait_all(requests[t], MANY));
        for (int i = 0; i < MANY; i++)
            ASSERT_EQ(ranks() * (t * MANY + i), sums[t][i][2]);
    }
}

/* The root raises the flag once it has sent everything, which the late rank would have to hold. */
static void check_root_is_held_back(osc_team *pair, const char *flag, size_t bytes, int calls)
{
    char *data = zeroed(bytes);

    if (me() == 1) {
        for (const double end = test_now() + 0.1; test_now() < end; test_sleep(1e-4))
            ASSERT_OK(osc_progress(pair));
        ASSERT(!flag_is_raised(flag));
    }
    for (int call = 0; call < calls; call++)
        ASSERT_OK(osc_broadcast(pair, 0, data, bytes));
    if (me() == 0)
        raise_flag(flag);
    ASSERT_OK(osc_barrier(pair));
    free(data);
}

TEST a_root_cannot_flood_a_late_rank(void)
{
    osc_team *pair;

    SKIP_WITHOUT_PEER();
    ASSERT_OK(osc_team_split(test_world(), me() < 2 ? 0 : -1, 0, &pair));
    if (pair == NULL)
        return;
    check_root_is_held_back(pair, "one long", 4 * MIB, 1);
    check_root_is_held_back(pair, "some medium", 64 * KIB, 150);
    check_root_is_held_back(pair, "many short", 1, 600);
    ASSERT_OK(osc_team_free(pair));
}

/* As a container's default profile does. It cannot be undone, so this test comes last. */
static void forbid_cross_memory_attach(void)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    const struct sock_fprog program = {LENGTH(rules), rules};

    ASSERT_EQ(0, prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
    ASSERT_EQ(0, prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program));
}

TEST long_calls_do_without_cross_memory_attach(void)
{
    enum { COUNT = 100000 };
    int64_t *sums = zeroed(COUNT * WORD);

    if (me() % 2 == 0)
        forbid_cross_memory_attach();
    for (int call = 0; call < 2; call++) {
        fill_run(sums, COUNT, 1, me(), 1);
        ASSERT_OK(osc_allreduce(test_world(), sums, sums, COUNT, OSC_INT64, OSC_SUM));
        assert_run(sums, COUNT, 1, ranks() * last_rank() / 2, ranks());
    }
    free(sums);
}

TEST a_long_result_may_overlap_its_source_on_either_side(void)
{
    enum { COUNT = 300000, SHIFT = 5 };
    int64_t *low = zeroed((COUNT + SHIFT) * WORD), *high = low + SHIFT;

    fill_run(low, COUNT, 1, me(), 1);
    ASSERT_OK(osc_allreduce(test_world(), low, high, COUNT, OSC_INT64, OSC_SUM));
    assert_run(high, COUNT, 1, ranks() * last_rank() / 2, ranks());
    fill_run(high, COUNT, 1, me(), 1);
    ASSERT_OK(osc_scan(test_world(), high, low, COUNT, OSC_INT64, OSC_SUM));
    assert_run(low, COUNT, 1, (me() + 1) * me() / 2, me() + 1);
    free(low);
}

SUITE(promises)
{
    RUN_TEST(bad_arguments_are_named_and_change_nothing);
    RUN_TEST(empty_calls_need_no_buffers);
    RUN_TEST(a_block_of_the_wrong_size_fails_only_its_receiver);
    RUN_TEST(ranks_that_disagree_are_told_so);
    RUN_TEST(word_of_a_mismatch_reaches_every_rank_that_waits);
    RUN_TEST(requests_advance_while_the_program_computes);
    RUN_TEST(requests_outlive_their_team_and_type_and_cross_on_two_teams);
    RUN_TEST(a_root_cannot_flood_a_late_rank);
    RUN_TEST(a_long_result_may_overlap_its_source_on_either_side);
    RUN_TEST(long_calls_do_without_cross_memory_attach);
}
