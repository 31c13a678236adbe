#include "repack/sections.h"

#include <limits.h>

static void publish(struct sections_out *sections) {
    for (size_t feature = 0; feature < FEATURE_BITS; feature++)
        if (sections->made[feature].count)
            sections->all[feature] = bytes_of(&sections->made[feature]);
}

static void put_event_descriptions(byte_list *list, const struct stored_event *events,
                                   size_t count) {
    put_u32(list, (uint32_t)count);
    put_u32(list, STORED_ATTR_SIZE);
    for (const struct stored_event *event = events; event < events + count; event++) {
        struct perf_event_attr attr = event->attr;
        attr.size = STORED_ATTR_SIZE;
        put_bytes(list, &attr, STORED_ATTR_SIZE);
        put_u32(list, (uint32_t)event->ids.count);
        put_feature_text(list, event->name);
        put_bytes(list, event->ids.items, 8 * event->ids.count);
    }
}

void sections_out_init(struct sections_out *sections, const struct capture_info *info,
                       const struct stored_event *events, int level) {
    *sections = (struct sections_out){0};
    for (size_t feature = 0; feature < FEATURE_SIMPLEPERF_FILE; feature++)
        if (feature != FEATURE_AUXTRACE && feature != FEATURE_DIRECTORY &&
            feature != FEATURE_COMPRESSED)
            sections->all[feature] = info->features[feature];
    put_event_descriptions(&sections->made[FEATURE_EVENT_DESCRIPTIONS], events, info->events.count);
    if (level)
        put_compression_feature(&sections->made[FEATURE_COMPRESSED], level);
    publish(sections);
}

static void put_build_id(byte_list *list, const char *path, struct build_id id, uint16_t mode) {
    if (!id.size || strlen(path) > PATH_MAX)
        return;
    size_t start = begin_record(list, 0, mode | MISC_BUILD_ID_SIZE);
    put_u32(list, (uint32_t)NO_ID);
    put_bytes(list, id.bytes, sizeof id.bytes);
    put_bytes(list, (uint8_t[4]){id.size}, 4);
    put_padded_text(list, path, 64);
    end_record(list, start);
}

void sections_out_complete(struct sections_out *sections, struct registry *registry,
                           const cut_counts *cuts, uint64_t first_time, uint64_t last_time) {
    const struct capture_info *info = registry->sources.info;
    byte_list *ids = &sections->made[FEATURE_BUILD_ID];
    sections->made[FEATURE_PROFCONV] = registry_embed(registry, cuts);
    vector_each (listed, &info->build_ids)
        put_build_id(ids, listed->path, listed->id, listed->mode);
    vector_each (key, &registry->all) {
        const struct mapped_object *mapped = key->mapped;
        if (mapped->sites.count && !mapped->request.header_build_id.size)
            put_build_id(ids, mapped->map.path,
                         mapped->binary ? binary_build_id(mapped->binary) : mapped->map.build_id,
                         is_kernel_code(mapped->kind) ? PERF_RECORD_MISC_KERNEL
                                                      : PERF_RECORD_MISC_USER);
    }
    if (last_time && !info->last_sample_time) {
        put_u64(&sections->made[FEATURE_SAMPLE_TIME], first_time);
        put_u64(&sections->made[FEATURE_SAMPLE_TIME], last_time);
    }
    publish(sections);
}

void sections_out_add_run(struct sections_out *sections, const struct recorded_run *run) {
    byte_list *list = &sections->made[FEATURE_RUN];
    const uint64_t fields[] = {RUN_SECTION_VERSION, run->flags,        run->status,
                               run->usage.elapsed,  run->usage.user,   run->usage.system,
                               run->usage.cpu_wait, run->usage.asleep, run->usage.peak_memory,
                               run->labels.count};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        put_varint(list, fields[i]);
    vector_each (label, &run->labels)
        put_padded_text(list, *label, 1);
    publish(sections);
}

void sections_out_deinit(struct sections_out *sections) {
    for (size_t feature = 0; feature < FEATURE_BITS; feature++)
        vector_deinit(&sections->made[feature]);
}
