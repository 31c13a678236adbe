#include "formats/perf/repacker.h"

#include <errno.h>

#include "formats/perf/sections.h"

enum { LARGEST_RECORD = 0xfff8 };

struct repacker {
    const struct capture_info *info;
    struct repack_options options;
    struct locations locations;
    struct symbolizer *symbolizer;
    struct container container;
    struct stored_event *events;
    size_t event_count;
    struct sections_out sections;
    cut_counts cuts;
    struct repack_result result;
    uint64_t first_time, last_time;
};

static bool drops_registers(const struct repacker *repacker, uint32_t event) {
    return repacker->events[event].attr.sample_type !=
           repacker->info->events.items[event].attr.sample_type;
}

static struct perf_event_attr stored_attr(const struct repacker *repacker, uint32_t event) {
    struct perf_event_attr attr = repacker->info->events.items[event].attr;
    const bool *keeps = repacker->options.keeps_stack_copy;
    bool unwinds = can_unwind(repacker->info, &attr);
    if ((keeps && keeps[event]) ||
        !(unwinds || (keeps && attr.sample_type & PERF_SAMPLE_REGS_USER)))
        return attr;
    attr.sample_type &= ~(uint64_t)(PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER);
    attr.sample_regs_user = attr.sample_stack_user = 0;
    if (unwinds) {
        attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
        attr.exclude_callchain_user = false;
        attr.sample_max_stack = MAX_STACK_DEPTH;
    }
    return attr;
}

static void count_cut(void *context, const struct sample *sample) {
    struct repacker *repacker = context;
    struct cut_count key = {sample->event, sample->cut, 0};
    repacker->result.cut[sample->cut]++;
    if (sample->cut && sample->event < repacker->event_count &&
        drops_registers(repacker, sample->event))
        table_get(&repacker->cuts, &key, offsetof(struct cut_count, samples))->samples++;
}

struct repacker *repacker_create(const struct capture_info *info,
                                 const struct repack_options *options, struct notes *notes) {
    struct repacker *repacker = allocate(1, sizeof *repacker);
    *repacker =
        (struct repacker){.info = info,
                          .options = *options,
                          .event_count = info->events.count,
                          .container = {options->descriptor, options->pipe_mode, options->level},
                          .events = allocate(info->events.count, sizeof *repacker->events)};
    repacker->options.symbolizer.naming = NAME_NOTHING;
    locations_init(&repacker->locations);
    repacker->symbolizer =
        symbolizer_create(info, &repacker->options.symbolizer, &repacker->locations,
                          (struct sample_sink){count_cut, repacker}, notes);
    for (uint32_t event = 0; event < info->events.count; event++)
        repacker->events[event] = (struct stored_event){
            stored_attr(repacker, event), info->events.items[event].name, {0}};
    vector_each (id, &info->ids)
        vector_push(&repacker->events[id->event].ids, id->id);
    sections_out_init(&repacker->sections, info, repacker->events, options->level);
    container_begin(&repacker->container, repacker->events, repacker->event_count,
                    repacker->sections.all);
    return repacker;
}

struct symbolizer *repacker_symbolizer(struct repacker *repacker) {
    return repacker->symbolizer;
}

static void put_span(byte_list *list, const uint8_t *start, const uint8_t *end) {
    put_bytes(list, start, (size_t)(end - start));
}

/* An interrupted frame gets a marker of its own, so that it is not read as a return address. */
static void put_chain(byte_list *list, struct cursor recorded, const struct stack_builder *stack,
                      size_t room) {
    size_t start = list->count;
    put_u64(list, 0);
    for (uint64_t word; recorded.left; put_u64(list, word)) {
        word = cursor_u64(&recorded);
        if (stack->first_unwound != NOT_FOUND && word == PERF_CONTEXT_USER)
            break;
    }
    for (uint32_t i = stack->first_unwound; i < stack->depth && list->count - start + 16 <= room;
         i++) {
        if (!stack->frames[i].is_return)
            put_u64(list, PERF_CONTEXT_USER);
        put_u64(list, stack->frames[i].address);
    }
    uint64_t count = (list->count - start) / 8 - 1;
    memcpy(list->items + start, &count, sizeof count);
}

static void put_without_registers(struct repacker *repacker, const struct record *record,
                                  byte_list *list) {
    const struct sample_record *sample = &record->sample;
    const uint8_t *end = record->raw.data + record->raw.size;
    size_t start = list->count;
    put_span(list, record->raw.data, sample->chain_field);
    size_t rest = (size_t)(sample->register_field - sample->after_chain) +
                  (size_t)(end - sample->after_stack);
    if (repacker->events[record->event].attr.sample_type & PERF_SAMPLE_CALLCHAIN)
        put_chain(list, sample->chain, symbolizer_stack(repacker->symbolizer),
                  LARGEST_RECORD - (list->count - start) - rest);
    put_span(list, sample->after_chain, sample->register_field);
    put_span(list, sample->after_stack, end);
    end_record(list, start);
}

static void patch(uint8_t **field, uint64_t present, const uint64_t *value) {
    if (present && value)
        memcpy(*field, value, sizeof *value);
    *field += present ? sizeof *value : 0;
}

static void patch_sample(const struct record *record, uint64_t type, uint8_t *start, uint8_t *end) {
    const struct sample_record *sample = &record->sample;
    uint8_t *field = start + sizeof(struct perf_event_header);
    patch(&field, type & PERF_SAMPLE_IDENTIFIER, NULL);
    patch(&field, type & PERF_SAMPLE_IP, &sample->address);
    patch(&field, type & PERF_SAMPLE_TID, NULL);
    patch(&field, type & PERF_SAMPLE_TIME, NULL);
    patch(&field, type & PERF_SAMPLE_ADDR, &sample->data.address);
    if (!sample->after_stack)
        return;
    field = end - (record->raw.data + record->raw.size - sample->after_stack);
    patch(&field, type & PERF_SAMPLE_WEIGHT_TYPE,
          type & PERF_SAMPLE_WEIGHT_STRUCT ? NULL : &sample->data.weight);
    patch(&field, type & PERF_SAMPLE_DATA_SRC, &sample->data.source);
}

static void take_sample(struct repacker *repacker, const struct record *record) {
    byte_list *list = &repacker->container.records;
    size_t start = list->count;
    if (drops_registers(repacker, record->event) && record->sample.after_stack)
        put_without_registers(repacker, record, list);
    else
        put_bytes(list, record->raw.data, record->raw.size);
    patch_sample(record, repacker->events[record->event].attr.sample_type, list->items + start,
                 list->items + list->count);
    if (record->sample.data.address &&
        record->sample.data.source & (PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE))
        symbolizer_variable(repacker->symbolizer, record->pid, record->sample.data.address);
    if (!repacker->result.samples++)
        repacker->first_time = record->time;
    repacker->last_time = record->time;
}

void repacker_take(struct repacker *repacker, const struct record *record) {
    if (record->event >= repacker->event_count) {
        repacker->container.failure = ENOTSUP;
        return;
    }
    symbolizer_feed(repacker->symbolizer, record);
    if (record->type == PERF_RECORD_SAMPLE)
        take_sample(repacker, record);
    else
        put_bytes(&repacker->container.records, record->raw.data, record->raw.size);
    container_added(&repacker->container);
}

bool repacker_flush(struct repacker *repacker) {
    container_flush(&repacker->container);
    return !repacker->container.failure;
}

bool repacker_finish(struct repacker *repacker, const struct recorded_run *run,
                     struct repack_result *result) {
    struct modules *modules = symbolizer_modules(repacker->symbolizer);
    symbolizer_flush(repacker->symbolizer);
    if (repacker_flush(repacker) && !repacker->options.pipe_mode) {
        vector_each (cut, &modules->sources.embedded.cuts)
            table_intern(&repacker->cuts, cut, offsetof(struct cut_count, samples));
        sections_out_complete(&repacker->sections, modules, &repacker->cuts, repacker->first_time,
                              repacker->last_time);
    }
    if (run)
        sections_out_add_run(&repacker->sections, run);
    container_finish(&repacker->container, repacker->sections.all);
    int failure = repacker->container.failure;
    *result = repacker->result;
    result->size = repacker->container.size;
    sections_out_deinit(&repacker->sections);
    symbolizer_destroy(repacker->symbolizer);
    locations_deinit(&repacker->locations);
    for (size_t event = 0; event < repacker->event_count; event++)
        vector_deinit(&repacker->events[event].ids);
    free(repacker->events);
    table_deinit(&repacker->cuts);
    free(repacker);
    errno = failure;
    return !failure;
}
