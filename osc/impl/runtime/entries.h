/* osc/impl/runtime/entries.h: the engine's entry points, made from the list of calls. Each opens a
 * call, runs it, and reports how it went. */
#ifndef OSC_IMPL_RUNTIME_ENTRIES_H
#define OSC_IMPL_RUNTIME_ENTRIES_H

#include "osc/impl/core/annotations.h"
#include "osc/impl/rma/list.h"
#include "osc/impl/rma/operate.h"
#include "osc/impl/runtime/failures.h"
#include "osc/impl/runtime/finalize.h"
#include "osc/impl/sync/fence.h"
#include "osc/impl/sync/waits.h"
#include "osc/impl/window/attach.h"
#include "osc/impl/window/create.h"
#include "osc/impl/window/inquiry.h"

/* The window that a call of the list is about, or NULL. */
#define OSC__WINDOW_OF(handle)                                                                     \
    (__builtin_strcmp(#handle, "win") == 0 ? (const osc_win *)(const void *)(handle) : NULL)

#define OSC__DEFINE_ENTRY(entry, serialised, handle, parameters, arguments)                        \
    static inline osc_status osc__entry_##entry(const char *name, OSC__UNPACK parameters)          \
    {                                                                                              \
        osc__call storage, *call = osc__enter(&storage, (handle)->job, name, serialised);          \
                                                                                                   \
        call->win = OSC__WINDOW_OF(handle);                                                        \
        return osc__leave(call, osc__##entry(call, OSC__UNPACK arguments));                        \
    }

OSC__CALLS(OSC__DEFINE_ENTRY)

#define OSC__SET_ENTRY(entry, serialised, handle, parameters, arguments)                           \
    engine->entry = osc__entry_##entry;

static inline void osc__engine_init(osc__engine *engine)
{
    OSC__CALLS(OSC__SET_ENTRY)
}

#endif
