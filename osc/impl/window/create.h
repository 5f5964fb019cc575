/* osc/impl/window/create.h: makes a window of any kind: each rank prepares its part, the ranks swap
 * cards, and each sets up its routes. After the first and last steps they agree on how it went. */
#ifndef OSC_IMPL_WINDOW_CREATE_H
#define OSC_IMPL_WINDOW_CREATE_H

#include "osc/impl/memory/allocate.h"
#include "osc/impl/window/closing.h"
#include "osc/impl/window/routing.h"
#include "osc/impl/window/shared.h"

static inline osc_status osc__check_order(osc__call *call, const osc_team *team,
                                          const osc__window_order *order, osc_win *const *out)
{
    const bool allocates = order->flavour == OSC__ALLOCATED || order->flavour == OSC__SHARED;

    if (out == NULL)
        return OSC__REFUSE(call, OSC_ERR_ARG, "`win` is NULL: pass the address of a handle");
    if (order->disp_unit == 0)
        return OSC__REFUSE(call, OSC_ERR_ARG,
                           "`disp_unit` is 0: give 1, or the size of an element");
    if (allocates && order->base == NULL)
        return OSC__REFUSE(call, OSC_ERR_ARG, "`base` is NULL: pass the address of a pointer");
    if (order->flavour == OSC__CREATED && order->base == NULL && order->bytes > 0)
        return OSC__REFUSE(call, OSC_ERR_ARG, "`base` is NULL, but `bytes` is %zu", order->bytes);
    if (order->flavour == OSC__CREATED && order->bytes > (size_t)PTRDIFF_MAX)
        return OSC__REFUSE(call, OSC_ERR_LIMIT, "%zu bytes is over PTRDIFF_MAX", order->bytes);
    for (int rank = 0; rank < team->group.size && order->flavour == OSC__SHARED; rank++)
        if (osc__group_peer(call->job, &team->group, rank)->neighbour_index < 0)
            return OSC__REFUSE(call, OSC_ERR_UNSUPPORTED,
                               "rank %d is on another host: use a team from osc_team_split_host",
                               rank);
    return OSC_OK;
}

static inline osc_status osc__win_acquire_memory(osc__call *call, osc_win *win,
                                                 const osc__window_order *order)
{
    osc__job *job = call->job;
    char *base = order->flavour == OSC__CREATED ? (char *)order->base : NULL;

    if (order->flavour == OSC__SHARED)
        return OSC_OK;
    if (order->flavour == OSC__ALLOCATED) {
        OSC__TRY(osc__arena_take(&job->arena, order->bytes, &win->memory_extent, &call->cause));
        base = osc__extent_base(win->memory_extent);
    }
    OSC__TRY(osc__win_furnish(win, base, &call->cause));
    if (!job->transport.rdma || order->flavour == OSC__DYNAMIC || order->bytes == 0)
        return OSC_OK;
    const int segment = osc__arena_segment_of(&job->arena, base, order->bytes);
    return osc__region_open(&job->transport.worker, base, order->bytes,
                            segment >= 0 ? &job->arena.segments[segment] : NULL, &win->registration,
                            &call->cause);
}

/* Leaves what it has made in *win and *cards, even when it fails. */
static inline osc_status osc__win_prepare(osc__call *call, const osc_team *team,
                                          const osc__window_order *order, osc_win **win,
                                          osc__window_card **cards)
{
    osc_win_options options;

    OSC__TRY(osc__read_win_options(order->options, &options, &call->cause));
    if (options.use_rdma == OSC_ALWAYS && !call->job->transport.rdma)
        return OSC__REFUSE(call, OSC_ERR_UNSUPPORTED,
                           "use_rdma is always, but the job does not use rdma: set OSC_USE_RDMA="
                           "always, or the same option of osc_init");
    *cards = (osc__window_card *)calloc((size_t)team->group.size, sizeof **cards);
    if (*cards == NULL)
        return OSC__REFUSE(call, OSC_ERR_NO_MEMORY, "no memory for a window of %d ranks",
                           team->group.size);
    OSC__TRY(osc__win_new(call->job, &team->group, order->flavour, &options, win, &call->cause));
    OSC__TRY(osc__win_acquire_memory(call, *win, order));
    return osc__card_write(call, *win, order->bytes, order->disp_unit, &(*cards)[team->group.rank]);
}

static inline osc_status osc__win_join(osc__call *call, osc_team *team, osc_win *win,
                                       osc__window_card *cards)
{
    const int size = team->group.size;

    OSC__TRY(osc__allgather(call, team, &cards[team->group.rank], cards, sizeof *cards));
    OSC__TRY(osc__cards_compare(call, cards, size));
    for (int rank = 0; rank < size; rank++) {
        osc__target_of(win, rank)->bytes = cards[rank].bytes;
        osc__target_of(win, rank)->disp_unit = cards[rank].disp_unit;
        win->members[rank].window = cards[rank].id;
        win->members[rank].address = cards[rank].address;
    }
    const osc_status routed = win->flavour == OSC__SHARED
                                  ? osc__share_block(call, team, win, cards)
                                  : osc__choose_routes(call, team, win, cards);
    if (team->broken != OSC_OK)
        return routed;
    win->locks_inline = !OSC__CHECKS_MEMORY && !call->job->settings.options.threads &&
                        !win->options.no_locks && win->atomicity != OSC__BY_UCX;
    win->all_direct = true;
    for (int rank = 0; rank < size; rank++)
        win->all_direct &= osc__target_of(win, rank)->control != NULL;
    osc__list_append(&call->job->windows, &win->link);
    const osc_status agreed = osc__team_agree(call, team, routed);
    if (routed == OSC_OK && agreed != OSC_OK && team->broken != OSC_OK)
        osc__win_orphan(win);
    return agreed;
}

static inline osc_status osc__win_make(osc__call *call, osc_team *team,
                                       const osc__window_order *order, osc_win **out)
{
    osc__window_card *cards = NULL;
    osc_win *win = NULL;

    osc__hold(call);
    osc_status status = osc__check_order(call, team, order, out);
    if (status == OSC_OK)
        status = osc__win_prepare(call, team, order, &win, &cards);
    const osc_status verdict = osc__team_agree(call, team, status);
    status = osc__worse(status, verdict);
    if (status == OSC_OK)
        status = osc__win_join(call, team, win, cards);
    if (status == OSC_OK) {
        osc__explain_routes(win, cards);
        if (order->flavour == OSC__ALLOCATED || order->flavour == OSC__SHARED)
            osc__store_pointer(order->base, win->base);
        *out = win;
    } else if (win != NULL && !win->is_orphan) {
        osc__win_delete(win);
    }
    free(cards);
    return status;
}

#endif
