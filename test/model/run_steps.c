/* test/model/run_steps.c: takes one rank's steps of a program. */
#include "test/model/runner.h"

static osc_status open_group_epoch(osc_win *win, const step *taken)
{
    int ranks[MAX_RANKS];
    size_t count = 0;

    for (size_t i = 0; i < MAX_RANKS; i++) { /* a group need not be sorted */
        const int rank = (int)((i + taken->style) % MAX_RANKS);
        if (has(taken->group, rank))
            ranks[count++] = rank;
    }
    return (taken->kind == POST ? osc_post : osc_start)(win, ranks, count, taken->mode);
}

static osc_status end_exposure(osc_win *win, const step *taken)
{
    osc_status status = OSC_OK;

    if (taken->style % 3 != 0)
        return osc_wait(win);
    for (bool done = false; status == OSC_OK && !done;)
        status = osc_test(win, &done);
    return status;
}

static osc_status await_counter(const runner *run, const step *taken)
{
    const uint64_t count = run->plan->parts[run->rank].notices[taken->counter];
    osc_status status = OSC_OK;
    size_t index;

    if (taken->style % 3 == 0)
        return osc_counter_wait(run->win, taken->counter, count, OSC_FOREVER);
    if (taken->style % 3 == 1)
        return osc_counter_wait_any(run->win, &taken->counter, &count, 1, OSC_FOREVER, &index);
    for (uint64_t value = 0; status == OSC_OK && value < count;) {
        status = osc_progress(run->team);
        if (status == OSC_OK)
            status = osc_counter_value(run->win, taken->counter, &value);
    }
    return status;
}

/* A barrier alone says nothing of memory. */
static osc_status barrier(const runner *run)
{
    const osc_status status = osc_barrier(run->team);

    return status == OSC_OK ? osc_sync(run->win) : status;
}

static osc_status synchronise(const runner *run, const step *taken)
{
    osc_win *win = run->win;
    const int target = taken->target;
    const bool all = target == EVERY_RANK;

    switch (taken->kind) {
    case FENCE:
        return osc_fence(win, taken->mode);
    case POST:
    case START:
        return open_group_epoch(win, taken);
    case COMPLETE:
        return osc_complete(win);
    case WAIT:
        return end_exposure(win, taken);
    case LOCK:
        return all ? osc_lock_all(win, taken->mode)
                   : osc_lock(win, target, taken->lock, taken->mode);
    case UNLOCK:
        return all ? osc_unlock_all(win) : osc_unlock(win, target);
    case FLUSH:
        return all ? osc_flush_all(win) : osc_flush(win, target);
    case FLUSH_LOCAL:
        return all ? osc_flush_local_all(win) : osc_flush_local(win, target);
    case ORDER:
        return osc_order(win, target);
    case NOTIFY:
        return osc_notify(win, target, taken->counter);
    case AWAIT_COUNTER:
        return await_counter(run, taken);
    default:
        return barrier(run);
    }
}

static bool frees_buffers(step_kind kind)
{
    return kind == FENCE || kind == COMPLETE || kind == UNLOCK || kind == FLUSH ||
           kind == FLUSH_LOCAL;
}

static void take(runner *run, const step *taken)
{
    run->current = taken;
    if (taken->kind == OPERATE)
        run_operation(run, taken);
    else if (taken->kind == AWAIT_REQUESTS)
        await_requests(run, taken->style);
    else
        CALL(run, synchronise(run, taken));
    if (frees_buffers(taken->kind))
        finish_transfers(run, taken->target);
    run->current = NULL;
}

void program_run(const program *plan, osc_team *team)
{
    runner run = {.plan = plan, .team = team, .rank = osc_rank(team)};

    open_window(&run);
    open_transfers(&run);
    for (const step *taken = plan->steps; taken != NULL; taken = taken->next)
        if (taken->rank == run.rank)
            take(&run, taken);
    close_transfers(&run);
    close_window(&run);
}
