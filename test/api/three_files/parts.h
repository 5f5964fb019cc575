/* test/api/three_files/parts.h: what the files of one program hand to each other. */
#ifndef OSC_TEST_API_THREE_FILES_PARTS_H
#define OSC_TEST_API_THREE_FILES_PARTS_H

#include <osc/osc.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { CELLS = 4 };

/* In window.c. The type names every second cell. */
osc_win *make_window(osc_team *team, int64_t **cells, osc_type *every_second);
int64_t fetch_and_increment(osc_win *win, int rank, size_t cell);

/* In scatter.cc. Puts `value` and its successor, and frees the type. */
void scatter(osc_win *win, int rank, osc_type every_second, int64_t value);

#ifdef __cplusplus
}
#endif

#endif
