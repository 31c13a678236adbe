#include "perfdata/decode.h"

#include <sys/mman.h>

#include "perfdata/switches.h"

enum {
    KNOWN_SAMPLE_BITS = (PERF_SAMPLE_WEIGHT_STRUCT << 1) - 1,
    KNOWN_READ_BITS = (PERF_FORMAT_LOST << 1) - 1,
    KNOWN_BRANCH_BITS = (BRANCH_SAMPLE_COUNTERS << 1) - 1,
    BRANCH_SIZE = 24
};

/* The bytes that one word for each bit takes. */
static size_t words(uint64_t bits) {
    size_t size = 0;
    for (; bits; bits &= bits - 1)
        size += 8;
    return size;
}

static uint64_t word_if(struct cursor *body, uint64_t present) {
    return present ? cursor_u64(body) : 0;
}

/* The fields of fixed size in a record's body. */
struct fixed_fields {
    const struct field_places *places;
    struct cursor bytes;
};

/* Some tools leave the trailer off what they make up; its fields then read as 0. */
static inline struct fixed_fields fields_in(const struct sample_layout *layout, bool is_sample,
                                            struct cursor body) {
    if (!is_sample)
        cursor_skip(&body, body.left - layout->trailer.size);
    return (struct fixed_fields){is_sample ? &layout->head : &layout->trailer, body};
}

static inline bool has_field(struct fixed_fields fields, enum fixed_field field) {
    return fields.places->offset[field] != ABSENT_FIELD;
}

static inline struct cursor field_at(struct fixed_fields fields, enum fixed_field field) {
    cursor_skip(&fields.bytes,
                has_field(fields, field) ? fields.places->offset[field] : UINT64_MAX);
    return fields.bytes;
}

static inline uint64_t word_of(struct fixed_fields fields, enum fixed_field field) {
    struct cursor at = field_at(fields, field);
    return cursor_u64(&at);
}

/*
 * All events of a capture keep the id at the same place, counted from a sample's start or another
 * record's end, or nothing could tell them apart.
 */
static uint64_t find_id(const struct sample_layout *first, bool is_sample, struct cursor body) {
    const struct field_places *places = is_sample ? &first->head : &first->trailer;
    uint8_t offset =
        places->offset[places->offset[FIXED_IDENTIFIER] == ABSENT_FIELD ? FIXED_ID
                                                                        : FIXED_IDENTIFIER];
    cursor_skip(&body, is_sample ? offset : body.left - places->size + offset);
    return offset == ABSENT_FIELD ? 0 : cursor_u64(&body);
}

/* Tools give the records that they make up id 0, and the first event's layout. */
static inline uint32_t find_event(const struct capture_info *info, bool is_sample,
                                  struct cursor body, uint64_t *id) {
    *id = 0;
    if (info->events.count <= 1)
        return (uint32_t)info->events.count - 1;
    *id = find_id(&info->events.items[0].layout, is_sample, body);
    uint32_t known = table_find(&info->ids, id, sizeof *id);
    if (known != NOT_FOUND)
        return info->ids.items[known].event;
    return is_sample && *id ? NOT_FOUND : 0;
}

bool peek_time(const struct capture_info *info, struct bytes raw, uint64_t *time, uint64_t *id) {
    struct cursor body = cursor_over(raw, info->swapped);
    bool is_sample = cursor_u32(&body) == PERF_RECORD_SAMPLE;
    cursor_skip(&body, 4);
    uint32_t event = find_event(info, is_sample, body, id);
    if (event == NOT_FOUND)
        return false;
    struct fixed_fields fields = fields_in(&info->events.items[event].layout, is_sample, body);
    *time = word_of(fields, FIXED_TIME);
    return has_field(fields, FIXED_TIME) && *time != UINT64_MAX;
}

static size_t counter_size(uint64_t format) {
    return 8 + words(format & (PERF_FORMAT_ID | PERF_FORMAT_LOST));
}

static size_t counter_times_size(uint64_t format) {
    return words(format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
}

static struct cursor take_counters(struct cursor *body, uint64_t format) {
    if (!(format & PERF_FORMAT_GROUP))
        return cursor_take(body, counter_size(format) + counter_times_size(format));
    uint64_t count = cursor_u64(body);
    cursor_skip(body, counter_times_size(format));
    return cursor_array(body, count, counter_size(format));
}

bool next_counter(struct cursor *counters, uint64_t read_format, uint64_t *id, uint64_t *value) {
    *value = cursor_u64(counters);
    if (!(read_format & PERF_FORMAT_GROUP))
        cursor_skip(counters, counter_times_size(read_format));
    *id = word_if(counters, read_format & PERF_FORMAT_ID);
    word_if(counters, read_format & PERF_FORMAT_LOST);
    return !counters->failed;
}

bool next_branch(struct cursor *branches, struct taken_branch *branch) {
    while (branches->left >= BRANCH_SIZE) {
        uint64_t from = cursor_u64(branches), to = cursor_u64(branches),
                 flags = cursor_u64(branches);
        /* Bit fields of the other byte order start at the top. */
        bool is_mirrored = branches->swapped;
        *branch = (struct taken_branch){from,
                                        to,
                                        flags >> (is_mirrored ? 63 : 0) & 1,
                                        flags >> (is_mirrored ? 62 : 1) & 1,
                                        flags >> (is_mirrored ? 61 : 2) & 1,
                                        flags >> (is_mirrored ? 60 : 3) & 1,
                                        (uint16_t)(flags >> (is_mirrored ? 44 : 4))};
        if (from || to)
            return true;
    }
    return false;
}

static void take_thread(struct cursor *body, struct record *record) {
    record->pid = (int32_t)cursor_u32(body);
    record->tid = (int32_t)cursor_u32(body);
}

static inline void read_stamp(struct fixed_fields fields, struct record *record) {
    struct cursor thread = field_at(fields, FIXED_THREAD), cpu = field_at(fields, FIXED_CPU);
    if (has_field(fields, FIXED_THREAD))
        take_thread(&thread, record);
    if (has_field(fields, FIXED_CPU))
        record->cpu = (int32_t)cursor_u32(&cpu);
    record->time = word_of(fields, FIXED_TIME);
}

static void take_stack(struct cursor *body, struct sample_record *sample) {
    struct bytes room = cursor_bytes(body, cursor_u64(body));
    uint64_t used = word_if(body, room.size);
    sample->stack = (struct bytes){room.data, used < room.size ? used : room.size};
}

/* It stops before a field whose layout a newer kernel may have changed. */
static void take_sample_payload(struct cursor *body, const struct perf_event_attr *attr,
                                struct sample_record *sample) {
    uint64_t type = attr->sample_type;
    if (type & PERF_SAMPLE_READ) {
        if (attr->read_format & ~(uint64_t)KNOWN_READ_BITS)
            return;
        sample->counters = take_counters(body, attr->read_format);
    }
    sample->chain_field = body->next;
    if (type & PERF_SAMPLE_CALLCHAIN)
        sample->chain = cursor_array(body, cursor_u64(body), 8);
    sample->after_chain = body->next;
    if (type & PERF_SAMPLE_RAW)
        sample->raw = cursor_take(body, cursor_u32(body));
    if (type & PERF_SAMPLE_BRANCH_STACK) {
        if (attr->branch_sample_type & ~(uint64_t)KNOWN_BRANCH_BITS)
            return;
        uint64_t count = cursor_u64(body);
        word_if(body, attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX);
        sample->branches = cursor_array(body, count, BRANCH_SIZE);
        if (attr->branch_sample_type & BRANCH_SAMPLE_COUNTERS)
            cursor_array(body, count, 8);
    }
    sample->register_field = body->next;
    sample->register_abi = word_if(body, type & PERF_SAMPLE_REGS_USER);
    if (sample->register_abi)
        sample->registers = cursor_take(body, words(attr->sample_regs_user));
    if (sample->register_abi > PERF_SAMPLE_REGS_ABI_64)
        return;
    sample->stack_field = body->next;
    if (type & PERF_SAMPLE_STACK_USER)
        take_stack(body, sample);
    sample->after_stack = sample->weight_field = body->next;
    sample->data.weight = word_if(body, type & PERF_SAMPLE_WEIGHT_TYPE);
    if (type & PERF_SAMPLE_WEIGHT_STRUCT)
        sample->data.weight = (uint32_t)sample->data.weight;
    sample->source_field = body->next;
    sample->data.source = word_if(body, type & PERF_SAMPLE_DATA_SRC);
    word_if(body, type & PERF_SAMPLE_TRANSACTION);
    if (word_if(body, type & PERF_SAMPLE_REGS_INTR))
        cursor_skip(body, words(attr->sample_regs_intr));
    sample->data.physical_address = word_if(body, type & PERF_SAMPLE_PHYS_ADDR);
}

static void take_sample(struct cursor *body, struct fixed_fields head,
                        const struct perf_event_attr *attr, struct sample_record *sample) {
    *sample =
        (struct sample_record){.address = word_of(head, FIXED_IP),
                               .period = has_field(head, FIXED_PERIOD) ? word_of(head, FIXED_PERIOD)
                                         : attr->freq || !attr->sample_period ? 1
                                                                              : attr->sample_period,
                               .data.address = word_of(head, FIXED_ADDRESS)};
    cursor_skip(body, head.places->size);
    take_sample_payload(body, attr, sample);
}

/* Newer perf has the thread, the time off the CPU and the stack in the raw field. */
static bool take_off_cpu_sample(struct record *record) {
    struct sample_record *sample = &record->sample;
    struct cursor raw = sample->raw;
    take_thread(&raw, record);
    sample->period = cursor_u64(&raw);
    struct cursor chain = sample->chain = cursor_array(&raw, cursor_u64(&raw), 8);
    cursor_skip(&chain, 8); /* its context */
    sample->address = cursor_u64(&chain);
    record->misc = (record->misc & ~PERF_RECORD_MISC_CPUMODE_MASK) | PERF_RECORD_MISC_USER;
    return !raw.failed;
}

static void take_map(struct cursor *body, struct record *record) {
    struct map_record *map = &record->map;
    take_thread(body, record);
    *map = (struct map_record){.start = cursor_u64(body), .flags = MAP_PRIVATE};
    map->size = cursor_u64(body);
    map->file_offset = cursor_u64(body);
    map->protection = record->misc & PERF_RECORD_MISC_MMAP_DATA ? PROT_READ : PROT_READ | PROT_EXEC;
    if (record->type == PERF_RECORD_MMAP2) {
        if (record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
            uint8_t size = cursor_u8(body);
            cursor_skip(body, 3);
            map->build_id = build_id_of(cursor_bytes(body, sizeof map->build_id.bytes), size);
        } else {
            map->major = cursor_u32(body);
            map->minor = cursor_u32(body);
            map->inode = cursor_u64(body);
            map->generation = cursor_u64(body);
        }
        map->protection = cursor_u32(body);
        map->flags = cursor_u32(body);
    }
    map->path = cursor_text(body);
}

static void take_side_record(struct cursor *body, struct record *record) {
    switch (record->type) {
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
        take_map(body, record);
        break;
    case PERF_RECORD_COMM:
        take_thread(body, record);
        record->comm = cursor_text(body);
        break;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        record->pid = (int32_t)cursor_u32(body);
        record->task.parent_pid = (int32_t)cursor_u32(body);
        record->tid = (int32_t)cursor_u32(body);
        record->task.parent_tid = (int32_t)cursor_u32(body);
        break;
    case PERF_RECORD_LOST:
    case PERF_RECORD_LOST_SAMPLES:
        word_if(body, record->type == PERF_RECORD_LOST);
        record->lost = cursor_u64(body);
        break;
    case PERF_RECORD_KSYMBOL:
        record->kernel_symbol.start = cursor_u64(body);
        record->kernel_symbol.size = cursor_u32(body);
        cursor_skip(body, 2);
        record->kernel_symbol.removed = cursor_u16(body) & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER;
        record->kernel_symbol.name = cursor_text(body);
        break;
    case RECORD_TYPE_DEFERRED_CHAIN:
        record->deferred.cookie = cursor_u64(body);
        record->deferred.chain = cursor_array(body, cursor_u64(body), 8);
        break;
    default:
        break;
    }
}

bool decode_record(const struct capture_info *info, struct bytes raw, struct record *record) {
    struct cursor body = cursor_over(raw, info->swapped);
    uint64_t id;
    record->type = cursor_u32(&body);
    record->misc = cursor_u16(&body);
    cursor_skip(&body, 2);
    record->raw = raw;
    record->pid = record->tid = record->cpu = NO_ID;
    record->block = NULL;
    record->event = find_event(info, record->type == PERF_RECORD_SAMPLE, body, &id);
    if (record->event == NOT_FOUND)
        return false;
    const struct capture_event *event = &info->events.items[record->event];
    struct fixed_fields fields =
        fields_in(&event->layout, record->type == PERF_RECORD_SAMPLE, body);
    read_stamp(fields, record);
    if (record->type != PERF_RECORD_SAMPLE) {
        take_side_record(&body, record);
        return !body.failed;
    }
    take_sample(&body, fields, &event->attr, &record->sample);
    return !body.failed &&
           !(record->sample.raw.left && is_off_cpu_event(event) && !take_off_cpu_sample(record));
}

void note_unknown_fields(const struct capture_event *event, struct notes *notes) {
    const struct perf_event_attr *attr = &event->attr;
    unsigned long long fields = attr->sample_type & ~(uint64_t)KNOWN_SAMPLE_BITS;
    if (fields)
        note(notes, "event %s has unknown sample fields (%#llx); they were skipped", event->name,
             fields);
    if (attr->sample_type & PERF_SAMPLE_READ && attr->read_format & ~(uint64_t)KNOWN_READ_BITS)
        note(notes, "event %s has an unknown read format (%#llx); its stacks were skipped",
             event->name, attr->read_format);
    if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK &&
        attr->branch_sample_type & ~(uint64_t)KNOWN_BRANCH_BITS)
        note(notes, "event %s has an unknown branch format (%#llx); later fields were skipped",
             event->name, attr->branch_sample_type);
}
