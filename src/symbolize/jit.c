#include "symbolize/jit.h"

#include <ctype.h>

#include "base/jit_name.h"
#include "base/sort.h"
#include "base/text.h"

/* User addresses leave the top bits free for a size class. */
enum { CLASS_SHIFT = 58, LARGEST_CODE = 1 << 30, LONGEST_NAME = 64 << 10 };

/* V8 signs the padding of its header, and expects an ELF header before each function's code. */
#define V8_PADDING 0xdeadbeef
enum { V8_LINE_SHIFT = 64 };

void jit_deinit(struct jit *jit) {
    vector_deinit(&jit->codes);
    arena_deinit(&jit->names);
}

/* Code of class c is shorter than 2^c, so only nearby starts of that class can cover an address. */
static void add_code(struct jit *jit, struct jit_code code) {
    if (!code.size || code.size > LARGEST_CODE || code.start >> CLASS_SHIFT || !code.name.size)
        return;
    uint64_t class = 64 - (uint64_t)__builtin_clzll(code.size);
    jit->size_classes |= 1ULL << class;
    code.key = class << CLASS_SHIFT | code.start;
    code.order = (uint32_t)jit->codes.count;
    if (code.name.size > LONGEST_NAME)
        code.name.size = LONGEST_NAME;
    vector_push(&jit->codes, code);
}

static uint64_t take_hex(struct cursor *line) {
    if (line->left >= 2 && !memcmp(line->next, "0x", 2))
        cursor_skip(line, 2);
    uint64_t value = 0;
    while (line->left && isxdigit(*line->next)) {
        uint8_t digit = cursor_u8(line);
        value = value << 4 | (digit <= '9' ? digit - '0' : (digit | 0x20) - 'a' + 10);
    }
    if (cursor_u8(line) != ' ')
        cursor_fail(line);
    return value;
}

void jit_read_map(struct jit *jit, struct bytes map) {
    for (struct cursor rest = cursor_over(map, false); rest.left && *rest.next;) {
        struct cursor line = cursor_over(cursor_line(&rest), false);
        struct jit_code code = {.start = take_hex(&line)};
        code.size = take_hex(&line);
        code.name = cursor_bytes(&line, line.left);
        while (code.name.size && isspace(code.name.data[code.name.size - 1]))
            code.name.size--;
        add_code(jit, code);
    }
    vector_sort_by_key(&jit->codes);
}

struct load {
    uint64_t index;
    struct jit_code code;
};

struct dump_reader {
    struct jit *jit;
    TABLE(struct load) loaded;
    uint64_t lines_address; /* debug entries come before the code that they describe */
    struct cursor lines;
};

static void read_dump_record(struct dump_reader *reader, uint32_t type, uint64_t time,
                             struct cursor body) {
    enum { CODE_LOAD, CODE_MOVE, DEBUG_INFO };
    struct load load = {.code.time = time};
    if (type == DEBUG_INFO) {
        reader->lines_address = cursor_u64(&body);
        cursor_skip(&body, 8); /* their number */
        reader->lines = body;
    } else if (type == CODE_LOAD) {
        cursor_skip(&body, 16); /* pid, tid, and the start again */
        load.code.start = cursor_u64(&body);
        load.code.line_base = load.code.start + (reader->jit->is_of_v8 ? V8_LINE_SHIFT : 0);
        load.code.size = cursor_u64(&body);
        load.index = cursor_u64(&body);
        const char *name = cursor_text(&body);
        load.code.name = (struct bytes){(const uint8_t *)name, strlen(name)};
        if (reader->lines_address == load.code.start)
            load.code.lines = reader->lines;
        reader->lines_address = 0;
        *table_get(&reader->loaded, &load, sizeof load.index) = load;
        add_code(reader->jit, load.code);
    } else if (type == CODE_MOVE) {
        cursor_skip(&body, 24); /* pid, tid, the new start, the old one */
        uint64_t start = cursor_u64(&body);
        cursor_skip(&body, 8);
        load.index = cursor_u64(&body);
        struct jit_code moved = table_get(&reader->loaded, &load, sizeof load.index)->code;
        moved.start = start;
        moved.time = time;
        add_code(reader->jit, moved);
    }
}

bool jit_read_dump(struct jit *jit, struct bytes dump, bool has_same_clock, struct notes *notes) {
    enum { MAGIC = 0x4a695444, USES_CYCLE_COUNTER = 1, HEADER_SIZE = 40, RECORD_HEADER_SIZE = 16 };
    struct cursor rest = cursor_over(dump, false);
    uint32_t magic = cursor_u32(&rest);
    rest.swapped = magic != MAGIC;
    if (rest.swapped && __builtin_bswap32(magic) != MAGIC)
        return false;
    cursor_skip(&rest, 4);
    uint64_t header_size = cursor_u32(&rest);
    cursor_skip(&rest, 4); /* machine */
    jit->is_of_v8 = cursor_u32(&rest) == V8_PADDING;
    cursor_skip(&rest, 12); /* pid, time */
    bool by_time = !(cursor_u64(&rest) & USES_CYCLE_COUNTER) && has_same_clock;
    cursor_skip(&rest, header_size - HEADER_SIZE);
    if (!by_time)
        note(notes, "its clock is not that of the jitdump, so the last code loaded at an address "
                    "names it; record with -k mono");
    struct dump_reader reader = {.jit = jit};
    while (rest.left) {
        uint32_t type = cursor_u32(&rest);
        uint64_t size = cursor_u32(&rest), time = cursor_u64(&rest);
        read_dump_record(&reader, type, by_time ? time : 0,
                         cursor_take(&rest, size - RECORD_HEADER_SIZE));
    }
    table_deinit(&reader.loaded);
    vector_sort_by_key(&jit->codes);
    return true;
}

/* Whether a file name of this length would end where an entry or the record's padding begins. */
static bool ends_entry(const struct jit_code *code, struct cursor entries, size_t length) {
    cursor_skip(&entries, length);
    if (cursor_u8(&entries) || entries.failed)
        return false;
    return entries.left < 8 || cursor_u64(&entries) - code->line_base <= code->size;
}

/*
 * For most scripts node 20 writes stray memory, zeros included, but as much of it as the name has
 * bytes. NULL for such a name unless that is the length of the function's own script.
 */
static const char *take_v8_file(const struct jit_code *code, struct cursor *entries) {
    struct cursor ahead = *entries;
    const char *file = cursor_text(&ahead);
    size_t length = strlen(file);
    if (!length || printable_span(file, length) < length || !ends_entry(code, *entries, length)) {
        file = code->script;
        length = strlen(file);
    }
    if (!ends_entry(code, *entries, length)) {
        file = NULL;
        for (length = 0; length < entries->left && !ends_entry(code, *entries, length);)
            length++;
    }
    cursor_skip(entries, length + 1);
    return file && *file ? file : NULL;
}

static void place_in_source(struct jit *jit, struct jit_code *code, uint64_t address,
                            struct source_frame *frame) {
    if (jit->is_of_v8 && !code->script) {
        struct name_part script = jit_name_parse(code->text).file;
        code->script =
            script.length ? arena_text(&jit->names, script.text, (size_t)script.length) : "";
    }
    const char *file = NULL;
    bool is_first = true;
    for (struct cursor entries = code->lines; entries.left; is_first = false) {
        uint64_t start = cursor_u64(&entries);
        uint32_t line = cursor_u32(&entries);
        cursor_skip(&entries, 4); /* column */
        const char *name = jit->is_of_v8 ? take_v8_file(code, &entries) : cursor_text(&entries);
        file = name && !strcmp(name, "\xff") ? file : name; /* "the same again" */
        if (entries.failed || (!is_first && start - code->line_base > address - code->start))
            break;
        frame->file = file;
        frame->line = line;
    }
}

static bool is_later(const struct jit_code *a, const struct jit_code *b) {
    return a->time != b->time ? a->time > b->time : a->order > b->order;
}

uint64_t jit_frames(struct jit *jit, uint64_t address, uint64_t time, enum detail detail,
                    source_frames *frames) {
    struct jit_code *found = NULL;
    uint64_t until = UINT64_MAX;
    for (uint64_t left = address >> CLASS_SHIFT ? 0 : jit->size_classes; left; left &= left - 1) {
        uint64_t class = (uint64_t)__builtin_ctzll(left), key = class << CLASS_SHIFT | address;
        for (size_t after = vector_count_up_to(&jit->codes, key); after; after--) {
            struct jit_code *code = &jit->codes.items[after - 1];
            if ((key - code->key) >> class)
                break;
            if (address - code->start >= code->size)
                continue;
            if (code->time > time)
                until = code->time < until ? code->time : until;
            else if (!found || is_later(code, found))
                found = code;
        }
    }
    frames->count = 0;
    if (!found)
        return until;
    if (!found->text)
        found->text = arena_text(&jit->names, found->name.data, found->name.size);
    vector_push(frames, (struct source_frame){.name = found->text, .start = found->start});
    if (detail == DETAIL_LINES)
        place_in_source(jit, found, address, frames->items);
    return until;
}
