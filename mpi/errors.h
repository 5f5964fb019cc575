/* mpi/errors.h: failures, as MPI reports them. Inner functions return an error class and leave the
 * cause with their thread; the entry then raises it on a window or a communicator. `call` is
 * the entry's __func__, which is its name without MPI_. */
#ifndef OSC_MPI_ERRORS_H
#define OSC_MPI_ERRORS_H

#include "mpi/host.h"

/* Returns a failure at once; for functions with nothing to undo. */
#define TRY(expression)                                                                            \
    do {                                                                                           \
        const int tried = (expression);                                                            \
        if (tried != MPI_SUCCESS)                                                                  \
            return tried;                                                                          \
    } while (0)

typedef struct saved_cause {
    char text[512];
    bool is_a_death; /* of another rank */
} saved_cause;

saved_cause save_cause(void);
__attribute__((cold, format(printf, 1, 2))) void set_cause(const char *format, ...);

/* Is `class`, and keeps the cause. */
#define FAILURE(class, ...) (set_cause(__VA_ARGS__), class)
#define NO_MEMORY(purpose) FAILURE(MPI_ERR_NO_MEM, "no memory for " purpose)

/* osc's on_error. */
void keep_osc_cause(void *context, osc_status status, const char *message);

int class_of(osc_status status);

/* Prints the cause if the communicator's handler is about to end the job. Here and below,
 * MPI_COMM_NULL stands for an error that has no communicator. */
void explain_if_fatal(MPI_Comm comm, const char *call);

/* These call the error handler, unless `error` is MPI_SUCCESS, and return `error`. */
int raise_on_comm(MPI_Comm comm, const char *call, int error);
int raise_on_window(MPI_Win win, const char *call, int error);

__attribute__((cold)) int raise_status(MPI_Win win, const char *call, osc_status status);
__attribute__((cold)) int raise_no_window(const char *call);

/* Ends an entry whose work was one call of osc. */
INLINE int conclude(MPI_Win win, const char *call, osc_status status)
{
    return LIKELY(status == OSC_OK) ? MPI_SUCCESS : raise_status(win, call, status);
}

#endif
