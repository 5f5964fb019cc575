/* python/core/loans.c: keeps arrays alive until their operations complete. */
#include "python/core/window.h"

enum { MOST_LOANS = 1024, MOST_LENT_BYTES = 64 << 20 };

static bool make_room(window *self)
{
    if (self->loan_count < self->loan_capacity)
        return true;
    const size_t capacity = 2 * self->loan_capacity + 16;
    loan *loans = PyMem_Realloc(self->loans, capacity * sizeof *loans);

    if (loans == NULL)
        return false;
    self->loans = loans;
    self->loan_capacity = capacity;
    return true;
}

void lend(window *self, int rank, PyObject *array)
{
    loan *last = self->loan_count > 0 ? &self->loans[self->loan_count - 1] : NULL;

    if (last != NULL && last->array == array && last->rank == rank) {
        last->serial = self->serial++;
        return;
    }
    Py_INCREF(array); /* for good, if there is no memory to record it */
    if (make_room(self)) {
        self->loans[self->loan_count++] = (loan){array, rank, self->serial++};
        self->lent_bytes += bytes_of(array);
    }
}

/* Dropping an array can run any code, so the list is whole at each step and is read afresh. */
void end_loans(window *self, int rank, uint64_t serial)
{
    for (size_t i = 0; i < self->loan_count;) {
        const loan ended = self->loans[i];

        if (ended.serial >= serial || (rank != EVERY_RANK && ended.rank != rank)) {
            i++;
            continue;
        }
        self->loans[i] = self->loans[--self->loan_count];
        self->lent_bytes = self->loan_count > 0 ? self->lent_bytes - bytes_of(ended.array) : 0;
        Py_DECREF(ended.array);
    }
}

/* A dead peer frees the arrays too, and the program's own flush will report it. */
static osc_status complete_locally(osc_win *win)
{
    const osc_status status = osc_flush_local_all(win);

    return status == OSC_ERR_PEER_FAILED ? OSC_OK : status;
}

bool limit_loans(window *self)
{
    const uint64_t serial = self->serial;

    if (self->loan_count < MOST_LOANS &&
        (self->lent_bytes < MOST_LENT_BYTES || self->loan_count <= 2))
        return true;
    if (!CALL(self, ANY_THREAD, complete_locally(win_of(self))))
        return false;
    end_loans(self, EVERY_RANK, serial);
    return true;
}
