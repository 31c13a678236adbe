/* Each sample as `perf script` 6.1 prints it. */
#include <inttypes.h>

#include "aggregate/stable.h"
#include "base/text.h"
#include "formats/import/script.h"

struct script {
    const struct profile *profile;
    const struct format_job *job;
    struct naming naming;
    struct printed_event {
        char *name;
        bool is_wanted;
    } * events;
    int event_width;
    uint32_t
        shown; /* the fields of the sample at hand; those of frames are the same for all stacks */
    VECTOR(string_id) commands;  /* in naming.strings, by the id of the raw name */
    VECTOR(struct string) lines; /* by location, and by whether a call returns there */
    struct arena arena;
    struct output scratch;
};

struct shown_frame {
    location_id location;
    uint64_t address;
    bool is_return;
};

static bool shows(const struct script *script, enum script_field field) {
    return script->shown >> field & 1;
}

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
    naming_deinit(&script->naming);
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
    naming_init(&script->naming, profile, &job->options->naming);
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

/* " name+0x1f (/path)", for one of a location's names. */
static void write_place(struct script *script, const struct shown_frame *frame, name_id name,
                        struct output *output) {
    const struct locations *locations = &script->profile->locations;
    const struct location *location = &locations->all.items[frame->location];
    const struct object *object = &locations->objects.items[location->object];
    const struct function *function = function_of(&script->naming, name);
    const struct frame_name *line = &script->naming.all.items[name];
    const char *path = profile_text(script->profile, object->path ? object->path : object->name);
    if (shows(script, SCRIPT_SYM))
        output_format(output, " %s",
                      function->is_named ? naming_text(&script->naming, function->name)
                                         : "[unknown]");
    if (shows(script, SCRIPT_SYM) && shows(script, SCRIPT_SYMOFF) && function->is_named)
        output_format(output, "+0x%" PRIx64,
                      location->offset + frame->is_return -
                          outermost_frame(locations, location->frame)->start);
    if (script->job->options->stable)
        path = object->kind == OBJECT_JIT ? JIT_NAME : base_name(path);
    if (function->inlined)
        output_text(output, " (inlined)");
    else if (shows(script, SCRIPT_DSO))
        output_format(output, " (%s)",
                      *path ? naming_text(&script->naming, naming_show(&script->naming, path))
                            : "[unknown]");
    if (line->file && shows(script, SCRIPT_SRCLINE))
        output_format(output, "\n  %s:%u", base_name(naming_text(&script->naming, line->file)),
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
        struct name_span span = names_of(&script->naming, frame->location);
        text->used = 0;
        for (uint32_t i = span.count; i--;) {
            output_format(text, "\t%16" PRIx64, shown_offset(script, frame));
            write_place(script, frame, span.items[i], text);
            output_char(text, '\n');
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
        *command = naming_show(&script->naming,
                               stable ? stable_thread_name(profile_text(script->profile, comm))
                                      : profile_text(script->profile, comm));
    int32_t pid = stable ? 0 : context_number(context, ATTRIBUTE_PID),
            tid = stable ? 0 : context_number(context, ATTRIBUTE_TID);
    if (shows(script, SCRIPT_COMM))
        output_format(output, "%*s ", has_stack ? 0 : 16, naming_text(&script->naming, *command));
    if (shows(script, SCRIPT_PID) && shows(script, SCRIPT_TID))
        output_format(output, "%5d/%-5d ", pid, tid);
    else if (shows(script, SCRIPT_PID) || shows(script, SCRIPT_TID))
        output_format(output, "%5d ", shows(script, SCRIPT_PID) ? pid : tid);
    if (shows(script, SCRIPT_CPU) && traits & EVENT_HAS_CPUS && !stable)
        output_format(output, "[%03d] ", context_number(context, ATTRIBUTE_CPU));
    if (shows(script, SCRIPT_TIME) && (traits & EVENT_HAS_TIMES || time))
        output_format(output, "%5" PRIu64 ".%06" PRIu64 ": ", time / 1000000000,
                      time % 1000000000 / 1000);
    if (shows(script, SCRIPT_PERIOD))
        output_format(output, "%10" PRIu64 " ", sample->period);
    if (shows(script, SCRIPT_EVENT))
        output_format(output, "%*s: ", script->event_width, script->events[sample->event].name);
}

static void write_fields(const struct script *script, const struct sample *sample,
                         enum script_field first, enum script_field last) {
    for (enum script_field field = first; sample->fields && field <= last; field++) {
        struct string value = shows(script, field)
                                  ? find_label(sample->fields, script_field_names[field])
                                  : (struct string){0};
        output_bytes(script->job->output, value.text, value.length);
    }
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
    struct script_fields fields = script->job->options->script;
    bool has_stack = !fields.hides_stacks &&
                     ((event->flags & EVENT_HAS_STACKS && !event->lender) || sample->depth > 1);
    script->shown = printed_fields(fields, event->traits & EVENT_IS_TRACEPOINT, has_stack);
    has_stack &= shows(script, SCRIPT_IP);
    naming_catch_up(&script->naming);
    write_heading(script, sample, has_stack);
    write_fields(script, sample, SCRIPT_TRACE, SCRIPT_WEIGHT);
    if (has_stack) {
        output_char(output, '\n');
        for (uint32_t i = 0; i < sample->depth; i++) {
            struct shown_frame frame = frame_at(sample, i);
            struct string lines = lines_of(script, &frame);
            output_bytes(output, lines.text, lines.length);
        }
    } else if (shows(script, SCRIPT_IP)) {
        struct shown_frame frame = frame_at(sample, 0);
        output_format(output, " %16" PRIx64,
                      script->job->options->stable ? shown_offset(script, &frame) : frame.address);
        write_place(script, &frame, names_of(&script->naming, frame.location).items[0], output);
    }
    write_fields(script, sample, SCRIPT_BRSTACK, SCRIPT_BRSTACK);
    output_char(output, '\n');
}

static const struct sample_writer script_writer = {begin_script, write_sample, end_script};

const struct format script_format = {
    "script",  ".script",   "each sample, as perf script prints it",
    is_script, read_script, .write_samples = &script_writer};
