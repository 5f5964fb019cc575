/* tools/oscrun/process.h: making sure that no process outlives the job. */
#ifndef TOOLS_OSCRUN_PROCESS_H
#define TOOLS_OSCRUN_PROCESS_H

#include <sys/types.h>

/* Like fork(), but the child gets `death_signal` when the caller dies, and the caller inherits
 * whichever of its descendants lose their parent. */
pid_t fork_dependent(int death_signal);

/* Kills and reaps the caller's children, then theirs, until none is left that it may kill. */
void kill_descendants(void);

#endif
