/* test/memcheck/memcheck_test.c: runs reader.c under each checker, on every route. */
#include "test/command.h"

#include <stdio.h>

/* `places` turns the checker's output into one line for each bad access, with its place. */
static void reports_the_early_lines(const char *reader, const char *places)
{
    char script[1000];

    for (size_t i = 0; i < TEST_ROUTES; i++) {
        snprintf(script, sizeof script,
                 "grep -n '/. early ./$' \"$READER_SOURCE\" | cut -d: -f1 >\"$SCRATCH/early\" && "
                 "test -s \"$SCRATCH/early\" && %s \"$OSCRUN\" -n 2 %s >\"$SCRATCH/log\" 2>&1 && "
                 "<\"$SCRATCH/log\" %s | sed 's/.*reader.c:\\([0-9]*\\).*/\\1/' | sort -n | "
                 "diff \"$SCRATCH/early\" - || { head -c 20000 \"$SCRATCH/log\"; exit 1; }",
                 test_route_variables[i], reader, places);
        test_shell(0, script);
    }
}

TEST address_sanitizer_reports_early_accesses(void)
{
    reports_the_early_lines("env ASAN_OPTIONS=halt_on_error=0 \"$ASAN_READER\"", "grep ^SUMMARY");
    PASS();
}

TEST valgrind_reports_early_accesses(void)
{
#ifdef __SANITIZE_ADDRESS__
    SKIP("Valgrind cannot run a program that has AddressSanitizer");
#endif
    if (*test_shell(0, "command -v valgrind || true") == '\0')
        SKIP("valgrind is not installed");
    /* The loader's strncmp reads whole words, which Valgrind reports for a UCX with an RPATH. */
    reports_the_early_lines("valgrind -q \"$READER\"", "sed -n '/== Invalid /{n;/ strncmp /!p}'");
    PASS();
}

SUITE(memcheck)
{
    RUN_TEST(address_sanitizer_reports_early_accesses);
    RUN_TEST(valgrind_reports_early_accesses);
}
