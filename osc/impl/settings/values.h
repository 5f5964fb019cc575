/* osc/impl/settings/values.h: reads a setting's value as people type it, in any locale. Pure
 * functions over text, so that they can be fuzzed. */
#ifndef OSC_IMPL_SETTINGS_VALUES_H
#define OSC_IMPL_SETTINGS_VALUES_H

#include "osc/base/options.h"

#include <float.h>
#include <string.h>

enum { OSC__LOG_NONE, OSC__LOG_WARN, OSC__LOG_INFO };

typedef enum osc__value_kind {
    OSC__VALUE_USE,     /* an osc_use */
    OSC__VALUE_FLAG,    /* a bool */
    OSC__VALUE_LOG,     /* an int, OSC__LOG_* */
    OSC__VALUE_SECONDS, /* a double */
    OSC__VALUE_BYTES,   /* a size_t */
    OSC__VALUE_COUNT,   /* an int */
    OSC__VALUE_PATH     /* a bool: whether there is one, for osc__read_path */
} osc__value_kind;

typedef enum osc__value_verdict {
    OSC__VALUE_READ,
    OSC__VALUE_UNSET, /* blank, "default", or a quantity of zero */
    OSC__VALUE_BAD,
    OSC__VALUE_AMBIGUOUS /* such as 1,500 seconds */
} osc__value_verdict;

enum { OSC__LONGEST_VALUE = 63 }; /* characters, once tidied */
#define OSC__FOREVER DBL_MAX      /* seconds */

#define OSC__NO_WORDS "never|no|n|off|false|f|0|disable|disabled|none"
#define OSC__YES_WORDS "always|yes|y|on|true|t|1|enable|enabled"

/* The first spelling of a word is the one to print. A list ends with NULL spellings. */
typedef struct osc__word {
    const char *spellings;
    double value;
} osc__word;

/* Words that are a whole value. */
static inline const osc__word *osc__words_of(osc__value_kind kind)
{
    static const osc__word uses[] = {{"auto|automatic", OSC_AUTO},
                                     {OSC__NO_WORDS, OSC_NEVER},
                                     {OSC__YES_WORDS "|force", OSC_ALWAYS},
                                     {NULL, 0}};
    static const osc__word flags[] = {
        {"no|" OSC__NO_WORDS, 0}, {"yes|" OSC__YES_WORDS, 1}, {NULL, 0}};
    static const osc__word levels[] = {{"none|quiet|silent|error|" OSC__NO_WORDS, OSC__LOG_NONE},
                                       {"warn|warning|warnings", OSC__LOG_WARN},
                                       {"info|verbose|debug|" OSC__YES_WORDS, OSC__LOG_INFO},
                                       {NULL, 0}};
    static const osc__word times[] = {
        {"never|none|no|off|false|disabled|inf|infinite|infinity|forever|unlimited", OSC__FOREVER},
        {NULL, 0}};
    static const osc__word nothing[] = {{NULL, 0}};
    static const osc__word *const by_kind[] = {uses, flags, levels, times, nothing, nothing, flags};

    return by_kind[kind];
}

/* Words that may follow a number, or NULL for a kind that is no quantity. */
static inline const osc__word *osc__units_of(osc__value_kind kind)
{
    static const osc__word times[] = {
        {"|s|sec|secs|second|seconds", 1},
        {"ms|msec|msecs|millisecond|milliseconds", 1e-3},
        {"us|\xc2\xb5s|\xce\xbcs|usec|usecs|microsecond|microseconds", 1e-6},
        {"m|min|mins|minute|minutes", 60},
        {"h|hr|hrs|hour|hours", 3600},
        {"d|day|days", 86400},
        {NULL, 0}};
    static const osc__word sizes[] = {{"|b|byte|bytes", 1},
                                      {"k|kb|ki|kib|kbytes|kilobyte|kilobytes", 0x1p10},
                                      {"m|mb|mi|mib|mbytes|megabyte|megabytes", 0x1p20},
                                      {"g|gb|gi|gib|gbytes|gigabyte|gigabytes", 0x1p30},
                                      {"t|tb|ti|tib", 0x1p40},
                                      {NULL, 0}};
    static const osc__word counts[] = {{"", 1}, {"k|ki", 0x1p10}, {NULL, 0}};
    static const osc__word *const by_kind[] = {NULL, NULL, NULL, times, sizes, counts, NULL};

    return by_kind[kind];
}

static inline bool osc__is_spelled(const char *text, const char *spellings)
{
    const size_t wanted = strlen(text);

    for (;;) {
        const size_t length = strcspn(spellings, "|");

        if (length == wanted && memcmp(spellings, text, length) == 0)
            return true;
        if (spellings[length] == '\0')
            return false;
        spellings += length + 1;
    }
}

static inline bool osc__find_word(const osc__word *words, const char *text, double *value)
{
    for (; words->spellings != NULL; words++) {
        if (osc__is_spelled(text, words->spellings)) {
            *value = words->value;
            return true;
        }
    }
    return false;
}

/* tolower depends on the locale. */
static inline char osc__lower(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? (char)(letter - 'A' + 'a') : letter;
}

/* The bytes of white space at `text`, counting the no-break and thin spaces and the byte-order mark
 * that come with pasted text. */
static inline size_t osc__blank_bytes(const char *text)
{
    static const char *const wide[] = {"\xc2\xa0", "\xe2\x80\x89", "\xe2\x80\xaf", "\xef\xbb\xbf"};

    if ((unsigned char)*text < 0x80)
        return *text == ' ' || (*text >= '\t' && *text <= '\r');
    for (size_t i = 0; i < OSC__LENGTH(wide); i++)
        if (strncmp(text, wide[i], strlen(wide[i])) == 0)
            return strlen(wide[i]);
    return 0;
}

/* Copies `text` in lower case, with single spaces and none at the ends, and without the quotes that
 * an environment file leaves around it. Returns where it starts, or NULL if it is too long. */
static inline const char *osc__tidy_value(const char *text, char tidy[OSC__LONGEST_VALUE + 1])
{
    size_t length = 0;
    bool spaced = false;

    while (*text != '\0') {
        const size_t blank = osc__blank_bytes(text);

        if (blank == 0 && length + spaced >= OSC__LONGEST_VALUE)
            return NULL;
        if (blank == 0 && spaced)
            tidy[length++] = ' ';
        if (blank == 0)
            tidy[length++] = osc__lower(*text);
        spaced = blank > 0 && length > 0;
        text += osc__max(blank, 1);
    }
    tidy[length] = '\0';
    if (length < 2 || (*tidy != '"' && *tidy != '\'') || tidy[length - 1] != *tidy)
        return tidy;
    tidy[length - 1 - (tidy[length - 2] == ' ')] = '\0';
    return tidy + 1 + (tidy[1] == ' ');
}

typedef struct osc__numeral {
    double value;
    const char *rest;
    char doubtful_mark; /* '.' or ',' when it is the only one and could group or divide; else 0 */
} osc__numeral;

static inline size_t osc__count_digits(const char *text)
{
    return strspn(text, "0123456789");
}

/* Appends the digits at numeral->rest to its value, and returns how many they were. */
static inline size_t osc__take_digits(osc__numeral *numeral)
{
    const size_t count = osc__count_digits(numeral->rest);

    for (size_t i = 0; i < count; i++)
        numeral->value = numeral->value * 10 + (*numeral->rest++ - '0');
    return count;
}

static inline double osc__times_ten_to(double value, long exponent)
{
    double power = 1;

    for (long i = exponent < 0 ? -exponent : exponent; i > 0; i--)
        power *= 10;
    return exponent < 0 ? value / power : value * power;
}

static inline bool osc__starts_group(const char *text, char mark)
{
    return *text == mark && osc__count_digits(text + 1) == 3;
}

/* Takes the groups of 64,000 or 1 000 000. A lone comma is taken as grouping and a lone point is
 * left to divide, and both are marked as doubtful. */
static inline void osc__take_groups(osc__numeral *numeral)
{
    const char mark = *numeral->rest;

    if (mark == '\0' || strchr(" _',.", mark) == NULL || !osc__starts_group(numeral->rest, mark))
        return;
    if ((mark == '.' || mark == ',') && numeral->rest[4] != '.' && numeral->rest[4] != ',')
        numeral->doubtful_mark = mark;
    while (numeral->doubtful_mark != '.' && osc__starts_group(numeral->rest, mark)) {
        numeral->rest++;
        osc__take_digits(numeral);
    }
}

/* Takes the likes of e3 and e-06, of at most two digits so that no value overflows. */
static inline long osc__take_exponent(osc__numeral *numeral)
{
    if (*numeral->rest != 'e')
        return 0;
    const char sign = numeral->rest[1];
    osc__numeral exponent = {0, numeral->rest + 1 + (sign == '+' || sign == '-'), 0};
    const size_t digits = osc__take_digits(&exponent);
    if (digits == 0 || digits > 2)
        return 0;
    numeral->rest = exponent.rest;
    return sign == '-' ? -(long)exponent.value : (long)exponent.value;
}

static inline bool osc__read_decimal(osc__numeral *numeral)
{
    const size_t whole = osc__take_digits(numeral);
    size_t fraction = 0;

    if (numeral->value > 0 && whole <= 3)
        osc__take_groups(numeral);
    if (*numeral->rest == '.' || *numeral->rest == ',') {
        numeral->rest++;
        fraction = osc__take_digits(numeral);
    }
    const long exponent = osc__take_exponent(numeral);
    numeral->value = osc__times_ten_to(numeral->value, exponent - (long)fraction);
    return whole + fraction > 0;
}

static inline bool osc__read_hexadecimal(osc__numeral *numeral)
{
    const char *digits = "0123456789abcdef";
    const char *first = numeral->rest + strlen("0x"), *at = first;

    for (; *at != '\0' && strchr(digits, *at) != NULL; at++)
        numeral->value = numeral->value * 16 + (double)(strchr(digits, *at) - digits);
    numeral->rest = at;
    return at > first;
}

/* Rounds up, without libm. */
static inline double osc__whole_above(double value)
{
    if (value >= 0x1p53)
        return value;
    const double below = (double)(uint64_t)value;
    return below < value ? below + 1 : below;
}

static inline osc__value_verdict osc__read_quantity(osc__value_kind kind, const char *text,
                                                    double *value)
{
    osc__numeral numeral = {0, text + (*text == '+'), 0};
    const bool hexadecimal = strncmp(numeral.rest, "0x", 2) == 0;
    double unit;

    if (!(hexadecimal ? osc__read_hexadecimal(&numeral) : osc__read_decimal(&numeral)) ||
        !osc__find_word(osc__units_of(kind), numeral.rest + (*numeral.rest == ' '), &unit))
        return OSC__VALUE_BAD;
    /* 64,000 bytes can only be grouped, and 1.500 s is written as programs write it. */
    const bool divisible = kind == OSC__VALUE_SECONDS || unit > 1;
    if (numeral.doubtful_mark == (divisible ? ',' : '.'))
        return OSC__VALUE_AMBIGUOUS;
    if (!divisible && osc__whole_above(numeral.value) > numeral.value)
        return OSC__VALUE_BAD;
    if (numeral.value <= 0)
        return OSC__VALUE_UNSET;
    *value = numeral.value * unit;
    if (kind != OSC__VALUE_SECONDS)
        *value = osc__whole_above(*value);
    return OSC__VALUE_READ;
}

/* Sets *value only when the verdict is OSC__VALUE_READ. NULL text is unset. */
static inline osc__value_verdict osc__read_value(osc__value_kind kind, const char *text,
                                                 double *value)
{
    if (text == NULL)
        return OSC__VALUE_UNSET;
    char buffer[OSC__LONGEST_VALUE + 1] = "";
    const char *tidy = osc__tidy_value(text, buffer);
    if (tidy != NULL && osc__find_word(osc__words_of(kind), tidy, value))
        return OSC__VALUE_READ;
    if (tidy != NULL && osc__is_spelled(tidy, "|default|auto"))
        return OSC__VALUE_UNSET;
    if (kind == OSC__VALUE_PATH) {
        *value = 1;
        return OSC__VALUE_READ;
    }
    return tidy != NULL && osc__units_of(kind) != NULL ? osc__read_quantity(kind, tidy, value)
                                                       : OSC__VALUE_BAD;
}

/* The path as typed, less the space and the quotes round it; `usual` for a mere yes. False if it
 * does not fit. */
static inline bool osc__read_path(const char *text, const char *usual, char *path, size_t room)
{
    size_t length = 0;
    double yes;

    if (osc__read_value(OSC__VALUE_FLAG, text, &yes) != OSC__VALUE_BAD)
        text = usual;
    while (osc__blank_bytes(text) > 0)
        text += osc__blank_bytes(text);
    for (size_t at = 0; text[at] != '\0'; at += osc__max(osc__blank_bytes(text + at), 1))
        length = osc__blank_bytes(text + at) == 0 ? at + 1 : length;
    const size_t quotes =
        length > 2 && (*text == '"' || *text == '\'') && text[length - 1] == *text ? 1 : 0;
    if (length - 2 * quotes >= room)
        return false;
    memcpy(path, text + quotes, length - 2 * quotes);
    path[length - 2 * quotes] = '\0';
    return true;
}

#endif
