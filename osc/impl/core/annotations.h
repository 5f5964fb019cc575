/* osc/impl/core/annotations.h: the calls of osc/debug.h. */
#ifndef OSC_IMPL_CORE_ANNOTATIONS_H
#define OSC_IMPL_CORE_ANNOTATIONS_H

#include "osc/impl/core/call.h"

OSC__COLD osc_status osc__win_set_name(osc__call *call, osc_win *win, const char *text)
{
    if (text == NULL)
        return OSC__REFUSE(call, OSC_ERR_ARG, "`name` is NULL");
    size_t kept = osc__min(strlen(text), sizeof win->core->name - 1);

    while (kept > 0 && (text[kept] & 0xc0) == 0x80) /* inside a character of UTF-8 */
        kept--;
    osc__hold(call);
    (void)snprintf(win->core->name, sizeof win->core->name, "%.*s", (int)kept, text);
    return OSC_OK;
}

/* Only a tool that wraps this has a use for it. */
static inline osc_status osc__note_message(const osc__call *call, const osc_team *team)
{
    (void)call;
    (void)team;
    return OSC_OK;
}

#endif
