#include "gate/trial.h"

#include <math.h>

#include "base/sort.h"

static void add_to_sums(struct run_sums *sums, const struct gathered_run *added) {
    const struct run *run = &added->run;
    run_add(&sums->run, run);
    sums->run.flags |= run->flags;
    sums->run.status = run->status > sums->run.status ? run->status : sums->run.status;
    weight_add(&sums->total, added->total);
    sums->doubts |= added->doubts;
    sums->lost += added->lost;
    sums->hidden += added->covers_kernel ? 0 : run->usage.system;
    sums->lacks_usage |= !(run->flags & RUN_MEASURED);
    sums->lacks_unrecorded |= !run->usage.unrecorded;
}

static int compare_picks(const void *left, const void *right, void *is_paired) {
    const struct pick *a = left, *b = right;
    int by_side = COMPARE(a->side, b->side), by_group = COMPARE(a->group, b->group);
    return *(const bool *)is_paired ? (by_group ? by_group : by_side)
           : by_side                ? by_side
                                    : by_group;
}

static void gather_observations(struct trial *trial, const pick_list *picks) {
    const stack_costs *all = &trial->tree->costs;
    vector_each (pick, picks) {
        if (pick == picks->items || pick->side != pick[-1].side || pick->group != pick[-1].group) {
            vector_push(&trial->observations, (struct run_sums){0});
            trial->design.count[pick->side]++;
        }
        add_to_sums(&vector_last(&trial->observations), &trial->sides->runs.items[pick->run]);
        add_to_sums(&trial->sums[pick->side], &trial->sides->runs.items[pick->run]);
        size_t end = vector_count_up_to(all, pick->run);
        for (size_t i = pick->run ? vector_count_up_to(all, pick->run - 1) : 0; i < end; i++) {
            vector_push(&trial->costs, all->items[i]);
            vector_last(&trial->costs).run = trial->observations.count - 1;
        }
    }
}

static void weigh_observations(struct trial *trial) {
    struct design *design = &trial->design;
    for (enum side side = 0; side < SIDES; side++)
        design->runs_each[side] =
            (double)trial->sums[side].run.count / fmax(1, (double)design->count[side]);
    design->weights = allocate(trial->observations.count, sizeof *design->weights);
    for (size_t i = 0; i < trial->observations.count; i++)
        design->weights[i] =
            (double)trial->observations.items[i].run.count / design->runs_each[side_of(design, i)];
}

static bool meets_machine(const struct sides *sides, const pick_list *picks) {
    struct machine {
        string_id cpu_model;
        uint32_t cores, sides;
    };
    TABLE(struct machine) machines = {0};
    uint32_t known = 0, both = (1 << SIDES) - 1;
    bool is_shared = false;
    vector_each (pick, picks) {
        const struct run *run = &sides->runs.items[pick->run].run;
        if (!run->cpu_model)
            continue;
        known |= 1U << pick->side;
        is_shared |= (table_get(&machines, (&(struct machine){run->cpu_model, run->cores}),
                                offsetof(struct machine, sides))
                          ->sides |= 1U << pick->side) == both;
    }
    table_deinit(&machines);
    return is_shared || known != both;
}

/* Cycles become time at one rate for all runs, so that a change of clock speed still cancels. */
static void settle_units(struct trial *trial) {
    const struct sides *sides = trial->sides;
    struct weight all = {0};
    double time = 0;
    trial->has_usage = !sides->by_shares && follows_cpu_time(sides->kind);
    for (const struct run_sums *sums = trial->sums; sums < trial->sums + SIDES; sums++) {
        trial->has_usage &= !sums->lacks_usage && !(sums->doubts & DOUBTED(DOUBT_FILTERED));
        weight_add(&all, sums->total);
        time += (double)(sums->run.usage.user + sums->run.usage.system - sums->hidden);
    }
    bool is_time = sides->unit == UNIT_NANOSECONDS;
    trial->counts_time = trial->has_usage || (is_time && !sides->by_shares);
    trial->scale =
        trial->has_usage && !is_time && all.period && time ? time / (double)all.period : 1;
    trial->design.one_sample =
        all.samples ? trial->scale * (double)all.period / (double)all.samples : 0;
    if (sides->by_shares)
        trial->design.one_sample =
            100 * (double)trial->observations.count / fmax(1, (double)all.samples);
    trial->design.noise = !sides->has_sampled                                      ? NOISE_NONE
                          : sides->kind == EVENT_WORK || sides->unit == UNIT_BYTES ? NOISE_OF_COUNTS
                                                                                   : NOISE_OF_TIME;
}

void trial_init(struct trial *trial, struct cost_tree *tree, pick_list *picks,
                struct trial_options options) {
    *trial = (struct trial){tree, tree->sides, .design.is_paired = options.is_paired};
    vector_sort(picks, compare_picks, &options.is_paired);
    gather_observations(trial, picks);
    weigh_observations(trial);
    settle_units(trial);
    trial->meets_machine = meets_machine(tree->sides, picks);
    /* A new build with fewer runs than the past ones had is the noisier for it. */
    trial->design.new_builds =
        fmin((double)options.new_builds,
             (double)trial->sums[SIDE_NEW].run.count / trial->design.runs_each[SIDE_BASE]);
    trial->confidence = confidence_for(&trial->design, TOTAL_TAIL);
    vector_each (cost, &trial->costs) {
        enum side side = side_of(&trial->design, cost->run);
        cost->change = (side == SIDE_BASE ? -1 : 1) * trial->design.weights[cost->run] *
                       cost_in(trial, cost->run, cost->weight).amount /
                       (double)trial->design.count[side];
    }
    if (tree->waits && trial->has_usage)
        trial_init(trial->waits = allocate(1, sizeof *trial), tree->waits, picks, options);
}

void trial_deinit(struct trial *trial) {
    if (trial->waits)
        trial_deinit(trial->waits);
    free(trial->waits);
    free(trial->design.weights);
    vector_deinit(&trial->observations);
    vector_deinit(&trial->costs);
}

struct cost cost_in(const struct trial *trial, size_t observation, struct weight weight) {
    const struct run_sums *sums = &trial->observations.items[observation];
    struct cost cost = {(double)weight.period * trial->scale / (double)sums->run.count};
    if (trial->sides->by_shares)
        cost = share_of(weight, sums->total);
    else if (weight.samples)
        cost.sampling = pow(cost.amount, 2) / (double)weight.samples;
    if (trial->sides->kind == EVENT_WORK && weight.period == weight.samples &&
        !trial->sides->by_shares)
        cost.sampling = fmin(cost.sampling, pow(STRAGGLING_COUNTS, 2));
    cost.sampling = trial->design.noise == NOISE_NONE ? 0 : cost.sampling;
    return cost;
}

struct estimate estimate_of(const struct trial *trial, const struct cost_tally *tally) {
    if (!trial->sides->by_shares)
        return estimate_change(&trial->design, tally, trial->confidence);
    const uint64_t samples[] = {trial->sums[SIDE_BASE].total.samples,
                                trial->sums[SIDE_NEW].total.samples};
    return estimate_share(&trial->design, tally, samples, trial->confidence);
}

struct estimate estimate_costs(const struct trial *trial, const struct cost *costs) {
    struct cost_tally tally = tally_of(&trial->design, costs);
    return estimate_of(trial, &tally);
}

/* What one observation adds to a function, or to a node. */
struct function_sums {
    struct weight own, self, total;
    bool is_used;
};

struct node_sums {
    struct weight total;
    bool is_used;
    bool is_outermost; /* no frame above it is charged to the same function */
};

struct tallying {
    const struct trial *trial;
    const struct call_node *tree;
    const function_id *charged;
    struct function_sums *functions;
    struct node_sums *nodes;
    VECTOR(uint32_t) used_functions, used_nodes, path; /* a used node comes after its parent */
};

static struct function_sums *function_at(struct tallying *state, uint32_t node) {
    struct function_sums *sums = &state->functions[state->charged[node]];
    if (!sums->is_used)
        vector_push(&state->used_functions, state->charged[node]);
    sums->is_used = true;
    return sums;
}

static void add_stack(struct tallying *state, const struct stack_cost *cost) {
    weight_add(&function_at(state, cost->node)->own, cost->weight);
    weight_add(&function_at(state, cost->symbol_node)->self, cost->weight);
    weight_add(&state->nodes[cost->node].total, cost->weight);
    for (uint32_t node = cost->node; node && !state->nodes[node].is_used;
         node = state->tree[node].parent) {
        state->nodes[node].is_used = true;
        vector_push(&state->path, node);
    }
    while (state->path.count)
        vector_push(&state->used_nodes, state->path.items[--state->path.count]);
}

static void add_weight(struct cost_tally *tally, const struct trial *trial, size_t observation,
                       struct weight weight) {
    if (weight.period)
        tally_add(tally, &trial->design, observation, cost_in(trial, observation, weight));
    tally->samples += weight.samples;
}

static void end_observation(struct tallying *state, size_t observation,
                            struct function_tally *tallies) {
    while (state->used_nodes.count) {
        uint32_t id = state->used_nodes.items[--state->used_nodes.count];
        struct node_sums *node = &state->nodes[id];
        if (node->is_outermost)
            weight_add(&function_at(state, id)->total, node->total);
        weight_add(&state->nodes[state->tree[id].parent].total, node->total);
        *node = (struct node_sums){.is_outermost = node->is_outermost};
    }
    vector_each (id, &state->used_functions) {
        add_weight(&tallies[*id].own, state->trial, observation, state->functions[*id].own);
        add_weight(&tallies[*id].self, state->trial, observation, state->functions[*id].self);
        add_weight(&tallies[*id].total, state->trial, observation, state->functions[*id].total);
        state->functions[*id] = (struct function_sums){0};
    }
    state->used_functions.count = 0;
}

struct function_tally *tally_functions(const struct trial *trial, const function_id *charging,
                                       const bool *counted) {
    const struct call_tree *tree = &trial->tree->tree;
    size_t count = trial->tree->rest + 1;
    struct function_tally *tallies = allocate(count, sizeof *tallies);
    struct subtree *entered = allocate(count, sizeof *entered);
    function_id *charged = charged_at_nodes(trial->tree, charging);
    struct tallying state = {trial, tree->nodes, charged, allocate(count, sizeof *state.functions),
                             allocate(tree->count, sizeof *state.nodes)};
    for (uint32_t node = 1; node < tree->count; node++)
        state.nodes[node].is_outermost = is_outermost(&entered[charged[node]], tree, node);
    vector_each (cost, &trial->costs) {
        if (!counted || counted[cost - trial->costs.items])
            add_stack(&state, cost);
        if (cost == &vector_last(&trial->costs) || cost[1].run != cost->run)
            end_observation(&state, cost->run, tallies);
    }
    vector_deinit(&state.used_functions);
    vector_deinit(&state.used_nodes);
    vector_deinit(&state.path);
    free(state.functions);
    free(state.nodes);
    free(charged);
    free(entered);
    return tallies;
}

struct cost *sum_costs(const struct trial *trial, const bool *counted) {
    size_t count = trial->observations.count;
    struct weight *weights = allocate(count, sizeof *weights);
    struct cost *costs = allocate(count, sizeof *costs);
    vector_each (cost, &trial->costs)
        if (!counted || counted[cost - trial->costs.items])
            weight_add(&weights[cost->run], cost->weight);
    for (size_t i = 0; i < count; i++)
        costs[i] = cost_in(trial, i, weights[i]);
    free(weights);
    return costs;
}
