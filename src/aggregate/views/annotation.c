#include "aggregate/views/annotation.h"

struct seen_call {
    uint32_t place;
    function_id callee;
    uint64_t period;
};

struct annotator {
    struct annotation *annotation;
    const struct prefix_node *nodes;
    uint32_t *place_of_location; /* one more than it, or 0 */
    stack_id *last_within;   /* by stack: the longest of its prefixes that ends in the function */
    location_id *next_frame; /* by stack: the frame after that prefix */
    TABLE(struct seen_call) calls;
};

/* The line of the innermost frame, with those that lead to it; 0 if the function is not there. */
static uint32_t add_lines(struct annotation *annotation, location_id location, const bool *wanted) {
    const struct naming *naming = annotation->naming;
    const struct locations *locations = &naming->profile->locations;
    struct name_span span = names_of(naming, location);
    uint32_t first = 0, line = 0;
    while (first < span.count && !wanted[naming->all.items[span.items[first]].function])
        first++;
    if (first == span.count)
        return 0;
    VECTOR(const struct frame *) frames = {
        0}; /* innermost first, and at least as many as the names */
    frame_id id = locations->all.items[location].frame;
    do
        vector_push(&frames, &locations->frames.items[id]);
    while ((id = locations->frames.items[id].inlined_into));
    for (uint32_t i = first; i < span.count; i++) {
        const struct frame *frame = frames.items[frames.count - 1 - i];
        struct annotated_line key = {line, line ? naming->all.items[span.items[i]].function : 0,
                                     frame->file, frame->line, location};
        line = table_intern(&annotation->lines, &key, offsetof(struct annotated_line, witness));
    }
    vector_deinit(&frames);
    return line;
}

/* False if the entry has been counted there before. */
static bool count(struct tally *tally, uint32_t entry, struct weight weight, bool is_own) {
    if (tally->last_entry == entry + 1)
        return false;
    tally->last_entry = entry + 1;
    weight_add(&tally->total, weight);
    if (is_own)
        weight_add(&tally->own, weight);
    return true;
}

static void count_entry(struct annotator *annotator, uint32_t number) {
    struct annotation *annotation = annotator->annotation;
    const struct naming *naming = annotation->naming;
    const struct entry *entry = &naming->profile->entries.items[number];
    struct annotated_line *lines = annotation->lines.items;
    for (stack_id below = entry->stack, stack; (stack = annotator->last_within[below]);
         below = annotator->nodes[stack].parent) {
        uint32_t place = annotator->place_of_location[annotator->nodes[stack].item] - 1;
        struct annotated_place *at = &annotation->places.items[place];
        bool is_own = stack == entry->stack;
        if (!count(&at->tally, number, entry->weight, is_own))
            continue;
        for (uint32_t line = at->line;
             count(&lines[line].tally, number, entry->weight, is_own) && line;)
            line = lines[line].parent;
        lines[at->line].self += is_own ? entry->weight.period : 0;
        if (!is_own && below != stack) {
            name_id callee = names_of(naming, annotator->next_frame[below]).items[0];
            struct seen_call call = {place, naming->all.items[callee].function};
            table_get(&annotator->calls, &call, offsetof(struct seen_call, period))->period +=
                entry->weight.period;
        }
    }
}

static void name_callees(const struct annotator *annotator) {
    struct annotation *annotation = annotator->annotation;
    uint64_t *most = allocate(annotation->places.count, sizeof *most);
    vector_each (call, &annotator->calls) {
        function_id *callee = &annotation->places.items[call->place].callee;
        if (*callee == NOT_FOUND || call->period > most[call->place] ||
            (call->period == most[call->place] &&
             compare_functions(annotation->naming, call->callee, *callee) < 0)) {
            *callee = call->callee;
            most[call->place] = call->period;
        }
    }
    free(most);
}

void annotation_init(struct annotation *annotation, const struct naming *naming, const bool *wanted,
                     const bool *chosen, const bool *zoomed) {
    const struct profile *profile = naming->profile;
    size_t stacks = profile->stacks.nodes.count;
    struct annotator annotator = {annotation, profile->stacks.nodes.items,
                                  allocate(profile->locations.all.count, sizeof(uint32_t)),
                                  allocate(stacks, sizeof(stack_id)),
                                  allocate(stacks, sizeof(location_id))};
    *annotation = (struct annotation){naming};
    table_intern(&annotation->lines, &(struct annotated_line){NOT_FOUND},
                 offsetof(struct annotated_line, witness));
    for (location_id location = 0; location < profile->locations.all.count; location++) {
        uint32_t line = add_lines(annotation, location, wanted);
        if (!line)
            continue;
        vector_push(&annotation->places,
                    (struct annotated_place){location, line, .callee = NOT_FOUND});
        annotator.place_of_location[location] = (uint32_t)annotation->places.count;
    }
    for (stack_id stack = 1; stack < stacks; stack++) {
        struct prefix_node node = annotator.nodes[stack];
        annotator.last_within[stack] =
            annotator.place_of_location[node.item] ? stack : annotator.last_within[node.parent];
        annotator.next_frame[stack] = annotator.last_within[node.parent] == node.parent
                                          ? node.item
                                          : annotator.next_frame[node.parent];
    }
    for (uint32_t entry = 0; entry < profile->entries.count; entry++)
        if (chosen[profile->entries.items[entry].event] && (!zoomed || zoomed[entry]))
            count_entry(&annotator, entry);
    name_callees(&annotator);
    free(annotator.place_of_location);
    free(annotator.last_within);
    free(annotator.next_frame);
    table_deinit(&annotator.calls);
}

void annotation_deinit(struct annotation *annotation) {
    table_deinit(&annotation->lines);
    vector_deinit(&annotation->places);
}

int compare_annotated_lines(const struct annotation *annotation, uint32_t a, uint32_t b) {
    const struct annotated_line *x = &annotation->lines.items[a], *y = &annotation->lines.items[b];
    if (a == b || !a || !b)
        return COMPARE(a, b);
    int order = compare_strings(&annotation->naming->profile->locations.strings, x->file, y->file);
    order = order ? order : COMPARE(x->line, y->line);
    order = order ? order : compare_functions(annotation->naming, x->function, y->function);
    return order ? order : compare_annotated_lines(annotation, x->parent, y->parent);
}
