/* test/failure/survivors.h: a window to fail on, and what survivors must still be able to do. */
#ifndef TEST_FAILURE_SURVIVORS_H
#define TEST_FAILURE_SURVIVORS_H

#include "test/failure/job.h"
#include "test/world.h"

/* A window of so many words is past any credit, so an operation on all of it must wait. */
enum { WORD = sizeof(int64_t), WORDS = 1 << 20, WINDOW_BYTES = WORDS * WORD };

/* For the calls that follow. As an option, a short one would fail healthy calls under load. */
void set_timeout(double seconds);

/* Returns once every rank has its window. `cells` may be NULL. */
osc_win *open_window(int64_t **cells);

/* Returns once the lock has been granted, which osc_lock alone need not wait for. */
void hold_lock(osc_win *win, int rank, osc_lock_kind kind);

/* Locks `rank`, adds one to its first word and unlocks. Gives the first failure: a lock on the
 * message route may be taken as late as the unlock. */
osc_status add_under_lock(osc_win *win, int rank, osc_lock_kind kind);

/* Forms a team of the listed world ranks, and checks collectives and a new window on it. */
void work_together(const int *ranks, int count);

/* All but `victim` use `win`, unless it is NULL, and work together. Then they free and finalize. */
void carry_on_without(int victim, osc_win *win);

/* Makes collective call number `which`, of COLLECTIVES, and frees what it makes. */
enum { COLLECTIVES = 11 };
osc_status call_collective(osc_team *team, int which);

#endif
