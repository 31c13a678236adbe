#include "binary/inlines.h"

#include <dwarf.h>

#include "base/sort.h"
#include "dwarf/lines.h"
#include "dwarf/names.h"
#include "dwarf/ranges.h"

enum { DEEPEST_NESTING = 512, MOST_OVERLAPPING = 8, LONGEST_CHAIN_OF_ORIGINS = 8 };

struct range {
    uint64_t start, end;
    struct scope *scope;
};

/* The end of a function's chain of origins. */
struct declaration {
    struct unit *unit;
    uint64_t entry;
};

/* The symbol that a unit has for a function which is also inlined there. */
struct copy {
    const struct scope *unit;
    struct declaration declaration;
    const char *symbol;
};

/*
 * The file, a unit, a function or an inlined call. `inner` is filled when an address first
 * falls in the scope, so a look-up reads only the entries on its own path.
 */
struct scope {
    struct unit *unit;
    uint64_t entry;
    VECTOR(struct range) inner;
    enum { UNREAD, READ, READ_TO_THE_BOTTOM } state;
    /* Of a function or a call, once it is read. */
    const char *name;
    bool has_linkage_name;
    struct declaration declaration; /* until the name has been qualified */
    uint32_t declaration_line, call_file, call_line;
    /* Of a unit. */
    struct unit *whole; /* the unit itself, or the one that is split off; or NULL */
    struct line_table *lines;
    bool has_overloads, has_listed_copies;
};

struct inlines {
    struct debug_info *info;
    const struct symbol_table *symbols;
    uint64_t lowest_code;
    struct scope units;
    VECTOR(struct scope *) all_read;
    VECTOR(struct line_table *) line_tables;
    struct arena arena;
    address_ranges ranges;
    struct dwarf_names names;
    TABLE(struct copy) copies;
};

static void add_scope(struct inlines *inlines, struct scope *outer, struct unit *unit,
                      uint64_t offset, const struct dwarf_entry *entry) {
    ranges_of_entry(unit, entry, inlines->lowest_code, &inlines->ranges);
    if (!inlines->ranges.count)
        return;
    struct scope *scope = arena_allocate(&inlines->arena, sizeof *scope);
    *scope = (struct scope){unit, offset};
    vector_each (range, &inlines->ranges)
        vector_push(&outer->inner, (struct range){range->start, range->end, scope});
}

static struct scope *scope_at(const struct scope *outer, uint64_t address) {
    size_t after = vector_count_up_to(&outer->inner, address);
    for (size_t back = 1; back <= after && back <= MOST_OVERLAPPING; back++)
        if (address < outer->inner.items[after - back].end)
            return outer->inner.items[after - back].scope;
    return NULL;
}

static uint64_t lowest_code_of(Elf *elf) {
    uint64_t lowest = UINT64_MAX;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR && header.sh_addr &&
            header.sh_addr < lowest)
            lowest = header.sh_addr;
    return lowest == UINT64_MAX ? 1 : lowest;
}

static bool is_within_function(const struct symbol_table *symbols, uint64_t boundary) {
    const struct symbol *symbol = symbol_table_find(symbols, boundary - 1);
    return symbol && !symbol->is_unsized && symbol->end > boundary;
}

/* gold leaves dropped code at its offset from 0, where it overlaps what was kept. */
static void forget_dropped_ranges(struct inlines *inlines) {
    size_t kept = 0;
    vector_each (range, &inlines->units.inner)
        if (!is_within_function(inlines->symbols, range->start) &&
            !is_within_function(inlines->symbols, range->end))
            inlines->units.inner.items[kept++] = *range;
    inlines->units.inner.count = kept;
}

struct inlines *inlines_open(struct debug_info *info, const struct symbol_table *symbols) {
    struct inlines *inlines = allocate(1, sizeof *inlines);
    *inlines = (struct inlines){info, symbols, lowest_code_of(info->file->elf)};
    vector_each (unit, &info->own.units) {
        struct dwarf_entry root;
        if (unit->has_code && unit_open(unit, &root))
            add_scope(inlines, &inlines->units, unit, unit->first_entry, &root);
        unit_close(unit);
    }
    if (elf_section(info->file->elf, ".note.gnu.gold-version", NULL))
        forget_dropped_ranges(inlines);
    vector_sort_by_key(&inlines->units.inner);
    return inlines;
}

void inlines_close(struct inlines *inlines) {
    if (!inlines)
        return;
    vector_each (scope, &inlines->all_read)
        vector_deinit(&(*scope)->inner);
    vector_each (lines, &inlines->line_tables)
        line_table_deinit(*lines);
    vector_deinit(&inlines->line_tables);
    vector_deinit(&inlines->all_read);
    vector_deinit(&inlines->units.inner);
    vector_deinit(&inlines->ranges);
    dwarf_names_deinit(&inlines->names);
    table_deinit(&inlines->copies);
    arena_deinit(&inlines->arena);
    free(inlines);
}

static bool only_groups(uint64_t tag) {
    return tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_lexical_block ||
           tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

/* With `everywhere`, also within functions and types, where lambdas and methods can be. */
static void find_inner(struct inlines *inlines, struct scope *scope, struct unit *unit,
                       uint64_t parent, uint64_t tag, bool everywhere) {
    struct dwarf_entry entry;
    scope->inner.count = 0;
    if (!read_dwarf_entry(unit, parent, &entry))
        return;
    for (struct entry_walk walk = walk_within(&entry); walk_on(&walk, unit, &entry);) {
        if (entry.tag == tag)
            add_scope(inlines, scope, unit, entry.offset, &entry);
        walk.enters = everywhere || only_groups(entry.tag);
    }
    vector_sort_by_key(&scope->inner);
}

static void read_unit(struct inlines *inlines, struct scope *scope) {
    struct dwarf_entry root;
    vector_push(&inlines->all_read, scope);
    scope->state = READ_TO_THE_BOTTOM;
    if (!unit_open(scope->unit, &root))
        return;
    scope->whole = entry_value(&root, AT_SPLIT_FILE).form
                       ? find_split_unit(inlines->info, scope->unit, &root)
                       : scope->unit;
    if (!scope->whole || !unit_open(scope->whole, &root))
        return;
    uint64_t language = entry_value(&root, AT_LANGUAGE).number;
    scope->has_overloads = language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
                           language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14;
    scope->state = READ;
    find_inner(inlines, scope, scope->whole, scope->whole->first_entry, DW_TAG_subprogram, false);
}

static struct scope *scope_with_bounds(const struct scope *outer, const struct symbol *symbol) {
    for (size_t after = vector_count_up_to(&outer->inner, symbol->start);
         after && outer->inner.items[after - 1].start == symbol->start; after--)
        if (outer->inner.items[after - 1].end == symbol->end)
            return outer->inner.items[after - 1].scope;
    return NULL;
}

/* Others that cover the address may have been dropped, so one with its symbol's bounds wins. */
static struct scope *function_at(struct inlines *inlines, struct scope *unit, uint64_t address) {
    const struct symbol *symbol = symbol_table_find(inlines->symbols, address);
    if (unit->state == UNREAD)
        read_unit(inlines, unit);
    struct scope *function = symbol ? scope_with_bounds(unit, symbol) : NULL;
    if (function || unit->state == READ_TO_THE_BOTTOM)
        return function ? function : scope_at(unit, address);
    unit->state = READ_TO_THE_BOTTOM;
    find_inner(inlines, unit, unit->whole, unit->whole->first_entry, DW_TAG_subprogram, true);
    return function_at(inlines, unit, address);
}

/* A linkage name wins, wherever among the origins it is. */
static void describe_function(struct scope *scope) {
    struct unit *unit = scope->unit;
    struct dwarf_entry entry;
    read_dwarf_entry(unit, scope->entry, &entry);
    scope->call_file = entry_value(&entry, AT_CALL_FILE).form
                           ? (uint32_t)entry.values[AT_CALL_FILE].number
                           : UINT32_MAX;
    scope->call_line = (uint32_t)entry_value(&entry, AT_CALL_LINE).number;
    for (unsigned step = 0; unit && step < LONGEST_CHAIN_OF_ORIGINS; step++) {
        const char *linked = value_text(unit, entry_value(&entry, AT_LINKAGE_NAME));
        if (!scope->declaration_line)
            scope->declaration_line = (uint32_t)entry_value(&entry, AT_DECLARATION_LINE).number;
        if (linked) {
            scope->name = linked;
            scope->has_linkage_name = true;
            return;
        }
        scope->name = scope->name ? scope->name : value_text(unit, entry_value(&entry, AT_NAME));
        scope->declaration = (struct declaration){unit, entry.offset};
        unit = follow_reference(unit, entry_value(&entry, AT_ORIGIN), &entry);
    }
}

static void read_function(struct inlines *inlines, struct scope *scope) {
    if (scope->state != UNREAD)
        return;
    scope->state = READ;
    vector_push(&inlines->all_read, scope);
    find_inner(inlines, scope, scope->unit, scope->entry, DW_TAG_inlined_subroutine, false);
    describe_function(scope);
}

/* A symbol that has aliases may be that of another function, which was folded into this one. */
static void list_copies(struct inlines *inlines, struct scope *unit) {
    struct scope all = {0};
    unit->has_listed_copies = true;
    find_inner(inlines, &all, unit->whole, unit->whole->first_entry, DW_TAG_subprogram, false);
    vector_each (range, &all.inner) {
        const struct symbol *symbol = symbol_table_find(inlines->symbols, range->start);
        if (!symbol || symbol->start != range->start || symbol->end != range->end ||
            symbol_table_is_shared(inlines->symbols, symbol))
            continue;
        describe_function(range->scope);
        if (range->scope->has_linkage_name)
            continue;
        /* Less a suffix such as ".cold". */
        struct copy copy = {unit, range->scope->declaration,
                            arena_text(&inlines->arena, symbol->name, strcspn(symbol->name, "."))};
        table_intern(&inlines->copies, &copy, offsetof(struct copy, symbol));
    }
    vector_deinit(&all.inner);
}

/* gcc gives no linkage name to a function that other units cannot call. */
static void qualify(struct inlines *inlines, struct scope *unit, struct scope *call) {
    struct copy copy = {unit, call->declaration};
    struct qualified_name name =
        qualified_name(&inlines->names, copy.declaration.unit, copy.declaration.entry);
    call->declaration.unit = NULL;
    call->name = name.text ? name.text : call->name;
    if (name.is_exact)
        return;
    if (!unit->has_listed_copies)
        list_copies(inlines, unit);
    uint32_t found = table_find(&inlines->copies, &copy, offsetof(struct copy, symbol));
    call->has_linkage_name = found != NOT_FOUND;
    call->name = found != NOT_FOUND ? inlines->copies.items[found].symbol : call->name;
}

static const struct line_table *lines_of(struct inlines *inlines, struct scope *unit) {
    struct dwarf_entry root;
    if (unit->lines)
        return unit->lines;
    unit->lines = arena_allocate(&inlines->arena, sizeof *unit->lines);
    vector_push(&inlines->line_tables, unit->lines);
    if (unit_open(unit->unit, &root))
        line_table_read(unit->lines, unit->unit, &root,
                        debug_section(inlines->info, inlines->info->file->elf, "line"),
                        inlines->lowest_code);
    return unit->lines;
}

/*
 * Functions with the same code may be folded into one that has all their names. The one that is
 * described is the one whose calls and lines are shown. A reserved name is a C library's own alias.
 */
static void name_as_described(const struct inlines *inlines, const struct scope *function,
                              uint64_t address, struct source_frame *frame) {
    const char *name = function->name;
    if (name && (*name != '_' || name[1] == 'Z' || name[1] == 'R') &&
        symbol_table_has_alias(inlines->symbols, address, name))
        frame->name = name;
}

void inlines_expand(struct inlines *inlines, uint64_t address, enum detail detail,
                    source_frames *frames) {
    struct scope *unit = scope_at(&inlines->units, address);
    if (!unit)
        return;
    struct scope *scope = function_at(inlines, unit, address);
    const struct line_table *lines = detail == DETAIL_LINES ? lines_of(inlines, unit) : NULL;
    if (scope) {
        read_function(inlines, scope);
        name_as_described(inlines, scope, address, frames->items);
    }
    const struct line_row *row =
        lines ? line_table_find(lines, address, scope ? scope->declaration_line : 0) : NULL;
    for (unsigned depth = 1; scope && depth < DEEPEST_NESTING && (scope = scope_at(scope, address));
         depth++) {
        read_function(inlines, scope);
        if (!scope->name || !*scope->name)
            continue;
        if (lines && (vector_last(frames).file = line_table_file(lines, scope->call_file)))
            vector_last(frames).line = scope->call_line;
        if (unit->has_overloads && !scope->has_linkage_name && scope->declaration.unit)
            qualify(inlines, unit, scope);
        bool is_ambiguous = unit->has_overloads && !scope->has_linkage_name;
        vector_push(frames,
                    (struct source_frame){scope->name, is_ambiguous ? scope->declaration_line : 0});
    }
    if (row) {
        vector_last(frames).file = line_table_file(lines, row->file);
        vector_last(frames).line = row->line;
    }
}

const uint8_t *inlines_digest(struct inlines *inlines, uint64_t address, const char *file) {
    struct scope *unit = scope_at(&inlines->units, address);
    const struct line_table *lines = unit ? lines_of(inlines, unit) : NULL;
    for (size_t i = 0; lines && i < lines->digests.count; i++)
        if (lines->digests.items[i] && line_table_file(lines, i) &&
            !strcmp(line_table_file(lines, i), file))
            return lines->digests.items[i];
    return NULL;
}
