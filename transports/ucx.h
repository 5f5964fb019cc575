/* transports/ucx.h: UCX's header, and its failures in our terms. */
#ifndef OSC_TRANSPORTS_UCX_H
#define OSC_TRANSPORTS_UCX_H

#include "osc/base/cause.h"

/* Outside /usr/include, UCX's headers are not spared the user's warnings. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
#pragma GCC diagnostic ignored "-Wsign-compare"
#pragma GCC diagnostic ignored "-Wpedantic"
#include <ucp/api/ucp.h>
#pragma GCC diagnostic pop

#include <stdlib.h>
#include <string.h>

/* `attempt` completes the sentence "UCX cannot ...". */
OSC__COLD osc_status osc__fail_ucx(osc__cause *cause, ucs_status_t reason, const char *attempt)
{
    osc__explain(cause, "UCX cannot %s: %s", attempt, ucs_status_string(reason));
    return reason == UCS_ERR_NO_MEMORY ? OSC_ERR_NO_MEMORY : OSC_ERR_TRANSPORT;
}

/* Major version times 100, plus minor version, of the library that was loaded. */
static inline unsigned osc__ucx_version(void)
{
    unsigned major, minor, release;

    ucp_get_version(&major, &minor, &release);
    return 100 * major + minor;
}

/* Reads UCX_* and then OSC_UCX_*, which binds osc alone in a process with two users of UCX. */
static inline ucs_status_t osc__ucx_read_config(ucp_config_t **config)
{
    return ucp_config_read("OSC", NULL, config);
}

/* `ranks` and `neighbours` are hints for UCX's choice of transports, or 0. */
static inline ucs_status_t osc__ucx_init(const ucp_config_t *config, uint64_t features, int ranks,
                                         int neighbours, ucp_context_h *context)
{
    ucp_params_t params;

    memset(&params, 0, sizeof params);
    params.field_mask = UCP_PARAM_FIELD_FEATURES | UCP_PARAM_FIELD_ESTIMATED_NUM_EPS |
                        UCP_PARAM_FIELD_ESTIMATED_NUM_PPN;
    params.features = features;
    params.estimated_num_eps = osc__max(1, (size_t)ranks);
    params.estimated_num_ppn = osc__max(1, (size_t)neighbours);
    return ucp_init(&params, config, context);
}

#endif
