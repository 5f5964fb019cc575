/* transports/introduction.h: the first thing that ranks tell each other, and the checks that they
 * can work together. Every rank checks the same records, so all reach the same verdict. */
#ifndef TRANSPORTS_INTRODUCTION_H
#define TRANSPORTS_INTRODUCTION_H

#include "transports/launcher/launcher.h"
#include "transports/ucx.h"

/* Raised with every change to what ranks exchange or share. */
#ifndef OSC__PROTOCOL_VERSION
#define OSC__PROTOCOL_VERSION 1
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
    uint8_t status, unused[7];
} osc__startup_header;

/* Gathers the sentence of the rank that failed, as the others could not name the cause. */
OSC__COLD void osc__share_cause(osc__launcher *launcher, int culprit, osc__cause *cause)
{
    osc__cause mine, ignored;
    osc__cause *all = (osc__cause *)calloc((size_t)launcher->size, sizeof *all);

    memset(&mine, 0, sizeof mine);
    if (launcher->rank == culprit)
        memcpy(mine.text, cause->text, strlen(cause->text));
    else
        osc__explain(cause, "rank %d could not start", culprit);
    if (osc__launcher_allgather(launcher, &mine, all, sizeof mine, &ignored) == OSC_OK &&
        all != NULL && launcher->rank != culprit)
        osc__explain(cause, "rank %d could not start: %.360s", culprit, all[culprit].text);
    free(all);
}

/* Gathers every rank's record, which opens with a header that this fills in, into *all, which
 * the caller frees. `status` says how this rank has fared so far. */
static inline osc_status osc__gather_records(osc__launcher *launcher, osc_status status, void *mine,
                                             size_t bytes, char **all, osc__cause *cause)
{
    osc__startup_header *header = (osc__startup_header *)mine;

    *all = (char *)calloc((size_t)launcher->size, bytes);
    if (*all == NULL && status == OSC_OK)
        status = OSC__FAIL(cause, OSC_ERR_NO_MEMORY, "no memory for %d addresses", launcher->size);
    memset(header, 0, sizeof *header);
    header->abi = osc__own_abi();
    header->status = (uint8_t)status;
    status = osc__launcher_allgather(launcher, mine, *all, bytes, cause);
    if (*all == NULL) {
        osc__share_cause(launcher, launcher->rank, cause);
        return OSC_ERR_NO_MEMORY;
    }
    for (int rank = 0; rank < launcher->size && status == OSC_OK; rank++) {
        const osc__startup_header *theirs =
            (const osc__startup_header *)(void *)(*all + (size_t)rank * bytes);

        status = osc__compare_abis((const osc__abi *)*all, &theirs->abi, rank, cause);
        if (status == OSC_OK && theirs->status != OSC_OK) {
            status = (osc_status)theirs->status;
            osc__share_cause(launcher, rank, cause);
        }
    }
    return status;
}

/* Returns OSC_OK on every rank, or on none. It is also the first exchange, as only its size is the
 * same in every version. */
static inline osc_status osc__agree(osc__launcher *launcher, osc_status status, osc__cause *cause)
{
    osc__startup_header mine;
    char *all;
    const osc_status verdict =
        osc__gather_records(launcher, status, &mine, sizeof mine, &all, cause);

    free(all);
    return verdict != OSC_OK ? verdict : status;
}

#endif
