/* Fields come in any order, so all are indexed first. A sample counts if all it names is intact. */
#include <inttypes.h>
#include <limits.h>
#include <strings.h>

#include "base/byte_list.h"
#include "base/text.h"
#include "formats/import/importer.h"
#include "formats/import/pprof.h"
#include "model/runs.h"

/* A message's numbers by tag. A mapping or function has its id as the key. */
struct numbers {
    uint64_t of[MAPPING_BUILD_ID + 1];
};
enum { KEY_SIZE = 2 * sizeof(uint64_t) };

struct pprof_location {
    uint64_t id;
    location_id location;
    uint32_t depth : 31, is_cut_mark : 1; /* no depth if it is damaged */
};

struct sample_type {
    struct event event;
    event_id ids[2];  /* for positive and negative values; NOT_FOUND until needed */
    uint32_t counter; /* the type that counts its samples, or NOT_FOUND */
    uint64_t scale;
};

typedef VECTOR(uint64_t) number_list;

struct pprof_reader {
    struct importer importer;
    VECTOR(string_id) strings;
    VECTOR(struct numbers) type_messages, lines;
    VECTOR(struct cursor) location_messages;
    TABLE(struct numbers) mappings, functions;
    TABLE(struct pprof_location) locations;
    VECTOR(struct sample_type) types;
    uint64_t default_type, room_for_names;
    struct interner label_sets; /* as encoded */
    VECTOR(context_id) context_of_set;
    number_list stack, values; /* of one sample, like the next */
    byte_list labels;
    bool is_broken; /* what is being read is */
};

static bool is_message(uint64_t tag) {
    return tag < PROFILE_STRING || tag == PROFILE_PERIOD_TYPE;
}

static bool is_plausible(struct proto_field field) {
    bool has_bytes = is_message(field.tag) || field.tag == PROFILE_STRING;
    return field.tag && (field.tag >= PROFILE_COMMENT || has_bytes == (field.wire == WIRE_BYTES));
}

/* There is no magic number. The first fields must fit, and hold a byte that text would not. */
bool is_pprof(struct bytes bytes) {
    enum { MOST_FIELDS = 32 };
    struct cursor file = cursor_over(bytes, false);
    struct proto_field field, inner;
    bool has_strings = false, is_binary = false;
    for (int i = 0; i < MOST_FIELDS && next_proto_field(&file, &field); i++) {
        if (!is_plausible(field) ||
            (field.tag == PROFILE_STRING && !has_strings && field.part.left))
            return false;
        has_strings |= field.tag == PROFILE_STRING;
        while (is_message(field.tag) && next_proto_field(&field.part, &inner))
            is_binary |= inner.tag == 1 && inner.wire == WIRE_NUMBER;
        if (field.part.failed)
            return false;
        is_binary |= field.tag == PROFILE_SAMPLE && i == MOST_FIELDS - 1;
    }
    return is_binary || has_strings;
}

static struct numbers numbers_of(struct pprof_reader *reader, struct cursor message) {
    struct numbers numbers = {0};
    for (struct proto_field field; next_proto_field(&message, &field);)
        if (field.tag && field.tag < COUNT_OF(numbers.of))
            numbers.of[field.tag] = field.number;
    reader->is_broken |= message.failed;
    return numbers;
}

static string_id string_at(struct pprof_reader *reader, uint64_t index) {
    reader->is_broken |= index && index >= reader->strings.count;
    return index < reader->strings.count ? reader->strings.items[index] : 0;
}

static const char *text_at(struct pprof_reader *reader, uint64_t index) {
    return profile_text(reader->importer.profile, string_at(reader, index));
}

/* Returns how many bytes are whole fields. */
static size_t index_fields(struct pprof_reader *reader, struct bytes bytes) {
    struct cursor file = cursor_over(bytes, false);
    size_t intact = 0;
    for (struct proto_field field; next_proto_field(&file, &field) && is_plausible(field);) {
        struct numbers numbers = {0};
        if (field.tag == PROFILE_SAMPLE_TYPE || field.tag == PROFILE_MAPPING ||
            field.tag == PROFILE_FUNCTION)
            numbers = numbers_of(reader, field.part);
        if (reader->is_broken)
            break;
        if (field.tag == PROFILE_SAMPLE_TYPE && reader->type_messages.count <= MAX_EVENTS)
            vector_push(&reader->type_messages, numbers);
        else if (field.tag == PROFILE_MAPPING)
            table_intern(&reader->mappings, &numbers, KEY_SIZE);
        else if (field.tag == PROFILE_FUNCTION)
            table_intern(&reader->functions, &numbers, KEY_SIZE);
        else if (field.tag == PROFILE_LOCATION)
            vector_push(&reader->location_messages, field.part);
        else if (field.tag == PROFILE_STRING)
            vector_push(&reader->strings,
                        import_text(&reader->importer, cursor_bytes(&field.part, field.part.left)));
        else if (field.tag == PROFILE_DEFAULT_TYPE)
            reader->default_type = field.number;
        intact = bytes.size - file.left;
    }
    reader->is_broken = false;
    return intact;
}

static string_id joined(struct pprof_reader *reader, const char *a, const char *b, const char *c) {
    enum { LONGEST = 1024 };
    char *text = format_text("%.*s%s%.*s", LONGEST, a, b, LONGEST, c);
    string_id id = import_text(&reader->importer, bytes_of_text(text));
    free(text);
    return id;
}

/* A unit that is not known becomes a part of the name, so that it is added to no other. */
static struct sample_type type_of(struct pprof_reader *reader, const struct numbers *message) {
    static const struct {
        const char *word, *other;
        enum unit unit;
        uint64_t scale;
    } units[] = {{"count", "", UNIT_COUNT, 1},
                 {"samples", "objects", UNIT_COUNT, 1},
                 {"nanoseconds", "ns", UNIT_NANOSECONDS, 1},
                 {"microseconds", "us", UNIT_NANOSECONDS, 1000},
                 {"milliseconds", "ms", UNIT_NANOSECONDS, 1000000},
                 {"seconds", "s", UNIT_NANOSECONDS, 1000000000},
                 {"bytes", "byte", UNIT_BYTES, 1},
                 {"kilobytes", "kb", UNIT_BYTES, 1 << 10},
                 {"megabytes", "mb", UNIT_BYTES, 1 << 20}};
    const char *name = text_at(reader, message->of[TYPE_NAME]),
               *word = text_at(reader, message->of[TYPE_UNIT]);
    size_t i = 0;
    while (i < COUNT_OF(units) && strcasecmp(word, units[i].word) != 0 &&
           strcasecmp(word, units[i].other) != 0)
        i++;
    bool names_unit = i == COUNT_OF(units) && strcmp(name, word) != 0;
    i %= COUNT_OF(units);
    struct event event = {
        joined(reader, *name ? name : "unnamed", names_unit ? "-" : "", names_unit ? word : ""),
        .unit = units[i].unit};
    return (struct sample_type){event, {NOT_FOUND, NOT_FOUND}, NOT_FOUND, units[i].scale};
}

/* "samples" counts those of any time, and "alloc-samples" those of "alloc-space". */
static void find_counts(struct pprof_reader *reader, uint32_t counter) {
    const struct profile *profile = reader->importer.profile;
    const struct event *event = &reader->types.items[counter].event;
    const char *name = profile_text(profile, event->name);
    size_t stem = ends_with(name, "-samples") ? strlen(name) - strlen("samples") : 0;
    if (event->unit != UNIT_COUNT ||
        (strcmp(name + stem, "samples") != 0 && strcmp(name, "sample") != 0))
        return;
    vector_each (type, &reader->types)
        if (stem ? !strncmp(name, profile_text(profile, type->event.name), stem)
                 : type->event.unit == UNIT_NANOSECONDS && type->counter == NOT_FOUND)
            type->counter = counter;
    reader->types.items[counter].counter = counter;
}

/* NOT_FOUND past MAX_EVENTS. */
static event_id event_of(struct pprof_reader *reader, struct sample_type *type, bool is_negative) {
    struct profile *profile = reader->importer.profile;
    if (type->ids[is_negative] != NOT_FOUND || profile->events.count == MAX_EVENTS)
        return type->ids[is_negative];
    struct event event = type->event;
    event.position = (uint32_t)profile->events.count;
    event.flags = EVENT_HAS_STACKS | (type->counter == NOT_FOUND ? EVENT_NO_COUNTS : 0);
    if (is_negative)
        event.name = joined(reader, profile_text(profile, event.name), NEGATIVE_ENDING, "");
    while (table_find(&profile->events, &event, offsetof(struct event, group)) != NOT_FOUND)
        event.repeat++;
    return type->ids[is_negative] = profile_add_event(profile, event);
}

static bool read_types(struct pprof_reader *reader, struct error *error) {
    size_t count = reader->type_messages.count, first = count - 1;
    if (count > MAX_EVENTS)
        return fail(error, "it has more than %d sample types", MAX_EVENTS);
    string_id wanted = string_at(reader, reader->default_type);
    vector_each (message, &reader->type_messages)
        vector_push(&reader->types, type_of(reader, message));
    if (!count || reader->is_broken || !reader->strings.count)
        return fail(error, "it is a pprof profile without %s, so it may be cut short",
                    count ? "its table of names" : "sample types");
    for (size_t i = count; i--;) {
        find_counts(reader, (uint32_t)i);
        if (wanted && string_at(reader, reader->type_messages.items[i].of[TYPE_NAME]) == wanted)
            first = i;
    }
    event_of(reader, &reader->types.items[first], false);
    vector_each (type, &reader->types)
        event_of(reader, type, false);
    return true;
}

static object_id object_of(struct pprof_reader *reader, const struct numbers *mapping,
                           bool is_named) {
    struct locations *locations = &reader->importer.profile->locations;
    const char *path = text_at(reader, mapping->of[MAPPING_FILE]),
               *build_id = text_at(reader, mapping->of[MAPPING_BUILD_ID]);
    if (strnlen(path, PATH_MAX) == PATH_MAX || !*path)
        return is_named ? import_object(&reader->importer, 0, OBJECT_NONE)
                        : import_object(&reader->importer, intern(&locations->strings, "[unknown]"),
                                        OBJECT_UNMAPPED);
    bool is_kernel = starts_with(path, "[kernel.kallsyms]"),
         is_hex = strnlen(build_id, NAME_MAX) < NAME_MAX &&
                  !build_id[strspn(build_id, "0123456789abcdef")];
    return locations_add_object(
        locations, (struct object){intern(&locations->strings,
                                          is_kernel ? "[kernel.kallsyms]" : base_name(path)),
                                   string_at(reader, mapping->of[MAPPING_FILE]),
                                   is_hex ? string_at(reader, mapping->of[MAPPING_BUILD_ID]) : 0,
                                   is_kernel ? OBJECT_KERNEL : OBJECT_USER});
}

static frame_id add_line(struct pprof_reader *reader, const struct numbers *line, frame_id outer) {
    uint32_t place = table_find(&reader->functions, line, KEY_SIZE);
    reader->is_broken |= place == NOT_FOUND && line->of[LINE_FUNCTION];
    if (place == NOT_FOUND)
        return outer;
    const uint64_t *function = reader->functions.items[place].of;
    const char *raw = text_at(reader, function[FUNCTION_RAW_NAME]);
    string_id name = string_at(reader, function[FUNCTION_NAME]);
    if (!name || starts_with(raw, "_Z") || starts_with(raw, "_R"))
        name = string_at(reader, function[FUNCTION_RAW_NAME]);
    struct imported_frame frame = {
        name, string_at(reader, function[FUNCTION_FILE]),
        line->of[LINE_NUMBER] <= INT32_MAX ? (uint32_t)line->of[LINE_NUMBER] : 0, outer};
    return name ? import_frame(&reader->importer, frame) : outer;
}

static void read_location(struct pprof_reader *reader, struct cursor message) {
    reader->is_broken = false;
    struct numbers numbers = numbers_of(reader, message),
                   mapping = {{0, numbers.of[LOCATION_MAPPING]}};
    uint32_t place = table_find(&reader->mappings, &mapping, KEY_SIZE);
    mapping = place == NOT_FOUND ? mapping : reader->mappings.items[place];
    for (struct proto_field field; next_proto_field(&message, &field);)
        if (field.tag == LOCATION_LINE)
            vector_push(&reader->lines, numbers_of(reader, field.part));
    struct pprof_location location = {numbers.of[LOCATION_ID]};
    size_t depth = reader->lines.count ? reader->lines.count : 1;
    frame_id frame = 0;
    while (reader->lines.count)
        frame = add_line(reader, &reader->lines.items[--reader->lines.count], frame);
    location.location = import_location(
        &reader->importer, object_of(reader, &mapping, frame), frame,
        numbers.of[LOCATION_ADDRESS] - mapping.of[MAPPING_START] + mapping.of[MAPPING_OFFSET]);
    const struct profile *profile = reader->importer.profile;
    location.is_cut_mark =
        !mapping.of[MAPPING_ID] &&
        !strcmp(profile_text(profile, profile->locations.frames.items[frame].name), CUT_NAME);
    location.depth = reader->is_broken || depth > MAX_SHOWN_DEPTH ? 0 : depth & INT32_MAX;
    table_intern(&reader->locations, &location, sizeof location.id);
}

/* As "KEY=VALUE" on one line. */
static char *name_text(struct pprof_reader *reader, const uint64_t *label) {
    const char *key = text_at(reader, label[LABEL_KEY]), *unit = text_at(reader, label[LABEL_UNIT]);
    char *text = label[LABEL_TEXT]
                     ? format_text("%s=%s", key, text_at(reader, label[LABEL_TEXT]))
                     : format_text("%s=%" PRId64 "%s%s", key, (int64_t)label[LABEL_NUMBER],
                                   *unit ? " " : "", unit);
    for (size_t i = 0, key_length = strlen(key); text[i]; i++)
        if (text[i] == '\n' || (text[i] == '=' && i < key_length))
            text[i] = ' ';
    return text;
}

static context_id read_labels(struct pprof_reader *reader, struct cursor sample, bool is_cut) {
    struct imported_thread thread = NO_THREAD;
    text_list labels = {0};
    for (struct proto_field field; reader->room_for_names && next_proto_field(&sample, &field);) {
        if (field.tag != SAMPLE_LABEL)
            continue;
        struct numbers label = numbers_of(reader, field.part);
        const char *key = text_at(reader, label.of[LABEL_KEY]);
        bool is_id = !label.of[LABEL_TEXT] && label.of[LABEL_NUMBER] < INT32_MAX;
        if (label.of[LABEL_TEXT] && !strcmp(key, "comm")) {
            thread.name = string_at(reader, label.of[LABEL_TEXT]);
        } else if (is_id && (!strcmp(key, "pid") || !strcmp(key, "tid"))) {
            *(*key == 'p' ? &thread.pid : &thread.tid) = (int32_t)label.of[LABEL_NUMBER];
        } else if (*key) {
            vector_push(&labels, name_text(reader, label.of));
            size_t size = strlen(vector_last(&labels));
            reader->room_for_names -= size < reader->room_for_names ? size : reader->room_for_names;
        }
    }
    thread.is_cut = is_cut;
    thread.labels = intern_labels(&reader->importer.profile->locations.strings, &labels);
    vector_each (label, &labels)
        free((char *)*label);
    vector_deinit(&labels);
    return reader->is_broken || !reader->room_for_names ? NOT_FOUND
                                                        : import_thread(&reader->importer, thread);
}

/* Most samples have the labels of an earlier one. NOT_FOUND if they are damaged. */
static context_id context_of(struct pprof_reader *reader, struct cursor sample, bool is_cut) {
    vector_push(&reader->labels, is_cut);
    string_id set =
        intern_bytes(&reader->label_sets, (const char *)reader->labels.items, reader->labels.count);
    if (set > reader->context_of_set.count)
        vector_push(&reader->context_of_set, read_labels(reader, sample, is_cut));
    return reader->context_of_set.items[set - 1];
}

static bool split_sample(struct pprof_reader *reader, struct cursor sample) {
    reader->stack.count = reader->values.count = reader->labels.count = 0;
    for (struct proto_field field; next_proto_field(&sample, &field);) {
        number_list *list = field.tag == SAMPLE_LOCATIONS ? &reader->stack : &reader->values;
        if (field.tag == SAMPLE_LABEL) {
            put_varint(&reader->labels, field.part.left);
            put_bytes(&reader->labels, field.part.next, field.part.left);
        }
        if (field.tag != SAMPLE_LOCATIONS && field.tag != SAMPLE_VALUES)
            continue;
        if (field.wire == WIRE_NUMBER)
            vector_push(list, field.number);
        while (field.part.left)
            vector_push(list, cursor_varint(&field.part));
        sample.failed |= field.part.failed;
    }
    return !sample.failed && reader->values.count == reader->types.count;
}

static uint64_t magnitude(uint64_t value) {
    return value > INT64_MAX ? -value : value;
}

/* NULL, or what is wrong with it. */
static const char *read_sample(struct pprof_reader *reader, struct cursor sample) {
    reader->is_broken = false;
    if (!split_sample(reader, sample))
        return "does not have one value for each type";
    struct entry entry = {0};
    bool is_cut = false;
    for (size_t i = reader->stack.count, depth = 0; i--;) {
        uint64_t id = reader->stack.items[i], place = id - 1;
        if (place >= reader->locations.count || reader->locations.items[place].id != id)
            place = table_find(&reader->locations, &id, sizeof id);
        if (place == NOT_FOUND || !reader->locations.items[place].depth)
            return "has a frame that is missing or damaged";
        const struct pprof_location *location = &reader->locations.items[place];
        if (location->is_cut_mark && !depth && i)
            is_cut = true;
        else if ((depth += location->depth) > MAX_SHOWN_DEPTH)
            return "has too many frames";
        else
            entry.stack = import_call(&reader->importer, entry.stack, location->location);
    }
    if ((entry.context = context_of(reader, sample, is_cut)) == NOT_FOUND)
        return reader->room_for_names ? "has a damaged label" : "is past the limit for labels";
    vector_each (type, &reader->types) {
        uint64_t value = reader->values.items[type - reader->types.items],
                 count = type->counter == NOT_FOUND ? 0 : reader->values.items[type->counter];
        if (!value)
            continue;
        if ((entry.event = event_of(reader, type, value > INT64_MAX)) == NOT_FOUND)
            return "needs one event too many";
        reader->importer.profile->has_wrapped |=
            __builtin_mul_overflow(magnitude(value), type->scale, &entry.weight.period);
        entry.weight.samples = count ? magnitude(count) : 1;
        import_sample(&reader->importer, entry);
    }
    return NULL;
}

static bool read_samples(struct pprof_reader *reader, struct cursor file, struct error *error) {
    size_t number = 0, skipped = 0;
    vector_each (message, &reader->location_messages)
        read_location(reader, *message);
    for (struct proto_field field; next_proto_field(&file, &field);) {
        number += field.tag == PROFILE_SAMPLE;
        const char *fault = field.tag == PROFILE_SAMPLE ? read_sample(reader, field.part) : NULL;
        if (fault && !skipped++)
            error_set(error, "sample %zu %s", number, fault);
    }
    if (skipped > 1)
        error_set(error, "%s; %zu samples are skipped in all", error->message, skipped);
    return !skipped;
}

bool read_pprof(const struct input *input, struct profile *profile, struct error *error) {
    struct pprof_reader reader = {{profile}, .room_for_names = most_composed_text(input)};
    struct bytes intact = {input->bytes.data, index_fields(&reader, input->bytes)};
    bool is_whole =
        read_types(&reader, error) && read_samples(&reader, cursor_over(intact, false), error);
    if (intact.size < input->bytes.size)
        is_whole = fail(error, "it is cut short or damaged at byte %zu%s", intact.size,
                        profile->entries.count ? "" : ", before any sample has its names");
    import_finish(&reader.importer);
    vector_deinit(&reader.strings);
    vector_deinit(&reader.type_messages);
    vector_deinit(&reader.lines);
    vector_deinit(&reader.location_messages);
    table_deinit(&reader.mappings);
    table_deinit(&reader.functions);
    table_deinit(&reader.locations);
    vector_deinit(&reader.types);
    interner_deinit(&reader.label_sets);
    vector_deinit(&reader.context_of_set);
    vector_deinit(&reader.stack);
    vector_deinit(&reader.values);
    vector_deinit(&reader.labels);
    return is_whole;
}
