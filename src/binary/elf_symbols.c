#include "binary/elf_symbols.h"

#include <lzma.h>

#include "base/sort.h"
#include "base/text.h"
#include "x86/plt.h"

struct elf_table {
    Elf_Data *symbols;
    struct bytes names; /* ends with a terminator */
};

static struct elf_table table_of(Elf_Data *symbols, Elf_Data *names) {
    if (!names || !names->d_buf || !names->d_size || ((char *)names->d_buf)[names->d_size - 1])
        return (struct elf_table){0};
    return (struct elf_table){symbols, {names->d_buf, names->d_size}};
}

static struct elf_table table_in(Elf *elf, Elf_Scn *section) {
    GElf_Shdr header;
    return table_of(
        elf_getdata(section, NULL),
        gelf_getshdr(section, &header) ? elf_getdata(elf_getscn(elf, header.sh_link), NULL) : NULL);
}

/* The bytes at a virtual address, as items of a type; to the end of the segment for a size of 0. */
static Elf_Data *loaded_data(Elf *elf, uint64_t address, uint64_t size, Elf_Type type) {
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
            return elf_getdata_rawchunk(
                elf, (int64_t)(segment.p_offset + address - segment.p_vaddr),
                size ? size : (segment.p_vaddr + segment.p_filesz - address) & ~3ULL, type);
    return NULL;
}

/* Only a hash table says how many dynamic symbols there are: GNU's, by where its last chain ends.
 */
static uint64_t count_hashed(Elf *elf, uint64_t address, bool is_gnu) {
    Elf_Data *data = loaded_data(elf, address, 0, ELF_T_WORD);
    struct cursor table =
        cursor_over(data ? (struct bytes){data->d_buf, data->d_size} : (struct bytes){0}, false);
    uint64_t buckets = cursor_u32(&table), first = cursor_u32(&table), last = 0;
    if (!is_gnu)
        return first;
    uint64_t filter_words = cursor_u32(&table);
    cursor_skip(&table, 4 + gelf_fsize(elf, ELF_T_ADDR, filter_words, EV_CURRENT));
    for (struct cursor starts = cursor_array(&table, buckets, 4); starts.left;) {
        uint64_t start = cursor_u32(&starts);
        last = start > last ? start : last;
    }
    for (cursor_array(&table, last - first, 4); table.left && !(cursor_u32(&table) & 1);)
        last++;
    return last + 1;
}

/* For a file without section headers, such as one that was read from a process's memory. */
static struct elf_table table_of_dynamic_segment(Elf *elf) {
    uint64_t values[DT_NUM] = {0}, gnu_hash = 0;
    GElf_Phdr segment;
    GElf_Dyn item;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        Elf_Data *items = segment.p_type == PT_DYNAMIC
                              ? loaded_data(elf, segment.p_vaddr, segment.p_filesz, ELF_T_DYN)
                              : NULL;
        for (int place = 0; gelf_getdyn(items, place, &item) && item.d_tag; place++)
            if (item.d_tag == DT_GNU_HASH || (uint64_t)item.d_tag < DT_NUM)
                *(item.d_tag == DT_GNU_HASH ? &gnu_hash : &values[item.d_tag]) = item.d_un.d_val;
    }
    if (!values[DT_SYMTAB] || !values[DT_STRSZ])
        return (struct elf_table){0};
    uint64_t count = count_hashed(elf, gnu_hash ? gnu_hash : values[DT_HASH], gnu_hash);
    return table_of(loaded_data(elf, values[DT_SYMTAB],
                                gelf_fsize(elf, ELF_T_SYM, count + !count, EV_CURRENT), ELF_T_SYM),
                    loaded_data(elf, values[DT_STRTAB], values[DT_STRSZ], ELF_T_BYTE));
}

static struct elf_table table_of_type(Elf *elf, uint32_t type) {
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == type)
            return table_in(elf, section);
    return type == SHT_DYNSYM ? table_of_dynamic_segment(elf) : (struct elf_table){0};
}

/* NULL past the last symbol. */
static const char *symbol_at(const struct elf_table *table, uint64_t place, GElf_Sym *symbol) {
    if (place > INT32_MAX || !gelf_getsym(table->symbols, (int)place, symbol))
        return NULL;
    return symbol->st_name < table->names.size ? (const char *)table->names.data + symbol->st_name
                                               : "";
}

/* Where a symbol without a size must end at the latest; 0 if it is not in code. */
static uint64_t end_of_code_section(Elf *elf, const GElf_Sym *symbol) {
    GElf_Shdr header;
    if (!gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &header) ||
        !(header.sh_flags & SHF_EXECINSTR) || is_plt_section(elf, &header))
        return 0;
    return header.sh_addr + header.sh_size;
}

bool add_elf_symbols(struct symbol_table *table, Elf *elf, uint32_t table_type,
                     enum symbol_class class) {
    struct elf_table source = table_of_type(elf, table_type);
    GElf_Ehdr file_header;
    bool has_thumb_bit = gelf_getehdr(elf, &file_header) && file_header.e_machine == EM_ARM;
    GElf_Sym entry;
    const char *name;
    for (size_t place = 1; (name = symbol_at(&source, place, &entry)); place++) {
        unsigned type = GELF_ST_TYPE(entry.st_info), binding = GELF_ST_BIND(entry.st_info);
        bool is_function = type == STT_FUNC || type == STT_GNU_IFUNC;
        bool wanted = class == SYMBOLS_OF_DATA
                          ? type == STT_OBJECT && entry.st_size
                          : is_function || (type == STT_NOTYPE && *name != '$');
        if (!wanted || !entry.st_name || entry.st_shndx == SHN_UNDEF || entry.st_shndx == SHN_ABS)
            continue;
        struct symbol symbol = {.start = entry.st_value & ~(uint64_t)(has_thumb_bit && is_function),
                                .name = name,
                                .binding = binding == STB_WEAK    ? BINDING_WEAK
                                           : binding == STB_LOCAL ? BINDING_LOCAL
                                                                  : BINDING_GLOBAL,
                                .is_label = type == STT_NOTYPE,
                                .is_unsized = !entry.st_size};
        symbol.end = symbol.start + entry.st_size;
        /* Between exported symbols lie functions that the dynamic table leaves out. */
        if (symbol.is_unsized && table_type == SHT_SYMTAB)
            symbol.end = end_of_code_section(elf, &entry);
        if (symbol.end > symbol.start)
            vector_push(&table->symbols, symbol);
    }
    return source.symbols;
}

static GElf_Sym find_symbol(Elf *elf, uint32_t table_type, const char *name) {
    struct elf_table source = table_of_type(elf, table_type);
    GElf_Sym entry;
    const char *found;
    for (size_t place = 1; (found = symbol_at(&source, place, &entry)); place++)
        if (!strcmp(found, name) && entry.st_shndx != SHN_UNDEF)
            return entry;
    return (GElf_Sym){0};
}

uint64_t elf_symbol_value(Elf *elf, const char *name) {
    return find_symbol(elf, SHT_SYMTAB, name).st_value;
}

GElf_Sym elf_export(Elf *elf, const char *name) {
    return find_symbol(elf, SHT_DYNSYM, name);
}

struct slot {
    uint64_t address;
    const char *name;
};

typedef VECTOR(struct slot) slot_list;

static void add_slots(slot_list *slots, Elf *elf, const char *section_name,
                      const struct symbol_table *functions) {
    GElf_Shdr header;
    Elf_Scn *section = elf_section(elf, section_name, &header);
    if (!section || header.sh_type != SHT_RELA)
        return;
    struct elf_table symbols = table_in(elf, elf_getscn(elf, header.sh_link));
    Elf_Data *data = elf_getdata(section, NULL);
    bool wants_all = ends_with(section_name, "plt");
    GElf_Rela relocation;
    for (int place = 0; gelf_getrela(data, place, &relocation); place++) {
        uint64_t type = GELF_R_TYPE(relocation.r_info);
        if (!wants_all && type != R_X86_64_GLOB_DAT && type != R_X86_64_IRELATIVE)
            continue;
        GElf_Sym entry;
        struct slot slot = {relocation.r_offset,
                            symbol_at(&symbols, GELF_R_SYM(relocation.r_info), &entry)};
        const struct symbol *resolver =
            type == R_X86_64_IRELATIVE ? symbol_table_find(functions, (uint64_t)relocation.r_addend)
                                       : NULL;
        if (resolver)
            slot.name = resolver->name;
        vector_push(slots, slot);
    }
}

bool is_plt_section(Elf *elf, const GElf_Shdr *header) {
    const char *name = elf_section_name(elf, header);
    return starts_with(name, ".plt") || !strcmp(name, ".iplt");
}

static const char *x86_stub_name(struct bytes code, uint64_t address, const slot_list *in_order,
                                 const slot_list *by_address) {
    struct plt_stub stub = decode_plt_stub(code, address);
    if (stub.kind == STUB_PUSHES_INDEX && stub.value < in_order->count)
        return in_order->items[stub.value].name;
    size_t after = stub.kind == STUB_JUMPS_THROUGH ? vector_count_up_to(by_address, stub.value) : 0;
    return after && by_address->items[after - 1].address == stub.value
               ? by_address->items[after - 1].name
               : NULL;
}

void add_plt_symbols(struct symbol_table *stubs, Elf *elf, const struct symbol_table *functions,
                     struct arena *names) {
    enum { AARCH64_HEADER_STUBS = 2 };
    GElf_Ehdr file_header;
    GElf_Shdr header;
    if (!gelf_getehdr(elf, &file_header))
        return;
    slot_list in_order = {0}, by_address = {0};
    add_slots(&in_order, elf, ".rela.plt", functions);
    vector_append(&by_address, in_order.items, in_order.count);
    add_slots(&by_address, elf, ".rela.dyn", functions);
    vector_sort_by_key(&by_address);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        Elf_Data *data = gelf_getshdr(section, &header) && is_plt_section(elf, &header)
                             ? elf_rawdata(section, NULL)
                             : NULL;
        if (!data || !data->d_buf)
            continue;
        const uint8_t *code = data->d_buf;
        bool jumps_only =
            data->d_size >= 8 && code[0] == 0xff && code[1] == 0x25 && code[6] != 0x68;
        size_t size = header.sh_entsize == 8 || jumps_only ? 8 : 16;
        for (size_t place = 0; (place + 1) * size <= data->d_size; place++) {
            uint64_t start = header.sh_addr + place * size;
            const char *name = NULL;
            if (file_header.e_machine == EM_X86_64)
                name = x86_stub_name((struct bytes){code + place * size, size}, start, &in_order,
                                     &by_address);
            else if (file_header.e_machine == EM_AARCH64 &&
                     place - AARCH64_HEADER_STUBS < in_order.count &&
                     data->d_size == size * (in_order.count + AARCH64_HEADER_STUBS))
                name = in_order.items[place - AARCH64_HEADER_STUBS].name;
            if (!name || !*name)
                continue;
            size_t length = strcspn(name, "@");
            char *stub_name = arena_allocate(names, length + sizeof "@plt");
            memcpy(mempcpy(stub_name, name, length), "@plt", sizeof "@plt");
            vector_push(&stubs->symbols,
                        (struct symbol){.start = start, .end = start + size, .name = stub_name});
        }
    }
    vector_deinit(&in_order);
    vector_deinit(&by_address);
}

bool open_mini_debug_info(struct elf_file *file, Elf *elf) {
    enum { LARGEST = 256 << 20 };
    struct bytes packed = elf_section_bytes(elf, ".gnu_debugdata");
    for (size_t room = 16 * packed.size; room && room <= LARGEST; room *= 4) {
        uint64_t memory_limit = LARGEST;
        size_t taken = 0, size = 0;
        uint8_t *image = allocate(room, 1);
        lzma_ret status = lzma_stream_buffer_decode(&memory_limit, 0, NULL, packed.data, &taken,
                                                    packed.size, image, &size, room);
        if (status == LZMA_OK)
            return elf_file_adopt(file, image, size);
        free(image);
        if (status != LZMA_BUF_ERROR)
            break;
    }
    return false;
}
