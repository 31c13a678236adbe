#include "binary/rule_book.h"

#include "base/text.h"
#include "binary/elf_symbols.h"
#include "binary/go_rules.h"
#include "unwind/code_reader.h"

struct rule_book {
    struct binary *binary;
    const struct frame_table *eh_frame;
};

struct rule_book *rule_book_open(struct binary *binary) {
    struct rule_book *book = allocate(1, sizeof *book);
    *book = (struct rule_book){binary, binary_eh_frame(binary)};
    return book;
}

void rule_book_close(struct rule_book *book) {
    free(book);
}

bool rule_book_find(const struct rule_book *book, struct rule_query query,
                    struct unwind_rule *rule) {
    uint64_t address;
    if (!binary_address(book->binary, query.offset, &address))
        return false;
    struct function_bounds function =
        frame_table_find(book->eh_frame, query.architecture, address, rule);
    return function.start && !(query.is_return && address + 1 == function.end);
}

static bool is_entry_code(struct binary *binary, const struct architecture *cpu, uint64_t address) {
    enum { ENTRY_CODE_SIZE = 96 };
    GElf_Ehdr header;
    if (!gelf_getehdr(binary_elf(binary), &header) || !header.e_entry ||
        address - header.e_entry >= ENTRY_CODE_SIZE ||
        !runs_on_to(cpu, binary_segment(binary, address), header.e_entry, address))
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

/* Signal handlers, and the first functions of coroutines, return to code that never called them. */
static bool find_uncalled(struct binary *binary, const struct architecture *cpu, uint64_t address,
                          struct unwind_rule *rule) {
    struct loaded_bytes code = binary_segment(binary, address);
    uint64_t target;
    if (!code.bytes.size || follows_call(cpu, code, address, &target))
        return false;
    if (rule_of_trampoline(rule, cpu, code, address))
        return true;
    rule_of_outermost(rule);
    return rule->has_no_call = binary_function(binary, address).start == address;
}

static struct code_landmarks landmarks_at(struct binary *binary, uint64_t address) {
    const struct symbol *symbol = binary_symbol(binary, address);
    bool is_entry = symbol && !symbol->is_label && !strstr(symbol->name, ".cold");
    return (struct code_landmarks){is_entry ? symbol->start : 0,
                                   binary_symbol_before(binary, address)};
}

/* Linkers other than GNU's write no tables for stubs, nor does the loader for its entry. */
bool rule_book_find_elsewhere(struct rule_book *book, struct rule_query query,
                              struct unwind_rule *rule) {
    const struct architecture *cpu = query.architecture;
    struct binary *binary = book->binary;
    uint64_t address;
    if (!binary_address(binary, query.offset, &address))
        return false;
    struct loaded_bytes code = binary_segment(binary, address);
    if (rule_of_go(rule, cpu, binary, address, query.is_return) ||
        (query.is_return && find_uncalled(binary, cpu, address + 1, rule)) ||
        frame_table_find(book->eh_frame, cpu, address, rule).start ||
        frame_table_find(binary_debug_frame(binary), cpu, address, rule).start ||
        rule_of_trampoline(rule, cpu, code, address))
        return true;
    if (is_entry_code(binary, cpu, address))
        rule_of_outermost(rule);
    else if (is_stub(binary_elf(binary), address))
        rule_at_entry(rule, cpu);
    else
        return code.bytes.size && rule_from_code(rule, cpu, code, address + query.is_return,
                                                 query.is_return, landmarks_at(binary, address));
    return true;
}

uint32_t rule_book_frame_size(struct rule_book *book, struct rule_query query) {
    struct unwind_rule rule;
    uint64_t address;
    if (!binary_address(book->binary, query.offset, &address))
        return 0;
    uint64_t entry = binary_function(book->binary, address).start;
    return entry &&
                   rule_from_code(&rule, query.architecture, binary_segment(book->binary, address),
                                  address + query.is_return, query.is_return,
                                  (struct code_landmarks){entry, entry}) &&
                   rule.base == query.architecture->sp && rule.offset > 0
               ? (uint32_t)rule.offset
               : 0;
}

struct call_site rule_book_call_site(struct rule_book *book, struct rule_query query) {
    struct call_site site = {0};
    struct unwind_rule rule;
    uint64_t address, target;
    if (!binary_address(book->binary, query.offset, &address))
        return site;
    struct loaded_bytes code = binary_segment(book->binary, address);
    if (!follows_call(query.architecture, code, address + 1, &target)) {
        site.reach.is_open =
            !code.bytes.size || rule_of_trampoline(&rule, query.architecture, code, address + 1);
    } else if (!target) {
        site.reach.is_open = true;
    } else {
        const struct symbol *symbol = binary_symbol(book->binary, target);
        site = (struct call_site){reach_of(query.architecture, code, target),
                                  symbol && ends_with(symbol->name, "@plt") ? symbol->name : NULL};
    }
    vector_each (range, &site.reach.ranges)
        *range = (struct code_range){range->start - address + query.offset,
                                     range->end - address + query.offset};
    return site;
}
