#include "dwarf/package.h"

/* Counted from 1; 0 if the id is not there. */
static uint32_t row_of(struct cursor ids, struct cursor rows, uint64_t slots, uint64_t id) {
    for (uint64_t slot = id, tries = 0; tries < slots; tries++, slot += id >> 32 | 1) {
        struct cursor found = cursor_at(ids, slot % slots * 8, 8),
                      place = cursor_at(rows, slot % slots * 4, 4);
        uint32_t row = cursor_u32(&place);
        if (!row || cursor_u64(&found) == id)
            return row;
    }
    return 0;
}

bool narrow_to_unit(struct dwarf_file *file, struct bytes index, uint64_t id) {
    enum { INFO = 1, ABBREVIATIONS = 3, STRING_OFFSETS = 6, RANGE_LISTS = 8 };
    struct cursor rest = cursor_over(index, file->swapped);
    bool has_range_lists = cursor_u16(&rest) == 5;
    cursor_skip(&rest, 2);
    uint64_t columns = cursor_u32(&rest), units = cursor_u32(&rest), slots = cursor_u32(&rest);
    struct cursor ids = cursor_array(&rest, slots, 8), rows = cursor_array(&rest, slots, 4);
    struct cursor kinds = cursor_array(&rest, columns, 4),
                  offsets = cursor_array(&rest, units, 4 * columns),
                  sizes = cursor_array(&rest, units, 4 * columns);
    uint64_t row = rest.failed ? 0 : row_of(ids, rows, slots, id);
    cursor_array(&offsets, row - 1, 4 * columns);
    cursor_array(&sizes, row - 1, 4 * columns);
    while (kinds.left) {
        uint32_t kind = cursor_u32(&kinds), offset = cursor_u32(&offsets),
                 size = cursor_u32(&sizes);
        enum dwarf_section section = kind == INFO             ? SECTION_INFO
                                     : kind == ABBREVIATIONS  ? SECTION_ABBREVIATIONS
                                     : kind == STRING_OFFSETS ? SECTION_STRING_OFFSETS
                                     : kind == RANGE_LISTS && has_range_lists ? SECTION_RANGE_LISTS
                                                                              : DWARF_SECTIONS;
        if (section == DWARF_SECTIONS)
            continue;
        struct cursor part = section_at(file, section, offset);
        file->sections[section] = cursor_bytes(&part, size);
    }
    return row && !sizes.failed;
}
