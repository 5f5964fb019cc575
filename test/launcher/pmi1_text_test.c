/* test/launcher/pmi1_text_test.c: parsing replies, and encoding values. */
#include "test/harness.h"
#include "transports/launcher/pmi1_text.h"

#define TEXT osc__pmi1_text_of

TEST fields_are_found_by_their_whole_key(void)
{
    const osc__pmi1_text line = TEXT("  xvalue=1 flag value=a=b  cmd=get_result");

    ASSERT(osc__pmi1_is(osc__pmi1_field(line, "cmd"), "get_result"));
    ASSERT(osc__pmi1_is(osc__pmi1_field(line, "value"), "a=b"));
    ASSERT_EQ(0, osc__pmi1_field(line, "val").length);
}

TEST only_a_missing_or_zero_rc_is_success(void)
{
    ASSERT(osc__pmi1_succeeded(TEXT("cmd=barrier_out")));
    ASSERT(osc__pmi1_succeeded(TEXT("cmd=put_result rc=0")));
    ASSERT(!osc__pmi1_succeeded(TEXT("cmd=get_result rc=-1")));
    ASSERT(!osc__pmi1_succeeded(TEXT("rc=1 cmd=get_result")));
}

TEST numbers_never_wrap(void)
{
    ASSERT_EQ(INT_MAX, osc__pmi1_number(TEXT("2147483647")));
    ASSERT_EQ(-1, osc__pmi1_number(TEXT("2147483648")));
    ASSERT_EQ(-1, osc__pmi1_number(TEXT("")));
    ASSERT_EQ(12, osc__pmi1_dead_rank(TEXT("rc=-1 msg=rank_12_died")));
    ASSERT_EQ(-1, osc__pmi1_dead_rank(TEXT("rc=-1 msg=rank_12_left")));
}

TEST values_survive_any_size_of_piece(void)
{
    for (uint64_t seed = 0; seed < 500; seed++) {
        uint64_t state = seed;
        uint8_t sent[700], received[sizeof sent];
        char value[200];
        const size_t count = test_random(&state) % sizeof sent;
        const size_t room = 5 + test_random(&state) % (sizeof value - 5);

        test_context("seed %d", (int)seed);
        for (size_t i = 0; i < count; i++)
            sent[i] = test_random(&state) % (1 + seed % 90) == 0 ? (uint8_t)test_random(&state) : 0;
        for (size_t done = 0, piece; done < count; done += piece) {
            piece = osc__pmi1_encode(sent + done, count - done, value, room);
            ASSERT(piece > 0 && strlen(value) < room && strpbrk(value, " =;\n") == NULL);
            ASSERT_EQ(piece, osc__pmi1_decode(TEXT(value), received + done, count - done));
        }
        ASSERT_MEM_EQ(sent, received, count);
    }
}

TEST padding_fits_in_one_value(void)
{
    const uint8_t record[4096] = {1, 2, 3};
    char value[513];

    ASSERT_EQ(sizeof record, osc__pmi1_encode(record, sizeof record, value, sizeof value));
}

TEST malformed_values_are_refused(void)
{
    static const char *const values[] = {"", "AAA", "AA*A", ".", ".E", "AAAAAAAA"};
    uint8_t bytes[3];

    for (size_t i = 0; i < OSC__LENGTH(values); i++)
        ASSERT_EQ(0, osc__pmi1_decode(TEXT(values[i]), bytes, sizeof bytes));
}

SUITE(pmi1_text)
{
    RUN_TEST(fields_are_found_by_their_whole_key);
    RUN_TEST(only_a_missing_or_zero_rc_is_success);
    RUN_TEST(numbers_never_wrap);
    RUN_TEST(values_survive_any_size_of_piece);
    RUN_TEST(padding_fits_in_one_value);
    RUN_TEST(malformed_values_are_refused);
}
