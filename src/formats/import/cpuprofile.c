/* V8's .cpuprofile: Profiler.Profile of the DevTools protocol, and the nested `head` before it. */
#include <stdio.h>

#include "formats/import/json_reader.h"

enum { MICROSECONDS = 3 }; /* as a power of ten of nanoseconds */

enum node_state { NODE_NEW, NODE_ON_PATH, NODE_PLACED };

struct node {
    uint32_t id;     /* the key */
    uint32_t parent; /* its place, or NOT_FOUND */
    struct json_value fields;
    enum node_state state;
    stack_id stack;
    uint32_t depth;
};

struct timed_sample {
    int64_t time;
    stack_id stack;
    uint32_t place;
};

struct v8_reader {
    struct importer *importer;
    struct error *error;
    bool is_nested, has_all_nodes;
    TABLE(struct node) nodes;
    VECTOR(uint32_t) path;
    VECTOR(struct timed_sample) samples;
};

static uint32_t find_node(const struct v8_reader *reader, struct json_value id) {
    uint32_t key = json_index(id);
    return key == NOT_FOUND ? NOT_FOUND : table_find(&reader->nodes, &key, sizeof key);
}

/* Without samples, nested nodes need no ids. */
static bool add_node(struct v8_reader *reader, struct json_value fields, uint32_t parent) {
    size_t place = reader->nodes.count;
    struct node node = {json_index(json_get(fields, "id")), parent, fields};
    if (node.id == NOT_FOUND && !reader->is_nested)
        return fail(reader->error, "node %zu has no id", place);
    node.id = node.id == NOT_FOUND ? NOT_FOUND - 1 - (uint32_t)place : node.id;
    return table_intern(&reader->nodes, &node, sizeof node.id) == place ||
           fail(reader->error, "two nodes have the id %u", node.id);
}

/* Nested children are added as they are met, so the loop reaches them too. */
static bool link_nodes(struct v8_reader *reader) {
    for (uint32_t place = 0; place < reader->nodes.count; place++) {
        struct json_value fields = reader->nodes.items[place].fields, child;
        struct json_value parent = json_get(fields, "parent");
        if (json_is_number(parent)) {
            reader->nodes.items[place].parent = find_node(reader, parent);
            if (reader->nodes.items[place].parent == NOT_FOUND)
                return fail(reader->error, "node %u has lost its parent",
                            reader->nodes.items[place].id);
        }
        struct json_items children = json_items_of(json_get(fields, "children"));
        while (json_take(&children, &child)) {
            if (reader->is_nested && !add_node(reader, child, place))
                return false;
            uint32_t found = find_node(reader, child);
            if (found == NOT_FOUND)
                continue;
            struct node *node = &reader->nodes.items[found];
            if (node->parent != NOT_FOUND && node->parent != place)
                return fail(reader->error, "node %u has two parents", node->id);
            node->parent = place;
        }
    }
    return true;
}

/* The line is where the function starts, so it serves only to tell the anonymous apart. */
static location_id location_of(struct v8_reader *reader, struct json_value call) {
    struct importer *importer = reader->importer;
    struct json_value url = json_get(call, "url");
    object_id script = json_import_object(importer, url);
    struct imported_frame frame = {json_import_text(importer, json_get(call, "functionName")),
                                   json_import_text(importer, url)};
    if (!frame.name) {
        const struct profile *profile = importer->profile;
        uint32_t line = json_index(json_get(call, "lineNumber"));
        char name[256] = "(anonymous)";
        if (frame.file && line != NOT_FOUND)
            snprintf(name, sizeof name, "(anonymous) %.200s:%u",
                     profile_text(profile, profile->locations.objects.items[script].name),
                     line + !reader->is_nested);
        frame.name = import_text(importer, bytes_of_text(name));
    }
    return import_location(importer, script, import_frame(importer, frame), 0);
}

/* Its parent has been placed. */
static bool place_node(struct v8_reader *reader, struct node *node) {
    struct json_value call = reader->is_nested ? node->fields : json_get(node->fields, "callFrame");
    struct json_value name = json_get(call, "functionName");
    if (!json_is(name, JSON_TEXT))
        return fail(reader->error, "node %u has no functionName", node->id);
    if (node->parent != NOT_FOUND || strcmp(json_string(name), "(root)") != 0) {
        struct node parent = {0};
        if (node->parent != NOT_FOUND)
            parent = reader->nodes.items[node->parent];
        else if (!reader->has_all_nodes)
            return fail(reader->error, "node %u has lost its parent", node->id);
        if (parent.depth == MAX_SHOWN_DEPTH)
            return fail(reader->error, "a stack has more than %d frames", MAX_SHOWN_DEPTH);
        node->depth = parent.depth + 1;
        node->stack = import_call(reader->importer, parent.stack, location_of(reader, call));
    }
    node->state = NODE_PLACED;
    return true;
}

static bool find_stack(struct v8_reader *reader, uint32_t place, stack_id *stack) {
    struct node *nodes = reader->nodes.items;
    for (uint32_t at = place; at != NOT_FOUND && nodes[at].state != NODE_PLACED;
         at = nodes[at].parent) {
        if (nodes[at].state == NODE_ON_PATH)
            return fail(reader->error, "node %u is its own ancestor", nodes[at].id);
        nodes[at].state = NODE_ON_PATH;
        vector_push(&reader->path, at);
    }
    while (reader->path.count)
        if (!place_node(reader, &nodes[reader->path.items[--reader->path.count]]))
            return false;
    *stack = nodes[place].stack;
    return true;
}

static struct entry blank_entry(struct importer *importer) {
    const char *name = importer->has_times ? "time" : "samples";
    event_id event =
        import_event(importer, import_text(importer, bytes_of_text(name)),
                     importer->has_times ? UNIT_NANOSECONDS : UNIT_COUNT, EVENT_HAS_STACKS);
    return (struct entry){event, import_thread(importer, NO_THREAD)};
}

/* Only where there are no samples, with which these counts often disagree. */
static bool read_hit_counts(struct v8_reader *reader) {
    struct entry entry = blank_entry(reader->importer);
    for (uint32_t place = 0; place < reader->nodes.count; place++) {
        uint32_t hits = json_index(json_get(reader->nodes.items[place].fields, "hitCount"));
        if (!hits || hits == NOT_FOUND)
            continue;
        if (!find_stack(reader, place, &entry.stack))
            return false;
        entry.weight = (struct weight){hits, hits};
        import_sample(reader->importer, entry);
    }
    return true;
}

static int compare_samples(const void *a, const void *b, void *context) {
    (void)context;
    const struct timed_sample *x = a, *y = b;
    return x->time != y->time ? COMPARE(x->time, y->time) : COMPARE(x->place, y->place);
}

/* Puts the samples in order, since deltas may be negative, and finds when the last one ends. */
static bool read_times(struct v8_reader *reader, struct json_value root, int64_t *end) {
    struct json_column deltas = json_column_of(root, "timeDeltas");
    struct json_column times = deltas.count ? deltas : json_column_of(root, "timestamps");
    if (!times.count)
        return true;
    int64_t time = 0;
    bool is_ordered = true;
    json_integer(json_get(root, "startTime"), MICROSECONDS, &time);
    vector_each (sample, &reader->samples) {
        if (!json_integer(json_row(times, sample->place), MICROSECONDS, &sample->time) ||
            (deltas.count && __builtin_add_overflow(time, sample->time, &sample->time)) ||
            sample->time < 0)
            return fail(reader->error, "sample %u has no usable time", sample->place);
        is_ordered &= !sample->place || sample->time >= time;
        time = sample->time;
    }
    if (!is_ordered)
        vector_sort(&reader->samples, compare_samples, NULL);
    json_integer(deltas.count ? json_get(root, "endTime") : json_row(times, reader->samples.count),
                 MICROSECONDS, end);
    reader->importer->has_times = true;
    return true;
}

/* A sample lasts until the next, as in DevTools. */
static bool read_samples(struct v8_reader *reader, struct json_value root) {
    struct json_items ids = json_items_of(json_get(root, "samples"));
    bool is_valid = true;
    for (struct json_value id; is_valid && json_take(&ids, &id);) {
        struct timed_sample sample = {.place = (uint32_t)reader->samples.count};
        uint32_t node = find_node(reader, id);
        is_valid = node == NOT_FOUND ? fail(reader->error, "sample %u names no node", sample.place)
                                     : find_stack(reader, node, &sample.stack);
        if (is_valid)
            vector_push(&reader->samples, sample);
    }
    int64_t end = 0;
    is_valid &= read_times(reader, root, &end);
    struct entry entry = blank_entry(reader->importer);
    vector_each (sample, &reader->samples) {
        entry.stack = sample->stack;
        entry.weight = (struct weight){1, 1};
        if (reader->importer->has_times) {
            int64_t next = sample < &vector_last(&reader->samples) ? sample[1].time
                           : is_valid                              ? end
                                                                   : 0;
            entry.time = (uint64_t)sample->time;
            entry.weight.period = next > sample->time ? (uint64_t)(next - sample->time) : 0;
        }
        import_sample(reader->importer, entry);
    }
    return is_valid;
}

static bool import_cpuprofile(struct importer *importer, struct json_value root,
                              struct error *error) {
    struct json_value head = json_get(root, "head"), list = json_get(root, "nodes"), node;
    struct v8_reader reader = {importer, error, json_is(head, JSON_OBJECT), json_is_whole(list)};
    bool is_valid = !reader.is_nested || add_node(&reader, head, NOT_FOUND);
    reader.has_all_nodes |= reader.is_nested;
    for (struct json_items nodes = json_items_of(reader.is_nested ? json_absent : list);
         is_valid && json_take(&nodes, &node) && (json_is_whole(node) || reader.has_all_nodes);)
        is_valid = add_node(&reader, node, NOT_FOUND);
    is_valid =
        is_valid && (reader.nodes.count || fail(error, "it has no nodes")) && link_nodes(&reader) &&
        (json_is(json_first(json_get(root, "samples")), JSON_ABSENT) ? read_hit_counts(&reader)
                                                                     : read_samples(&reader, root));
    table_deinit(&reader.nodes);
    vector_deinit(&reader.path);
    vector_deinit(&reader.samples);
    return is_valid;
}

static bool starts_as_cpuprofile(struct json_value root) {
    struct json_value head = json_get(root, "head");
    bool has_more = !json_is_whole(root);
    return json_is(json_get(json_first(json_get(root, "nodes")), "callFrame"), JSON_OBJECT) ||
           json_is(json_get(head, "functionName"), JSON_TEXT) ||
           json_is(json_get(root, "timeDeltas"), JSON_ARRAY) ||
           (has_more && (json_is(json_get(head, "children"), JSON_ARRAY) ||
                         json_is_number(json_first(json_get(root, "samples"))) ||
                         json_is_number(json_first(json_get(root, "timestamps")))));
}

static bool is_cpuprofile(struct bytes bytes) {
    return json_recognise(bytes, starts_as_cpuprofile);
}

static bool read_cpuprofile(const struct input *input, struct profile *profile,
                            struct error *error) {
    return json_read(input, profile, import_cpuprofile, error);
}

const struct format cpuprofile_format = {"cpuprofile", .recognise = is_cpuprofile,
                                         .read = read_cpuprofile};
