#include "runtimes/python_code.h"

#include "base/remote.h"
#include "base/sort.h"
#include "base/text.h"

enum { LONGEST_TEXT = 1000, LARGEST_LINE_TABLE = 1 << 20 };
/*
 * In nanoseconds. Code that was on a stack so recently is taken to be the same still. Even so it is
 * read again after half of its age, since most code that is freed is young; and at the latest after
 * this.
 */
enum { TRUSTED_FOR = 3 * 1000 * 1000, READ_AGAIN_AFTER = 30 * 1000 * 1000 };

void python_codes_deinit(struct python_codes *codes) {
    vector_each (code, &codes->known)
        vector_deinit(&code->lines);
    table_deinit(&codes->known);
}

/* Release with free(). NULL if it cannot be read. */
static char *read_text(const struct python_codes *codes, uint64_t address) {
    enum { COMPACT = 8, ASCII = 16, UTF8_FIELDS = 16 };
    const struct python_layout *layout = &codes->layout;
    uint8_t head[LARGEST_PYTHON_OBJECT] = {0}, data[4 * LONGEST_TEXT];
    if (!read_remote_fully(codes->pid, address, head, layout->offsets[TEXT_DATA]))
        return NULL;
    uint64_t state = python_field(layout, head, TEXT_STATE) >>
                     (layout->is_free_threaded && layout->minor > 13 ? 8 : 2),
             width = state & 7, length = python_field(layout, head, TEXT_LENGTH);
    length = length < LONGEST_TEXT ? length : LONGEST_TEXT;
    address +=
        layout->offsets[TEXT_DATA] + (state & ASCII ? 0 : UTF8_FIELDS + 8 * (layout->minor == 11));
    if (!(state & COMPACT) || width > 4 ||
        !read_remote_fully(codes->pid, address, data, length * width))
        return NULL;
    if (state & ASCII)
        return format_text("%.*s", (int)length, data);
    uint32_t *wide = allocate(length, sizeof *wide);
    for (size_t i = 0; i < length; i++)
        memcpy(&wide[i], data + i * width, width);
    return utf8_of(wide, length, NULL);
}

/* Six bits a byte from the lowest, with the sign in the first bit. */
static int64_t take_signed(struct cursor *table) {
    uint64_t value = 0;
    for (uint64_t shift = 0, byte = 0x40; byte & 0x40 && shift < 32; shift += 6)
        value |= ((byte = cursor_u8(table)) & 0x3f) << shift;
    return value & 1 ? -(int64_t)(value >> 1) : (int64_t)(value >> 1);
}

/* Only an entry's first byte has the top bit. It has the entry's form, and its length less one. */
static void decode_lines(struct python_code *code, struct cursor table, uint64_t line) {
    enum { NEXT_LINES = 10, WITHOUT_COLUMNS = 13, NO_PLACE = 15 };
    for (code->units = 0; table.left;) {
        uint8_t first = cursor_u8(&table), form = first >> 3 & 15;
        if (!(first & 0x80))
            continue;
        if (form >= NEXT_LINES && form != NO_PLACE)
            line += form < WITHOUT_COLUMNS ? (uint64_t)form - NEXT_LINES
                                           : (uint64_t)take_signed(&table);
        if (!code->lines.count || vector_last(&code->lines).line != line)
            vector_push(&code->lines, (struct line_range){code->units, line});
        code->units += (first & 7) + 1;
    }
}

static bool read_lines(const struct python_codes *codes, struct python_code *code, uint64_t address,
                       uint32_t first_line) {
    const uint32_t *offsets = codes->layout.offsets;
    uint64_t size = remote_word(codes->pid, address + offsets[BYTES_SIZE]);
    size = size < LARGEST_LINE_TABLE ? size : 0;
    uint8_t *table = allocate(size, 1);
    bool is_read = read_remote_fully(codes->pid, address + offsets[BYTES_DATA], table, size);
    code->lines.count = 0;
    decode_lines(code, cursor_over((struct bytes){table, size}, false), first_line);
    free(table);
    return is_read;
}

static bool describe_code(struct python_codes *codes, struct python_code *code,
                          const uint64_t *identity) {
    char *name = read_text(codes, identity[0]), *file = read_text(codes, identity[1]);
    bool is_read = name && file && read_lines(codes, code, identity[2], (uint32_t)identity[3]);
    if (is_read) {
        code->is_module = !strcmp(name, "<module>");
        code->is_generated = *file == '<' && !starts_with(file, "<frozen ");
        code->function =
            strcmp(name, file) != 0 ? catalog_add(codes->catalog, LANGUAGE_PYTHON, name, file) : 0;
    }
    free(name);
    free(file);
    return is_read;
}

const struct python_code *find_python_code(struct python_codes *codes, uint64_t address,
                                           uint64_t time) {
    const struct python_layout *layout = &codes->layout;
    struct python_code *code =
        table_get(&codes->known, &(struct python_code){address}, sizeof address);
    uint64_t seen = code->seen, type;
    code->seen = time;
    bool is_fleeting = code->is_module || code->is_generated;
    bool is_due =
        time - code->read >= READ_AGAIN_AFTER || time - code->read > (code->read - code->met) / 2;
    if (seen && (seen == time || (time - seen < TRUSTED_FOR && !is_fleeting && !is_due)))
        return code;
    uint8_t object[LARGEST_PYTHON_OBJECT] = {0};
    read_remote(codes->pid, address, object, layout->offsets[CODE_INSTRUCTIONS]);
    memcpy(&type, object + (layout->is_free_threaded ? 24 : 8), sizeof type);
    uint64_t identity[] = {python_field(layout, object, CODE_NAME),
                           python_field(layout, object, CODE_FILE),
                           python_field(layout, object, CODE_LINES),
                           (uint32_t)python_field(layout, object, CODE_FIRST_LINE)};
    bool is_new = !seen || memcmp(identity, code->identity, sizeof identity) != 0;
    code->met = is_new ? time : code->met;
    code->read = time;
    if (type != layout->code_type ||
        ((is_new || code->is_generated) && !describe_code(codes, code, identity))) {
        code->seen = 0;
        return NULL;
    }
    memcpy(code->identity, identity, sizeof identity);
    return code;
}

uint64_t line_of_instruction(const struct python_codes *codes, const struct python_code *code,
                             uint64_t instruction) {
    /* Before its first instruction a frame points just before that. Threads may run copies. */
    uint64_t unit =
        (instruction + 2 - code->address - codes->layout.offsets[CODE_INSTRUCTIONS]) / 2;
    if (!code->lines.count || unit > code->units)
        return 0;
    return code->lines.items[vector_count_up_to(&code->lines, unit - (unit > 0)) - 1].line;
}
