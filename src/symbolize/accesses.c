#include "symbolize/accesses.h"

#include "model/roles.h"
#include <stdio.h>

static uint16_t node_of(struct accesses *accesses, int32_t cpu) {
    size_t known = accesses->nodes.count;
    struct cpu_node key = {.cpu = cpu}, *item = table_get(&accesses->nodes, &key, sizeof cpu);
    for (size_t i = 0;
         known < accesses->nodes.count && i < accesses->registry->sources.info->nodes.count; i++) {
        range_list cpus = {0};
        if (parse_ranges(accesses->registry->sources.info->nodes.items[i].cpus, &cpus) &&
            cpus.count && ranges_have(&cpus, (uint64_t)cpu))
            item->node = accesses->registry->sources.info->nodes.items[i].number;
        vector_deinit(&cpus);
    }
    return (uint16_t)item->node;
}

static struct source_frame source_of(struct registry *registry,
                                     const struct memory_sample *memory) {
    uint64_t address = memory->code_address;
    const struct mapping *code = address_space_find(memory->space, address),
                         *image = memory->kernel_image;
    source_frames *frames = &registry->frames;
    if (!code && address >= image->start && address < image->end)
        code = image;
    frames->count = 0;
    if (code)
        mapped_object_frames(code->mapped, &registry->sources, mapping_offset(code, address),
                             memory->sample->time, DETAIL_LINES, frames);
    /* The line of an atomic operation's header would say nothing of the program. */
    while (frames->count > 1 && vector_last(frames).file &&
           is_standard_file(vector_last(frames).file))
        frames->count--;
    return frames->count ? vector_last(frames) : (struct source_frame){0};
}

/* An access keeps its line whatever the profile's detail, so that archives give the same tables. */
static struct source_line line_of(struct accesses *accesses, const struct memory_sample *memory) {
    size_t known = accesses->lines.count;
    struct source_line key = {.location = memory->sample->stack[0]};
    struct source_line *line = table_get(&accesses->lines, &key, sizeof key.location);
    if (known < accesses->lines.count) {
        struct source_frame frame = source_of(accesses->registry, memory);
        line->file = intern(&accesses->profile->locations.strings, frame.file);
        line->line = frame.line;
    }
    return *line;
}

static void place_in_memory(struct accesses *accesses, const struct address_space *space,
                            int32_t pid, struct access *access) {
    struct interner *strings = &accesses->profile->locations.strings;
    const struct mapping *mapping = address_space_find(space, access->address);
    if (access->address >> 63) {
        access->region = intern(strings, "[kernel]");
    } else if (mapping && mapping->is_shared) {
        char *name = format_text("%s %s", mapping->mapped->map.path, mapping->mapped->identity);
        access->region = intern(strings, name);
        access->offset = mapping_offset(mapping, access->address);
        free(name);
    } else {
        access->flags |= mapping || access->flags & ACCESS_ESTIMATED ? 0 : ACCESS_UNMAPPED;
        char name[32];
        snprintf(name, sizeof name, "pid %d", pid);
        access->region = intern(strings, name);
        access->variable =
            intern(strings, registry_variable(accesses->registry, space, access->address));
    }
}

uint32_t accesses_take(struct accesses *accesses, const struct memory_sample *memory) {
    const struct sample *sample = memory->sample;
    const struct perf_event_attr *attr =
        &accesses->registry->sources.info->events.items[sample->event].attr;
    bool is_estimate = attr->type == PERF_TYPE_SOFTWARE &&
                       attr->config <= PERF_COUNT_SW_TASK_CLOCK &&
                       attr->sample_type & PERF_SAMPLE_WEIGHT;
    if (!(attr->sample_type & PERF_SAMPLE_DATA_SRC) ||
        (attr->type == PERF_TYPE_SOFTWARE && !is_estimate))
        return 0;
    const struct context *context = &accesses->profile->contexts.items[sample->context];
    int32_t cpu = context_number(context, ATTRIBUTE_CPU);
    struct access access = {.source = memory->data.source,
                            .node = node_of(accesses, cpu),
                            .flags = is_estimate ? ACCESS_ESTIMATED : 0};
    if (!(access.source & (PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE)))
        return profile_add_access(accesses->profile, access);
    struct source_line line = line_of(accesses, memory);
    access.file = line.file;
    access.line = line.line;
    access.address = access.offset = memory->data.address;
    if (is_estimate)
        access.size = (uint8_t)memory->data.weight;
    else
        access.latency =
            memory->data.weight < UINT32_MAX ? (uint32_t)memory->data.weight : UINT32_MAX;
    if (access.address)
        place_in_memory(accesses, memory->space, context_number(context, ATTRIBUTE_PID), &access);
    if (is_estimate)
        contention_observe(&accesses->contention, sample->time, memory->thread, cpu, &access);
    return profile_add_access(accesses->profile, access);
}

void accesses_finish(struct accesses *accesses) {
    contention_mark(&accesses->contention, accesses->profile);
}

void accesses_deinit(struct accesses *accesses) {
    contention_deinit(&accesses->contention);
    table_deinit(&accesses->nodes);
    table_deinit(&accesses->lines);
}
