/* The optional sections of a capture, and the records that stand for them in a pipe. */
#include <inttypes.h>

#include "reader/metadata.h"
#include "reader/simpleperf.h"

static const char *take_string(struct capture_info *info, struct cursor *cursor) {
    return copy_field(info, cursor_bytes(cursor, cursor_u32(cursor)));
}

bool read_build_ids(struct capture_info *info, struct cursor entries) {
    while (entries.left) {
        cursor_skip(&entries, 4);
        uint16_t misc = cursor_u16(&entries);
        struct cursor entry = cursor_take(&entries, cursor_u16(&entries) - 8ULL);
        cursor_skip(&entry, 4);
        struct bytes bytes = cursor_bytes(&entry, sizeof(struct build_id){0}.bytes);
        uint8_t size = cursor_u8(&entry);
        cursor_skip(&entry, 3);
        if (entry.failed)
            return false;
        struct recorded_build_id listed = {
            copy_field(info, cursor_bytes(&entry, entry.left)),
            build_id_of(bytes, misc & MISC_BUILD_ID_SIZE ? size : bytes.size),
            misc & PERF_RECORD_MISC_CPUMODE_MASK};
        vector_push(&info->build_ids, listed);
    }
    return !entries.failed;
}

static uint32_t event_with_id(const struct capture_info *info, uint64_t id) {
    uint32_t known = table_find(&info->ids, &id, sizeof id);
    return known == NOT_FOUND ? NOT_FOUND : info->ids.items[known].event;
}

static void read_event_descriptions(struct capture_info *info, struct cursor *cursor) {
    uint32_t count = cursor_u32(cursor), attr_size = cursor_u32(cursor);
    for (uint32_t place = 0; place < count && !cursor->failed; place++) {
        cursor_skip(cursor, attr_size);
        uint32_t id_count = cursor_u32(cursor);
        const char *name = take_string(info, cursor);
        struct cursor ids = cursor_array(cursor, id_count, 8);
        uint32_t event = ids.left ? event_with_id(info, cursor_u64(&ids)) : NOT_FOUND;
        capture_info_name_event(info, event == NOT_FOUND ? place : event, name);
    }
}

static void read_groups(struct capture_info *info, struct cursor *cursor) {
    for (uint32_t count = cursor_u32(cursor); count && !cursor->failed; count--) {
        const char *name = take_string(info, cursor);
        uint32_t leader = cursor_u32(cursor), members = cursor_u32(cursor);
        for (size_t i = leader; i < info->events.count && i - leader < members; i++) {
            info->events.items[i].leader = leader;
            info->events.items[i].group_name = strcmp(name, "{anon_group}") ? name : "anon group";
        }
    }
}

static void read_command_line(struct capture_info *info, struct cursor *cursor) {
    VECTOR(char) line = {0};
    for (uint32_t count = cursor_u32(cursor); count && !cursor->failed; count--) {
        const char *word = take_string(info, cursor);
        vector_append(&line, " ", line.count != 0);
        vector_append(&line, word, strlen(word));
    }
    info->command_line = arena_text(&info->arena, line.items, line.count);
    vector_deinit(&line);
}

static void read_nodes(struct capture_info *info, struct cursor *cursor) {
    for (uint32_t count = cursor_u32(cursor); count && !cursor->failed; count--) {
        struct numa_node node = {.number = cursor_u32(cursor)};
        cursor_skip(cursor, 16); /* total and free memory */
        node.cpus = take_string(info, cursor);
        vector_push(&info->nodes, node);
    }
}

/* Later versions only add fields at the end. */
static bool read_run(struct capture_info *info, struct cursor cursor) {
    struct recorded_run *run = &info->run;
    uint64_t *usage[] = {&run->usage.elapsed,  &run->usage.user,   &run->usage.system,
                         &run->usage.cpu_wait, &run->usage.asleep, &run->usage.peak_memory};
    cursor_varint(&cursor);
    run->flags = cursor_varint(&cursor) & (RUN_MEASURED | RUN_PARTIAL | RUN_LOST_MAPS |
                                           RUN_MULTIPLEXED | RUN_ESCAPED | RUN_SERVER);
    run->status = (uint32_t)cursor_varint(&cursor);
    for (size_t i = 0; i < COUNT_OF(usage); i++)
        *usage[i] = cursor_varint(&cursor);
    run->labels.count = 0;
    for (uint64_t count = cursor_varint(&cursor); count && !cursor.failed; count--) {
        const char *label = cursor_text(&cursor);
        if (!is_label(label))
            cursor_fail(&cursor);
        vector_push(&run->labels, label);
    }
    return info->has_run = !cursor.failed;
}

static const char **text_field(struct capture_info *info, uint64_t feature) {
    switch (feature) {
    case FEATURE_HOSTNAME:
        return &info->hostname;
    case FEATURE_OS_RELEASE:
        return &info->os_release;
    case FEATURE_VERSION:
        return &info->tool_version;
    case FEATURE_ARCH:
        return &info->arch;
    case FEATURE_CPU_DESCRIPTION:
        return &info->cpu_description;
    case FEATURE_CPU_ID:
        return &info->cpu_id;
    default:
        return NULL;
    }
}

static bool parse_feature(struct capture_info *info, uint64_t feature, struct cursor cursor) {
    const char **text = text_field(info, feature);
    switch (feature) {
    case FEATURE_TRACING_DATA:
        return read_tracing_data(info, cursor);
    case FEATURE_BUILD_ID:
        return read_build_ids(info, cursor);
    case FEATURE_RUN:
        return read_run(info, cursor);
    case FEATURE_CPU_COUNT:
        info->cpus_available = cursor_u32(&cursor);
        info->cpus_online = cursor_u32(&cursor);
        break;
    case FEATURE_TOTAL_MEMORY:
        info->memory_kilobytes = cursor_u64(&cursor);
        break;
    case FEATURE_COMMAND_LINE:
        read_command_line(info, &cursor);
        break;
    case FEATURE_EVENT_DESCRIPTIONS:
        read_event_descriptions(info, &cursor);
        break;
    case FEATURE_NUMA_TOPOLOGY:
        read_nodes(info, &cursor);
        break;
    case FEATURE_GROUPS:
        read_groups(info, &cursor);
        break;
    case FEATURE_SAMPLE_TIME:
        info->first_sample_time = cursor_u64(&cursor);
        info->last_sample_time = cursor_u64(&cursor);
        /* perf stores all ones for an end at which the sample had no time. */
        if (info->last_sample_time == UINT64_MAX ||
            info->first_sample_time > info->last_sample_time)
            info->first_sample_time = info->last_sample_time = 0;
        break;
    case FEATURE_CLOCK_DATA:
        cursor_skip(&cursor, 8); /* version and clock */
        info->began = cursor_u64(&cursor);
        info->began_is_stored = !cursor.failed;
        break;
    case FEATURE_SIMPLEPERF_FILE:
    case FEATURE_SIMPLEPERF_FILE2:
    case FEATURE_SIMPLEPERF_META:
        return read_simpleperf_feature(info, feature, cursor);
    default:
        if (text && !*(*text = take_string(info, &cursor)))
            *text = NULL;
    }
    return !cursor.failed;
}

void read_feature(struct capture_info *info, uint64_t feature, struct bytes section,
                  struct notes *notes) {
    if (feature >= FEATURE_BITS || !section.size)
        return;
    info->features[feature] = section;
    if (!parse_feature(info, feature, cursor_over(section, info->swapped)))
        note(notes, "feature section %" PRIu64 " is malformed; the rest of it was skipped",
             feature);
}

static void read_id_index(struct capture_info *info, struct cursor *body) {
    for (struct cursor entries = cursor_array(body, cursor_u64(body), 32); entries.left;) {
        uint64_t id = cursor_u64(&entries), buffer = cursor_u64(&entries);
        cursor_skip(&entries, 16); /* cpu and tid */
        uint32_t known = table_find(&info->ids, &id, sizeof id);
        if (known != NOT_FOUND)
            info->ids.items[known].buffer = buffer & INT32_MAX;
    }
}

static void read_event_update(struct capture_info *info, struct cursor *body, struct notes *notes) {
    uint64_t kind = cursor_u64(body), id = cursor_u64(body);
    if (kind == UPDATE_NAME)
        capture_info_name_event(info, event_with_id(info, id), cursor_text(body));
    else if (kind == UPDATE_RUN)
        keep_feature(info, FEATURE_RUN, *body, notes);
}

void keep_feature(struct capture_info *info, uint64_t feature, struct cursor body,
                  struct notes *notes) {
    char *copy = arena_text(&info->arena, body.next, body.left);
    read_feature(info, feature, (struct bytes){(uint8_t *)copy, body.left}, notes);
}

bool read_tool_record(struct capture_info *info, struct bytes record, struct notes *notes) {
    struct cursor whole = cursor_over(record, info->swapped), body = whole;
    uint32_t type = cursor_u32(&body);
    cursor_skip(&body, 2);
    uint16_t size = cursor_u16(&body);
    if (type == RECORD_TYPE_ATTR && info->pipe_mode) {
        uint32_t event = read_event(info, &body);
        if (event == NOT_FOUND)
            return false;
        read_event_ids(info, event, body);
    } else if (type == RECORD_TYPE_EVENT_TYPE) {
        read_event_type(info, body);
    } else if (type == RECORD_TYPE_TRACING_DATA) {
        cursor_skip(&body, size == 16 ? 8 : 4);
        keep_feature(info, FEATURE_TRACING_DATA, body, notes);
    } else if (type == RECORD_TYPE_BUILD_ID) {
        return read_build_ids(info, whole);
    } else if (type == RECORD_TYPE_ID_INDEX) {
        read_id_index(info, &body);
    } else if (type == RECORD_TYPE_EVENT_UPDATE) {
        read_event_update(info, &body, notes);
    } else if (type == RECORD_TYPE_FEATURE) {
        uint64_t feature = cursor_u64(&body);
        keep_feature(info, feature, body, notes);
    } else if (type > RECORD_TYPE_SIMPLEPERF) {
        return read_simpleperf_record(info, type, body);
    }
    return !body.failed;
}
