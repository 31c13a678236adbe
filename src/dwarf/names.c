#include "dwarf/names.h"

#include <dwarf.h>
#include <stdio.h>

#include "base/sort.h"
#include "base/text.h"

enum { DEEPEST_SCOPE = 64, LONGEST_SCOPE = 16 << 10 };

/* A unit, namespace, type or function. Blocks are passed through, since names do not show them. */
struct holder {
    uint64_t offset, tag;
    const char *name;
    uint32_t line;
    bool is_read;
    VECTOR(struct holder) inner; /* by offset */
    struct qualified_name qualified;
};

struct unit_root {
    struct unit *unit;
    struct holder *holder;
};

static bool is_type(uint64_t tag) {
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

static void read_holder(struct dwarf_names *names, const struct unit *unit, struct holder *holder) {
    struct dwarf_entry entry;
    if (holder->is_read || !read_dwarf_entry(unit, holder->offset, &entry))
        return;
    holder->is_read = true;
    vector_push(&names->all_read, holder);
    for (struct entry_walk walk = walk_within(&entry); walk_on(&walk, unit, &entry);) {
        if (entry.tag == DW_TAG_subprogram || entry.tag == DW_TAG_namespace || is_type(entry.tag))
            vector_push(&holder->inner,
                        (struct holder){entry.offset, entry.tag,
                                        value_text(unit, entry_value(&entry, AT_NAME)),
                                        (uint32_t)entry_value(&entry, AT_DECLARATION_LINE).number});
        walk.enters = entry.tag == DW_TAG_lexical_block;
    }
}

/* The holder at an offset, or NULL. `*outer` gets the one that it is directly within. */
static struct holder *find_holder(struct dwarf_names *names, struct unit *unit, uint64_t offset,
                                  struct holder **outer) {
    struct unit_root *root =
        table_get(&names->roots, &(struct unit_root){unit}, offsetof(struct unit_root, holder));
    if (!root->holder) {
        root->holder = arena_allocate(&names->arena, sizeof *root->holder);
        *root->holder = (struct holder){unit->first_entry};
    }
    struct holder *holder = *outer = root->holder;
    for (unsigned depth = 0; holder && holder->offset != offset; depth++) {
        read_holder(names, unit, *outer = holder);
        size_t after = depth < DEEPEST_SCOPE ? vector_count_up_to(&holder->inner, offset) : 0;
        holder = after ? &holder->inner.items[after - 1] : NULL;
    }
    return holder;
}

static bool is_lambda(struct dwarf_names *names, const struct unit *unit, struct holder *type) {
    if (type->name || !is_type(type->tag))
        return false;
    read_holder(names, unit, type);
    vector_each (member, &type->inner)
        if (member->name && starts_with(member->name, "operator()"))
            return true;
    return false;
}

/* By their order in the source, and not by their lines, which move with every edit. */
static unsigned number_of_lambda(struct dwarf_names *names, const struct unit *unit,
                                 const struct holder *outer, const struct holder *lambda) {
    unsigned number = 1;
    vector_each (other, &outer->inner)
        number += (other->line == lambda->line ? other < lambda : other->line < lambda->line) &&
                  is_lambda(names, unit, other);
    return number;
}

/* A symbol spells out the parameters of lambdas and of outer functions, and types in its own way.
 */
static struct qualified_name name_within(struct dwarf_names *names, const struct unit *unit,
                                         const struct holder *outer, struct qualified_name scope,
                                         struct holder *holder) {
    char lambda[32];
    const char *own = holder->name                      ? holder->name
                      : holder->tag == DW_TAG_namespace ? "(anonymous namespace)"
                      : is_type(holder->tag)            ? "{unnamed type}"
                                                        : NULL;
    if (is_lambda(names, unit, holder)) {
        snprintf(lambda, sizeof lambda, "{lambda#%u}",
                 number_of_lambda(names, unit, outer, holder));
        own = lambda;
    }
    if (!own)
        return (struct qualified_name){0};
    bool has_scope = scope.text && strlen(scope.text) < LONGEST_SCOPE;
    char *text = format_text("%s%s%s", has_scope ? scope.text : "", has_scope ? "::" : "", own);
    struct qualified_name name = {arena_text(&names->arena, text, strlen(text)),
                                  (!scope.text || scope.is_exact) && !strpbrk(own, "<{") &&
                                      outer->tag != DW_TAG_subprogram};
    free(text);
    return name;
}

/* A definition may stand outside the scope of its declaration. */
static struct qualified_name name_at(struct dwarf_names *names, struct unit *unit, uint64_t offset,
                                     unsigned depth) {
    struct dwarf_entry entry;
    struct holder *outer, *holder = find_holder(names, unit, offset, &outer);
    if (!holder || holder == outer || depth > DEEPEST_SCOPE)
        return (struct qualified_name){0};
    if (holder->qualified.text || !read_dwarf_entry(unit, offset, &entry))
        return holder->qualified;
    bool has_c_linkage = outer->tag == DW_TAG_namespace && entry_value(&entry, AT_EXTERNAL).form &&
                         !entry_value(&entry, AT_LINKAGE_NAME).form;
    struct unit *declaring = follow_reference(unit, entry_value(&entry, AT_ORIGIN), &entry);
    if (declaring)
        return holder->qualified = name_at(names, declaring, entry.offset, depth + 1);
    struct qualified_name scope =
        has_c_linkage ? (struct qualified_name){0} : name_at(names, unit, outer->offset, depth + 1);
    return holder->qualified = name_within(names, unit, outer, scope, holder);
}

struct qualified_name qualified_name(struct dwarf_names *names, struct unit *unit,
                                     uint64_t offset) {
    return name_at(names, unit, offset, 0);
}

void dwarf_names_deinit(struct dwarf_names *names) {
    /* Each holder lies in one that was read before it. */
    for (size_t i = names->all_read.count; i; i--)
        vector_deinit(&names->all_read.items[i - 1]->inner);
    vector_deinit(&names->all_read);
    table_deinit(&names->roots);
    arena_deinit(&names->arena);
}
