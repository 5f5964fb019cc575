/* test/concurrency/locks_test.c: locks exclude whom they must, and every rank gets its turn.
 * A deadlock or a starved writer shows as a test that never ends. */
#include "test/concurrency/fixture.h"

enum { HALF = 64, MAX_LOCKS = 64, WINDOWS = 2 };

/* Every word of a record holds its version. Its halves are read and written apart, so that a rank
 * which the lock fails to keep out finds them unequal. */
typedef struct record {
    uint64_t halves[2][HALF];
} record;

static const size_t half_bytes = sizeof(record) / 2;

static uint64_t read_record(osc_win *win, int rank, double pause)
{
    record copy;

    ASSERT_OK(osc_get(win, rank, 0, copy.halves[0], half_bytes));
    ASSERT_OK(osc_flush(win, rank));
    if (pause > 0)
        test_sleep(pause);
    ASSERT_OK(osc_get(win, rank, half_bytes, copy.halves[1], half_bytes));
    ASSERT_OK(osc_flush(win, rank));
    for (size_t i = 0; i < 2 * HALF; i++)
        ASSERT_EQ(copy.halves[0][0], copy.halves[i / HALF][i % HALF]);
    return copy.halves[0][0];
}

/* Leaves the second half for the unlock to complete. */
static void write_record(osc_win *win, int rank, uint64_t version)
{
    uint64_t half[HALF];

    for (size_t i = 0; i < HALF; i++)
        half[i] = version;
    ASSERT_OK(osc_put(win, rank, 0, half, half_bytes));
    ASSERT_OK(osc_flush(win, rank));
    ASSERT_OK(osc_put(win, rank, half_bytes, half, half_bytes));
    ASSERT_OK(osc_flush_local(win, rank));
}

static uint64_t read_under_lock(osc_win *win, int rank, double pause)
{
    ASSERT_OK(osc_lock(win, rank, OSC_LOCK_SHARED, 0));
    const uint64_t version = read_record(win, rank, pause);
    ASSERT_OK(osc_unlock(win, rank));
    return version;
}

static void update_under_lock(osc_win *win, int rank)
{
    ASSERT_OK(osc_lock(win, rank, OSC_LOCK_EXCLUSIVE, 0));
    write_record(win, rank, read_record(win, rank, 0) + 1);
    ASSERT_OK(osc_unlock(win, rank));
}

/* ---- One lock -------------------------------------------------------------------------------- */

static void update_and_read(const setup *how)
{
    const window w = open_window_as(how, sizeof(record));
    uint64_t updates = 0;

    for (pace loop = start_together(); another_round(&loop);) {
        update_under_lock(w.win, HOME);
        updates++;
        ASSERT(read_under_lock(w.win, HOME, 0) >= updates);
    }
    sum_over_ranks(&updates, 1);
    ASSERT_EQ(updates, read_under_lock(w.win, HOME, 0));
    close_window(w);
}

TEST an_exclusive_lock_keeps_out_every_route(void)
{
    for_each_setup(update_and_read);
    PASS();
}

static void meet_under_shared_locks(const setup *how)
{
    const window w = open_window_as(how, sizeof(uint64_t));

    ASSERT_OK(osc_lock(w.win, HOME, OSC_LOCK_SHARED, 0));
    fetch_and_op(w.win, HOME, 0, 1, OSC_SUM);
    barrier();
    ASSERT_EQ(ranks(), fetch_and_op(w.win, HOME, 0, 0, OSC_NO_OP));
    ASSERT_OK(osc_unlock(w.win, HOME));
    close_window(w);
}

TEST all_ranks_hold_a_shared_lock_at_once(void)
{
    for_each_setup(meet_under_shared_locks);
    PASS();
}

/* Readers hold their locks nearly all the time, and for different times, so they are hardly ever
 * out together. They stop only when the writers are done. */
static void write_among_polling_readers(const setup *how)
{
    enum { UPDATES = 4, WRITER_EVERY = 3 };
    const window w = open_window_as(how, sizeof(record));
    const bool writer = (ranks() - 1 - me()) % WRITER_EVERY == 0;
    const double pause = 0.0005 + 0.0001 * me();
    uint64_t last = writer ? UPDATES : 0;

    sum_over_ranks(&last, 1);
    for (int i = 0; writer && i < UPDATES; i++) {
        test_sleep(0.002); /* lets the readers back in */
        update_under_lock(w.win, HOME);
    }
    for (uint64_t version = 0, seen; version < last; version = seen) {
        if (me() % 2 == 0) {
            seen = read_under_lock(w.win, HOME, pause);
        } else {
            ASSERT_OK(osc_lock_all(w.win, 0));
            seen = read_record(w.win, HOME, pause);
            ASSERT_OK(osc_unlock_all(w.win));
        }
        ASSERT(seen >= version && seen <= last);
    }
    close_window(w);
}

TEST polling_readers_do_not_starve_a_writer(void)
{
    for_each_setup(write_among_polling_readers);
    PASS();
}

/* ---- Several locks --------------------------------------------------------------------------- */

typedef enum order { ASCENDING, DESCENDING } order;

/* Records, in the order in which every rank locks them. */
typedef struct ledger {
    window windows[WINDOWS];
    size_t window_count, count;
    struct {
        osc_win *win;
        int rank;
    } entries[MAX_LOCKS];
    uint64_t changes[MAX_LOCKS]; /* what this rank has added to each */
    uint64_t random;
} ledger;

static ledger open_ledger(const setup *how, size_t windows, order direction)
{
    ledger book = {.window_count = windows, .random = (uint64_t)me()};

    ASSERT(windows * (size_t)ranks() <= MAX_LOCKS);
    for (size_t i = 0; i < windows; i++)
        book.windows[i] = open_window_as(how, sizeof(record));
    for (int rank = 0; rank < ranks(); rank++) {
        for (size_t i = 0; i < windows; i++) {
            book.entries[book.count].win = book.windows[i].win;
            book.entries[book.count++].rank = direction == ASCENDING ? rank : ranks() - 1 - rank;
        }
    }
    return book;
}

static void close_ledger(ledger *book)
{
    sum_over_ranks(book->changes, book->count);
    for (size_t i = 0; i < book->count; i++)
        if (book->entries[i].rank == me())
            ASSERT_EQ(book->changes[i], read_under_lock(book->entries[i].win, me(), 0));
    for (size_t i = 0; i < book->window_count; i++)
        close_window(book->windows[i]);
}

/* Locks up to `most` records and changes them by amounts that add up to zero. It uses the last lock
 * first, which would reverse the order of locks that were taken on first use. */
static void transfer(ledger *book, size_t most)
{
    size_t held[MAX_LOCKS], count = 0;

    for (size_t i = 0; i < book->count && count < most; i++) {
        if (test_random(&book->random) % (book->count - i) >= most - count)
            continue;
        ASSERT_OK(osc_lock(book->entries[i].win, book->entries[i].rank, OSC_LOCK_EXCLUSIVE, 0));
        held[count++] = i;
    }
    for (size_t n = count; n-- > 0;) {
        const size_t i = held[n];
        const uint64_t change = n == 0 ? 1 - (uint64_t)count : 1;
        const uint64_t balance = read_record(book->entries[i].win, book->entries[i].rank, 0);
        write_record(book->entries[i].win, book->entries[i].rank, balance + change);
        book->changes[i] += change;
    }
    for (size_t n = 0; n < count; n++)
        ASSERT_OK(osc_unlock(book->entries[held[n]].win, book->entries[held[n]].rank));
}

static void transfer_among_writers(const setup *how, size_t windows, order direction)
{
    ledger book = open_ledger(how, windows, direction);

    for (pace loop = start_together(); another_round(&loop);)
        transfer(&book, 2 + (size_t)loop.rounds % 2);
    close_ledger(&book);
}

static void transfer_in_each_order(const setup *how)
{
    transfer_among_writers(how, 1, ASCENDING);
    transfer_among_writers(how, 1, DESCENDING);
}

TEST locks_taken_in_one_order_do_not_deadlock(void)
{
    for_each_setup(transfer_in_each_order);
    PASS();
}

static void transfer_across_windows(const setup *how)
{
    transfer_among_writers(how, WINDOWS, ASCENDING);
}

TEST locks_taken_in_one_order_across_windows_do_not_deadlock(void)
{
    for_each_setup(transfer_across_windows);
    PASS();
}

/* No transfer is half done while all locks are held. Each rank reads in an order of its own. */
static void audit(osc_win *win)
{
    uint64_t total = 0;

    ASSERT_OK(osc_lock_all(win, 0));
    for (int i = 0; i < ranks(); i++)
        total += read_record(win, (me() + i) % ranks(), 0);
    ASSERT_OK(osc_unlock_all(win));
    ASSERT_EQ(0, total);
}

static void audit_among_writers(const setup *how, size_t locks, order direction)
{
    ledger book = open_ledger(how, 1, direction);

    for (pace loop = start_together(); another_round(&loop);) {
        if ((loop.rounds + me()) % 2 == 0)
            audit(book.windows[0].win);
        else
            transfer(&book, locks);
    }
    close_ledger(&book);
}

static void audit_among_ascending_writers(const setup *how)
{
    audit_among_writers(how, 1, ASCENDING);
    audit_among_writers(how, 3, ASCENDING);
}

TEST lock_all_among_writers_does_not_deadlock(void)
{
    for_each_setup(audit_among_ascending_writers);
    PASS();
}

static void audit_among_descending_writers(const setup *how)
{
    audit_among_writers(how, 3, DESCENDING);
}

/* A program cannot know in which order osc_lock_all takes its locks. */
TEST lock_all_among_writers_who_lock_downwards_does_not_deadlock(void)
{
    for_each_setup(audit_among_descending_writers);
    PASS();
}

/* ---- A lock of the program's own ------------------------------------------------------------- */

static uint64_t swap_word(osc_win *win, size_t disp, uint64_t value)
{
    uint64_t old;

    ASSERT_OK(osc_get_accumulate(win, HOME, disp, &value, &old, 1, OSC_UINT64, OSC_REPLACE));
    ASSERT_OK(osc_flush(win, HOME));
    return old;
}

/* The home rank spins too, and must serve the holder while it does. */
static void update_under_spin_lock(const setup *how)
{
    enum { UPDATES = 3, SPIN_LOCK = sizeof(record) };
    const window w = open_window_as(how, sizeof(record) + sizeof(uint64_t));

    ASSERT_OK(osc_lock_all(w.win, 0));
    for (int i = 0; i < UPDATES; i++) {
        while (swap_word(w.win, SPIN_LOCK, 1) != 0)
            continue;
        write_record(w.win, HOME, read_record(w.win, HOME, 0) + 1);
        ASSERT_OK(osc_flush(w.win, HOME));
        ASSERT_EQ(1, swap_word(w.win, SPIN_LOCK, 0));
    }
    barrier();
    ASSERT_EQ(UPDATES * ranks(), read_record(w.win, HOME, 0));
    ASSERT_OK(osc_unlock_all(w.win));
    close_window(w);
}

TEST a_spin_lock_made_of_swaps_excludes_and_frees(void)
{
    for_each_atomic_setup(update_under_spin_lock);
    PASS();
}

SUITE(locks)
{
    RUN_TEST(an_exclusive_lock_keeps_out_every_route);
    RUN_TEST(all_ranks_hold_a_shared_lock_at_once);
    RUN_TEST(polling_readers_do_not_starve_a_writer);
    RUN_TEST(locks_taken_in_one_order_do_not_deadlock);
    RUN_TEST(locks_taken_in_one_order_across_windows_do_not_deadlock);
    RUN_TEST(lock_all_among_writers_does_not_deadlock);
    RUN_TEST(a_spin_lock_made_of_swaps_excludes_and_frees);
    RUN_TEST(lock_all_among_writers_who_lock_downwards_does_not_deadlock);
}
