/* transports/introduction.h: the first thing that ranks tell each other, and the checks that they
 * can work together. In a small job every rank checks the same records, so all reach the same
 * verdict. In a large one rank 0 does that for all, so that the launcher's work grows as the job.
 */
#ifndef OSC_TRANSPORTS_INTRODUCTION_H
#define OSC_TRANSPORTS_INTRODUCTION_H

#include "transports/launcher/launcher.h"
#include "transports/ucx.h"

/* Raised with every change to what ranks exchange or share. */
#ifndef OSC__PROTOCOL_VERSION
#define OSC__PROTOCOL_VERSION 2
#endif

/* Single bytes, and the same in every version, so that any two builds can compare theirs. */
typedef struct osc__abi {
    uint8_t protocol, big_endian, pointer_bytes, long_double_bytes, long_double_digits;
    uint8_t ucx_major, ucx_minor, unused;
} osc__abi;

static inline osc__abi osc__own_abi(void)
{
    const osc__abi abi = {OSC__PROTOCOL_VERSION,
                          __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__,
                          sizeof(void *),
                          sizeof(long double),
                          __LDBL_MANT_DIG__,
                          (uint8_t)(osc__ucx_version() / 100),
                          (uint8_t)(osc__ucx_version() % 100),
                          0};
    return abi;
}

/* Compares the ABI of `rank` with that of rank 0. */
static inline osc_status osc__compare_abis(const osc__abi *first, const osc__abi *other, int rank,
                                           osc__cause *cause)
{
    if (other->protocol != first->protocol)
        return OSC__FAIL(cause, OSC_ERR_PROTOCOL,
                         "rank %d has protocol version %d and rank 0 has %d: build all ranks with "
                         "one version of osc",
                         rank, other->protocol, first->protocol);
    if (other->big_endian != first->big_endian)
        return OSC__FAIL(cause, OSC_ERR_PROTOCOL, "rank %d and rank 0 differ in byte order", rank);
    if (other->pointer_bytes != first->pointer_bytes ||
        other->long_double_bytes != first->long_double_bytes ||
        other->long_double_digits != first->long_double_digits)
        return OSC__FAIL(cause, OSC_ERR_PROTOCOL,
                         "rank %d and rank 0 differ in type sizes (pointers or long double)", rank);
    if (other->ucx_major != first->ucx_major || other->ucx_minor != first->ucx_minor)
        return OSC__FAIL(cause, OSC_ERR_PROTOCOL,
                         "rank %d runs UCX %d.%d and rank 0 runs %d.%d: load one version on all",
                         rank, other->ucx_major, other->ucx_minor, first->ucx_major,
                         first->ucx_minor);
    return OSC_OK;
}

/* Opens every record of the start-up, so that one rank's failure becomes everyone's. */
typedef struct osc__startup_header {
    osc__abi abi;
    uint8_t status, unused[3];
    uint32_t number; /* all ranks learn the largest */
} osc__startup_header;

typedef struct osc__judgement {
    uint32_t status, largest;
    int32_t culprit; /* the rank that has failed, or -1 where `cause` tells all */
    osc__cause cause;
} osc__judgement;

/* Whether this rank reads every rank's records. */
static inline bool osc__is_judge(const osc__launcher *launcher)
{
    return launcher->rank == 0 || !osc__launcher_is_lazy(launcher);
}

/* Fetches the sentence of the rank that failed, as the others could not name the cause. */
OSC__COLD void osc__share_cause(osc__launcher *launcher, int culprit, osc__cause *cause)
{
    const bool is_lazy = osc__launcher_is_lazy(launcher);
    osc__cause told, ignored;
    osc__cause *all = is_lazy ? NULL : (osc__cause *)calloc((size_t)launcher->size, sizeof *all);

    memset(&told, 0, sizeof told);
    if (launcher->rank == culprit)
        memcpy(told.text, cause->text, strlen(cause->text));
    if (is_lazy)
        (void)osc__launcher_broadcast(launcher, culprit, &told, sizeof told, &ignored);
    else if (osc__launcher_allgather(launcher, &told, all, sizeof told, &ignored) == OSC_OK &&
             all != NULL)
        told = all[culprit];
    if (launcher->rank != culprit)
        osc__explain(cause, "rank %d could not start%s%.360s", culprit,
                     told.text[0] != '\0' ? ": " : "", told.text);
    free(all);
}

static inline void osc__judge_headers(const char *all, size_t bytes, int size,
                                      osc__judgement *verdict)
{
    for (int rank = 0; rank < size && verdict->status == OSC_OK; rank++) {
        const osc__startup_header *theirs =
            (const osc__startup_header *)(const void *)(all + (size_t)rank * bytes);

        verdict->status =
            osc__compare_abis((const osc__abi *)all, &theirs->abi, rank, &verdict->cause);
        verdict->largest = (uint32_t)osc__max(verdict->largest, theirs->number);
        verdict->culprit = verdict->status == OSC_OK && theirs->status != OSC_OK ? rank : -1;
        if (verdict->culprit >= 0)
            verdict->status = theirs->status;
    }
}

/* Gathers every rank's record into *all, which the caller frees, and which stays NULL except on a
 * judge. A record opens with a header, of which the caller sets `number`. `status` says how this
 * rank has fared so far, and the result how all have. */
OSC__COLD osc_status osc__gather_records(osc__launcher *launcher, osc_status status, void *mine,
                                         size_t bytes, char **all, osc__cause *cause)
{
    osc__startup_header *header = (osc__startup_header *)mine;
    osc__judgement verdict;

    *all = osc__is_judge(launcher) ? (char *)calloc((size_t)launcher->size, bytes) : NULL;
    if (osc__is_judge(launcher) && *all == NULL && status == OSC_OK)
        status = OSC__FAIL(cause, OSC_ERR_NO_MEMORY, "no memory for %d addresses", launcher->size);
    header->abi = osc__own_abi();
    header->status = (uint8_t)status;
    memset(&verdict, 0, sizeof verdict);
    verdict.status = *all != NULL ? OSC_OK : status;
    verdict.culprit = launcher->rank;
    status = osc__launcher_allgather(launcher, mine, *all, bytes, cause);
    if (status == OSC_OK && *all != NULL)
        osc__judge_headers(*all, bytes, launcher->size, &verdict);
    if (status == OSC_OK && osc__launcher_is_lazy(launcher))
        status = osc__launcher_broadcast(launcher, 0, &verdict, sizeof verdict, cause);
    if (status != OSC_OK)
        return status;
    header->number = verdict.largest;
    if (verdict.status != OSC_OK && verdict.culprit >= 0)
        osc__share_cause(launcher, verdict.culprit, cause);
    else if (verdict.status != OSC_OK)
        *cause = verdict.cause;
    return (osc_status)verdict.status;
}

/* Returns OSC_OK on every rank, or on none, and makes *number the largest of all ranks'. */
OSC__COLD osc_status osc__agree_on_largest(osc__launcher *launcher, osc_status status,
                                           uint32_t *number, osc__cause *cause)
{
    osc__startup_header mine;
    char *all;

    memset(&mine, 0, sizeof mine);
    mine.number = *number;
    const osc_status verdict =
        osc__gather_records(launcher, status, &mine, sizeof mine, &all, cause);
    free(all);
    *number = mine.number;
    return verdict != OSC_OK ? verdict : status;
}

/* It is also the first exchange, as only its size is the same in every version. */
static inline osc_status osc__agree(osc__launcher *launcher, osc_status status, osc__cause *cause)
{
    uint32_t unused = 0;

    return osc__agree_on_largest(launcher, status, &unused, cause);
}

#endif
