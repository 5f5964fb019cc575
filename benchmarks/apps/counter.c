/* benchmarks/apps/counter.c: all ranks draw tickets from one counter on rank 0 by fetch-and-add, as
 * many before each flush as the scale says. The unit is one ticket. */
#include "benchmarks/apps/app.h"

#include <stdlib.h>

static window counter;
static uint64_t *tickets, drawn, checksum;

static size_t open_counter(void)
{
    drawn = checksum = 0;
    tickets = zeroed_memory(settings.scale * sizeof *tickets);
    counter = window_open_zeroed(64);
    rma_lock_all(counter.handle);
    return settings.scale;
}

static void draw_tickets(long steps)
{
    const uint64_t one = 1;

    for (long step = 0; step < steps; step++, drawn += settings.scale) {
        for (size_t i = 0; i < settings.scale; i++)
            rma_fetch_add(counter.handle, 0, 0, &one, &tickets[i]);
        rma_flush(counter.handle, 0);
        for (size_t i = 0; i < settings.scale; i++)
            checksum += random_number(0, tickets[i]);
    }
}

/* Between them the ranks must have drawn each ticket once. */
static bool close_counter(void)
{
    const uint64_t first = drawn * (uint64_t)me;

    rma_unlock_all(counter.handle);
    for (uint64_t ticket = first; ticket < first + drawn; ticket++)
        checksum -= random_number(0, ticket);
    const bool right = total(checksum) == 0;
    window_close(&counter);
    free(tickets);
    return right;
}

const app counter_app = {"counter", open_counter, draw_tickets, close_counter};
