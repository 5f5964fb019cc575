/* test/api/teams_test.c: making teams, and collectives and windows on several at once. */
#include "test/api/support.h"

/* The world ranks first, first + step, ... */
typedef struct members {
    int first, step, count;
} members;

static int world_rank(members m, int rank)
{
    return m.first + rank % m.count * m.step;
}

static members everyone(void)
{
    return (members){0, 1, ranks()};
}

static members reversed(members m)
{
    return (members){world_rank(m, m.count - 1), -m.step, m.count};
}

static members of_my_parity(void)
{
    return (members){me() % 2, 2, (ranks() + 1 - me() % 2) / 2};
}

static void assert_members(osc_team *team, members m)
{
    int *all = zeroed((size_t)m.count * sizeof *all), mine = me(), last = me(), count = 1;

    ASSERT_EQ(m.count, osc_size(team));
    ASSERT_EQ(me(), world_rank(m, osc_rank(team)));
    ASSERT_OK(osc_allgather(team, &mine, all, sizeof mine));
    for (int rank = 0; rank < m.count; rank++)
        ASSERT_EQ(world_rank(m, rank), all[rank]);
    ASSERT_OK(osc_broadcast(team, m.count - 1, &last, sizeof last));
    ASSERT_EQ(world_rank(m, m.count - 1), last);
    ASSERT_OK(osc_allreduce(team, &count, &count, 1, OSC_INT32, OSC_SUM));
    ASSERT_EQ(m.count, count);
    ASSERT_OK(osc_barrier(team));
    free(all);
}

static osc_team *split(osc_team *parent, int color, int key)
{
    osc_team *team = parent;

    ASSERT_OK(osc_team_split(parent, color, key, &team));
    return team;
}

static void check_and_free(osc_team *team, members m)
{
    assert_members(team, m);
    ASSERT_OK(osc_team_free(team));
}

TEST split_orders_by_key_then_by_parent_rank(void)
{
    osc_team *backwards = split(test_world(), 1 << 30, -me());

    check_and_free(split(test_world(), me() % 2, 0), of_my_parity());
    check_and_free(split(backwards, me() % 2, 7), reversed(of_my_parity()));
    check_and_free(split(backwards, me(), 0), (members){me(), 1, 1});
    check_and_free(backwards, reversed(everyone()));
    PASS();
}

TEST a_negative_color_joins_no_team(void)
{
    osc_team *team = split(test_world(), me() % 2 ? 0 : -1 - me(), me());

    if (me() % 2)
        check_and_free(team, of_my_parity());
    else
        ASSERT(team == NULL);
    PASS();
}

TEST split_host_keeps_one_host_together(void)
{
    osc_team *host;

    ASSERT_OK(osc_team_split_host(test_world(), &host));
    check_and_free(host, everyone());
    PASS();
}

static osc_team *create(members m, uint64_t tag)
{
    int *list = zeroed((size_t)m.count * sizeof *list);
    osc_team *team;

    for (int rank = 0; rank < m.count; rank++)
        list[rank] = world_rank(m, rank);
    ASSERT_OK(osc_team_create(test_world(), list, (size_t)m.count, tag, &team));
    free(list);
    return team;
}

TEST create_involves_only_the_members(void)
{
    const members m = reversed(of_my_parity());

    if (me() % 2)
        await_flag("even-team-freed"); /* so the odd ranks make no call meanwhile */
    check_and_free(create(m, 5), m);
    if (me() == 0)
        raise_flag("even-team-freed");
    PASS();
}

/* Each rank makes a team with its left neighbour while its right one already asks for the next. */
TEST overlapping_teams_are_told_apart_by_tag(void)
{
    const members lower = {me(), -1, 2}, upper = {me() + 1, -1, 2};
    osc_team *below = me() > 0 ? create(lower, UINT64_MAX - (uint64_t)me()) : NULL;
    osc_team *above = me() < last_rank() ? create(upper, UINT64_MAX - (uint64_t)me() - 1) : NULL;

    if (below != NULL)
        check_and_free(below, lower);
    if (above != NULL)
        check_and_free(above, upper);
    for (int again = 0; again < 3; again++)
        check_and_free(create(everyone(), 0), everyone());
    PASS();
}

TEST create_refuses_a_rank_outside_the_parent(void)
{
    const int list[] = {me(), 977};
    osc_team *team;

    ASSERT_REFUSED(OSC_ERR_RANK, osc_team_create, test_world(), list, 2, 0, &team);
    ASSERT_MENTIONS("977");
    PASS();
}

/* Only the even ranks make the extra window, so ranks differ in how many they have made. */
TEST windows_of_several_teams_stay_apart_and_outlive_them(void)
{
    const members sets[] = {of_my_parity(), of_my_parity(), reversed(everyone()), everyone()};
    const size_t first = (size_t)me() % 2;
    int64_t *cell[LENGTH(sets)], stamp[LENGTH(sets)];
    osc_win *win[LENGTH(sets)];
    int place[LENGTH(sets)];

    for (size_t t = first; t < LENGTH(sets); t++) {
        osc_team *team = create(sets[t], 100 + t);
        place[t] = osc_rank(team);
        stamp[t] = 1000 * (int64_t)t + me();
        ASSERT_OK(osc_win_allocate(team, WORD, WORD, NULL, &cell[t], &win[t]));
        ASSERT_OK(osc_team_free(team));
        ASSERT_OK(osc_fence(win[t], 0));
    }
    for (size_t t = first; t < LENGTH(sets); t++) {
        ASSERT_EQ(OSC_ROUTE_SELF, query(win[t], place[t]).route);
        ASSERT_REFUSED(OSC_ERR_RANK, osc_put, win[t], sets[t].count, 0, &stamp[t], WORD);
        ASSERT_OK(osc_put(win[t], (place[t] + 1) % sets[t].count, 0, &stamp[t], WORD));
    }
    for (size_t t = first; t < LENGTH(sets); t++) {
        ASSERT_OK(osc_fence(win[t], 0));
        ASSERT_EQ(1000 * (int)t + world_rank(sets[t], place[t] + sets[t].count - 1), *cell[t]);
        ASSERT_OK(osc_win_free(win[t]));
    }
    PASS();
}

SUITE(teams)
{
    RUN_TEST(split_orders_by_key_then_by_parent_rank);
    RUN_TEST(a_negative_color_joins_no_team);
    RUN_TEST(split_host_keeps_one_host_together);
    RUN_TEST(create_involves_only_the_members);
    RUN_TEST(overlapping_teams_are_told_apart_by_tag);
    RUN_TEST(create_refuses_a_rank_outside_the_parent);
    RUN_TEST(windows_of_several_teams_stay_apart_and_outlive_them);
}
