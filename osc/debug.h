/* osc/debug.h: what a program can tell osc's messages and tools. */
#ifndef OSC_DEBUG_H
#define OSC_DEBUG_H

#include "osc/impl/inline/handles.h"

/* Local. Messages, profiles and traces then call the window by `name`, cut to 63 bytes between
 * characters, and after an empty one by its number again. */
OSC__API osc_status osc_win_set_name(osc_win *win, const char *name)
{
    return OSC__TO_ENGINE(win, win_set_name, win, name);
}

/* Tells OSC_CHECK_RACES that this rank has just heard from another by other means than osc: a pipe,
 * a file, an MPI message. In a job with a bootstrap it assumes that this happens all the time, and
 * so finds less, until the rank's first such call promises to note each one. */
OSC__API osc_status osc_note_message(osc_team *team)
{
    return OSC__TO_ENGINE(team, note_message, team);
}

#endif
