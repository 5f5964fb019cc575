/* benchmarks/apps/apps.c: times the applications, in nanoseconds for one rank's unit of work. */
#include "benchmarks/apps/app.h"

static const app *const apps[] = {&gups_app,    &halo_app, &hash_table_app,
                                  &counter_app, &lock_app, &window_creation_app};

static bool run(size_t index)
{
    const app *a = apps[index];
    const size_t units = a->open();
    const double seconds = time_per_step(a->run, time_together, settings.seconds);

    return report(a->name, 1e9 * seconds / (double)units, "ns", a->close());
}

static const char *case_name(size_t index)
{
    return index < LENGTH(apps) ? apps[index]->name : NULL;
}

const command apps_command = {
    .name = "apps",
    .summary = "small applications, on any number of ranks",
    .default_seconds = 0.2,
    .case_name = case_name,
    .run = run,
};
