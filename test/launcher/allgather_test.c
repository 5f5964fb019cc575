/* test/launcher/allgather_test.c: every rank's bytes arrive intact through a real launcher. */
#include "test/harness.h"
#include "transports/launcher/launcher.h"

/* Differs by seed, and alternates between stretches of noise and of zeros. */
static void fill(uint8_t *bytes, size_t count, uint64_t seed)
{
    for (size_t i = 0; i < count; i++)
        bytes[i] = i / 100 % 2 == 0 ? (uint8_t)test_random(&seed) : 0;
}

static void gather_and_check(osc__launcher *launcher, size_t bytes, uint64_t seed)
{
    uint8_t *mine = malloc(bytes + 1), *all = malloc(bytes * (size_t)launcher->size + 1);
    osc__cause cause;

    ASSERT(mine != NULL && all != NULL);
    test_context("%zu bytes, seed %llu", bytes, (unsigned long long)seed);
    fill(mine, bytes, seed + (uint64_t)launcher->rank);
    if (osc__launcher_allgather(launcher, mine, all, bytes, &cause) != OSC_OK)
        FAIL("%s", cause.text);
    for (size_t rank = 0; rank < (size_t)launcher->size; rank++) {
        fill(mine, bytes, seed + rank);
        ASSERT_MEM_EQ(mine, all + rank * bytes, bytes);
    }
    free(mine);
    free(all);
}

TEST a_second_job_in_the_process_gets_fresh_data(void)
{
    static const size_t sizes[] = {1, 0, 2, 3, 383, 384, 385, 5000};

    for (uint64_t job = 0; job < 2; job++) {
        osc__launcher launcher;
        osc__cause cause;

        if (osc__launcher_open(&launcher, NULL, 0, &cause) != OSC_OK)
            FAIL("%s", cause.text);
        ASSERT(launcher.size > 1);
        for (size_t i = 0; i < OSC__LENGTH(sizes); i++)
            gather_and_check(&launcher, sizes[i], job * 1000);
        osc__launcher_close(&launcher);
    }
}

SUITE(allgather)
{
    RUN_TEST(a_second_job_in_the_process_gets_fresh_data);
}
