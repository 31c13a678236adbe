/* An XML archive -> the profile that it was written from. */
#include <libxml/SAX2.h>
#include <libxml/parser.h>

#include "base/file.h"
#include "formats/xml/archive.h"
#include "formats/xml/attributes.h"
#include "formats/xml/vocabulary.h"
#include "model/inference.h"
#include "model/runs.h"

enum { CHUNK_SIZE = 256 << 10, MOST_INLINED = 1024 };

struct item {
    uint32_t id;    /* in the profile */
    uint32_t depth; /* of a frame or stack; the frames of a location */
};

typedef VECTOR(struct item) item_list;

struct archive_reader {
    xmlParserCtxt *parser;
    struct profile *profile;
    struct error *error;
    bool failed, is_complete;
    unsigned depth;
    struct attributes attributes;
    struct weight total;
    uint64_t version;
    struct run run; /* while its labels are read; else its count is 0 */
    text_list labels;
    struct arena label_texts;
    item_list events, runs, contexts, objects, frames, locations, stacks, accesses;
};

bool is_xml(struct bytes bytes) {
    /* Passes over byte-order marks, blanks and the zero halves of UTF-16. */
    size_t at = 0;
    while (at < bytes.size && at < 4096 && strchr("\xef\xbb\xbf\xff\xfe \t\r\n", bytes.data[at]))
        at++;
    char start[10] = "";
    for (size_t length = 0; at < bytes.size && at < 8192 && length < sizeof start - 1; at++)
        length += (start[length] = (char)bytes.data[at]) != 0;
    return !strncmp(start, "<?xml", 5) || !strncmp(start, "<!", 2) ||
           !strncmp(start, "<profile", 8);
}

static void refuse(struct archive_reader *reader, const char *subject, const char *problem) {
    if (!reader->failed)
        error_set(reader->error, "line %d: %s%s", xmlSAX2GetLineNumber(reader->parser), subject,
                  problem);
    reader->failed = true;
}

static uint64_t number(struct archive_reader *reader, const char *name, uint64_t most) {
    return attribute_number(&reader->attributes, name, most);
}

static string_id text(struct archive_reader *reader, const char *name) {
    return attribute_text(&reader->attributes, name, &reader->profile->locations.strings);
}

static struct item optional(struct archive_reader *reader, const char *name,
                            const item_list *list) {
    uint64_t place = number(reader, name, list->count);
    return place ? list->items[place - 1] : (struct item){0};
}

static struct item required(struct archive_reader *reader, const char *name,
                            const item_list *list) {
    struct item item = optional(reader, name, list);
    if (!item.depth)
        reader->attributes.bad = name;
    return item;
}

static bool is_next(struct archive_reader *reader, const item_list *list) {
    if (number(reader, "id", UINT32_MAX) != list->count + 1)
        reader->attributes.bad = "id";
    return !reader->attributes.bad;
}

static void read_root(struct archive_reader *reader) {
    static const char *const truths[] = {"true", "1", "false", "0", NULL};
    uint64_t version = reader->version = number(reader, "version", UINT32_MAX);
    if (!version || version > ARCHIVE_VERSION) {
        char *cause =
            format_text("the archive is of format version %llu, and this profconv reads up to %d",
                        (unsigned long long)version, ARCHIVE_VERSION);
        refuse(reader, version ? cause : "the archive has no format version",
               version ? "; use a newer one" : "");
        free(cause);
    }
    reader->profile->detail = attribute_choice(&reader->attributes, "detail", detail_words);
    reader->profile->time_quantum = number(reader, "time-quantum", UINT64_MAX);
    reader->profile->damaged = attribute_flags(&reader->attributes, "damaged", truths) & 3;
}

static void read_fact(struct archive_reader *reader) {
    const char *name = profile_text(reader->profile, text(reader, "name"));
    profile_add_fact(reader->profile, name, profile_text(reader->profile, text(reader, "value")));
}

static void read_source(struct archive_reader *reader) {
    struct source_text source = {text(reader, "file"), (uint32_t)number(reader, "line", UINT32_MAX),
                                 text(reader, "text")};
    table_intern(&reader->profile->sources, &source, sizeof source);
}

/* The first word if it is absent. */
static uint32_t optional_choice(struct archive_reader *reader, const char *name, word_list words) {
    return attribute_bytes(&reader->attributes, name).size
               ? attribute_choice(&reader->attributes, name, words)
               : 0;
}

static void read_event(struct archive_reader *reader) {
    struct event event = {.name = text(reader, "name"),
                          .definition = text(reader, "definition"),
                          .repeat = (uint32_t)number(reader, "twin", UINT32_MAX),
                          .unit = optional_choice(reader, "unit", unit_words),
                          .kind = optional_choice(reader, "kind", event_kind_words),
                          .group = text(reader, "group"),
                          .lender = text(reader, "lender"),
                          .position = (uint32_t)number(reader, "position", UINT32_MAX),
                          .flags = attribute_flags(&reader->attributes, "flags", event_flag_words),
                          .lost = number(reader, "lost", UINT64_MAX),
                          .throttled = number(reader, "throttled", UINT64_MAX),
                          .excluded = {number(reader, "excluded-samples", UINT64_MAX),
                                       number(reader, "excluded-period", UINT64_MAX)}};
    for (size_t cause = 1; cause < CUT_CAUSES; cause++)
        event.cut[cause] = number(reader, cut_words[cause], UINT64_MAX);
    if (reader->events.count == MAX_EVENTS)
        refuse(reader, "there are more than 4096 events", "");
    else if (is_next(reader, &reader->events))
        vector_push(&reader->events, (struct item){profile_add_event(reader->profile, event), 1});
}

static void read_run(struct archive_reader *reader) {
    struct run run = {
        .id = number(reader, "hash", UINT64_MAX),
        .pair = number(reader, "pair", UINT32_MAX),
        .cpu_model = text(reader, "cpu-model"),
        .kernel = text(reader, "kernel"),
        .cores = (uint32_t)number(reader, "cores", UINT32_MAX),
        .status = (uint32_t)number(reader, "status", UINT32_MAX),
        .flags = attribute_flags(&reader->attributes, "flags", run_flag_words),
        .count = number(reader, "count", UINT32_MAX),
        .usage = {number(reader, "elapsed", UINT64_MAX), number(reader, "user", UINT64_MAX),
                  number(reader, "system", UINT64_MAX), number(reader, "cpu-wait", UINT64_MAX),
                  number(reader, "asleep", UINT64_MAX), number(reader, "peak-memory", UINT64_MAX),
                  number(reader, "unrecorded", UINT64_MAX)}};
    if (!run.count)
        reader->attributes.bad = "count";
    if (is_next(reader, &reader->runs))
        reader->run = run;
}

static void read_label(struct archive_reader *reader) {
    const char *key = profile_text(reader->profile, text(reader, "key")),
               *value = profile_text(reader->profile, text(reader, "value"));
    if (!reader->run.count)
        refuse(reader, "only a run has labels", "");
    else if (!*key || strpbrk(key, "=\n") || strchr(value, '\n'))
        reader->attributes.bad = strchr(value, '\n') ? "value" : "key";
    char *label = format_text("%s=%s", key, value);
    vector_push(&reader->labels, arena_text(&reader->label_texts, label, strlen(label)));
    free(label);
}

static void end_run(struct archive_reader *reader) {
    reader->run.labels = intern_labels(&reader->profile->locations.strings, &reader->labels);
    vector_push(&reader->runs, (struct item){profile_add_run(reader->profile, reader->run), 1});
    reader->labels.count = reader->run.count = 0;
}

/* Version 1 has no runs. */
static void add_only_run(struct profile *profile) {
    profile_add_run(
        profile,
        (struct run){.flags = may_hold_several_runs(profile) ? RUN_UNCOUNTED : 0, .count = 1});
    identify_run(profile);
}

static void read_context(struct archive_reader *reader) {
    struct context context = {0};
    for (enum attribute attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++) {
        const char *name = attribute_descriptions[attribute].name;
        enum attribute_kind kind = attribute_descriptions[attribute].kind;
        if (holds_text(kind))
            context.values[attribute] = text(reader, name);
        else if (kind == HOLDS_RUN)
            context.values[attribute] =
                reader->version > 1 ? required(reader, name, &reader->runs).id : 0;
        else if (attribute_bytes(&reader->attributes, name).size)
            context.values[attribute] =
                1 + (kind == HOLDS_WAIT ? attribute_choice(&reader->attributes, name, wait_words)
                                        : (uint32_t)number(reader, name, UINT32_MAX));
    }
    if (is_next(reader, &reader->contexts))
        vector_push(&reader->contexts,
                    (struct item){profile_add_context(reader->profile, context), 1});
}

static void read_object(struct archive_reader *reader) {
    struct object object = {text(reader, "name"), text(reader, "path"), text(reader, "build-id"),
                            attribute_choice(&reader->attributes, "kind", object_kind_words),
                            attribute_flags(&reader->attributes, "problems", problem_words)};
    if (is_next(reader, &reader->objects))
        vector_push(&reader->objects,
                    (struct item){locations_add_object(&reader->profile->locations, object), 1});
}

static void read_frame(struct archive_reader *reader) {
    struct item outer = optional(reader, "inlined-into", &reader->frames);
    struct frame frame = {number(reader, "start", UINT64_MAX), text(reader, "name"), outer.id,
                          text(reader, "file"), (uint32_t)number(reader, "line", UINT32_MAX)};
    if (outer.depth == MOST_INLINED || (!frame.name && (outer.depth || !frame.start)))
        reader->attributes.bad = frame.name ? "inlined-into" : "name";
    if (is_next(reader, &reader->frames))
        vector_push(&reader->frames,
                    (struct item){locations_add_frame(&reader->profile->locations, frame),
                                  outer.depth + 1});
}

static void read_location(struct archive_reader *reader) {
    struct item frame = optional(reader, "frame", &reader->frames);
    struct location location = {number(reader, "offset", UINT64_MAX),
                                required(reader, "object", &reader->objects).id, frame.id};
    if (is_next(reader, &reader->locations))
        vector_push(&reader->locations,
                    (struct item){locations_add(&reader->profile->locations, location),
                                  frame.depth ? frame.depth : 1});
}

static void read_stack(struct archive_reader *reader) {
    struct item stack = optional(reader, "extends", &reader->stacks);
    struct cursor words = cursor_over(attribute_bytes(&reader->attributes, "locations"), false);
    for (struct bytes word; (word = next_word(&words)).size || !stack.depth;) {
        uint64_t place;
        if (!parse_number(word, &place) || place - 1 >= reader->locations.count) {
            reader->attributes.bad = "locations";
            return;
        }
        stack.id = prefix_tree_child(&reader->profile->stacks, stack.id,
                                     reader->locations.items[place - 1].id);
        if ((stack.depth += reader->locations.items[place - 1].depth) > MAX_SHOWN_DEPTH) {
            refuse(reader, "a stack has more than 65536 frames", "");
            return;
        }
    }
    if (is_next(reader, &reader->stacks))
        vector_push(&reader->stacks, stack);
}

static void read_access(struct archive_reader *reader) {
    struct access access = {
        .address = number(reader, "address", UINT64_MAX),
        .source = number(reader, "source", UINT64_MAX),
        .offset = number(reader, "offset", UINT64_MAX),
        .region = text(reader, "region"),
        .variable = text(reader, "variable"),
        .file = text(reader, "file"),
        .line = (uint32_t)number(reader, "line", UINT32_MAX),
        .latency = (uint32_t)number(reader, "latency", UINT32_MAX),
        .node = (uint16_t)number(reader, "node", UINT16_MAX),
        .size = (uint8_t)number(reader, "size", UINT8_MAX),
        .flags = (uint8_t)attribute_flags(&reader->attributes, "flags", access_flag_words)};
    if (is_next(reader, &reader->accesses))
        vector_push(&reader->accesses,
                    (struct item){profile_add_access(reader->profile, access), 1});
}

static void read_entry(struct archive_reader *reader) {
    struct entry entry = {required(reader, "event", &reader->events).id,
                          required(reader, "context", &reader->contexts).id,
                          required(reader, "stack", &reader->stacks).id,
                          optional(reader, "access", &reader->accesses).id,
                          number(reader, "time", UINT64_MAX),
                          {number(reader, "samples", UINT64_MAX - reader->total.samples),
                           number(reader, "period", UINT64_MAX)}};
    if (!entry.weight.samples)
        reader->attributes.bad = "samples";
    weight_add(&reader->total, entry.weight);
    if (!reader->attributes.bad)
        profile_add_entry(reader->profile, entry);
}

static void open_element(void *context, const xmlChar *name, const xmlChar *prefix,
                         const xmlChar *uri, int namespace_count, const xmlChar **namespaces,
                         int attribute_count, int defaulted, const xmlChar **attributes) {
    /* The commonest come first. Those without a reader hold others, or can be worked out again. */
    static const struct {
        const char *name;
        unsigned depth;
        void (*read)(struct archive_reader *reader);
    } elements[] = {{"stack", 3, read_stack},
                    {"entry", 3, read_entry},
                    {"location", 3, read_location},
                    {"frame", 3, read_frame},
                    {"function", 3, NULL},
                    {"access", 3, read_access},
                    {"context", 3, read_context},
                    {"object", 3, read_object},
                    {"event", 3, read_event},
                    {"fact", 3, read_fact},
                    {"profile", 1, read_root},
                    {"header", 2, NULL},
                    {"events", 2, NULL},
                    {"summary", 2, NULL},
                    {"contexts", 2, NULL},
                    {"objects", 2, NULL},
                    {"frames", 2, NULL},
                    {"locations", 2, NULL},
                    {"stacks", 2, NULL},
                    {"accesses", 2, NULL},
                    {"entries", 2, NULL},
                    {"runs", 2, NULL},
                    {"sources", 2, NULL},
                    {"source", 3, read_source},
                    {"run", 3, read_run},
                    {"label", 4, read_label}};
    (void)prefix, (void)uri, (void)namespace_count, (void)namespaces, (void)defaulted;
    struct archive_reader *reader = context;
    size_t kind = 0;
    while (kind < COUNT_OF(elements) && strcmp(elements[kind].name, (const char *)name) != 0)
        kind++;
    reader->depth++;
    reader->attributes = (struct attributes){attributes, attribute_count, NULL};
    if (kind == COUNT_OF(elements) || elements[kind].depth != reader->depth)
        refuse(reader, "a profconv archive has no such element here: ", (const char *)name);
    else if (elements[kind].read)
        elements[kind].read(reader);
    if (reader->attributes.bad)
        refuse(reader, "this attribute is missing or has a bad value: ", reader->attributes.bad);
    if (reader->failed) /* only now, since this frees the attributes */
        xmlStopParser(reader->parser);
}

static void close_element(void *context, const xmlChar *name, const xmlChar *prefix,
                          const xmlChar *uri) {
    (void)name, (void)prefix, (void)uri;
    struct archive_reader *reader = context;
    if (reader->depth == 3 && reader->run.count)
        end_run(reader);
    reader->is_complete = !--reader->depth;
}

static void refuse_doctype(void *reader, const xmlChar *name, const xmlChar *public_id,
                           const xmlChar *system_id) {
    (void)name, (void)public_id, (void)system_id;
    refuse(reader, "an archive has no DOCTYPE, and none is loaded", "");
    xmlStopParser(((struct archive_reader *)reader)->parser);
}

#if LIBXML_VERSION >= 21200
static void take_error(void *context, const xmlError *problem) {
#else
static void take_error(void *context, xmlError *problem) {
#endif
    struct archive_reader *reader = context;
    if (problem->code == XML_ERR_NO_MEMORY)
        out_of_memory();
    if (problem->level < XML_ERR_ERROR || reader->failed)
        return;
    const char *message = problem->message ? problem->message : "";
    if (strstr(message, "Huge input lookup") || strstr(message, "length too long") ||
        strstr(message, "limit exceeded"))
        message = "an attribute is over the limit of 10 MB";
    error_set(reader->error, "line %d: %.*s", problem->line, (int)strcspn(message, "\n"), message);
    reader->failed = true;
}

bool read_xml(const struct input *input, struct profile *profile, struct error *error) {
    struct archive_reader reader = {.profile = profile, .error = error};
    xmlSAXHandler handlers = {.initialized = XML_SAX2_MAGIC,
                              .startElementNs = open_element,
                              .endElementNs = close_element,
                              .internalSubset = refuse_doctype,
                              .serror = take_error};
    xmlSetStructuredErrorFunc(&reader, take_error); /* for this thread; encoders report only so */
    reader.parser = require_memory(xmlCreatePushParserCtxt(&handlers, &reader, NULL, 0, NULL));
    /* With no DOCTYPE there are only the five standard entities to replace. */
    xmlCtxtUseOptions(reader.parser, XML_PARSE_NONET | XML_PARSE_NOENT);
    for (struct cursor rest = cursor_over(input->bytes, false); rest.left && !reader.failed;) {
        struct bytes chunk = cursor_bytes(&rest, rest.left < CHUNK_SIZE ? rest.left : CHUNK_SIZE);
        xmlParseChunk(reader.parser, (const char *)chunk.data, (int)chunk.size, false);
        if (input->mapped)
            release_pages(chunk);
    }
    bool was_well_formed = !reader.failed;
    xmlParseChunk(reader.parser, NULL, 0, true);
    if (was_well_formed && !reader.is_complete)
        error_set(error, "it is cut off at line %d", xmlSAX2GetLineNumber(reader.parser));
    xmlFreeDoc(reader.parser->myDoc);
    xmlFreeParserCtxt(reader.parser);
    xmlSetStructuredErrorFunc(NULL, NULL);
    item_list *lists[] = {&reader.events,    &reader.contexts, &reader.objects,  &reader.frames,
                          &reader.locations, &reader.stacks,   &reader.accesses, &reader.runs};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        vector_deinit(lists[i]);
    vector_deinit(&reader.labels);
    arena_deinit(&reader.label_texts);
    if (reader.version < FIRST_WITH_KINDS)
        infer_facts(profile);
    if (!profile->runs.count)
        add_only_run(profile);
    return reader.is_complete && !reader.failed;
}
