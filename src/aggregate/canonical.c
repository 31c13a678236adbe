#include "aggregate/canonical.h"

#include "base/sort.h"

struct ordering {
    const struct profile *profile;
    const struct canonical *canonical;
};

#define ID(pointer) (*(const uint32_t *)(pointer))

/* The first difference among pairs of numbers. */
static int compare_pairs(const uint64_t (*pairs)[2], size_t count) {
    for (size_t i = 0; i < count; i++)
        if (pairs[i][0] != pairs[i][1])
            return COMPARE(pairs[i][0], pairs[i][1]);
    return 0;
}

static int compare_texts(const struct profile *profile, const string_id (*pairs)[2], size_t count) {
    for (size_t i = 0; i < count; i++)
        if (pairs[i][0] != pairs[i][1])
            return compare_strings(&profile->locations.strings, pairs[i][0], pairs[i][1]);
    return 0;
}

static int order_runs(const void *a, const void *b, void *context) {
    const struct profile *profile = ((const struct ordering *)context)->profile;
    const struct run *x = &profile->runs.items[ID(a)], *y = &profile->runs.items[ID(b)];
    const string_id texts[][2] = {
        {x->labels, y->labels}, {x->cpu_model, y->cpu_model}, {x->kernel, y->kernel}};
    const uint64_t numbers[][2] = {{x->cores, y->cores},
                                   {x->status, y->status},
                                   {x->flags, y->flags},
                                   {x->pair, y->pair},
                                   {x->id, y->id}};
    int order = compare_texts(profile, texts, COUNT_OF(texts));
    return order ? order : compare_pairs(numbers, COUNT_OF(numbers));
}

/* An absent number comes last. */
static int order_contexts(const void *a, const void *b, void *context) {
    const struct ordering *ordering = context;
    const struct context *all = ordering->profile->contexts.items;
    const uint32_t *runs = ordering->canonical->runs.number;
    int order = 0;
    for (enum attribute attribute = 0; attribute < ATTRIBUTE_COUNT && !order; attribute++) {
        uint32_t x = all[ID(a)].values[attribute], y = all[ID(b)].values[attribute];
        enum attribute_kind kind = attribute_descriptions[attribute].kind;
        order = holds_text(kind)    ? compare_strings(&ordering->profile->locations.strings, x, y)
                : kind == HOLDS_RUN ? COMPARE(runs[x], runs[y])
                                    : COMPARE(x - 1, y - 1);
    }
    return order;
}

static int order_accesses(const void *a, const void *b, void *context) {
    const struct profile *profile = ((const struct ordering *)context)->profile;
    const struct access *x = &profile->accesses.items[ID(a)], *y = &profile->accesses.items[ID(b)];
    const string_id texts[][2] = {
        {x->region, y->region}, {x->variable, y->variable}, {x->file, y->file}};
    const uint64_t numbers[][2] = {{x->address, y->address}, {x->offset, y->offset},
                                   {x->source, y->source},   {x->line, y->line},
                                   {x->latency, y->latency}, {x->node, y->node},
                                   {x->size, y->size},       {x->flags, y->flags}};
    int order = compare_pairs(numbers, COUNT_OF(numbers));
    return order ? order : compare_texts(profile, texts, COUNT_OF(texts));
}

static int order_objects(const void *a, const void *b, void *context) {
    return compare_objects(&((const struct ordering *)context)->profile->locations, ID(a), ID(b));
}

static size_t inline_depth(const struct locations *locations, frame_id frame) {
    size_t depth = 0;
    for (; frame; frame = locations->frames.items[frame].inlined_into)
        depth++;
    return depth;
}

static int order_frames(const void *a, const void *b, void *context) {
    const struct locations *locations = &((const struct ordering *)context)->profile->locations;
    int order = COMPARE(inline_depth(locations, ID(a)), inline_depth(locations, ID(b)));
    return order ? order : compare_frames(locations, ID(a), ID(b));
}

static int order_locations(const void *a, const void *b, void *context) {
    const struct ordering *ordering = context;
    const uint32_t *objects = ordering->canonical->objects.number,
                   *frames = ordering->canonical->frames.number;
    const struct location *all = ordering->profile->locations.all.items, *x = &all[ID(a)],
                          *y = &all[ID(b)];
    const uint64_t numbers[][2] = {{objects[x->object], objects[y->object]},
                                   {x->offset, y->offset},
                                   {frames[x->frame], frames[y->frame]}};
    return compare_pairs(numbers, COUNT_OF(numbers));
}

static int order_entries(const void *a, const void *b, void *context) {
    (void)context;
    const struct entry *x = a, *y = b;
    const uint64_t numbers[][2] = {{x->event, y->event},
                                   {x->context, y->context},
                                   {x->stack, y->stack},
                                   {x->access, y->access},
                                   {x->time, y->time}};
    return compare_pairs(numbers, COUNT_OF(numbers));
}

static void use(struct numbering *numbering, uint32_t id) {
    if (!numbering->number[id]) {
        vector_push(&numbering->ids, id);
        numbering->number[id] = (uint32_t)numbering->ids.count;
    }
}

static void renumber(struct numbering *numbering,
                     int (*compare)(const void *, const void *, void *),
                     struct ordering *ordering) {
    vector_sort(&numbering->ids, compare, ordering);
    for (uint32_t place = 0; place < numbering->ids.count; place++)
        numbering->number[numbering->ids.items[place]] = place + 1;
}

struct child {
    uint64_t backward_order;
    stack_id stack;
};

/* `ways` says, up to 2, how many used children a stack has; one with an entry counts as forking. */
static void number_stacks(struct canonical *canonical, const struct profile *profile,
                          const uint8_t *ways) {
    struct prefix_children children;
    prefix_children_init(&children, &profile->stacks);
    VECTOR(struct child) pending = {0};
    vector_push(&pending, (struct child){0});
    while (pending.count) {
        stack_id stack = pending.items[--pending.count].stack;
        size_t first = pending.count;
        if (stack && ways[stack] > 1)
            use(&canonical->stacks, stack);
        for (uint32_t i = children.first[stack]; i < children.first[stack + 1]; i++) {
            stack_id child = children.nodes[i];
            if (ways[child])
                vector_push(&pending,
                            (struct child){~(uint64_t)canonical->locations
                                                .number[profile->stacks.nodes.items[child].item],
                                           child});
        }
        sort_by_key(pending.items + first, pending.count - first, sizeof *pending.items);
    }
    vector_deinit(&pending);
    prefix_children_deinit(&children);
}

static void find_used(struct canonical *canonical, const struct profile *profile, uint8_t *ways) {
    const struct locations *locations = &profile->locations;
    vector_each (entry, &profile->entries) {
        use(&canonical->contexts, entry->context);
        if (entry->access)
            use(&canonical->accesses, entry->access - 1);
        ways[entry->stack] = 2;
    }
    for (size_t stack = profile->stacks.nodes.count - 1; stack > 0; stack--) {
        const struct prefix_node *node = &profile->stacks.nodes.items[stack];
        if (ways[stack]) {
            ways[node->parent] += ways[node->parent] < 2;
            use(&canonical->locations, node->item);
        }
    }
    vector_each (id, &canonical->locations.ids) {
        use(&canonical->objects, locations->all.items[*id].object);
        for (frame_id frame = locations->all.items[*id].frame; frame;
             frame = locations->frames.items[frame].inlined_into)
            use(&canonical->frames, frame);
    }
}

static struct numbering numbering_for(size_t count) {
    return (struct numbering){.number = allocate(count, sizeof(uint32_t))};
}

void canonical_init(struct canonical *canonical, const struct profile *profile) {
    *canonical = (struct canonical){.events = numbering_for(profile->events.count),
                                    .runs = numbering_for(profile->runs.count),
                                    .contexts = numbering_for(profile->contexts.count),
                                    .objects = numbering_for(profile->locations.objects.count),
                                    .frames = numbering_for(profile->locations.frames.count),
                                    .locations = numbering_for(profile->locations.all.count),
                                    .accesses = numbering_for(profile->accesses.count),
                                    .stacks = numbering_for(profile->stacks.nodes.count)};
    event_id *events = profile_events_in_order(profile);
    for (size_t i = 0; i < profile->events.count; i++)
        use(&canonical->events, events[i]);
    free(events);
    uint8_t *ways = allocate(profile->stacks.nodes.count, 1);
    struct ordering ordering = {profile, canonical};
    find_used(canonical, profile, ways);
    for (run_id id = 0; id < profile->runs.count; id++)
        use(&canonical->runs, id);
    renumber(&canonical->runs, order_runs, &ordering);
    renumber(&canonical->contexts, order_contexts, &ordering);
    renumber(&canonical->accesses, order_accesses, &ordering);
    renumber(&canonical->objects, order_objects, &ordering);
    renumber(&canonical->frames, order_frames, &ordering);
    renumber(&canonical->locations, order_locations, &ordering);
    number_stacks(canonical, profile, ways);
    free(ways);
    vector_each (entry, &profile->entries)
        vector_push(
            &canonical->entries,
            (struct entry){canonical->events.number[entry->event],
                           canonical->contexts.number[entry->context],
                           canonical->stacks.number[entry->stack],
                           entry->access ? canonical->accesses.number[entry->access - 1] : 0,
                           entry->time, entry->weight});
    vector_sort(&canonical->entries, order_entries, NULL);
}

void canonical_deinit(struct canonical *canonical) {
    struct numbering *all[] = {&canonical->events, &canonical->contexts,  &canonical->objects,
                               &canonical->frames, &canonical->locations, &canonical->accesses,
                               &canonical->stacks, &canonical->runs};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        vector_deinit(&all[i]->ids);
        free(all[i]->number);
    }
    vector_deinit(&canonical->entries);
}
