/* transports/launcher/launcher.h: finds out who started this process, and through it lets the ranks
 * exchange data before they have any connection of their own. */
#ifndef OSC_TRANSPORTS_LAUNCHER_LAUNCHER_H
#define OSC_TRANSPORTS_LAUNCHER_LAUNCHER_H

#include "osc/base/options.h"
#include "transports/launcher/ownership.h"
#include "transports/launcher/pmi1.h"
#include "transports/launcher/pmix.h"

typedef enum osc__launcher_kind {
    OSC__LAUNCHER_NONE, /* also after closing, or failing to open */
    OSC__LAUNCHER_CUSTOM,
    OSC__LAUNCHER_PMI1,
    OSC__LAUNCHER_PMIX
} osc__launcher_kind;

typedef struct osc__launcher {
    int rank, size;
    const char *name; /* for people */
    osc__launcher_kind kind;
    double timeout;
    unsigned rounds;  /* exchanges begun */
    bool out_of_step; /* one failed, so a late answer to it could pass for the next one's */
    union {
        osc_bootstrap custom;
        osc__pmi1 pmi1;
        osc__pmix pmix;
    } via;
} osc__launcher;

/* The launcher answers a greeting by itself, so only a broken one takes this many seconds. */
enum { OSC__LAUNCHER_GREETING_LIMIT = 60 };

/* Up to so many ranks, each reads all that the others publish. */
enum { OSC__MOST_EAGER_RANKS = 16 };

/* Whether ranks fetch only what they need, some of it after the start. The program's own bootstrap
 * cannot be asked then. */
static inline bool osc__launcher_is_lazy(const osc__launcher *launcher)
{
    return launcher->size > OSC__MOST_EAGER_RANKS && launcher->kind != OSC__LAUNCHER_CUSTOM;
}

static inline bool osc__launcher_has_variable(const char *name)
{
    return osc__pmi1_text_of(getenv(name)).length > 0;
}

/* -1 when the variable is unset or no number. */
static inline int osc__launcher_variable(const char *name)
{
    return osc__pmi1_number(osc__pmi1_text_of(getenv(name)));
}

static inline osc_status osc__launcher_adopt(osc__launcher *launcher, osc__launcher_kind kind,
                                             const char *name, int rank, int size)
{
    launcher->kind = kind;
    launcher->name = name;
    launcher->rank = rank;
    launcher->size = size;
    return OSC_OK;
}

static inline osc_status osc__launcher_open_custom(osc__launcher *launcher,
                                                   const osc_bootstrap *custom, osc__cause *cause)
{
    if (custom->rank < 0 || custom->rank >= custom->size)
        return OSC__FAIL(cause, OSC_ERR_ARG,
                         "the bootstrap has rank %d and size %d, but needs 0 <= rank < size",
                         custom->rank, custom->size);
    if (custom->allgather == NULL)
        return OSC__FAIL(cause, OSC_ERR_ARG, "the bootstrap's allgather is NULL");
    launcher->via.custom = *custom;
    return osc__launcher_adopt(launcher, OSC__LAUNCHER_CUSTOM, "the program's bootstrap",
                               custom->rank, custom->size);
}

static inline osc_status osc__launcher_open_pmi1(osc__launcher *launcher, int fd, osc__cause *cause)
{
    const int rank = osc__launcher_variable("PMI_RANK"), size = osc__launcher_variable("PMI_SIZE");

    if (rank < 0 || rank >= size)
        return OSC__FAIL(cause, OSC_ERR_BOOTSTRAP,
                         "PMI_RANK=\"%.20s\" and PMI_SIZE=\"%.20s\" name no rank of a job: leave "
                         "them as the launcher set them",
                         osc__pmi1_text_of(getenv("PMI_RANK")).start,
                         osc__pmi1_text_of(getenv("PMI_SIZE")).start);
    if (size > OSC__MOST_EAGER_RANKS && osc__pmi1_is_in_use(fd))
        return OSC__FAIL(cause, OSC_ERR_BOOTSTRAP,
                         "an earlier osc_init still needs the launcher's socket: finalize that job "
                         "first, or give this one an osc_bootstrap");
    const osc_status status =
        osc__pmi1_open(&launcher->via.pmi1, fd, rank, size, OSC__LAUNCHER_GREETING_LIMIT, cause);
    if (status != OSC_OK)
        return status;
    return osc__launcher_adopt(launcher, OSC__LAUNCHER_PMI1, "PMI-1", rank, size);
}

static inline osc_status osc__launcher_open_pmix(osc__launcher *launcher, osc__cause *cause)
{
    osc__pmix *pmix = &launcher->via.pmix;
    osc__pmix_library library;
    osc_status status = osc__pmix_load(&library, cause);

    if (status == OSC_OK)
        status = osc__pmix_open(pmix, &library, cause);
    if (status != OSC_OK)
        return status;
    return osc__launcher_adopt(launcher, OSC__LAUNCHER_PMIX, "PMIx", (int)pmix->me.rank,
                               pmix->size);
}

#define OSC__ADVICE_FOR_PALS                                                                       \
    "osc does not speak Cray's PMI. Use mpiexec --pmi=pmix, or flux run -o pmi=simple; in an MPI " \
    "program, give osc_init an osc_bootstrap"

/* With nobody to talk to, running as one rank is right only if no launcher has left its mark.
 * SLURM_NTASKS is no such mark: a plain batch script has it. */
static inline osc_status osc__launcher_check_alone(osc__cause *cause)
{
    static const struct {
        const char *variable;
        bool counts_ranks; /* so that 1 is harmless */
        const char *fix;
    } marks[] = {
        {"PMI_FD", false,
         "that descriptor is not the launcher's socket. Keep wrapper scripts from closing it; in "
         "an MPI program, give osc_init an osc_bootstrap; to run alone, unset PMI_FD and PMI_SIZE"},
        {"PMI_PORT", false, "start mpiexec without -pmi-port"},
        {"SLURM_STEP_NUM_TASKS", true, "use srun --mpi=pmi2 or srun --mpi=pmix"},
        {"OMPI_COMM_WORLD_SIZE", true, "use the mpirun of Open MPI 4 or later, or oscrun"},
        {"PALS_RANKID", false, OSC__ADVICE_FOR_PALS},
        {"PMI_CONTROL_PORT", false, OSC__ADVICE_FOR_PALS},
        {"FLUX_JOB_SIZE", true, "use flux run -o pmi=simple"},
        {"PMI_SIZE", true, "use a launcher that sets PMI_FD or PMIX_NAMESPACE"},
    };

    for (size_t i = 0; i < OSC__LENGTH(marks); i++) {
        const char *name = marks[i].variable;

        if (marks[i].counts_ranks ? osc__launcher_variable(name) > 1
                                  : osc__launcher_has_variable(name))
            return OSC__FAIL(cause, OSC_ERR_BOOTSTRAP,
                             "cannot talk to the launcher that set %s=%.60s: %s", name,
                             getenv(name), marks[i].fix);
    }
    return OSC_OK;
}

/* `custom` may be NULL. `timeout` is the seconds that each exchange may take, or 0 for no limit;
 * it cannot interrupt the program's own allgather. After a failure, closing is harmless. */
OSC__COLD osc_status osc__launcher_open(osc__launcher *launcher, const osc_bootstrap *custom,
                                        double timeout, osc__cause *cause)
{
    memset(launcher, 0, sizeof *launcher);
    launcher->timeout = timeout;
    osc__launcher_adopt(launcher, OSC__LAUNCHER_NONE, "none", 0, 1);

    const int fd = osc__launcher_variable("PMI_FD");
    const bool has_socket = fd >= 0 && osc__pmi1_is_launcher_socket(fd);
    const bool is_rank = osc__claim_rank(has_socket ? fd : -1);
    if (custom != NULL)
        return osc__launcher_open_custom(launcher, custom, cause);
    if (!is_rank)
        return OSC_OK;
    if (has_socket) /* nested launchers leave both kinds of variable, but only the inner's socket */
        return osc__launcher_open_pmi1(launcher, fd, cause);
    if (osc__launcher_has_variable("PMIX_NAMESPACE"))
        return osc__launcher_open_pmix(launcher, cause);
    return osc__launcher_check_alone(cause);
}

static inline osc_status osc__launcher_gather_custom(const osc_bootstrap *custom, const void *mine,
                                                     void *all, size_t bytes, osc__cause *cause)
{
    if (all == NULL && bytes > 0)
        return OSC__FAIL(cause, OSC_ERR_NO_MEMORY, "no memory for the bootstrap's allgather");
    const osc_status status = custom->allgather(custom->context, mine, all, bytes);
    if (status == OSC_OK)
        return OSC_OK;
    return OSC__FAIL(cause, status, "the bootstrap's allgather failed: %s",
                     osc_status_string(status));
}

/* Both kinds of PMI are a key-value store with a barrier. This is one round: every rank puts its
 * bytes, if any, and waits for the others. */
OSC__COLD osc_status osc__launcher_publish(osc__launcher *launcher, const void *mine, size_t bytes,
                                           osc__cause *cause)
{
    const osc__step_limit limit = osc__step_limit_of(launcher->timeout);
    const unsigned round = launcher->rounds++;

    return launcher->kind == OSC__LAUNCHER_PMI1
               ? osc__pmi1_publish(&launcher->via.pmi1, round, mine, bytes, limit, cause)
               : osc__pmix_publish(&launcher->via.pmix, round, mine, bytes, limit, cause);
}

/* Reads what `rank` published in `round`. No other rank is needed. */
OSC__COLD osc_status osc__launcher_fetch(osc__launcher *launcher, unsigned round, int rank,
                                         void *theirs, size_t bytes, osc__cause *cause)
{
    if (launcher->kind == OSC__LAUNCHER_PMIX) {
        osc__pmix_name_round(&launcher->via.pmix, round);
        return osc__pmix_get(&launcher->via.pmix, rank, theirs, bytes, cause);
    }
    launcher->via.pmi1.limit = osc__step_limit_of(
        launcher->timeout > 0 ? launcher->timeout + (int)OSC__LAUNCHER_GREETING_LIMIT : 0);
    return osc__pmi1_get(&launcher->via.pmi1, round, rank, (uint8_t *)theirs, bytes, cause);
}

static inline osc_status osc__launcher_gather_stored(osc__launcher *launcher, const void *mine,
                                                     uint8_t *all, size_t bytes, osc__cause *cause)
{
    osc_status status = osc__launcher_publish(launcher, mine, bytes, cause);

    for (int rank = 0; rank < launcher->size && status == OSC_OK && all != NULL && bytes > 0;
         rank++)
        if (rank != launcher->rank)
            status = osc__launcher_fetch(launcher, launcher->rounds - 1, rank,
                                         all + (size_t)rank * bytes, bytes, cause);
    return status;
}

/* Collective, and only for a lazy launcher. */
OSC__COLD osc_status osc__launcher_broadcast(osc__launcher *launcher, int root, void *data,
                                             size_t bytes, osc__cause *cause)
{
    const bool is_root = launcher->rank == root;
    osc_status status = osc__launcher_publish(launcher, data, is_root ? bytes : 0, cause);

    if (status == OSC_OK && !is_root)
        status = osc__launcher_fetch(launcher, launcher->rounds - 1, root, data, bytes, cause);
    launcher->out_of_step = status != OSC_OK;
    return status;
}

/* Collective. `all` receives `bytes_each` from every rank, in rank order. A rank that has no
 * memory or no use for that gives NULL, and is still heard, except through the program's own
 * bootstrap. */
OSC__COLD osc_status osc__launcher_allgather(osc__launcher *launcher, const void *mine, void *all,
                                             size_t bytes_each, osc__cause *cause)
{
    osc_status status = OSC_OK;

    if (launcher->out_of_step)
        return OSC__FAIL(cause, OSC_ERR_BOOTSTRAP, "an earlier exchange through %s failed",
                         launcher->name);
    if (launcher->kind == OSC__LAUNCHER_CUSTOM) {
        status = osc__launcher_gather_custom(&launcher->via.custom, mine, all, bytes_each, cause);
    } else {
        if (launcher->size > 1)
            status = osc__launcher_gather_stored(launcher, mine, (uint8_t *)all, bytes_each, cause);
        if (all != NULL && bytes_each > 0)
            memmove((uint8_t *)all + (size_t)launcher->rank * bytes_each, mine, bytes_each);
    }
    launcher->out_of_step = status != OSC_OK;
    return status;
}

/* Asks the launcher to end every rank, and gives it a second to do so. It needs no serialising. */
OSC__COLD void osc__launcher_abort(const osc__launcher *launcher, int status)
{
    if (launcher->kind == OSC__LAUNCHER_PMI1)
        osc__pmi1_abort(&launcher->via.pmi1, status);
    else if (launcher->kind == OSC__LAUNCHER_PMIX)
        (void)launcher->via.pmix.library.abort_job(status, "osc_abort was called", NULL, 0);
    else
        return;
    (void)osc__await_descriptor(-1, 0, osc__step_limit_of(1));
}

/* Tells the launcher that this rank ends in good order. Never waits for another rank. */
static inline void osc__launcher_close(osc__launcher *launcher)
{
    if (launcher->kind == OSC__LAUNCHER_PMI1)
        osc__pmi1_close(&launcher->via.pmi1);
    if (launcher->kind == OSC__LAUNCHER_PMIX)
        osc__pmix_close(&launcher->via.pmix);
    launcher->kind = OSC__LAUNCHER_NONE;
    launcher->out_of_step = true;
}

#endif
