/* osc/impl/queue/state.h: the state of a queue, and what its fragments say.
 *
 * A queue sends through the channels of a window that has no memory. Its fragments hold messages in
 * place of records, and their credit comes back when the handler has seen them. */
#ifndef OSC_IMPL_QUEUE_STATE_H
#define OSC_IMPL_QUEUE_STATE_H

#include "osc/impl/inline/queue.h"
#include "osc/impl/stream/layer.h"

/* The flags of a queue's fragment, beside OSC__ANSWER. */
enum {
    OSC__ODD_PHASE = 4,  /* the sender has quiesced an odd number of times */
    OSC__FORM_SHIFT = 3, /* the rest is the batch's form, in words, or this: */
    OSC__LONG_PART = 31, /* the size of a message that no batch holds, then its next bytes */
    OSC__LONGEST_UNIFORM = (OSC__LONG_PART - 1) * OSC__MESSAGE_WORD
};

/* A batch, or one long message, that waits for the handler. The data follows. */
typedef struct osc__arrival {
    osc__list link;
    int source;
    uint32_t weight, fragments; /* the weight is 0 once the credit has gone back */
    bool wants_answer, is_pooled;
    size_t form, bytes;
} osc__arrival;

typedef struct osc__queue_member {
    unsigned framed_batches; /* to come, as this rank has lately sent it messages of mixed sizes */
    uint32_t served;
    bool is_cut_off;       /* it has sent a malformed batch */
    osc__arrival *partial; /* its long message, of which `bytes` have come so far */
} osc__queue_member;

enum { OSC__SENT, OSC__HANDLED, OSC__QUEUE_COUNTS };

/* All is under the job's lock. The members follow, and then the words of `gathering`. */
typedef struct osc__queue_state {
    osc_queue queue;
    osc__list link; /* in the job */
    osc_win *win;
    osc__queue_member *members;
    osc_handler handler;
    void *context;

    osc__rank_set gathering; /* those that have an open batch */
    osc__batch *own_batch;   /* for this rank itself, which needs no channel; or NULL */
    uint64_t own_fragments;

    unsigned phase;       /* 0 or 1, by turns from one quiescence to the next */
    osc__list inboxes[2]; /* by the sender's phase */
    uint64_t handled_fragments;
    bool is_handling;
    pthread_t handling_thread;

    osc_team *team; /* its own, for the rounds of quiescence */
    bool is_quiescing;
    osc_request *round; /* or NULL */
    uint64_t counts[OSC__QUEUE_COUNTS], handled_before;
} osc__queue_state;

static inline osc__queue_state *osc__queue_at(osc__list *link)
{
    return OSC__ITEM(link, osc__queue_state, link);
}

static inline osc__list *osc__queue_inbox(osc__queue_state *queue)
{
    return &queue->inboxes[queue->phase];
}

#endif
