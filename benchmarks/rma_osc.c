/* benchmarks/rma_osc.c: starts and ends an osc job. The engine is compiled in this file alone. */
#include "benchmarks/rma.h"

#include <stdio.h>
#include <stdlib.h>

osc_team *world;
int me, ranks;

void rma_start_job(void)
{
    OSC_CHECK(osc_init(NULL, &world));
    me = osc_rank(world);
    ranks = osc_size(world);
}

void rma_end_job(void)
{
    OSC_CHECK(osc_finalize(world));
}

void rma_describe(rma_win win, int rank)
{
    static const char *const routes[] = {[OSC_ROUTE_SELF] = "self",
                                         [OSC_ROUTE_MAPPED] = "mapped",
                                         [OSC_ROUTE_RDMA] = "rdma",
                                         [OSC_ROUTE_MESSAGE] = "message"};
    const char *transports = getenv("UCX_TLS");
    osc_win_info info;

    OSC_CHECK(osc_win_query(win, rank, &info));
    printf("# Library: osc\n# Route: %s (UCX_TLS=%s)\n", routes[info.route],
           transports != NULL ? transports : "all");
}
