/* What the readers of text share: words, numbers, and the count of the lines that they skip. */
#pragma once

#include "base/error.h"
#include "formats/import/lines.h"

static inline bool is_digit(uint8_t byte) {
    return byte >= '0' && byte <= '9';
}

static inline bool is_one_of(uint8_t byte, const char *set) {
    return byte && strchr(set, byte);
}

static inline struct bytes bytes_before(struct bytes text, size_t end) {
    return (struct bytes){text.data, end};
}

static inline struct bytes bytes_from(struct bytes text, size_t start) {
    return start ? (struct bytes){text.data + start, text.size - start} : text;
}

static inline bool has_prefix(struct bytes text, const char *prefix) {
    return text.size && text.size >= strlen(prefix) && !memcmp(text.data, prefix, strlen(prefix));
}

static inline bool has_suffix(struct bytes text, const char *suffix) {
    return text.size >= strlen(suffix) &&
           has_prefix(bytes_from(text, text.size - strlen(suffix)), suffix);
}

static inline bool has_byte(struct bytes text, char byte) {
    return text.size && memchr(text.data, byte, text.size);
}

static inline bool is_text(struct bytes text, const char *other) {
    return text.size == strlen(other) && has_prefix(text, other);
}

static inline bool take_prefix(struct bytes *text, const char *prefix) {
    bool has = has_prefix(*text, prefix);
    *text = bytes_from(*text, has ? strlen(prefix) : 0);
    return has;
}

static inline bool take_suffix(struct bytes *text, const char *suffix) {
    bool has = has_suffix(*text, suffix);
    text->size -= has ? strlen(suffix) : 0;
    return has;
}

/* What comes before the separator, or all. The separator goes too. */
static inline struct bytes take_until(struct bytes *text, char separator) {
    struct cursor rest = cursor_over(*text, false);
    struct bytes part = cursor_until(&rest, separator);
    *text = (struct bytes){rest.next, rest.left};
    return part;
}

static inline size_t indent_of(struct bytes text) {
    size_t indent = 0;
    while (indent < text.size && is_blank(text.data[indent]))
        indent++;
    return indent;
}

/* These two leave the blanks between the word and the rest. */
static inline struct bytes take_word(struct bytes *text) {
    size_t start = indent_of(*text), end = start;
    while (end < text->size && !is_blank(text->data[end]))
        end++;
    struct bytes word = bytes_from(bytes_before(*text, end), start);
    *text = bytes_from(*text, end);
    return word;
}

static inline struct bytes take_last_word(struct bytes *text) {
    while (text->size && is_blank(text->data[text->size - 1]))
        text->size--;
    struct bytes whole = *text;
    while (text->size && !is_blank(text->data[text->size - 1]))
        text->size--;
    return bytes_from(whole, text->size);
}

/* False unless it is all digits, and fits. */
static inline bool parse_number(struct bytes word, unsigned base, uint64_t *value) {
    *value = 0;
    for (size_t i = 0; i < word.size; i++) {
        uint8_t byte = word.data[i];
        unsigned digit = is_digit(byte) ? byte - (unsigned)'0'
                         : byte >= 'a'  ? byte + 10U - 'a'
                                        : base;
        if (digit >= base || __builtin_mul_overflow(*value, base, value) ||
            __builtin_add_overflow(*value, digit, value))
            return false;
    }
    return word.size;
}

/* Decimal, or hex after "0x". */
static inline bool parse_literal(struct bytes word, uint64_t *value) {
    unsigned base = take_prefix(&word, "0x") ? 16 : 10;
    return parse_number(word, base, value);
}

static inline bool is_decimal(struct bytes word) {
    return parse_number(word, 10, &(uint64_t){0});
}

/* As a line of folded stacks does. */
static inline bool ends_in_weight(struct bytes line) {
    struct bytes weight = take_last_word(&line);
    return trimmed(line).size && is_decimal(take_until(&weight, '.')) &&
           (!weight.size || is_decimal(weight));
}

/* Takes "+0x1f" or "+31" off the end. */
static inline struct bytes without_offset(struct bytes name) {
    const uint8_t *plus = name.size ? memrchr(name.data, '+', name.size) : NULL;
    size_t end = plus ? (size_t)(plus - name.data) : 0;
    return end && parse_literal(bytes_from(name, end + 1), &(uint64_t){0}) ? bytes_before(name, end)
                                                                           : name;
}

/* Takes a last " (text)" off, in which brackets may nest. Empty if there is none. */
static inline struct bytes take_bracketed(struct bytes *text) {
    size_t depth = 0, at = has_suffix(*text, ")") ? text->size : 0;
    while (at--) {
        depth += text->data[at] == ')';
        if (text->data[at] != '(' || --depth)
            continue;
        if (at && !is_blank(text->data[at - 1]))
            break;
        struct bytes inside = bytes_from(bytes_before(*text, text->size - 1), at + 1);
        *text = trimmed(bytes_before(*text, at));
        return inside;
    }
    return (struct bytes){0};
}

/* The lines of as much of a file as recognising it may look at. */
static inline struct lines first_lines_of(struct bytes bytes) {
    enum { MOST_LOOKED_AT = 4 << 20 };
    return lines_of(bytes_before(bytes, bytes.size < MOST_LOOKED_AT ? bytes.size : MOST_LOOKED_AT));
}

struct flaws {
    struct error *error;
    size_t line, count; /* the line being read, from 1 */
};

static inline void add_flaw(struct flaws *flaws, const char *cause) {
    if (!flaws->count++)
        error_set(flaws->error, "line %zu: %s", flaws->line, cause);
}

/* Call once, last. */
static inline bool is_flawless(const struct flaws *flaws) {
    if (flaws->count > 1)
        error_set(flaws->error, "%s; %zu places are skipped in all", flaws->error->message,
                  flaws->count);
    return !flaws->count;
}
