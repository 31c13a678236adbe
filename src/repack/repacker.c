#include "repack/repacker.h"

#include <errno.h>

#include "repack/sections.h"
#include "symbolize/stack_builder.h"

enum { LARGEST_RECORD = 0xfff8 };

struct repacker {
    const struct capture_info *info;
    struct repack_options options;
    struct profile profile; /* only for its locations */
    struct symbolizer *symbolizer;
    struct container container;
    struct stored_event *events;
    size_t event_count;
    struct sections_out sections;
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
    bool unwinds = stack_shape_of(repacker->info, &attr).architecture;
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

static void put_span(byte_list *list, const uint8_t *start, const uint8_t *end) {
    put_bytes(list, start, (size_t)(end - start));
}

/* An interrupted frame gets a marker of its own, so that it is not read as a return address. */
static void put_chain(byte_list *list, struct cursor recorded, const struct resolved_record *stack,
                      size_t room) {
    size_t start = list->count;
    put_u64(list, 0);
    for (uint64_t word; recorded.left; put_u64(list, word)) {
        word = cursor_u64(&recorded);
        if (stack->first_unwound != NOT_FOUND && word == PERF_CONTEXT_USER)
            break;
    }
    uint32_t next = stack->first_unwound;
    for (; next < stack->depth && list->count - start + 16 + 8 * CUT_CAUSES <= room; next++) {
        if (!stack->addresses[next].is_return)
            put_u64(list, PERF_CONTEXT_USER);
        put_u64(list, stack->addresses[next].address);
    }
    unsigned marks = next < stack->depth ? CUT_DEPTH_LIMIT : stack->cut;
    for (; marks && list->count - start + 8 <= room; marks--)
        put_u64(list, CUT_MARK);
    uint64_t count = (list->count - start) / 8 - 1;
    memcpy(list->items + start, &count, sizeof count);
}

static void put_without_registers(struct repacker *repacker, const struct resolved_record *resolved,
                                  byte_list *list) {
    const struct record *record = resolved->record;
    const struct sample_record *sample = &record->sample;
    const uint8_t *end = record->raw.data + record->raw.size;
    size_t start = list->count;
    put_span(list, record->raw.data, sample->chain_field);
    size_t rest = (size_t)(sample->register_field - sample->after_chain) +
                  (size_t)(end - sample->after_stack);
    if (repacker->events[record->event].attr.sample_type & PERF_SAMPLE_CALLCHAIN)
        put_chain(list, sample->chain, resolved, LARGEST_RECORD - (list->count - start) - rest);
    put_span(list, sample->after_chain, sample->register_field);
    put_span(list, sample->after_stack, end);
    end_record(list, start);
}

static void patch(uint8_t *field, uint64_t value) {
    memcpy(field, &value, sizeof value);
}

/* The copy, from `start` to `end`, begins and ends as the record does. */
static void patch_sample(const struct record *record, const struct capture_event *event,
                         uint8_t *start, uint8_t *end) {
    const struct sample_record *sample = &record->sample;
    const uint8_t *offsets = event->layout.head.offset,
                  *old_end = record->raw.data + record->raw.size;
    uint8_t *head = start + sizeof(struct perf_event_header);
    uint64_t type = event->attr.sample_type;
    if (offsets[FIXED_IP] != ABSENT_FIELD)
        patch(head + offsets[FIXED_IP], sample->address);
    if (offsets[FIXED_ADDRESS] != ABSENT_FIELD)
        patch(head + offsets[FIXED_ADDRESS], sample->data.address);
    if (sample->after_stack && (type & PERF_SAMPLE_WEIGHT_TYPE) == PERF_SAMPLE_WEIGHT)
        patch(end - (old_end - sample->weight_field), sample->data.weight);
    if (sample->after_stack && type & PERF_SAMPLE_DATA_SRC)
        patch(end - (old_end - sample->source_field), sample->data.source);
}

static void put_sample(struct repacker *repacker, const struct resolved_record *resolved) {
    const struct record *record = resolved->record;
    byte_list *list = &repacker->container.records;
    size_t start = list->count;
    if (drops_registers(repacker, record->event) && record->sample.after_stack)
        put_without_registers(repacker, resolved, list);
    else
        put_bytes(list, record->raw.data, record->raw.size);
    patch_sample(record, &repacker->info->events.items[record->event], list->items + start,
                 list->items + list->count);
    if (record->sample.data.address &&
        record->sample.data.source & (PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE))
        registry_variable(symbolizer_registry(repacker->symbolizer), resolved->space,
                          record->sample.data.address);
    repacker->result.cut[resolved->cut]++;
    if (!repacker->result.samples++)
        repacker->first_time = record->time;
    repacker->last_time = record->time;
}

static void put_record(void *context, const struct resolved_record *resolved) {
    struct repacker *repacker = context;
    const struct record *record = resolved->record;
    struct resolved_record sample = *resolved;
    if (record->type == PERF_RECORD_SAMPLE && repacker->options.rewrite)
        repacker->options.rewrite(repacker->options.rewrite_context, &sample,
                                  symbolizer_registry(repacker->symbolizer),
                                  &repacker->container.records);
    if (record->type == PERF_RECORD_SAMPLE)
        put_sample(repacker, &sample);
    else
        put_bytes(&repacker->container.records, record->raw.data, record->raw.size);
    container_added(&repacker->container);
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
    profile_init(&repacker->profile, DETAIL_SYMBOLS, 0);
    repacker->symbolizer = symbolizer_create(
        info, &repacker->options.symbolizer, &repacker->profile,
        (struct symbolizer_sinks){.take_record = put_record, .record_context = repacker}, notes);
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

void repacker_take(struct repacker *repacker, const struct record *record) {
    /* A live symbolizer holds nothing back, so the many switches can go past it. */
    if (record->type == PERF_RECORD_SWITCH && repacker->options.symbolizer.live)
        put_record(repacker, &(struct resolved_record){record});
    else if (record->event < repacker->event_count)
        symbolizer_feed(repacker->symbolizer, record);
    else
        repacker->container.failure = ENOTSUP;
}

static cut_counts cuts_to_store(const struct embedded *embedded) {
    cut_counts cuts = {0};
    vector_each (cut, &embedded->cuts)
        table_intern(&cuts, cut, offsetof(struct cut_count, samples));
    return cuts;
}

bool repacker_flush(struct repacker *repacker) {
    container_flush(&repacker->container);
    return !repacker->container.failure;
}

bool repacker_finish(struct repacker *repacker, const struct recorded_run *run,
                     struct repack_result *result) {
    struct registry *registry = symbolizer_registry(repacker->symbolizer);
    symbolizer_flush(repacker->symbolizer);
    cut_counts cuts = cuts_to_store(&registry->sources.embedded);
    if (repacker_flush(repacker) && !repacker->options.pipe_mode)
        sections_out_complete(&repacker->sections, registry, &cuts, repacker->first_time,
                              repacker->last_time);
    if (run)
        sections_out_add_run(&repacker->sections, run);
    container_finish(&repacker->container, repacker->sections.all);
    int failure = repacker->container.failure;
    *result = repacker->result;
    result->size = repacker->container.size;
    sections_out_deinit(&repacker->sections);
    symbolizer_destroy(repacker->symbolizer);
    profile_deinit(&repacker->profile);
    for (size_t event = 0; event < repacker->event_count; event++)
        vector_deinit(&repacker->events[event].ids);
    free(repacker->events);
    table_deinit(&cuts);
    free(repacker);
    errno = failure;
    return !failure;
}
