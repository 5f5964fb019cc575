/* benchmarks/apps/histogram.c: every rank adds weights to random bins of a table of 1 MiB a rank,
 * times the scale, by messages of 16 bytes. The unit is one message.
 *
 * On osc the two cases are the same program. On MPI one exchanges whole buffers, and the other has
 * an MPI_Isend for each message, in phases short enough to keep the requests cheap. */
#include "benchmarks/apps/app.h"
#include "benchmarks/apps/mail.h"

enum { BINS_PER_SCALE = 1 << 17, MESSAGES_PER_SCALE = 1 << 17, ISENDS_PER_PHASE = 1024 };

typedef struct sample {
    uint64_t bin, weight;
} sample;

static mail box;
static uint64_t *bins;
static size_t bin_count, per_phase;
static uint64_t samples; /* sent by each rank so far */
static bool one_by_one;

MAIL_HANDLER(add_sample, sample, arrival)
{
    bins[arrival->bin] += arrival->weight;
}

static size_t open_histogram(bool by_isend)
{
    bin_count = BINS_PER_SCALE * settings.scale;
    bins = zeroed_memory(bin_count * sizeof *bins);
    samples = 0;
    one_by_one = by_isend && RMA_IS_MPI;
    per_phase = one_by_one ? ISENDS_PER_PHASE : MESSAGES_PER_SCALE * settings.scale;
    mail_open(&box, add_sample, sample, per_phase);
    return per_phase;
}

static size_t open_by_buffers(void)
{
    return open_histogram(false);
}

static size_t open_by_isend(void)
{
    return open_histogram(true);
}

static void count(long steps)
{
    for (long step = 0; step < steps; step++, samples += per_phase) {
        for (uint64_t n = samples, end = n + per_phase; n < end; n++) {
            const uint64_t number = random_number(me, n);
            const sample next = {below(bin_count, number), number};

            mail_send(&box, owner_of(number), &next);
        }
        mail_deliver(&box, add_sample, sample, one_by_one);
    }
}

/* Taking every weight off again must leave zeros. */
static bool close_histogram(void)
{
    uint64_t left = 0;

    mail_close(&box);
    for (int rank = 0; rank < ranks; rank++)
        for (uint64_t n = 0; n < samples; n++) {
            const uint64_t number = random_number(rank, n);
            bins[below(bin_count, number)] -= owner_of(number) == me ? number : 0;
        }
    for (size_t i = 0; i < bin_count; i++)
        left |= bins[i];
    free(bins);
    return left == 0;
}

const app histogram_app = {"histogram", open_by_buffers, count, close_histogram};
const app histogram_isend_app = {"histogram_isend", open_by_isend, count, close_histogram};
