/* test/fuzz/datatype_fuzzer.c: decodes arbitrary bytes as a description, then moves data through it
 * in a buffer that is exactly the reported span, so that AddressSanitizer sees any stray access.
 * The input is a byte count and a step, 2 bytes each, 4 unused bytes, then the description. */
#include "osc/impl/reduce/combine.h"

#include <stdlib.h>

enum { PREFIX = 8, MOST_SPAN = 1 << 20 };

static void require(bool condition)
{
    if (!condition)
        abort();
}

/* Random bytes would seldom agree with themselves, so fill in what follows from the rest. */
static void repair(osc__head *head, size_t bytes)
{
    if (bytes < sizeof *head || head->nodes > (bytes - sizeof *head) / sizeof(osc__node))
        return;
    osc__tables tables = osc__tables_after(head);
    osc__node *nodes = (osc__node *)(head + 1);
    size_t words = (bytes - sizeof *head - head->nodes * sizeof *nodes) / sizeof(osc__part),
           used = 0;

    for (size_t i = 0; i < head->nodes; i++) {
        nodes[i].kind = nodes[i].kind % 4 == 1 ? OSC__RUN : nodes[i].kind % 4;
        nodes[i].first = (uint32_t)used;
        if (nodes[i].kind != OSC__RUN && nodes[i].run.count > (words - used) / nodes[i].kind)
            return;
        used += osc__node_words(&nodes[i]);
        (void)osc__measure(tables, i, &nodes[i]);
    }
}

/* Byte by byte, the cursor must reach both ends of the span, and agree with one that skips. */
static void walk(const osc__layout *layout, uintptr_t base, size_t bytes, size_t step,
                 const char *memory, size_t span)
{
    const char *lowest = memory + span, *highest = memory;
    osc__cursor slow, fast;

    osc__cursor_open(&slow, layout, base);
    osc__cursor_open(&fast, layout, base);
    for (size_t i = 0; i < bytes; i++) {
        const char *at = osc__cursor_take(&slow, 1);

        lowest = at < lowest ? at : lowest;
        highest = at > highest ? at : highest;
        if (i % step == 0) {
            require(osc__cursor_take(&fast, 1) == at);
            osc__cursor_skip(&fast, step - 1);
        }
    }
    require(lowest == memory && highest == memory + span - 1);
}

static void move(const osc__layout *layout, uintptr_t base, size_t bytes, size_t step,
                 const char *memory)
{
    static osc__stripe stripes[OSC__STRIPES];
    static osc__kernels kernels;
    static char packed[UINT16_MAX];
    unsigned element = 1 + (unsigned)(step % (OSC__ELEMENT_END - 1));
    osc__guard guard = {stripes, (uintptr_t)memory, 1, NULL, NULL, &kernels};
    osc__cursor target, source, old;

    osc__cursor_open(&target, layout, base);
    osc__cursor_open(&source, layout, base);
    for (size_t done = 0; done < bytes; done += step) {
        osc__cursor_pack(&source, packed, osc__min(step, bytes - done));
        osc__cursor_unpack(&target, packed, osc__min(step, bytes - done));
    }
    kernels.of[element][OSC_REPLACE] = osc__copy_rows;
    osc__cursor_open(&target, layout, base);
    osc__cursor_open_bytes(&source, packed);
    osc__cursor_open_bytes(&old, packed);
    osc__combine(&guard, element, OSC_REPLACE, &target, &source, &old, bytes);
}

static void exercise(const void *description, size_t length, size_t bytes, size_t step)
{
    osc__layout layout;
    ptrdiff_t low, high;

    if (!osc__layout_decode(description, length, &layout) ||
        !osc__layout_span(&layout, bytes, &low, &high))
        return;
    require(low < high);
    size_t span = (size_t)(high - low);
    char *memory = span <= MOST_SPAN ? calloc(span, 1) : NULL;
    if (memory == NULL)
        return;
    uintptr_t base = (uintptr_t)memory - (uintptr_t)low;
    walk(&layout, base, bytes, step, memory, span);
    move(&layout, base, bytes, step, memory);
    free(memory);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size <= PREFIX)
        return 0;
    size_t bytes = osc__load_bits(data, 2) % 4096, step = 1 + osc__load_bits(data + 2, 2) % 512;
    size_t length = size - PREFIX;
    void *description = malloc(length);

    require(description != NULL);
    memcpy(description, data + PREFIX, length);
    exercise(description, length, bytes, step);
    repair(description, length);
    exercise(description, length, bytes, step);
    free(description);
    return 0;
}
