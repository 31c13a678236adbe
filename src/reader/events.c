/* Events' attributes, their ids, and the names of tracepoints. */
#include <stdio.h>

#include "reader/metadata.h"

const char *copy_field(struct capture_info *info, struct bytes field) {
    return arena_text(&info->arena, field.data,
                      field.size ? strnlen((const char *)field.data, field.size) : 0);
}

static void reverse_bytes(uint8_t *bytes, size_t count) {
    for (size_t i = 0; i < count / 2; i++) {
        uint8_t kept = bytes[i];
        bytes[i] = bytes[count - 1 - i];
        bytes[count - 1 - i] = kept;
    }
}

static void swap_attr(struct perf_event_attr *attr) {
    /* The width of each field; 0 stands for the word of one-bit flags. */
    static const uint8_t widths[] = {4, 4, 8, 8, 8, 8, 0, 4, 4, 8, 8,
                                     8, 8, 4, 4, 8, 4, 2, 2, 4, 4, 8};
    uint8_t *field = (uint8_t *)attr;
    for (size_t i = 0; i < sizeof widths; i++) {
        reverse_bytes(field, widths[i]);
        field += widths[i];
        for (int byte = 0; !widths[i] && byte < 8; byte++, field++) {
            unsigned mirrored = 0;
            for (int bit = 0; bit < 8; bit++)
                mirrored |= (*field >> bit & 1U) << (7 - bit);
            *field = (uint8_t)mirrored;
        }
    }
    attr->precise_ip = attr->precise_ip >> 1 | (attr->precise_ip & 1) << 1;
}

uint32_t read_event(struct capture_info *info, struct cursor *cursor) {
    struct cursor size_field = cursor_at(*cursor, offsetof(struct perf_event_attr, size), 4);
    uint32_t size = cursor_u32(&size_field);
    struct bytes raw = cursor_bytes(cursor, size ? size : PERF_ATTR_SIZE_VER0);
    if (raw.size < PERF_ATTR_SIZE_VER0 || info->events.count >= MAX_EVENTS)
        return NOT_FOUND;
    struct perf_event_attr attr = {0};
    memcpy(&attr, raw.data, raw.size < sizeof attr ? raw.size : sizeof attr);
    if (info->swapped)
        swap_attr(&attr);
    uint32_t event = capture_info_add_event(info, &attr);
    info->events.items[event].raw_attr =
        (struct bytes){(uint8_t *)arena_text(&info->arena, raw.data, raw.size), raw.size};
    return event;
}

void read_event_ids(struct capture_info *info, uint32_t event, struct cursor ids) {
    for (uint32_t place = 0; ids.left >= 8; place++)
        capture_info_add_id(info, (struct counter_id){cursor_u64(&ids), event, place});
}

static void name_by_config(struct capture_info *info, uint64_t config, const char *name) {
    for (uint32_t place = 0; place < info->events.count; place++) {
        const struct capture_event *event = &info->events.items[place];
        if (!event->name_is_stored && event->attr.type == PERF_TYPE_TRACEPOINT &&
            event->attr.config == config)
            capture_info_name_event(info, place, name);
    }
}

void read_event_type(struct capture_info *info, struct cursor entry) {
    uint64_t config = cursor_u64(&entry);
    name_by_config(info, config, copy_field(info, cursor_bytes(&entry, entry.left)));
}

static void read_tracepoint_formats(struct capture_info *info, struct cursor *data,
                                    const char *system) {
    for (uint32_t count = cursor_u32(data); count && !data->failed; count--) {
        struct bytes format = cursor_bytes(data, cursor_u64(data));
        char start[512], name[256];
        snprintf(start, sizeof start, "%.*s", format.size < 511 ? (int)format.size : 511,
                 format.size ? (const char *)format.data : "");
        const char *id = strstr(start, "\nID: ");
        if (!id || sscanf(start, "name: %255s", name) != 1)
            continue;
        char *full_name = format_text("%s:%s", system, name);
        struct tracepoint_format kept = {strtoull(id + strlen("\nID: "), NULL, 10), system,
                                         copy_field(info, format)};
        table_intern(&info->tracepoints, &kept, sizeof kept.id);
        name_by_config(info, kept.id, full_name);
        free(full_name);
    }
}

bool read_tracing_data(struct capture_info *info, struct cursor data) {
    cursor_text(&data);    /* magic and version */
    cursor_skip(&data, 1); /* byte order */
    info->size_of_long = cursor_u8(&data);
    cursor_skip(&data, 4); /* page size */
    for (int header = 0; header < 2; header++) {
        cursor_text(&data);
        cursor_skip(&data, cursor_u64(&data));
    }
    read_tracepoint_formats(info, &data, "ftrace");
    for (uint32_t systems = cursor_u32(&data); systems && !data.failed; systems--)
        read_tracepoint_formats(info, &data, copy_field(info, cursor_until(&data, 0)));
    return !data.failed;
}
