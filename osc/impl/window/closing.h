/* osc/impl/window/closing.h: frees a window once no member uses it any longer.
 *
 * The members meet. When one has died, the barrier cannot end, so each survivor sends a close
 * notice to every other instead. A member that got through the barrier answers for itself when
 * asked. */
#ifndef OSC_IMPL_WINDOW_CLOSING_H
#define OSC_IMPL_WINDOW_CLOSING_H

#include "osc/impl/sync/barrier.h"
#include "osc/impl/window/storage.h"

/* `win` is NULL if it has been freed. False if the message is malformed. */
static inline bool osc__on_window_notice(osc_win *win, osc__peer *from, const char *message,
                                         size_t bytes)
{
    osc__window_notice theirs;

    if (bytes != sizeof theirs)
        return false;
    memcpy(&theirs, message, sizeof theirs);
    const bool closes = theirs.header.kind == OSC__CLOSE_NOTICE;

    if (win != NULL && closes) {
        win->members[theirs.header.rank].is_closing = true;
        OSC__POKE(win->sync->has_close_notices, true);
    } else if (win != NULL && win->members[theirs.header.rank].window == 0) {
        win->members[theirs.header.rank].window = theirs.sender_window;
    }
    if ((theirs.header.flags & OSC__ANSWER) != 0 &&
        (closes ? win == NULL || win->core->is_closing : win != NULL && win->storage->is_orphan)) {
        const osc__window_notice answer = {
            {OSC__CLOSE_NOTICE, 0, 0, theirs.sender_window, theirs.receiver_rank}, 0, 0};

        osc__send(from, &answer, sizeof answer, NULL, 0);
    }
    return true;
}

/* An orphan may not know a member's id for the window; only the job's own has the id 0. */
static inline void osc__send_close_notices(osc_win *win)
{
    for (int rank = 0; rank < win->group.size; rank++)
        if (rank != win->group.rank && (win->members[rank].window != 0 || win->core->id == 0))
            osc__send_window_notice(win, rank, OSC__CLOSE_NOTICE,
                                    win->members[rank].is_closing ? 0 : OSC__ANSWER);
}

/* A death or a timeout can cut the last exchange short for only some members, and the rest will
 * use the window. So it serves them until the job ends, though not from the program's memory. */
OSC__COLD void osc__win_orphan(osc_win *win)
{
    win->storage->is_orphan = win->core->is_closing = true;
    if (win->core->flavour == OSC__CREATED)
        osc__target_of(win, win->group.rank)->bytes = 0;
    osc__send_close_notices(win);
}

/* Fails only by timing out. */
static inline osc_status osc__await_close_notices(osc__call *call, osc_win *win)
{
    for (int rank = 0; rank < win->group.size; rank++) {
        const osc__peer *peer = osc__win_peer(win, rank);

        while (rank != win->group.rank && !win->members[rank].is_closing && !peer->dead)
            if (!osc__pause(call))
                return osc__give_up(call, rank, "make this call too");
        OSC__TRY(osc__drain(call, peer, rank));
    }
    return OSC_OK;
}

/* Returns once no live member will touch the window again, unless it times out; then it can be
 * repeated. */
static inline osc_status osc__win_close(osc__call *call, osc_win *win)
{
    osc__hold(call);
    osc__win_fall_out_of_step(win);
    osc__end_access(call, win, OSC__NO_ACCESS);
    const osc_status finished = osc__finish_all(call, win, osc__flush_before_barrier(win));
    if (finished == OSC_ERR_TIMEOUT)
        return finished;
    win->core->is_closing = true;
    osc_status met = osc__check_members(call, &win->group, 0);
    if (met == OSC_OK)
        met = osc__win_barrier(call, win, OSC__CLOSING_FLAGS, 1);
    if (met != OSC_OK && met != OSC_ERR_TIMEOUT) {
        osc__send_close_notices(win);
        OSC__TRY(osc__await_close_notices(call, win));
        /* Another member may have seen a death first. By now this rank can name it too. */
        met = osc__worse(met, osc__check_members(call, &win->group, 0));
    }
    return osc__worse(finished, met);
}

static inline osc_status osc__win_free(osc__call *call, osc_win *win)
{
    if (!win->sync->out_of_step) {
        OSC__TRY(osc__check_no_access(call, win));
        OSC__TRY(osc__check_not_exposed(call, win));
    }
    const osc_status status = osc__win_close(call, win);
    if (status == OSC_ERR_TIMEOUT)
        return status;
    if (status != OSC_OK)
        osc__report_call(call, status);
    osc__hold(call);
    osc__win_delete(win);
    return status;
}

#endif
