/* test/bridge/unit/handle_map_test.c: the map from the host's handles to the bridge's records. */
#include "mpi/handle_map.h"
#include "test/harness.h"

static handle_map map;

static size_t depth_of(const handle_slot *slot)
{
    if (slot == NULL)
        return 0;
    const size_t left = depth_of(slot->children[0]), right = depth_of(slot->children[1]);
    return 1 + (left > right ? left : right);
}

/* A datatype may have a million parts, each with a handle. In lists, some would lie 60 deep. */
TEST a_million_handles_lie_a_few_steps_deep(void)
{
    /* MPICH counts up from a tag, and Open MPI's are the addresses of objects. */
    static const struct {
        uintptr_t first, step;
    } hosts[] = {{0xffffffffcc000000, 1}, {0x55d0c0a80010, 512}};
    enum { HANDLES = 1000000 };

    for (size_t h = 0; h < LENGTH(hosts); h++) {
        handle_clear(&map);
        for (uintptr_t i = 0; i < HANDLES; i++)
            ASSERT(handle_add(&map, hosts[h].first + i * hosts[h].step, (void *)(i + 1)));
        for (uintptr_t i = 0; i < HANDLES; i++)
            ASSERT_EQ(i + 1, handle_find(&map, hosts[h].first + i * hosts[h].step));
        for (size_t root = 0; root < LENGTH(map.roots); root++)
            ASSERT(depth_of(&map.roots[root]) <= 20);
    }
}

TEST it_agrees_with_an_array(void)
{
    enum { KEYS = 100000 };
    static void *expected[KEYS];
    uint64_t seed = 1;

    handle_clear(&map);
    for (uintptr_t step = 1; step <= 5 * KEYS; step++) {
        const uintptr_t key = 1 + test_random(&seed) % (KEYS - 1);

        ASSERT(handle_find(&map, key) == expected[key]);
        if (test_random(&seed) % 2 == 0) {
            expected[key] = (void *)step;
            ASSERT(handle_add(&map, key, expected[key]));
            handle_remove(&map, key, &seed); /* of an earlier record */
        } else {
            handle_remove(&map, key, expected[key]);
            expected[key] = NULL;
        }
    }
}

SUITE(handle_map)
{
    RUN_TEST(a_million_handles_lie_a_few_steps_deep);
    RUN_TEST(it_agrees_with_an_array);
}
