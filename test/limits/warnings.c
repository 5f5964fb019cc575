/* test/limits/warnings.c: collects the warnings that osc prints. */
#include "test/limits/warnings.h"

#include "test/harness.h"

#include <stdio.h>
#include <string.h>

static FILE *warnings;

void capture_warnings(void)
{
    warnings = stderr = tmpfile();
    ASSERT(warnings != NULL);
}

int count_warnings(const char *text)
{
    char line[512];
    int count = 0;

    rewind(warnings);
    while (fgets(line, sizeof line, warnings) != NULL)
        count += strstr(line, text) != NULL;
    return count;
}
