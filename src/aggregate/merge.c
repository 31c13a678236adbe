#include "aggregate/merge.h"

#include "aggregate/stable.h"
#include "base/text.h"
#include "model/runs.h"

/* Each map holds the target's id plus one, and 0 for what has not been needed yet. */
struct import {
    struct profile *target;
    const struct profile *source;
    const struct rewrite *rewrite;
    uint32_t *strings, *objects, *locations, *stacks, *own_stacks, *contexts;
    run_id *runs; /* all are there, with nothing added to the id */
    VECTOR(uint32_t) pending, pending_frames;
    struct stable_ranks ranks;
};

static string_id import_string(struct import *import, string_id id) {
    if (!import->strings[id]) {
        struct string string = string_of(&import->source->locations.strings, id);
        import->strings[id] =
            intern_bytes(&import->target->locations.strings, string.text, string.length) + 1;
    }
    return import->strings[id] - 1;
}

static string_id import_path(struct import *import, string_id id) {
    return import->rewrite->stable ? intern(&import->target->locations.strings,
                                            base_name(profile_text(import->source, id)))
                                   : import_string(import, id);
}

static object_id import_object(struct import *import, object_id id) {
    if (!import->objects[id]) {
        struct object object = import->source->locations.objects.items[id];
        object.name = import_string(import, object.name);
        object.path = import_path(import, object.path);
        object.build_id = import->rewrite->stable ? 0 : import_string(import, object.build_id);
        if (import->rewrite->stable && object.kind == OBJECT_JIT &&
            !is_of_language(&import->target->locations, &object)) {
            object.path = intern(&import->target->locations.strings, JIT_NAME);
            if (!is_as_printed(&import->target->locations, &object))
                object.name = object.path;
        }
        import->objects[id] = locations_add_object(&import->target->locations, object) + 1;
    }
    return import->objects[id] - 1;
}

static frame_id import_frames(struct import *import, frame_id innermost, bool drop_addresses,
                              bool keep_files) {
    const struct frame *frames = import->source->locations.frames.items;
    enum detail detail = import->target->detail;
    for (frame_id id = innermost; id; id = frames[id].inlined_into)
        if (detail != DETAIL_SYMBOLS || !frames[id].inlined_into)
            vector_push(&import->pending_frames, id);
    frame_id outer = 0;
    while (import->pending_frames.count) {
        const struct frame *old =
            &frames[import->pending_frames.items[--import->pending_frames.count]];
        struct frame frame = {.start = drop_addresses ? 0 : old->start,
                              .name = import_string(import, old->name),
                              .inlined_into = outer};
        if (detail == DETAIL_LINES || keep_files)
            frame.file = import_path(import, old->file);
        if (detail == DETAIL_LINES)
            frame.line = old->line;
        outer = locations_add_frame(&import->target->locations, frame);
    }
    return outer;
}

static location_id import_location(struct import *import, location_id id) {
    if (!import->locations[id]) {
        struct location location = import->source->locations.all.items[id];
        const struct object *object = &import->source->locations.objects.items[location.object];
        bool drop_addresses = import->rewrite->stable && has_runtime_addresses(object->kind);
        location.offset = drop_addresses ? 0 : location.offset;
        location.object = import_object(import, location.object);
        location.frame = import_frames(import, location.frame, drop_addresses,
                                       is_of_language(&import->source->locations, object));
        import->locations[id] = locations_add(&import->target->locations, location) + 1;
    }
    return import->locations[id] - 1;
}

/*
 * With `own`, only those frames are kept, which may leave none. A shortened stack shares no prefix
 * with its parent's, so then nothing is remembered in `known`.
 */
static stack_id import_stack(struct import *import, stack_id stack, const location_id *own,
                             uint32_t *known) {
    const struct prefix_node *nodes = import->source->stacks.nodes.items;
    size_t limit = import->rewrite->max_stack;
    for (; stack && !known[stack] && (!limit || import->pending.count < limit);
         stack = nodes[stack].parent)
        if (!limit || !own || own[nodes[stack].item] != NOT_FOUND)
            vector_push(&import->pending, stack);
    stack_id copy = known[stack] ? known[stack] - 1 : 0;
    while (import->pending.count) {
        stack = import->pending.items[--import->pending.count];
        location_id location = own ? own[nodes[stack].item] : nodes[stack].item;
        if (location != NOT_FOUND)
            copy =
                prefix_tree_child(&import->target->stacks, copy, import_location(import, location));
        known[stack] = limit ? 0 : copy + 1;
    }
    return copy;
}

static string_id import_name(struct import *import, string_id id) {
    return import->rewrite->stable ? intern(&import->target->locations.strings,
                                            stable_thread_name(profile_text(import->source, id)))
                                   : import_string(import, id);
}

static uint32_t import_value(struct import *import, const struct context *context,
                             enum attribute attribute) {
    uint32_t value = context->values[attribute];
    switch (attribute_descriptions[attribute].kind) {
    case HOLDS_THREAD_NAME:
        return import_name(import, value);
    case HOLDS_TEXT:
        return import_string(import, value);
    case HOLDS_TASK_ID:
        return import->rewrite->stable && !import->rewrite->keep_ids
                   ? value_of_number(stable_id(&import->ranks, context_number(context, attribute)))
                   : value;
    case HOLDS_NUMBER:
        return import->rewrite->stable ? 0 : value;
    case HOLDS_MARK:
    case HOLDS_WAIT:
        return value;
    case HOLDS_RUN:
        return import->runs[value];
    }
    return 0;
}

static context_id import_context(struct import *import, context_id id) {
    if (!import->contexts[id]) {
        struct context context;
        for (enum attribute attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++)
            context.values[attribute] =
                import_value(import, &import->source->contexts.items[id], attribute);
        import->contexts[id] = profile_add_context(import->target, context) + 1;
    }
    return import->contexts[id] - 1;
}

static uint32_t import_access(struct import *import, uint32_t number) {
    if (!number || import->rewrite->drop_accesses)
        return 0;
    struct access access = import->source->accesses.items[number - 1];
    const char *region = profile_text(import->source, access.region);
    access.region = import->rewrite->stable ? 0 : import_string(import, access.region);
    access.variable = import_string(import, access.variable);
    access.file = import_path(import, access.file);
    if (import->rewrite->stable)
        make_access_stable(&import->ranks, &access, region, &import->target->locations.strings);
    return profile_add_access(import->target, access);
}

static event_id *import_events(struct import *import) {
    event_id *events = allocate(import->source->events.count, sizeof *events);
    for (event_id id = 0; id < import->source->events.count && !import->rewrite->extract; id++) {
        struct event event = import->source->events.items[id];
        event.name = import_string(import, event.name);
        event.definition = import_string(import, event.definition);
        event.group = import_string(import, event.group);
        event.lender = import_string(import, event.lender);
        event.unit = import->rewrite->weigh_by_latency ? UNIT_COUNT : event.unit;
        events[id] = profile_add_event(import->target, event);
    }
    return events;
}

static void import_runs(struct import *import) {
    const struct rewrite *rewrite = import->rewrite;
    import->runs = allocate(import->source->runs.count, sizeof *import->runs);
    uint8_t *fates = rewrite->filter ? filter_runs(rewrite->filter, import->source) : NULL;
    for (run_id id = 0; id < import->source->runs.count; id++) {
        if (rewrite->extract) {
            import->runs[id] = rewrite->extract->runs[id];
            continue;
        }
        struct run run = import->source->runs.items[id];
        if (fates && fates[id] == RUN_IS_DROPPED) {
            import->runs[id] = NOT_FOUND;
            continue;
        }
        if (rewrite->stable)
            run = (struct run){.labels = run.labels,
                               .status = run.status,
                               .flags = run.flags & ~(uint32_t)RUN_MEASURED,
                               .count = run.count};
        run.cpu_model = import_string(import, run.cpu_model);
        run.kernel = import_string(import, run.kernel);
        run.labels = import_string(import, run.labels);
        run.flags |= (fates && fates[id] == RUN_IS_THINNED ? RUN_FILTERED : 0) |
                     (rewrite->times.count ? RUN_PARTIAL : 0);
        import->runs[id] = profile_add_run(import->target, rewrite->pool_runs ? pooled(run) : run);
    }
    free(fates);
}

static void import_entries(struct import *import, const event_id *events, const bool *kept) {
    const struct profile *source = import->source;
    const struct rewrite *rewrite = import->rewrite;
    uint64_t quantum = import->target->time_quantum;
    vector_each (old, &source->entries) {
        const struct context *context = &source->contexts.items[old->context];
        if ((rewrite->extract && !rewrite->extract->chosen[old - source->entries.items]) ||
            !ranges_have(&rewrite->times, old->time) || (rewrite->weigh_by_latency && !old->access))
            continue;
        struct weight weight = old->weight;
        if (rewrite->weigh_by_latency) {
            uint32_t latency = source->accesses.items[old->access - 1].latency;
            import->target->has_wrapped |=
                __builtin_mul_overflow(weight.samples, latency ? latency : 1, &weight.period);
        }
        event_id event = rewrite->extract ? rewrite->extract->event : events[old->event];
        if (kept && !kept[old - source->entries.items]) {
            if (!filter_counts(rewrite->filter, context) ||
                import->runs[context->values[ATTRIBUTE_RUN]] == NOT_FOUND)
                continue;
            weight_add(&import->target->events.items[event].excluded, weight);
            if (quantum == EXACT_TIMES)
                vector_push(&import->target->left_out,
                            (struct entry){event, .time = old->time, .weight = weight});
            continue;
        }
        struct entry entry = {.event = event,
                              .context = import_context(import, old->context),
                              .time = quantum ? old->time - old->time % quantum : 0,
                              .weight = weight};
        if (rewrite->own_locations)
            entry.stack =
                import_stack(import, old->stack, rewrite->own_locations, import->own_stacks);
        if (!entry.stack)
            entry.stack = import_stack(import, old->stack, NULL, import->stacks);
        entry.access = import_access(import, old->access);
        profile_add_entry(import->target, entry);
    }
}

void profile_import(struct profile *target, const struct profile *source,
                    const struct rewrite *rewrite) {
    const struct locations *locations = &source->locations;
    struct import import = {.target = target,
                            .source = source,
                            .rewrite = rewrite,
                            .strings =
                                allocate(locations->strings.strings.count + 1, sizeof(uint32_t)),
                            .objects = allocate(locations->objects.count, sizeof(uint32_t)),
                            .locations = allocate(locations->all.count, sizeof(uint32_t)),
                            .stacks = allocate(source->stacks.nodes.count, sizeof(uint32_t)),
                            .contexts = allocate(source->contexts.count, sizeof(uint32_t))};
    if (rewrite->own_locations)
        import.own_stacks = allocate(source->stacks.nodes.count, sizeof(uint32_t));
    bool *kept = NULL;
    if (rewrite->filter) {
        struct filter filter;
        filter_init(&filter, rewrite->filter, source, &rewrite->naming);
        kept = filter_entries(&filter);
        filter_deinit(&filter);
    }
    if (rewrite->stable && !rewrite->drop_accesses)
        stable_ranks_init(&import.ranks, source);
    event_id *events = import_events(&import);
    import_runs(&import);
    import_entries(&import, events, kept);
    vector_each (fact, &source->facts)
        if (!rewrite->drop_facts && !rewrite->stable)
            profile_add_fact(target, profile_text(source, fact->name),
                             profile_text(source, fact->value));
    vector_each (old, &source->sources) {
        struct source_text line = {import_path(&import, old->file), old->line,
                                   import_string(&import, old->text)};
        table_intern(rewrite->extract ? rewrite->extract->sources : &target->sources, &line,
                     sizeof line);
    }
    target->damaged |= source->damaged;
    target->has_wrapped |= source->has_wrapped;
    free(events);
    free(kept);
    stable_ranks_deinit(&import.ranks);
    free(import.strings);
    free(import.objects);
    free(import.locations);
    free(import.stacks);
    free(import.own_stacks);
    free(import.contexts);
    free(import.runs);
    vector_deinit(&import.pending);
    vector_deinit(&import.pending_frames);
}

void profile_merge(struct profile *target, const struct profile *source) {
    enum detail detail = source->detail < target->detail ? source->detail : target->detail;
    uint64_t quantum = source->time_quantum == target->time_quantum ? target->time_quantum : 0;
    uint64_t runs = count_runs(target);
    struct rewrite rewrite = {.pool_runs = runs + count_runs(source) > MOST_RUNS_APART};
    if (detail != target->detail || quantum != target->time_quantum ||
        (rewrite.pool_runs && runs <= MOST_RUNS_APART)) {
        struct profile old = *target;
        profile_init(target, detail, quantum);
        profile_import(target, &old, &rewrite);
        profile_deinit(&old);
    }
    profile_import(target, source, &rewrite);
}
