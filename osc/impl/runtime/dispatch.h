/* osc/impl/runtime/dispatch.h: takes each arriving message to whatever it concerns. */
#ifndef OSC_IMPL_RUNTIME_DISPATCH_H
#define OSC_IMPL_RUNTIME_DISPATCH_H

#include "osc/impl/queue/arrivals.h"
#include "osc/impl/runtime/failures.h"
#include "osc/impl/team/messages.h"
#include "osc/impl/window/closing.h"

static inline bool osc__on_fragment(osc_win *win, osc__peer *from, osc__header header,
                                    const char *message, size_t bytes)
{
    osc__member *origin = &win->members[header.rank];

    if (OSC__UNLIKELY(origin->stream == NULL))
        origin->stream = osc__stream_make(win, (int)header.rank);
    if (origin->stream != NULL)
        return osc__stream_on_fragment(origin->stream, header, message, bytes);
    osc__peer_disconnect_for_memory(from);
    return true;
}

/* False if the message is malformed. One for a window that has been freed is merely late. */
static inline bool osc__on_window_message(osc__job *job, osc__peer *from, const char *message,
                                          size_t bytes)
{
    osc__header header;

    if (bytes < sizeof header)
        return false;
    memcpy(&header, message, sizeof header);
    osc_win *win = osc__win_with_id(job, header.window);
    if (win != NULL &&
        (header.rank >= (uint32_t)win->group.size || win->group.members[header.rank] != from->rank))
        return false;
    if (OSC__UNLIKELY(header.kind >= OSC__OPEN_NOTICE))
        return osc__on_window_notice(win, from, message, bytes);
    if (win == NULL)
        return true;
    if (header.kind == OSC__FRAGMENT && win->core->queue != NULL)
        return osc__queue_on_fragment(win->core->queue, header, message + sizeof header,
                                      bytes - sizeof header);
    if (header.kind == OSC__FRAGMENT)
        return win->core->control != NULL && osc__on_fragment(win, from, header, message, bytes);
    osc__channel *channel = win->members[(int)header.rank].channel;
    return channel != NULL &&
           (header.kind == OSC__REPLY ? osc__channel_on_reply(channel, message, bytes)
                                      : osc__channel_on_refusal(channel, message, bytes));
}

static inline void osc__on_message(void *context, osc__peer *from, const char *message,
                                   size_t bytes)
{
    osc__job *job = (osc__job *)context;
    const unsigned kind = bytes > 0 ? (unsigned char)message[0] : UINT8_MAX;
    const bool is_sound =
        kind <= OSC__CLOSE_NOTICE         ? osc__on_window_message(job, from, message, bytes)
        : kind == OSC__COLLECTIVE_MESSAGE ? osc__on_collective_message(job, from, message, bytes)
        : kind == OSC__FAILURE_NOTICE     ? osc__on_failure_notice(job, message, bytes)
                                          : false;

    if (OSC__UNLIKELY(!is_sound))
        osc__disconnect_as_malformed(from);
}

#endif
