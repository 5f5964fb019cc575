/* transports/launcher/pmix_library.h: the part of PMIx's binary interface that osc uses. The
 * library is loaded at run time, so a program needs it only under a launcher that brings it. */
#ifndef OSC_TRANSPORTS_LAUNCHER_PMIX_LIBRARY_H
#define OSC_TRANSPORTS_LAUNCHER_PMIX_LIBRARY_H

#include "osc/base/cause.h"

#include <dlfcn.h>
#include <string.h>

/* Each is PMIX_<NAME>, or PMIX_ERR_<NAME>, of pmix_common.h. */
enum {
    OSC__PMIX_SUCCESS = 0,
    OSC__PMIX_PROC_ABORTED = -7,
    OSC__PMIX_PARTIAL_SUCCESS = -52,
    OSC__PMIX_OPERATION_SUCCEEDED = -157,
    OSC__PMIX_PROC_TERM_WO_SYNC = -200,
    OSC__PMIX_BOOL = 1,
    OSC__PMIX_UINT32 = 14,
    OSC__PMIX_BYTE_OBJECT = 27,
    OSC__PMIX_GLOBAL = 3
};
#define OSC__PMIX_RANK_WILDCARD (UINT32_MAX - 1)

typedef struct osc__pmix_proc {
    char job[256];
    uint32_t rank;
} osc__pmix_proc;

typedef struct osc__pmix_value {
    uint16_t type;
    union {
        bool flag;
        uint32_t number;
        struct {
            void *bytes;
            size_t size;
        } blob;
        char largest_member[24];
    } data;
} osc__pmix_value;

typedef struct osc__pmix_info {
    char key[512];
    uint32_t flags;
    osc__pmix_value value;
} osc__pmix_info;

typedef struct osc__pmix_library {
    int (*init)(osc__pmix_proc *me, osc__pmix_info *info, size_t infos);
    int (*finalize)(const osc__pmix_info *info, size_t infos);
    int (*put)(uint8_t scope, const char *key, osc__pmix_value *value);
    int (*commit)(void);
    int (*fence_nb)(const osc__pmix_proc *procs, size_t count, const osc__pmix_info *info,
                    size_t infos, void (*done)(int result, void *context), void *context);
    int (*get)(const osc__pmix_proc *owner, const char *key, const osc__pmix_info *info,
               size_t infos, osc__pmix_value **value);
    const char *(*error_string)(int result);
    int (*abort_job)(int status, const char *why, osc__pmix_proc *procs, size_t count);
} osc__pmix_library;

static inline osc__pmix_info osc__pmix_flag(const char *key)
{
    osc__pmix_info info;

    memset(&info, 0, sizeof info);
    (void)snprintf(info.key, sizeof info.key, "%s", key);
    info.value.type = OSC__PMIX_BOOL;
    info.value.data.flag = true;
    return info;
}

/* `function` is the address of a function pointer, which ISO C cannot assign from a void *. */
static inline bool osc__pmix_bind(void *handle, const char *name, void *function)
{
    void *address = dlsym(handle, name);

    memcpy(function, &address, sizeof address);
    return address != NULL;
}

/* The library is never unloaded: it leaves destructors and thread keys behind. */
static inline osc_status osc__pmix_load(osc__pmix_library *library, osc__cause *cause)
{
    void *handle = dlopen("libpmix.so.2", RTLD_NOW);

    if (handle != NULL && osc__pmix_bind(handle, "PMIx_Init", &library->init) &&
        osc__pmix_bind(handle, "PMIx_Finalize", &library->finalize) &&
        osc__pmix_bind(handle, "PMIx_Put", &library->put) &&
        osc__pmix_bind(handle, "PMIx_Commit", &library->commit) &&
        osc__pmix_bind(handle, "PMIx_Fence_nb", &library->fence_nb) &&
        osc__pmix_bind(handle, "PMIx_Get", &library->get) &&
        osc__pmix_bind(handle, "PMIx_Abort", &library->abort_job) &&
        osc__pmix_bind(handle, "PMIx_Error_string", &library->error_string))
        return OSC_OK;
    return OSC__FAIL(cause, OSC_ERR_BOOTSTRAP,
                     "the launcher speaks PMIx, but its library did not load (%s): add the folder "
                     "of libpmix.so.2 to LD_LIBRARY_PATH, or use a PMI-1 launcher",
                     dlerror());
}

#endif
