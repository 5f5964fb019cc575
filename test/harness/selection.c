/* test/harness/selection.c: which tests a filter and a shard leave to run. */
#include "test/harness/run.h"

#include <stdio.h>
#include <string.h>

/* Only the latest `*` ever needs to take more of the name, so this never recurses. */
static bool matches(const char *pattern, const char *end, const char *name)
{
    const char *after_star = NULL, *star_took = NULL;

    while (*name != '\0') {
        if (pattern < end && *pattern == '*') {
            after_star = ++pattern;
            star_took = name;
        } else if (pattern < end && (*pattern == '?' || *pattern == *name)) {
            pattern++;
            name++;
        } else if (after_star != NULL) {
            pattern = after_star;
            name = ++star_took;
        } else {
            return false;
        }
    }
    while (pattern < end && *pattern == '*')
        pattern++;
    return pattern == end;
}

static bool matches_any(const char *patterns, const char *end, const char *name)
{
    while (patterns < end) {
        const char *colon = memchr(patterns, ':', (size_t)(end - patterns));
        const char *stop = colon != NULL ? colon : end;

        if (matches(patterns, stop, name))
            return true;
        patterns = stop + 1;
    }
    return false;
}

static bool passes_filter(const test_case *test, const char *filter)
{
    const char *dash = filter + strcspn(filter, "-"), *end = filter + strlen(filter);
    char name[512];

    snprintf(name, sizeof name, "%s.%s", test->suite, test->name);
    if (dash != filter && !matches_any(filter, dash, name))
        return false;
    return dash == end || !matches_any(dash + 1, end, name);
}

bool test__is_disabled(const test_case *test)
{
    static const char prefix[] = "DISABLED_";

    return strncmp(test->suite, prefix, strlen(prefix)) == 0 ||
           strncmp(test->name, prefix, strlen(prefix)) == 0;
}

/* As in GoogleTest, a listing ignores shards, and disabled tests take no turn among them. */
void test__select(test_list *tests, const test_options *options)
{
    size_t kept = 0;
    long turn = 0;

    for (size_t i = 0; i < tests->count; i++) {
        const test_case *test = &tests->cases[i];

        if (!passes_filter(test, options->filter))
            continue;
        if (options->list_only || turn % options->shards == options->shard)
            tests->cases[kept++] = *test;
        turn += !test__is_disabled(test);
    }
    tests->count = kept;
}
