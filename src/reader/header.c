/* The start of a capture: byte order, events, and where the records and features are. */
#include <inttypes.h>

#include "reader/capture.h"
#include "reader/metadata.h"

enum { EVENT_TYPE_SIZE = 72 };

bool is_capture(struct bytes bytes) {
    return bytes.size >= 8 &&
           (!memcmp(bytes.data, "PERFILE2", 8) || !memcmp(bytes.data, "2ELIFREP", 8) ||
            !memcmp(bytes.data, "PERFFILE", 8));
}

static struct file_section take_section(struct cursor *cursor) {
    uint64_t offset = cursor_u64(cursor);
    return (struct file_section){offset, cursor_u64(cursor)};
}

static struct cursor section_in(struct cursor file, struct file_section section) {
    return cursor_at(file, section.size ? section.offset : 0, section.size);
}

static bool read_events(struct capture_info *info, struct cursor file,
                        const struct file_header *header, struct error *error) {
    struct cursor entries = section_in(file, header->attrs);
    if (entries.failed)
        return fail(error, "its list of events is cut off at offset %zu", file.left);
    if (header->attr_size < PERF_ATTR_SIZE_VER0 + sizeof(struct file_section) ||
        entries.left < header->attr_size)
        return fail(error, "its header lists no valid event");
    if (entries.left / header->attr_size > MAX_EVENTS)
        return fail(error, "it has more than %d events", MAX_EVENTS);
    for (uint64_t id_bytes = 0; entries.left >= header->attr_size;) {
        struct cursor entry = cursor_take(&entries, header->attr_size);
        struct cursor attr = cursor_take(&entry, entry.left - sizeof(struct file_section));
        uint32_t event = read_event(info, &attr);
        struct cursor ids = section_in(file, take_section(&entry));
        if (event == NOT_FOUND || (id_bytes += ids.left) > file.left)
            return fail(error, "event %zu of its header is malformed", info->events.count + 1);
        read_event_ids(info, event, ids);
    }
    return true;
}

/* The bitmap is made of the writer's longs. Every writer sets the host name's bit. */
static void take_feature_bits(struct cursor cursor, uint64_t *features) {
    bool halves_traded = false;
    for (size_t i = 0; i < FEATURE_BITS / 64; i++) {
        uint64_t word = cursor_u64(&cursor);
        if (!i)
            halves_traded = !(word >> FEATURE_HOSTNAME & 1) &&
                            word >> (32 + FEATURE_HOSTNAME) & 1 && cursor.swapped;
        features[i] = halves_traded ? word << 32 | word >> 32 : word;
    }
}

static void read_features(struct capture_info *info, struct cursor file,
                          const struct file_header *header, struct notes *notes,
                          struct error *damage) {
    struct cursor table = file;
    cursor_skip(&table, header->data.offset + header->data.size);
    for (unsigned feature = 0; feature < FEATURE_BITS; feature++) {
        if (!(header->features[feature / 64] >> feature % 64 & 1))
            continue;
        struct cursor section = section_in(file, take_section(&table));
        if (table.failed || section.failed)
            error_set(damage, "the sections after its samples are cut off at offset %zu",
                      file.left);
        else
            read_feature(info, feature, (struct bytes){section.next, section.left}, notes);
    }
}

bool read_header(struct capture_info *info, const struct input *input, struct region *data,
                 struct notes *notes, struct error *damage, struct error *error) {
    struct cursor file = cursor_over(input->bytes, false), cursor = file;
    struct file_header header = {.magic = cursor_u64(&cursor)};
    header.size = cursor_u64(&cursor);
    /* The oldest magic reads the same in both byte orders, but the size does not. */
    info->swapped = file.swapped = cursor.swapped = header.size > __builtin_bswap64(header.size);
    if (info->swapped)
        header.size = __builtin_bswap64(header.size);
    info->pipe_mode = header.size == PIPE_HEADER_SIZE;
    header.data = (struct file_section){PIPE_HEADER_SIZE, file.left - PIPE_HEADER_SIZE};
    if (!info->pipe_mode) {
        header.attr_size = cursor_u64(&cursor);
        header.attrs = take_section(&cursor);
        header.data = take_section(&cursor);
        header.event_types = take_section(&cursor);
        if (header.size >= sizeof header)
            take_feature_bits(cursor_take(&cursor, sizeof header.features), header.features);
        if (cursor.failed)
            return fail(error, "its header is cut off at offset %zu", file.left);
        if (!read_events(info, file, &header, error))
            return false;
        for (struct cursor types = section_in(file, header.event_types); types.left;)
            read_event_type(info, cursor_take(&types, EVENT_TYPE_SIZE));
    }
    if (header.data.offset > file.left)
        return fail(error, "it ends at offset %zu, before its records start", file.left);
    uint64_t room = file.left - header.data.offset;
    if (header.data.size > room)
        error_set(damage, "it is cut off at offset %zu, %" PRIu64 " bytes before its records end",
                  file.left, header.data.size - room);
    else if (!header.data.size && !info->pipe_mode)
        error_set(damage, "its recorder did not finish; it ends at offset %zu", file.left);
    else
        read_features(info, file, &header, notes, damage);
    struct bytes bytes = {file.next + header.data.offset, header.data.size};
    if (!bytes.size || bytes.size > room)
        bytes.size = room;
    *data = (struct region){.bytes = bytes, .offset = header.data.offset, .mapped = input->mapped};
    return true;
}
