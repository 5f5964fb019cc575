/* test/concurrency/epoch_table_test.c: every call in every epoch state is legal or OSC_ERR_SYNC.
 *
 * Rank 0 makes the calls, on itself and on a peer, and the other ranks do what those calls need of
 * them. */
#include "test/concurrency/fixture.h"

enum { SELF = 0, PEER = 1, MOST_STEPS = 4 };

/* A set of these says what is legal, and a list of them how a state is reached. */
typedef enum move {
    OPERATE_ON_PEER = 1 << 0,
    OPERATE_ON_SELF = 1 << 1,
    FLUSH_PEER = 1 << 2,
    FLUSH_SELF = 1 << 3,
    FLUSH_ALL = 1 << 4,
    FENCE = 1 << 5,
    FENCE_NOPRECEDE = 1 << 6,
    FENCE_NOSUCCEED = 1 << 7,
    POST = 1 << 8,
    WAIT = 1 << 9,
    START = 1 << 10,
    COMPLETE = 1 << 11,
    LOCK_PEER = 1 << 12,
    UNLOCK_PEER = 1 << 13,
    LOCK_SELF = 1 << 14,
    UNLOCK_SELF = 1 << 15,
    LOCK_ALL = 1 << 16,
    UNLOCK_ALL = 1 << 17,
    FREE = 1 << 18,
    NEEDS_NO_EPOCH = 1 << 19,
    LAST_MOVE = NEEDS_NO_EPOCH
} move;

enum {
    ANY_FENCE = FENCE | FENCE_NOPRECEDE | FENCE_NOSUCCEED,
    OPEN_ACCESS = START | LOCK_PEER | LOCK_SELF | LOCK_ALL,
    USE_PEER = OPERATE_ON_PEER | FLUSH_PEER | FLUSH_ALL,
    USE_SELF = OPERATE_ON_SELF | FLUSH_SELF | FLUSH_ALL,
    IDLE = ANY_FENCE | OPEN_ACCESS | POST | FREE,
    FENCED = IDLE | USE_PEER | USE_SELF,
    IN_FENCE_EPOCH = FENCE | FENCE_NOSUCCEED | USE_PEER | USE_SELF
};

typedef struct state {
    const char *name;
    move steps[MOST_STEPS];
    int legal; /* besides NEEDS_NO_EPOCH */
} state;

static const state states[] = {
    {"new", {0}, IDLE},

    {"fenced", {FENCE}, FENCED},
    {"fenced with NOPRECEDE", {FENCE_NOPRECEDE}, FENCED},
    {"fenced and flushed", {FENCE, FLUSH_ALL}, FENCED},
    {"in a fence epoch", {FENCE, OPERATE_ON_PEER}, IN_FENCE_EPOCH},
    {"in a fence epoch on itself", {FENCE, OPERATE_ON_SELF}, IN_FENCE_EPOCH},
    {"in a flushed fence epoch", {FENCE, OPERATE_ON_PEER, FLUSH_PEER}, IN_FENCE_EPOCH},
    {"fenced again", {FENCE, OPERATE_ON_PEER, FENCE}, FENCED},
    {"after the last fence", {FENCE, OPERATE_ON_PEER, FENCE_NOSUCCEED}, IDLE},

    {"holding a lock", {LOCK_PEER}, USE_PEER | UNLOCK_PEER | LOCK_SELF | POST},
    {"using a lock", {LOCK_PEER, OPERATE_ON_PEER}, USE_PEER | UNLOCK_PEER | LOCK_SELF | POST},
    {"holding two locks",
     {LOCK_SELF, LOCK_PEER},
     USE_PEER | USE_SELF | UNLOCK_PEER | UNLOCK_SELF | POST},
    {"holding the last of two locks",
     {LOCK_SELF, LOCK_PEER, UNLOCK_PEER},
     USE_SELF | UNLOCK_SELF | LOCK_PEER | POST},
    {"locked after a fence", {FENCE, LOCK_PEER}, USE_PEER | UNLOCK_PEER | LOCK_SELF | POST},
    {"unlocked", {FENCE, LOCK_PEER, OPERATE_ON_PEER, UNLOCK_PEER}, IDLE},
    {"holding all locks", {LOCK_ALL}, USE_PEER | USE_SELF | UNLOCK_ALL | POST},
    {"all unlocked", {FENCE, LOCK_ALL, OPERATE_ON_PEER, UNLOCK_ALL}, IDLE},

    {"started", {START}, USE_PEER | COMPLETE | POST},
    {"started after a fence", {FENCE, START}, USE_PEER | COMPLETE | POST},
    {"completed", {FENCE, START, OPERATE_ON_PEER, COMPLETE}, IDLE},
    {"posted", {POST}, WAIT | OPEN_ACCESS},
    {"posted after a fence", {FENCE, POST}, WAIT | OPEN_ACCESS},
    {"waited", {FENCE, POST, WAIT}, IDLE},
    {"posted and started", {POST, START}, USE_PEER | COMPLETE | WAIT},
    {"posted and completed", {POST, START, COMPLETE}, WAIT | OPEN_ACCESS},
    {"posted and holding a lock", {POST, LOCK_PEER}, USE_PEER | UNLOCK_PEER | LOCK_SELF | WAIT},
    {"posted and holding all locks", {POST, LOCK_ALL}, USE_PEER | USE_SELF | UNLOCK_ALL | WAIT},
};

typedef struct trial {
    osc_win *win;
    uint64_t *cells;
    uint64_t result;
    int to_close;  /* the moves that end the open epochs */
    bool operated; /* an operation was accepted */
} trial;

/* ---- The calls that make each move ----------------------------------------------------------- */

enum { OPERATIONS = 14, CELLS = 2 };

/* The move that reaches a state is form 0, which keeps to a cell of its own. */
static osc_status operate(trial *t, int rank, int form)
{
    static const uint64_t zero = 0, one = 1;
    const osc_remote_buffer remote = osc_remote(rank, 1, 1, OSC_UINT64);
    const osc_local_buffer from = osc_local(&one, 1, OSC_UINT64);
    const osc_local_buffer result = osc_local(&t->result, 1, OSC_UINT64);

    switch (form) {
    case 0:
        return osc_accumulate(t->win, rank, 0, &one, 1, OSC_UINT64, OSC_SUM);
    case 1:
        return osc_put(t->win, rank, 1, &one, sizeof one);
    case 2:
        return osc_put(t->win, rank, 1, &one, 0);
    case 3:
        return osc_get(t->win, rank, 1, &t->result, sizeof t->result);
    case 4:
        return osc_get_accumulate(t->win, rank, 1, &one, &t->result, 1, OSC_UINT64, OSC_SUM);
    case 5:
        return osc_fetch_and_op(t->win, rank, 1, &one, &t->result, OSC_UINT64, OSC_SUM);
    case 6:
        return osc_compare_and_swap(t->win, rank, 1, &zero, &one, &t->result, OSC_UINT64);
    case 7:
        return osc_put_typed(t->win, remote, from, NULL);
    case 8:
        return osc_get_typed(t->win, remote, result, NULL);
    case 9:
        return osc_accumulate_typed(t->win, remote, from, OSC_SUM, NULL);
    case 10:
        return osc_get_accumulate_typed(t->win, remote, from, result, OSC_SUM, NULL);
    case 11:
        return osc_put_typed(t->win, osc_notifying(remote, 0), from, NULL);
    case 12:
        return osc_put_notify(t->win, rank, 1, &one, sizeof one, 0);
    default:
        return osc_notify(t->win, rank, 0);
    }
}

static osc_status flush(osc_win *win, int rank, int form)
{
    return form == 0 ? osc_flush(win, rank) : (form == 1 ? osc_flush_local : osc_order)(win, rank);
}

static osc_status test_until_done(osc_win *win)
{
    osc_status status = OSC_OK;

    for (bool done = false; status == OSC_OK && !done;)
        status = osc_test(win, &done);
    return status;
}

static osc_status use_without_epoch(osc_win *win)
{
    const uint64_t zero = 0;
    osc_win_info info;
    uint64_t count;

    ASSERT_OK(osc_win_query(win, PEER, &info));
    ASSERT_OK(osc_counter_value(win, 0, &count));
    ASSERT_OK(osc_counter_wait(win, 0, count, OSC_FOREVER));
    ASSERT_OK(osc_wait_until(win, 1, OSC_UINT64, OSC_EQ, &zero, OSC_FOREVER));
    return osc_sync(win);
}

static int forms_of(move m)
{
    if ((m & (OPERATE_ON_PEER | OPERATE_ON_SELF)) != 0)
        return OPERATIONS;
    if ((m & (FLUSH_PEER | FLUSH_SELF)) != 0)
        return 3;
    return (m & (FLUSH_ALL | WAIT | LOCK_PEER | LOCK_SELF)) != 0 ? 2 : 1;
}

static osc_status call(trial *t, move m, int form)
{
    const int rank = (m & (USE_SELF | LOCK_SELF | UNLOCK_SELF)) != 0 ? SELF : PEER;

    switch (m) {
    case OPERATE_ON_PEER:
    case OPERATE_ON_SELF:
        return operate(t, rank, form);
    case FLUSH_PEER:
    case FLUSH_SELF:
        return flush(t->win, rank, form);
    case FLUSH_ALL:
        return form == 0 ? osc_flush_all(t->win) : osc_flush_local_all(t->win);
    case FENCE:
        return osc_fence(t->win, 0);
    case FENCE_NOPRECEDE:
        return osc_fence(t->win, OSC_MODE_NOPRECEDE);
    case FENCE_NOSUCCEED:
        return osc_fence(t->win, OSC_MODE_NOSUCCEED);
    case POST:
        return osc_post(t->win, &rank, 1, 0);
    case WAIT:
        return form == 0 ? osc_wait(t->win) : test_until_done(t->win);
    case START:
        return osc_start(t->win, &rank, 1, 0);
    case COMPLETE:
        return osc_complete(t->win);
    case LOCK_PEER:
    case LOCK_SELF:
        return osc_lock(t->win, rank, form == 0 ? OSC_LOCK_EXCLUSIVE : OSC_LOCK_SHARED, 0);
    case UNLOCK_PEER:
    case UNLOCK_SELF:
        return osc_unlock(t->win, rank);
    case LOCK_ALL:
        return osc_lock_all(t->win, 0);
    case UNLOCK_ALL:
        return osc_unlock_all(t->win);
    case FREE:
        return osc_win_free(t->win);
    default:
        return use_without_epoch(t->win);
    }
}

/* ---- Running the table ----------------------------------------------------------------------- */

static void answer_as_peer(osc_win *win, move m)
{
    const int caller = SELF;

    if (m == START)
        ASSERT_OK(osc_post(win, &caller, 1, 0));
    if (m == COMPLETE)
        ASSERT_OK(osc_wait(win));
    if (m == POST) {
        ASSERT_OK(osc_start(win, &caller, 1, 0));
        ASSERT_OK(osc_complete(win));
    }
}

static void make_legal_move(trial *t, move m, int form)
{
    if (me() == SELF || (m & (ANY_FENCE | FREE)) != 0)
        ASSERT_OK(call(t, m, form));
    else if (me() == PEER)
        answer_as_peer(t->win, m);
    if (m == COMPLETE) /* the peer may not be locked until it has waited */
        barrier();

    t->operated |= (m & (OPERATE_ON_PEER | OPERATE_ON_SELF)) != 0;
    t->to_close &= ~(int)m;
    if ((m & (OPEN_ACCESS | POST)) != 0) /* each is followed in the enum by the move that ends it */
        t->to_close = (t->to_close & ~FENCE_NOSUCCEED) | (int)m << 1;
    if (m == FENCE || m == FENCE_NOPRECEDE)
        t->to_close |= FENCE_NOSUCCEED;
}

static void expect_refusal(trial *t, move m, int form)
{
    const int errors = test_error_count();

    ASSERT_EQ(OSC_ERR_SYNC, call(t, m, form));
    ASSERT_EQ(errors + 1, test_error_count());
    ASSERT_CONTAINS("osc_", test_last_error());
}

static trial reach(const state *s)
{
    trial t = {0};

    ASSERT_OK(osc_win_allocate(test_world(), CELLS * sizeof(uint64_t), sizeof(uint64_t), NULL,
                               &t.cells, &t.win));
    for (size_t i = 0; i < MOST_STEPS && s->steps[i] != 0; i++)
        make_legal_move(&t, s->steps[i], 0);
    return t;
}

static void close_epochs(trial *t)
{
    for (int m = LAST_MOVE; m != 0; m >>= 1)
        if ((t->to_close & m) != 0)
            make_legal_move(t, (move)m, 0);
}

static bool is_legal(const state *s, int m)
{
    return ((s->legal | NEEDS_NO_EPOCH) & m) != 0;
}

static void name_case(const state *s, int m, int form)
{
    test_context("state \"%s\", move 1 << %d, form %d", s->name, __builtin_ctz((unsigned)m), form);
}

static void try_legal_calls(const state *s)
{
    for (int m = 1; m <= LAST_MOVE; m <<= 1) {
        for (int form = 0; is_legal(s, m) && form < forms_of((move)m); form++) {
            name_case(s, m, form);
            trial t = reach(s);
            make_legal_move(&t, (move)m, form);
            if (m == FREE)
                continue;
            close_epochs(&t);
            ASSERT_OK(osc_win_free(t.win));
        }
    }
}

/* A refused call changes nothing, so one window serves for all of them, and then closes as usual.
 */
static void try_illegal_calls(const state *s)
{
    uint64_t notices;

    name_case(s, LAST_MOVE, 0);
    trial t = reach(s);
    for (int m = 1; me() == SELF && m <= LAST_MOVE; m <<= 1) {
        for (int form = 0; !is_legal(s, m) && form < forms_of((move)m); form++) {
            name_case(s, m, form);
            expect_refusal(&t, (move)m, form);
        }
    }
    test_context("state \"%s\", after the refused calls", s->name);
    close_epochs(&t);
    barrier();
    ASSERT_OK(osc_sync(t.win));
    ASSERT_OK(osc_counter_value(t.win, 0, &notices));
    ASSERT_EQ(0, notices);
    ASSERT(t.cells[0] <= (t.operated ? 1 : 0));
    ASSERT_EQ(0, t.cells[1]);
    ASSERT_OK(osc_win_free(t.win));
}

static void for_each_state(void (*body)(const state *))
{
    if (ranks() <= PEER)
        SKIP("needs a peer");
    for (size_t i = 0; i < LENGTH(states); i++)
        body(&states[i]);
}

TEST legal_calls_succeed(void)
{
    for_each_state(try_legal_calls);
}

TEST other_calls_are_refused_and_change_nothing(void)
{
    for_each_state(try_illegal_calls);
}

/* Attaching has no bearing on epochs, so one epoch of each kind stands for the rest. */
TEST memory_can_be_attached_in_any_epoch(void)
{
    const int self = me();
    uint64_t regions[4];
    osc_win *win;

    ASSERT_OK(osc_win_create_dynamic(test_world(), NULL, &win));
    ASSERT_OK(osc_win_attach(win, &regions[0], sizeof *regions));
    ASSERT_OK(osc_fence(win, 0));
    ASSERT_OK(osc_win_attach(win, &regions[1], sizeof *regions));
    ASSERT_OK(osc_lock(win, self, OSC_LOCK_EXCLUSIVE, 0));
    ASSERT_OK(osc_win_attach(win, &regions[2], sizeof *regions));
    ASSERT_OK(osc_win_detach(win, &regions[0]));
    ASSERT_OK(osc_unlock(win, self));
    ASSERT_OK(osc_post(win, &self, 1, 0));
    ASSERT_OK(osc_start(win, &self, 1, 0));
    ASSERT_OK(osc_win_attach(win, &regions[3], sizeof *regions));
    ASSERT_OK(osc_win_detach(win, &regions[1]));
    ASSERT_OK(osc_complete(win));
    ASSERT_OK(osc_wait(win));
    ASSERT_OK(osc_win_free(win));
    PASS();
}

SUITE(epoch_table)
{
    RUN_TEST(legal_calls_succeed);
    RUN_TEST(other_calls_are_refused_and_change_nothing);
    RUN_TEST(memory_can_be_attached_in_any_epoch);
}
