/* test/model/serial.c: the model: operations applied to plain arrays, one after another. */
#include "test/model/serial.h"

#include <string.h>

static ptrdiff_t place_of(const operation *op, size_t byte)
{
    return (ptrdiff_t)op->offset + op->remote.map.offsets[byte];
}

cell *serial_peek(source *from, const cell *memory, const operation *op)
{
    cell *packed = KEEP(from, cell, op->bytes);

    for (size_t byte = 0; byte < op->bytes; byte++)
        packed[byte] = memory[place_of(op, byte)];
    return packed;
}

static bool computes(const operation *op)
{
    return op->op != OSC_REPLACE && op->op != OSC_NO_OP;
}

bool serial_is_exact(source *from, const cell *memory, const operation *op)
{
    if (!computes(op) && op->action != COMPARE_AND_SWAP)
        return true;
    const cell *found = serial_peek(from, memory, op);
    for (size_t at = 0; at < op->bytes; at += record_size(&op->unit))
        if (!element_is_tame(op->unit.fields[0], found + at))
            return false;
    return true;
}

void serial_apply(source *from, cell *memory, operation *op)
{
    const cell *updated = op->operand;

    if (fetches(op))
        op->fetched = serial_peek(from, memory, op);
    if (!writes(op))
        return;
    if (op->action == COMPARE_AND_SWAP &&
        memcmp(op->fetched, op->comparand, op->bytes * sizeof(cell)) != 0)
        return;
    if (computes(op)) {
        cell *values = serial_peek(from, memory, op);
        for (size_t at = 0; at < op->bytes; at += record_size(&op->unit))
            element_combine(op->unit.fields[0], op->op, values + at, op->operand + at);
        updated = values;
    }
    for (size_t byte = 0; byte < op->bytes; byte++)
        memory[place_of(op, byte)] = updated[byte];
}
