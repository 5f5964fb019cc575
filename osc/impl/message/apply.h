/* osc/impl/message/apply.h: applies a fragment's records at the target. It trusts none of them:
 * each is checked before it touches memory. */
#ifndef OSC_IMPL_MESSAGE_APPLY_H
#define OSC_IMPL_MESSAGE_APPLY_H

#include "osc/impl/message/burst.h"
#include "osc/impl/sync/claims.h"
#include "osc/impl/window/bounds.h"

typedef enum osc__outcome { OSC__APPLIED, OSC__MUST_WAIT, OSC__MALFORMED } osc__outcome;

/* Whether an origin that follows the rules could have sent this accumulate of any kind. */
static inline bool osc__update_is_sound(const osc_win *win, osc__record record)
{
    const size_t size = osc__element_bytes(record.element);

    if (record.kind == OSC__COMPARE_SWAP
            ? !osc__element_compares(record.element) || record.bytes != size
            : !osc__op_applies(record.element, record.op))
        return false;
    if (record.bytes != size && record.bytes % size != 0)
        return false;
    return win->atomicity == OSC__BY_STRIPES ||
           (win->atomicity == OSC__BY_CPU && (size == 4 || size == 8));
}

static inline osc__outcome osc__apply_update(osc__serving *serving, osc__record record, char *at,
                                             const char *payload, char *old)
{
    const osc__service *service = serving->service;

    if (!osc__update_is_sound(service->win, record) ||
        (service->guard.stripes == NULL && (uintptr_t)at % osc__element_bytes(record.element) != 0))
        return OSC__MALFORMED;
    if (record.kind == OSC__COMPARE_SWAP)
        osc__compare_swap(&service->guard, at, payload, payload + record.bytes, old, record.bytes);
    else
        osc__combine_bytes(&service->guard, record.element, record.op, at, payload, old,
                           record.bytes);
    return OSC__APPLIED;
}

OSC__INLINE osc__outcome osc__apply_plain(osc__serving *serving, osc__record record,
                                          const char *payload)
{
    osc__service *service = serving->service;
    osc_win *win = service->win;
    char *at = (char *)((uintptr_t)win->base + record.offset), *old = NULL;

    if (OSC__UNLIKELY(record.bytes == 0))
        return OSC__MALFORMED;
    if (OSC__UNLIKELY(service->is_locked_out ||
                      !osc__win_owns_bytes(win, record.offset, record.bytes))) {
        const osc_status status = service->is_locked_out ? OSC_ERR_PEER_FAILED : OSC_ERR_RANGE;

        osc__serving_refuse(serving, osc__make_refusal(status, record.offset, record.bytes),
                            osc__record_reply(record));
        return OSC__APPLIED;
    }
    service->refused_last = false;
    if (osc__action_fetches(record.kind) &&
        (old = osc__serving_gather(serving, record.bytes)) == NULL)
        return OSC__MALFORMED;
    if (record.kind == OSC__PUT)
        osc__copy(at, payload, record.bytes);
    else if (record.kind == OSC__GET)
        osc__copy(old, at, record.bytes);
    else
        return osc__apply_update(serving, record, at, payload, old);
    return OSC__APPLIED;
}

static inline osc__outcome osc__apply_describe(osc__service *service, osc__record record,
                                               const char *payload)
{
    /* The cursor of a transfer under way points into its description. */
    if (record.element >= OSC__TYPE_SLOTS || service->left > 0 ||
        !osc__received_type_add(&service->types[record.element], record.offset, payload,
                                record.bytes))
        return OSC__MALFORMED;
    return OSC__APPLIED;
}

static inline bool osc__service_transfer_fits(const osc__service *service)
{
    const size_t offset = service->verdict.offset, bytes = service->verdict.bytes;

    return service->layout != NULL
               ? osc__win_owns_layout(service->win, service->layout, offset, bytes)
               : osc__win_owns_bytes(service->win, offset, bytes);
}

static inline osc_status osc__service_open_transfer(osc__service *service, unsigned slot)
{
    const uintptr_t start = (uintptr_t)service->win->base + service->verdict.offset;

    if (service->is_locked_out)
        return OSC_ERR_PEER_FAILED;
    if (slot != OSC__NO_SLOT && osc__received_type_status(&service->types[slot]) != OSC_OK)
        return osc__received_type_status(&service->types[slot]);
    service->layout = slot != OSC__NO_SLOT ? &service->types[slot].layout : NULL;
    if (!osc__service_transfer_fits(service))
        return OSC_ERR_RANGE;
    if (service->layout != NULL)
        osc__cursor_open(&service->cursor, service->layout, start);
    else
        osc__cursor_open_bytes(&service->cursor, (const void *)start);
    return OSC_OK;
}

static inline osc__outcome osc__apply_begin(osc__service *service, osc__record record,
                                            const char *payload)
{
    uint64_t bytes;

    if (record.bytes != sizeof bytes || service->left > 0 ||
        (record.element >= OSC__TYPE_SLOTS && record.element != OSC__NO_SLOT))
        return OSC__MALFORMED;
    memcpy(&bytes, payload, sizeof bytes);
    if (bytes == 0)
        return OSC__MALFORMED;
    service->left = bytes;
    service->verdict = osc__make_refusal(OSC_OK, record.offset, bytes);
    service->verdict.status = osc__service_open_transfer(service, record.element);
    service->refused_last = false;
    return OSC__APPLIED;
}

/* `reply` is NULL unless the piece fetches. */
static inline void osc__move_piece(osc__service *service, osc__record piece, const char *payload,
                                   char *reply)
{
    osc__cursor source, old;

    if (piece.offset == OSC__PUT) {
        osc__cursor_unpack(&service->cursor, payload, piece.bytes);
    } else if (piece.offset == OSC__GET) {
        osc__cursor_pack(&service->cursor, reply, piece.bytes);
    } else {
        osc__cursor_open_bytes(&source, payload);
        osc__cursor_open_bytes(&old, reply);
        osc__combine(&service->guard, piece.element, piece.op, &service->cursor, &source,
                     reply != NULL ? &old : NULL, piece.bytes);
    }
}

/* Answers without the detour through the job's buffer. */
static inline void osc__answer_with_piece(osc__serving *serving, osc__record piece,
                                          const char *payload, bool is_last)
{
    osc__service *service = serving->service;
    const char *loan =
        piece.offset == OSC__GET ? osc__borrow(service->peer, &service->cursor, piece.bytes) : NULL;
    const size_t bytes = sizeof(osc__reply) + (loan != NULL ? 0 : piece.bytes);

    osc__serving_send_gathered(serving);
    service->served += is_last ? serving->header.weight : 0;
    serving->is_counted = is_last;
    const osc__reply reply = osc__service_reply(service);
    char *message = osc__send_reserve(service->peer, bytes);
    if (message == NULL)
        return;
    memcpy(message, &reply, sizeof reply);
    if (loan != NULL) {
        osc__send_commit_lending(service->peer, loan, piece.bytes, &service->lent);
        return;
    }
    osc__move_piece(service, piece, payload, message + sizeof reply);
    osc__send_commit(service->peer, bytes);
}

/* Also checks the alignment that CPU atomics need, unless the transfer has been refused. */
static inline bool osc__update_piece_is_sound(const osc__service *service, osc__record piece)
{
    if (!osc__update_is_sound(service->win, piece))
        return false;
    if (service->guard.stripes != NULL || service->verdict.status != OSC_OK)
        return true;
    osc__cursor ahead = service->cursor;
    return osc__cursor_is_aligned(&ahead, piece.bytes, osc__element_bytes(piece.element));
}

static inline osc__outcome osc__apply_piece(osc__serving *serving, osc__record piece,
                                            const char *payload, bool is_last)
{
    osc__service *service = serving->service;
    const size_t reply = osc__record_reply(piece);

    if (piece.offset > OSC__FETCH || piece.bytes == 0 || piece.bytes > service->left ||
        reply > osc__service_longest_reply(service) ||
        (piece.offset >= OSC__ACCUMULATE && !osc__update_piece_is_sound(service, piece)))
        return OSC__MALFORMED;
    service->left -= piece.bytes;
    if (service->verdict.status != OSC_OK)
        osc__serving_refuse(serving, service->verdict, reply);
    else if (reply >= OSC__SMALLEST_RING_PIECE || (reply > 0 && is_last && serving->gathered == 0))
        osc__answer_with_piece(serving, piece, payload, is_last);
    else
        osc__move_piece(service, piece, payload,
                        reply > 0 ? osc__serving_gather(serving, reply) : NULL);
    return OSC__APPLIED;
}

static inline osc__outcome osc__apply_cross_copy(osc__serving *serving, osc__record record,
                                                 const char *payload)
{
    const osc__service *service = serving->service;
    osc__cross_order order;

    if (record.bytes != sizeof order || record.op > OSC__GET)
        return OSC__MALFORMED;
    memcpy(&order, payload, sizeof order);
    const bool went =
        order.bytes <= OSC__CROSSING_ROUND && !service->is_locked_out &&
        osc__win_owns_bytes(service->win, record.offset, order.bytes) &&
        osc__cross_copy(service->peer, record.op == OSC__GET,
                        (uintptr_t)service->win->base + record.offset, order.address, order.bytes);
    *osc__serving_gather(serving, 1) = (char)went;
    return OSC__APPLIED;
}

static inline osc__outcome osc__apply_lock(osc__service *service, osc__record record)
{
    osc_win *win = service->win;

    if (service->withdrawals > 0)
        return OSC__APPLIED;
    if (!service->has_claim)
        osc__claim_enter(win->control, service->rank,
                         record.offset != 0 ? OSC_LOCK_EXCLUSIVE : OSC_LOCK_SHARED, true);
    service->has_claim = true;
    const int obstacle = osc__claim_check(win, win->control, service->rank);
    if (obstacle == OSC__POISONED) {
        osc__claim_leave(win->control, service->rank);
        service->is_locked_out = true;
    }
    return obstacle < 0 ? OSC__APPLIED : OSC__MUST_WAIT;
}

/* Wakes the mapped origins that wait for this rank's lock. */
static inline void osc__wake_claimants(osc_win *win)
{
    const uint64_t *claims = osc__control_claims(win->control);

    for (int rank = 0; rank < win->group.size && win->control_is_mapped; rank++)
        if ((OSC__PEEK(claims[rank]) & (OSC__CLAIMED | OSC__CLAIM_BY_PROXY)) == OSC__CLAIMED)
            osc__peer_wake(osc__win_peer(win, rank), OSC__WAKE_ON_STORE);
}

static inline void osc__report_lock_out(osc__serving *serving)
{
    if (serving->service->is_locked_out && (serving->header.flags & OSC__WITHDRAW) == 0)
        osc__serving_refuse(serving, osc__make_refusal(OSC_ERR_PEER_FAILED, 0, 0), 0);
}

static inline osc__outcome osc__apply_unlock(osc__serving *serving)
{
    osc__service *service = serving->service;

    osc__report_lock_out(serving);
    if (service->has_claim)
        osc__claim_leave(service->win->control, service->rank);
    service->has_claim = service->is_locked_out = false;
    osc__wake_claimants(service->win);
    return OSC__APPLIED;
}

static inline osc__outcome osc__apply_signal(const osc__service *service, osc__record record)
{
    const osc_win *win = service->win;
    const int ranks = win->group.size;

    if (record.kind == OSC__AWAIT_POST)
        return OSC__ACQUIRE(osc__control_posts(win->control, ranks)[service->rank]) >=
                           record.offset ||
                       win->is_closing /* so no post will come */
                   ? OSC__APPLIED
                   : OSC__MUST_WAIT;
    if (record.kind == OSC__MARK && record.bytes <= OSC__COMPLETE_MARK) {
        OSC__RELEASE(*osc__control_mark(win->control, ranks, record.bytes, service->rank),
                     record.offset);
        return OSC__APPLIED;
    }
    if (record.kind != OSC__NOTIFY || record.offset >= (uint64_t)win->options.notify_counters)
        return OSC__MALFORMED;
    if (!service->is_locked_out && !(record.op != 0 && service->refused_last))
        __atomic_fetch_add(&osc__control_counters(win->control, ranks)[record.offset], 1,
                           __ATOMIC_RELEASE);
    return OSC__APPLIED;
}

static inline osc__outcome osc__apply_other(osc__serving *serving, osc__record record,
                                            const char *payload, bool is_last)
{
    switch (record.kind) {
    case OSC__DESCRIBE:
        return osc__apply_describe(serving->service, record, payload);
    case OSC__BEGIN:
        return osc__apply_begin(serving->service, record, payload);
    case OSC__PIECE:
        return osc__apply_piece(serving, record, payload, is_last);
    case OSC__CROSS_COPY:
        return osc__apply_cross_copy(serving, record, payload);
    case OSC__LOCK:
        return osc__apply_lock(serving->service, record);
    case OSC__UNLOCK:
        return osc__apply_unlock(serving);
    default:
        return osc__apply_signal(serving->service, record);
    }
}

/* While a reply is reading the window, nothing may write there, or let another rank do so. */
static inline bool osc__may_pass_a_loan(osc__record record)
{
    return osc__record_action(record) == OSC__GET || record.kind == OSC__DESCRIBE ||
           record.kind == OSC__BEGIN;
}

/* Applies the records from *next on, and leaves *next at the first that it has not. */
static inline osc__outcome osc__apply_records(osc__serving *serving, const char **next,
                                              const char *end)
{
    osc__outcome outcome = OSC__APPLIED;
    const char *at = *next;

    while (at != end) {
        if (OSC__UNLIKELY(end - at < OSC__RECORD_BYTES))
            return OSC__MALFORMED;
        const osc__record record = osc__record_read(at);
        const char *payload = at + OSC__RECORD_BYTES;
        const size_t bytes = osc__record_payload(record), left = (size_t)(end - payload);

        if (OSC__UNLIKELY(bytes > left))
            return OSC__MALFORMED;
        if (OSC__UNLIKELY(serving->service->lent.pending > 0) && !osc__may_pass_a_loan(record))
            outcome = OSC__MUST_WAIT;
        else if (record.kind <= OSC__COMPARE_SWAP)
            outcome = osc__apply_plain(serving, record, payload);
        else
            outcome = osc__apply_other(serving, record, payload, bytes == left);
        if (OSC__UNLIKELY(outcome != OSC__APPLIED))
            break;
        at = payload + bytes;
        if (at != end && record.kind <= OSC__ACCUMULATE)
            at = osc__apply_burst(serving, record, at, end);
    }
    *next = at;
    return outcome;
}

/* Applies what it can of a fragment, as osc__apply_records does, and sends the replies. */
OSC__ONE_COPY osc__outcome osc__apply_fragment(osc__service *service, osc__header header,
                                               const char **next, const char *end)
{
    osc__serving serving = {service, header, 0, false, false};
    const osc__outcome outcome = osc__apply_records(&serving, next, end);

    if (outcome == OSC__MUST_WAIT)
        osc__serving_send_gathered(&serving);
    if (outcome != OSC__APPLIED)
        return outcome;
    if ((header.flags & OSC__WITHDRAW) != 0)
        service->withdrawals--;
    if (serving.is_counted)
        return outcome;
    osc__report_lock_out(&serving);
    service->served += header.weight;
    if ((header.flags & OSC__ANSWER) != 0 || serving.gathered > 0)
        osc__serving_answer(&serving);
    return outcome;
}

#endif
