/* test/collectives/model_test.c: every collective call against a serial model, on teams of every
 * size, with their ranks in the world's order and shuffled. on_hosts.sh spreads them over hosts. */
#include "test/api/support.h"

#include <math.h>

enum { MOST_RANKS = 32, LARGEST_SUBTEAM = 9, GUARD = 0x5a5a5a5a };

/* In words: within a ring's slot, beyond it, long enough to be sliced, and several rounds. */
static const size_t COUNTS[] = {1, 37, 4099};
enum { LONG_COUNT = (1 << 17) + 4099 };

typedef struct trial {
    osc_team *team;
    int me, size;
    size_t count;
    bool is_in_place;
} trial;

static uint64_t word_of(int rank, size_t index)
{
    return ((uint64_t)rank + 1) * 0x9e3779b97f4a7c15 + index * ((uint64_t)rank + 3);
}

/* A guard follows. */
static uint64_t *new_words(size_t count)
{
    uint64_t *words = zeroed((count + 1) * WORD);

    words[count] = GUARD;
    return words;
}

static void free_words(uint64_t *words, size_t count)
{
    ASSERT_EQ(GUARD, words[count]);
    free(words);
}

static void fill(uint64_t *words, size_t count, int rank)
{
    for (size_t i = 0; i < count; i++)
        words[i] = word_of(rank, i);
}

/* The sum over ranks `first` up to `end`. Each rank's words are an arithmetic series. */
static void assert_sums(const uint64_t *words, size_t count, int first, int end)
{
    uint64_t sum = 0, step = 0;

    for (int rank = first; rank < end; rank++) {
        sum += word_of(rank, 0);
        step += word_of(rank, 1) - word_of(rank, 0);
    }
    for (size_t i = 0; i < count; i++, sum += step)
        if (words[i] != sum)
            FAIL("word %zu is not the sum over ranks %d..%d", i, first, end - 1);
}

static void assert_words(const uint64_t *words, size_t count, int rank)
{
    assert_sums(words, count, rank, rank + 1);
}

static void try_sizes(osc_team *team, bool is_shuffled, void (*check)(const trial *))
{
    const int size = osc_size(team);
    const bool goes_long = size <= 3 || size == LARGEST_SUBTEAM;

    for (size_t i = 0; i < 2 * (LENGTH(COUNTS) + goes_long); i++) {
        const size_t count = i / 2 < LENGTH(COUNTS) ? COUNTS[i / 2] : LONG_COUNT;
        const trial t = {team, osc_rank(team), size, count, i % 2 == 1};

        describe("%d ranks, shuffled: %d, %zu words, in place: %d", size, is_shuffled, count,
                 t.is_in_place);
        check(&t);
    }
}

/* The ranks left out of one team form another. */
static void on_every_team(void (*check)(const trial *))
{
    ASSERT(ranks() <= MOST_RANKS);
    if (ranks() > LARGEST_SUBTEAM) {
        try_sizes(test_world(), false, check);
        return;
    }
    for (int is_shuffled = 0; is_shuffled < 2; is_shuffled++)
        for (int size = (ranks() + 1) / 2; size <= ranks(); size++) {
            uint64_t seed = (uint64_t)size * MOST_RANKS + (uint64_t)me();
            const int key = is_shuffled ? (int)(test_random(&seed) % 1000) : 0;
            osc_team *team;

            ASSERT_OK(osc_team_split(test_world(), (me() + is_shuffled * size / 2) % ranks() < size,
                                     key, &team));
            try_sizes(team, is_shuffled, check);
            ASSERT_OK(osc_team_free(team));
        }
}

TEST ranks_are_on_the_hosts_that_were_asked_for(void)
{
    const char *hosts = getenv("TEST_HOSTS");
    int neighbours = 0;
    osc_team *host;

    for (int rank = 0; rank < ranks(); rank++)
        neighbours += hosts == NULL || hosts[rank] == hosts[me()];
    ASSERT_OK(osc_team_split_host(test_world(), &host));
    ASSERT_EQ(neighbours, osc_size(host));
    ASSERT_OK(osc_team_free(host));
}

static void check_barrier(const trial *t)
{
    static int serial; /* no flag serves twice */
    int name[2] = {me(), serial++};
    const int late = (int)(t->count + t->is_in_place) % t->size;
    char flag[32];

    ASSERT_OK(osc_broadcast(t->team, 0, name, sizeof name));
    (void)snprintf(flag, sizeof flag, "arrived-%d-%d", name[0], name[1]);
    if (t->me == late) {
        test_sleep(0.001);
        raise_flag(flag);
    }
    ASSERT_OK(osc_barrier(t->team));
    ASSERT(flag_is_raised(flag));
}

/* Short values try every root, and long ones one or another. */
static bool is_tried_as_root(const trial *t, int root)
{
    return t->count == 1 || root == (t->is_in_place ? t->size - 1 : t->size / 3);
}

static void check_broadcast(const trial *t)
{
    const size_t count = 2 * t->count;

    for (int root = 0; root < t->size; root++) {
        if (!is_tried_as_root(t, root))
            continue;
        uint64_t *data = new_words(count);
        fill(data, count, t->me);
        ASSERT_OK(osc_broadcast(t->team, root, data, count * WORD));
        assert_words(data, count, root);
        free_words(data, count);
    }
}

typedef enum reduction { ALLREDUCE, REDUCE, SCAN, EXSCAN } reduction;

static osc_status reduce(const trial *t, reduction kind, int root, const void *mine, void *result,
                         size_t count, osc_type type)
{
    switch (kind) {
    case ALLREDUCE:
        return osc_allreduce(t->team, mine, result, count, type, OSC_SUM);
    case REDUCE:
        return osc_reduce(t->team, root, mine, t->me == root || t->is_in_place ? result : NULL,
                          count, type, OSC_SUM);
    case SCAN:
        return osc_scan(t->team, mine, result, count, type, OSC_SUM);
    default:
        return osc_exscan(t->team, mine, result, count, type, OSC_SUM);
    }
}

/* How many ranks, from 0, make up this rank's result; 0 if it has none. */
static int contributors(const trial *t, reduction kind, int root)
{
    if (kind == SCAN || kind == EXSCAN)
        return t->me + (kind == SCAN);
    return kind == ALLREDUCE || t->me == root ? t->size : 0;
}

static void check_sums(const trial *t, reduction kind, int root)
{
    uint64_t *mine = new_words(t->count), *apart = new_words(t->count);
    const int summed = contributors(t, kind, root);

    fill(mine, t->count, t->me);
    ASSERT_OK(reduce(t, kind, root, mine, t->is_in_place ? mine : apart, t->count, OSC_UINT64));
    assert_sums(apart, t->count, 0, t->is_in_place ? 0 : summed);
    if (t->is_in_place && summed > 0)
        assert_sums(mine, t->count, 0, summed);
    else
        assert_words(mine, t->count, t->me);
    free_words(apart, t->count);
    free_words(mine, t->count);
}

static void check_allreduce(const trial *t)
{
    check_sums(t, ALLREDUCE, 0);
}

static void check_reduce(const trial *t)
{
    for (int root = 0; root < t->size; root++)
        if (is_tried_as_root(t, root))
            check_sums(t, REDUCE, root);
}

static void check_scans(const trial *t)
{
    check_sums(t, SCAN, 0);
    check_sums(t, EXSCAN, 0);
}

/* Every other word takes part, and those between stay as they are. */
static void check_strided_sums(const trial *t, reduction kind)
{
    const size_t count = 2 * t->count;
    const int summed = contributors(t, kind, t->size / 2);
    uint64_t *mine = new_words(count), *result = t->is_in_place ? mine : new_words(count);
    osc_type type = strided_words(t->count, 2);

    fill(mine, count, t->me);
    fill(result, count, t->me);
    ASSERT_OK(reduce(t, kind, t->size / 2, mine, result, 1, type));
    for (size_t i = 0; i < count; i++) {
        const bool is_summed = i % 2 == 0 && summed > 0;
        uint64_t expected = is_summed ? 0 : word_of(t->me, i);

        for (int rank = 0; is_summed && rank < summed; rank++)
            expected += word_of(rank, i);
        ASSERT_EQ(expected, result[i]);
    }
    osc_type_free(type);
    if (result != mine)
        free_words(result, count);
    free_words(mine, count);
}

static void check_types_with_gaps(const trial *t)
{
    if (t->count == LONG_COUNT && t->size > 3)
        return;
    for (reduction kind = ALLREDUCE; kind <= EXSCAN; kind++)
        check_strided_sums(t, kind);
}

/* These have 12 bytes, which divide no fragment, slice or round. */
static void check_pairs(const trial *t)
{
    struct pair {
        double value;
        int rank;
    } * pairs;

    if (!t->is_in_place)
        return;
    pairs = zeroed(t->count * sizeof *pairs);
    for (size_t i = 0; i < t->count; i++)
        pairs[i] = (struct pair){(double)(i + (i + (size_t)t->me) % (size_t)t->size), t->me};
    ASSERT_OK(osc_allreduce(t->team, pairs, pairs, t->count, OSC_DOUBLE_INT, OSC_MINLOC));
    for (size_t i = 0; i < t->count; i++)
        ASSERT(pairs[i].value == (double)i && (i + (size_t)pairs[i].rank) % (size_t)t->size == 0);
    free(pairs);
}

/* Rounding, the sign of a zero and the payload of a NaN all show the order of operands. */
static double telling_value(int rank, size_t index)
{
    const uint64_t nan_bits = 0x7ff8000000000001 + (uint64_t)rank;
    double value = 1.0 / (double)(word_of(rank, index) % 997 + 3);

    if (index % 3 == 1)
        value = (index / 3 >> rank % 8) % 2 == 0 ? 0.0 : -0.0;
    else if (index % 3 == 2)
        memcpy(&value, &nan_bits, sizeof value);
    return value;
}

static void check_same_bits(const trial *t)
{
    const size_t count = t->count == LONG_COUNT ? 20011 : t->count + 2;
    double *values = zeroed(3 * count * sizeof *values), *first = values + count;
    double *result = t->is_in_place ? values : first + count;

    for (osc_op op = OSC_SUM; op <= OSC_MIN; op += OSC_MIN - OSC_SUM) {
        for (size_t i = 0; i < count; i++)
            values[i] = telling_value(t->me, i);
        ASSERT_OK(osc_allreduce(t->team, values, result, count, OSC_DOUBLE, op));
        memcpy(first, result, count * sizeof *first);
        ASSERT_OK(osc_broadcast(t->team, 0, first, count * sizeof *first));
        ASSERT_MEM_EQ(first, result, count * sizeof *first);
        ASSERT(result[0] > 0 && result[1] == 0 && isnan(result[2]));
    }
    free(values);
}

/* In words. Uneven blocks include empty ones; swapped ones are the same both ways. */
static size_t block_count(const trial *t, bool is_even, int from, int to)
{
    const size_t count = t->count == LONG_COUNT && t->size > 2 ? t->count / 4 : t->count;

    return is_even ? count : count * (size_t)((from + (t->is_in_place ? to : 2 * to) + 1) % 4) / 2;
}

static void check_allgather(const trial *t, bool is_even)
{
    size_t bytes[MOST_RANKS] = {0}, total = 0, own = 0;

    for (int rank = 0; rank < t->size; total += bytes[rank++] / WORD) {
        bytes[rank] = block_count(t, is_even, rank, 0) * WORD;
        own = rank == t->me ? total : own;
    }
    const size_t count = bytes[t->me] / WORD;
    uint64_t *all = new_words(total), *apart = new_words(count);
    uint64_t *mine = !t->is_in_place ? apart : t->me % 2 == 0 ? all + own : all;
    fill(mine, count, t->me);
    ASSERT_OK(is_even ? osc_allgather(t->team, mine, all, bytes[0])
                      : osc_allgatherv(t->team, count > 0 ? mine : NULL, all, bytes));
    const uint64_t *block = all;
    for (int rank = 0; rank < t->size; block += bytes[rank++] / WORD)
        assert_words(block, bytes[rank] / WORD, rank);
    free_words(apart, count);
    free_words(all, total);
}

static void check_allgathers(const trial *t)
{
    check_allgather(t, true);
    check_allgather(t, false);
}

static void check_alltoall(const trial *t, bool is_even)
{
    size_t from_bytes[MOST_RANKS] = {0}, to_bytes[MOST_RANKS] = {0}, out = 0, in = 0;

    for (int rank = 0; rank < t->size; rank++) {
        out += (from_bytes[rank] = block_count(t, is_even, t->me, rank) * WORD) / WORD;
        in += (to_bytes[rank] = block_count(t, is_even, rank, t->me) * WORD) / WORD;
    }
    uint64_t *from = new_words(out), *to = t->is_in_place ? from : new_words(in), *block = from;
    for (int rank = 0; rank < t->size; block += from_bytes[rank++] / WORD)
        fill(block, from_bytes[rank] / WORD, t->me * MOST_RANKS + rank);
    ASSERT_OK(is_even ? osc_alltoall(t->team, from, to, from_bytes[0])
                      : osc_alltoallv(t->team, from, from_bytes, to, to_bytes));
    block = to;
    for (int rank = 0; rank < t->size; block += to_bytes[rank++] / WORD)
        assert_words(block, to_bytes[rank] / WORD, rank * MOST_RANKS + t->me);
    if (to != from)
        free_words(to, in);
    free_words(from, out);
}

static void check_alltoalls(const trial *t)
{
    check_alltoall(t, true);
    check_alltoall(t, false);
}

/* A blocking call comes between the requests, and they are finished last to first. */
static void check_requests(const trial *t)
{
    uint64_t *mine = new_words(t->count), *apart = new_words(t->count), one = 1;
    uint64_t *result = t->is_in_place ? mine : apart;
    osc_request *requests[3];
    int root = t->me;

    fill(mine, t->count, t->me);
    ASSERT_OK(osc_iallreduce(t->team, mine, result, t->count, OSC_UINT64, OSC_SUM, &requests[0]));
    ASSERT_OK(osc_ibarrier(t->team, &requests[1]));
    ASSERT_OK(osc_broadcast(t->team, t->size - 1, &root, sizeof root));
    ASSERT_OK(osc_iallreduce(t->team, &one, &one, 1, OSC_UINT64, OSC_SUM, &requests[2]));
    for (int i = 2; i >= 0; i--)
        ASSERT_OK(osc_request_wait(&requests[i]));
    assert_sums(result, t->count, 0, t->size);
    ASSERT_EQ(t->size - 1, root);
    ASSERT_EQ(t->size, one);
    free_words(apart, t->count);
    free_words(mine, t->count);
}

#define ON_EVERY_TEAM(name, check)                                                                 \
    TEST name(void)                                                                                \
    {                                                                                              \
        on_every_team(check);                                                                      \
    }

ON_EVERY_TEAM(a_barrier_waits_for_the_last, check_barrier)
ON_EVERY_TEAM(a_broadcast_copies_the_roots_data, check_broadcast)
ON_EVERY_TEAM(an_allreduce_sums_all_ranks, check_allreduce)
ON_EVERY_TEAM(a_reduce_writes_only_at_the_root, check_reduce)
ON_EVERY_TEAM(scans_sum_the_lower_ranks, check_scans)
ON_EVERY_TEAM(reductions_leave_a_types_gaps_alone, check_types_with_gaps)
ON_EVERY_TEAM(an_allreduce_never_splits_an_element, check_pairs)
ON_EVERY_TEAM(an_allreduce_gives_all_the_same_bits, check_same_bits)
ON_EVERY_TEAM(allgathers_pack_blocks_by_rank, check_allgathers)
ON_EVERY_TEAM(alltoalls_transpose_blocks, check_alltoalls)
ON_EVERY_TEAM(requests_keep_the_teams_order, check_requests)

SUITE(model)
{
    RUN_TEST(ranks_are_on_the_hosts_that_were_asked_for);
    RUN_TEST(a_barrier_waits_for_the_last);
    RUN_TEST(a_broadcast_copies_the_roots_data);
    RUN_TEST(an_allreduce_sums_all_ranks);
    RUN_TEST(a_reduce_writes_only_at_the_root);
    RUN_TEST(scans_sum_the_lower_ranks);
    RUN_TEST(reductions_leave_a_types_gaps_alone);
    RUN_TEST(an_allreduce_never_splits_an_element);
    RUN_TEST(an_allreduce_gives_all_the_same_bits);
    RUN_TEST(allgathers_pack_blocks_by_rank);
    RUN_TEST(alltoalls_transpose_blocks);
    RUN_TEST(requests_keep_the_teams_order);
}
