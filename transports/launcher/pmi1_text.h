/* transports/launcher/pmi1_text.h: the fields of a PMI-1 reply, and how bytes travel in its values.
 * Pure functions over text, so that they can be fuzzed. */
#ifndef OSC_TRANSPORTS_LAUNCHER_PMI1_TEXT_H
#define OSC_TRANSPORTS_LAUNCHER_PMI1_TEXT_H

#include "osc/base/compiler.h"

#include <limits.h>
#include <string.h>

/* Part of a line, not terminated. */
typedef struct osc__pmi1_text {
    const char *start;
    size_t length;
} osc__pmi1_text;

static inline osc__pmi1_text osc__pmi1_text_of(const char *string)
{
    osc__pmi1_text text = {string != NULL ? string : "", string != NULL ? strlen(string) : 0};
    return text;
}

static inline bool osc__pmi1_is(osc__pmi1_text text, const char *word)
{
    return text.length == strlen(word) && memcmp(text.start, word, text.length) == 0;
}

/* Removes `prefix` if the text starts with it. */
static inline bool osc__pmi1_skip(osc__pmi1_text *text, const char *prefix)
{
    const size_t length = strlen(prefix);

    if (text->length < length || memcmp(text->start, prefix, length) != 0)
        return false;
    text->start += length;
    text->length -= length;
    return true;
}

/* Removes and returns the text before `separator`, and removes that too. */
static inline osc__pmi1_text osc__pmi1_split(osc__pmi1_text *text, char separator)
{
    const char *end = (const char *)memchr(text->start, separator, text->length);
    osc__pmi1_text head = {text->start, end != NULL ? (size_t)(end - text->start) : text->length};
    const size_t used = head.length + (end != NULL);

    text->start += used;
    text->length -= used;
    return head;
}

/* The value of `key=value`, or an empty text. Servers differ in order and in extra fields. */
static inline osc__pmi1_text osc__pmi1_field(osc__pmi1_text line, const char *key)
{
    while (line.length > 0) {
        osc__pmi1_text field = osc__pmi1_split(&line, ' ');

        if (osc__pmi1_is(osc__pmi1_split(&field, '='), key))
            return field;
    }
    return line;
}

/* -1 unless the text is all digits and fits an int. */
static inline int osc__pmi1_number(osc__pmi1_text text)
{
    int number = 0;

    for (size_t i = 0; i < text.length; i++) {
        const int digit = text.start[i] - '0';

        if (digit < 0 || digit > 9 || number > (INT_MAX - digit) / 10)
            return -1;
        number = number * 10 + digit;
    }
    return text.length > 0 ? number : -1;
}

static inline bool osc__pmi1_succeeded(osc__pmi1_text line)
{
    const osc__pmi1_text code = osc__pmi1_field(line, "rc");

    return code.length == 0 || osc__pmi1_number(code) == 0;
}

/* The N of oscrun's `msg=rank_N_died`, or -1. */
static inline int osc__pmi1_dead_rank(osc__pmi1_text line)
{
    osc__pmi1_text message = osc__pmi1_field(line, "msg");

    if (!osc__pmi1_skip(&message, "rank_"))
        return -1;
    const int rank = osc__pmi1_number(osc__pmi1_split(&message, '_'));
    return osc__pmi1_is(message, "died") ? rank : -1;
}

/* Every value costs each rank a round trip, so values are dense: four digits of base 64 stand for
 * three bytes, and a dot and one digit for a run of up to 63 zeros, such as a record's padding. */
enum { OSC__PMI1_LONGEST_RUN = 63 };

static inline const char *osc__pmi1_digits(void)
{
    return "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
}

/* Fills `value` with at most `room` - 1 characters and a terminator. Returns how many bytes they
 * stand for, which is not 0 while there are bytes and `room` is above 4. */
static inline size_t osc__pmi1_encode(const uint8_t *bytes, size_t count, char *value, size_t room)
{
    const char *digits = osc__pmi1_digits();
    size_t done = 0, length = 0;

    while (done < count && length + 4 < room) {
        size_t zeros = 0;
        uint32_t group = 0;

        while (zeros < OSC__PMI1_LONGEST_RUN && done + zeros < count && bytes[done + zeros] == 0)
            zeros++;
        if (zeros >= 2) {
            value[length++] = '.';
            value[length++] = digits[zeros];
            done += zeros;
            continue;
        }
        for (int shift = 16; shift >= 0 && done < count; shift -= 8)
            group |= (uint32_t)bytes[done++] << shift;
        for (int shift = 18; shift >= 0; shift -= 6)
            value[length++] = digits[group >> shift & 63];
    }
    value[length] = '\0';
    return done;
}

/* Removes `count` digits and returns their number, or -1. */
static inline int32_t osc__pmi1_take_digits(osc__pmi1_text *value, size_t count)
{
    const char *digits = osc__pmi1_digits();
    int32_t number = 0;

    if (value->length < count)
        return -1;
    for (; count > 0; count--, value->length--) {
        const char *digit = (const char *)memchr(digits, *value->start++, 64);

        if (digit == NULL)
            return -1;
        number = number << 6 | (int32_t)(digit - digits);
    }
    return number;
}

/* Returns how many bytes it wrote: 0 when the value is malformed or needs more than `room`. */
static inline size_t osc__pmi1_decode(osc__pmi1_text value, uint8_t *bytes, size_t room)
{
    size_t done = 0;

    while (value.length > 0) {
        const bool run = osc__pmi1_skip(&value, ".");
        const int32_t number = osc__pmi1_take_digits(&value, run ? 1 : 4);

        if (number < 0 || (run ? (size_t)number : 1) > room - done)
            return 0;
        if (run) {
            memset(bytes + done, 0, (size_t)number);
            done += (size_t)number;
        } else {
            for (int shift = 16; shift >= 0 && done < room; shift -= 8)
                bytes[done++] = (uint8_t)(number >> shift);
        }
    }
    return done;
}

#endif
