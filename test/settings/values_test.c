/* test/settings/values_test.c: the spellings of a value, and what each means. */
#include "osc/impl/settings/values.h"
#include "test/harness.h"

#define SPELLINGS(...) ((const char *const[]){__VA_ARGS__, NULL})

static void expect(osc__value_kind kind, osc__value_verdict verdict, double wanted,
                   const char *const *spellings)
{
    for (; *spellings != NULL; spellings++) {
        double value = 0;

        test_context("\"%s\"", *spellings);
        ASSERT_EQ(verdict, osc__read_value(kind, *spellings, &value));
        if (value < wanted * (1 - 1e-12) || value / (1 + 1e-12) > wanted)
            FAIL("read %.17g, expected %.17g", value, wanted);
    }
}

#define MEANS(kind, value, ...)                                                                    \
    expect(OSC__VALUE_##kind, OSC__VALUE_READ, value, SPELLINGS(__VA_ARGS__))
#define IS(kind, verdict, ...)                                                                     \
    expect(OSC__VALUE_##kind, OSC__VALUE_##verdict, 0, SPELLINGS(__VA_ARGS__))

TEST words(void)
{
    MEANS(USE, OSC_NEVER, "never", "No", " OFF\r\n", "0", "false", "\"disabled\"", "' n '");
    MEANS(USE, OSC_ALWAYS, "always", "YES", "on", "1", "True", "\xef\xbb\xbfy\xc2\xa0");
    MEANS(USE, OSC_AUTO, "Auto");
    MEANS(FLAG, 1, "yes", "1");
    MEANS(FLAG, 0, "no", "0");
    MEANS(LOG, OSC__LOG_NONE, "none", "off");
    MEANS(LOG, OSC__LOG_WARN, "WARN", "warning");
    MEANS(LOG, OSC__LOG_INFO, "info");
    IS(USE, BAD, "2", "maybe", "ye", "no|n", "n o", "\"no");
    IS(USE, UNSET, "", " \t", "default", "\"\"", "' '");
}

TEST times(void)
{
    MEANS(SECONDS, 0.5, "0.5", ".5", "0,5", "0,500", "500ms", "500 MS", "5e-1", "500000us");
    MEANS(SECONDS, 120, "120", "+120.", "2 min", "2m", "2\xc2\xa0Minutes", "120s", "1.2E+02");
    MEANS(SECONDS, 1.5, "1.500", "1,5 s");
    MEANS(SECONDS, 3600, "1h", "3 600", "3,600.0", "3.600,0", "3_600_000 ms");
    MEANS(SECONDS, OSC__FOREVER, "never", "Infinity", "off");
    IS(SECONDS, UNSET, "0", "0.0 s", "auto");
    IS(SECONDS, AMBIGUOUS, "1,500");
    IS(SECONDS, BAD, "-1", "nan", "s", ".", "1.2.3", "1:30", "1m30s", "5 parsecs", "1e999", "1 5");
}

TEST sizes(void)
{
    MEANS(BYTES, 65536, "65536", "64k", "64 KB", "64KiB", "0x10000", "65,536", "65'536 bytes");
    MEANS(BYTES, 1536, "1.5k", "1,5k", "1536.0", "01536");
    MEANS(BYTES, 1048576, "1M", "1.048.576", "1 048 576", "1,048,576");
    MEANS(BYTES, 103, "0.1k");
    MEANS(COUNT, 65536, "64k");
    IS(BYTES, UNSET, "0", "0k");
    IS(BYTES, AMBIGUOUS, "64.000", "1,500k");
    IS(BYTES, BAD, "1.5", "-4k", "k", "0x", "4 kk", "64,00,0", "never");
    IS(COUNT, BAD, "4 bytes");
}

TEST a_value_too_long_is_refused_whole(void)
{
    char digits[OSC__LONGEST_VALUE + 2] = "";

    memset(digits, '0', OSC__LONGEST_VALUE);
    digits[OSC__LONGEST_VALUE - 1] = '7';
    MEANS(COUNT, 7, digits);
    digits[OSC__LONGEST_VALUE] = '7';
    IS(COUNT, BAD, digits);
}

SUITE(values)
{
    RUN_TEST(words);
    RUN_TEST(times);
    RUN_TEST(sizes);
    RUN_TEST(a_value_too_long_is_refused_whole);
}
