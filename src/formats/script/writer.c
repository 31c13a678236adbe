/* Each sample as `perf script` 6.1 prints it with its default fields. */
#include <inttypes.h>

#include "aggregate/stable.h"
#include "base/text.h"
#include "formats/script/reader.h"

struct script {
    const struct profile *profile;
    const struct format_job *job;
    struct labels labels;
    struct printed_event {
        char *name;
        bool is_wanted;
    } * events;
    int event_width;
    VECTOR(string_id) commands;  /* in labels.strings, by the id of the raw name */
    VECTOR(struct string) lines; /* by location, and by whether a call returns there */
    struct arena arena;
    struct output scratch;
};

struct shown_frame {
    location_id location;
    uint64_t address;
    bool is_return;
};

static bool is_wanted(const struct event *event, const char *name, const char *wanted) {
    char *base = event_base_name(name);
    bool matches = wanted ? !strcmp(name, wanted) || !strcmp(base, wanted)
                          : !(event->flags & EVENT_IS_DERIVED);
    free(base);
    return matches;
}

static void end_script(void *state) {
    struct script *script = state;
    for (size_t i = 0; i < script->profile->events.count; i++)
        free(script->events[i].name);
    free(script->events);
    labels_deinit(&script->labels);
    vector_deinit(&script->commands);
    vector_deinit(&script->lines);
    arena_deinit(&script->arena);
    output_discard(&script->scratch);
    free(script);
}

static void *begin_script(const struct profile *profile, const struct format_job *job) {
    struct script *script = allocate(1, sizeof *script);
    bool any_wanted = !job->options->event;
    *script = (struct script){profile, job, .events = allocate(MAX_EVENTS, sizeof *script->events)};
    labels_init(&script->labels, profile, &job->options->labels);
    error_set(job->error,
              "there is no event '%s'. The events are:", any_wanted ? "" : job->options->event);
    vector_each (event, &profile->events) {
        const char *name = profile_text(profile, event->name);
        int width = (int)strlen(name);
        script->event_width = width > script->event_width ? width : script->event_width;
        any_wanted |= is_wanted(event, name, job->options->event);
        error_set(job->error, "%s %s", job->error->message, name);
    }
    if (any_wanted) {
        *job->error->message = 0;
        return script;
    }
    end_script(script);
    return NULL;
}

/* "name+0x1f (/path)", for one of a location's labels. */
static void write_place(struct script *script, const struct shown_frame *frame, label_id label,
                        struct output *output) {
    const struct locations *locations = &script->profile->locations;
    const struct location *location = &locations->all.items[frame->location];
    const struct object *object = &locations->objects.items[location->object];
    const struct function *function = function_of(&script->labels, label);
    const struct label *line = &script->labels.all.items[label];
    const char *path = profile_text(script->profile, object->path ? object->path : object->name);
    if (function->is_named)
        output_format(output, "%s+0x%" PRIx64, labels_text(&script->labels, function->name),
                      location->offset + frame->is_return -
                          outermost_frame(locations, location->frame)->start);
    else
        output_text(output, "[unknown]");
    if (script->job->options->stable)
        path = object->kind == OBJECT_JIT ? JIT_NAME : base_name(path);
    output_format(output, " (%s)\n",
                  function->inlined ? "inlined"
                  : *path ? labels_text(&script->labels, labels_show(&script->labels, path))
                          : "[unknown]");
    if (line->file)
        output_format(output, "  %s:%u\n", base_name(labels_text(&script->labels, line->file)),
                      line->line);
}

static uint64_t shown_offset(const struct script *script, const struct shown_frame *frame) {
    const struct locations *locations = &script->profile->locations;
    const struct location *location = &locations->all.items[frame->location];
    if (has_runtime_addresses(locations->objects.items[location->object].kind))
        return script->job->options->stable ? 0 : frame->address;
    return location->offset + frame->is_return;
}

static struct string lines_of(struct script *script, const struct shown_frame *frame) {
    size_t place = 2 * (size_t)frame->location + frame->is_return;
    vector_extend(&script->lines, place + 1);
    if (!script->lines.items[place].text) {
        struct output *text = &script->scratch;
        struct label_span span = labels_of(&script->labels, frame->location);
        text->used = 0;
        for (uint32_t i = span.count; i--;) {
            output_format(text, "\t%16" PRIx64 " ", shown_offset(script, frame));
            write_place(script, frame, span.items[i], text);
        }
        script->lines.items[place] =
            (struct string){arena_text(&script->arena, text->buffer, text->used), text->used};
    }
    return script->lines.items[place];
}

static void write_heading(struct script *script, const struct sample *sample, bool has_stack) {
    const struct context *context = &script->profile->contexts.items[sample->context];
    uint32_t traits = script->profile->events.items[sample->event].traits;
    string_id comm = context->values[ATTRIBUTE_COMM];
    struct output *output = script->job->output;
    bool stable = script->job->options->stable;
    uint64_t time = stable ? 0 : sample->time;
    vector_extend(&script->commands, comm + 1);
    string_id *command = &script->commands.items[comm];
    if (!*command)
        *command = labels_show(&script->labels,
                               stable ? stable_thread_name(profile_text(script->profile, comm))
                                      : profile_text(script->profile, comm));
    output_format(output, "%*s %5d ", has_stack ? 0 : 16, labels_text(&script->labels, *command),
                  stable ? 0 : context_number(context, ATTRIBUTE_TID));
    if (traits & EVENT_HAS_CPUS && !stable)
        output_format(output, "[%03d] ", context_number(context, ATTRIBUTE_CPU));
    if (traits & EVENT_HAS_TIMES || time)
        output_format(output, "%5" PRIu64 ".%06" PRIu64 ": ", time / 1000000000,
                      time % 1000000000 / 1000);
    if (!(traits & EVENT_IS_TRACEPOINT))
        output_format(output, "%10" PRIu64 " ", sample->period);
    output_format(output, "%*s: ", script->event_width, script->events[sample->event].name);
}

static struct shown_frame frame_at(const struct sample *sample, uint32_t depth) {
    return (struct shown_frame){sample->stack[depth], sample->addresses[depth].address,
                                sample->addresses[depth].is_return};
}

static void write_sample(void *state, const struct sample *sample) {
    struct script *script = state;
    const struct event *event = &script->profile->events.items[sample->event];
    const char *name = profile_text(script->profile, event->name);
    struct printed_event *printed = &script->events[sample->event];
    struct output *output = script->job->output;
    if (!printed->name)
        *printed = (struct printed_event){printable_copy(name),
                                          is_wanted(&script->profile->events.items[sample->event],
                                                    name, script->job->options->event)};
    if (!printed->is_wanted)
        return;
    bool has_stack = (event->flags & EVENT_HAS_STACKS && !event->lender) || sample->depth > 1;
    labels_catch_up(&script->labels);
    write_heading(script, sample, has_stack);
    if (!has_stack) {
        struct shown_frame frame = frame_at(sample, 0);
        output_format(output, " %16" PRIx64 " ",
                      script->job->options->stable ? shown_offset(script, &frame) : frame.address);
        write_place(script, &frame, labels_of(&script->labels, frame.location).items[0], output);
        return;
    }
    output_char(output, '\n');
    for (uint32_t i = 0; i < sample->depth; i++) {
        struct shown_frame frame = frame_at(sample, i);
        struct string lines = lines_of(script, &frame);
        output_bytes(output, lines.text, lines.length);
    }
    output_char(output, '\n');
}

static const struct sample_writer script_writer = {begin_script, write_sample, end_script};

const struct format script_format = {
    "script",  ".script",   "each sample, as perf script prints it",
    is_script, read_script, .write_samples = &script_writer};
