/* test/diagnosis/scenes.h: short programs for three ranks, each on a new window of its own name. */
#ifndef TEST_DIAGNOSIS_SCENES_H
#define TEST_DIAGNOSIS_SCENES_H

#include "osc/osc.h"

enum { ORIGIN, OWNER, THIRD, CELLS = 64, WORD = sizeof(int64_t) };

typedef struct stage {
    osc_team *world;
    int rank;
    osc_win *win;
    int64_t *cells; /* CELLS of them; displacements count in cells */
} stage;

typedef struct scene {
    const char *name; /* NULL ends a list */
    void (*play)(stage s);
} scene;

#define SCENE(name)                                                                                \
    {                                                                                              \
#name, name                                                                                \
    }

extern const scene racy_scenes[], legal_scenes[], slow_scenes[], long_scenes[];

static const int64_t data[4] = {1, 2, 3, 4};

/* Orders two ranks behind osc's back, through a file. */
void tell_by_file(const char *name);
void hear_by_file(const char *name);

/* The first of two turns, and the second; for scenes whose outcome would depend on who is first. */
#define FIRST_IS_DONE() tell_by_file(__func__)
#define AFTER_THE_FIRST() hear_by_file(__func__)

#endif
