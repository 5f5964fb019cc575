/* test/model/serial.h: the model: operations applied to plain arrays, one after another. */
#ifndef TEST_MODEL_SERIAL_H
#define TEST_MODEL_SERIAL_H

#include "test/model/program.h"

/* `memory` is the target's part of the window. */

/* The bytes that `op` would find, packed. */
cell *serial_peek(source *from, const cell *memory, const operation *op);

/* Whether every correct library would compute the same from what `op` would find. */
bool serial_is_exact(source *from, const cell *memory, const operation *op);

/* Changes `memory`, and sets what `op` fetches. */
void serial_apply(source *from, cell *memory, operation *op);

#endif
