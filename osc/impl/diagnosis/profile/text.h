/* osc/impl/diagnosis/profile/text.h: text that grows, for output that is written at once. */
#ifndef OSC_IMPL_DIAGNOSIS_PROFILE_TEXT_H
#define OSC_IMPL_DIAGNOSIS_PROFILE_TEXT_H

#include "osc/impl/diagnosis/array.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Adds up to 1,023 bytes, with no NUL after them; or nothing, when memory has run out. */
OSC__PRINTF(2, 3) static inline void osc__add_text(osc__array *text, const char *format, ...)
{
    char piece[1024];
    va_list arguments;

    va_start(arguments, format);
    (void)vsnprintf(piece, sizeof piece, format, arguments);
    va_end(arguments);
    const size_t bytes = strlen(piece);
    void *end = osc__array_extend(text, bytes, 1);
    if (end != NULL)
        memcpy(end, piece, bytes);
}

/* The length of the UTF-8 character at `text`, or 0 if there is none (RFC 3629, section 4). */
static inline size_t osc__character_bytes(const unsigned char *text)
{
    const unsigned lead = text[0];
    const size_t bytes = lead < 0x80   ? 1
                         : lead < 0xc2 ? 0
                         : lead < 0xe0 ? 2
                         : lead < 0xf0 ? 3
                         : lead < 0xf5 ? 4
                                       : 0;
    const unsigned least = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    const unsigned most = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;

    for (size_t i = 1; i < bytes; i++)
        if (text[i] < (i == 1 ? least : 0x80) || text[i] > (i == 1 ? most : 0xbf))
            return 0;
    return bytes;
}

/* Writes the inside of a JSON string, which takes up to six bytes for each, and a NUL. */
static inline void osc__escape_json(const char *text, char *to)
{
    for (const unsigned char *at = (const unsigned char *)text; *at != '\0';) {
        const size_t bytes = osc__character_bytes(at);

        if (bytes == 0 || *at < ' ' || *at == '"' || *at == '\\') {
            to += snprintf(to, sizeof "\\u0000", "\\u%04x", bytes == 0 ? 0xfffdU : *at);
        } else {
            memcpy(to, at, bytes);
            to += bytes;
        }
        at += osc__max(bytes, 1);
    }
    *to = '\0';
}

#endif
