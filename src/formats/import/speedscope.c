/* speedscope's JSON, sampled and evented. Each of its profiles is a thread. */
#include "formats/import/speedscope.h"

#include "formats/import/json_reader.h"

#include "base/text.h"

static const struct value_unit {
    const char *word, *event;
    enum unit unit;
    int power; /* of ten, to the model's unit */
} value_units[] = {{"nanoseconds", "time", UNIT_NANOSECONDS, 0},
                   {"microseconds", "time", UNIT_NANOSECONDS, 3},
                   {"milliseconds", "time", UNIT_NANOSECONDS, 6},
                   {"seconds", "time", UNIT_NANOSECONDS, 9},
                   {"bytes", "bytes", UNIT_BYTES, 0},
                   {"none", "weight", UNIT_COUNT, 0}};

struct open_frame {
    uint32_t frame;
    stack_id stack;
};

struct speedscope_reader {
    struct importer *importer;
    struct error *error;
    VECTOR(location_id) frames;
    int unitless_power;
    int64_t origin; /* the earliest time, if that is negative */
    /* Of the profile being read. */
    int power;
    struct entry entry;
    VECTOR(struct open_frame) open;
};

/* Other exporters give the line where a function starts. */
static bool has_sampled_lines(const char *exporter) {
    return starts_with(exporter, "py-spy") || starts_with(exporter, "rbspy") ||
           starts_with(exporter, "profconv");
}

static void read_frames(struct speedscope_reader *reader, struct json_value root) {
    struct importer *importer = reader->importer;
    bool keeps_lines = has_sampled_lines(json_string(json_get(root, "exporter")));
    struct json_items frames = json_items_of(json_get(json_get(root, "shared"), "frames"));
    for (struct json_value each; json_take(&frames, &each) && json_is_whole(each);) {
        struct json_value file = json_get(each, "file");
        uint32_t line = json_index(json_get(each, "line"));
        struct imported_frame frame = {json_import_text(importer, json_get(each, "name")),
                                       json_import_text(importer, file),
                                       keeps_lines && line != NOT_FOUND ? line : 0};
        if (!frame.name)
            frame.name = import_text(importer, bytes_of_text("[unnamed]"));
        vector_push(&reader->frames, import_location(importer, json_import_object(importer, file),
                                                     import_frame(importer, frame), 0));
    }
}

static const struct value_unit *unit_of_profile(struct json_value profile) {
    const char *word = json_string(json_get(profile, "unit"));
    for (size_t i = 0; i < COUNT_OF(value_units); i++)
        if (!strcmp(word, value_units[i].word))
            return &value_units[i];
    return NULL;
}

/* Finds what all profiles must agree on: whether there are times, their origin, and the scale. */
static void survey(struct speedscope_reader *reader, struct json_items profiles) {
    struct json_fractions fractions = {0};
    for (struct json_value profile, each; json_take(&profiles, &profile);) {
        const struct value_unit *unit = unit_of_profile(profile);
        int64_t start;
        if (!unit)
            continue;
        reader->importer->has_times &= unit->unit == UNIT_NANOSECONDS;
        if (json_integer(json_get(profile, "startValue"), unit->power, &start) &&
            start < reader->origin)
            reader->origin = start;
        if (unit->unit != UNIT_COUNT)
            continue;
        for (struct json_items weights = json_items_of(json_get(profile, "weights"));
             json_take(&weights, &each);)
            json_note_fraction(&fractions, each);
        /* The last position bounds the sum of the steps. */
        struct json_fractions steps = fractions;
        for (struct json_items events = json_items_of(json_get(profile, "events"));
             json_take(&events, &each);) {
            steps.sum = fractions.sum;
            json_note_fraction(&steps, json_get(each, "at"));
        }
        fractions = steps;
    }
    reader->unitless_power = json_power_for(fractions);
}

static bool open_frame(struct speedscope_reader *reader, uint32_t frame) {
    if (frame >= reader->frames.count)
        return fail(reader->error, "it names a frame that is not in shared.frames");
    if (reader->open.count == MAX_SHOWN_DEPTH)
        return fail(reader->error, "a stack has more than %d frames", MAX_SHOWN_DEPTH);
    stack_id callers = reader->open.count ? vector_last(&reader->open).stack : 0;
    stack_id stack = import_call(reader->importer, callers, reader->frames.items[frame]);
    vector_push(&reader->open, (struct open_frame){frame, stack});
    return true;
}

/* Where no frame is open, speedscope counts nothing. */
static void spend(struct speedscope_reader *reader, int64_t start, uint64_t weight) {
    if (!reader->open.count)
        return;
    reader->entry.stack = vector_last(&reader->open).stack;
    if (reader->importer->has_times)
        reader->entry.time = (uint64_t)start - (uint64_t)reader->origin;
    reader->entry.weight.period = weight;
    import_sample(reader->importer, reader->entry);
}

static bool read_sampled(struct speedscope_reader *reader, struct json_value profile,
                         int64_t time) {
    struct json_items samples = json_items_of(json_get(profile, "samples"));
    struct json_column weights = json_column_of(profile, "weights");
    size_t row = 0;
    for (struct json_value sample, frame; json_take(&samples, &sample); row++) {
        int64_t weight, start = time;
        if (!json_is(sample, JSON_ARRAY) || !json_is_whole(sample))
            return fail(reader->error, "sample %zu is not a list of frames", row);
        if (!json_integer(json_row(weights, row), reader->power, &weight) || weight < 0 ||
            __builtin_add_overflow(time, weight, &time))
            return fail(reader->error, "the weight of sample %zu is missing, negative or too large",
                        row);
        /* Most callers are those of the sample before, which are still open. */
        size_t depth = 0;
        for (struct json_items frames = json_items_of(sample); json_take(&frames, &frame);
             depth++) {
            if (depth < reader->open.count && reader->open.items[depth].frame == json_index(frame))
                continue;
            reader->open.count = depth;
            if (!open_frame(reader, json_index(frame)))
                return false;
        }
        reader->open.count = depth;
        spend(reader, start, (uint64_t)weight);
    }
    return row == weights.count || fail(reader->error, "it has more weights than samples");
}

static bool read_evented(struct speedscope_reader *reader, struct json_value profile,
                         int64_t time) {
    struct json_items events = json_items_of(json_get(profile, "events"));
    size_t row = 0;
    for (struct json_value event; json_take(&events, &event); row++) {
        const char *type = json_string(json_get(event, "type"));
        uint32_t frame = json_index(json_get(event, "frame"));
        int64_t at;
        if (!json_integer(json_get(event, "at"), reader->power, &at) ||
            at < (row ? time : reader->origin))
            return fail(reader->error, "event %zu has no time, or goes back in time", row);
        spend(reader, time, (uint64_t)at - (uint64_t)time);
        time = at;
        if (!strcmp(type, "O")) {
            if (!open_frame(reader, frame))
                return false;
        } else if (!strcmp(type, "C") && reader->open.count &&
                   vector_last(&reader->open).frame == frame) {
            reader->open.count--;
        } else {
            return fail(reader->error, "event %zu neither opens a frame nor closes the last", row);
        }
    }
    return !reader->open.count || fail(reader->error, "it ends with frames open");
}

static bool read_profile(struct speedscope_reader *reader, struct json_value profile) {
    struct importer *importer = reader->importer;
    const struct value_unit *unit = unit_of_profile(profile);
    if (!unit)
        return fail(reader->error, "its unit '%.40s' is none of speedscope's",
                    json_string(json_get(profile, "unit")));
    bool is_scaled = unit->unit == UNIT_COUNT && reader->unitless_power;
    reader->power = is_scaled ? reader->unitless_power : unit->power;
    struct imported_thread thread = NO_THREAD;
    thread.name = json_import_text(importer, json_get(profile, "name"));
    reader->entry = (struct entry){
        is_scaled ? json_fraction_event(importer, reader->power)
                  : import_event(importer, import_text(importer, bytes_of_text(unit->event)),
                                 unit->unit, EVENT_HAS_STACKS | EVENT_NO_COUNTS),
        import_thread(importer, thread)};
    reader->open.count = 0;
    int64_t start = 0;
    json_integer(json_get(profile, "startValue"), reader->power, &start);
    if (json_is(json_get(profile, "events"), JSON_ARRAY))
        return read_evented(reader, profile, start);
    return json_is(json_get(profile, "samples"), JSON_ARRAY)
               ? read_sampled(reader, profile, start)
               : fail(reader->error, "it has neither samples nor events");
}

static bool import_speedscope(struct importer *importer, struct json_value root,
                              struct error *error) {
    struct error cause;
    struct speedscope_reader reader = {importer, &cause};
    struct json_value list = json_get(root, "profiles"), profile;
    struct json_items profiles = json_items_of(list);
    bool is_valid = json_is(list, JSON_ARRAY) || fail(error, "it has no list of profiles");
    read_frames(&reader, root);
    importer->has_times = !json_denies_times(json_get(root, "name"));
    survey(&reader, profiles);
    for (size_t place = 0; json_take(&profiles, &profile); place++)
        if (!read_profile(&reader, profile) && is_valid)
            is_valid = fail(error, "profile %zu: %s", place, cause.message);
    vector_deinit(&reader.frames);
    vector_deinit(&reader.open);
    return is_valid;
}

static bool starts_as_speedscope(struct json_value root) {
    struct json_value first = json_first(json_get(root, "profiles"));
    return strstr(json_string(json_get(root, "$schema")), "speedscope") ||
           json_is(json_get(json_get(root, "shared"), "frames"), JSON_ARRAY) ||
           json_is(json_get(first, "samples"), JSON_ARRAY) ||
           json_is(json_get(first, "weights"), JSON_ARRAY) ||
           json_is(json_get(first, "events"), JSON_ARRAY);
}

bool is_speedscope(struct bytes bytes) {
    return json_recognise(bytes, starts_as_speedscope);
}

bool read_speedscope(const struct input *input, struct profile *profile, struct error *error) {
    return json_read(input, profile, import_speedscope, error);
}
