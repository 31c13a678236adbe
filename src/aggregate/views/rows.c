#include "aggregate/views/rows.h"

#include <regex.h>

/* The keys that belong to a whole sample. The tree has one root for each. */
struct sample_keys {
    uint64_t keys[SAMPLE_KEYS];
};

struct cached_row {
    uint32_t root, row;
};

/* A row's occurrences on the path of the walk. */
struct presence {
    uint32_t count, innermost;
};

/* Counts one event. */
struct counter {
    struct rows *rows;
    size_t place; /* of the event */
    struct call_tree *tree;
    TABLE(struct sample_keys) classes;
    string_id *parent_of_stack;
    uint32_t *first_ending, *next_ending; /* by node, and by ending; one more than the place */

    unsigned level;
    bool keeps_anchors;
    uint32_t root;
    struct cached_row *by_label;
    VECTOR(struct presence) presences;
    VECTOR(uint32_t) outer_occurrences;
};

/* For each stack, the innermost function that matches. */
static string_id *find_parents(struct labels *labels, const char *pattern) {
    const struct prefix_tree *stacks = &labels->profile->stacks;
    regex_t expression;
    if (regcomp(&expression, pattern ? pattern : DEFAULT_PARENT_PATTERN, REG_EXTENDED | REG_NOSUB))
        out_of_memory();
    bool *matches = allocate(labels->functions.count, sizeof *matches);
    for (size_t i = 0; i < labels->functions.count; i++)
        matches[i] =
            !regexec(&expression, labels_text(labels, labels->functions.items[i].name), 0, NULL, 0);
    regfree(&expression);
    string_id *parents = allocate(stacks->nodes.count, sizeof *parents);
    parents[0] = intern(&labels->strings, "[other]");
    for (size_t stack = 1; stack < stacks->nodes.count; stack++) {
        struct label_span span = labels_of(labels, stacks->nodes.items[stack].label);
        parents[stack] = parents[stacks->nodes.items[stack].parent];
        for (uint32_t i = 0; i < span.count; i++)
            if (matches[labels->all.items[span.items[i]].function])
                parents[stack] = function_of(labels, span.items[i])->name;
    }
    free(matches);
    return parents;
}

static string_id shown_name(struct labels *labels, string_id name) {
    return labels_show(labels, name ? profile_text(labels->profile, name) : "[unknown]");
}

static uint32_t classify(void *context, const struct entry *entry) {
    struct counter *counter = context;
    struct labels *labels = counter->rows->labels;
    if (entry->event != counter->rows->events[counter->place])
        return NOT_FOUND;
    const unsigned *used = counter->rows->layout->level_of;
    const struct context *where = &labels->profile->contexts.items[entry->context];
    struct sample_keys class = {
        {[FIELD_COMM] = used[FIELD_COMM] ? shown_name(labels, where->values[ATTRIBUTE_COMM]) : 0,
         [FIELD_PID] = used[FIELD_PID]
                           ? numbered_key((uint32_t)context_number(where, ATTRIBUTE_TID),
                                          shown_name(labels, where->values[ATTRIBUTE_THREAD]))
                           : 0,
         [FIELD_TGID] = used[FIELD_TGID]
                            ? numbered_key((uint32_t)context_number(where, ATTRIBUTE_PID),
                                           shown_name(labels, where->values[ATTRIBUTE_PROCESS]))
                            : 0,
         [FIELD_CPU] = used[FIELD_CPU] ? (uint32_t)context_number(where, ATTRIBUTE_CPU) : 0,
         [FIELD_TIME] = used[FIELD_TIME] ? entry->time : 0,
         [FIELD_PARENT] = used[FIELD_PARENT] ? counter->parent_of_stack[entry->stack] : 0}};
    return table_intern(&counter->classes, &class, sizeof class);
}

static uint32_t intern_row(struct rows *rows, struct row row) {
    for (unsigned key = 0; key < KEYS; key++)
        if (rows->layout->level_of[key] - 1 >= row.level)
            row.keys[key] = 0;
    size_t known = rows->all.count;
    uint32_t place = table_intern(&rows->all, &row, offsetof(struct row, parent));
    if (place == known) {
        vector_extend(&rows->weights, rows->all.count * rows->event_count);
        uint32_t parent = --row.level ? intern_row(rows, row) : NOT_FOUND;
        rows->all.items[place].parent = parent;
    }
    return place;
}

/* Self goes to the symbol, but to the line of whatever is inlined there. */
static uint32_t row_of(struct counter *counter, label_id symbol, label_id source) {
    struct cached_row *cached = &counter->by_label[symbol];
    const struct labels *labels = counter->rows->labels;
    bool is_plain = symbol == source || !labels->options.lines;
    if (is_plain && cached->root == counter->root)
        return cached->row;
    const struct label *line = &labels->all.items[source];
    struct row row = {.keys = {[FIELD_DSO] = function_of(labels, symbol)->object,
                               [FIELD_SYM] = labels->all.items[symbol].function,
                               [FIELD_SRCLINE] = numbered_key(line->line, line->file),
                               [FIELD_SRCFILE] = line->file},
                      .level = counter->level};
    uint32_t class = counter->tree->tree.nodes.items[counter->root].label;
    memcpy(row.keys, counter->classes.items[class].keys, sizeof(struct sample_keys));
    uint32_t place = intern_row(counter->rows, row);
    vector_extend(&counter->presences, counter->rows->all.count);
    if (is_plain)
        *cached = (struct cached_row){counter->root, place};
    return place;
}

static struct row_weight *weight_of(const struct counter *counter, uint32_t row) {
    return &counter->rows->weights.items[row * counter->rows->event_count + counter->place];
}

static uint32_t add_anchor(struct rows *rows, uint32_t *head, uint32_t node, struct weight weight) {
    vector_push(&rows->anchors, (struct anchor){weight, node, *head});
    return *head = (uint32_t)rows->anchors.count - 1;
}

static void take_from_anchor(struct rows *rows, uint32_t anchor, struct weight weight) {
    rows->anchors.items[anchor].weight = weight_less(rows->anchors.items[anchor].weight, weight);
}

/*
 * A graph of callees starts at a row's outermost occurrences. One of callers starts at the
 * innermost, so there each occurrence keeps only the samples that meet no other below it.
 */
static void enter(struct counter *counter, uint32_t node, uint32_t row) {
    struct rows *rows = counter->rows;
    struct presence *presence = &counter->presences.items[row];
    struct weight total = counter->tree->total[node];
    if (!presence->count++)
        weight_add(&weight_of(counter, row)->total, total);
    if (!counter->keeps_anchors)
        return;
    vector_push(&counter->outer_occurrences, presence->innermost);
    if (rows->layout->callers_first && presence->count > 1)
        return;
    take_from_anchor(rows, presence->innermost, total);
    presence->innermost = add_anchor(rows, &rows->all.items[row].first_occurrence, node, total);
}

static void leave(struct counter *counter, uint32_t row) {
    counter->presences.items[row].count--;
    if (counter->keeps_anchors)
        counter->presences.items[row].innermost =
            counter->outer_occurrences.items[--counter->outer_occurrences.count];
}

static void count_endings(struct counter *counter, uint32_t node) {
    struct rows *rows = counter->rows;
    const struct profile *profile = rows->labels->profile;
    for (uint32_t next = counter->first_ending[node]; next; next = counter->next_ending[next - 1]) {
        const struct entry *entry =
            &profile->entries.items[counter->tree->endings.items[next - 1].entry];
        struct label_span span =
            labels_of(rows->labels, profile->stacks.nodes.items[entry->stack].label);
        uint32_t row = row_of(counter, span.items[0], span.items[span.count - 1]);
        const struct presence *presence = &counter->presences.items[row];
        weight_add(&weight_of(counter, row)->self, entry->weight);
        if (!presence->count)
            weight_add(&weight_of(counter, row)->total, entry->weight);
        if (counter->keeps_anchors) {
            add_anchor(rows, &rows->all.items[row].first_ending, node, entry->weight);
            take_from_anchor(rows, presence->innermost, entry->weight);
        }
    }
}

static void count_level(struct counter *counter) {
    const struct prefix_node *nodes = counter->tree->tree.nodes.items;
    counter->by_label = allocate(counter->rows->labels->all.count, sizeof *counter->by_label);
    for (struct tree_walk walk = {.tree = counter->tree}; tree_walk_next(&walk);) {
        label_id label = nodes[walk.node].label;
        if (!nodes[walk.node].parent)
            counter->root = walk.node;
        else if (counter->rows->layout->has_children && walk.is_leaving)
            leave(counter, row_of(counter, label, label));
        else if (counter->rows->layout->has_children)
            enter(counter, walk.node, row_of(counter, label, label));
        if (!walk.is_leaving)
            count_endings(counter, walk.node);
    }
    free(counter->by_label);
}

static void count_event(struct rows *rows, size_t place, string_id *parent_of_stack) {
    struct call_tree passing;
    struct counter counter = {.rows = rows,
                              .place = place,
                              .parent_of_stack = parent_of_stack,
                              .tree = place == rows->main_event ? &rows->tree : &passing};
    call_tree_init(counter.tree, rows->labels, (struct classifier){classify, &counter});
    counter.first_ending = allocate(counter.tree->tree.nodes.count, sizeof(uint32_t));
    counter.next_ending = allocate(counter.tree->endings.count, sizeof(uint32_t));
    for (uint32_t i = 0; i < counter.tree->endings.count; i++) {
        uint32_t *first = &counter.first_ending[counter.tree->endings.items[i].node];
        counter.next_ending[i] = *first;
        *first = i + 1;
    }
    for (counter.level = 1; counter.level <= rows->layout->levels; counter.level++) {
        counter.keeps_anchors =
            rows->has_graphs && place == rows->main_event && counter.level == rows->layout->levels;
        count_level(&counter);
    }
    rows->totals[place] = counter.tree->total[0];
    if (place == rows->main_event)
        rows->graph_total =
            counter.tree->total[0].period +
            rows->labels->profile->events.items[rows->events[place]].excluded.period;
    if (!rows->options->relative)
        weight_add(&rows->totals[place],
                   rows->labels->profile->events.items[rows->events[place]].excluded);
    if (counter.tree == &passing)
        call_tree_deinit(&passing);
    free(counter.first_ending);
    free(counter.next_ending);
    table_deinit(&counter.classes);
    vector_deinit(&counter.presences);
    vector_deinit(&counter.outer_occurrences);
}

void rows_init(struct rows *rows, struct labels *labels, const struct layout *layout,
               const struct view_options *options, const event_id *events, size_t event_count) {
    *rows = (struct rows){
        .labels = labels,
        .layout = layout,
        .options = options,
        .events = events,
        .event_count = event_count,
        .main_event = options->group_sort_index < event_count ? options->group_sort_index : 0,
        .totals = allocate(event_count, sizeof *rows->totals)};
    rows->has_graphs =
        options->graph.mode != GRAPH_NONE &&
        labels->profile->events.items[events[rows->main_event]].flags & EVENT_HAS_STACKS;
    vector_push(&rows->anchors, (struct anchor){0}); /* stands for none; may be written to */
    string_id *parents =
        layout->level_of[FIELD_PARENT] ? find_parents(labels, options->parent) : NULL;
    for (size_t place = 0; place < event_count; place++)
        count_event(rows, place, parents);
    free(parents);
    rows_put_in_order(rows);
}

void rows_deinit(struct rows *rows) {
    call_tree_deinit(&rows->tree);
    table_deinit(&rows->all);
    vector_deinit(&rows->weights);
    vector_deinit(&rows->shown);
    vector_deinit(&rows->anchors);
    free(rows->totals);
}
