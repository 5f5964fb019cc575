/* test/foreign_leaks.c: tells LeakSanitizer to pass over what UCX and PMIx allocate.
 *
 * UCX loses blocks when a worker or a connection fails halfway, and a live worker has blocks that
 * only its own mappings point to. PMIx loses two strings in every run. Other tests go without this,
 * so they still find a UCX object that osc forgets. */

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the sanitizer's name */
const char *__lsan_default_suppressions(void)
{
    return "leak:libucs.so\nleak:libuct.so\nleak:libpmix.so\n";
}
