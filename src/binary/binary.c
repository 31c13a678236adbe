#include "binary/binary.h"

#include "base/file.h"
#include "base/sort.h"
#include "base/text.h"
#include "binary/debug_info.h"
#include "binary/elf_symbols.h"
#include "binary/go_table.h"
#include "binary/inlines.h"
#include "binary/variables.h"
#include "model/locations.h"
#include "unwind/code_walk.h"

struct segment {
    uint64_t offset, size, address;
};

struct binary {
    const struct search *search;
    char *path;
    struct build_id build_id;
    struct elf_file code, debug, mini;
    VECTOR(struct segment) segments;
    uint32_t problems;
    struct notes notes;
    struct arena names;

    /* Each part is loaded on first use. */
    bool sought_debug_file, has_functions, has_stubs, has_objects, has_debug_info;
    struct frame_table eh_frame, debug_frame;
    struct function_bounds last_function;
    struct symbol_table functions, stubs, objects;
    struct debug_info debug_info;
    struct inlines *inlines;
    struct variables *variables;
    bool sought_go_table;
    struct go_table *go_table;
};

static void read_segments(struct binary *binary) {
    GElf_Phdr header;
    for (int i = 0; gelf_getphdr(binary->code.elf, i, &header); i++)
        if (header.p_type == PT_LOAD)
            vector_push(&binary->segments,
                        (struct segment){header.p_offset, header.p_filesz, header.p_vaddr});
}

/* A debug file's offsets mean nothing, so the mapping is taken to start its first code segment. */
static void guess_segment(struct binary *binary, const struct map_record *map) {
    enum { PAGE_MASK = 4095 };
    bool is_first = true;
    GElf_Phdr header;
    for (int i = 0; !binary->segments.count && gelf_getphdr(binary->debug.elf, i, &header); i++) {
        uint64_t lead = header.p_vaddr & PAGE_MASK;
        /* The kernel first maps a program's first segment with the size of them all. */
        bool fits = map->size == ((lead + header.p_memsz + PAGE_MASK) & ~(uint64_t)PAGE_MASK) ||
                    (is_first && !map->file_offset);
        is_first &= header.p_type != PT_LOAD;
        if (header.p_type == PT_LOAD && header.p_flags & PF_X && fits)
            vector_push(&binary->segments,
                        (struct segment){map->file_offset + lead, header.p_memsz, header.p_vaddr});
    }
}

static struct elf_file *debug_file_of(struct binary *binary) {
    if (!binary->sought_debug_file)
        find_debug_file(binary->search, binary->path, binary->build_id, &binary->code,
                        &binary->debug, &binary->notes);
    binary->sought_debug_file = true;
    return &binary->debug;
}

/* The file that has a section: the binary itself, or else its debug file. */
static Elf *elf_with(struct binary *binary, const char *section) {
    if (elf_section(binary->code.elf, section, NULL))
        return binary->code.elf;
    return elf_section(debug_file_of(binary)->elf, section, NULL) ? binary->debug.elf : NULL;
}

struct binary *binary_adopt(struct elf_file file, const char *path, const struct search *search) {
    struct binary *binary = allocate(1, sizeof *binary);
    *binary = (struct binary){
        .search = search, .path = copy_text(path), .build_id = file.build_id, .code = file};
    binary->debug_info = (struct debug_info){search, binary->path, &binary->notes};
    read_segments(binary);
    return binary;
}

struct binary *binary_open(const struct binary_request *request, const struct search *search,
                           uint32_t *problems) {
    struct elf_file file;
    struct build_id id;
    *problems = find_recorded_file(search, request, &file, &id);
    /* A workload may rebuild its own programs in place. Package managers replace theirs whole. */
    const char *path = request->map->path;
    if (search->live && file.elf && !file.image && !starts_with(path, "/usr/") &&
        !starts_with(path, "/lib"))
        elf_file_detach(&file);
    struct binary *binary = binary_adopt(file, path, search);
    if (file.elf)
        return binary;
    binary->build_id = id;
    if (id.size && elf_with(binary, ".symtab"))
        guess_segment(binary, request->map);
    if (binary->segments.count)
        return binary;
    binary_close(binary);
    return NULL;
}

void binary_close(struct binary *binary) {
    if (!binary)
        return;
    variables_close(binary->variables);
    go_table_close(binary->go_table);
    inlines_close(binary->inlines);
    debug_info_close(&binary->debug_info);
    frame_table_deinit(&binary->eh_frame);
    frame_table_deinit(&binary->debug_frame);
    symbol_table_deinit(&binary->functions);
    symbol_table_deinit(&binary->stubs);
    symbol_table_deinit(&binary->objects);
    elf_file_close(&binary->code);
    elf_file_close(&binary->debug);
    elf_file_close(&binary->mini);
    vector_deinit(&binary->segments);
    notes_deinit(&binary->notes);
    arena_deinit(&binary->names);
    free(binary->path);
    free(binary);
}

struct build_id binary_build_id(const struct binary *binary) {
    return binary->build_id;
}

uint32_t binary_problems(const struct binary *binary) {
    return binary->problems | (binary->debug_info.is_incomplete ? PROBLEM_INCOMPLETE : 0);
}

const struct notes *binary_notes(const struct binary *binary) {
    return &binary->notes;
}

bool binary_has_changed(const struct binary *binary) {
    return elf_file_has_changed(&binary->code);
}

bool binary_address(const struct binary *binary, uint64_t offset, uint64_t *address) {
    vector_each (segment, &binary->segments) {
        *address = segment->address + (offset - segment->offset);
        if (offset - segment->offset < segment->size)
            return true;
    }
    return false;
}

uint64_t binary_load_bias(const struct binary *binary, const struct map_record *map) {
    GElf_Phdr header;
    for (int i = 0; gelf_getphdr(binary->code.elf, i, &header); i++)
        if (header.p_type == PT_LOAD && header.p_flags & PF_X &&
            map->file_offset < header.p_offset + header.p_filesz)
            return map->start - map->file_offset + header.p_offset - header.p_vaddr;
    return 0;
}

struct loaded_bytes binary_segment(const struct binary *binary, uint64_t address) {
    struct bytes file = {0};
    file.data = (const uint8_t *)elf_rawfile(binary->code.elf, &file.size);
    vector_each (segment, &binary->segments) {
        struct cursor bytes = cursor_at(cursor_over(file, false), segment->offset, segment->size);
        if (address - segment->address < segment->size)
            return (struct loaded_bytes){{bytes.next, bytes.left}, segment->address};
    }
    return (struct loaded_bytes){0};
}

static struct loaded_bytes loaded_from(const struct binary *binary, uint64_t address) {
    return (struct loaded_bytes){code_at(binary_segment(binary, address), address), address};
}

static uint8_t address_size_of(const struct binary *binary) {
    return gelf_getclass(binary->code.elf ? binary->code.elf : binary->debug.elf) == ELFCLASS32 ? 4
                                                                                                : 8;
}

const struct frame_table *binary_eh_frame(struct binary *binary) {
    struct frame_table *table = &binary->eh_frame;
    Elf *elf = binary->code.elf;
    GElf_Phdr segment;
    GElf_Shdr section;
    if (table->address_size)
        return table;
    table->address_size = address_size_of(binary);
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_GNU_EH_FRAME)
            table->frames.address =
                frame_table_take_header(table, loaded_from(binary, segment.p_vaddr));
    if (elf_section(elf, ".eh_frame", &section))
        table->frames = (struct loaded_bytes){elf_section_bytes(elf, ".eh_frame"), section.sh_addr};
    else if (table->frames.address)
        table->frames = loaded_from(binary, table->frames.address);
    frame_table_seal(table);
    return table;
}

const struct frame_table *binary_debug_frame(struct binary *binary) {
    struct frame_table *table = &binary->debug_frame;
    if (table->address_size)
        return table;
    *table = (struct frame_table){{debug_section(&binary->debug_info, binary->code.elf, "frame")},
                                  true,
                                  address_size_of(binary)};
    if (!table->frames.bytes.size)
        table->frames.bytes =
            debug_section(&binary->debug_info, debug_file_of(binary)->elf, "frame");
    frame_table_seal(table);
    return table;
}

struct function_bounds binary_function(struct binary *binary, uint64_t address) {
    struct function_bounds *last = &binary->last_function;
    if (address - last->start >= last->end - last->start)
        *last = frame_table_function(binary_eh_frame(binary), address);
    return last->start ? *last : frame_table_function(binary_debug_frame(binary), address);
}

static void load_symbols(struct binary *binary, struct symbol_table *table,
                         enum symbol_class class) {
    if (!add_elf_symbols(table, elf_with(binary, ".symtab"), SHT_SYMTAB, class)) {
        if (binary->mini.elf || open_mini_debug_info(&binary->mini, binary->code.elf))
            add_elf_symbols(table, binary->mini.elf, SHT_SYMTAB, class);
        else
            binary->problems |= PROBLEM_STRIPPED;
        add_elf_symbols(table, binary->code.elf, SHT_DYNSYM, class);
    }
    symbol_table_seal(table);
}

static const struct symbol_table *functions_of(struct binary *binary) {
    if (!binary->has_functions)
        load_symbols(binary, &binary->functions, SYMBOLS_OF_CODE);
    binary->has_functions = true;
    return &binary->functions;
}

uint64_t binary_symbol_before(struct binary *binary, uint64_t address) {
    size_t after = vector_count_up_to(&functions_of(binary)->symbols, address);
    return after ? binary->functions.symbols.items[after - 1].start : 0;
}

const struct symbol *binary_symbol(struct binary *binary, uint64_t address) {
    const struct symbol *symbol = symbol_table_find(functions_of(binary), address);
    if (symbol && symbol->is_label && symbol->is_unsized) {
        uint64_t start = binary_function(binary, address).start;
        const struct symbol *function = start ? symbol_table_find(&binary->functions, start) : NULL;
        return function && function->start == start ? function : symbol;
    }
    if (symbol)
        return symbol;
    if (!binary->has_stubs) {
        add_plt_symbols(&binary->stubs, binary->code.elf, &binary->functions, &binary->names);
        symbol_table_seal(&binary->stubs);
    }
    binary->has_stubs = true;
    return symbol_table_find(&binary->stubs, address);
}

bool binary_has_symbols(struct binary *binary) {
    return elf_with(binary, ".symtab");
}

bool binary_has_debug_info(struct binary *binary) {
    return has_debug_info(binary->code.elf) || has_debug_info(debug_file_of(binary)->elf);
}

static bool open_debug_info(struct binary *binary) {
    if (!binary->has_debug_info && binary_has_debug_info(binary))
        debug_info_open(&binary->debug_info,
                        has_debug_info(binary->code.elf) ? &binary->code : &binary->debug);
    binary->has_debug_info = true;
    return binary->debug_info.file;
}

struct go_table *binary_go_table(struct binary *binary) {
    if (!binary->sought_go_table)
        binary->go_table = go_table_open(binary->code.elf);
    binary->sought_go_table = true;
    return binary->go_table;
}

/* NULL without debug information. */
static struct inlines *inlines_of(struct binary *binary) {
    if (!binary->inlines && open_debug_info(binary))
        binary->inlines = inlines_open(&binary->debug_info, functions_of(binary));
    return binary->inlines;
}

void binary_frames(struct binary *binary, uint64_t address, uint64_t offset, enum detail detail,
                   source_frames *frames) {
    if (go_table_frames(binary_go_table(binary), address, offset, detail, frames))
        return;
    frames_of_symbol(binary_symbol(binary, address), address, offset, frames);
    if (!frames->count) {
        uint64_t start = binary_function(binary, address).start;
        if (start)
            vector_push(frames, (struct source_frame){.start = offset - (address - start)});
    } else if (detail != DETAIL_SYMBOLS && inlines_of(binary)) {
        inlines_expand(binary->inlines, address, detail, frames);
    }
}

const uint8_t *binary_source_digest(struct binary *binary, uint64_t address, const char *file) {
    return inlines_of(binary) ? inlines_digest(binary->inlines, address, file) : NULL;
}

uint64_t binary_date(const struct binary *binary) {
    return nanoseconds_of((binary->code.elf ? &binary->code : &binary->debug)->status.st_mtim);
}

const char *binary_variable(struct binary *binary, uint64_t address) {
    if (!binary->has_objects)
        load_symbols(binary, &binary->objects, SYMBOLS_OF_DATA);
    binary->has_objects = true;
    const struct symbol *symbol = symbol_table_find(&binary->objects, address);
    if (!symbol)
        return NULL;
    if (!binary->variables)
        binary->variables = variables_open(
            open_debug_info(binary) ? debug_info_for_libdw(&binary->debug_info) : NULL);
    char *path = variable_path(binary->variables, symbol, address);
    const char *kept = arena_text(&binary->names, path, strlen(path));
    free(path);
    return kept;
}

Elf *binary_elf(const struct binary *binary) {
    return binary->code.elf;
}
