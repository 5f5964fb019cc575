/* osc/impl/core/checks.h: checks of arguments that calls in several layers take. */
#ifndef OSC_IMPL_CORE_CHECKS_H
#define OSC_IMPL_CORE_CHECKS_H

#include "osc/impl/core/call.h"

/* For what only the public call itself can see. */
OSC__COLD osc_status osc__refuse_argument(osc__call *call, const osc_win *win, const char *reason)
{
    (void)win;
    return OSC__REFUSE(call, OSC_ERR_ARG, "%s", reason);
}

/* Lists the operations that `element` does take. */
OSC__COLD osc_status osc__refuse_op(osc__call *call, unsigned element, unsigned op)
{
    char others[160] = "";

    for (unsigned other = 0; other < OSC__OP_END; other++) {
        const size_t used = strlen(others);

        if (osc__op_applies(element, other))
            (void)snprintf(others + used, sizeof others - used, "%s%s", used > 0 ? ", " : "",
                           osc__op_name(other));
    }
    return OSC__REFUSE(call, OSC_ERR_OP, "%s is not defined for %s: use another type, or one of %s",
                       osc__op_name(op), osc__element_name(element), others);
}

static inline osc_status osc__check_op(osc__call *call, unsigned element, unsigned op)
{
    if (op >= OSC__OP_END)
        return OSC__REFUSE(call, OSC_ERR_OP, "%d is not an osc_op", (int)op);
    if (element == 0)
        return OSC__REFUSE(call, OSC_ERR_TYPE,
                           "the datatype mixes element types, and %s needs one throughout",
                           osc__op_name(op));
    return osc__op_applies(element, op) ? OSC_OK : osc__refuse_op(call, element, op);
}

/* Adds the listed ranks to an empty set, which stays empty if the list is bad. */
static inline osc_status osc__read_ranks(osc__call *call, const osc__group *group, const int *ranks,
                                         size_t count, osc__rank_set *set)
{
    osc_status status = OSC_OK;

    if (ranks == NULL && count > 0)
        return OSC__REFUSE(call, OSC_ERR_ARG, "`ranks` is NULL, but `count` is %zu", count);
    for (size_t i = 0; i < count && status == OSC_OK; i++) {
        status = osc__check_rank(call, group, ranks[i]);
        if (status == OSC_OK && osc__rank_set_has(set, ranks[i]))
            status = OSC__REFUSE(call, OSC_ERR_ARG, "rank %d is listed twice", ranks[i]);
        if (status == OSC_OK)
            osc__rank_set_add(set, ranks[i]);
    }
    if (status != OSC_OK)
        osc__rank_set_clear(set);
    return status;
}

#endif
