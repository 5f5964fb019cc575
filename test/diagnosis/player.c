/* test/diagnosis/player.c: plays a list of scenes: player racy|legal|slow|long [threads|at_exit] */
#define _DEFAULT_SOURCE
#include "test/diagnosis/engine.h"
#include "test/diagnosis/scenes.h"

#include <unistd.h>

/* The ranks' parent is the launcher, so files of different jobs differ. */
static const char *path_of(const char *name)
{
    static char path[4096];

    snprintf(path, sizeof path, "%s/%d.%s", getenv("SCRATCH"), (int)getppid(), name);
    return path;
}

void tell_by_file(const char *name)
{
    FILE *file = fopen(path_of(name), "w");

    if (file == NULL || fclose(file) != 0)
        abort();
}

void hear_by_file(const char *name)
{
    while (unlink(path_of(name)) != 0)
        usleep(500);
}

static void play(osc_team *world, const scene *next)
{
    stage s = {.world = world, .rank = osc_rank(world)};

    OSC_CHECK(osc_win_allocate(world, CELLS * sizeof *s.cells, WORD, NULL, &s.cells, &s.win));
    OSC_CHECK(osc_win_set_name(s.win, next->name));
    next->play(s);
    OSC_CHECK(osc_win_free(s.win));
}

/* As the Python package does. */
static void end_job(int status, void *world)
{
    if (status != 0)
        osc_abort(world, status);
    OSC_CHECK(osc_finalize(world));
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    const bool ends_at_exit = argc > 2 && strcmp(argv[2], "at_exit") == 0;
    const osc_options options = {.threads = argc > 2 && !ends_at_exit, .timeout = 100};
    osc_team *world = start_job(&options);
    const scene *next = strcmp(argv[1], "racy") == 0    ? racy_scenes
                        : strcmp(argv[1], "legal") == 0 ? legal_scenes
                        : strcmp(argv[1], "slow") == 0  ? slow_scenes
                                                        : long_scenes;

    if (ends_at_exit && on_exit(end_job, world) != 0)
        return 2;
    for (; next->name != NULL; next++)
        play(world, next);
    if (!ends_at_exit)
        end_job(0, world);
    return 0;
}
