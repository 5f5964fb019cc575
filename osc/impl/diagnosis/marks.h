/* osc/impl/diagnosis/marks.h: tells Valgrind and AddressSanitizer which bytes a program may touch.
 */
#ifndef OSC_IMPL_DIAGNOSIS_MARKS_H
#define OSC_IMPL_DIAGNOSIS_MARKS_H

#include "osc/impl/datatype/cursor.h"

#if (defined(OSC_MEMCHECK) || defined(OSC_DIAGNOSIS)) && __has_include(<valgrind/memcheck.h>)
#include <valgrind/memcheck.h>
#define OSC__TELL_VALGRIND(state, start, bytes) (void)VALGRIND_MAKE_MEM_##state(start, bytes)
#else
#define OSC__TELL_VALGRIND(state, start, bytes) (void)0
#endif

/* Weak, so NULL in a program without AddressSanitizer. */
#ifdef __cplusplus
extern "C" {
#endif
extern void osc__asan_poison(const void *, size_t) __asm__("__asan_poison_memory_region")
    __attribute__((weak));
extern void osc__asan_unpoison(const void *, size_t) __asm__("__asan_unpoison_memory_region")
    __attribute__((weak));
#ifdef __cplusplus
}
#endif

static inline void osc__forbid_bytes(const void *start, size_t bytes)
{
    OSC__TELL_VALGRIND(NOACCESS, start, bytes);
    if (osc__asan_poison != NULL)
        osc__asan_poison(start, bytes);
}

static inline void osc__allow_bytes(const void *start, size_t bytes)
{
    OSC__TELL_VALGRIND(DEFINED, start, bytes);
    if (osc__asan_unpoison != NULL)
        osc__asan_unpoison(start, bytes);
}

/* Passes the cursor's next block, or `most` bytes of it, and returns where that starts. */
static inline char *osc__next_block(osc__cursor *cursor, size_t most, size_t *bytes)
{
    osc__cursor_settle(cursor);
    *bytes = osc__min(cursor->left, most);
    return osc__cursor_pass(cursor, *bytes);
}

/* Marks the first `bytes` data bytes of a layout, and leaves its gaps alone. */
static inline void osc__mark_blocks(const osc__layout *layout, uintptr_t base, size_t bytes,
                                    void (*mark)(const void *, size_t))
{
    osc__cursor cursor;

    osc__cursor_open(&cursor, layout, base);
    for (size_t block; bytes > 0; bytes -= block) {
        const char *start = osc__next_block(&cursor, bytes, &block);

        mark(start, block);
    }
}

#endif
