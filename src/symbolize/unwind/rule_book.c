#include "symbolize/unwind/rule_book.h"

#include <dwarf.h>

#include "base/interner.h"
#include "symbolize/files/elf_symbols.h"
#include "symbolize/unwind/rule.h"

struct rule_book {
    struct binary *binary;
    Dwarf_CFI *eh_frame, *debug_frame;
    bool sought_debug_frame;
    struct interner rules; /* few differ, so sharing them keeps them in the CPU's cache */
    struct arena expressions;
};

union draft {
    struct unwind_rule rule;
    char room[sizeof(struct unwind_rule) + X86_REGISTERS * sizeof(struct restore)];
};

struct rule_book *rule_book_open(struct binary *binary) {
    struct rule_book *book = allocate(1, sizeof *book);
    book->binary = binary;
    book->eh_frame = binary_elf(binary) ? dwarf_getcfi_elf(binary_elf(binary)) : NULL;
    return book;
}

void rule_book_close(struct rule_book *book) {
    if (!book)
        return;
    dwarf_cfi_end(book->eh_frame);
    interner_deinit(&book->rules);
    arena_deinit(&book->expressions);
    free(book);
}

static const struct expression *keep(struct rule_book *book, const Dwarf_Op *operations,
                                     size_t count) {
    struct expression *kept = arena_allocate(&book->expressions, sizeof *kept);
    *kept = (struct expression){
        (Dwarf_Op *)arena_text(&book->expressions, operations, count * sizeof *operations), count};
    return kept;
}

static bool is_small(uint64_t offset) {
    return offset == (uint64_t)(int32_t)offset;
}

/* False if the register is as it was, or lost. */
static bool add_restore(struct rule_book *book, struct unwind_rule *rule, Dwarf_Frame *frame,
                        int column, uint32_t number) {
    Dwarf_Op room[3], *operations;
    size_t count;
    if (dwarf_frame_register(frame, column, room, &operations, &count) || !count)
        return false;
    struct restore *restore = &rule->restores[rule->restore_count++];
    restore->number = number;
    if (count == 2 && operations[0].atom == DW_OP_call_frame_cfa &&
        operations[1].atom == DW_OP_plus_uconst && is_small(operations[1].number))
        restore->offset = (int32_t)operations[1].number;
    else
        restore->unusual = keep(book, operations, count);
    return true;
}

static bool reduce(struct rule_book *book, Dwarf_Frame *frame, struct unwind_rule *rule) {
    int return_column = dwarf_frame_info(frame, NULL, NULL, &rule->is_signal_frame);
    Dwarf_Op *operations;
    size_t count;
    if (return_column < 0 || dwarf_frame_cfa(frame, &operations, &count) || !count)
        return false;
    if (count == 1 && operations->atom == DW_OP_bregx && operations->number < X86_REGISTERS &&
        is_small(operations->number2)) {
        rule->base = (uint8_t)operations->number;
        rule->offset = (int32_t)operations->number2;
    } else {
        rule->unusual = keep(book, operations, count);
    }
    rule->is_outermost = !add_restore(book, rule, frame, return_column, X86_IP);
    for (uint32_t number = 0; number < X86_IP; number++)
        if (number != X86_SP && (rule->is_signal_frame || X86_PRESERVED >> number & 1))
            add_restore(book, rule, frame, (int)number, number);
    return true;
}

/* Linkers other than GNU's write no tables for stubs, nor does the loader for its entry. */
static bool supply_missing(const struct rule_book *book, uint64_t address,
                           struct unwind_rule *rule) {
    enum { ENTRY_CODE_SIZE = 96 };
    Elf *elf = binary_elf(book->binary);
    GElf_Ehdr file_header;
    GElf_Shdr header;
    if (!gelf_getehdr(elf, &file_header))
        return false;
    rule->is_outermost = file_header.e_entry && address - file_header.e_entry < ENTRY_CODE_SIZE &&
                         (!binary_symbol(book->binary, address) ||
                          binary_symbol(book->binary, address)->is_unsized ||
                          binary_symbol(book->binary, address)->start == file_header.e_entry);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (gelf_getshdr(section, &header) && address - header.sh_addr < header.sh_size &&
            is_plt_section(elf, &header)) {
            rule->base = X86_SP;
            rule->offset = 8;
            rule->restores[rule->restore_count++] =
                (struct restore){.offset = -8, .number = X86_IP};
            return true;
        }
    }
    return rule->is_outermost;
}

/* Release with free(). */
static Dwarf_Frame *frame_at(struct rule_book *book, uint64_t address) {
    Dwarf_Frame *frame;
    if (!dwarf_cfi_addrframe(book->eh_frame, address, &frame))
        return frame;
    if (!book->sought_debug_frame)
        book->debug_frame = binary_debug_frame(book->binary);
    book->sought_debug_frame = true;
    return dwarf_cfi_addrframe(book->debug_frame, address, &frame) ? NULL : frame;
}

const struct unwind_rule *rule_book_find(struct rule_book *book, uint64_t offset) {
    uint64_t address;
    if (!binary_address(book->binary, offset, &address))
        return NULL;
    union draft draft;
    memset(&draft, 0, sizeof draft); /* the padding too, since the bytes are compared */
    Dwarf_Frame *frame = frame_at(book, address);
    bool found =
        frame ? reduce(book, frame, &draft.rule) : supply_missing(book, address, &draft.rule);
    free(frame);
    if (!found)
        return NULL;
    size_t size = sizeof draft.rule + draft.rule.restore_count * sizeof(struct restore);
    return (const void *)text_of(&book->rules, intern_bytes(&book->rules, draft.room, size));
}

uint64_t rule_book_boundary(struct rule_book *book, uint64_t address) {
    Dwarf_Frame *frame = frame_at(book, address);
    Dwarf_Addr start = 0;
    if (frame)
        dwarf_frame_info(frame, &start, NULL, NULL);
    free(frame);
    return start;
}
