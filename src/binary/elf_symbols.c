#include "binary/elf_symbols.h"

#include <lzma.h>

#include "base/sort.h"
#include "base/text.h"
#include "x86/plt.h"

struct elf_table {
    Elf_Data *symbols;
    struct bytes names; /* ends with a terminator */
};

static struct elf_table table_in(Elf *elf, Elf_Scn *section) {
    GElf_Shdr header;
    Elf_Data *names =
        gelf_getshdr(section, &header) ? elf_getdata(elf_getscn(elf, header.sh_link), NULL) : NULL;
    if (!names || !names->d_buf || !names->d_size || ((char *)names->d_buf)[names->d_size - 1])
        return (struct elf_table){0};
    return (struct elf_table){elf_getdata(section, NULL), {names->d_buf, names->d_size}};
}

static struct elf_table table_of_type(Elf *elf, uint32_t type) {
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == type)
            return table_in(elf, section);
    return (struct elf_table){0};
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

uint64_t elf_symbol_value(Elf *elf, const char *name) {
    struct elf_table source = table_of_type(elf, SHT_SYMTAB);
    GElf_Sym entry;
    const char *found;
    for (size_t place = 1; (found = symbol_at(&source, place, &entry)); place++)
        if (!strcmp(found, name))
            return entry.st_value;
    return 0;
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
