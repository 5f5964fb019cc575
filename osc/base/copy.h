/* osc/base/copy.h: memmove for the program's data, without its slow cases. */
#ifndef OSC_BASE_COPY_H
#define OSC_BASE_COPY_H

#include "osc/base/compiler.h"

#include <string.h>

/* Between these sizes glibc uses `rep movsb`. AMD's Zen 3 runs that 30 times slower if the target
 * is 1 to 31 bytes further into its page than the source, as a large block from malloc is against
 * an allocated window. */
enum { OSC__VECTOR_COPY = 2 << 10, OSC__STRING_COPY = 512 << 10 };

OSC__INLINE bool osc__copy_would_crawl(const void *to, const void *from, size_t bytes)
{
    const uintptr_t ahead = (uintptr_t)to - (uintptr_t)from;

    return OSC__UNLIKELY(bytes > OSC__VECTOR_COPY && bytes < OSC__STRING_COPY &&
                         (ahead - 1) % 4096 < 31 && ahead >= bytes);
}

/* Goes forward, so `to` may not lie within the source. */
OSC__ONE_COPY void osc__copy_by_vectors(char *to, const char *from, size_t bytes)
{
    for (size_t done = 0; done < bytes; done += OSC__VECTOR_COPY)
        memmove(to + done, from + done, osc__min(bytes - done, OSC__VECTOR_COPY));
}

OSC__INLINE void osc__copy(void *to, const void *from, size_t bytes)
{
    if (!__builtin_constant_p(bytes) && bytes == 8) /* the commonest size needs no call */
        memmove(to, from, 8);
    else if (osc__copy_would_crawl(to, from, bytes))
        osc__copy_by_vectors((char *)to, (const char *)from, bytes);
    else
        memmove(to, from, bytes);
}

#endif
