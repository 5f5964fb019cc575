/* test/concurrency/fixture.h: windows on which ranks compete, each reaching them in its own way. */
#ifndef TEST_CONCURRENCY_FIXTURE_H
#define TEST_CONCURRENCY_FIXTURE_H

#include "test/api/support.h"

enum { HOME = 0 }; /* the rank that everyone competes for */

typedef struct setup {
    const char *name;
    bool mixed_routes; /* origins take turns at mapping, rdma and messages, as far as they can */
    bool own_memory;
    bool hardware_atomics;
} setup;

/* These three are collective. */
void for_each_setup(void (*body)(const setup *));
void for_each_atomic_setup(void (*body)(const setup *)); /* also with hardware_atomics */
window open_window_as(const setup *how, size_t bytes);   /* its unit is one byte */

/* These need an epoch, and are complete when they return. */
uint64_t fetch_and_op(osc_win *win, int rank, size_t disp, uint64_t value, osc_op op);
uint64_t compare_and_swap(osc_win *win, int rank, size_t disp, uint64_t expected, uint64_t desired);

/* Collective: replaces each value by its sum over the ranks. */
void sum_over_ranks(uint64_t *values, size_t count);

/* Paces a loop: a few rounds however slow the machine, and as many more as fit in a moment. */
typedef struct pace {
    double end;
    int rounds;
} pace;

pace start_together(void); /* collective */
bool another_round(pace *loop);

#endif
