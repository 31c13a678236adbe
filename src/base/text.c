#include "base/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <iconv.h>
#include <stdio.h>

static bool is_continuation(char byte) {
    return (byte & 0xc0) == 0x80;
}

static bool is_printable(uint32_t code) {
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return code >= 0xa0 && code <= 0x10ffff && code != 0xfffe && code != 0xffff && !surrogate &&
           !reorders;
}

/* The length of the printable multibyte character at `bytes`, or 0. */
static size_t character_length(const char *bytes, size_t left) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    uint8_t lead = (uint8_t)bytes[0];
    size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
    if (lead < 0xc0 || lead >= 0xf8 || length > left)
        return 0;
    uint32_t code = lead & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if (!is_continuation(bytes[i]))
            return 0;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    return code >= least[length] && is_printable(code) ? length : 0;
}

size_t printable_span(const char *bytes, size_t length) {
    size_t at = 0;
    while (at < length) {
        uint8_t byte = (uint8_t)bytes[at];
        size_t step = byte >= ' ' && byte <= '~' ? 1 : character_length(bytes + at, length - at);
        if (!step)
            break;
        at += step;
    }
    return at;
}

char *printable_copy(const char *text) {
    size_t left = strlen(text);
    char *copy = allocate(left + 1, sizeof "\\xNN" - 1), *end = copy;
    while (left) {
        size_t taken = printable_span(text, left);
        end = mempcpy(end, text, taken);
        if (taken < left)
            end += sprintf(end, "\\x%02x", (uint8_t)text[taken++]);
        text += taken;
        left -= taken;
    }
    return copy;
}

char *printable_line(const char *text, size_t most) {
    VECTOR(char) spaced = {0};
    for (const char *end = text + strnlen(text, most); text < end; text++) {
        vector_push(&spaced, (char)(*text == '\t' ? ' ' : *text));
        while (*text == '\t' && spaced.count % TAB_WIDTH)
            vector_push(&spaced, ' ');
    }
    vector_push(&spaced, 0);
    char *printable = printable_copy(spaced.items);
    vector_deinit(&spaced);
    return printable;
}

string_id intern_printable(struct interner *interner, const char *text) {
    size_t length = strlen(text);
    if (printable_span(text, length) == length)
        return intern_bytes(interner, text, length);
    char *copy = printable_copy(text);
    string_id id = intern(interner, copy);
    free(copy);
    return id;
}

size_t text_width(const char *text) {
    size_t width = 0;
    for (; *text; text++)
        width += !is_continuation(*text);
    return width;
}

size_t text_prefix(const char *text, size_t width) {
    size_t at = 0;
    for (; text[at]; at++)
        if (!is_continuation(text[at]) && !width--)
            break;
    return at;
}

size_t read_hex(const char *text, const char *end, uint64_t *value) {
    size_t count = 0, most = end - text < 16 ? (size_t)(end - text) : 16;
    uint64_t sum = 0;
    for (; count < most && isxdigit((unsigned char)text[count]); count++)
        sum = sum << 4 | ((text[count] & 15) + (text[count] >> 6) * 9);
    *value = sum;
    return count;
}

bool starts_with(const char *text, const char *prefix) {
    return !strncmp(text, prefix, strlen(prefix));
}

bool ends_with(const char *text, const char *suffix) {
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && !strcmp(text + length - suffix_length, suffix);
}

const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool matches_one_of(const char *name, const char *patterns) {
    for (const char *end; *patterns; patterns = end + (*end != 0)) {
        end = strchrnul(patterns, '|');
        if (*patterns != *name && !strchr("*?[\\", *patterns))
            continue;
        char *pattern = require_memory(strndup(patterns, (size_t)(end - patterns)));
        bool matches = !fnmatch(pattern, name, 0);
        free(pattern);
        if (matches)
            return true;
    }
    return false;
}

char *utf8_of(uint32_t *letters, size_t count, size_t *size) {
    size_t left = 4 * count, room = left;
    char *text = allocate(room + 1, 1), *next = (char *)letters, *end = text;
    iconv_t conversion = iconv_open("UTF-8", "UCS-4LE");
    iconv(conversion, &next, &left, &end, &room);
    iconv_close(conversion);
    free(letters);
    if (size)
        *size = (size_t)(end - text);
    return text;
}
