#include "binary/variables.h"

#include <dwarf.h>
#include <inttypes.h>

#include "base/demangle.h"
#include "base/table.h"
#include "base/text.h"

enum { DEEPEST_NESTING = 64 };

struct variable {
    uint64_t address;
    Dwarf_Die die;
};

struct variables {
    TABLE(struct variable) all;
};

static bool static_address(Dwarf_Die *die, uint64_t *address) {
    Dwarf_Attribute location, indexed;
    Dwarf_Op *operations;
    size_t count;
    if (!dwarf_attr(die, DW_AT_location, &location) ||
        dwarf_getlocation(&location, &operations, &count) || count != 1)
        return false;
    *address = operations->number;
    if (operations->atom == DW_OP_addrx || operations->atom == DW_OP_GNU_addr_index)
        return !dwarf_getlocation_attr(&location, operations, &indexed) &&
               !dwarf_formaddr(&indexed, address);
    return operations->atom == DW_OP_addr;
}

static void collect(struct variables *variables, Dwarf_Die *parent, unsigned depth) {
    Dwarf_Die die;
    if (depth > DEEPEST_NESTING || dwarf_child(parent, &die))
        return;
    do {
        int tag = dwarf_tag(&die);
        struct variable variable = {.die = die};
        if (tag == DW_TAG_variable && static_address(&die, &variable.address))
            table_intern(&variables->all, &variable, sizeof variable.address);
        else if (tag == DW_TAG_namespace || tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block)
            collect(variables, &die, depth + 1);
    } while (!dwarf_siblingof(&die, &die));
}

struct variables *variables_open(Dwarf *dwarf) {
    struct variables *variables = allocate(1, sizeof *variables);
    Dwarf_Die die, split;
    uint8_t type;
    for (Dwarf_CU *unit = NULL;
         dwarf && !dwarf_get_units(dwarf, unit, &unit, NULL, &type, &die, &split);)
        if (die.cu)
            collect(variables, type == DW_UT_skeleton && split.cu ? &split : &die, 0);
    return variables;
}

void variables_close(struct variables *variables) {
    if (variables)
        table_deinit(&variables->all);
    free(variables);
}

/* A walk from a variable down to the part that holds an address. */
struct descent {
    char *path;
    Dwarf_Die type;
    uint64_t offset; /* into `type` */
};

static void extend(struct descent *descent, char *longer) {
    free(descent->path);
    descent->path = longer;
}

static bool type_of(Dwarf_Die *die, Dwarf_Die *type, Dwarf_Word *size) {
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type) &&
           !dwarf_peel_type(type, type) && !dwarf_aggregate_size(type, size) && *size;
}

static bool number_of(Dwarf_Die *die, unsigned name, Dwarf_Word *number) {
    Dwarf_Attribute attribute;
    return !dwarf_formudata(dwarf_attr(die, name, &attribute), number);
}

static bool enter_element(struct descent *descent) {
    Dwarf_Die element, dimension;
    Dwarf_Word size, stride, length;
    if (!type_of(&descent->type, &element, &size) ||
        dwarf_aggregate_size(&descent->type, &stride) || dwarf_child(&descent->type, &dimension))
        return false;
    do {
        if (number_of(&dimension, DW_AT_upper_bound, &length))
            length++;
        else if (!number_of(&dimension, DW_AT_count, &length))
            return false;
        if (!length || !(stride /= length))
            return false;
        extend(descent, format_text("%s[%" PRIu64 "]", descent->path, descent->offset / stride));
        descent->offset %= stride;
    } while (!dwarf_siblingof(&dimension, &dimension));
    descent->type = element;
    return true;
}

/* Members such as std::atomic's _M_i are the library's, and would only lengthen the name. */
static bool is_reserved(const char *name) {
    return starts_with(name, "_M_") || starts_with(name, "__");
}

static bool enter_member(struct descent *descent) {
    Dwarf_Die member, type;
    if (dwarf_child(&descent->type, &member))
        return false;
    do {
        Dwarf_Word start = 0, size;
        int tag = dwarf_tag(&member);
        if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
            dwarf_hasattr(&member, DW_AT_declaration))
            continue;
        if (!number_of(&member, DW_AT_data_member_location, &start) &&
            number_of(&member, DW_AT_data_bit_offset, &start))
            start /= 8;
        if (!type_of(&member, &type, &size) || descent->offset - start >= size ||
            (tag == DW_TAG_inheritance && size == 1)) /* an empty base class overlaps a member */
            continue;
        const char *name = tag == DW_TAG_member ? dwarf_diename(&member) : NULL;
        if (name && !is_reserved(name))
            extend(descent, format_text("%s.%s", descent->path, name));
        descent->type = type;
        descent->offset -= start;
        return true;
    } while (!dwarf_siblingof(&member, &member));
    return false;
}

char *variable_path(const struct variables *variables, const struct symbol *symbol,
                    uint64_t address) {
    struct descent descent = {.path = demangle(symbol->name, DEMANGLE_SHORT),
                              .offset = address - symbol->start};
    if (!descent.path) /* a function's static has a number after its name */
        descent.path = format_text("%.*s", (int)strcspn(symbol->name + 1, ".@") + 1, symbol->name);
    uint32_t known = table_find(&variables->all, &symbol->start, sizeof symbol->start);
    Dwarf_Word size;
    bool more =
        known != NOT_FOUND && type_of(&variables->all.items[known].die, &descent.type, &size);
    for (unsigned depth = 0; more && depth < DEEPEST_NESTING; depth++)
        more = dwarf_tag(&descent.type) == DW_TAG_array_type ? enter_element(&descent)
                                                             : enter_member(&descent);
    if (descent.offset)
        extend(&descent, format_text("%s+%#" PRIx64, descent.path, descent.offset));
    return descent.path;
}
