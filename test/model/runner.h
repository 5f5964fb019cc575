/* test/model/runner.h: the state that the parts of the runner share. run_window.c opens and closes
 * the window, run_operations.c moves data, and run_steps.c synchronises. */
#ifndef TEST_MODEL_RUNNER_H
#define TEST_MODEL_RUNNER_H

#include "test/model/program.h"
#include "test/world.h"

/* Memory next to the data holds FILLER, and must keep it. */
enum { GUARD_BYTES = 64, FILLER = 0xa5 };

typedef struct transfer transfer; /* an operation that was issued, with its buffers */

typedef struct runner {
    const program *plan;
    const step *current;
    osc_team *team;
    int rank;

    osc_win *win;
    uint8_t *memory;
    uint8_t *block;              /* what `memory` lies in, when the program supplies it */
    size_t addresses[MAX_RANKS]; /* of the parts of a dynamic window; otherwise 0 */

    transfer *transfers;
    osc_request **requests; /* one for each transfer */
    size_t issued;
} runner;

#define EXPECT(run, condition, ...)                                                                \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            program_print(stderr, (run)->plan, (run)->current);                                    \
            FAIL(__VA_ARGS__);                                                                     \
        }                                                                                          \
    } while (0)

#define CALL(run, call)                                                                            \
    do {                                                                                           \
        const osc_status status = (call);                                                          \
        EXPECT(run, status == OSC_OK, "%s: %s: %s", #call, osc_status_string(status),              \
               test_last_error());                                                                 \
    } while (0)

void open_window(runner *run);
void close_window(runner *run);

void open_transfers(runner *run);
void close_transfers(runner *run);
void run_operation(runner *run, const step *taken);
/* These check and give up the buffers of operations that are complete here. */
void finish_transfers(runner *run, int target);
void await_requests(runner *run, size_t style);

#endif
