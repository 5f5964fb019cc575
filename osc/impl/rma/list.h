/* osc/impl/rma/list.h: checks every entry of a list before any is carried out. It changes nothing.
 */
#ifndef OSC_IMPL_RMA_LIST_H
#define OSC_IMPL_RMA_LIST_H

#include "osc/impl/rma/planning.h"

/* Does all that a call on that one element would. */
OSC__ONE_COPY osc_status osc__check_entry(osc__call *call, osc_win *win, osc_places places,
                                          const osc__operation *one, size_t index)
{
    osc__operation operation = *one;
    osc__plan plan;

    operation.remote.rank = places.ranks[index];
    operation.remote.disp = places.disps[index];
    osc_status status = osc__check_access(call, win, operation.remote.rank);
    if (status == OSC_OK)
        status = osc__plan_operation(call, win, &operation, &plan);
    if (status == OSC_OK)
        status = osc__check_alive(call, win, operation.remote.rank);
    if (status == OSC_OK)
        return OSC_OK;
    const osc__cause cause = call->cause;
    return OSC__REFUSE(call, status, "entry %zu: %.350s", index, cause.text);
}

/* False when in doubt. `alignment` is a power of two. */
OSC__INLINE bool osc__entry_is_sound(osc_win *win, int rank, size_t disp, size_t extent,
                                     size_t alignment)
{
    size_t offset;

    return osc__group_has(&win->group, rank) && osc__epoch_reaches(win, rank) &&
           osc__in_range(osc__target_of(win, rank), disp, extent, &offset) &&
           (alignment == 1 || ((win->members[rank].address + offset) & (alignment - 1)) == 0) &&
           !(win->core->flavour == OSC__DYNAMIC && rank == win->group.rank) &&
           !osc__member_is_dead(win, rank);
}

/* The highest displacement that is sound on every rank; negative if there is none. */
static inline ptrdiff_t osc__highest_common_disp(osc_win *win, size_t extent, size_t alignment)
{
    size_t highest = PTRDIFF_MAX;

    for (int rank = 0; rank < win->group.size; rank++) {
        const osc__target *target = osc__target_of(win, rank);

        if (!osc__entry_is_sound(win, rank, 0, extent, alignment) ||
            target->disp_unit % alignment != 0)
            return -1;
        highest = osc__min(highest, (target->bytes - extent) / target->disp_unit);
    }
    return (ptrdiff_t)highest;
}

/* Returns how many of the first entries are within both limits, a few short. A value outside 0 to
 * its limit sets the top bit in itself or in their difference, which any CPU's vectors can find. */
static inline size_t osc__entries_within(osc_places places, uint32_t last_rank, size_t last_disp)
{
    typedef uint32_t rank_lanes __attribute__((vector_size(16), aligned(1), may_alias));
    typedef uint64_t disp_lanes __attribute__((vector_size(16), aligned(1), may_alias));
    enum { osc__step_entries = 4, osc__block_entries = 64 };
    size_t done = 0;

    for (; places.count - done >= osc__block_entries; done += osc__block_entries) {
        rank_lanes bad_ranks = {0, 0, 0, 0};
        disp_lanes bad_disps = {0, 0};

        for (size_t i = done; i < done + osc__block_entries; i += osc__step_entries) {
            const rank_lanes ranks = *(const rank_lanes *)(places.ranks + i);
            const disp_lanes *disps = (const disp_lanes *)(places.disps + i);

            bad_ranks |= ranks | (last_rank - ranks);
            bad_disps |= disps[0] | disps[1] | (last_disp - disps[0]) | (last_disp - disps[1]);
        }
        if ((bad_disps[0] | bad_disps[1]) >> 63 != 0 ||
            (bad_ranks[0] | bad_ranks[1] | bad_ranks[2] | bad_ranks[3]) >> 31 != 0)
            break;
    }
    return done;
}

/* `one` is the operation on the first element, without its place. */
static inline osc_status osc__check_list(osc__call *call, osc_win *win, osc_places places,
                                         const osc__operation *one)
{
    const osc_type type = one->remote.type;

    if (places.count == 0)
        return OSC_OK;
    if (places.ranks == NULL || places.disps == NULL)
        return OSC__REFUSE(call, OSC_ERR_ARG, "`%s` is NULL, but `count` is %zu",
                           places.ranks == NULL ? "ranks" : "disps", places.count);
    if (osc__element_of(type) == 0)
        return OSC__REFUSE(call, type == NULL ? OSC_ERR_ARG : OSC_ERR_TYPE,
                           "`type` must be a predefined type");
    OSC__TRY(osc__check_entry(call, win, places, one, 0));
    const size_t extent = (size_t)osc__layout_of(type)->extent;
    const size_t alignment =
        one->action == OSC__ACCUMULATE && win->atomicity != OSC__BY_STRIPES ? extent : 1;
    const ptrdiff_t highest = places.count > (size_t)win->group.size * 16
                                  ? osc__highest_common_disp(win, extent, alignment)
                                  : -1;
    size_t index = highest >= 0
                       ? osc__entries_within(places, (uint32_t)win->group.size - 1, (size_t)highest)
                       : 1;

    for (; index < places.count; index++)
        if (!osc__entry_is_sound(win, places.ranks[index], places.disps[index], extent, alignment))
            OSC__TRY(osc__check_entry(call, win, places, one, index));
    return OSC_OK;
}

#endif
