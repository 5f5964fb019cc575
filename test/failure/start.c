/* test/failure/start.c: a job whose start may fail. */
#include "test/failure/start.h"

#include "test/harness.h"

osc_team *world;

static void record_error(void *context, osc_status status, const char *message)
{
    (void)context, (void)status;
    test_record_error(message);
}

osc_status start(void)
{
    const osc_options options = {.on_error = record_error};

    return osc_init(&options, &world);
}
