#include "runtimes/runtimes.h"

#include <stdatomic.h>
#include <sys/mman.h>

#include "base/file.h"
#include "perfdata/decode.h"
#include "perfdata/encode.h"
#include "runtimes/guests.h"

/* A reading within this many nanoseconds is that of a thread that gave way to the reader. */
enum { PROMPT = 150 * 1000 };

struct runtimes {
    const struct capture_info *info;
    struct haste haste;
    atomic_uint met;
    pthread_mutex_t lock; /* for the rest */
    struct guests guests;
    uint32_t listed[LANGUAGES];
    runtime_reading taken, kept;
    uint64_t kept_for; /* the time of its sample */
    int32_t kept_tid;
    frame_list frames;
    uint64_t python_samples, misfits;
};

struct runtimes *runtimes_create(const struct capture_info *info, struct haste haste) {
    struct runtimes *runtimes = allocate(1, sizeof *runtimes);
    *runtimes = (struct runtimes){info, haste};
    mutex_init_inheriting(&runtimes->lock);
    return runtimes;
}

void runtimes_destroy(struct runtimes *runtimes, struct notes *notes) {
    if (!runtimes)
        return;
    guests_deinit(&runtimes->guests, notes);
    if (percent_of(runtimes->misfits, runtimes->python_samples) >= 1)
        note(notes,
             "%.1f%% of the samples in Python could not be read in time, and show [not read]",
             percent_of(runtimes->misfits, runtimes->python_samples));
    vector_deinit(&runtimes->taken);
    vector_deinit(&runtimes->kept);
    vector_deinit(&runtimes->frames);
    free(runtimes);
}

static void hasten(struct runtimes *runtimes) {
    if (runtimes->haste.begin)
        runtimes->haste.begin(runtimes->haste.context);
    runtimes->haste.begin = NULL;
}

void runtimes_follow(struct runtimes *runtimes, const struct record *record) {
    struct binary *binary = open_if_runtime(record);
    pthread_mutex_lock(&runtimes->lock);
    guests_follow(&runtimes->guests, record, binary);
    runtimes->met = runtimes->guests.met;
    if (runtimes->guests.has_python)
        hasten(runtimes);
    pthread_mutex_unlock(&runtimes->lock);
}

unsigned runtimes_met(const struct runtimes *runtimes) {
    return runtimes ? runtimes->met : 0;
}

bool runtimes_have(struct runtimes *runtimes, int32_t pid) {
    pthread_mutex_lock(&runtimes->lock);
    bool has = find_guest(&runtimes->guests, pid);
    pthread_mutex_unlock(&runtimes->lock);
    return has;
}

void runtimes_ask_jvms(const struct runtimes *runtimes) {
    guests_ask_jvms(&runtimes->guests);
}

static void put_reading(struct runtimes *runtimes, const struct record *sample,
                        byte_list *records) {
    size_t start = begin_record(records, RECORD_TYPE_READING, 0);
    put_u64(records, runtimes->taken.count);
    put_bytes(records, runtimes->taken.items, runtimes->taken.count * sizeof(uint64_t));
    end_with_trailer(records, start, &runtimes->info->events.items[0].attr,
                     (struct stamp){0, sample->time - 1, {sample->pid, sample->tid}});
}

/* The JVM may be gone by the time that the sample is written. */
static void read_ahead(struct hotspot *jvm, struct cursor chain, uint64_t time) {
    while (chain.left && jvm->has_fields)
        hotspot_blob(jvm, cursor_u64(&chain), time);
}

/* Returns whether `taken` has a reading for the sample. */
static bool read_guest(struct runtimes *runtimes, struct guest *guest, const struct record *record,
                       uint64_t now) {
    const struct sample_record *sample = &record->sample;
    bool is_prompt = record->time + PROMPT > now;
    if (guest->python)
        return read_python_stack(guest->python, record->tid, now, &runtimes->taken) &&
               (is_prompt ||
                ran_same_code(guest->python, &runtimes->taken, sample->registers, sample->stack));
    if (guest->jvm) {
        read_ahead(guest->jvm, sample->chain, record->time);
        return false;
    }
    size_t call = find_call_of_c(guest->go, sample->address, sample->stack);
    if (call != SIZE_MAX)
        hasten(runtimes);
    return call != SIZE_MAX && is_prompt &&
           read_goroutine(guest->go, sample->stack, call, &runtimes->taken);
}

void runtimes_look(struct runtimes *runtimes, byte_list *records, size_t start) {
    if (!runtimes || !runtimes->met)
        return;
    uint64_t now = time_on(runtimes->info->events.items[0].attr.clockid);
    pthread_mutex_lock(&runtimes->lock);
    for (size_t end = records->count; start < end;) {
        struct record record;
        struct cursor rest =
            cursor_over((struct bytes){records->items + start, end - start}, false);
        struct bytes raw = take_record(&rest, &record.type);
        start += raw.size;
        struct guest *guest = record.type == PERF_RECORD_SAMPLE &&
                                      decode_record(runtimes->info, raw, &record) &&
                                      record.sample.stack.size
                                  ? find_guest(&runtimes->guests, record.pid)
                                  : NULL;
        if (guest && read_guest(runtimes, guest, &record, now))
            put_reading(runtimes, &record, records);
    }
    pthread_mutex_unlock(&runtimes->lock);
}

void runtimes_take(struct runtimes *runtimes, const struct record *record) {
    if ((record->type == PERF_RECORD_EXIT || record->type == PERF_RECORD_COMM) &&
        record->pid == record->tid) {
        pthread_mutex_lock(&runtimes->lock);
        guests_take_end(&runtimes->guests, record);
        pthread_mutex_unlock(&runtimes->lock);
    }
    if (record->type != RECORD_TYPE_READING)
        return;
    struct cursor body = cursor_over(record->raw, false);
    cursor_skip(&body, sizeof(struct perf_event_header));
    uint64_t count = cursor_u64(&body);
    runtimes->kept.count = 0;
    vector_append(&runtimes->kept, body.next, count);
    runtimes->kept_for = record->time + 1;
    runtimes->kept_tid = record->tid;
}

/* From an interpreted frame's end to its method: the return address, and four words more. */
enum { METHOD_BELOW_FRAME = 5 * 8 };

static bool is_generated(const struct address_space *space, uint64_t address) {
    const struct mapping *mapping = address_space_find(space, address);
    return mapping && mapping->mapped->kind == OBJECT_JIT;
}

/* A JVM that does not keep frame pointers leaves an older frame's in the register. */
static bool skips_a_caller(const struct code_blob *blob, uint32_t step) {
    return blob->frame_size && step > blob->frame_size;
}

/* An interpreted frame that has called another is complete, and so has its method. */
static void name_java_frames(struct hotspot *jvm, struct resolved_record *sample,
                             frame_list *frames) {
    const struct record *record = sample->record;
    struct stack_copy copy = {0, record->sample.stack, sizeof(uint64_t)};
    frames->count = 0;
    bool has_true_sp = true; /* the interpreter moves that of a compiled caller */
    for (uint32_t i = sample->first_unwound; i < sample->depth; i++) {
        struct frame_address frame = sample->addresses[i];
        const struct code_blob *blob =
            is_generated(sample->space, frame.address)
                ? hotspot_blob(jvm, frame.address - frame.is_return, record->time)
                : NULL;
        uint64_t function = blob ? blob->function : 0, method;
        if (blob && blob->is_interpreter && i + 1 < sample->depth &&
            stack_read(&copy, (uint64_t)sample->addresses[i + 1].height - METHOD_BELOW_FRAME,
                       &method) &&
            (method = hotspot_method(jvm, method, record->time))) {
            if (!frames->count)
                vector_push(frames, (struct frame_address){address_of_line(function, 0)});
            function = method;
            frame.is_return = true;
        }
        frame.address = function ? address_of_line(function, 0) : frame.address;
        vector_push(frames, frame);
        if (blob && has_true_sp && i + 1 < sample->depth &&
            skips_a_caller(blob, sample->addresses[i + 1].height - frame.height)) {
            sample->cut = CUT_NO_RULE;
            return;
        }
        has_true_sp = !blob || blob->has_frame;
    }
}

/* The trampolines of Python's own support for perf would name each function twice. */
static void drop_trampolines(const struct python_layout *layout, const struct address_space *space,
                             frame_list *frames) {
    size_t kept = 0;
    uint64_t callee = 0;
    vector_each (frame, frames) {
        bool is_trampoline = callee - layout->loop.start < layout->loop.end - layout->loop.start &&
                             is_generated(space, frame->address);
        callee = frame->address;
        if (!is_trampoline)
            frames->items[kept++] = *frame;
    }
    frames->count = kept;
}

/* NULL if there is none. */
static const runtime_reading *reading_for(const struct runtimes *runtimes,
                                          const struct record *sample) {
    return runtimes->kept_for == sample->time && runtimes->kept_tid == sample->tid ? &runtimes->kept
                                                                                   : NULL;
}

static struct native_stack native_stack_of(const struct resolved_record *sample) {
    return (struct native_stack){sample->addresses + sample->first_unwound,
                                 sample->depth - sample->first_unwound, sample->sp, sample->cut};
}

/* The capture must store the names of the frames that it adds. */
static bool join_goroutine(struct runtimes *runtimes, const struct go_program *go,
                           struct resolved_record *sample, struct registry *registry) {
    const runtime_reading *reading = reading_for(runtimes, sample->record);
    if (!reading || !splice_goroutine(go, reading, native_stack_of(sample), &runtimes->frames))
        return false;
    for (size_t i = 1; i < reading->count; i++) {
        const struct mapping *mapping = address_space_find(sample->space, reading->items[i] - 1);
        if (mapping)
            registry_site(registry, mapping->mapped, mapping_offset(mapping, reading->items[i] - 1),
                          sample->record->time);
    }
    sample->cut = CUT_NONE;
    return true;
}

static void join_python_frames(struct runtimes *runtimes, struct python *python,
                               struct resolved_record *sample) {
    enum splice_result result = splice_python(python, reading_for(runtimes, sample->record),
                                              native_stack_of(sample), &runtimes->frames);
    runtimes->python_samples += result != SPLICED_NOTHING;
    runtimes->misfits += result == SPLICE_MISFIT;
    sample->cut = result == SPLICED_PART ? CUT_DEPTH_LIMIT : sample->cut;
    if (result != SPLICE_MISFIT)
        drop_trampolines(&python->codes.layout, sample->space, &runtimes->frames);
}

static void list_new_functions(struct runtimes *runtimes, struct guest *guest,
                               enum language language, uint64_t time, byte_list *records) {
    const struct perf_event_attr *attr = &runtimes->info->events.items[0].attr;
    const struct interner *texts = &runtimes->guests.catalog.texts[language];
    struct map_record map = {listed_address(language, 0), 1ULL << LANGUAGE_SHIFT,
                             .path = object_of_language(language), .protection = PROT_EXEC};
    if (!guest->is_mapped)
        put_map(records, attr, guest->pid, time, &map);
    guest->is_mapped = true;
    while (runtimes->listed[language] < texts->strings.count) {
        uint32_t number = ++runtimes->listed[language];
        char *path = format_text("%s %s", object_of_language(language), text_of(texts, number));
        put_map(records, attr, 0, time,
                &(struct map_record){listed_address(language, number), 1 << FUNCTION_SHIFT,
                                     .path = path});
        free(path);
    }
}

static bool rewrite(struct runtimes *runtimes, struct guest *guest, struct resolved_record *sample,
                    struct registry *registry, byte_list *records) {
    if (guest->go)
        return join_goroutine(runtimes, guest->go, sample, registry);
    if (guest->python)
        join_python_frames(runtimes, guest->python, sample);
    else
        name_java_frames(guest->jvm, sample, &runtimes->frames);
    list_new_functions(runtimes, guest, guest->python ? LANGUAGE_PYTHON : LANGUAGE_JAVA,
                       sample->record->time, records);
    return true;
}

void runtimes_rewrite(void *context, struct resolved_record *sample, struct registry *registry,
                      byte_list *records) {
    struct runtimes *runtimes = context;
    if (!runtimes->met || sample->first_unwound >= sample->depth)
        return;
    pthread_mutex_lock(&runtimes->lock);
    struct guest *guest =
        find_guest_at(&runtimes->guests, sample->record->pid, sample->record->time);
    if (guest && rewrite(runtimes, guest, sample, registry, records)) {
        sample->addresses = runtimes->frames.items;
        sample->depth = (uint32_t)runtimes->frames.count;
        sample->first_unwound = 0;
    }
    pthread_mutex_unlock(&runtimes->lock);
}
