/* test/model/queues.c: in each phase the ranks send trees of messages, whose handlers send the
 * branches. All about a message follows from its seed, so each rank can walk every tree by itself,
 * and knows what it should have handled when the queues are at rest. */
#include "test/model/queues.h"

#include "test/model/program.h"
#include "test/world.h"

#include <string.h>

enum { QUEUES = 2, DEPTH_MASK = 7, LONGEST = 300000 };

typedef struct message {
    uint64_t seed; /* its lowest bits are the levels below it */
    size_t queue, bytes, branches;
    int target;
} message;

/* The sum ignores the order of messages, and the chains depend on it. */
typedef struct mailbox {
    struct game *game;
    size_t index;
    osc_queue *queue;
    uint64_t sum, expected_sum, sent[MAX_RANKS], received[MAX_RANKS];
    bool is_handling;
} mailbox;

typedef struct game {
    int rank, ranks;
    size_t usual_bytes, rarity; /* of other sizes */
    mailbox boxes[QUEUES];
} game;

/* A branch never goes to an earlier queue, which may be at rest already. A message too short for
 * its seed has none. */
static message describe(const game *g, uint64_t seed, size_t first_queue)
{
    source from = {.state = seed};
    message m = {seed, first_queue, g->usual_bytes, 0, (int)below(&from, (size_t)g->ranks)};

    if (one_in(&from, 8))
        m.queue = QUEUES - 1;
    if (one_in(&from, g->rarity))
        m.bytes = below(&from, one_in(&from, 20) ? LONGEST : one_in(&from, 4) ? 5000 : 40);
    if (m.bytes >= sizeof seed && (seed & DEPTH_MASK) > 0)
        m.branches = below(&from, 4);
    return m;
}

static message branch(const game *g, message parent, size_t index)
{
    uint64_t state = ~parent.seed + index;

    return describe(
        g, (test_random(&state) & ~(uint64_t)DEPTH_MASK) | ((parent.seed & DEPTH_MASK) - 1),
        parent.queue);
}

/* What its receiver can know of a message. */
static uint64_t digest(message m, int sender)
{
    uint64_t state = (m.bytes >= sizeof m.seed ? m.seed : 0) + m.bytes * MAX_RANKS + (size_t)sender;

    return test_random(&state);
}

static uint8_t byte_of(message m, size_t index)
{
    const uint64_t seed = m.bytes >= sizeof m.seed ? m.seed : m.bytes;

    return (uint8_t)((seed >> index % 8 * 8) + index / 8 + index / 2048);
}

static void expect(game *g, message m, int sender)
{
    if (m.target == g->rank)
        g->boxes[m.queue].expected_sum += digest(m, sender);
    for (size_t i = 0; i < m.branches; i++)
        expect(g, branch(g, m, i), m.target);
}

/* A send may run handlers before or after it takes its own message. So the chains leave out the
 * messages of handlers, and those too short to say which kind they are. */
static bool is_root(message m)
{
    return m.bytes >= sizeof m.seed && (m.seed & DEPTH_MASK) == DEPTH_MASK;
}

static void send_message(game *g, message m)
{
    mailbox *box = &g->boxes[m.queue];
    uint8_t *data = malloc(m.bytes + 1);

    ASSERT(data != NULL);
    for (size_t i = 0; i < m.bytes; i++)
        data[i] = byte_of(m, i);
    if (is_root(m))
        box->sent[m.target] = 31 * box->sent[m.target] + digest(m, g->rank);
    ASSERT_EQ(OSC_OK, osc_queue_send(box->queue, m.target, data, m.bytes));
    free(data);
}

static void handle(void *context, osc_queue *queue, int sender, const void *data, size_t bytes)
{
    mailbox *box = context;
    message m = {.bytes = bytes};

    ASSERT(queue == box->queue && !box->is_handling && (uintptr_t)data % 8 == 0);
    box->is_handling = true;
    if (bytes >= sizeof m.seed)
        m = describe(box->game, *(const uint64_t *)data, box->index);
    ASSERT_EQ(m.bytes, bytes);
    for (size_t i = 0; i < bytes; i++)
        ASSERT_EQ(byte_of(m, i), ((const uint8_t *)data)[i]);
    box->sum += digest(m, sender);
    if (is_root(m))
        box->received[sender] = 31 * box->received[sender] + digest(m, sender);
    for (size_t i = 0; i < m.branches; i++)
        send_message(box->game, branch(box->game, m, i));
    box->is_handling = false;
}

static void run_phase(game *g, source *from)
{
    for (size_t roots = below(from, one_in(from, 4) ? 200 : 10); roots > 0; roots--) {
        const int sender = (int)below(from, (size_t)g->ranks);
        const message root = describe(g, test_random(&from->state) | DEPTH_MASK, 0);
        const size_t polled = below(from, 20);

        expect(g, root, sender);
        if (sender == g->rank)
            send_message(g, root);
        if (sender == g->rank && polled < QUEUES)
            ASSERT_EQ(OSC_OK, osc_queue_poll(g->boxes[polled].queue, NULL));
    }
    for (mailbox *box = g->boxes; box < g->boxes + QUEUES; box++) {
        ASSERT_EQ(OSC_OK, osc_queue_quiesce(box->queue));
        ASSERT_EQ(box->expected_sum, box->sum);
    }
}

static void check_order(const mailbox *box, osc_team *team)
{
    uint64_t sent[MAX_RANKS][MAX_RANKS];

    ASSERT_EQ(OSC_OK, osc_allgather(team, box->sent, sent, sizeof box->sent));
    for (int rank = 0; rank < osc_size(team); rank++)
        ASSERT_EQ(sent[rank][osc_rank(team)], box->received[rank]);
}

void queues_run(uint64_t seed, osc_team *team)
{
    static const size_t usual_sizes[] = {8, 12, 16, 240, 1000}, rarities[] = {2, 30, 1000};
    source from = {.state = seed};
    game g = {.rank = osc_rank(team), .ranks = osc_size(team)};

    g.usual_bytes = PICK(&from, usual_sizes);
    g.rarity = PICK(&from, rarities);
    for (size_t i = 0; i < QUEUES; i++) {
        g.boxes[i] = (mailbox){.game = &g, .index = i};
        ASSERT_EQ(OSC_OK, osc_queue_create(team, handle, &g.boxes[i], &g.boxes[i].queue));
    }
    for (size_t phases = 1 + below(&from, 3); phases > 0; phases--)
        run_phase(&g, &from);
    for (size_t i = 0; i < QUEUES; i++) {
        ASSERT_EQ(OSC_OK, osc_queue_free(g.boxes[i].queue));
        check_order(&g.boxes[i], team);
    }
}
