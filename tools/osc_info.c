/* tools/osc_info.c: prints what osc would do here: versions, transports, settings and routes. */
#include "osc/impl/settings/listing.h"
#include "osc/osc.h"

static const char usage[] =
    "usage: osc_info [--help | --version]\n"
    "Prints the versions of osc and UCX, the usable transports, and every setting.\n"
    "Under a launcher, as in `oscrun -n 2 osc_info`, it adds the routes between the ranks.\n";

static void print_surroundings(void)
{
    osc__resources resources;
    osc__cause cause;
    const bool has_transports = osc__resources_find(&resources, &cause) == OSC_OK;

    printf("osc %s\n", OSC_VERSION_STRING);
    printf("UCX %s (built with %d.%d)\n", ucp_get_version_string(), UCP_API_MAJOR, UCP_API_MINOR);
    printf("transports: %s\n", has_transports ? resources.names : "none");
    printf("RDMA hardware: %s\n", resources.rdma_hardware ? "yes" : "no");
    printf("\nSettings, with value and origin:\n");
    osc__print_settings(stdout);
}

static void *or_exit(void *memory)
{
    if (memory == NULL) {
        fprintf(stderr, "osc_info: out of memory\n");
        exit(1);
    }
    return memory;
}

/* Launchers mix the ranks' output, so rank 0 prints for each in turn. */
static void print_in_rank_order(osc_team *world, char *text, size_t bytes)
{
    for (int rank = 0; rank < osc_size(world); rank++) {
        const bool is_mine = rank == osc_rank(world);
        size_t length = bytes;

        OSC_CHECK(osc_broadcast(world, rank, &length, sizeof length));
        char *theirs = is_mine ? text : or_exit(malloc(length));
        OSC_CHECK(osc_broadcast(world, rank, theirs, length));
        if (osc_rank(world) == 0)
            fwrite(theirs, 1, length, stdout);
        if (!is_mine)
            free(theirs);
    }
}

static void print_routes(osc_team *world, const char *heading, osc_win *win)
{
    char prefix[32], *text = NULL;
    size_t bytes = 0;
    FILE *lines = or_exit(osc__open_memstream(&text, &bytes));

    if (osc_rank(world) == 0)
        printf("\n%s\n", heading);
    snprintf(prefix, sizeof prefix, "rank %d", osc_rank(world));
    osc__print_routes(lines, prefix, win);
    fclose(lines);
    print_in_rank_order(world, or_exit(text), bytes);
    free(text);
}

static void print_job(osc_team *world)
{
    uint64_t own = 0, *allocated;
    osc_win *win;

    if (osc_rank(world) == 0)
        printf("\n%d ranks; launcher: %s\n", osc_size(world), world->job->launcher.name);
    OSC_CHECK(osc_win_allocate(world, sizeof *allocated, 1, NULL, &allocated, &win));
    print_routes(world, "Memory from osc_win_allocate or osc_alloc:", win);
    OSC_CHECK(osc_win_free(win));
    OSC_CHECK(osc_win_create(world, &own, sizeof own, 1, NULL, &win));
    print_routes(world, "The program's own memory:", win);
    OSC_CHECK(osc_win_free(win));
}

/* After a failed start, which osc_init has explained, the settings still help to find the cause. */
static int report(void)
{
    osc_team *world;

    if (osc_init(NULL, &world) != OSC_OK) {
        print_surroundings();
        return 1;
    }
    if (osc_rank(world) == 0)
        print_surroundings();
    if (osc_size(world) > 1)
        print_job(world);
    else
        printf("\nTo see the routes between ranks, run: oscrun -n 2 osc_info\n");
    OSC_CHECK(osc_finalize(world));
    return 0;
}

int main(int argc, char **argv)
{
    if (argc == 1)
        return report();
    if (argc == 2 && strcmp(argv[1], "--version") == 0) {
        printf("osc %s\n", OSC_VERSION_STRING);
        return 0;
    }
    const bool wants_help = strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0;
    fputs(usage, wants_help ? stdout : stderr);
    return wants_help ? 0 : 2;
}
