#include "binary/binary.h"

#include "base/text.h"
#include "binary/debug_info.h"
#include "binary/elf_symbols.h"
#include "binary/inlines.h"
#include "binary/variables.h"
#include "model/locations.h"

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
    struct symbol_table functions, stubs, objects;
    struct debug_info debug_info;
    struct inlines *inlines;
    struct variables *variables;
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
    GElf_Phdr header;
    for (int i = 0; !binary->segments.count && gelf_getphdr(binary->debug.elf, i, &header); i++) {
        uint64_t lead = header.p_vaddr & PAGE_MASK;
        if (header.p_type == PT_LOAD && header.p_flags & PF_X &&
            map->size == ((lead + header.p_memsz + PAGE_MASK) & ~(uint64_t)PAGE_MASK))
            vector_push(&binary->segments,
                        (struct segment){map->file_offset + lead, header.p_memsz, header.p_vaddr});
    }
}

/* The file that has a section: the binary itself, or else its debug file. */
static Elf *elf_with(struct binary *binary, const char *section) {
    if (elf_section(binary->code.elf, section, NULL))
        return binary->code.elf;
    if (!binary->sought_debug_file)
        find_debug_file(binary->search, binary->path, binary->build_id, &binary->code,
                        &binary->debug, &binary->notes);
    binary->sought_debug_file = true;
    return elf_section(binary->debug.elf, section, NULL) ? binary->debug.elf : NULL;
}

struct binary *binary_adopt(struct elf_file file, const char *path, const struct search *search) {
    struct binary *binary = allocate(1, sizeof *binary);
    *binary = (struct binary){
        .search = search, .path = copy_text(path), .build_id = file.build_id, .code = file};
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
    inlines_close(binary->inlines);
    debug_info_close(&binary->debug_info);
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
    return binary->problems;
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

struct bytes binary_code(const struct binary *binary, uint64_t address) {
    struct bytes file = {0};
    file.data = (const uint8_t *)elf_rawfile(binary->code.elf, &file.size);
    vector_each (segment, &binary->segments) {
        uint64_t into = address - segment->address;
        struct cursor code =
            cursor_at(cursor_over(file, false), segment->offset + into, segment->size - into);
        if (into < segment->size)
            return (struct bytes){code.next, code.left};
    }
    return (struct bytes){0};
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

const struct symbol *binary_symbol(struct binary *binary, uint64_t address) {
    if (!binary->has_functions)
        load_symbols(binary, &binary->functions, SYMBOLS_OF_CODE);
    binary->has_functions = true;
    const struct symbol *symbol = symbol_table_find(&binary->functions, address);
    if (symbol)
        return symbol;
    if (!binary->has_stubs) {
        add_plt_symbols(&binary->stubs, binary->code.elf, &binary->functions, &binary->names);
        symbol_table_seal(&binary->stubs);
    }
    binary->has_stubs = true;
    return symbol_table_find(&binary->stubs, address);
}

static Dwarf *dwarf_of(struct binary *binary) {
    if (!binary->has_debug_info)
        debug_info_open(&binary->debug_info, elf_with(binary, ".debug_info"), binary->search,
                        &binary->notes);
    binary->has_debug_info = true;
    return binary->debug_info.dwarf;
}

void binary_frames(struct binary *binary, uint64_t address, uint64_t offset, enum detail detail,
                   source_frames *frames) {
    frames_of_symbol(binary_symbol(binary, address), address, offset, frames);
    if (!frames->count || detail == DETAIL_SYMBOLS || !dwarf_of(binary))
        return;
    if (!binary->inlines)
        binary->inlines = inlines_open(dwarf_of(binary), binary->path, &binary->notes);
    inlines_expand(binary->inlines, address, detail, frames);
}

const char *binary_variable(struct binary *binary, uint64_t address) {
    if (!binary->has_objects)
        load_symbols(binary, &binary->objects, SYMBOLS_OF_DATA);
    binary->has_objects = true;
    const struct symbol *symbol = symbol_table_find(&binary->objects, address);
    if (!symbol)
        return NULL;
    if (!binary->variables)
        binary->variables = variables_open(dwarf_of(binary));
    char *path = variable_path(binary->variables, symbol, address);
    const char *kept = arena_text(&binary->names, path, strlen(path));
    free(path);
    return kept;
}

Elf *binary_elf(const struct binary *binary) {
    return binary->code.elf;
}

struct bytes binary_debug_frame(struct binary *binary) {
    return unpacked_section(&binary->debug_info, elf_with(binary, ".debug_frame"), ".debug_frame");
}
