/* test/concurrency/contention_test.c: accumulates of every kind, from every rank and by every
 * route, on the same elements. Each must be atomic against all the others. */
#include "test/concurrency/fixture.h"

enum {
    BORDER = OSC__GRANULE, /* the byte of a window at which the second stripe takes over */
    WORDS_BEFORE_BORDER = 256,
    LONG_RUN = 2100,    /* words: past the eager limit */
    HARDWARE_RUN = 520, /* shorter, since each word may be a round trip */
    STRIDE = 3
};

/* Adds one to both halves of a word, so they differ only in a word that was torn. */
static const uint64_t increment = 0x100000001;

/* The words that all ranks add to. */
typedef struct arena {
    osc_win *win;
    size_t start, words;
    uint64_t random;
    uint64_t added[LONG_RUN]; /* how often, by this rank */
    uint64_t seen[LONG_RUN];  /* the count that this rank last fetched */
    uint64_t increments[LONG_RUN], fetched[LONG_RUN];
} arena;

static size_t disp_of(const arena *a, size_t word)
{
    return a->start + word * WORD;
}

/* The first word, or the one that holds the byte at the border. */
static size_t hot_word(arena *a)
{
    return test_random(&a->random) % 2 == 0 ? 0 : (BORDER - a->start) / WORD;
}

/* Accumulates of one origin apply in order, so a fetch includes this rank's earlier additions. */
static void check_fetched(arena *a, size_t word, uint64_t value)
{
    const uint64_t count = value & UINT32_MAX;

    ASSERT_EQ(count, value >> 32);
    ASSERT(count >= a->seen[word] && count >= a->added[word]);
    a->seen[word] = count;
}

static void add_singly(arena *a)
{
    for (int i = 0; i < 16; i++) {
        const size_t word = hot_word(a);
        ASSERT_OK(
            osc_accumulate(a->win, HOME, disp_of(a, word), &increment, 1, OSC_UINT64, OSC_SUM));
        a->added[word]++;
    }
}

static void add_fetching(arena *a)
{
    const size_t word = hot_word(a);

    check_fetched(a, word, fetch_and_op(a->win, HOME, disp_of(a, word), increment, OSC_SUM));
    a->added[word]++;
}

static void add_by_swapping(arena *a)
{
    const size_t word = hot_word(a);
    const uint64_t old = fetch_and_op(a->win, HOME, disp_of(a, word), 0, OSC_NO_OP);
    const uint64_t found = compare_and_swap(a->win, HOME, disp_of(a, word), old, old + increment);

    check_fetched(a, word, old);
    check_fetched(a, word, found);
    a->added[word] += found == old;
}

/* Every `stride`th word from `first` on. */
static void update_run(arena *a, size_t first, size_t stride, osc_op op, bool fetch)
{
    const size_t count = (a->words - first + stride - 1) / stride;
    const osc_local_buffer from = osc_local(a->increments, count, OSC_UINT64);
    osc_type spread;

    ASSERT_OK(osc_type_vector(count, 1, (ptrdiff_t)stride, OSC_UINT64, &spread));
    const osc_remote_buffer to = osc_remote(HOME, disp_of(a, first), 1, spread);
    if (fetch)
        ASSERT_OK(osc_get_accumulate_typed(a->win, to, from,
                                           osc_local(a->fetched, count, OSC_UINT64), op, NULL));
    else
        ASSERT_OK(osc_accumulate_typed(a->win, to, from, op, NULL));
    osc_type_free(spread);
    ASSERT_OK(osc_flush_local(a->win, HOME));
    for (size_t i = 0, word = first; i < count; i++, word += stride) {
        if (fetch)
            check_fetched(a, word, a->fetched[i]);
        a->added[word] += op == OSC_SUM;
    }
}

static void add_long(arena *a)
{
    ASSERT_OK(osc_accumulate(a->win, HOME, a->start, a->increments, a->words, OSC_UINT64, OSC_SUM));
    for (size_t word = 0; word < a->words; word++)
        a->added[word]++;
}

static void add_long_fetching(arena *a)
{
    update_run(a, test_random(&a->random) % 8, 1, OSC_SUM, true);
}

static void add_strided(arena *a)
{
    update_run(a, hot_word(a) % STRIDE, STRIDE, OSC_SUM, test_random(&a->random) % 2 == 0);
}

static void read_long(arena *a)
{
    update_run(a, 0, 1, OSC_NO_OP, true);
}

static void add_in_every_way(const setup *how, size_t skew)
{
    static void (*const ways[])(arena *) = {add_singly,        add_long,    add_fetching,
                                            add_long_fetching, add_strided, add_by_swapping,
                                            read_long};
    const size_t start = BORDER - WORDS_BEFORE_BORDER * WORD + skew;
    const window w = open_window_as(how, start + LONG_RUN * WORD);
    arena *a = calloc(1, sizeof *a);

    ASSERT(a != NULL);
    test_context("%s, from byte %zu", how->name, start);
    a->win = w.win;
    a->start = start;
    a->words = how->hardware_atomics ? HARDWARE_RUN : LONG_RUN;
    a->random = (uint64_t)me();
    for (size_t word = 0; word < a->words; word++)
        a->increments[word] = increment;

    ASSERT_OK(osc_lock_all(w.win, 0));
    for (pace loop = start_together(); another_round(&loop);)
        ways[(size_t)(loop.rounds + me()) % LENGTH(ways)](a);
    ASSERT_OK(osc_unlock_all(w.win));

    sum_over_ranks(a->added, a->words);
    ASSERT_OK(osc_sync(w.win));
    for (size_t word = 0; me() == HOME && word < a->words; word++) {
        uint64_t value;
        memcpy(&value, (char *)w.base + disp_of(a, word), WORD);
        ASSERT_EQ(a->added[word] * increment, value);
    }
    close_window(w);
    free(a);
}

static void add_to_aligned_words(const setup *how)
{
    add_in_every_way(how, 0);
}

TEST mixed_calls_lose_no_update(void)
{
    for_each_atomic_setup(add_to_aligned_words);
    PASS();
}

/* With these skews a word lies across the border, and belongs to the stripe of its first byte. */
static void add_to_straddling_words(const setup *how)
{
    add_in_every_way(how, 4);
    add_in_every_way(how, 7);
}

TEST mixed_calls_lose_no_update_of_words_that_straddle_stripes(void)
{
    for_each_setup(add_to_straddling_words);
    PASS();
}

static uint64_t draw_ticket(osc_win *win, size_t disp, int way)
{
    const uint64_t ones[2] = {1, 1};
    uint64_t old[2] = {0, 0};

    if (way == 0)
        return fetch_and_op(win, HOME, disp, 1, OSC_SUM);
    if (way == 1) {
        ASSERT_OK(osc_get_accumulate(win, HOME, disp, ones, old, 2, OSC_UINT64, OSC_SUM));
        ASSERT_OK(osc_flush(win, HOME));
        return old[0];
    }
    for (uint64_t guess = 0;; guess = old[0])
        if ((old[0] = compare_and_swap(win, HOME, disp, guess, guess + 1)) == guess)
            return guess;
}

static void draw_tickets(const setup *how)
{
    enum { TICKETS = 30 };
    const size_t disp = how->hardware_atomics ? BORDER - WORD : BORDER - 1;
    const size_t total = TICKETS * (size_t)ranks();
    const window w = open_window_as(how, disp + 2 * WORD);
    uint64_t *drawn = calloc(total, sizeof *drawn);

    ASSERT(drawn != NULL);
    ASSERT_OK(osc_lock_all(w.win, 0));
    barrier();
    for (int i = 0; i < TICKETS; i++) {
        const uint64_t ticket = draw_ticket(w.win, disp, (i + me()) % 3);
        ASSERT(ticket < total);
        drawn[ticket]++;
    }
    ASSERT_OK(osc_unlock_all(w.win));
    sum_over_ranks(drawn, total);
    for (size_t ticket = 0; ticket < total; ticket++)
        ASSERT_EQ(1, drawn[ticket]);
    close_window(w);
    free(drawn);
}

TEST every_ticket_is_drawn_once(void)
{
    for_each_atomic_setup(draw_tickets);
    PASS();
}

/* Ranks swap what they hold for what the window holds, in runs of any length, so the sum of all
 * tokens stays the same. An element is two words that are equal unless it was torn. */
static void swap_wide_tokens(const setup *how)
{
    enum { TOKENS = 600, START = BORDER - 5 };
    typedef double token[2];
    const window w = open_window_as(how, START + TOKENS * sizeof(token));
    token held[TOKENS], taken[TOKENS];
    uint64_t random = (uint64_t)me(), balance = 0;

    for (int i = 0; i < TOKENS; i++) {
        held[i][0] = held[i][1] = me() * TOKENS + i + 1;
        balance -= (uint64_t)held[i][0];
    }
    ASSERT_OK(osc_lock_all(w.win, 0));
    for (pace loop = start_together(); another_round(&loop);) {
        const size_t count = loop.rounds % 2 == 0 ? 1 : 1 + test_random(&random) % TOKENS;
        ASSERT_OK(osc_get_accumulate(w.win, HOME, START, held, taken, count, OSC_DOUBLE_COMPLEX,
                                     OSC_REPLACE));
        ASSERT_OK(osc_flush(w.win, HOME));
        for (size_t i = 0; i < count; i++)
            ASSERT(taken[i][0] == taken[i][1]);
        memcpy(held, taken, count * sizeof(token));
    }
    ASSERT_OK(osc_unlock_all(w.win));
    barrier();
    ASSERT_OK(osc_sync(w.win));

    memcpy(taken, (char *)w.base + START, sizeof taken);
    for (int i = 0; i < TOKENS; i++)
        balance += (uint64_t)held[i][0] + (uint64_t)taken[i][1];
    sum_over_ranks(&balance, 1);
    ASSERT_EQ(0, balance);
    close_window(w);
}

TEST swaps_neither_tear_nor_lose_wide_elements(void)
{
    for_each_setup(swap_wide_tokens);
    PASS();
}

SUITE(contention)
{
    RUN_TEST(mixed_calls_lose_no_update);
    RUN_TEST(mixed_calls_lose_no_update_of_words_that_straddle_stripes);
    RUN_TEST(every_ticket_is_drawn_once);
    RUN_TEST(swaps_neither_tear_nor_lose_wide_elements);
}
