/* `--format xml`. An attribute that would be empty or 0 is left out. */
#include "aggregate/canonical.h"
#include "aggregate/function_weights.h"
#include "base/text.h"
#include "formats/xml/archive.h"
#include "formats/xml/markup.h"
#include "formats/xml/vocabulary.h"

struct archive {
    const struct profile *profile;
    struct canonical canonical;
    struct markup markup;
};

/* Unprintable bytes, and the backslash itself, become \xNN. */
static void put_escaped(struct archive *archive, const char *name, struct bytes text) {
    for (size_t at = 0; at < text.size;) {
        const uint8_t *backslash = memchr(text.data + at, '\\', text.size - at);
        size_t end = backslash ? (size_t)(backslash - text.data) : text.size;
        while (at < end) {
            size_t plain = printable_span((const char *)text.data + at, end - at);
            output_bytes(&archive->markup.value, text.data + at, plain);
            if ((at += plain) < end)
                output_format(&archive->markup.value, "\\x%02x", text.data[at++]);
        }
        if (backslash)
            output_format(&archive->markup.value, "\\x%02x", text.data[at++]);
    }
    if (text.size)
        markup_value(&archive->markup, name);
}

static struct bytes text_bytes(const struct archive *archive, string_id id) {
    struct string string = string_of(&archive->profile->locations.strings, id);
    return (struct bytes){(const uint8_t *)string.text, string.length};
}

static void put_text(struct archive *archive, const char *name, string_id id) {
    put_escaped(archive, name, text_bytes(archive, id));
}

static void put_number(struct archive *archive, const char *name, uint64_t number) {
    if (number)
        markup_number(&archive->markup, name, number);
}

static void put_hex(struct archive *archive, const char *name, uint64_t number) {
    if (!number)
        return;
    output_text(&archive->markup.value, "0x");
    output_hex(&archive->markup.value, number);
    markup_value(&archive->markup, name);
}

static void put_flags(struct archive *archive, const char *name, const char *const *words,
                      uint32_t bits) {
    for (unsigned bit = 0; words[bit]; bit++)
        if (bits >> bit & 1)
            output_format(&archive->markup.value, "%s%s", archive->markup.value.used ? " " : "",
                          words[bit]);
    if (archive->markup.value.used)
        markup_value(&archive->markup, name);
}

static void put_event(struct archive *archive, uint32_t id) {
    const struct event *event = &archive->profile->events.items[id];
    put_text(archive, "name", event->name);
    put_text(archive, "definition", event->definition);
    if (event->kind)
        markup_attribute(&archive->markup, "kind", event_kind_words[event->kind]);
    put_number(archive, "twin", event->repeat);
    if (event->unit)
        markup_attribute(&archive->markup, "unit", unit_words[event->unit]);
    put_text(archive, "group", event->group);
    put_text(archive, "lender", event->lender);
    put_number(archive, "position", event->position);
    put_flags(archive, "flags", event_flag_words, event->flags);
    put_number(archive, "lost", event->lost);
    put_number(archive, "throttled", event->throttled);
    for (size_t cause = 1; cause < CUT_CAUSES; cause++)
        put_number(archive, cut_words[cause], event->cut[cause]);
    put_number(archive, "excluded-samples", event->excluded.samples);
    put_number(archive, "excluded-period", event->excluded.period);
}

static void put_run(struct archive *archive, uint32_t id) {
    const struct run *run = &archive->profile->runs.items[id];
    put_hex(archive, "hash", run->id);
    put_number(archive, "pair", run->pair);
    put_number(archive, "count", run->count);
    put_flags(archive, "flags", run_flag_words, run->flags);
    put_number(archive, "status", run->status);
    put_number(archive, "elapsed", run->usage.elapsed);
    put_number(archive, "user", run->usage.user);
    put_number(archive, "system", run->usage.system);
    put_number(archive, "cpu-wait", run->usage.cpu_wait);
    put_number(archive, "asleep", run->usage.asleep);
    put_number(archive, "peak-memory", run->usage.peak_memory);
    put_number(archive, "unrecorded", run->usage.unrecorded);
    put_text(archive, "cpu-model", run->cpu_model);
    put_number(archive, "cores", run->cores);
    put_text(archive, "kernel", run->kernel);
    for (struct cursor lines = cursor_over(text_bytes(archive, run->labels), false); lines.left;) {
        struct cursor line = cursor_over(cursor_line(&lines), false);
        markup_open(&archive->markup, "label");
        put_escaped(archive, "key", cursor_until(&line, '='));
        put_escaped(archive, "value", cursor_bytes(&line, line.left));
        markup_close(&archive->markup);
    }
}

static void put_context(struct archive *archive, uint32_t id) {
    for (enum attribute attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++) {
        const struct attribute_description *description = &attribute_descriptions[attribute];
        uint32_t value = archive->profile->contexts.items[id].values[attribute];
        if (holds_text(description->kind))
            put_text(archive, description->name, value);
        else if (description->kind == HOLDS_RUN)
            put_number(archive, description->name, archive->canonical.runs.number[value]);
        else if (value && description->kind == HOLDS_WAIT)
            markup_attribute(&archive->markup, description->name, wait_words[value - 1]);
        else if (value)
            markup_number(&archive->markup, description->name, value - 1);
    }
}

static void put_object(struct archive *archive, uint32_t id) {
    const struct object *object = &archive->profile->locations.objects.items[id];
    put_text(archive, "name", object->name);
    put_text(archive, "path", object->path);
    put_text(archive, "build-id", object->build_id);
    markup_attribute(&archive->markup, "kind", object_kind_words[object->kind]);
    put_flags(archive, "problems", problem_words, object->problems);
}

static void put_frame(struct archive *archive, uint32_t id) {
    const struct frame *frame = &archive->profile->locations.frames.items[id];
    put_text(archive, "name", frame->name);
    put_hex(archive, "start", frame->start);
    put_number(archive, "inlined-into", archive->canonical.frames.number[frame->inlined_into]);
    put_text(archive, "file", frame->file);
    put_number(archive, "line", frame->line);
}

static void put_location(struct archive *archive, uint32_t id) {
    const struct location *location = &archive->profile->locations.all.items[id];
    put_number(archive, "object", archive->canonical.objects.number[location->object]);
    put_hex(archive, "offset", location->offset);
    put_number(archive, "frame", archive->canonical.frames.number[location->frame]);
}

static void put_stack(struct archive *archive, uint32_t id) {
    const struct prefix_node *nodes = archive->profile->stacks.nodes.items;
    VECTOR(uint32_t) backward = {0};
    do
        vector_push(&backward, archive->canonical.locations.number[nodes[id].item]);
    while ((id = nodes[id].parent) && !archive->canonical.stacks.number[id]);
    put_number(archive, "extends", archive->canonical.stacks.number[id]);
    while (backward.count) {
        output_decimal(&archive->markup.value, backward.items[--backward.count]);
        output_repeat(&archive->markup.value, ' ', backward.count > 0);
    }
    markup_value(&archive->markup, "locations");
    vector_deinit(&backward);
}

static void put_access(struct archive *archive, uint32_t id) {
    const struct access *access = &archive->profile->accesses.items[id];
    put_hex(archive, "address", access->address);
    put_hex(archive, "source", access->source);
    put_text(archive, "region", access->region);
    put_hex(archive, "offset", access->offset);
    put_text(archive, "variable", access->variable);
    put_text(archive, "file", access->file);
    put_number(archive, "line", access->line);
    put_number(archive, "latency", access->latency);
    put_number(archive, "node", access->node);
    put_number(archive, "size", access->size);
    put_flags(archive, "flags", access_flag_words, access->flags);
}

static void put_list(struct archive *archive, const char *list, const char *element,
                     const struct numbering *numbering,
                     void (*put)(struct archive *archive, uint32_t id)) {
    markup_open(&archive->markup, list);
    vector_each (id, &numbering->ids) {
        markup_open(&archive->markup, element);
        put_number(archive, "id", numbering->number[*id]);
        put(archive, *id);
        markup_close(&archive->markup);
    }
    markup_close(&archive->markup);
}

static void put_entries(struct archive *archive) {
    markup_open(&archive->markup, "entries");
    vector_each (entry, &archive->canonical.entries) {
        markup_open(&archive->markup, "entry");
        put_number(archive, "event", entry->event);
        put_number(archive, "context", entry->context);
        put_number(archive, "stack", entry->stack);
        put_number(archive, "access", entry->access);
        put_number(archive, "time", entry->time);
        put_number(archive, "samples", entry->weight.samples);
        put_number(archive, "period", entry->weight.period);
        markup_close(&archive->markup);
    }
    markup_close(&archive->markup);
}

static void put_facts(struct archive *archive) {
    struct fact *facts = profile_facts_in_order(archive->profile);
    markup_open(&archive->markup, "header");
    for (size_t i = 0; i < archive->profile->facts.count; i++) {
        markup_open(&archive->markup, "fact");
        put_text(archive, "name", facts[i].name);
        put_text(archive, "value", facts[i].value);
        markup_close(&archive->markup);
    }
    markup_close(&archive->markup);
    free(facts);
}

static void put_sources(struct archive *archive) {
    struct source_text *sources = profile_sources_in_order(archive->profile);
    markup_open(&archive->markup, "sources");
    for (size_t i = 0; i < archive->profile->sources.count; i++) {
        markup_open(&archive->markup, "source");
        put_text(archive, "file", sources[i].file);
        put_number(archive, "line", sources[i].line);
        put_text(archive, "text", sources[i].text);
        markup_close(&archive->markup);
    }
    markup_close(&archive->markup);
    free(sources);
}

static void put_share(struct archive *archive, const char *name, uint64_t part, uint64_t whole) {
    output_format(&archive->markup.value, "%.2f", percent_of(part, whole));
    markup_value(&archive->markup, name);
}

static void put_summary(struct archive *archive, const struct naming *naming, event_id event,
                        struct weight total, const struct function_weights *functions) {
    uint64_t whole = total.period + archive->profile->events.items[event].excluded.period;
    markup_open(&archive->markup, "summary");
    put_number(archive, "event", archive->canonical.events.number[event]);
    put_number(archive, "samples", total.samples);
    put_number(archive, "period", total.period);
    vector_each (id, &functions->heaviest_first) {
        if (!naming->functions.items[*id].is_named)
            continue;
        markup_open(&archive->markup, "function");
        markup_attribute(&archive->markup, "name",
                         naming_text(naming, naming->functions.items[*id].name));
        put_share(archive, "self", functions->of[*id].self.period, whole);
        put_share(archive, "total", functions->of[*id].total.period, whole);
        markup_close(&archive->markup);
    }
    markup_close(&archive->markup);
}

static uint32_t event_number(void *canonical, const struct entry *entry) {
    return ((const struct canonical *)canonical)->events.number[entry->event];
}

static void put_summaries(struct archive *archive) {
    struct naming naming;
    struct call_tree tree;
    struct function_weights functions = {0};
    naming_init(&naming, archive->profile, &(struct naming_options){.grouping = GROUP_BY_NAME});
    call_tree_init(&tree, &naming, (struct classifier){event_number, &archive->canonical});
    uint32_t root = 1;
    vector_each (event, &archive->canonical.events.ids) {
        if (root == tree.count ||
            tree.nodes[root].name != archive->canonical.events.number[*event]) {
            put_summary(archive, &naming, *event, (struct weight){0},
                        &(struct function_weights){0});
            continue;
        }
        weigh_functions(&functions, &tree, root, &naming);
        put_summary(archive, &naming, *event, node_total(&tree, root), &functions);
        root = tree.nodes[root].end;
    }
    function_weights_deinit(&functions);
    call_tree_deinit(&tree);
    naming_deinit(&naming);
}

bool write_xml(const struct profile *profile, const struct format_job *job) {
    enum { LONGEST_TEXT = 1 << 20 }; /* escaped, it is still within what XML parsers take */
    vector_each (string, &profile->locations.strings.strings)
        if (string->length > LONGEST_TEXT)
            return fail(job->error, "a name is over 1 MB long, which is too much for an archive");
    struct archive archive = {.profile = profile};
    const struct canonical *canonical = &archive.canonical;
    canonical_init(&archive.canonical, profile);
    markup_begin(&archive.markup, job->output);
    markup_open(&archive.markup, "profile");
    put_number(&archive, "version", ARCHIVE_VERSION);
    markup_attribute(&archive.markup, "detail", detail_words[profile->detail]);
    put_number(&archive, "time-quantum", profile->time_quantum);
    if (profile->damaged)
        markup_attribute(&archive.markup, "damaged", "true");
    if (profile->facts.count)
        put_facts(&archive);
    put_list(&archive, "events", "event", &canonical->events, put_event);
    put_list(&archive, "runs", "run", &canonical->runs, put_run);
    put_summaries(&archive);
    put_list(&archive, "contexts", "context", &canonical->contexts, put_context);
    put_list(&archive, "objects", "object", &canonical->objects, put_object);
    put_list(&archive, "frames", "frame", &canonical->frames, put_frame);
    put_list(&archive, "locations", "location", &canonical->locations, put_location);
    put_list(&archive, "stacks", "stack", &canonical->stacks, put_stack);
    if (canonical->accesses.ids.count)
        put_list(&archive, "accesses", "access", &canonical->accesses, put_access);
    put_entries(&archive);
    if (profile->sources.count)
        put_sources(&archive);
    markup_end(&archive.markup);
    canonical_deinit(&archive.canonical);
    return true;
}

const struct format xml_format = {
    "xml",    ".xml",    "an archive that needs no binaries and can be read back", is_xml,
    read_xml, write_xml, .needs = NEEDS_ALL_STORED | NEEDS_RUNS | NEEDS_ACCESSES};
