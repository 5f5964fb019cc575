/* test/diagnosis/model_test.c: the model's random programs under the race checker. They raise
 * nothing; without one synchronisation that they need, they do. */
#include "test/diagnosis/engine.h"
#include "test/harness.h"
#include "test/model/races.h"

static osc_team *world;

static void finalize(void)
{
    ASSERT_EQ(OSC_OK, osc_finalize(world));
}

static const program *program_of(source *from)
{
    if (world == NULL) {
        world = start_job(&(osc_options){.timeout = 100});
        test_set_teardown(finalize);
    }
    test_context("seed %llu", (unsigned long long)from->state);
    return program_generate(from, osc_size(world), ON_ONE_HOST);
}

static size_t races_in(const program *plan)
{
    program_run(plan, world);
    size_t races = take_races(world);
    ASSERT_EQ(OSC_OK, osc_allreduce(world, &races, &races, 1, OSC_UINT64, OSC_MAX));
    return races;
}

static uint64_t seeds(uint64_t usual)
{
    const char *text = getenv("MODEL_SEEDS");

    return text != NULL ? strtoull(text, NULL, 10) : usual;
}

TEST legal_programs_raise_nothing(void)
{
    for (uint64_t seed = 1; seed <= seeds(20); seed++) {
        source from = {.state = seed};

        ASSERT_EQ(0, races_in(program_of(&from)));
        source_release(&from);
    }
    PASS();
}

/* The checker lets an operation pass whose arrival another rank may have seen. */
static bool is_plain(const operation *op)
{
    return (op->action == GET || (op->action == PUT && op->bytes > sizeof(uint64_t))) &&
           op->counter == NO_COUNTER;
}

/* Whether the model itself finds a race without `left_out`. It is then between operations of one
 * rank, which still run in order under the checker, so the runner gets the bytes that it expects.
 */
static bool is_needed(source *from, const program *plan, const step *left_out)
{
    history past = {.from = from};

    if (left_out->kind != FLUSH && left_out->kind != ORDER)
        return false;
    for (const step *taken = plan->steps; taken != NULL; taken = taken->next) {
        if (taken->kind == OPERATE && is_plain(taken->operation) &&
            !history_admit(&past, taken->operation))
            return true;
        if (taken->kind != OPERATE && taken != left_out)
            history_note(&past, taken);
        if (taken->kind == NOTIFY)
            history_note(&past,
                         &(step){.kind = ORDER, .rank = taken->rank, .target = taken->target});
    }
    return false;
}

static bool remove_a_needed_step(source *from, const program *plan)
{
    for (step *before = plan->steps; before != NULL && before->next != NULL;
         before = before->next) {
        if (is_needed(from, plan, before->next)) {
            before->next = before->next->next;
            return true;
        }
    }
    return false;
}

TEST programs_that_lack_a_step_are_caught(void)
{
    for (uint64_t seed = 1, tried = 0; tried < seeds(4); seed++) {
        source from = {.state = seed};
        const program *plan = program_of(&from);

        if (remove_a_needed_step(&from, plan)) {
            tried++;
            ASSERT(races_in(plan) > 0);
        }
        source_release(&from);
    }
    PASS();
}

SUITE(checked_model)
{
    RUN_TEST(legal_programs_raise_nothing);
    RUN_TEST(programs_that_lack_a_step_are_caught);
}
