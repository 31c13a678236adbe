#include "aggregate/collect/access_collector.h"

#include <stdio.h>

#include "aggregate/collect/contention.h"
#include "base/ranges.h"

struct source_line {
    location_id location;
    string_id file;
    uint32_t line;
};

struct cpu_node {
    int32_t cpu;
    uint32_t node;
};

struct access_collector {
    struct profile *profile;
    const struct capture_info *info;
    struct symbolizer *symbolizer;
    TABLE(struct cpu_node) nodes;
    TABLE(struct source_line) lines;
    struct contention contention;
};

struct access_collector *access_collector_create(struct profile *profile,
                                                 const struct capture_info *info,
                                                 struct symbolizer *symbolizer) {
    struct access_collector *collector = allocate(1, sizeof *collector);
    *collector =
        (struct access_collector){.profile = profile, .info = info, .symbolizer = symbolizer};
    return collector;
}

static uint16_t node_of(struct access_collector *collector, int32_t cpu) {
    size_t known = collector->nodes.count;
    struct cpu_node key = {.cpu = cpu}, *item = table_get(&collector->nodes, &key, sizeof cpu);
    for (size_t i = 0; known < collector->nodes.count && i < collector->info->nodes.count; i++) {
        range_list cpus = {0};
        if (parse_ranges(collector->info->nodes.items[i].cpus, &cpus) && cpus.count &&
            ranges_have(&cpus, (uint64_t)cpu))
            item->node = collector->info->nodes.items[i].number;
        vector_deinit(&cpus);
    }
    return (uint16_t)item->node;
}

/* An access keeps its line whatever the profile's detail, so that archives give the same tables. */
static struct source_line line_of(struct access_collector *collector, const struct sample *sample) {
    size_t known = collector->lines.count;
    struct source_line key = {.location = sample->frames[0].location};
    struct source_line *line = table_get(&collector->lines, &key, sizeof key.location);
    if (known < collector->lines.count) {
        struct source_frame frame = symbolizer_source_line(collector->symbolizer, sample);
        line->file = intern(&collector->profile->locations.strings, frame.file);
        line->line = frame.line;
    }
    return *line;
}

static void place_in_memory(struct access_collector *collector, const struct sample *sample,
                            struct access *access) {
    struct interner *strings = &collector->profile->locations.strings;
    const struct mapping *mapping =
        address_space_find(symbolizer_space(collector->symbolizer, sample->pid), access->address);
    if (access->address >> 63) {
        access->region = intern(strings, "[kernel]");
    } else if (mapping && mapping->is_shared) {
        char *name = format_text("%s %s", mapping->module->map.path, mapping->module->identity);
        access->region = intern(strings, name);
        access->offset = mapping_offset(mapping, access->address);
        free(name);
    } else {
        access->flags |= mapping || access->flags & ACCESS_ESTIMATED ? 0 : ACCESS_UNMAPPED;
        char name[32];
        snprintf(name, sizeof name, "pid %d", sample->pid);
        access->region = intern(strings, name);
        access->variable = intern(
            strings, symbolizer_variable(collector->symbolizer, sample->pid, access->address));
    }
}

uint32_t collect_access(struct access_collector *collector, const struct sample *sample) {
    const struct perf_event_attr *attr = &collector->info->events.items[sample->event].attr;
    bool is_estimate = attr->type == PERF_TYPE_SOFTWARE &&
                       attr->config <= PERF_COUNT_SW_TASK_CLOCK &&
                       attr->sample_type & PERF_SAMPLE_WEIGHT;
    if (!(attr->sample_type & PERF_SAMPLE_DATA_SRC) ||
        (attr->type == PERF_TYPE_SOFTWARE && !is_estimate))
        return 0;
    struct access access = {.source = sample->data.source,
                            .node = node_of(collector, sample->cpu),
                            .flags = is_estimate ? ACCESS_ESTIMATED : 0};
    if (!(access.source & (PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE)))
        return profile_add_access(collector->profile, access);
    struct source_line line = line_of(collector, sample);
    access.file = line.file;
    access.line = line.line;
    access.address = access.offset = sample->data.address;
    if (is_estimate)
        access.size = (uint8_t)sample->data.weight;
    else
        access.latency =
            sample->data.weight < UINT32_MAX ? (uint32_t)sample->data.weight : UINT32_MAX;
    if (access.address)
        place_in_memory(collector, sample, &access);
    if (is_estimate)
        contention_observe(&collector->contention, sample, &access);
    return profile_add_access(collector->profile, access);
}

void access_collector_finish(struct access_collector *collector) {
    contention_finish(&collector->contention, collector->profile);
    table_deinit(&collector->nodes);
    table_deinit(&collector->lines);
    free(collector);
}
