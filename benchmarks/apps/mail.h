/* benchmarks/apps/mail.h: small messages of one size, for programs that work in phases. On osc they
 * go through a queue. On MPI they fill a buffer for each rank, and the phase's end exchanges those
 * and reads them in a loop with the handler inlined, as a program would by hand. */
#ifndef BENCHMARKS_APPS_MAIL_H
#define BENCHMARKS_APPS_MAIL_H

#include "benchmarks/bench.h"

#include <stdlib.h>
#include <string.h>

#ifndef BENCH_MPI

typedef osc_queue *mail;

#define MAIL_HANDLER(name, type, message)                                                          \
    static inline void name(const type *message);                                                  \
    static void name##_entry(void *context, osc_queue *queue, int source, const void *data,        \
                             size_t bytes)                                                         \
    {                                                                                              \
        (void)context, (void)queue, (void)source, (void)bytes;                                     \
        name(data);                                                                                \
    }                                                                                              \
    static inline void name(const type *message)

#define mail_open(box, handler, type, most)                                                        \
    OSC_CHECK(osc_queue_create(world, handler##_entry, NULL, box))
#define mail_send(box, rank, message)                                                              \
    OSC_CHECK(osc_queue_send(*(box), rank, message, sizeof *(message)))
#define mail_deliver(box, handler, type, one_by_one) OSC_CHECK(osc_queue_quiesce(*(box)))
#define mail_close(box) OSC_CHECK(osc_queue_free(*(box)))

#else

typedef struct mail {
    size_t bytes, room; /* of a message, and of `in` in messages */
    MPI_Datatype type;
    char *out, *in, **tails;
    int *out_counts, *out_starts, *in_counts, *in_starts;
} mail;

#define MAIL_HANDLER(name, type, message) static inline void name(const type *message)

/* A phase has at most `most` messages from this rank. */
#define mail_open(box, handler, type, most) mail_open_buffers(box, sizeof(type), most)
#define mail_send(box, rank, message)                                                              \
    do {                                                                                           \
        char **tail = &(box)->tails[rank], *at = *tail;                                            \
        *tail = at + sizeof *(message);                                                            \
        memcpy(at, message, sizeof *(message));                                                    \
    } while (0)
#define mail_deliver(box, handler, type, one_by_one)                                               \
    do {                                                                                           \
        const size_t count = mail_exchange(box, one_by_one);                                       \
        const type *arrived = (const type *)(void *)(box)->in;                                     \
        for (size_t k = 0; k < count; k++)                                                         \
            handler(&arrived[k]);                                                                  \
    } while (0)

static inline void mail_open_buffers(mail *box, size_t bytes, size_t most)
{
    const size_t n = (size_t)ranks;

    *box = (mail){.bytes = bytes,
                  .out = zeroed_memory(n * most * bytes),
                  .tails = zeroed_memory(n * sizeof(char *)),
                  .out_counts = zeroed_memory(4 * n * sizeof(int))};
    box->out_starts = box->out_counts + n;
    box->in_counts = box->out_starts + n;
    box->in_starts = box->in_counts + n;
    for (size_t rank = 0; rank < n; rank++) {
        box->out_starts[rank] = (int)(rank * most);
        box->tails[rank] = box->out + rank * most * bytes;
    }
    MPI_Type_contiguous((int)bytes, MPI_BYTE, &box->type);
    MPI_Type_commit(&box->type);
}

/* The receives are posted first, which is the best case for MPI. */
static inline void mail_exchange_one_by_one(const mail *box, size_t count)
{
    size_t used = 0;

    for (int rank = 0; rank < ranks; rank++)
        count += (size_t)box->out_counts[rank];
    MPI_Request *requests = zeroed_memory(count * sizeof(MPI_Request));
    MPI_Status *statuses = zeroed_memory(count * sizeof(MPI_Status));
    for (int rank = 0; rank < ranks; rank++)
        for (int i = 0; i < box->in_counts[rank]; i++, used++)
            MPI_Irecv(box->in + used * box->bytes, (int)box->bytes, MPI_BYTE, rank, 0,
                      MPI_COMM_WORLD, &requests[used]);
    for (int rank = 0; rank < ranks; rank++)
        for (int i = 0; i < box->out_counts[rank]; i++, used++)
            MPI_Isend(box->tails[rank] + (size_t)i * box->bytes, (int)box->bytes, MPI_BYTE, rank, 0,
                      MPI_COMM_WORLD, &requests[used]);
    MPI_Waitall((int)used, requests, statuses);
    free(statuses);
    free(requests);
}

/* Returns how many messages are in `in`. */
static inline size_t mail_exchange(mail *box, bool one_by_one)
{
    size_t count = 0;

    for (int rank = 0; rank < ranks; rank++) {
        char *start = box->out + (size_t)box->out_starts[rank] * box->bytes;

        box->out_counts[rank] = (int)((size_t)(box->tails[rank] - start) / box->bytes);
        box->tails[rank] = start;
    }
    MPI_Alltoall(box->out_counts, 1, MPI_INT, box->in_counts, 1, MPI_INT, MPI_COMM_WORLD);
    for (int rank = 0; rank < ranks; count += (size_t)box->in_counts[rank++])
        box->in_starts[rank] = (int)count;
    if (count > box->room) {
        free(box->in);
        box->room = count + count / 4;
        box->in = zeroed_memory(box->room * box->bytes);
    }
    if (one_by_one)
        mail_exchange_one_by_one(box, count);
    else
        MPI_Alltoallv(box->out, box->out_counts, box->out_starts, box->type, box->in,
                      box->in_counts, box->in_starts, box->type, MPI_COMM_WORLD);
    return count;
}

static inline void mail_close(mail *box)
{
    MPI_Type_free(&box->type);
    free(box->out);
    free(box->in);
    free(box->tails);
    free(box->out_counts);
}

#endif
#endif
