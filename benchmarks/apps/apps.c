/* benchmarks/apps/apps.c: times the applications, in nanoseconds for one rank's unit of work. */
#include "benchmarks/apps/app.h"

static const app *const apps[] = {&gups_app,    &halo_app, &hash_table_app,
                                  &counter_app, &lock_app, &window_creation_app};
static const app *const irregular_apps[] = {&histogram_app, &histogram_isend_app, &search_app,
                                            &gather_app,    &gather_loop_app,     &tile_scaled_app,
                                            &tile_plain_app};

static bool time_app(const app *a)
{
    const size_t units = a->open();
    const double seconds = time_per_step(a->run, time_together, settings.seconds);

    return report(a->name, 1e9 * seconds / (double)units, "ns", a->close());
}

static bool run(size_t index)
{
    return time_app(apps[index]);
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

static bool run_irregular(size_t index)
{
    return time_app(irregular_apps[index]);
}

static const char *irregular_case_name(size_t index)
{
    return index < LENGTH(irregular_apps) ? irregular_apps[index]->name : NULL;
}

const command irregular_command = {
    .name = "irregular",
    .summary = "queues, lists and scaled accumulates, on any number of ranks",
    .default_seconds = 0.2,
    .case_name = irregular_case_name,
    .run = run_irregular,
};
