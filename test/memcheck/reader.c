/* test/memcheck/reader.c: reads each result of rank 0 once before the call that completes it, and
 * once after. A checker must report the lines that end in a comment, and no others. */
#include "osc/osc.h"

enum { CELLS = 16 << 10, STAMP = 42 };

osc_team *start_job(void);

static osc_win *win;
static int64_t *got;
static volatile int64_t sink;

static void expect(int64_t value, size_t index)
{
    if (got[index] != value) {
        fprintf(stderr, "cell %zu is %lld\n", index, (long long)got[index]);
        exit(1);
    }
    got[index] = 0;
}

static void get(int rank, size_t index)
{
    OSC_CHECK(osc_get(win, rank, 0, &got[index], sizeof *got));
}

static osc_request *request_get(size_t index)
{
    osc_request *request;

    OSC_CHECK(osc_get_typed(win, osc_remote(1, 0, 1, OSC_INT64),
                            osc_local(&got[index], 1, OSC_INT64), &request));
    return request;
}

static void flushes(void)
{
    get(1, 0);
    OSC_CHECK(osc_flush(win, 1));
    expect(STAMP, 0);
    get(1, 0);
    sink = got[0]; /* early */
    get(0, 1);
    OSC_CHECK(osc_order(win, 1));
    sink = got[0]; /* early */
    OSC_CHECK(osc_flush_local(win, 1));
    expect(STAMP, 0);
    got[1] = 0; /* early */
    OSC_CHECK(osc_flush_all(win));
    expect(0, 1);
    OSC_CHECK(osc_get(win, 1, 0, got, CELLS * sizeof *got));
    sink = got[CELLS - 1]; /* early */
    OSC_CHECK(osc_flush_local_all(win));
    expect(STAMP, CELLS - 1);
}

static void atomics(void)
{
    const int64_t zero = 0;

    OSC_CHECK(osc_fetch_and_op(win, 1, 0, &zero, &got[0], OSC_INT64, OSC_SUM));
    OSC_CHECK(osc_compare_and_swap(win, 1, 0, &zero, &zero, &got[1], OSC_INT64));
    sink = got[0]; /* early */
    sink = got[1]; /* early */
    OSC_CHECK(osc_flush(win, 1));
    expect(STAMP, 0);
    expect(STAMP, 1);
}

static void gaps_stay_usable(void)
{
    osc_type every_other;

    OSC_CHECK(osc_type_vector(2, 1, 2, OSC_INT64, &every_other));
    OSC_CHECK(
        osc_get_typed(win, osc_remote(1, 0, 2, OSC_INT64), osc_local(got, 1, every_other), NULL));
    osc_type_free(every_other);
    expect(0, 1);
    sink = got[2]; /* early */
    OSC_CHECK(osc_flush(win, 1));
    expect(STAMP, 2);
}

static void requests(void)
{
    osc_request *three[] = {request_get(0), request_get(1), request_get(2)};

    sink = got[0]; /* early */
    OSC_CHECK(osc_request_wait(&three[0]));
    expect(STAMP, 0);
    sink = got[1]; /* early */
    for (bool done = false; !done;)
        OSC_CHECK(osc_request_test(&three[1], &done));
    expect(STAMP, 1);
    OSC_CHECK(osc_flush(win, 1));
    expect(STAMP, 2);
    OSC_CHECK(osc_request_wait_all(three, 3));
}

static void passive_epochs(void)
{
    OSC_CHECK(osc_lock_all(win, 0));
    flushes();
    atomics();
    gaps_stay_usable();
    requests();
    get(1, 0);
    OSC_CHECK(osc_unlock_all(win));
    expect(STAMP, 0);
    OSC_CHECK(osc_lock(win, 1, OSC_LOCK_EXCLUSIVE, 0));
    get(1, 0);
    sink = got[0]; /* early */
    OSC_CHECK(osc_unlock(win, 1));
    expect(STAMP, 0);
}

static void active_epochs_as_origin(void)
{
    const int target = 1;

    OSC_CHECK(osc_start(win, &target, 1, 0));
    get(1, 0);
    sink = got[0]; /* early */
    OSC_CHECK(osc_complete(win));
    expect(STAMP, 0);
    OSC_CHECK(osc_fence(win, 0));
    get(1, 0);
    sink = got[0]; /* early */
    OSC_CHECK(osc_fence(win, 0));
    expect(STAMP, 0);
}

static void active_epochs_as_target(void)
{
    const int origin = 0;

    OSC_CHECK(osc_post(win, &origin, 1, 0));
    OSC_CHECK(osc_wait(win));
    OSC_CHECK(osc_fence(win, 0));
    OSC_CHECK(osc_fence(win, 0));
}

int main(void)
{
    osc_team *world = start_job();
    int64_t *cells;

    got = calloc(CELLS, sizeof *got);
    OSC_CHECK(osc_win_allocate(world, CELLS * sizeof *cells, sizeof *cells, NULL, &cells, &win));
    for (size_t i = 0; i < CELLS && osc_rank(world) == 1; i++)
        cells[i] = STAMP;
    OSC_CHECK(osc_barrier(world));
    if (osc_rank(world) == 0) {
        passive_epochs();
        active_epochs_as_origin();
    } else {
        active_epochs_as_target();
    }
    OSC_CHECK(osc_win_free(win));
    OSC_CHECK(osc_finalize(world));
    free(got);
    return 0;
}
