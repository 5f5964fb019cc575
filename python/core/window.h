/* python/core/window.h: a window, and the arrays that its unfinished operations use. */
#ifndef PYTHON_CORE_WINDOW_H
#define PYTHON_CORE_WINDOW_H

#include "python/core/core.h"

enum { EVERY_RANK = -1 };

typedef struct loan {
    PyObject *array;
    int rank;
    uint64_t serial;
} loan;

typedef struct window {
    handle handle;
    PyArray_Descr *dtype;
    osc_type element; /* NULL if osc cannot combine the dtype */
    const osc_team *world;
    long long turn;      /* to be freed at exit; the same on every member */
    struct window *next; /* open, and of no earlier turn */
    loan *loans;
    size_t loan_count, loan_capacity, lent_bytes;
    uint64_t serial;
} window;

extern PyTypeObject window_type;

static inline osc_win *win_of(const window *self)
{
    return self->handle.pointer;
}

/* Keeps an array alive for an operation on `rank` that has just been issued. */
void lend(window *self, int rank, PyObject *array);

/* Lets go of the arrays lent before `serial`. Other threads may have lent more since. */
void end_loans(window *self, int rank, uint64_t serial);

/* Completes operations locally once they hold too much, so that a long epoch takes bounded memory.
 */
bool limit_loans(window *self);

/* Makes no use of Python. */
void free_open_windows(const osc_team *world);

#endif
