/* The samples of the JDK's Flight Recorder, and of async-profiler in the same format. */
#include <math.h>

#include "formats/import/importer.h"
#include "formats/import/jfr_chunk.h"

/* In the order in which events are shown. A recording may have both kinds of allocation. */
static const struct kind {
    const char *type, *event;
    enum unit unit;
    enum jfr_role weight, class;
} kinds[] = {
    {"jdk.ExecutionSample", "execution", UNIT_COUNT},
    {"profiler.WallClockSample", "wall-clock", UNIT_COUNT, JFR_SAMPLES},
    {"jdk.NativeMethodSample", "native", UNIT_COUNT},
    {"jdk.ObjectAllocationSample", "allocation", UNIT_BYTES, JFR_WEIGHT, JFR_OBJECT_CLASS},
    {"jdk.ObjectAllocationInNewTLAB", "tlab-allocation", UNIT_BYTES, JFR_SIZE, JFR_OBJECT_CLASS},
    {"jdk.ObjectAllocationOutsideTLAB", "tlab-allocation", UNIT_BYTES, JFR_SIZE, JFR_OBJECT_CLASS},
    {"jdk.JavaMonitorEnter", "lock", UNIT_NANOSECONDS, JFR_DURATION, JFR_MONITOR_CLASS},
    {"jdk.ThreadPark", "park", UNIT_NANOSECONDS, JFR_DURATION, JFR_PARKED_CLASS}};

/* What a constant became, by its use. */
struct meaning {
    bool is_method, is_stack, is_thread, is_cut;
    bool lacks_parts; /* of a method or stack */
    string_id function, file, thread, labels;
    object_id object;
    location_id location; /* plus one; of the method at `line`, where it was last seen */
    uint32_t line;
    stack_id stack;
    int32_t tid;
};

struct jfr_reader {
    struct importer importer;
    struct jfr_chunk chunk;
    struct meaning *meanings;         /* by constant */
    event_id events[COUNT_OF(kinds)]; /* plus one */
    VECTOR(location_id) stack;
    int32_t pid;
    uint64_t work, most_work;
};

static bool is_jfr(struct bytes bytes) {
    return bytes.size >= 4 && !memcmp(bytes.data, "FLR", 4);
}

static bool has_room(const struct jfr_reader *reader) {
    return reader->work + reader->chunk.work < reader->most_work;
}

/* NULL if the value refers to nothing. */
static struct meaning *meaning_of(struct jfr_reader *reader, struct jfr_value value) {
    uint32_t place = jfr_find(&reader->chunk, value);
    return place == NOT_FOUND ? NULL : &reader->meanings[place];
}

static string_id keep(struct jfr_reader *reader, const char *text) {
    reader->work += strlen(text);
    return import_text(&reader->importer, bytes_of_text(text));
}

/* Frees the text. */
static string_id keep_dotted(struct jfr_reader *reader, char *text) {
    for (char *slash = text; (slash = strchr(slash, '/'));)
        *slash = '.';
    string_id id = keep(reader, text);
    free(text);
    return id;
}

/* async-profiler gives native code a library or nothing for a class, and a descriptor of no class.
 */
static void read_method(struct jfr_reader *reader, const struct jfr_record *frame,
                        struct meaning *meaning) {
    struct jfr_chunk *chunk = &reader->chunk;
    struct jfr_record method;
    jfr_follow(chunk, frame->of[JFR_METHOD], &method);
    const char *class = jfr_text(chunk, method.of[JFR_TYPE]),
               *name = jfr_text(chunk, method.of[JFR_NAME]),
               *descriptor = jfr_text(chunk, method.of[JFR_DESCRIPTOR]);
    bool is_kernel = !strcmp(jfr_text(chunk, frame->of[JFR_TYPE]), "Kernel"),
         is_native = is_kernel || !*class || !strcmp(descriptor, "()L;");
    meaning->is_method = true;
    meaning->lacks_parts |= !*name || jfr_find(chunk, method.of[JFR_TYPE]) == NOT_FOUND;
    meaning->function = is_native || !*name
                            ? keep(reader, name)
                            : keep_dotted(reader, format_text("%s.%s", class, name));
    meaning->file = is_native ? 0 : keep(reader, class); /* the source's name is not recorded */
    string_id path = is_native ? keep(reader, is_kernel ? "[kernel.kallsyms]" : class) : 0;
    meaning->object = import_object(&reader->importer, path,
                                    is_kernel ? OBJECT_KERNEL
                                    : path    ? OBJECT_USER
                                              : OBJECT_NONE);
}

/* Inlined methods are frames like others, since what the JIT inlines changes within a run. */
static location_id location_of(struct jfr_reader *reader, const struct jfr_record *frame,
                               struct meaning *stack) {
    struct importer *importer = &reader->importer;
    struct meaning *method = meaning_of(reader, frame->of[JFR_METHOD]);
    if (method && !method->is_method)
        read_method(reader, frame, method);
    stack->lacks_parts |= !method || method->lacks_parts;
    if (!method || !method->function)
        return import_location(
            importer, import_object(importer, 0, OBJECT_NONE),
            import_frame(importer, (struct imported_frame){keep(reader, "[unknown]")}), 0);
    uint64_t line = frame->of[JFR_LINE].number;
    if (line > INT32_MAX || importer->profile->detail != DETAIL_LINES)
        line = 0;
    if (!method->location || method->line != line) {
        method->line = (uint32_t)line;
        struct imported_frame imported = {method->function, line ? method->file : 0, method->line};
        method->location =
            import_location(importer, method->object, import_frame(importer, imported), 0) + 1;
    }
    return method->location - 1;
}

/* Frames past the limit are left out, as those past the recorder's own are. */
static void read_stack(struct jfr_reader *reader, struct jfr_value value, struct meaning *meaning) {
    struct jfr_record trace, frame;
    jfr_follow(&reader->chunk, value, &trace);
    const struct jfr_field *field = trace.of[JFR_FRAMES].field;
    struct cursor frames = jfr_cursor_at(&reader->chunk, trace.of[JFR_FRAMES].number);
    uint64_t left = field && field->is_array && !field->is_pooled ? jfr_integer(&frames) : 0;
    for (; left && !frames.failed && reader->stack.count < MAX_SHOWN_DEPTH && has_room(reader);
         left--) {
        jfr_read(&reader->chunk, field->type, &frames, &frame);
        location_id location = location_of(reader, &frame, meaning);
        vector_push(&reader->stack, location);
    }
    meaning->is_stack = true;
    meaning->is_cut = left || trace.of[JFR_TRUNCATED].number;
    while (reader->stack.count)
        meaning->stack = import_call(&reader->importer, meaning->stack,
                                     reader->stack.items[--reader->stack.count]);
}

static struct imported_thread thread_of(struct jfr_reader *reader, struct jfr_value value) {
    struct meaning *meaning = meaning_of(reader, value);
    if (!meaning)
        return (struct imported_thread){0, reader->pid, NO_ID, NO_ID};
    if (!meaning->is_thread) {
        struct jfr_record thread;
        jfr_follow(&reader->chunk, value, &thread);
        const char *name = jfr_text(&reader->chunk, thread.of[JFR_JAVA_NAME]);
        uint64_t tid = thread.of[JFR_OS_THREAD].number;
        meaning->is_thread = true;
        meaning->thread =
            keep(reader, *name ? name : jfr_text(&reader->chunk, thread.of[JFR_OS_NAME]));
        meaning->tid = tid && tid < INT32_MAX ? (int32_t)tid : NO_ID;
    }
    return (struct imported_thread){meaning->thread, reader->pid, meaning->tid, NO_ID};
}

static string_id names_of_class(struct jfr_reader *reader, struct jfr_value value) {
    struct meaning *meaning = meaning_of(reader, value);
    if (meaning && !meaning->labels) {
        const char *name = jfr_text(&reader->chunk, value);
        meaning->labels =
            keep_dotted(reader, format_text("class=%.*s\n", (int)strcspn(name, "\n"), name));
    }
    return meaning ? meaning->labels : 0;
}

static double nanoseconds_in(const struct jfr_chunk *chunk, uint64_t ticks) {
    return fmax(-4e18, fmin(round((double)(int64_t)ticks * chunk->tick), 4e18));
}

/* An object that did not fit its thread's buffer stands for the whole of the next one. */
static struct weight weight_of(const struct jfr_chunk *chunk, const struct kind *kind,
                               const struct jfr_record *event) {
    uint64_t amount = event->of[JFR_TLAB_SIZE].number ? event->of[JFR_TLAB_SIZE].number
                      : kind->weight                  ? event->of[kind->weight].number
                                                      : 1;
    amount = amount > INT64_MAX ? 0 : amount;
    if (kind->unit == UNIT_NANOSECONDS)
        amount = (uint64_t)nanoseconds_in(chunk, amount);
    return (struct weight){kind->unit == UNIT_COUNT ? amount : 1, amount};
}

static event_id event_of(struct jfr_reader *reader, const struct kind *kind) {
    event_id *known = &reader->events[kind - kinds];
    struct event event = {
        .unit = kind->unit, .position = (uint32_t)(kind - kinds), .flags = EVENT_HAS_STACKS};
    if (!*known) {
        event.name = keep(reader, kind->event);
        *known = profile_add_event(reader->importer.profile, event) + 1;
    }
    return *known - 1;
}

/* In a chunk that is cut short, a sample counts only if all that it names came before the cut. */
static void add_sample(struct jfr_reader *reader, const struct kind *kind,
                       const struct jfr_record *event) {
    const struct jfr_chunk *chunk = &reader->chunk;
    struct meaning *stack = meaning_of(reader, event->of[JFR_STACK]);
    if (stack && !stack->is_stack)
        read_stack(reader, event->of[JFR_STACK], stack);
    struct imported_thread thread = thread_of(
        reader, event->of[event->of[JFR_THREAD].field && !event->of[JFR_SAMPLED_THREAD].field
                              ? JFR_THREAD
                              : JFR_SAMPLED_THREAD]);
    if (chunk->is_cut && (!stack || stack->lacks_parts || !thread.name))
        return;
    thread.is_cut = stack && stack->is_cut;
    thread.labels = kind->class ? names_of_class(reader, event->of[kind->class]) : 0;
    int64_t elapsed =
        (int64_t)nanoseconds_in(chunk, event->of[JFR_START].number - chunk->start_ticks);
    import_sample(&reader->importer,
                  (struct entry){event_of(reader, kind), import_thread(&reader->importer, thread),
                                 stack ? stack->stack : 0,
                                 .time = chunk->start_time + (uint64_t)elapsed,
                                 .weight = weight_of(chunk, kind, event)});
}

static const struct jfr_type *type_named(const struct jfr_chunk *chunk, const char *name) {
    vector_each (type, &chunk->types)
        if (!strcmp(type->name, name))
            return type;
    return NULL;
}

/* A chunk that does not say it is of the process of the one before. */
static void find_pid(struct jfr_reader *reader) {
    const struct jfr_type *type = type_named(&reader->chunk, "jdk.JVMInformation");
    struct cursor events = reader->chunk.events, body;
    for (uint64_t id; type && jfr_next_event(&events, &id, &body);) {
        if (id != type->id)
            continue;
        struct jfr_record event;
        jfr_read(&reader->chunk, type, &body, &event);
        uint64_t pid = event.of[JFR_PID].number;
        reader->pid = pid && pid < INT32_MAX ? (int32_t)pid : NO_ID;
        return;
    }
}

static bool read_events(struct jfr_reader *reader, struct error *error) {
    const struct jfr_type *types[COUNT_OF(kinds)];
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        types[i] = type_named(&reader->chunk, kinds[i].type);
    struct cursor events = reader->chunk.events, body;
    for (uint64_t id; jfr_next_event(&events, &id, &body);) {
        size_t i = 0;
        while (i < COUNT_OF(kinds) && (!types[i] || types[i]->id != id))
            i++;
        if (i == COUNT_OF(kinds))
            continue;
        struct jfr_record event;
        jfr_read(&reader->chunk, types[i], &body, &event);
        if (body.failed)
            return fail(error, "has a damaged %s", kinds[i].type);
        add_sample(reader, &kinds[i], &event);
        if (!has_room(reader))
            return fail(error, "is past the limit for the text of names");
    }
    return !reader->chunk.is_cut || fail(error, "is cut short or damaged");
}

static bool read_jfr(const struct input *input, struct profile *profile, struct error *error) {
    struct jfr_reader reader = {
        {profile, .has_times = true}, .pid = NO_ID, .most_work = most_composed_text(input)};
    struct cursor file = cursor_over(input->bytes, false);
    bool is_whole = true;
    for (size_t number = 1; file.left; number++) {
        struct error cause;
        bool is_read = jfr_chunk_init(&reader.chunk, &file, &cause);
        if (is_read) {
            reader.meanings = allocate(reader.chunk.constants.count, sizeof *reader.meanings);
            find_pid(&reader);
            is_read = read_events(&reader, &cause);
            free(reader.meanings);
        }
        if (!is_read && is_whole)
            is_whole = fail(error, "its chunk %zu %s", number, cause.message);
        jfr_chunk_deinit(&reader.chunk);
        reader.work += reader.chunk.work;
        if (!reader.chunk.bytes.size) /* without a header, the next cannot be found */
            break;
    }
    import_finish(&reader.importer);
    vector_deinit(&reader.stack);
    return is_whole;
}

const struct format jfr_format = {"jfr",  NULL,     "Java Flight Recorder",
                                  is_jfr, read_jfr, .traits = FORMAT_IS_BINARY};
