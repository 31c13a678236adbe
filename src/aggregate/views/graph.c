#include "aggregate/views/graph.h"

#include <math.h>

/* Samples that have reached a node of the tree. */
struct strand {
    struct weight weight;
    uint32_t node;
    bool is_own; /* walking down: the row's own samples, as against the others */
};

/* The strands that go on to the same frame. */
struct bundle {
    struct branch branch;
    label_id label;
    uint32_t first_strand, strand_count;
};

struct graph_scratch {
    const struct rows *rows;
    bool by_line;
    struct weight *own;  /* by node: the row's own samples at or below it */
    uint32_t *bundle_of; /* by label or function: one more than its place in `forks` */
    VECTOR(struct strand) strands, next; /* `strands` holds those of `pending`, in its order */
    VECTOR(struct bundle) pending, forks;
};

void graph_deinit(struct graph *graph) {
    struct graph_scratch *scratch = graph->scratch;
    if (scratch) {
        free(scratch->own);
        free(scratch->bundle_of);
        vector_deinit(&scratch->strands);
        vector_deinit(&scratch->next);
        vector_deinit(&scratch->pending);
        vector_deinit(&scratch->forks);
    }
    free(scratch);
    vector_deinit(&graph->branches);
    vector_deinit(&graph->inner);
    vector_deinit(&graph->labels);
}

static uint32_t key_of(const struct graph_scratch *scratch, label_id label) {
    return scratch->by_line ? label : scratch->rows->labels->all.items[label].function;
}

static label_id label_at(const struct graph_scratch *scratch, uint32_t node) {
    return scratch->rows->tree.tree.nodes.items[node].label;
}

static void step_down(struct graph_scratch *scratch, struct strand strand) {
    const struct call_tree *tree = &scratch->rows->tree;
    for (uint32_t i = tree->children.first[strand.node]; i < tree->children.first[strand.node + 1];
         i++) {
        uint32_t child = tree->children.nodes[i];
        struct weight weight = strand.is_own ? scratch->own[child]
                                             : weight_less(tree->total[child], scratch->own[child]);
        if (weight.samples)
            vector_push(&scratch->next, (struct strand){weight, child, strand.is_own});
    }
}

static void step_up(struct graph_scratch *scratch, struct strand strand) {
    const struct prefix_node *nodes = scratch->rows->tree.tree.nodes.items;
    strand.node = nodes[strand.node].parent;
    if (!nodes[strand.node].parent)
        return;
    if (scratch->next.count && vector_last(&scratch->next).node == strand.node)
        weight_add(&vector_last(&scratch->next).weight, strand.weight);
    else
        vector_push(&scratch->next, strand);
}

/* Sums `next` into `forks` by frame, and returns the whole. */
static struct weight find_forks(struct graph_scratch *scratch) {
    struct weight whole = {0};
    scratch->forks.count = 0;
    vector_each (strand, &scratch->next) {
        label_id label = label_at(scratch, strand->node);
        uint32_t *place = &scratch->bundle_of[key_of(scratch, label)];
        if (!*place) {
            vector_push(&scratch->forks, (struct bundle){.label = label});
            *place = (uint32_t)scratch->forks.count;
        }
        weight_add(&scratch->forks.items[*place - 1].branch.total, strand->weight);
        scratch->forks.items[*place - 1].strand_count++;
        weight_add(&whole, strand->weight);
    }
    vector_each (fork, &scratch->forks)
        scratch->bundle_of[key_of(scratch, fork->label)] = 0;
    return whole;
}

/* Equal weights come by descending address, as in perf. */
static int break_tie(const struct labels *labels, label_id a, label_id b) {
    int order = COMPARE(function_of(labels, b)->start, function_of(labels, a)->start);
    return order ? order : compare_labels(labels, a, b);
}

static int compare_forks(const void *left, const void *right, void *context) {
    const struct graph_scratch *scratch = context;
    const struct bundle *a = left, *b = right;
    int order = COMPARE(b->branch.total.period, a->branch.total.period);
    return order ? order : break_tie(scratch->rows->labels, a->label, b->label);
}

static bool is_list(const struct graph_options *options) {
    return options->mode == GRAPH_FLAT || options->mode == GRAPH_FOLDED;
}

static uint64_t least_period(const struct rows *rows, uint64_t siblings) {
    const struct graph_options *options = &rows->options->graph;
    double share = options->threshold / 100;
    /* Rounded as perf rounds: up for a share of the siblings, down for one of the whole. */
    double least = options->mode == GRAPH_FRACTAL
                       ? ceil((double)siblings * share)
                       : (double)rows->totals[rows->main_event].period * share;
    return least < (double)UINT64_MAX ? (uint64_t)least : UINT64_MAX;
}

static void prune_forks(struct graph_scratch *scratch, uint64_t least) {
    size_t kept = 0;
    vector_each (fork, &scratch->forks)
        if (fork->branch.total.period >= least)
            scratch->forks.items[kept++] = *fork;
    scratch->forks.count = kept;
    vector_sort(&scratch->forks, compare_forks, scratch);
}

/* Queues the forks, last first, with their strands. `whole` is what a fractal level divides. */
static void queue_forks(struct graph_scratch *scratch, struct branch model, struct weight whole) {
    const struct graph_options *options = &scratch->rows->options->graph;
    bool is_fractal = options->mode == GRAPH_FRACTAL;
    size_t all = scratch->forks.count,
           count = options->limit && options->limit < all && !is_list(options) && model.depth
                       ? options->limit
                       : all;
    struct weight rest = whole;
    for (size_t i = 0; i < count; i++)
        rest = weight_less(rest, scratch->forks.items[i].branch.total);
    bool has_rest = is_fractal && count && rest.period;
    model.base = is_fractal ? whole.period : scratch->rows->graph_total;
    model.total = rest;
    model.is_last = true;
    if (has_rest)
        vector_push(
            &scratch->pending,
            (struct bundle){.branch = model, .first_strand = (uint32_t)scratch->strands.count});
    size_t first_queued = scratch->pending.count;
    vector_reserve(&scratch->pending, first_queued + count);
    for (size_t i = count; i--;) {
        struct bundle fork = scratch->forks.items[i];
        model.total = fork.branch.total;
        model.is_last = i + 1 == all && !has_rest;
        vector_push(&scratch->pending,
                    (struct bundle){model, fork.label, (uint32_t)scratch->strands.count, 0});
        scratch->bundle_of[key_of(scratch, fork.label)] = (uint32_t)scratch->pending.count;
        scratch->strands.count += fork.strand_count;
    }
    vector_reserve(&scratch->strands, scratch->strands.count);
    vector_each (strand, &scratch->next) {
        uint32_t place = scratch->bundle_of[key_of(scratch, label_at(scratch, strand->node))];
        if (!place)
            continue;
        struct bundle *bundle = &scratch->pending.items[place - 1];
        scratch->strands.items[bundle->first_strand + bundle->strand_count++] = *strand;
    }
    for (size_t i = first_queued; i < scratch->pending.count; i++)
        scratch->bundle_of[key_of(scratch, scratch->pending.items[i].label)] = 0;
}

/* Follows a bundle until it forks or some of it ends, and queues what comes after. */
static void grow(struct graph *graph, struct bundle bundle) {
    struct graph_scratch *scratch = graph->scratch;
    struct branch branch = bundle.branch;
    struct weight onward = {0};
    branch.first_label = (uint32_t)graph->labels.count;
    scratch->forks.count = scratch->next.count = 0;
    while (scratch->strands.count > bundle.first_strand) {
        vector_push(&graph->labels, bundle.label);
        branch.label_count++;
        scratch->next.count = 0;
        for (size_t i = bundle.first_strand; i < scratch->strands.count; i++)
            (scratch->rows->layout->callers_first ? step_down : step_up)(scratch,
                                                                         scratch->strands.items[i]);
        scratch->strands.count = bundle.first_strand;
        onward = find_forks(scratch);
        if (scratch->forks.count == 1 && onward.samples == branch.total.samples) {
            bundle.label = scratch->forks.items->label;
            vector_append(&scratch->strands, scratch->next.items, scratch->next.count);
        }
    }
    branch.self = weight_less(branch.total, onward);
    struct branch model = {.parent = (uint32_t)graph->branches.count, .depth = branch.depth + 1};
    vector_push(&graph->branches, branch);
    prune_forks(scratch, least_period(scratch->rows, onward.period));
    /* As in perf, the level under a trunk divides the whole row, and deeper ones what goes on. */
    queue_forks(scratch, model, branch.depth ? onward : branch.total);
}

/* Adds the row's own samples to `own`, or clears them again, and starts strands at their roots. */
static void mark_own_samples(struct graph_scratch *scratch, const struct row *row, bool clear) {
    const struct rows *rows = scratch->rows;
    const struct prefix_node *nodes = rows->tree.tree.nodes.items;
    for (uint32_t i = row->first_ending; i; i = rows->anchors.items[i].next) {
        const struct anchor *ending = &rows->anchors.items[i];
        for (uint32_t node = ending->node;
             nodes[node].parent && !(clear && !scratch->own[node].samples);
             node = nodes[node].parent) {
            if (!clear && !scratch->own[node].samples && !nodes[nodes[node].parent].parent)
                vector_push(&scratch->next, (struct strand){.node = node, .is_own = true});
            if (clear)
                scratch->own[node] = (struct weight){0};
            else
                weight_add(&scratch->own[node], ending->weight);
        }
    }
}

static void start_strands(struct graph_scratch *scratch, uint32_t first_anchor) {
    for (uint32_t i = first_anchor; i; i = scratch->rows->anchors.items[i].next) {
        const struct anchor *anchor = &scratch->rows->anchors.items[i];
        if (anchor->weight.samples)
            vector_push(&scratch->next, (struct strand){anchor->weight, anchor->node, false});
    }
}

static const struct branch *parent_branch(const struct graph *graph, const struct branch *branch) {
    return branch->parent == NOT_FOUND ? NULL : &graph->inner.items[branch->parent];
}

/* A tie is settled where the stacks part; if they never do, the longer one comes first. */
static int compare_by_self(const void *left, const void *right, void *context) {
    const struct graph *graph = context;
    const struct branch *a = left, *b = right;
    if (a->self.period != b->self.period)
        return COMPARE(b->self.period, a->self.period);
    int longer_first = COMPARE(b->depth, a->depth);
    while (a->parent != b->parent) {
        bool a_is_deeper = a->depth > b->depth;
        a = a_is_deeper ? parent_branch(graph, a) : a;
        b = a_is_deeper ? b : parent_branch(graph, b);
    }
    return a->first_label == b->first_label
               ? longer_first
               : break_tie(graph->scratch->rows->labels, graph->labels.items[a->first_label],
                           graph->labels.items[b->first_label]);
}

static void list_stacks(struct graph *graph, const struct rows *rows) {
    uint64_t least = least_period(rows, 0);
    vector_append(&graph->inner, graph->branches.items, graph->branches.count);
    graph->branches.count = 0;
    vector_each (branch, &graph->inner)
        if (branch->self.samples && branch->self.period >= least)
            vector_push(&graph->branches, *branch);
    vector_sort(&graph->branches, compare_by_self, graph);
    if (rows->options->graph.limit && graph->branches.count > rows->options->graph.limit)
        graph->branches.count = rows->options->graph.limit;
}

static struct graph_scratch *create_scratch(const struct rows *rows) {
    struct graph_scratch *scratch = allocate(1, sizeof *scratch);
    *scratch = (struct graph_scratch){
        .rows = rows,
        .by_line = rows->options->graph.by_address,
        .own = allocate(rows->tree.tree.nodes.count, sizeof *scratch->own),
        .bundle_of = allocate(rows->labels->all.count, sizeof *scratch->bundle_of)};
    return scratch;
}

bool row_has_graph(const struct rows *rows, uint32_t row) {
    return rows->has_graphs && rows->all.items[row].level == rows->layout->levels &&
           row_weights(rows, row)[rows->main_event].total.period >= least_period(rows, 0);
}

void graph_build(struct graph *graph, const struct rows *rows, uint32_t place) {
    const struct row *row = &rows->all.items[place];
    struct weight whole = row_weights(rows, place)[rows->main_event].total;
    graph->branches.count = graph->inner.count = graph->labels.count = 0;
    if (!row_has_graph(rows, place))
        return;
    struct graph_scratch *scratch = graph->scratch =
        graph->scratch ? graph->scratch : create_scratch(rows);
    scratch->next.count = 0;
    if (rows->layout->callers_first) {
        mark_own_samples(scratch, row, false);
        vector_each (strand, &scratch->next)
            strand->weight = scratch->own[strand->node];
    } else {
        start_strands(scratch, row->first_ending);
    }
    start_strands(scratch, row->first_occurrence);
    find_forks(scratch);
    prune_forks(scratch, least_period(rows, whole.period));
    bool has_trunk =
        scratch->forks.count == 1 && scratch->forks.items->branch.total.period == whole.period;
    queue_forks(scratch, (struct branch){.parent = NOT_FOUND, .depth = !has_trunk}, whole);
    while (scratch->pending.count)
        grow(graph, scratch->pending.items[--scratch->pending.count]);
    if (rows->layout->callers_first)
        mark_own_samples(scratch, row, true);
    if (is_list(&rows->options->graph))
        list_stacks(graph, rows);
}

void graph_stack(const struct graph *graph, const struct branch *last, label_list *stack) {
    size_t end = stack->count;
    for (const struct branch *branch = last; branch; branch = parent_branch(graph, branch))
        end += branch->label_count;
    vector_extend(stack, end);
    for (const struct branch *branch = last; branch; branch = parent_branch(graph, branch))
        for (uint32_t i = branch->label_count; i--;)
            stack->items[--end] = graph->labels.items[branch->first_label + i];
}
