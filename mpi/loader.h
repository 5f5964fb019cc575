/* mpi/loader.h: what the dynamic loader knows of the libraries round the bridge. */
#ifndef OSC_MPI_LOADER_H
#define OSC_MPI_LOADER_H

#include "mpi/compiler.h"

/* Stands for a function of any type, to which it must be cast. */
typedef void any_function(void);

/* Each gives NULL if there is no such definition. */
any_function *find_next(const char *name);      /* the first after the bridge's */
any_function *find_elsewhere(const char *name); /* any but the bridge's, even a private one */
any_function *find_needed_by(any_function *member, const char *name); /* the library of `member` */

bool are_in_one_library(any_function *one, any_function *other);

/* A tool's wrapper that the bridge's own `name` hides, or else `own`. The tool goes on to call
 * `profiling_name`, and so comes back to the bridge. */
any_function *tool_or(any_function *own, const char *name, const char *profiling_name);

#endif
