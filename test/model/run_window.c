/* test/model/run_window.c: opens a program's window, and checks what surrounds it at the end. */
#include "test/model/runner.h"

#include <string.h>

static const part *my_part(const runner *run)
{
    return &run->plan->parts[run->rank];
}

static size_t block_bytes(const runner *run)
{
    return my_part(run)->skew + my_part(run)->bytes + 2 * GUARD_BYTES;
}

static void supply_memory(runner *run)
{
    if (run->plan->kind == OVER_OSC_MEMORY)
        CALL(run, osc_alloc(run->team, block_bytes(run), &run->block));
    else
        run->block = malloc(block_bytes(run));
    ASSERT(run->block != NULL);
    memset(run->block, FILLER, block_bytes(run));
    run->memory = run->block + GUARD_BYTES + my_part(run)->skew;
}

/* The guards are attached too, so that the target has to find the region between them. */
static void attach(runner *run)
{
    const size_t bytes = my_part(run)->bytes, address = (size_t)(uintptr_t)run->memory;

    CALL(run, osc_win_attach(run->win, run->memory + bytes, GUARD_BYTES));
    CALL(run, osc_win_attach(run->win, run->memory - GUARD_BYTES, GUARD_BYTES));
    if (bytes > 0)
        CALL(run, osc_win_attach(run->win, run->memory, bytes));
    CALL(run, osc_allgather(run->team, &address, run->addresses, sizeof address));
}

void open_window(runner *run)
{
    const window_kind kind = run->plan->kind;
    const part *mine = my_part(run);

    if (kind == ALLOCATED || kind == SHARED) {
        CALL(run, (kind == SHARED ? osc_win_allocate_shared : osc_win_allocate)(
                      run->team, mine->bytes, mine->unit, &mine->options, &run->memory, &run->win));
        for (size_t i = 0; i < mine->bytes; i++)
            EXPECT(run, run->memory[i] == 0, "byte %zu of a new window is not zero", i);
    } else if (kind == DYNAMIC) {
        supply_memory(run);
        CALL(run, osc_win_create_dynamic(run->team, &mine->options, &run->win));
        attach(run);
    } else {
        supply_memory(run);
        CALL(run, osc_win_create(run->team, run->memory, mine->bytes, mine->unit, &mine->options,
                                 &run->win));
    }
    for (size_t i = 0; i < mine->bytes; i++)
        run->memory[i] = (uint8_t)mine->initial[i];
    CALL(run, osc_sync(run->win));
}

static void check_counters(runner *run)
{
    for (int counter = 0; counter < run->plan->counters; counter++) {
        const uint64_t expected = my_part(run)->notices[counter];
        uint64_t value;
        CALL(run, osc_counter_wait(run->win, counter, expected, OSC_FOREVER));
        CALL(run, osc_counter_value(run->win, counter, &value));
        EXPECT(run, value == expected, "counter %d is %llu, not %llu", counter,
               (unsigned long long)value, (unsigned long long)expected);
    }
}

static void check_guards(runner *run)
{
    const uint8_t *end = run->memory + my_part(run)->bytes;

    for (int i = 0; i < GUARD_BYTES; i++)
        EXPECT(run, run->memory[-1 - i] == FILLER && end[i] == FILLER,
               "a byte %d away from the window was overwritten", i + 1);
}

void close_window(runner *run)
{
    check_counters(run);
    if (run->plan->kind == DYNAMIC && my_part(run)->bytes > 0)
        CALL(run, osc_win_detach(run->win, run->memory));
    CALL(run, osc_win_free(run->win));
    if (run->block != NULL)
        check_guards(run);
    if (run->plan->kind == OVER_OSC_MEMORY)
        CALL(run, osc_free(run->team, run->block));
    else
        free(run->block);
}
