#include "unwind/frame_table.h"

#include <dwarf.h>

#include "base/sort.h"
#include "unwind/frame_entry.h"

enum { INDEX_ITEM_SIZE = 8, NO_COMMON_ENTRY = -1 };

/* Takes an entry's contents. `*common` gets the place of the entry that it shares, if it has one.
 */
static struct cursor take_entry(const struct frame_table *table, struct cursor *entries,
                                uint64_t *common) {
    uint64_t size = cursor_u32(entries);
    bool is_wide = size == UINT32_MAX;
    size = is_wide ? cursor_u64(entries) : size;
    uint64_t place = table->frames.bytes.size - entries->left;
    struct cursor entry = cursor_take(entries, size);
    uint64_t link = is_wide ? cursor_u64(&entry) : cursor_u32(&entry);
    if (table->is_debug_frame)
        *common = link == (is_wide ? UINT64_MAX : UINT32_MAX) ? (uint64_t)NO_COMMON_ENTRY : link;
    else
        *common = link ? place - link : (uint64_t)NO_COMMON_ENTRY;
    return entry;
}

static struct cursor entry_at(const struct frame_table *table, uint64_t place, uint64_t *common) {
    struct cursor entries = cursor_over(table->frames.bytes, false);
    cursor_skip(&entries, place);
    return take_entry(table, &entries, common);
}

static void take_augmentation(const struct frame_table *table, const char *letters,
                              struct cursor data, struct frame_entry *entry) {
    for (; *letters && strchr("RLPSB", *letters) && !data.failed; letters++) {
        uint8_t encoding = strchr("RLP", *letters) ? cursor_u8(&data) : 0;
        if (*letters == 'R')
            entry->encoding = encoding;
        else if (*letters == 'P')
            take_encoded(&data, encoding, table->frames, table->address_size);
        entry->is_signal_frame |= *letters == 'S';
    }
}

static bool read_common(const struct frame_table *table, uint64_t place,
                        struct frame_entry *entry) {
    uint64_t common;
    struct cursor body = entry_at(table, place, &common);
    uint8_t version = cursor_u8(&body);
    const char *letters = cursor_text(&body);
    cursor_skip(&body, version >= 4 ? 2 : 0); /* the sizes of an address and a segment */
    *entry = (struct frame_entry){.code_factor = cursor_varint(&body),
                                  .has_augmentation = *letters == 'z'};
    entry->data_factor = cursor_signed_varint(&body);
    entry->return_column = version >= 3 ? cursor_varint(&body) : cursor_u8(&body);
    take_augmentation(table, letters + entry->has_augmentation,
                      cursor_take(&body, entry->has_augmentation ? cursor_varint(&body) : 0),
                      entry);
    entry->common_program = body;
    return common == (uint64_t)NO_COMMON_ENTRY && !body.failed;
}

static bool read_entry(const struct frame_table *table, uint64_t place, struct frame_entry *entry) {
    uint64_t common;
    struct cursor body = entry_at(table, place, &common);
    if (body.failed || !read_common(table, common, entry))
        return false;
    entry->start = take_encoded(&body, entry->encoding, table->frames, table->address_size);
    entry->size = take_encoded(&body, entry->encoding & 0x0f, table->frames, table->address_size);
    cursor_skip(&body, entry->has_augmentation ? cursor_varint(&body) : 0);
    entry->program = body;
    return !body.failed;
}

uint64_t frame_table_take_header(struct frame_table *table, struct loaded_bytes header) {
    struct cursor rest = cursor_over(header.bytes, false);
    uint8_t version = cursor_u8(&rest), encodings[3] = {0};
    cursor_copy(&rest, encodings, sizeof encodings);
    if (version != 1 || rest.failed)
        return 0;
    uint64_t frames = take_encoded(&rest, encodings[0], header, table->address_size);
    if (encodings[2] == (DW_EH_PE_datarel | DW_EH_PE_sdata4)) {
        struct cursor index = cursor_array(
            &rest, take_encoded(&rest, encodings[1], header, table->address_size), INDEX_ITEM_SIZE);
        table->index = (struct loaded_bytes){{index.next, index.left}, header.address};
    }
    return frames;
}

void frame_table_seal(struct frame_table *table) {
    struct cursor entries = cursor_over(table->frames.bytes, false);
    while (!table->index.bytes.size && entries.left) {
        uint64_t place = table->frames.bytes.size - entries.left, common;
        struct frame_entry entry;
        if (take_entry(table, &entries, &common).failed && !table->is_debug_frame)
            break; /* an empty entry ends .eh_frame */
        if (read_entry(table, place, &entry) && entry.start && entry.size)
            vector_push(&table->own_index, (struct listed_function){entry.start, place});
    }
    vector_sort_by_key(&table->own_index);
}

void frame_table_deinit(struct frame_table *table) {
    vector_deinit(&table->own_index);
}

static uint64_t indexed_address(const struct frame_table *table, size_t item, size_t field) {
    int32_t distance;
    memcpy(&distance, table->index.bytes.data + item * INDEX_ITEM_SIZE + field * sizeof distance,
           sizeof distance);
    return table->index.address + (uint64_t)distance;
}

/* Of the last function that starts at or before the address; else UINT64_MAX. */
static uint64_t place_for(const struct frame_table *table, uint64_t address) {
    size_t first = 0, count = table->index.bytes.size / INDEX_ITEM_SIZE;
    if (!count) {
        size_t after = vector_count_up_to(&table->own_index, address);
        return after ? table->own_index.items[after - 1].place : UINT64_MAX;
    }
    for (; count > 1; count -= count / 2) {
        for (size_t eighth = 1; eighth < 8; eighth += 2) /* the probes two steps on */
            prefetch(table->index.bytes.data + (first + count * eighth / 8) * INDEX_ITEM_SIZE);
        first += indexed_address(table, first + count / 2, 0) <= address ? count / 2 : 0;
    }
    return indexed_address(table, first, 1) - table->frames.address;
}

static struct function_bounds entry_for(const struct frame_table *table, uint64_t address,
                                        struct frame_entry *entry) {
    return read_entry(table, place_for(table, address), entry) &&
                   address - entry->start < entry->size
               ? (struct function_bounds){entry->start, entry->start + entry->size}
               : (struct function_bounds){0};
}

struct function_bounds frame_table_function(const struct frame_table *table, uint64_t address) {
    struct frame_entry entry;
    return entry_for(table, address, &entry);
}

struct function_bounds frame_table_find(const struct frame_table *table,
                                        const struct architecture *architecture, uint64_t address,
                                        struct unwind_rule *rule) {
    struct frame_entry entry;
    struct function_bounds function = entry_for(table, address, &entry);
    return function.start && frame_entry_rule(&entry, table, architecture, address, rule)
               ? function
               : (struct function_bounds){0};
}
