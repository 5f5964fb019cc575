/* osc/impl/state/engine.h: the table through which the public calls reach everything that is not a
 * fast path. osc_init fills it in, so only the file that calls osc_init compiles the engine. */
#ifndef OSC_IMPL_STATE_ENGINE_H
#define OSC_IMPL_STATE_ENGINE_H

#include "osc/base/handles.h"
#include "osc/base/options.h"

/* Any of the ten operations, not yet checked. */
typedef struct osc__operation {
    const char *name; /* of the public call */
    unsigned action;  /* a record kind, from OSC__PUT to OSC__COMPARE_SWAP */
    unsigned op;
    osc_remote_buffer remote;
    osc_local_buffer source, result; /* each is read only by the actions that have one */
    const void *expected;
    osc_request **request;
} osc__operation;

typedef enum osc__flavour { OSC__ALLOCATED, OSC__SHARED, OSC__CREATED, OSC__DYNAMIC } osc__flavour;

typedef struct osc__window_params {
    const char *name; /* of the public call */
    osc__flavour flavour;
    void *base; /* the program's memory; or, where osc allocates, the address of its pointer */
    size_t bytes, disp_unit;
    const osc_win_options *options;
} osc__window_params;

typedef enum osc__flush_kind { OSC__LOCALLY, OSC__REMOTELY, OSC__IN_ORDER } osc__flush_kind;

typedef struct osc__counter_goal {
    const int *counters;
    const uint64_t *at_least;
    size_t count;
} osc__counter_goal;

typedef struct osc__engine {
    osc_status (*finalize)(osc_team *);
    osc_status (*progress)(osc_team *);
    bool (*rank_failed)(const osc_team *, int);
    osc_status (*allocate)(osc_team *, size_t, void *);
    osc_status (*deallocate)(osc_team *, void *);

    osc_status (*team_split)(osc_team *, int, int, osc_team **);
    osc_status (*team_split_host)(osc_team *, osc_team **);
    osc_status (*team_create)(osc_team *, const int *, size_t, uint64_t, osc_team **);
    osc_status (*team_free)(osc_team *);
    osc_status (*barrier)(osc_team *);
    osc_status (*broadcast)(osc_team *, int, void *, size_t);
    osc_status (*allgather)(osc_team *, const void *, void *, size_t);
    osc_status (*allreduce)(osc_team *, const void *, void *, size_t, osc_type, osc_op);

    osc_status (*win_make)(osc_team *, const osc__window_params *, osc_win **);
    osc_status (*win_free)(osc_win *);
    osc_status (*win_attach)(osc_win *, void *, size_t);
    osc_status (*win_detach)(osc_win *, const void *);
    osc_status (*win_query)(osc_win *, int, osc_win_info *);
    osc_win_stats (*win_stats)(const osc_win *);

    osc_status (*fence)(osc_win *, int);
    osc_status (*post)(osc_win *, const int *, size_t, int);
    osc_status (*start)(osc_win *, const int *, size_t, int);
    osc_status (*complete)(osc_win *);
    osc_status (*wait)(osc_win *);
    osc_status (*test)(osc_win *, bool *);
    osc_status (*lock)(osc_win *, int, osc_lock_kind, int);
    osc_status (*unlock)(osc_win *, int);
    osc_status (*lock_all)(osc_win *, int);
    osc_status (*unlock_all)(osc_win *);
    osc_status (*flush)(const char *name, osc_win *, int, osc__flush_kind);
    osc_status (*flush_all)(const char *name, osc_win *, osc__flush_kind);
    osc_status (*sync)(osc_win *);

    osc_status (*operate)(osc_win *, const osc__operation *);
    osc_status (*request_test)(osc_request **, bool *);
    osc_status (*request_wait_any)(const char *name, osc_request **, size_t, size_t *);

    osc_status (*notify)(osc_win *, int, int);
    osc_status (*counter_value)(osc_win *, int, uint64_t *);
    osc_status (*counter_wait)(const char *name, osc_win *, osc__counter_goal, double, size_t *);
    osc_status (*wait_until)(osc_win *, size_t, osc_type, osc_compare, const void *, double);
} osc__engine;

#endif
