#include "dwarf/ranges.h"

#include <dwarf.h>

struct range_reader {
    const struct unit *unit;
    address_ranges *ranges;
    uint64_t lowest, highest, base;
    bool is_base_dropped;
};

static void add_range(const struct range_reader *reader, uint64_t start, uint64_t end) {
    if (start >= reader->lowest && start < reader->highest - 1 && end > start)
        vector_push(reader->ranges, (struct address_range){start, end});
}

static void add_from_base(const struct range_reader *reader, uint64_t start, uint64_t end) {
    if (!reader->is_base_dropped)
        add_range(reader, reader->base + start, reader->base + end);
}

static void set_base(struct range_reader *reader, uint64_t base) {
    reader->base = base;
    reader->is_base_dropped = base < reader->lowest || base >= reader->highest - 1;
}

/* Before DWARF 5. A base of 0 is also how a list goes back to plain addresses. */
static void read_pairs(struct range_reader *reader, struct cursor list) {
    for (;;) {
        uint64_t start = take_sized(&list, reader->unit->address_size),
                 end = take_sized(&list, reader->unit->address_size);
        if (!start && !end)
            return;
        if (start != reader->highest)
            add_from_base(reader, start, end);
        else
            set_base(reader, end), reader->is_base_dropped &= end != 0;
    }
}

static uint64_t take_address(const struct unit *unit, struct cursor *list, bool is_index) {
    return value_address(unit, take_value(unit, list, is_index ? DW_FORM_addrx : DW_FORM_addr));
}

static void read_list(struct range_reader *reader, struct cursor list) {
    for (unsigned kind; (kind = cursor_u8(&list)) && kind <= DW_RLE_start_length;) {
        bool is_index = kind <= DW_RLE_startx_length;
        uint64_t first = kind == DW_RLE_offset_pair ? cursor_varint(&list)
                                                    : take_address(reader->unit, &list, is_index);
        if (kind == DW_RLE_base_address || kind == DW_RLE_base_addressx)
            set_base(reader, first);
        else if (kind == DW_RLE_offset_pair)
            add_from_base(reader, first, cursor_varint(&list));
        else if (kind == DW_RLE_start_length || kind == DW_RLE_startx_length)
            add_range(reader, first, first + cursor_varint(&list));
        else
            add_range(reader, first, take_address(reader->unit, &list, is_index));
    }
}

static bool is_address(struct dwarf_value value) {
    return value.form == DW_FORM_addr || value.form == DW_FORM_addrx ||
           value.form == DW_FORM_GNU_addr_index ||
           (value.form >= DW_FORM_addrx1 && value.form <= DW_FORM_addrx4);
}

void ranges_of_entry(const struct unit *unit, const struct dwarf_entry *entry, uint64_t lowest,
                     address_ranges *ranges) {
    struct range_reader reader = {unit, ranges, lowest,
                                  unit->address_size == 4 ? UINT32_MAX : UINT64_MAX,
                                  unit->base_address};
    struct dwarf_value high = entry_value(entry, AT_HIGH), list = entry_value(entry, AT_RANGES);
    ranges->count = 0;
    if (high.form) {
        uint64_t low = value_address(unit, entry_value(entry, AT_LOW));
        add_range(&reader, low, is_address(high) ? value_address(unit, high) : low + high.number);
    } else if (list.form && unit->version < 5) {
        read_pairs(&reader, unit->skeleton ? section_at(unit->skeleton->file, SECTION_RANGES,
                                                        unit->range_base + list.number)
                                           : section_at(unit->file, SECTION_RANGES, list.number));
    } else if (list.form) {
        if (list.form == DW_FORM_rnglistx) {
            struct cursor place = section_at(unit->file, SECTION_RANGE_LISTS,
                                             unit->range_base + list.number * unit->offset_size);
            list.number = unit->range_base + take_sized(&place, unit->offset_size);
        }
        read_list(&reader, section_at(unit->file, SECTION_RANGE_LISTS, list.number));
    }
}
