#include <errno.h>

#include "aggregate/canonical.h"
#include "base/byte_list.h"
#include "base/sort.h"
#include "base/text.h"
#include "formats/import/pprof.h"

struct pprof_sample {
    stack_id stack;
    string_id comm, labels;
    int32_t pid, tid;
    uint32_t is_cut;
};

/* Ids in pprof.strings. */
struct pprof_function {
    string_id name, raw, file;
};

struct pprof {
    const struct profile *profile;
    const struct format_job *job;
    struct selection *events;
    size_t event_count;
    struct canonical canonical;
    struct naming naming;
    struct interner strings; /* its ids are the string table's */
    TABLE(struct pprof_function) functions;
    byte_list message, part, framed;
    uint64_t cut_location; /* the root of stacks that are cut short; 0 if none is */
};

static void put_number(byte_list *list, unsigned field, uint64_t number) {
    if (!number)
        return;
    put_varint(list, field << 3 | WIRE_NUMBER);
    put_varint(list, number);
}

/* Moves `part` into the list. */
static void put_part(byte_list *list, unsigned field, byte_list *part) {
    put_varint(list, field << 3 | WIRE_BYTES);
    put_varint(list, part->count);
    put_bytes(list, part->items, part->count);
    part->count = 0;
}

static void write_message(struct pprof *pprof, unsigned field) {
    put_part(&pprof->framed, field, &pprof->message);
    output_bytes(pprof->job->output, pprof->framed.items, pprof->framed.count);
    pprof->framed.count = 0;
}

static string_id number_name(struct pprof *pprof, string_id shown) {
    return intern(&pprof->strings, naming_text(&pprof->naming, shown));
}

static string_id number_raw(struct pprof *pprof, string_id raw) {
    return intern_printable(&pprof->strings, profile_text(pprof->profile, raw));
}

static void write_type(struct pprof *pprof, unsigned field, const struct selection *event) {
    enum unit unit =
        pprof->job->options->weigh_by_samples || !event->unit ? UNIT_COUNT : event->unit;
    put_number(&pprof->message, TYPE_NAME, intern(&pprof->strings, event->name));
    put_number(&pprof->message, TYPE_UNIT, intern(&pprof->strings, unit_words[unit]));
    write_message(pprof, field);
}

static void write_sample_types(struct pprof *pprof) {
    for (size_t i = 0; i < pprof->event_count; i++)
        write_type(pprof, PROFILE_SAMPLE_TYPE, &pprof->events[i]);
    if (pprof->event_count)
        write_type(pprof, PROFILE_PERIOD_TYPE, pprof->events);
    /* Without this, pprof shows the last. */
    put_number(&pprof->framed, PROFILE_DEFAULT_TYPE,
               pprof->event_count ? intern(&pprof->strings, pprof->events->name) : 0);
}

static void put_label(struct pprof *pprof, const char *key, unsigned field, int64_t value) {
    if (!value)
        return;
    put_number(&pprof->part, LABEL_KEY, intern(&pprof->strings, key));
    put_number(&pprof->part, field, (uint64_t)value);
    put_part(&pprof->message, SAMPLE_LABEL, &pprof->part);
}

/* A value is a number if it reads back the same, but for 0, which pprof would drop. */
static void put_own_labels(struct pprof *pprof, string_id labels) {
    char *lines = copy_text(profile_text(pprof->profile, labels));
    for (char *rest = lines, *value, *end; (value = strsep(&rest, "\n"));) {
        const char *key = strsep(&value, "=");
        if (!value)
            continue;
        errno = 0;
        int64_t number = strtoll(value, &end, 10);
        char first = value[*value == '-'], *shown = printable_copy(key);
        if (first > '0' && first <= '9' && !*end && !errno)
            put_label(pprof, shown, LABEL_NUMBER, number);
        else
            put_label(pprof, shown, LABEL_TEXT, intern_printable(&pprof->strings, value));
        free(shown);
    }
    free(lines);
}

/* What one entry adds to a sample. */
struct pprof_value {
    uint64_t sample, type, weight;
};

static int compare_types(const void *left, const void *right) {
    return COMPARE(((const struct pprof_value *)left)->type,
                   ((const struct pprof_value *)right)->type);
}

/* The format has a value for every type, which is one byte where it is 0. */
static void put_values(struct pprof *pprof, struct pprof_value *value, struct pprof_value *end) {
    size_t written = 0;
    qsort(value, (size_t)(end - value), sizeof *value, compare_types);
    while (value < end) {
        uint64_t type = value->type, sum = 0;
        for (; value < end && value->type == type; value++)
            sum += value->weight;
        vector_extend(&pprof->part, pprof->part.count + type - written);
        put_varint(&pprof->part, sum);
        written = type + 1;
    }
    vector_extend(&pprof->part, pprof->part.count + pprof->event_count - written);
    put_part(&pprof->message, SAMPLE_VALUES, &pprof->part);
}

static void write_sample(struct pprof *pprof, const struct pprof_sample *sample,
                         struct pprof_value *values, struct pprof_value *end) {
    const struct prefix_node *nodes = pprof->profile->stacks.nodes.items;
    for (stack_id stack = sample->stack; stack; stack = nodes[stack].parent)
        put_varint(&pprof->part, pprof->canonical.locations.number[nodes[stack].item]);
    if (sample->is_cut)
        put_varint(&pprof->part, pprof->cut_location = pprof->canonical.locations.ids.count + 1);
    put_part(&pprof->message, SAMPLE_LOCATIONS, &pprof->part);
    put_values(pprof, values, end);
    put_label(pprof, "comm", LABEL_TEXT, number_raw(pprof, sample->comm));
    put_label(pprof, "pid", LABEL_NUMBER, sample->pid == NO_ID ? 0 : sample->pid);
    put_label(pprof, "tid", LABEL_NUMBER, sample->tid == NO_ID ? 0 : sample->tid);
    put_own_labels(pprof, sample->labels);
    write_message(pprof, PROFILE_SAMPLE);
}

static void write_samples(struct pprof *pprof) {
    const struct canonical *canonical = &pprof->canonical;
    TABLE(struct pprof_sample) samples = {0};
    VECTOR(struct pprof_value) values = {0};
    uint32_t *type_of = selection_of_events(pprof->profile, pprof->events, pprof->event_count);
    vector_each (entry, &canonical->entries) {
        uint32_t type = type_of[canonical->events.ids.items[entry->event - 1]];
        if (type == NOT_FOUND)
            continue;
        const struct context *context =
            &pprof->profile->contexts.items[canonical->contexts.ids.items[entry->context - 1]];
        struct pprof_sample sample = {canonical->stacks.ids.items[entry->stack - 1],
                                      context->values[ATTRIBUTE_COMM],
                                      context->values[ATTRIBUTE_LABELS],
                                      context_number(context, ATTRIBUTE_PID),
                                      context_number(context, ATTRIBUTE_TID),
                                      context->values[ATTRIBUTE_CUT]};
        vector_push(&values,
                    (struct pprof_value){table_intern(&samples, &sample, sizeof sample), type,
                                         format_weight(pprof->job->options, entry->weight)});
    }
    vector_sort_by_key(&values);
    for (size_t first = 0, end = 0; first < values.count; first = end) {
        while (end < values.count && values.items[end].sample == values.items[first].sample)
            end++;
        write_sample(pprof, &samples.items[values.items[first].sample], &values.items[first],
                     &values.items[end]);
    }
    table_deinit(&samples);
    vector_deinit(&values);
    free(type_of);
}

/* pprof takes the first mapping for the program. That is the one with most weight that is no
 * library. */
static size_t place_of_program(const struct pprof *pprof) {
    const struct profile *profile = pprof->profile;
    const struct locations *locations = &profile->locations;
    uint64_t *weights = allocate(locations->objects.count, sizeof *weights);
    size_t best = 0;
    vector_each (entry, &profile->entries) {
        for (stack_id stack = entry->stack; stack;
             stack = profile->stacks.nodes.items[stack].parent) {
            object_id id = locations->all.items[profile->stacks.nodes.items[stack].item].object;
            const char *name = profile_text(profile, locations->objects.items[id].name);
            if (locations->objects.items[id].kind == OBJECT_USER && *name != '[' &&
                !strstr(name, ".so")) {
                weights[id] += entry->weight.samples;
                break;
            }
        }
    }
    const uint32_t *ids = pprof->canonical.objects.ids.items;
    for (size_t place = 0; place < pprof->canonical.objects.ids.count; place++)
        best = weights[ids[place]] > weights[ids[best]] ? place : best;
    free(weights);
    return best;
}

/* Each starts at 0, so that an address is the location's offset. */
static void write_mappings(struct pprof *pprof) {
    const struct locations *locations = &pprof->profile->locations;
    uint64_t *highest = allocate(locations->objects.count, sizeof *highest);
    vector_each (id, &pprof->canonical.locations.ids) {
        const struct location *location = &locations->all.items[*id];
        highest[location->object] = location->offset > highest[location->object]
                                        ? location->offset
                                        : highest[location->object];
    }
    for (size_t place = 0, program = place_of_program(pprof);
         place < pprof->canonical.objects.ids.count; place++) {
        const uint32_t *id =
            &pprof->canonical.objects.ids.items[!place ? program : place - (place <= program)];
        const struct object *object = &locations->objects.items[*id];
        byte_list *message = &pprof->message;
        put_number(message, MAPPING_ID, pprof->canonical.objects.number[*id]);
        put_number(message, MAPPING_LIMIT, highest[*id] + (highest[*id] < UINT64_MAX));
        put_number(message, MAPPING_FILE,
                   number_raw(pprof, object->path ? object->path : object->name));
        put_number(message, MAPPING_BUILD_ID, number_raw(pprof, object->build_id));
        put_number(message, MAPPING_HAS_FUNCTIONS, true);
        put_number(message, MAPPING_HAS_FILES, pprof->naming.options.lines);
        put_number(message, MAPPING_HAS_LINES, pprof->naming.options.lines);
        put_number(message, MAPPING_HAS_INLINES, !pprof->naming.options.no_inline);
        write_message(pprof, PROFILE_MAPPING);
    }
    free(highest);
}

static void put_line(struct pprof *pprof, struct pprof_function key, uint32_t line) {
    put_number(&pprof->part, LINE_FUNCTION, table_intern(&pprof->functions, &key, sizeof key) + 1);
    put_number(&pprof->part, LINE_NUMBER, line);
    put_part(&pprof->message, LOCATION_LINE, &pprof->part);
}

static void put_line_of_name(struct pprof *pprof, name_id id) {
    const struct function *function = function_of(&pprof->naming, id);
    const struct frame_name *name = &pprof->naming.all.items[id];
    struct pprof_function key;
    key.name = number_name(pprof, function->name);
    key.raw = number_raw(pprof, function->raw);
    key.file = number_name(pprof, name->file ? name->file : function->file);
    put_line(pprof, key, name->line);
}

static void write_locations(struct pprof *pprof) {
    vector_each (id, &pprof->canonical.locations.ids) {
        const struct location *location = &pprof->profile->locations.all.items[*id];
        struct name_span span = names_of(&pprof->naming, *id);
        put_number(&pprof->message, LOCATION_ID, pprof->canonical.locations.number[*id]);
        put_number(&pprof->message, LOCATION_MAPPING,
                   pprof->canonical.objects.number[location->object]);
        put_number(&pprof->message, LOCATION_ADDRESS, location->offset);
        for (uint32_t i = span.count; i--;)
            put_line_of_name(pprof, span.items[i]);
        write_message(pprof, PROFILE_LOCATION);
    }
    if (pprof->cut_location) {
        put_number(&pprof->message, LOCATION_ID, pprof->cut_location);
        put_line(pprof, (struct pprof_function){intern(&pprof->strings, CUT_NAME)}, 0);
        write_message(pprof, PROFILE_LOCATION);
    }
}

static void write_names(struct pprof *pprof) {
    vector_each (function, &pprof->functions) {
        put_number(&pprof->message, FUNCTION_ID, (uint64_t)(function - pprof->functions.items) + 1);
        put_number(&pprof->message, FUNCTION_NAME, function->name);
        put_number(&pprof->message, FUNCTION_RAW_NAME, function->raw);
        put_number(&pprof->message, FUNCTION_FILE, function->file);
        write_message(pprof, PROFILE_FUNCTION);
    }
    for (string_id id = 0; id <= pprof->strings.strings.count; id++) {
        struct string string = string_of(&pprof->strings, id);
        put_bytes(&pprof->message, string.text, string.length);
        write_message(pprof, PROFILE_STRING);
    }
}

static bool write_pprof(const struct profile *profile, const struct format_job *job) {
    struct pprof pprof = {profile, job};
    if (!(pprof.events = select_all_for_format(profile, job, &pprof.event_count)))
        return false;
    if (!pprof.event_count) { /* no reader takes a profile without a sample type */
        pprof.events = reallocate(pprof.events, 1, sizeof *pprof.events);
        pprof.event_count = select_event(pprof.events, profile, NULL, job->notes, job->error);
    }
    canonical_init(&pprof.canonical, profile);
    naming_init(&pprof.naming, profile, &job->options->naming);
    output_use_gzip(job->output);
    write_sample_types(&pprof);
    write_samples(&pprof);
    write_mappings(&pprof);
    write_locations(&pprof);
    write_names(&pprof);
    selections_destroy(pprof.events, pprof.event_count);
    canonical_deinit(&pprof.canonical);
    naming_deinit(&pprof.naming);
    interner_deinit(&pprof.strings);
    table_deinit(&pprof.functions);
    vector_deinit(&pprof.message);
    vector_deinit(&pprof.part);
    vector_deinit(&pprof.framed);
    return true;
}

const struct format pprof_format = {
    "pprof",    ".pprof",    "profile.proto, for go tool pprof", is_pprof,
    read_pprof, write_pprof, .other_endings = {".pb"},           .traits = FORMAT_IS_BINARY};
