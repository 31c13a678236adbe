#include "perfdata/capture_info.h"

#include "perfdata/event_names.h"

uint32_t capture_info_add_event(struct capture_info *info, const struct perf_event_attr *attr) {
    uint32_t place = (uint32_t)info->events.count;
    char *name = name_of_attr(attr);
    struct capture_event event = {.attr = *attr,
                                  .layout = sample_layout_of(attr),
                                  .name = arena_text(&info->arena, name, strlen(name)),
                                  .leader = place};
    vector_push(&info->events, event);
    free(name);
    return place;
}

void capture_info_name_event(struct capture_info *info, uint32_t event, const char *name) {
    if (event >= info->events.count || !*name)
        return;
    info->events.items[event].name = arena_text(&info->arena, name, strlen(name));
    info->events.items[event].name_is_stored = true;
}

void capture_info_add_id(struct capture_info *info, struct counter_id id) {
    table_intern(&info->ids, &id, sizeof id.id);
}

void capture_info_deinit(struct capture_info *info) {
    vector_each (file, &info->simpleperf_files)
        vector_deinit(&file->symbols);
    vector_deinit(&info->simpleperf_files);
    vector_deinit(&info->events);
    vector_deinit(&info->nodes);
    vector_deinit(&info->run.labels);
    vector_deinit(&info->split_record);
    table_deinit(&info->tracepoints);
    vector_deinit(&info->build_ids);
    table_deinit(&info->ids);
    arena_deinit(&info->arena);
}

bool event_has_stacks(const struct perf_event_attr *attr) {
    return attr->sample_type & (PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER) ||
           (attr->sample_type & PERF_SAMPLE_BRANCH_STACK &&
            attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK);
}

bool event_borrows_stacks(const struct capture_event *event) {
    return strstr(event->name, "call-graph=ref") && !event_has_stacks(&event->attr);
}
