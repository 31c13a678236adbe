#include "formats/xml/attributes.h"

struct bytes attribute_bytes(const struct attributes *attributes, const char *name) {
    enum { NAME, PREFIX, URI, VALUE, VALUE_END, FIELDS };
    for (int i = 0; i < attributes->count; i++) {
        const unsigned char **field = attributes->fields + (ptrdiff_t)i * FIELDS;
        if (*field[NAME] == (unsigned char)*name && !strcmp((const char *)field[NAME], name) &&
            !field[PREFIX])
            return (struct bytes){field[VALUE], (size_t)(field[VALUE_END] - field[VALUE])};
    }
    return (struct bytes){0};
}

struct bytes next_word(struct cursor *words) {
    while (words->left && *words->next == ' ')
        cursor_skip(words, 1);
    size_t length = 0;
    while (length < words->left && words->next[length] != ' ')
        length++;
    return cursor_bytes(words, length);
}

static unsigned digit_value(uint8_t byte) {
    return byte >= '0' && byte <= '9' ? byte - '0'
           : (byte | 0x20) >= 'a'     ? (byte | 0x20) - 'a' + 10
                                      : 16;
}

bool parse_number(struct bytes word, uint64_t *number) {
    unsigned base = word.size > 2 && !memcmp(word.data, "0x", 2) ? 16 : 10;
    *number = 0;
    for (size_t i = base == 16 ? 2 : 0; i < word.size; i++)
        if (digit_value(word.data[i]) >= base || __builtin_mul_overflow(*number, base, number) ||
            __builtin_add_overflow(*number, digit_value(word.data[i]), number))
            return false;
    return true;
}

static uint32_t reject(struct attributes *attributes, const char *name) {
    attributes->bad = attributes->bad ? attributes->bad : name;
    return 0;
}

uint64_t attribute_number(struct attributes *attributes, const char *name, uint64_t most) {
    struct cursor words = cursor_over(attribute_bytes(attributes, name), false);
    uint64_t number;
    return parse_number(next_word(&words), &number) && number <= most && !next_word(&words).size
               ? number
               : reject(attributes, name);
}

string_id attribute_text(struct attributes *attributes, const char *name,
                         struct interner *strings) {
    struct cursor rest = cursor_over(attribute_bytes(attributes, name), false);
    if (!rest.left || !memchr(rest.next, '\\', rest.left))
        return rest.left ? intern_bytes(strings, (const char *)rest.next, rest.left) : 0;
    VECTOR(char) text = {0};
    while (rest.left) {
        unsigned byte = cursor_u8(&rest);
        if (byte == '\\') {
            bool is_escape = cursor_u8(&rest) == 'x';
            unsigned high = digit_value(cursor_u8(&rest)), low = digit_value(cursor_u8(&rest));
            byte = is_escape && high < 16 && low < 16 ? high << 4 | low : 0;
        }
        vector_push(&text, (char)byte);
    }
    string_id id = memchr(text.items, 0, text.count)
                       ? reject(attributes, name)
                       : intern_bytes(strings, text.items, text.count);
    vector_deinit(&text);
    return id;
}

uint32_t attribute_flags(struct attributes *attributes, const char *name,
                         const char *const *words) {
    struct cursor rest = cursor_over(attribute_bytes(attributes, name), false);
    uint32_t bits = 0;
    for (struct bytes word; (word = next_word(&rest)).size;) {
        unsigned bit = 0;
        while (words[bit] &&
               (strlen(words[bit]) != word.size || memcmp(words[bit], word.data, word.size) != 0))
            bit++;
        if (!words[bit])
            return reject(attributes, name);
        bits |= 1U << bit;
    }
    return bits;
}

uint32_t attribute_choice(struct attributes *attributes, const char *name,
                          const char *const *words) {
    uint32_t bits = attribute_flags(attributes, name, words);
    return __builtin_popcount(bits) == 1 ? (uint32_t)__builtin_ctz(bits) : reject(attributes, name);
}
