/* Names are arbitrary bytes. These functions make them text. */
#pragma once

#include "base/interner.h"

/* How many leading bytes are printable: valid UTF-8 with no control or direction character. */
size_t printable_span(const char *bytes, size_t length);
/* The text with every other byte written as \xNN. Release with free(). */
char *printable_copy(const char *text);
enum { TAB_WIDTH = 4 };
/* Likewise for the first `most` bytes of a line of source, whose tabs become spaces. */
char *printable_line(const char *text, size_t most);
string_id intern_printable(struct interner *interner, const char *text);

/* Characters in printable text, whatever the locale. */
size_t text_width(const char *text);
/* Bytes taken by the first `width` characters. */
size_t text_prefix(const char *text, size_t width);

enum { MOST_DIGITS = 20 };

/* Writes backward from `end`, and returns the first digit. */
static inline char *format_digits(char *end, uint64_t value, unsigned base) {
    do
        *--end = "0123456789abcdef"[value % base];
    while (value /= base);
    return end;
}

/* Likewise `value` / 10^decimals, with no zeros at the end of a fraction. It may add a point. */
static inline char *format_scaled(char *end, uint64_t value, unsigned decimals) {
    char *first = end;
    for (; decimals; decimals--, value /= 10)
        if (value % 10 || first != end)
            *--first = (char)('0' + value % 10);
    if (first != end)
        *--first = '.';
    return format_digits(first, value, 10);
}

/* Reads up to 16 hex digits, several times as fast as strtoull, and returns how many. */
size_t read_hex(const char *text, const char *end, uint64_t *value);

bool starts_with(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);
/* What follows the last slash. */
const char *base_name(const char *path);
/* By the patterns of a shell, in which a star takes slashes too. Bars part them. */
bool matches_one_of(const char *name, const char *patterns);

/* Frees the letters, which are little-endian. What is no character ends the text. `size` may be
 * NULL. */
char *utf8_of(uint32_t *letters, size_t count, size_t *size);
