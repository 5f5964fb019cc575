/* test/wire/pair.h: a job of two ranks in one process, in which the caller speaks for rank 1. Rank
 * 0 is the engine under test. Nothing runs unless it is called, so every run goes the same way. */
#ifndef TEST_WIRE_PAIR_H
#define TEST_WIRE_PAIR_H

#include "osc/osc.h"

/* The memory is two regions, with guard bytes around each. A dynamic window has both regions, and
 * the other kinds have the first. Both ranks' windows are REGION_BYTES long. */
enum {
    REGION_BYTES = 16 << 10,
    GUARD_BYTES = 64,
    SECOND_REGION = REGION_BYTES + GUARD_BYTES, /* from the start of the first */
    PAIR_FILL = 0x5a,
    PAIR_COUNTERS = 4
};

typedef enum window_kind { CREATED, DYNAMIC, HARDWARE_ATOMICS, WINDOW_KINDS } window_kind;

typedef struct pair {
    osc__job *jobs[2];
    osc__peer *sender; /* rank 1, as rank 0 knows it */

    /* A CMA copy reaches whatever address a message names. So it goes to a stopped child, where
     * it can do no harm, and which has REGION_BYTES zeros at `far_address`. */
    pid_t stand_in;
    uint64_t far_address;

    osc_win *win;
    char *memory;   /* the first region, which starts out as PAIR_FILL like all the rest */
    uint64_t start; /* its offset on the wire */

    /* What rank 0 has sent since the window was opened. */
    size_t replied_bytes;
    osc__refusal refusal; /* the latest, or zeros */
} pair;

typedef struct message {
    size_t bytes;
    char data[OSC__RING_MESSAGE];
} message;

/* `transports` is a value of UCX_TLS. Like the calls below, it aborts on a failure. */
void pair_open(pair *p, const char *transports);
void pair_close(pair *p);

void pair_open_window(pair *p, window_kind kind);

/* Aborts if a guard byte has changed. Rank 0 then forgets all that it has been sent. */
void pair_close_window(pair *p);

bool pair_memory_is_untouched(const pair *p);

/* The right envelope for rank 1's next message, and the right header for one on the window. */
osc__envelope pair_envelope(const pair *p);
osc__header pair_header(const pair *p, osc__message_kind kind);

/* Hands bytes to rank 0 as UCX would, and lets it finish what follows from them. */
void pair_deliver(pair *p, osc__envelope envelope, const message *contents);

/* Lets rank 0 retry what it has parked, and takes all that it sends. */
void pair_settle(pair *p);

/* Both append as much as fits. A NULL source stands for zeros. */
void message_add(message *to, const void *source, size_t bytes);
void message_add_record(message *to, osc__record record, const void *payload);

#endif
