#include "model/inference.h"

#include "base/text.h"
#include "model/roles.h"

enum event_kind kind_of_event_called(const char *name, enum unit unit) {
    enum { IMPLIED = 1 << UNIT_NONE, TIME = 1 << UNIT_NANOSECONDS, BYTES = 1 << UNIT_BYTES };
    static const struct {
        const char *patterns;
        unsigned units;
        enum event_kind kind;
    } known[] = {{"cpu-clock|task-clock", IMPLIED | TIME, EVENT_CPU_TIME},
                 {"cpu|cpu-time", TIME, EVENT_CPU_TIME},
                 {"cycles|cpu-cycles|ref-cycles", IMPLIED | 1 << UNIT_COUNT, EVENT_CYCLES},
                 /* One with a stated unit is another tool's, whose waits are not marked. */
                 {WALL_EVENT, IMPLIED, EVENT_WALL},
                 {"offcpu-time", IMPLIED | TIME, EVENT_OFF_CPU},
                 {"alloc[-_]space*|allocation|tlab-allocation", BYTES, EVENT_ALLOCATED},
                 {"inuse_space*|heap-space", BYTES, EVENT_HELD},
                 {"page-faults|faults|minor-faults|instructions|branches|branch-instructions|"
                  "syscalls:*|raw_syscalls:*|probe_*:*",
                  IMPLIED | 1 << UNIT_COUNT, EVENT_WORK}};
    char *base = event_base_name(name);
    enum event_kind kind = EVENT_OTHER;
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (known[i].units >> unit & 1 && matches_one_of(base, known[i].patterns))
            kind = known[i].kind;
    free(base);
    return kind;
}

/* perf's generic events are known by type and configuration, whatever name= calls them. */
static enum event_kind kind_of(const char *definition, const char *name, enum unit unit) {
    if (matches_one_of(definition, "1:[01]:*"))
        return EVENT_CPU_TIME;
    if (matches_one_of(definition, "0:[09]:*"))
        return EVENT_CYCLES;
    enum event_kind kind = kind_of_event_called(name, unit);
    if (kind == EVENT_WALL)
        return strchr(definition, ':') ? EVENT_OTHER : kind;
    return follows_cpu_time(kind) && matches_one_of(definition, "[01]:*") ? EVENT_OTHER : kind;
}

void infer_event(const struct interner *strings, struct event *event) {
    const char *name = text_of(strings, event->name),
               *definition = text_of(strings, event->definition);
    bool is_bare = !unit_of(event);
    event->kind = is_bare ? EVENT_OTHER : kind_of(definition, name, event->unit);
    event->flags |= (matches_one_of(definition, "*:*k") ? EVENT_COVERS_KERNEL : 0) |
                    (is_bare && !strcmp(name, UNNAMED_EVENT) ? EVENT_IS_UNNAMED : 0) |
                    (!*definition && ends_with(name, NEGATIVE_ENDING) ? EVENT_IS_NEGATIVE : 0);
}

static const char *name_at(const struct profile *profile, location_id id) {
    const struct locations *locations = &profile->locations;
    return profile_text(profile, locations->frames.items[locations->all.items[id].frame].name);
}

/* A wait's last frame says its kind, so no two entries become one. */
static void infer_waits(struct profile *profile) {
    vector_each (entry, &profile->entries) {
        if (profile->events.items[entry->event].kind != EVENT_WALL)
            continue;
        struct context context = profile->contexts.items[entry->context];
        context.values[ATTRIBUTE_WAIT] = value_of_wait(
            wait_of_frame_called(name_at(profile, profile->stacks.nodes.items[entry->stack].item)));
        entry->context = profile_add_context(profile, context);
    }
    profile_reindex_entries(profile);
}

/* The mark is an attribute, or a first frame, which may come after the command's. */
static bool is_marked_cut(const struct profile *profile, const struct entry *entry,
                          const bool *by_stack) {
    return profile->contexts.items[entry->context].values[ATTRIBUTE_CUT] ||
           (by_stack && by_stack[entry->stack]);
}

/* By stack; NULL if no frame has that name. Release with free(). */
static bool *find_cut_frames(const struct profile *profile) {
    const struct prefix_node *nodes = profile->stacks.nodes.items;
    bool has_mark = false;
    for (location_id id = 0; id < profile->locations.all.count; id++)
        has_mark |= !strcmp(name_at(profile, id), CUT_NAME);
    bool *is_cut = has_mark ? allocate(profile->stacks.nodes.count, sizeof *is_cut) : NULL;
    for (stack_id stack = 1; is_cut && stack < profile->stacks.nodes.count; stack++)
        is_cut[stack] =
            is_cut[nodes[stack].parent] || (!nodes[nodes[stack].parent].parent &&
                                            !strcmp(name_at(profile, nodes[stack].item), CUT_NAME));
    return is_cut;
}

/* A capture's events have counted theirs by cause. */
static void count_cuts(struct profile *profile) {
    bool *by_stack = find_cut_frames(profile);
    vector_each (entry, &profile->entries) {
        struct event *event = &profile->events.items[entry->event];
        if (!event->definition && is_marked_cut(profile, entry, by_stack))
            event->cut[CUT_UNSTATED] += entry->weight.samples;
    }
    free(by_stack);
}

void infer_facts(struct profile *profile) {
    vector_each (event, &profile->events)
        infer_event(&profile->locations.strings, event);
    if (find_wall(profile) != NOT_FOUND)
        infer_waits(profile);
    count_cuts(profile);
}
