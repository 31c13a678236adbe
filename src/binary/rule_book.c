#include "binary/rule_book.h"

#include "binary/elf_symbols.h"
#include "unwind/frame_table.h"

struct rule_book {
    struct binary *binary;
    struct frame_table eh_frame, debug_frame;
};

static void find_eh_frame(struct rule_book *book, Elf *elf) {
    struct frame_table *table = &book->eh_frame;
    GElf_Phdr segment;
    GElf_Shdr section;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_GNU_EH_FRAME)
            table->frames.address = frame_table_take_header(
                table,
                (struct loaded_bytes){binary_code(book->binary, segment.p_vaddr), segment.p_vaddr});
    if (elf_section(elf, ".eh_frame", &section))
        table->frames = (struct loaded_bytes){elf_section_bytes(elf, ".eh_frame"), section.sh_addr};
    else if (table->frames.address)
        table->frames.bytes = binary_code(book->binary, table->frames.address);
    frame_table_seal(table);
}

struct rule_book *rule_book_open(struct binary *binary) {
    struct rule_book *book = allocate(1, sizeof *book);
    Elf *elf = binary_elf(binary);
    book->binary = binary;
    book->eh_frame.address_size = book->debug_frame.address_size =
        gelf_getclass(elf) == ELFCLASS32 ? 4 : 8;
    if (elf)
        find_eh_frame(book, elf);
    return book;
}

void rule_book_close(struct rule_book *book) {
    if (!book)
        return;
    frame_table_deinit(&book->eh_frame);
    frame_table_deinit(&book->debug_frame);
    free(book);
}

bool rule_book_find(const struct rule_book *book, const struct architecture *architecture,
                    uint64_t offset, struct unwind_rule *rule) {
    uint64_t address;
    return binary_address(book->binary, offset, &address) &&
           frame_table_find(&book->eh_frame, architecture, address, rule);
}

static const struct frame_table *debug_frame_of(struct rule_book *book) {
    if (!book->debug_frame.is_debug_frame) {
        book->debug_frame.is_debug_frame = true;
        book->debug_frame.frames.bytes = binary_debug_frame(book->binary);
        frame_table_seal(&book->debug_frame);
    }
    return &book->debug_frame;
}

static bool is_entry_code(struct binary *binary, uint64_t address) {
    enum { ENTRY_CODE_SIZE = 96 };
    GElf_Ehdr header;
    if (!gelf_getehdr(binary_elf(binary), &header) || !header.e_entry ||
        address - header.e_entry >= ENTRY_CODE_SIZE)
        return false;
    const struct symbol *symbol = binary_symbol(binary, address);
    return !symbol || symbol->is_unsized || symbol->start == header.e_entry;
}

static bool is_stub(Elf *elf, uint64_t address) {
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && address - header.sh_addr < header.sh_size &&
            is_plt_section(elf, &header))
            return true;
    return false;
}

/* Linkers other than GNU's write no tables for stubs, nor does the loader for its entry. */
bool rule_book_find_elsewhere(struct rule_book *book, const struct architecture *architecture,
                              uint64_t offset, struct unwind_rule *rule) {
    uint64_t address;
    if (!binary_address(book->binary, offset, &address))
        return false;
    if (frame_table_find(debug_frame_of(book), architecture, address, rule))
        return true;
    *rule = *architecture->rule_of_stub;
    rule->is_outermost = is_entry_code(book->binary, address);
    return rule->is_outermost || is_stub(binary_elf(book->binary), address);
}

uint64_t rule_book_function(struct rule_book *book, const struct architecture *architecture,
                            uint64_t address) {
    struct unwind_rule rule;
    uint64_t start = frame_table_find(&book->eh_frame, architecture, address, &rule);
    return start ? start : frame_table_find(debug_frame_of(book), architecture, address, &rule);
}
