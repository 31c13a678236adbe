/*
 * The runtime's description of its module leads to the table, which may have no section of its
 * own. The table has a header, names, each unit's files, file names, series of values by address,
 * and the functions: a sorted index, then a record for each.
 */
#include "binary/go_table.h"

#include "base/memory.h"
#include "base/text.h"

static const uint32_t MAGIC_OF_1_18 = 0xfffffff0, MAGIC_OF_1_20 = 0xfffffff1;

/* Words of the module. Go 1.20 put two more before the types. */
enum { MODULE_HEADER, MODULE_NAMES, MODULE_LOWEST = 20, MODULE_HIGHEST, MODULE_TEXT };
enum { MODULE_TYPES = 35, MODULE_END_OF_TYPES, MODULE_FUNCTION_DATA = 38, ADDED_IN_1_20 = 2 };
enum { FARTHEST_NAMES = 4096 }; /* from the header; it spares most words a look-up */
enum { FLAG_TOP = 1, FLAG_SETS_SP = 2, FLAG_ASSEMBLY = 4 };
enum { SERIES_OF_INLINED_CALLS = 2, DATA_OF_INLINED_CALLS = 3, DEEPEST_NESTING = 512 };

struct go_table {
    bool is_1_20;
    uint8_t address_unit;
    uint64_t text, function_count;
    struct cursor names, units, files, series, functions, function_data;
    struct arena short_names;
};

struct function {
    uint64_t entry;
    uint32_t name, first_file;
    uint32_t sizes, files, lines, calls; /* places among the series; 0 for none */
    uint32_t call_records;               /* a place in the function data */
    uint8_t flags;
};

static struct cursor from(struct cursor cursor, uint64_t offset) {
    cursor_skip(&cursor, offset);
    return cursor;
}

static uint32_t u32_at(struct cursor array, uint64_t index) {
    array = from(array, 4 * index);
    return cursor_u32(&array);
}

static uint64_t word_at(struct cursor array, uint64_t index, size_t size) {
    array = from(array, size * index);
    return size == 8 ? cursor_u64(&array) : cursor_u32(&array);
}

static const char *text_at(struct cursor texts, uint64_t offset) {
    texts = from(texts, offset);
    return cursor_text(&texts);
}

static struct cursor loaded_at(Elf *elf, uint64_t address) {
    struct bytes file = {0};
    GElf_Phdr segment;
    file.data = (const uint8_t *)elf_rawfile(elf, &file.size);
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
            return from(cursor_at(cursor_over(file, false), segment.p_offset, segment.p_filesz),
                        address - segment.p_vaddr);
    return (struct cursor){0};
}

static uint64_t entry_of(const struct go_table *table, uint64_t index) {
    return table->text + u32_at(table->functions, 2 * index);
}

/* Whether these words describe a module. Each layout that is known repeats itself in three places.
 */
static bool read_module(struct go_table *table, Elf *elf, struct cursor module, size_t word) {
    uint64_t address = word_at(module, MODULE_HEADER, word);
    if (word_at(module, MODULE_NAMES, word) - address > FARTHEST_NAMES)
        return false;
    struct cursor header = loaded_at(elf, address), fields = header;
    uint32_t magic = cursor_u32(&fields);
    if ((magic != MAGIC_OF_1_18 && magic != MAGIC_OF_1_20) || cursor_u16(&fields))
        return false;
    *table = (struct go_table){magic == MAGIC_OF_1_20, cursor_u8(&fields),
                               word_at(module, MODULE_TEXT, word)};
    if (cursor_u8(&fields) != word || !table->address_unit ||
        word_at(module, MODULE_NAMES, word) != address + word_at(fields, 3, word))
        return false;
    table->function_count = word_at(fields, 0, word);
    struct cursor *parts[] = {&table->names, &table->units, &table->files, &table->series,
                              &table->functions};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        *parts[i] = from(header, word_at(fields, 3 + i, word));
    struct cursor later = from(module, table->is_1_20 ? ADDED_IN_1_20 * word : 0);
    if (word_at(later, MODULE_TYPES, word) <= word_at(later, MODULE_END_OF_TYPES, word))
        table->function_data = loaded_at(elf, word_at(later, MODULE_FUNCTION_DATA, word));
    return table->function_count < table->functions.left / 8 &&
           entry_of(table, 0) == word_at(module, MODULE_LOWEST, word) &&
           entry_of(table, table->function_count) == word_at(module, MODULE_HIGHEST, word);
}

/* lld leaves zeros where a position-independent file has pointers. */
static void relocate(Elf *elf, uint8_t *data, uint64_t address, size_t size) {
    Elf_Data *relocations = elf_getdata(elf_section(elf, ".rela.dyn", NULL), NULL);
    GElf_Rela item;
    for (int place = 0; size >= 8 && gelf_getrela(relocations, place, &item); place++)
        if (!GELF_R_SYM(item.r_info) && item.r_offset - address <= size - 8)
            memcpy(data + (item.r_offset - address), &item.r_addend, 8);
}

struct go_table *go_table_open(Elf *elf) {
    GElf_Shdr section;
    if (!elf_section(elf, ".go.module", &section) && !elf_section(elf, ".noptrdata", &section))
        return NULL;
    struct cursor stored = cursor_at(loaded_at(elf, section.sh_addr), 0, section.sh_size);
    size_t size = stored.left, word = gelf_getclass(elf) == ELFCLASS32 ? 4 : 8;
    uint8_t *data = allocate(size + 1, 1);
    cursor_copy(&stored, data, size);
    if (word == 8)
        relocate(elf, data, section.sh_addr, size);
    struct go_table *table = allocate(1, sizeof *table);
    struct cursor rest = cursor_over((struct bytes){data, size}, false);
    while (rest.left && !read_module(table, elf, rest, word))
        cursor_skip(&rest, word);
    free(data);
    if (rest.left)
        return table;
    free(table);
    return NULL;
}

void go_table_close(struct go_table *table) {
    if (table)
        arena_deinit(&table->short_names);
    free(table);
}

/* C that Go's own linker took in is listed too, but without frame sizes. */
static bool find_function(const struct go_table *table, uint64_t address,
                          struct function *function) {
    if (!table || address < entry_of(table, 0) || address >= entry_of(table, table->function_count))
        return false;
    uint64_t index = 0;
    for (uint64_t end = table->function_count; end - index > 1;) {
        uint64_t middle = index + (end - index) / 2;
        *(entry_of(table, middle) <= address ? &index : &end) = middle;
    }
    struct cursor record = from(table->functions, u32_at(table->functions, 2 * index + 1));
    function->entry = table->text + cursor_u32(&record);
    function->name = cursor_u32(&record);
    cursor_skip(&record, 8); /* the size of the arguments, and where deferred calls return */
    function->sizes = cursor_u32(&record);
    function->files = cursor_u32(&record);
    function->lines = cursor_u32(&record);
    uint32_t series_count = cursor_u32(&record);
    function->first_file = cursor_u32(&record);
    cursor_skip(&record, table->is_1_20 ? 5 : 1); /* its first line, and its kind */
    function->flags = cursor_u8(&record);
    cursor_skip(&record, 1);
    uint8_t data_count = cursor_u8(&record);
    function->calls = u32_at(cursor_array(&record, series_count, 4), SERIES_OF_INLINED_CALLS);
    function->call_records =
        data_count > DATA_OF_INLINED_CALLS ? u32_at(record, DATA_OF_INLINED_CALLS) : UINT32_MAX;
    return !record.failed && function->sizes && function->entry == entry_of(table, index);
}

/* A series is pairs: a change of the value, and for how much code it then holds. -1 past its end.
 */
static int32_t value_at(const struct go_table *table, uint32_t series, uint64_t offset) {
    struct cursor pairs = from(table->series, series);
    uint32_t value = UINT32_MAX;
    for (uint64_t end = 0; series;) {
        uint32_t change = (uint32_t)cursor_varint(&pairs);
        uint64_t length = cursor_varint(&pairs);
        if (pairs.failed || (!change && end))
            break;
        value += change & 1 ? ~(change >> 1) : change >> 1;
        end += length * table->address_unit;
        if (offset < end)
            return (int32_t)value;
    }
    return -1;
}

bool go_table_frame(const struct go_table *table, uint64_t address, struct go_frame *frame) {
    struct function function;
    if (!find_function(table, address, &function))
        return false;
    *frame = (struct go_frame){text_at(table->names, function.name),
                               function.entry,
                               value_at(table, function.sizes, address - function.entry),
                               function.flags & FLAG_TOP,
                               function.flags & FLAG_SETS_SP,
                               function.flags & FLAG_ASSEMBLY};
    return frame->size >= 0;
}

/* The instances of a generic function share a name, as in a panic: "slices.Sort[...]". */
static const char *name_at(struct go_table *table, uint32_t offset) {
    const char *name = text_at(table->names, offset), *open = strchr(name, '['),
               *close = strrchr(name, ']');
    if (!open || !close || close < open || starts_with(name, "type:") ||
        starts_with(name, "type.."))
        return name;
    size_t before = (size_t)(open - name), after = strlen(close) + 1;
    char *shorter = arena_allocate(&table->short_names, before + 4 + after);
    memcpy(mempcpy(mempcpy(shorter, name, before), "[...", 4), close, after);
    return shorter;
}

static void add_line(const struct go_table *table, const struct function *function, uint64_t offset,
                     struct source_frame *frame) {
    int32_t file = value_at(table, function->files, offset),
            line = value_at(table, function->lines, offset);
    if (file < 0 || line <= 0)
        return;
    const char *path =
        text_at(table->files, u32_at(table->units, function->first_file + (uint64_t)file));
    frame->file = *path ? path : NULL;
    frame->line = *path ? (uint32_t)line : 0;
}

/* Names the function inlined at `*offset`, and moves that to an instruction of its call. */
static const char *leave_inlined_call(struct go_table *table, const struct function *function,
                                      uint64_t *offset) {
    int32_t call = value_at(table, function->calls, *offset);
    if (call < 0)
        return NULL;
    uint64_t size = table->is_1_20 ? 16 : 20, name_place = table->is_1_20 ? 4 : 12;
    struct cursor record =
        from(table->function_data, function->call_records + (uint64_t)call * size + name_place);
    uint32_t name = cursor_u32(&record), site = cursor_u32(&record);
    if (record.failed || value_at(table, function->calls, site) >= call)
        return NULL;
    *offset = site;
    return name_at(table, name);
}

bool go_table_frames(struct go_table *table, uint64_t address, uint64_t offset, enum detail detail,
                     source_frames *frames) {
    struct function function;
    frames->count = 0;
    if (!find_function(table, address, &function) || !*text_at(table->names, function.name))
        return false;
    uint64_t within = address - function.entry;
    const struct source_frame outermost = {name_at(table, function.name), offset - within};
    for (bool is_inlined = true; is_inlined;) {
        struct source_frame frame = outermost;
        if (detail == DETAIL_LINES)
            add_line(table, &function, within, &frame);
        const char *name = detail != DETAIL_SYMBOLS && frames->count < DEEPEST_NESTING
                               ? leave_inlined_call(table, &function, &within)
                               : NULL;
        is_inlined = name && *name;
        vector_push(frames,
                    is_inlined ? (struct source_frame){name, 0, frame.file, frame.line} : frame);
    }
    for (struct source_frame *a = frames->items, *b = &vector_last(frames); a < b; a++, b--) {
        struct source_frame inner = *a;
        *a = *b;
        *b = inner;
    }
    return true;
}
