/* test/wire/copy_test.c: osc__copy does what memmove does, on each side of its special cases. */
#include "osc/base/copy.h"
#include "test/harness.h"

enum { PAGE = 4096, MIDDLE = OSC__STRING_COPY + 2 * PAGE, ROOM = 3 * MIDDLE };

static unsigned char actual[ROOM], expected[ROOM];

static void check_copy(ptrdiff_t distance, size_t bytes)
{
    unsigned char *const sides[] = {actual + MIDDLE, expected + MIDDLE};

    for (size_t i = 0; i < bytes; i++)
        sides[0][i] = sides[1][i] = (unsigned char)(i % 251 + (size_t)distance);
    osc__copy(sides[0] + distance, sides[0], bytes);
    memmove(sides[1] + distance, sides[1], bytes);
    if (memcmp(actual, expected, ROOM) != 0)
        FAIL("%zu bytes, moved by %td, differ", bytes, distance);
}

TEST near_far_and_overlapping_copies_match_memmove(void)
{
    static const size_t sizes[] = {0,
                                   8,
                                   OSC__VECTOR_COPY,
                                   OSC__VECTOR_COPY + 1,
                                   3 * PAGE + 5,
                                   OSC__STRING_COPY - 1,
                                   OSC__STRING_COPY};
    static const ptrdiff_t pages[] = {-MIDDLE, -PAGE, 0, PAGE, MIDDLE - PAGE};
    static const ptrdiff_t nudges[] = {0, 1, 16, 31, 32};

    for (size_t i = 0; i < OSC__LENGTH(sizes); i++)
        for (size_t k = 0; k < OSC__LENGTH(pages) * OSC__LENGTH(nudges); k++)
            check_copy(pages[k / OSC__LENGTH(nudges)] + nudges[k % OSC__LENGTH(nudges)], sizes[i]);
    PASS();
}

SUITE(copy)
{
    RUN_TEST(near_far_and_overlapping_copies_match_memmove);
}
