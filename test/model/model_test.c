/* test/model/model_test.c: runs random legal programs, and compares every byte with a serial model.
 *
 * Every rank generates the same program from the seed and takes its own steps of it. Seeds count up
 * from MODEL_SEED (default 1) for MODEL_SECONDS; MODEL_SEED alone runs that one program. Every
 * third seed also runs a program of queues. */
#include "test/model/program.h"
#include "test/model/queues.h"
#include "test/world.h"

#include <string.h>

static const double default_seconds = 1.5;

enum { SEEDS_PER_QUEUE_PROGRAM = 3 };

/* Turns a deadlock into a failure that lists the program. */
void test_configure(osc_options *options)
{
    options->timeout = 40;
}

static uint64_t first_seed(void)
{
    const char *text = getenv("MODEL_SEED");
    char *end;

    if (text == NULL)
        return 1;
    const uint64_t seed = strtoull(text, &end, 10);
    if (end == text || end[strspn(end, " ")] != '\0')
        FAIL("MODEL_SEED is \"%s\", not a whole number", text);
    return seed;
}

static double duration(void)
{
    const char *text = getenv("MODEL_SECONDS");
    char *end;

    if (text == NULL)
        return getenv("MODEL_SEED") != NULL ? 0 : default_seconds;
    const double seconds = strtod(text, &end);
    if (end == text || end[strspn(end, " ")] != '\0' || !(seconds >= 0))
        FAIL("MODEL_SECONDS is \"%s\", not a number of seconds", text);
    return seconds;
}

static closeness closeness_of_ranks(void)
{
    const char *route = getenv("TEST_ROUTE");
    osc_team *host;

    ASSERT_EQ(OSC_OK, osc_team_split_host(test_world(), &host));
    const bool is_one_host = osc_size(host) == osc_size(test_world());
    ASSERT_EQ(OSC_OK, osc_team_free(host));
    if (!is_one_host)
        return ON_SEVERAL_HOSTS;
    return route != NULL && strcmp(route, "tcp") != 0 ? MAPPABLE : ON_ONE_HOST;
}

/* Shuffles the ranks and cuts them into two teams, which run different programs at once. Gives
 * this rank's team, and makes `from` that team's own. */
static osc_team *random_team(source *from, uint64_t tag)
{
    osc_team *world = test_world(), *team;
    const size_t size = (size_t)osc_size(world), *order = permutation(from, size);
    const size_t cut = one_in(from, 2) ? size : below(from, size);
    int *ranks = KEEP(from, int, size);
    size_t position = 0;

    for (size_t i = 0; i < size; i++) {
        ranks[i] = (int)order[i];
        position = ranks[i] == osc_rank(world) ? i : position;
    }
    const size_t first = position < cut ? 0 : cut, count = position < cut ? cut : size - cut;
    if (one_in(from, 2))
        ASSERT_EQ(OSC_OK, osc_team_split(world, (int)first, (int)position, &team));
    else
        ASSERT_EQ(OSC_OK, osc_team_create(world, ranks + first, count, tag, &team));
    ASSERT_EQ(count, osc_size(team));
    ASSERT_EQ(position - first, osc_rank(team));
    from->state = test_random(&from->state) + first;
    return team;
}

static void run_seed(uint64_t seed, closeness ranks_are)
{
    source from = {.state = seed};

    test_context("seed %llu: run this test again with --test_env=MODEL_SEED=%llu",
                 (unsigned long long)seed, (unsigned long long)seed);
    osc_team *team = one_in(&from, 3) ? test_world() : random_team(&from, seed);
    program_run(program_generate(&from, osc_size(team), ranks_are), team);
    if (seed % SEEDS_PER_QUEUE_PROGRAM == 0)
        queues_run(test_random(&from.state), team);
    if (team != test_world())
        ASSERT_EQ(OSC_OK, osc_team_free(team));
    source_release(&from);
}

TEST random_programs_match_the_model(void)
{
    osc_team *world = test_world();
    const closeness ranks_are = closeness_of_ranks();
    const uint64_t first = first_seed();
    const double end = test_now() + duration();
    uint64_t seed = first;

    for (bool more = true; more; seed++) {
        run_seed(seed, ranks_are);
        more = test_now() < end;
        ASSERT_EQ(OSC_OK, osc_broadcast(world, 0, &more, sizeof more));
    }
    if (osc_rank(world) == 0)
        printf("seeds %llu to %llu\n", (unsigned long long)first, (unsigned long long)seed - 1);
    PASS();
}

SUITE(model)
{
    RUN_TEST(random_programs_match_the_model);
}
