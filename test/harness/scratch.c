/* test/harness/scratch.c: a folder that the ranks of one run share. */
#define _GNU_SOURCE
#include "test/harness/run.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char path[PATH_MAX];
static bool bazel_owns_it;

/* Outside Bazel, what the ranks have in common is their parent. */
void test__name_scratch_dir(bool launched)
{
    const char *given = test__variable("TEST_TMPDIR"), *temporary = test__variable("TMPDIR");

    bazel_owns_it = given != NULL;
    if (bazel_owns_it)
        snprintf(path, sizeof path, "%s", given);
    else
        snprintf(path, sizeof path, "%s/osc-test-%d", temporary != NULL ? temporary : "/tmp",
                 launched ? getppid() : getpid());
}

static bool is_our_folder(void)
{
    struct stat found;

    return lstat(path, &found) == 0 && S_ISDIR(found.st_mode) && found.st_uid == geteuid();
}

const char *test_scratch_dir(void)
{
    if (mkdir(path, 0700) != 0 && errno != EEXIST)
        FAIL("cannot make %s: %s", path, strerror(errno));
    if (!bazel_owns_it && !is_our_folder())
        FAIL("%s is not a folder of this user's", path);
    return path;
}

static int remove_entry(const char *entry, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(entry);
}

void test__remove_scratch_dir(void)
{
    if (!bazel_owns_it && is_our_folder())
        nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}
