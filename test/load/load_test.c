/* test/load/load_test.c: floods without a flush finish, lose nothing, and keep memory flat. Each
 * has a job of its own, because it measures the peak. */
#include "test/failure/survivors.h"

enum { RANKS = 4, SLOW = 0, PAUSES = 8 };

typedef enum action { PUT, GET, ADD } action;

typedef struct flood {
    action action;
    size_t words, operations; /* in each operation, and from all origins together */
} flood;

/* Any of them would make memory grow if its operations, or their answers, were queued. */
static const flood floods[] = {
    {PUT, 1, 10000000},    {GET, 1, 10000000},    {ADD, 1, 10000000}, {PUT, WORDS / 8, 300},
    {GET, WORDS / 8, 300}, {ADD, WORDS / 8, 300}, {GET, 1024, 30000},
};

/* The window has a part for each origin to write, and one for all to read. */
enum { PART = WORDS / 8, READ_PART = RANKS * PART };

static int64_t ones[PART], found[RANKS][PART];

static void issue(osc_win *win, const flood *f, int rank, size_t number)
{
    const size_t at = number * f->words % PART, mine = (size_t)job_rank() * PART + at;

    ASSERT_OK(f->action == PUT ? osc_put(win, rank, mine, ones, f->words * WORD)
              : f->action == GET
                  ? osc_get(win, rank, READ_PART + at, &found[rank][at], f->words * WORD)
                  : osc_accumulate(win, rank, mine, ones, f->words, OSC_INT64, OSC_SUM));
}

/* `count` operations have gone round the part. */
static void check_part(const flood *f, const int64_t *part, size_t count)
{
    const size_t words = count * f->words;

    for (size_t i = 0; i < PART; i++) {
        const size_t visits = words / PART + (i < words % PART);

        ASSERT_EQ(f->action == ADD ? visits : visits > 0, part[i]);
    }
}

static bool floods_on(int origin, int target, bool all_to_all)
{
    return origin != target && (all_to_all || target == SLOW);
}

static void run_flood(bool all_to_all)
{
    const flood *f = &floods[job_variant()];
    const size_t count = f->operations / (RANKS - 1) / (all_to_all ? RANKS : 1) + 1;
    int64_t *cells;
    osc_win *win = open_window(&cells);

    memset(found, 0, sizeof found);
    for (size_t i = 0; i < PART; i++)
        cells[READ_PART + i] = ones[i] = 1;
    ASSERT_OK(osc_fence(win, 0));
    const size_t before = test_resident_bytes();
    for (int i = 0; i < PAUSES && !all_to_all && job_rank() == SLOW; i++) {
        test_sleep(0.04);
        ASSERT_OK(osc_progress(test_world()));
    }
    for (size_t i = 0; i < count; i++)
        for (int rank = 0; rank < RANKS; rank++)
            if (floods_on(job_rank(), rank, all_to_all))
                issue(win, f, rank, i);
    ASSERT_OK(osc_fence(win, 0));
    assert_memory_stayed_flat(before);
    for (int rank = 0; rank < RANKS; rank++) {
        if (f->action == GET && floods_on(job_rank(), rank, all_to_all))
            check_part(f, found[rank], count);
        if (f->action != GET && floods_on(rank, job_rank(), all_to_all))
            check_part(f, cells + rank * PART, count);
    }
    ASSERT_OK(osc_win_free(win));
}

TEST several_ranks_flood_a_slow_one(void)
{
    IN_JOB(.ranks = RANKS, .variants = OSC__LENGTH(floods), .prefix = "OSC_PROGRESS_THREAD=never");
    run_flood(false);
}

TEST all_ranks_flood_each_other(void)
{
    IN_JOB(.ranks = RANKS, .variants = OSC__LENGTH(floods));
    run_flood(true);
}

SUITE(load)
{
    RUN_TEST(several_ranks_flood_a_slow_one);
    RUN_TEST(all_ranks_flood_each_other);
}
