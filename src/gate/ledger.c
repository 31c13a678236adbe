#include "gate/ledger.h"

#include "aggregate/runtime_frames.h"
#include "base/sort.h"
#include "model/roles.h"

struct commands {
    const struct profile *profile;
    string_id sole[SIDES]; /* NOT_FOUND if a side has several */
    bool are_ignored;
};

/* Two builds of one program often differ in name, and folded stacks may have none. */
static uint32_t matched_command(void *context, const struct entry *entry) {
    const struct commands *commands = context;
    if (commands->are_ignored)
        return 0;
    if (commands->sole[SIDE_BASE] != NOT_FOUND && commands->sole[SIDE_NEW] != NOT_FOUND)
        return commands->sole[SIDE_NEW];
    return commands->profile->contexts.items[entry->context].values[ATTRIBUTE_COMM];
}

static void build_tree(struct ledger *ledger) {
    const struct profile *profile = &ledger->sides->profile;
    struct commands commands = {profile, {NOT_FOUND, NOT_FOUND}, is_mixed(ledger->sides)};
    bool is_seen[SIDES] = {false};
    vector_each (entry, &profile->entries) {
        uint64_t side = ledger->sides->trial.runs.items[entry->event].side;
        string_id comm = profile->contexts.items[entry->context].values[ATTRIBUTE_COMM];
        commands.sole[side] = !is_seen[side] || commands.sole[side] == comm ? comm : NOT_FOUND;
        is_seen[side] = true;
    }
    call_tree_init(&ledger->tree, &ledger->naming,
                   (struct classifier){matched_command, &commands, true});
    const struct call_node *nodes = ledger->tree.nodes;
    ledger->function_at = allocate(ledger->tree.count, sizeof *ledger->function_at);
    for (size_t node = 0; node < ledger->tree.count; node++)
        ledger->function_at[node] =
            nodes[node].parent ? ledger->naming.all.items[nodes[node].name].function : NOT_FOUND;
    vector_each (ending, &ledger->tree.endings) {
        const struct entry *entry = &profile->entries.items[ending->entry];
        struct posting posting = {entry->event, ending->entry, ending->node, ending->node};
        for (uint32_t frames = names_of(&ledger->naming, ending->sampled).count;
             frames > 1 && !is_mixed(ledger->sides); frames--)
            posting.symbol_node = nodes[posting.symbol_node].parent;
        vector_push(&ledger->postings, posting);
    }
    vector_sort_by_key(&ledger->postings);
}

/* A wait is blamed on the user's function that calls what waits. */
static void add_role(const struct ledger *ledger, struct function_place *place, enum role role,
                     bool is_inlined) {
    place->is_plumbing |= role == ROLE_STANDARD;
    place->is_blameless |= role == ROLE_THREAD_START || role == ROLE_INTERPRETED ||
                           (role == ROLE_STANDARD && is_inlined) ||
                           (role != ROLE_USER && has_wall(ledger->sides));
}

static void find_kinds(struct ledger *ledger) {
    const struct locations *locations = &ledger->sides->profile.locations;
    struct roles roles = {locations};
    bool *serves = find_serving_runtime(&ledger->sides->profile);
    for (function_id id = 0; id < ledger->rest; id++)
        ledger->places[id] =
            (struct function_place){.caller = NOT_FOUND,
                                    .is_blameless = !ledger->naming.functions.items[id].is_named ||
                                                    role_of_mark(ledger_name(ledger, id)),
                                    .depth = UINT32_MAX};
    for (location_id id = 0; id < locations->all.count; id++) {
        struct name_span span = names_of(&ledger->naming, id);
        struct location location = locations->all.items[id];
        frame_id frame = location.frame;
        if (ledger->naming.options.no_inline)
            frame = (frame_id)(outermost_frame(locations, frame) - locations->frames.items);
        for (uint32_t i = span.count; i--; frame = locations->frames.items[frame].inlined_into) {
            struct function_place *place =
                &ledger->places[ledger->naming.all.items[span.items[i]].function];
            add_role(ledger, place, role_of_frame(&roles, location.object, frame), i);
            place->is_blameless |= serves && serves[id];
            place->is_plumbing |= is_kernel_code(locations->objects.items[location.object].kind);
            place->is_of_system |= role_of_object(&roles, location.object) == ROLE_SYSTEM;
        }
    }
    free(serves);
    roles_deinit(&roles);
}

struct call {
    function_id callee, caller;
    uint64_t period;
};

static void find_main_callers(struct ledger *ledger) {
    struct above {
        function_id function;
        uint32_t depth;
    } *above = allocate(ledger->tree.count, sizeof *above);
    struct incoming {
        uint64_t all, heaviest;
    } *incoming = allocate(ledger->rest, sizeof *incoming);
    TABLE(struct call) calls = {0};
    for (uint32_t node = 0; node < ledger->tree.count; node++) {
        function_id id = ledger->function_at[node];
        struct above caller = above[ledger->tree.nodes[node].parent];
        above[node] = id == NOT_FOUND ? (struct above){NOT_FOUND, 0} : caller;
        if (id == NOT_FOUND || ledger->places[id].is_blameless || id == caller.function)
            continue;
        above[node] = (struct above){id, caller.depth + 1};
        if (caller.depth < ledger->places[id].depth)
            ledger->places[id].depth = caller.depth;
        incoming[id].all += node_total(&ledger->tree, node).period;
        if (caller.function != NOT_FOUND)
            table_get(&calls, (&(struct call){id, caller.function}), offsetof(struct call, period))
                ->period += node_total(&ledger->tree, node).period;
    }
    vector_each (call, &calls) {
        struct function_place *place = &ledger->places[call->callee];
        struct incoming *sums = &incoming[call->callee];
        if (place->caller != NOT_FOUND &&
            (call->period != sums->heaviest
                 ? call->period < sums->heaviest
                 : compare_functions(&ledger->naming, call->caller, place->caller) > 0))
            continue;
        sums->heaviest = call->period;
        place->caller = call->caller;
        place->has_one_caller = percent_of(call->period, sums->all) >= 80;
    }
    table_deinit(&calls);
    free(incoming);
    free(above);
}

void ledger_init(struct ledger *ledger, const struct sides *sides, struct naming_options options) {
    *ledger = (struct ledger){sides};
    options.grouping = GROUP_ACROSS_BUILDS;
    options.lines = false; /* they move with every edit */
    /* A function must not seem new because only one side knows what was inlined. */
    options.no_inline |= sides->lacks_inlines;
    options.no_semicolons |= is_mixed(sides);
    naming_init(&ledger->naming, &sides->profile, &options);
    ledger->rest = (function_id)ledger->naming.functions.count;
    ledger->places = allocate(ledger->rest, sizeof *ledger->places);
    build_tree(ledger);
    find_kinds(ledger);
    find_main_callers(ledger);
}

void ledger_deinit(struct ledger *ledger) {
    call_tree_deinit(&ledger->tree);
    naming_deinit(&ledger->naming);
    vector_deinit(&ledger->postings);
    free(ledger->function_at);
    free(ledger->places);
}

double posted_change(const struct ledger *ledger, const struct posting *posting) {
    const struct trial *trial = &ledger->sides->trial;
    uint64_t side = trial->runs.items[posting->run].side;
    double mean =
        cost_of(trial, posting->run, posted_weight(ledger, posting)).sum / trial->count[side];
    return side == SIDE_BASE ? -mean : mean;
}

function_id *charge_to_selves(const struct ledger *ledger) {
    function_id *charging = allocate(ledger->rest, sizeof *charging);
    for (function_id id = 0; id < ledger->rest; id++)
        charging[id] = id;
    return charging;
}

function_id *charged_at_nodes(const struct ledger *ledger, const function_id *charging) {
    function_id *charged = allocate(ledger->tree.count, sizeof *charged);
    for (size_t node = 0; node < ledger->tree.count; node++) {
        function_id id = ledger->function_at[node];
        charged[node] = id == NOT_FOUND             ? ledger->rest
                        : charging[id] == NOT_FOUND ? charged[ledger->tree.nodes[node].parent]
                                                    : charging[id];
    }
    return charged;
}

/* What one run adds to an account, or to a node. */
struct run_account {
    struct weight own, self, total;
    bool is_used;
};

struct run_node {
    struct weight total;
    bool is_used;
    bool is_outermost; /* no frame above it is charged to the same function */
};

struct bookkeeper {
    const struct ledger *ledger;
    const function_id *charged;
    struct run_account *accounts;
    struct run_node *nodes;
    VECTOR(uint32_t) used_accounts, used_nodes, path; /* a used node comes after its parent */
};

static void find_outermost(struct bookkeeper *keeper) {
    const struct call_tree *tree = &keeper->ledger->tree;
    struct subtree *counted = allocate(keeper->ledger->rest + 1, sizeof *counted);
    for (uint32_t node = 1; node < tree->count; node++)
        keeper->nodes[node].is_outermost =
            is_outermost(&counted[keeper->charged[node]], tree, node);
    free(counted);
}

static struct run_account *account_at(struct bookkeeper *keeper, uint32_t node) {
    struct run_account *account = &keeper->accounts[keeper->charged[node]];
    if (!account->is_used)
        vector_push(&keeper->used_accounts, keeper->charged[node]);
    account->is_used = true;
    return account;
}

static void post(struct bookkeeper *keeper, const struct posting *posting) {
    struct weight weight = posted_weight(keeper->ledger, posting);
    weight_add(&account_at(keeper, posting->node)->own, weight);
    weight_add(&account_at(keeper, posting->symbol_node)->self, weight);
    weight_add(&keeper->nodes[posting->node].total, weight);
    for (uint32_t node = posting->node; node && !keeper->nodes[node].is_used;
         node = keeper->ledger->tree.nodes[node].parent) {
        keeper->nodes[node].is_used = true;
        vector_push(&keeper->path, node);
    }
    while (keeper->path.count)
        vector_push(&keeper->used_nodes, keeper->path.items[--keeper->path.count]);
}

static void add_weight(struct cost_tally *tally, const struct trial *trial, size_t run,
                       struct weight weight) {
    if (weight.period)
        tally_add(tally, trial, run, cost_of(trial, run, weight));
    tally->samples += weight.samples;
}

static void close_run(struct bookkeeper *keeper, size_t run, struct account *accounts) {
    const struct trial *trial = &keeper->ledger->sides->trial;
    while (keeper->used_nodes.count) {
        uint32_t id = keeper->used_nodes.items[--keeper->used_nodes.count];
        struct run_node *node = &keeper->nodes[id];
        if (node->is_outermost)
            weight_add(&account_at(keeper, id)->total, node->total);
        weight_add(&keeper->nodes[keeper->ledger->tree.nodes[id].parent].total, node->total);
        *node = (struct run_node){.is_outermost = node->is_outermost};
    }
    vector_each (id, &keeper->used_accounts) {
        add_weight(&accounts[*id].own, trial, run, keeper->accounts[*id].own);
        add_weight(&accounts[*id].self, trial, run, keeper->accounts[*id].self);
        add_weight(&accounts[*id].total, trial, run, keeper->accounts[*id].total);
        keeper->accounts[*id] = (struct run_account){0};
    }
    keeper->used_accounts.count = 0;
}

struct account *ledger_accounts(const struct ledger *ledger, const function_id *charging,
                                const bool *counted) {
    struct account *accounts = allocate(ledger->rest + 1, sizeof *accounts);
    function_id *charged = charged_at_nodes(ledger, charging);
    struct bookkeeper keeper = {ledger, charged,
                                allocate(ledger->rest + 1, sizeof *keeper.accounts),
                                allocate(ledger->tree.count, sizeof *keeper.nodes)};
    find_outermost(&keeper);
    for (size_t i = 0; i < ledger->postings.count; i++) {
        const struct posting *posting = &ledger->postings.items[i];
        if (!counted || counted[i])
            post(&keeper, posting);
        if (i + 1 == ledger->postings.count || posting[1].run != posting->run)
            close_run(&keeper, posting->run, accounts);
    }
    vector_deinit(&keeper.used_accounts);
    vector_deinit(&keeper.used_nodes);
    vector_deinit(&keeper.path);
    free(keeper.accounts);
    free(keeper.nodes);
    free(charged);
    return accounts;
}

struct cost *ledger_costs(const struct ledger *ledger, const bool *counted) {
    const struct trial *trial = &ledger->sides->trial;
    struct weight *weights = allocate(trial->runs.count, sizeof *weights);
    struct cost *costs = allocate(trial->runs.count, sizeof *costs);
    vector_each (posting, &ledger->postings)
        if (!counted || counted[posting - ledger->postings.items])
            weight_add(&weights[posting->run], posted_weight(ledger, posting));
    for (size_t run = 0; run < trial->runs.count; run++)
        costs[run] = cost_of(trial, run, weights[run]);
    free(weights);
    return costs;
}
