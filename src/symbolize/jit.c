#include "symbolize/jit.h"

#include <ctype.h>

#include "base/sort.h"

/* User addresses leave the top bits free for a size class. */
enum { CLASS_SHIFT = 58, LARGEST_CODE = 1 << 30, LONGEST_NAME = 64 << 10 };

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
        code.name =
            cursor_bytes(&line, line.left - (line.left && line.next[line.left - 1] == '\r'));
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
        load.code.start = load.code.line_base = cursor_u64(&body);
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
    cursor_skip(&rest, 20); /* machine, padding, pid, time */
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

static void place_in_source(const struct jit_code *code, uint64_t address,
                            struct source_frame *frame) {
    const char *file = NULL;
    for (struct cursor entries = code->lines; entries.left;) {
        uint64_t start = cursor_u64(&entries);
        uint32_t line = cursor_u32(&entries);
        cursor_skip(&entries, 4); /* column */
        const char *name = cursor_text(&entries);
        file = strcmp(name, "\xff") ? name : file; /* "the same again" */
        if (entries.failed || (frame->file && start - code->line_base > address - code->start))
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
        place_in_source(found, address, frames->items);
    return until;
}
