/*
 * The Firefox Profiler's processed format. Its tables are objects of columns. They began in each
 * thread, and moved to `shared`: the strings first, and the rest in version 60.
 */
#include "formats/import/firefox.h"

#include "formats/import/json_reader.h"

#include "base/text.h"

enum {
    NEWEST_VERSION = 70, /* the next put flags in place of nulls, in the table of frames */
    MILLISECONDS = 6,    /* as a power of ten of nanoseconds */
    MAX_INLINED = 1024
};

struct tables {
    struct json_column strings, source_file, resource_lib, resource_name;
    struct json_column function_name, function_resource, function_file, function_source;
    struct json_column frame_function, frame_address, frame_line, frame_depth, frame_lib;
    struct json_column stack_frame, stack_prefix, stack_offset;
};

struct stack_row {
    stack_id stack;
    frame_id frame;
    uint32_t depth, inlined;
};

struct firefox_reader {
    struct importer *importer;
    struct error *error;
    struct tables shared;
    VECTOR(object_id) libs;
    VECTOR(struct stack_row) stacks;
    int unitless_power;
    int64_t origin; /* the earliest time, if that is negative */
};

static struct json_value follow(struct json_column column, struct json_value row) {
    return json_row(column, json_index(row));
}

static struct tables tables_of(struct json_value owner) {
    struct json_value resources = json_get(owner, "resourceTable"),
                      functions = json_get(owner, "funcTable"),
                      frames = json_get(owner, "frameTable"),
                      stacks = json_get(owner, "stackTable");
    return (struct tables){json_column_of(owner, "stringArray"),
                           json_column_of(json_get(owner, "sources"), "filename"),
                           json_column_of(resources, "lib"),
                           json_column_of(resources, "name"),
                           json_column_of(functions, "name"),
                           json_column_of(functions, "resource"),
                           json_column_of(functions, "fileName"),
                           json_column_of(functions, "source"),
                           json_column_of(frames, "func"),
                           json_column_of(frames, "address"),
                           json_column_of(frames, "line"),
                           json_column_of(frames, "inlineDepth"),
                           json_column_of(frames, "lib"),
                           json_column_of(stacks, "frame"),
                           json_column_of(stacks, "prefix"),
                           json_column_of(stacks, "prefixOffset")};
}

static void read_libs(struct firefox_reader *reader, struct json_value owner) {
    struct json_items libs = json_items_of(json_get(owner, "libs"));
    reader->libs.count = 0;
    for (struct json_value lib; json_take(&libs, &lib) && json_is_whole(lib);) {
        struct json_value path = json_get(lib, "path");
        object_id object =
            json_import_object(reader->importer, *json_string(path) ? path : json_get(lib, "name"));
        vector_push(&reader->libs, object);
    }
}

static object_id object_of(struct firefox_reader *reader, const struct tables *tables,
                           uint32_t frame) {
    struct json_value resource =
        follow(tables->function_resource, json_row(tables->frame_function, frame));
    uint32_t lib = json_index(json_row(tables->frame_lib, frame));
    if (lib == NOT_FOUND)
        lib = json_index(follow(tables->resource_lib, resource));
    return lib < reader->libs.count
               ? reader->libs.items[lib]
               : json_import_object(
                     reader->importer,
                     follow(tables->strings, follow(tables->resource_name, resource)));
}

/* Until a profile is symbolicated, the name of a function is its address. */
static bool is_address(const char *name, uint64_t *address) {
    size_t length = strnlen(name, 20);
    return length > 2 && starts_with(name, "0x") &&
           read_hex(name + 2, name + length, address) == length - 2;
}

/* An inlined frame has a row of its own, and takes the place of the frame that it is inlined in. */
static bool add_stack(struct firefox_reader *reader, const struct tables *tables, uint32_t frame,
                      struct stack_row row) {
    struct importer *importer = reader->importer;
    struct json_value function = json_row(tables->frame_function, frame);
    struct json_value name = follow(tables->strings, follow(tables->function_name, function));
    if (!json_is(name, JSON_TEXT))
        return fail(reader->error, "stack %zu leads to no name", reader->stacks.count);
    struct json_value file =
        tables->function_source.count
            ? follow(tables->source_file, follow(tables->function_source, function))
            : follow(tables->function_file, function);
    uint32_t line = json_index(json_row(tables->frame_line, frame));
    bool is_inlined =
        row.frame && json_index(json_row(tables->frame_depth, frame)) == row.inlined + 1;
    row.inlined = is_inlined ? row.inlined + 1 : 0;
    if (++row.depth > MAX_SHOWN_DEPTH || row.inlined >= MAX_INLINED)
        return fail(reader->error, "a stack has more than %d frames, or %d at one address",
                    MAX_SHOWN_DEPTH, MAX_INLINED);
    uint64_t address = 0;
    int64_t stated = -1;
    json_integer(json_row(tables->frame_address, frame), 0, &stated);
    if (!is_inlined && is_address(json_string(name), &address) && stated >= 0) {
        row.frame = 0;
    } else {
        string_id text = json_import_text(importer, name);
        row.frame = import_frame(
            importer,
            (struct imported_frame){text ? text : import_text(importer, bytes_of_text("[unnamed]")),
                                    json_import_text(importer, follow(tables->strings, file)),
                                    line == NOT_FOUND ? 0 : line, is_inlined ? row.frame : 0});
    }
    row.stack = import_call(
        importer, is_inlined ? importer->profile->stacks.nodes.items[row.stack].parent : row.stack,
        import_location(importer, object_of(reader, tables, frame), row.frame, address));
    vector_push(&reader->stacks, row);
    return true;
}

static bool read_stacks(struct firefox_reader *reader, const struct tables *tables) {
    reader->stacks.count = 0;
    bool has_offsets = tables->stack_offset.count;
    struct json_column prefixes = has_offsets ? tables->stack_offset : tables->stack_prefix;
    for (uint32_t row = 0; row < tables->stack_frame.count; row++) {
        int64_t prefix = -1;
        json_integer(json_row(prefixes, row), 0, &prefix);
        bool is_root = prefix == (has_offsets ? 0 : -1);
        uint64_t caller = has_offsets ? row - (uint64_t)prefix : (uint64_t)prefix;
        if (row >= prefixes.count || (!is_root && caller >= row))
            return fail(reader->error, "stack %u does not come after its prefix", row);
        if (!add_stack(reader, tables, json_index(json_row(tables->stack_frame, row)),
                       is_root ? (struct stack_row){0} : reader->stacks.items[caller]))
            return false;
    }
    return true;
}

/* A table that is cut may have lost a column that changes the meaning of the others. */
static bool read_tables(struct firefox_reader *reader, struct json_value owner) {
    static const char *const needed[] = {"stackTable", "frameTable", "funcTable"};
    reader->stacks.count = 0;
    for (size_t i = 0; i < COUNT_OF(needed); i++)
        if (!json_is_whole(json_get(owner, needed[i])))
            return fail(reader->error, "it has no %s", needed[i]);
    struct tables tables = tables_of(owner);
    if (!tables.strings.count)
        tables.strings = reader->shared.strings;
    if (!tables.source_file.count)
        tables.source_file = reader->shared.source_file;
    if (json_is(json_get(owner, "libs"), JSON_ARRAY)) /* before version 41 */
        read_libs(reader, owner);
    return read_stacks(reader, &tables);
}

/* samply writes "12.1" for the second task that has the id 12. */
static int32_t task_id(struct json_value id) {
    const char *text = json_string(id);
    uint64_t number = *text >= '0' && *text <= '9' ? strtoull(text, NULL, 10) : json_index(id);
    return number < INT32_MAX ? (int32_t)number : NO_ID;
}

static bool is_unitless(struct json_value samples) {
    const char *type = json_string(json_get(samples, "weightType"));
    return !*type || !strcmp(type, "samples");
}

/* NOT_FOUND if the type of its weights is unknown. */
static event_id event_of(struct firefox_reader *reader, struct json_value samples, int *power) {
    struct importer *importer = reader->importer;
    const char *type = json_string(json_get(samples, "weightType"));
    bool is_time = !strcmp(type, "tracing-ms"), is_count = is_unitless(samples);
    *power = is_count ? reader->unitless_power : is_time ? MILLISECONDS : 0;
    if (is_count && *power)
        return json_fraction_event(importer, *power);
    if (!is_count && !is_time && strcmp(type, "bytes") != 0)
        return NOT_FOUND;
    const char *name = is_count ? "samples" : is_time ? "time" : "bytes";
    return import_event(importer, import_text(importer, bytes_of_text(name)),
                        is_count  ? UNIT_COUNT
                        : is_time ? UNIT_NANOSECONDS
                                  : UNIT_BYTES,
                        EVENT_HAS_STACKS | (is_count ? 0 : EVENT_NO_COUNTS));
}

static struct json_column times_of(struct json_value samples, bool *are_deltas) {
    struct json_column deltas = json_column_of(samples, "timeDeltas");
    *are_deltas = deltas.count;
    return deltas.count ? deltas : json_column_of(samples, "time");
}

static bool read_samples(struct firefox_reader *reader, struct json_value thread) {
    struct importer *importer = reader->importer;
    struct json_value samples = json_get(thread, "samples");
    if (!json_is_whole(samples) || !json_is(json_get(samples, "stack"), JSON_ARRAY))
        return fail(reader->error, "it has no table of samples");
    int power;
    bool are_deltas;
    struct json_column stacks = json_column_of(samples, "stack"),
                       weights = json_column_of(samples, "weight"),
                       times = times_of(samples, &are_deltas);
    struct entry entry = {
        event_of(reader, samples, &power),
        import_thread(importer,
                      (struct imported_thread){json_import_text(importer, json_get(thread, "name")),
                                               task_id(json_get(thread, "pid")),
                                               task_id(json_get(thread, "tid")), NO_ID})};
    if (entry.event == NOT_FOUND)
        return fail(reader->error, "its weightType is unknown");
    int64_t one = 1, time = 0;
    for (int i = 0; i < power && !weights.count; i++)
        one *= 10;
    for (size_t row = 0; row < stacks.count; row++) {
        struct json_value stack = json_row(stacks, row);
        int64_t weight = one, before = are_deltas ? time : 0;
        if (!json_is(stack, JSON_ABSENT) && json_index(stack) >= reader->stacks.count)
            return fail(reader->error, "sample %zu names no stack", row);
        if (weights.count && (!json_integer(json_row(weights, row), power, &weight) || weight < 0))
            return fail(reader->error, "the weight of sample %zu is missing, negative or too large",
                        row);
        if (importer->has_times &&
            (!json_integer(json_row(times, row), MILLISECONDS, &time) ||
             __builtin_add_overflow(before, time, &time) || time < reader->origin))
            return fail(reader->error, "sample %zu has no usable time", row);
        entry.stack =
            json_is(stack, JSON_ABSENT) ? 0 : reader->stacks.items[json_index(stack)].stack;
        entry.time = importer->has_times ? (uint64_t)time - (uint64_t)reader->origin : 0;
        entry.weight = (struct weight){(uint64_t)weight, (uint64_t)weight};
        import_sample(importer, entry);
    }
    return true;
}

/* Finds what all threads must agree on: whether there are times, their origin, and the scale. */
static void survey(struct firefox_reader *reader, struct json_items threads) {
    struct json_fractions fractions = {0};
    for (struct json_value thread; json_take(&threads, &thread);) {
        struct json_value samples = json_get(thread, "samples");
        struct json_column weights = json_column_of(samples, "weight");
        size_t count = json_is_whole(samples) ? json_column_of(samples, "stack").count : 0;
        bool are_deltas;
        struct json_column times = times_of(samples, &are_deltas);
        int64_t first;
        reader->importer->has_times &= times.count || !count;
        if (json_integer(json_row(times, 0), MILLISECONDS, &first) && first < reader->origin)
            reader->origin = first;
        if (!is_unitless(samples))
            continue;
        fractions.sum += weights.count ? 0 : (double)count;
        for (size_t row = 0; row < weights.count; row++)
            json_note_fraction(&fractions, json_row(weights, row));
    }
    reader->unitless_power = json_power_for(fractions);
}

static bool import_firefox(struct importer *importer, struct json_value root, struct error *error) {
    uint32_t version = json_index(json_get(json_get(root, "meta"), "preprocessedProfileVersion"));
    if (version == NOT_FOUND)
        return fail(error, "it is not a processed profile; save it from the Firefox Profiler");
    if (version > NEWEST_VERSION)
        return fail(error,
                    "it has version %u of the Firefox Profiler's format; the newest that "
                    "can be read is %d",
                    version, NEWEST_VERSION);
    struct error cause;
    struct json_value shared = json_get(root, "shared"), list = json_get(root, "threads"), thread;
    struct firefox_reader reader = {importer, &cause, tables_of(shared)};
    struct json_items threads = json_items_of(list);
    bool is_valid = json_is(list, JSON_ARRAY) || fail(error, "it has no list of threads");
    bool shares_stacks = json_is(json_get(shared, "stackTable"), JSON_OBJECT);
    read_libs(&reader, root);
    importer->has_times = !json_denies_times(json_get(json_get(root, "meta"), "product"));
    survey(&reader, threads);
    if (shares_stacks && !read_tables(&reader, shared))
        is_valid = fail(error, "its shared tables: %s", cause.message);
    for (size_t place = 0; json_take(&threads, &thread); place++) {
        bool is_read =
            (shares_stacks || read_tables(&reader, thread)) && read_samples(&reader, thread);
        if (!is_read && is_valid)
            is_valid = fail(error, "thread %zu: %s", place, cause.message);
    }
    vector_deinit(&reader.libs);
    vector_deinit(&reader.stacks);
    return is_valid;
}

/* Where `meta` lies too far in, its neighbours must tell. */
static bool starts_as_firefox(struct json_value root) {
    struct json_value meta = json_get(root, "meta"), shared = json_get(root, "shared");
    if (json_is_number(json_get(meta, "preprocessedProfileVersion")))
        return true;
    return !json_is_whole(root) && !json_is_whole(meta) &&
           (json_is(json_get(root, "libs"), JSON_ARRAY) ||
            json_is(json_get(root, "threads"), JSON_ARRAY) ||
            json_is(json_get(root, "counters"), JSON_ARRAY) ||
            json_is(json_get(meta, "markerSchema"), JSON_ARRAY) ||
            (json_is(shared, JSON_OBJECT) && json_is(json_get(shared, "frames"), JSON_ABSENT)));
}

bool is_firefox(struct bytes bytes) {
    return json_recognise(bytes, starts_as_firefox);
}

bool read_firefox(const struct input *input, struct profile *profile, struct error *error) {
    return json_read(input, profile, import_firefox, error);
}
