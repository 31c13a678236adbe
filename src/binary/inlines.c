#include "binary/inlines.h"

#include <dwarf.h>
#include <unistd.h>

#include "base/sort.h"

enum { DEEPEST_NESTING = 512 };

struct range {
    uint64_t start, end;
    struct scope *scope;
};

/*
 * The file, a unit, a function or an inlined call. `inner` is filled when an address first
 * falls in the scope, so a look-up reads only the entries on its own path.
 */
struct scope {
    Dwarf_Die die;
    VECTOR(struct range) inner;
    enum { UNREAD, READ, READ_TO_THE_BOTTOM } state;
    const char *name;
};

struct inlines {
    struct scope units;
    VECTOR(struct scope *) all;
    struct arena arena;
    const char *path;
    struct notes *notes;
};

static void add_scope(struct inlines *inlines, struct scope *outer, Dwarf_Die *die) {
    struct scope *scope = NULL;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
        if (!start || end <= start) /* code that the linker dropped is left at 0 or -1 */
            continue;
        if (!scope) {
            scope = arena_allocate(&inlines->arena, sizeof *scope);
            scope->die = *die;
        }
        vector_push(&outer->inner, (struct range){start, end, scope});
    }
}

static struct scope *scope_at(const struct scope *outer, uint64_t address) {
    enum { MOST_OVERLAPPING = 8 };
    size_t after = vector_count_up_to(&outer->inner, address);
    for (size_t back = 1; back <= after && back <= MOST_OVERLAPPING; back++)
        if (address < outer->inner.items[after - back].end)
            return outer->inner.items[after - back].scope;
    return NULL;
}

struct inlines *inlines_open(Dwarf *dwarf, const char *path, struct notes *notes) {
    struct inlines *inlines = allocate(1, sizeof *inlines);
    *inlines = (struct inlines){.path = path, .notes = notes};
    Dwarf_Die die;
    uint8_t type;
    for (Dwarf_CU *unit = NULL; !dwarf_get_units(dwarf, unit, &unit, NULL, &type, &die, NULL);)
        if (type == DW_UT_compile || type == DW_UT_skeleton)
            add_scope(inlines, &inlines->units, &die);
    vector_sort_by_key(&inlines->units.inner);
    return inlines;
}

void inlines_close(struct inlines *inlines) {
    if (!inlines)
        return;
    vector_each (scope, &inlines->all)
        vector_deinit(&(*scope)->inner);
    vector_deinit(&inlines->all);
    vector_deinit(&inlines->units.inner);
    arena_deinit(&inlines->arena);
    free(inlines);
}

struct hunt {
    struct inlines *inlines;
    struct scope *scope;
    int tag;
    bool everywhere; /* also within functions and types, where lambdas and methods can be */
};

static void collect(const struct hunt *hunt, Dwarf_Die *parent, unsigned depth) {
    Dwarf_Die die;
    if (depth > DEEPEST_NESTING || dwarf_child(parent, &die))
        return;
    do {
        int tag = dwarf_tag(&die);
        if (tag == hunt->tag)
            add_scope(hunt->inlines, hunt->scope, &die);
        if (hunt->everywhere || tag == DW_TAG_namespace || tag == DW_TAG_module ||
            tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block)
            collect(hunt, &die, depth + 1);
    } while (!dwarf_siblingof(&die, &die));
}

static void read_scope(struct hunt hunt, Dwarf_Die *die) {
    if (hunt.scope->state == UNREAD)
        vector_push(&hunt.inlines->all, hunt.scope);
    hunt.scope->state = hunt.everywhere ? READ_TO_THE_BOTTOM : READ;
    hunt.scope->inner.count = 0;
    collect(&hunt, die, 0);
    vector_sort_by_key(&hunt.scope->inner);
}

static void note_missing_split_unit(const struct inlines *inlines) {
    char *package = format_text("%s.dwp", inlines->path);
    if (!access(package, F_OK))
        note(inlines->notes,
             "%s: .dwp packages cannot be read, so inline frames are missing; "
             "keep the .dwo files",
             package);
    else
        note(inlines->notes, "%s: .dwo files are missing, and with them inline frames",
             inlines->path);
    free(package);
}

static struct scope *function_at(struct inlines *inlines, struct scope *unit, uint64_t address) {
    struct scope *function = scope_at(unit, address);
    while (!function && unit->state != READ_TO_THE_BOTTOM) {
        Dwarf_Die whole = unit->die, split;
        uint8_t type;
        if (!dwarf_cu_info(whole.cu, NULL, &type, NULL, &split, NULL, NULL, NULL) &&
            type == DW_UT_skeleton) {
            if (split.cu)
                whole = split;
            else
                note_missing_split_unit(inlines);
        }
        read_scope((struct hunt){inlines, unit, DW_TAG_subprogram, unit->state == READ}, &whole);
        function = scope_at(unit, address);
    }
    return function;
}

static const char *name_of(struct scope *call) {
    static const unsigned attributes[] = {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name};
    Dwarf_Attribute attribute;
    for (size_t i = 0; !call->name && i < COUNT_OF(attributes); i++)
        call->name = dwarf_formstring(dwarf_attr_integrate(&call->die, attributes[i], &attribute));
    return call->name;
}

static void place_at_call(struct source_frame *caller, struct scope *unit, Dwarf_Die *call) {
    Dwarf_Attribute attribute;
    Dwarf_Word file, line;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attribute), &file) ||
        dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attribute), &line) ||
        dwarf_getsrcfiles(&unit->die, &files, NULL))
        return;
    caller->file = dwarf_filesrc(files, file, NULL, NULL);
    caller->line = (uint32_t)line;
}

static void place_at_address(struct source_frame *frame, struct scope *unit, uint64_t address) {
    Dwarf_Line *row = dwarf_getsrc_die(&unit->die, address);
    int line;
    if (!row || dwarf_lineno(row, &line))
        return;
    frame->file = dwarf_linesrc(row, NULL, NULL);
    frame->line = (uint32_t)line;
}

void inlines_expand(struct inlines *inlines, uint64_t address, enum detail detail,
                    source_frames *frames) {
    struct scope *unit = scope_at(&inlines->units, address);
    if (!unit)
        return;
    struct scope *scope = function_at(inlines, unit, address);
    while (scope && frames->count < DEEPEST_NESTING) {
        if (scope->state == UNREAD)
            read_scope((struct hunt){inlines, scope, DW_TAG_inlined_subroutine, false},
                       &scope->die);
        scope = scope_at(scope, address);
        if (!scope || !name_of(scope))
            continue;
        if (detail == DETAIL_LINES)
            place_at_call(&vector_last(frames), unit, &scope->die);
        vector_push(frames, (struct source_frame){.name = scope->name});
    }
    if (detail == DETAIL_LINES)
        place_at_address(&vector_last(frames), unit, address);
}
