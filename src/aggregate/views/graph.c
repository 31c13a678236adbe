#include "aggregate/views/graph.h"

#include "base/sort.h"

enum { AHEAD = 16 }; /* how far the nodes of strands are prefetched */

/* Samples that have reached a node of the tree. */
struct strand {
    struct weight weight;
    uint32_t node;
    uint32_t key; /* the node's name, or its function */
    /* Walking down: the row's own samples under the node, and whether it is those or the rest. */
    uint32_t first_own, own_count : 31, is_own : 1;
};

/* Where some of the row's own samples end. */
struct own_ending {
    uint64_t node;
    struct weight before; /* the sum of the earlier ones */
};

/* The strands that go on to the same frame. */
struct bundle {
    struct branch branch;
    name_id name;
    uint32_t first_strand, strand_count;
};

struct graph_scratch {
    const struct rows *rows;
    const struct call_tree *calls;
    bool by_line;
    VECTOR(struct own_ending) own; /* by node, and one more */
    VECTOR(uint32_t) outer;
    uint32_t *bundle_of; /* by name or function: one more than its place in `forks` */
    VECTOR(struct strand) strands, next; /* `strands` holds those of `pending`, in its order */
    VECTOR(struct bundle) pending, forks;
};

void graph_deinit(struct graph *graph) {
    struct graph_scratch *scratch = graph->scratch;
    if (scratch) {
        vector_deinit(&scratch->own);
        vector_deinit(&scratch->outer);
        free(scratch->bundle_of);
        vector_deinit(&scratch->strands);
        vector_deinit(&scratch->next);
        vector_deinit(&scratch->pending);
        vector_deinit(&scratch->forks);
    }
    free(scratch);
    vector_deinit(&graph->branches);
    vector_deinit(&graph->inner);
    vector_deinit(&graph->naming);
}

static uint32_t key_of(const struct graph_scratch *scratch, name_id name) {
    return scratch->by_line ? name : scratch->rows->naming->all.items[name].function;
}

static inline void add_strand(struct graph_scratch *scratch, struct strand strand) {
    strand.key = key_of(scratch, scratch->calls->nodes[strand.node].name);
    vector_push(&scratch->next, strand);
}

/* How many of some own endings lie before a node. Mostly few do. */
static inline uint32_t count_before(const struct own_ending *own, uint32_t count, uint32_t node) {
    uint32_t most = 1;
    if (!count || own->node >= node)
        return 0;
    while (most < count && own[most].node < node)
        most *= 2;
    return (uint32_t)count_up_to(own, most < count ? most : count, sizeof *own, node - 1);
}

/* The samples under a node, own or not. Call it in rising order: it uses up `rest`'s own ones. */
static inline struct strand strand_at(const struct graph_scratch *scratch, uint32_t node,
                                      struct strand *rest) {
    struct strand strand = {.node = node, .is_own = rest->is_own};
    if (rest->own_count) {
        uint32_t passed = count_before(&scratch->own.items[rest->first_own], rest->own_count, node);
        strand.first_own = rest->first_own += passed;
        rest->own_count -= passed;
        const struct own_ending *own = &scratch->own.items[strand.first_own];
        strand.own_count = count_before(own, rest->own_count, scratch->calls->nodes[node].end);
        strand.weight = weight_less(own[strand.own_count].before, own->before);
    }
    if (!strand.is_own)
        strand.weight = weight_less(node_total(scratch->calls, node), strand.weight);
    return strand;
}

static void step_down(struct graph_scratch *scratch, const struct strand *strand) {
    const struct call_node *node = &scratch->calls->nodes[strand->node];
    struct strand rest = *strand;
    if (node[1].end == node->end && node[1].first_ending == node->first_ending && node->parent) {
        rest.node++; /* all of it goes on to the only child */
        add_strand(scratch, rest);
        return;
    }
    EACH_CHILD (child, scratch->calls, strand->node) {
        struct strand next = strand_at(scratch, child, &rest);
        if (next.weight.samples)
            add_strand(scratch, next);
    }
}

static void step_up(struct graph_scratch *scratch, const struct strand *strand) {
    uint32_t parent = scratch->calls->nodes[strand->node].parent;
    if (!scratch->calls->nodes[parent].parent)
        return;
    if (scratch->next.count && vector_last(&scratch->next).node == parent)
        weight_add(&vector_last(&scratch->next).weight, strand->weight);
    else
        add_strand(scratch, (struct strand){strand->weight, parent});
}

/* Sums `next` into `forks` by frame, and returns the whole. */
static struct weight find_forks(struct graph_scratch *scratch) {
    struct weight whole = {0};
    scratch->forks.count = 0;
    vector_each (strand, &scratch->next) {
        uint32_t *place = &scratch->bundle_of[strand->key];
        if (!*place) {
            vector_push(&scratch->forks,
                        (struct bundle){.name = scratch->calls->nodes[strand->node].name});
            *place = (uint32_t)scratch->forks.count;
        }
        weight_add(&scratch->forks.items[*place - 1].branch.total, strand->weight);
        scratch->forks.items[*place - 1].strand_count++;
        weight_add(&whole, strand->weight);
    }
    vector_each (fork, &scratch->forks)
        scratch->bundle_of[key_of(scratch, fork->name)] = 0;
    return whole;
}

/* Equal weights come by descending address, as in perf. */
static int break_tie(const struct naming *naming, name_id a, name_id b) {
    const struct function *x = function_of(naming, a), *y = function_of(naming, b);
    int order = COMPARE(y->inlined ? 0 : y->start, x->inlined ? 0 : x->start);
    return order ? order : compare_names(naming, a, b);
}

static int compare_forks(const void *left, const void *right, void *context) {
    const struct graph_scratch *scratch = context;
    const struct bundle *a = left, *b = right;
    int order = COMPARE(b->branch.total.period, a->branch.total.period);
    return order ? order : break_tie(scratch->rows->naming, a->name, b->name);
}

static bool is_list(const struct graph_options *options) {
    return options->mode == GRAPH_FLAT || options->mode == GRAPH_FOLDED;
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
                    (struct bundle){model, fork.name, (uint32_t)scratch->strands.count, 0});
        scratch->bundle_of[key_of(scratch, fork.name)] = (uint32_t)scratch->pending.count;
        scratch->strands.count += fork.strand_count;
    }
    vector_reserve(&scratch->strands, scratch->strands.count);
    vector_each (strand, &scratch->next) {
        uint32_t place = scratch->bundle_of[strand->key];
        if (!place)
            continue;
        struct bundle *bundle = &scratch->pending.items[place - 1];
        scratch->strands.items[bundle->first_strand + bundle->strand_count++] = *strand;
    }
    for (size_t i = first_queued; i < scratch->pending.count; i++)
        scratch->bundle_of[key_of(scratch, scratch->pending.items[i].name)] = 0;
}

/* Follows a bundle until it forks or some of it ends, and queues what comes after. */
static void grow(struct graph *graph, struct bundle bundle) {
    struct graph_scratch *scratch = graph->scratch;
    struct branch branch = bundle.branch;
    struct weight onward = {0};
    branch.first_name = (uint32_t)graph->naming.count;
    scratch->forks.count = scratch->next.count = 0;
    while (scratch->strands.count > bundle.first_strand) {
        vector_push(&graph->naming, bundle.name);
        branch.label_count++;
        scratch->next.count = 0;
        for (size_t i = bundle.first_strand; i < scratch->strands.count; i++) {
            const struct strand *strand = &scratch->strands.items[i];
            prefetch(&scratch->calls
                          ->nodes[strand[i + AHEAD < scratch->strands.count ? AHEAD : 0].node + 1]);
            if (scratch->rows->layout->callers_first)
                step_down(scratch, strand);
            else
                step_up(scratch, strand);
        }
        scratch->strands.count = bundle.first_strand;
        onward = find_forks(scratch);
        if (scratch->forks.count == 1 && onward.samples == branch.total.samples) {
            bundle.name = scratch->forks.items->name;
            vector_append(&scratch->strands, scratch->next.items, scratch->next.count);
        }
    }
    branch.self = weight_less(branch.total, onward);
    struct branch model = {.parent = (uint32_t)graph->branches.count, .depth = branch.depth + 1};
    vector_push(&graph->branches, branch);
    prune_forks(scratch, least_branch(scratch->rows, onward.period));
    /* As in perf, the level under a trunk divides the whole row, and deeper ones what goes on. */
    queue_forks(scratch, model, branch.depth ? onward : branch.total);
}

/* Returns a strand that has them all. */
static struct strand list_own_samples(struct graph_scratch *scratch, const struct row *row) {
    const uint32_t *endings = &scratch->rows->anchors[row->endings.first];
    struct weight sum = {0};
    scratch->own.count = 0;
    for (uint32_t i = 0; i < row->endings.count; i++) {
        vector_push(&scratch->own,
                    (struct own_ending){scratch->calls->endings.items[endings[i]].node, sum});
        weight_add(&sum, endings_weight(scratch->calls, endings[i], endings[i] + 1));
    }
    vector_push(&scratch->own, (struct own_ending){UINT64_MAX, sum});
    return (struct strand){.own_count = row->endings.count};
}

/* As in perf, the row's own samples start at the root, and the rest at its outermost frame. */
static void start_from_callers(struct graph_scratch *scratch, const struct row *row) {
    const uint32_t *nodes = &scratch->rows->anchors[row->occurrences.first];
    struct strand all = list_own_samples(scratch, row), rest = all;
    struct subtree counted = {0};
    for (uint32_t i = 0; i < row->occurrences.count; i++) {
        prefetch(&scratch->calls->nodes[nodes[i + AHEAD < row->occurrences.count ? i + AHEAD : i]]);
        prefetch(
            &scratch->calls->before
                 [scratch->calls
                      ->nodes[nodes[i + AHEAD / 2 < row->occurrences.count ? i + AHEAD / 2 : i]]
                      .first_ending]);
        if (!is_outermost(&counted, scratch->calls, nodes[i]))
            continue;
        struct strand strand = strand_at(scratch, nodes[i], &rest);
        if (strand.weight.samples)
            add_strand(scratch, strand);
    }
    all.is_own = true;
    for (const struct own_ending *own = scratch->own.items; own->node != UINT64_MAX;) {
        for (all.node = (uint32_t)own->node; scratch->calls->nodes[all.node].parent;)
            all.node = scratch->calls->nodes[all.node].parent;
        step_down(scratch, &all);
        own = scratch->own.items +
              vector_count_up_to(&scratch->own, scratch->calls->nodes[all.node].end - 1);
    }
}

/* Each sample starts at the innermost frame that the row has in it. */
static void start_from_callees(struct graph_scratch *scratch, const struct row *row) {
    const uint32_t *nodes = &scratch->rows->anchors[row->occurrences.first];
    struct strand all = list_own_samples(scratch, row);
    scratch->outer.count = 0;
    for (uint32_t i = 0; i < row->occurrences.count; i++) {
        struct strand strand = strand_at(scratch, nodes[i], &all);
        while (scratch->outer.count &&
               scratch->calls->nodes[nodes[vector_last(&scratch->outer)]].end <= nodes[i])
            scratch->outer.count--;
        if (scratch->outer.count) {
            struct strand *outer = &scratch->next.items[vector_last(&scratch->outer)];
            outer->weight = weight_less(outer->weight, strand.weight);
        }
        vector_push(&scratch->outer, i);
        add_strand(scratch, strand);
    }
    size_t kept = 0;
    vector_each (strand, &scratch->next)
        if (strand->weight.samples)
            scratch->next.items[kept++] = *strand;
    scratch->next.count = kept;
    for (const struct own_ending *own = scratch->own.items; own->node != UINT64_MAX; own++)
        add_strand(scratch,
                   (struct strand){weight_less(own[1].before, own->before), (uint32_t)own->node});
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
    return a->first_name == b->first_name
               ? longer_first
               : break_tie(graph->scratch->rows->naming, graph->naming.items[a->first_name],
                           graph->naming.items[b->first_name]);
}

static void list_stacks(struct graph *graph, const struct rows *rows) {
    uint64_t least = least_branch(rows, 0);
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
        .by_line = rows->options->graph.by_address,
        .calls = &rows->tree->calls,
        .bundle_of = allocate(rows->naming->all.count, sizeof *scratch->bundle_of)};
    return scratch;
}

void graph_build(struct graph *graph, const struct rows *rows, uint32_t place) {
    const struct row *row = &rows->all.items[place];
    struct weight whole = row_weights(rows, place)[rows->main_event].total;
    graph->branches.count = graph->inner.count = graph->naming.count = 0;
    if (!row_has_graph(rows, place))
        return;
    struct graph_scratch *scratch = graph->scratch =
        graph->scratch ? graph->scratch : create_scratch(rows);
    scratch->rows = rows;
    scratch->next.count = 0;
    (rows->layout->callers_first ? start_from_callers : start_from_callees)(scratch, row);
    find_forks(scratch);
    prune_forks(scratch, least_branch(rows, whole.period));
    bool has_trunk =
        scratch->forks.count == 1 && scratch->forks.items->branch.total.period == whole.period;
    queue_forks(scratch, (struct branch){.parent = NOT_FOUND, .depth = !has_trunk}, whole);
    while (scratch->pending.count)
        grow(graph, scratch->pending.items[--scratch->pending.count]);
    if (is_list(&rows->options->graph))
        list_stacks(graph, rows);
}

void graph_stack(const struct graph *graph, const struct branch *last, name_id_list *stack) {
    size_t end = stack->count;
    for (const struct branch *branch = last; branch; branch = parent_branch(graph, branch))
        end += branch->label_count;
    vector_extend(stack, end);
    for (const struct branch *branch = last; branch; branch = parent_branch(graph, branch))
        for (uint32_t i = branch->label_count; i--;)
            stack->items[--end] = graph->naming.items[branch->first_name + i];
}
