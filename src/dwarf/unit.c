#include "dwarf/unit.h"

#include <dwarf.h>

#include "base/sort.h"

struct cursor section_at(const struct dwarf_file *file, enum dwarf_section section,
                         uint64_t offset) {
    struct cursor cursor = cursor_over(file->sections[section], file->swapped);
    cursor_skip(&cursor, offset);
    return cursor;
}

uint64_t take_sized(struct cursor *cursor, unsigned size) {
    if (size == 4 || size == 8)
        return size == 4 ? cursor_u32(cursor) : cursor_u64(cursor);
    bool is_big_endian = cursor->swapped == (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
    uint64_t number = 0;
    for (unsigned i = 0; i < size && i < 8; i++)
        number = is_big_endian ? number << 8 | cursor_u8(cursor)
                               : number | (uint64_t)cursor_u8(cursor) << 8 * i;
    return number;
}

struct cursor take_contribution(struct cursor *cursor, uint8_t *offset_size) {
    uint64_t size = cursor_u32(cursor);
    *offset_size = size == UINT32_MAX ? 8 : 4;
    return cursor_take(cursor, size == UINT32_MAX ? cursor_u64(cursor) : size);
}

void dwarf_file_open(struct dwarf_file *file) {
    size_t size = file->sections[SECTION_INFO].size;
    for (struct cursor rest = section_at(file, SECTION_INFO, 0); rest.left;) {
        struct unit unit = {size - rest.left, .file = file};
        struct cursor body = take_contribution(&rest, &unit.offset_size);
        uint16_t version = cursor_u16(&body);
        uint8_t type = version >= 5 ? cursor_u8(&body) : DW_UT_compile;
        unit.address_size = version >= 5 ? cursor_u8(&body) : 0;
        unit.abbreviation_offset = take_sized(&body, unit.offset_size);
        unit.address_size = version >= 5 ? unit.address_size : cursor_u8(&body);
        if (type == DW_UT_skeleton || type == DW_UT_split_compile)
            unit.split_id = cursor_u64(&body);
        unit.version = (uint8_t)version;
        unit.has_code = type != DW_UT_partial;
        unit.end = size - rest.left;
        unit.first_entry = unit.end - body.left;
        if (!body.failed && version >= 2 && version <= 5 && type != DW_UT_type &&
            type != DW_UT_split_type && (unit.address_size == 4 || unit.address_size == 8))
            vector_push(&file->units, unit);
    }
}

void dwarf_file_close(struct dwarf_file *file) {
    vector_each (unit, &file->units)
        unit_close(unit);
    vector_deinit(&file->units);
}

/* In bytes; 0 for the forms that have none, or no fixed one. */
static unsigned size_of_form(const struct unit *unit, uint64_t form) {
    static const uint8_t sizes[] = {
        [DW_FORM_data1] = 1,  [DW_FORM_ref1] = 1,     [DW_FORM_flag] = 1,    [DW_FORM_strx1] = 1,
        [DW_FORM_addrx1] = 1, [DW_FORM_block1] = 1,   [DW_FORM_data2] = 2,   [DW_FORM_ref2] = 2,
        [DW_FORM_strx2] = 2,  [DW_FORM_addrx2] = 2,   [DW_FORM_block2] = 2,  [DW_FORM_strx3] = 3,
        [DW_FORM_addrx3] = 3, [DW_FORM_data4] = 4,    [DW_FORM_ref4] = 4,    [DW_FORM_ref_sup4] = 4,
        [DW_FORM_strx4] = 4,  [DW_FORM_addrx4] = 4,   [DW_FORM_block4] = 4,  [DW_FORM_data8] = 8,
        [DW_FORM_ref8] = 8,   [DW_FORM_ref_sig8] = 8, [DW_FORM_ref_sup8] = 8};
    switch (form) {
    case DW_FORM_addr:
        return unit->address_size;
    case DW_FORM_ref_addr:
        return unit->version == 2 ? unit->address_size : unit->offset_size;
    case DW_FORM_strp:
    case DW_FORM_line_strp:
    case DW_FORM_strp_sup:
    case DW_FORM_sec_offset:
    case DW_FORM_GNU_ref_alt:
    case DW_FORM_GNU_strp_alt:
        return unit->offset_size;
    default:
        return form < sizeof sizes ? sizes[form] : 0;
    }
}

/* Its number is the size of what follows. */
static bool is_block(uint64_t form) {
    return form == DW_FORM_exprloc || form == DW_FORM_block || form == DW_FORM_block1 ||
           form == DW_FORM_block2 || form == DW_FORM_block4;
}

struct dwarf_value take_value(const struct unit *unit, struct cursor *cursor, uint64_t form) {
    form = form == DW_FORM_indirect ? cursor_varint(cursor) : form;
    struct dwarf_value value = {.form = (uint16_t)form};
    unsigned size = size_of_form(unit, form);
    if (size)
        value.number = take_sized(cursor, size);
    else if (form == DW_FORM_string)
        value.text = cursor_text(cursor);
    else if (form == DW_FORM_data16)
        cursor_skip(cursor, 16);
    else if (form == DW_FORM_sdata)
        value.number = (uint64_t)cursor_signed_varint(cursor);
    else if (form != DW_FORM_flag_present && form != DW_FORM_implicit_const)
        value.number = cursor_varint(cursor);
    if (is_block(form))
        cursor_skip(cursor, value.number);
    return value;
}

/* One more than the attribute that a name is kept as; else 0. */
static unsigned attribute_named(uint64_t name) {
    static const uint8_t standard[] = {[DW_AT_name] = 1 + AT_NAME,
                                       [DW_AT_linkage_name] = 1 + AT_LINKAGE_NAME,
                                       [DW_AT_abstract_origin] = 1 + AT_ORIGIN,
                                       [DW_AT_specification] = 1 + AT_ORIGIN,
                                       [DW_AT_sibling] = 1 + AT_SIBLING,
                                       [DW_AT_low_pc] = 1 + AT_LOW,
                                       [DW_AT_high_pc] = 1 + AT_HIGH,
                                       [DW_AT_ranges] = 1 + AT_RANGES,
                                       [DW_AT_call_file] = 1 + AT_CALL_FILE,
                                       [DW_AT_call_line] = 1 + AT_CALL_LINE,
                                       [DW_AT_decl_line] = 1 + AT_DECLARATION_LINE,
                                       [DW_AT_external] = 1 + AT_EXTERNAL,
                                       [DW_AT_language] = 1 + AT_LANGUAGE,
                                       [DW_AT_stmt_list] = 1 + AT_LINE_TABLE,
                                       [DW_AT_comp_dir] = 1 + AT_FOLDER,
                                       [DW_AT_dwo_name] = 1 + AT_SPLIT_FILE,
                                       [DW_AT_addr_base] = 1 + AT_ADDRESS_BASE,
                                       [DW_AT_str_offsets_base] = 1 + AT_STRING_BASE,
                                       [DW_AT_rnglists_base] = 1 + AT_RANGE_BASE};
    static const uint8_t of_gnu[] = {1 + AT_SPLIT_FILE, 1 + AT_SPLIT_ID, 1 + AT_RANGE_BASE,
                                     1 + AT_ADDRESS_BASE};
    return name < sizeof standard                      ? standard[name]
           : name - DW_AT_GNU_dwo_name < sizeof of_gnu ? of_gnu[name - DW_AT_GNU_dwo_name]
           : name == DW_AT_MIPS_linkage_name           ? 1 + AT_LINKAGE_NAME
                                                       : 0;
}

/* An attribute to read, after passing over those before it that have a fixed size and no use. */
struct entry_field {
    int64_t constant;
    uint32_t passed;
    uint16_t form;
    uint8_t place, size;
};

struct entry_layout {
    uint64_t tag;
    bool has_children;
    uint32_t present, passed_last;
    VECTOR(struct entry_field) fields;
};

static struct entry_layout *read_layout(const struct unit *unit, struct cursor body) {
    struct entry_layout *layout = allocate(1, sizeof *layout);
    layout->tag = cursor_varint(&body);
    layout->has_children = cursor_u8(&body);
    for (uint64_t name; (name = cursor_varint(&body));) {
        uint16_t form = (uint16_t)cursor_varint(&body);
        unsigned kept = attribute_named(name), size = is_block(form) ? 0 : size_of_form(unit, form);
        struct entry_field field = {
            form == DW_FORM_implicit_const ? cursor_signed_varint(&body) : 0, layout->passed_last,
            form, kept ? kept - 1 : DWARF_ATTRIBUTES, size};
        bool is_passed =
            !kept && (size || form == DW_FORM_implicit_const || form == DW_FORM_flag_present);
        layout->passed_last = is_passed ? layout->passed_last + size : 0;
        layout->present |= 1U << field.place;
        if (!is_passed)
            vector_push(&layout->fields, field);
    }
    return layout;
}

/* NULL if the unit has no such abbreviation. */
static const struct entry_layout *layout_of(const struct unit *unit, uint64_t code) {
    struct abbreviation *all = unit->abbreviations.items;
    size_t after = code <= unit->abbreviations.count && all[code - 1].code == code
                       ? code
                       : vector_count_up_to(&unit->abbreviations, code);
    if (!after || all[after - 1].code != code)
        return NULL;
    if (!all[after - 1].layout)
        all[after - 1].layout = read_layout(unit, all[after - 1].body);
    return all[after - 1].layout;
}

bool read_dwarf_entry(const struct unit *unit, uint64_t offset, struct dwarf_entry *entry) {
    struct cursor cursor =
        cursor_at(section_at(unit->file, SECTION_INFO, 0), offset, unit->end - offset);
    uint64_t code = cursor_varint(&cursor);
    entry->tag = entry->present = entry->has_children = 0;
    if (code) {
        const struct entry_layout *layout = layout_of(unit, code);
        if (!layout)
            return false;
        entry->tag = layout->tag;
        entry->has_children = layout->has_children;
        entry->present = layout->present;
        vector_each (field, &layout->fields) {
            cursor_skip(&cursor, field->passed);
            struct dwarf_value *value = &entry->values[field->place];
            if (field->size == 4)
                *value = (struct dwarf_value){cursor_u32(&cursor), .form = field->form};
            else if (field->form == DW_FORM_implicit_const)
                *value = (struct dwarf_value){(uint64_t)field->constant, .form = field->form};
            else
                *value = take_value(unit, &cursor, field->form);
        }
        cursor_skip(&cursor, layout->passed_last);
    }
    entry->offset = offset;
    entry->next = unit->end - cursor.left;
    return !cursor.failed && offset >= unit->first_entry;
}

bool walk_on(struct entry_walk *walk, const struct unit *unit, struct dwarf_entry *entry) {
    /* How deep the walk is in an entry that it passes over. */
    uint64_t passed = entry->has_children && !walk->enters;
    walk->depth -= passed;
    while (walk->depth) {
        struct dwarf_value sibling = entry_value(entry, AT_SIBLING);
        bool jumps = passed && entry->has_children && sibling.form != DW_FORM_ref_addr &&
                     sibling.number >= entry->next - unit->offset &&
                     sibling.number < unit->end - unit->offset;
        passed -= jumps;
        if (!read_dwarf_entry(unit, jumps ? unit->offset + sibling.number : entry->next, entry))
            return false;
        bool is_wanted = entry->tag && !passed;
        *(passed ? &passed : &walk->depth) += entry->tag ? entry->has_children : -1;
        if (is_wanted)
            return true;
    }
    return false;
}

static void read_abbreviations(struct unit *unit) {
    struct cursor rest = section_at(unit->file, SECTION_ABBREVIATIONS, unit->abbreviation_offset);
    for (uint64_t code; (code = cursor_varint(&rest));) {
        vector_push(&unit->abbreviations, (struct abbreviation){code, rest});
        cursor_varint(&rest);
        cursor_u8(&rest);
        for (uint64_t name = 1; name;) {
            name = cursor_varint(&rest);
            if (cursor_varint(&rest) == DW_FORM_implicit_const)
                cursor_signed_varint(&rest);
        }
    }
    vector_sort_by_key(&unit->abbreviations);
}

bool unit_open(struct unit *unit, struct dwarf_entry *root) {
    const struct unit *skeleton = unit->skeleton;
    if (!unit->is_open)
        read_abbreviations(unit);
    unit->is_open = true;
    if (!read_dwarf_entry(unit, unit->first_entry, root))
        return false;
    unit->split_id |= entry_value(root, AT_SPLIT_ID).number;
    if (skeleton) { /* its own tables start after their headers */
        unsigned length_size = unit->offset_size == 8 ? 12 : 4;
        unit->address_base = skeleton->address_base;
        unit->base_address = skeleton->base_address;
        unit->string_base = unit->version >= 5 ? length_size + 4 : 0;
        unit->range_base = unit->version >= 5 ? length_size + 8 : skeleton->range_base;
    } else {
        unit->address_base = entry_value(root, AT_ADDRESS_BASE).number;
        unit->string_base = entry_value(root, AT_STRING_BASE).number;
        unit->range_base = entry_value(root, AT_RANGE_BASE).number;
        unit->base_address = value_address(unit, entry_value(root, AT_LOW));
    }
    return true;
}

void unit_close(struct unit *unit) {
    vector_each (abbreviation, &unit->abbreviations) {
        if (abbreviation->layout)
            vector_deinit(&abbreviation->layout->fields);
        free(abbreviation->layout);
    }
    vector_deinit(&unit->abbreviations);
    unit->is_open = false;
}

struct unit *follow_reference(struct unit *unit, struct dwarf_value value,
                              struct dwarf_entry *entry) {
    struct dwarf_file *file = unit->file;
    if (value.form >= DW_FORM_ref1 && value.form <= DW_FORM_ref_udata)
        return read_dwarf_entry(unit, unit->offset + value.number, entry) ? unit : NULL;
    if (value.form == DW_FORM_GNU_ref_alt || value.form == DW_FORM_ref_sup4 ||
        value.form == DW_FORM_ref_sup8)
        file = file->shared;
    else if (value.form != DW_FORM_ref_addr)
        return NULL;
    size_t after = file ? vector_count_up_to(&file->units, value.number) : 0;
    if (!after)
        return NULL;
    struct unit *other = &file->units.items[after - 1];
    if (!other->is_open && file == unit->file)
        other->skeleton = unit->skeleton;
    return (other->is_open || unit_open(other, entry)) &&
                   read_dwarf_entry(other, value.number, entry)
               ? other
               : NULL;
}

static const char *text_in(const struct dwarf_file *file, enum dwarf_section section,
                           uint64_t offset) {
    struct cursor cursor = file ? section_at(file, section, offset) : (struct cursor){0};
    const char *text = cursor_text(&cursor);
    return cursor.failed ? NULL : text;
}

const char *value_text(const struct unit *unit, struct dwarf_value value) {
    if (value.form == DW_FORM_strp || value.form == DW_FORM_line_strp)
        return text_in(unit->file,
                       value.form == DW_FORM_strp ? SECTION_STRINGS : SECTION_LINE_STRINGS,
                       value.number);
    if (value.form == DW_FORM_GNU_strp_alt || value.form == DW_FORM_strp_sup)
        return text_in(unit->file->shared, SECTION_STRINGS, value.number);
    if (value.form != DW_FORM_strx && value.form != DW_FORM_GNU_str_index &&
        (value.form < DW_FORM_strx1 || value.form > DW_FORM_strx4))
        return value.text;
    struct cursor place = section_at(unit->file, SECTION_STRING_OFFSETS,
                                     unit->string_base + value.number * unit->offset_size);
    uint64_t offset = take_sized(&place, unit->offset_size);
    return place.failed ? NULL : text_in(unit->file, SECTION_STRINGS, offset);
}

uint64_t value_address(const struct unit *unit, struct dwarf_value value) {
    if (!value.form || value.form == DW_FORM_addr)
        return value.number;
    struct cursor place =
        section_at((unit->skeleton ? unit->skeleton : unit)->file, SECTION_ADDRESSES,
                   unit->address_base + value.number * unit->address_size);
    return take_sized(&place, unit->address_size);
}
