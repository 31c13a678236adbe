#include "reader/simpleperf.h"

#include "base/protobuf.h"
#include "reader/metadata.h"

static struct simpleperf_file *add_file(struct capture_info *info) {
    vector_push(&info->simpleperf_files, (struct simpleperf_file){.path = "",
                                                                  .kind = SIMPLEPERF_KERNEL,
                                                                  .first_offset = UINT64_MAX});
    return &vector_last(&info->simpleperf_files);
}

static void set_kind(struct simpleperf_file *file, uint64_t number) {
    file->kind = number < SIMPLEPERF_MAP ? number : SIMPLEPERF_MAP;
}

static void read_fixed_file(struct capture_info *info, struct cursor *entry) {
    struct simpleperf_file *file = add_file(info);
    const char *path = cursor_text(entry);
    file->path = arena_text(&info->arena, path, strlen(path));
    set_kind(file, cursor_u32(entry));
    file->first_address = cursor_u64(entry);
    for (uint32_t count = cursor_u32(entry); count && !entry->failed; count--) {
        struct simpleperf_symbol symbol = {.start = cursor_u64(entry)};
        symbol.size = cursor_u32(entry);
        symbol.name = cursor_text(entry);
        vector_push(&file->symbols, symbol);
    }
    if (file->kind != SIMPLEPERF_DEX && entry->left >= 8)
        file->first_offset = cursor_u64(entry);
}

static const char *field_text(struct capture_info *info, struct proto_field *field) {
    return copy_field(info, cursor_bytes(&field->part, field->part.left));
}

static struct simpleperf_symbol read_symbol_message(struct capture_info *info,
                                                    struct cursor message) {
    enum { ADDRESS = 1, SIZE, NAME };
    struct simpleperf_symbol symbol = {.name = ""};
    for (struct proto_field field; next_proto_field(&message, &field);) {
        if (field.tag == ADDRESS)
            symbol.start = field.number;
        else if (field.tag == SIZE)
            symbol.size = field.number;
        else if (field.tag == NAME)
            symbol.name = field_text(info, &field);
    }
    return symbol;
}

static void read_file_message(struct capture_info *info, struct cursor *message) {
    enum { PATH = 1, KIND, FIRST_ADDRESS, SYMBOL, ELF_DETAILS = 6, MODULE_DETAILS };
    struct simpleperf_file *file = add_file(info);
    for (struct proto_field field, offset; next_proto_field(message, &field);) {
        if (field.tag == PATH)
            file->path = field_text(info, &field);
        else if (field.tag == KIND)
            set_kind(file, field.number);
        else if (field.tag == FIRST_ADDRESS)
            file->first_address = field.number;
        else if (field.tag == SYMBOL)
            vector_push(&file->symbols, read_symbol_message(info, field.part));
        else if (field.tag == ELF_DETAILS || field.tag == MODULE_DETAILS)
            file->first_offset = next_proto_field(&field.part, &offset) ? offset.number : 0;
    }
}

/* One line for each event: "name,type,config". */
static void read_event_names(struct capture_info *info, const char *text) {
    struct cursor lines = cursor_over((struct bytes){(const uint8_t *)text, strlen(text)}, false);
    for (uint32_t event = 0; lines.left && event < info->events.count; event++) {
        struct bytes line = cursor_line(&lines);
        const uint8_t *comma = line.size ? memchr(line.data, ',', line.size) : NULL;
        if (comma)
            capture_info_name_event(
                info, event,
                copy_field(info, (struct bytes){line.data, (size_t)(comma - line.data)}));
    }
}

bool read_simpleperf_feature(struct capture_info *info, uint64_t feature, struct cursor section) {
    info->from_simpleperf = true;
    while (section.left && feature == FEATURE_SIMPLEPERF_META) {
        const char *key = cursor_text(&section), *value = *key ? cursor_text(&section) : "";
        if (!strcmp(key, "event_type_info"))
            read_event_names(info, value);
    }
    while (section.left) {
        struct cursor entry = cursor_take(&section, cursor_u32(&section));
        if (feature == FEATURE_SIMPLEPERF_FILE)
            read_fixed_file(info, &entry);
        else
            read_file_message(info, &entry);
        if (entry.failed)
            return false;
    }
    return !section.failed;
}

static void read_symbol_record(struct capture_info *info, struct cursor *body) {
    struct simpleperf_symbol symbol = {.start = cursor_u64(body)};
    symbol.size = cursor_u64(body);
    uint64_t number = cursor_u64(body);
    symbol.name = copy_field(info, cursor_bytes(body, body->left));
    /* A file's symbols follow its own record. */
    if (info->simpleperf_files.count && vector_last(&info->simpleperf_files).number == number)
        vector_push(&vector_last(&info->simpleperf_files).symbols, symbol);
}

static void read_added_ids(struct capture_info *info, struct cursor *body) {
    for (struct cursor pairs = cursor_array(body, cursor_u64(body), 16); pairs.left;) {
        uint64_t event = cursor_u64(&pairs), id = cursor_u64(&pairs);
        if (event < info->events.count)
            capture_info_add_id(info, (struct counter_id){id, (uint32_t)event, 0});
    }
}

static void read_joined_record(struct capture_info *info) {
    struct cursor joined = cursor_over(
        (struct bytes){info->split_record.items, info->split_record.count}, info->swapped);
    uint32_t type = cursor_u32(&joined);
    cursor_skip(&joined, 4);
    if (type == RECORD_TYPE_SIMPLEPERF_KALLSYMS || type == RECORD_TYPE_SIMPLEPERF_TRACING_DATA)
        read_simpleperf_record(info, type, joined);
    vector_deinit(&info->split_record);
}

bool read_simpleperf_record(struct capture_info *info, uint32_t type, struct cursor body) {
    info->from_simpleperf = true;
    if (type == RECORD_TYPE_SIMPLEPERF_KALLSYMS) {
        const char *text = copy_field(info, cursor_bytes(&body, cursor_u32(&body)));
        info->embedded_kallsyms = (struct bytes){(const uint8_t *)text, strlen(text)};
    } else if (type == RECORD_TYPE_SIMPLEPERF_DSO) {
        struct simpleperf_file *file = add_file(info);
        set_kind(file, cursor_u64(&body));
        file->number = cursor_u64(&body);
        file->first_address = cursor_u64(&body);
        file->path = copy_field(info, cursor_bytes(&body, body.left));
    } else if (type == RECORD_TYPE_SIMPLEPERF_SYMBOL) {
        read_symbol_record(info, &body);
    } else if (type == RECORD_TYPE_SIMPLEPERF_SPLIT) {
        vector_append(&info->split_record, body.next, body.left);
    } else if (type == RECORD_TYPE_SIMPLEPERF_SPLIT_END) {
        read_joined_record(info);
    } else if (type == RECORD_TYPE_SIMPLEPERF_EVENT_ID) {
        read_added_ids(info, &body);
    } else if (type == RECORD_TYPE_SIMPLEPERF_TRACING_DATA) {
        read_tracing_data(info, cursor_take(&body, cursor_u32(&body)));
    }
    return !body.failed;
}
