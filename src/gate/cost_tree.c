#include "gate/cost_tree.h"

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

static void build_tree(struct cost_tree *tree) {
    const struct profile *profile = &tree->sides->profile;
    struct commands commands = {profile, {NOT_FOUND, NOT_FOUND}, is_mixed(tree->sides)};
    bool is_seen[SIDES] = {false};
    vector_each (entry, &profile->entries) {
        uint64_t side = entry->event;
        string_id comm = profile->contexts.items[entry->context].values[ATTRIBUTE_COMM];
        commands.sole[side] = !is_seen[side] || commands.sole[side] == comm ? comm : NOT_FOUND;
        is_seen[side] = true;
    }
    call_tree_init(&tree->tree, &tree->naming,
                   (struct classifier){matched_command, &commands, true});
    const struct call_node *nodes = tree->tree.nodes;
    tree->function_at = allocate(tree->tree.count, sizeof *tree->function_at);
    for (size_t node = 0; node < tree->tree.count; node++)
        tree->function_at[node] =
            nodes[node].parent ? tree->naming.all.items[nodes[node].name].function : NOT_FOUND;
    vector_each (ending, &tree->tree.endings) {
        const struct entry *entry = &profile->entries.items[ending->entry];
        run_id run = attributes_of(tree->sides, entry)[ATTRIBUTE_RUN];
        /* With no sample, it would have no error. */
        uint64_t samples = entry->weight.samples / tree->sides->runs.items[run].counts_in_a_sample;
        struct stack_cost cost = {run,
                                  ending->entry,
                                  ending->node,
                                  ending->node,
                                  {samples ? samples : 1, entry->weight.period}};
        for (uint32_t frames = names_of(&tree->naming, ending->sampled).count;
             frames > 1 && !is_mixed(tree->sides); frames--)
            cost.symbol_node = nodes[cost.symbol_node].parent;
        vector_push(&tree->costs, cost);
    }
    vector_sort_by_key(&tree->costs);
}

/* A wait is blamed on the user's function that calls what waits. */
static void add_role(const struct cost_tree *tree, struct function_place *place, enum role role,
                     bool is_inlined) {
    place->is_plumbing |= role == ROLE_STANDARD;
    place->is_blameless |= role == ROLE_THREAD_START || role == ROLE_INTERPRETED ||
                           (role == ROLE_STANDARD && is_inlined) ||
                           (role != ROLE_USER && tree->sides->kind == EVENT_WALL);
}

static void find_kinds(struct cost_tree *tree) {
    const struct locations *locations = &tree->sides->profile.locations;
    struct roles roles = {locations};
    bool *serves = find_serving_runtime(&tree->sides->profile);
    for (function_id id = 0; id < tree->rest; id++)
        tree->places[id] =
            (struct function_place){.caller = NOT_FOUND,
                                    .is_blameless = !tree->naming.functions.items[id].is_named ||
                                                    role_of_mark(function_name(tree, id)),
                                    .depth = UINT32_MAX};
    for (location_id id = 0; id < locations->all.count; id++) {
        struct name_span span = names_of(&tree->naming, id);
        struct location location = locations->all.items[id];
        frame_id frame = location.frame;
        if (tree->naming.options.no_inline)
            frame = (frame_id)(outermost_frame(locations, frame) - locations->frames.items);
        for (uint32_t i = span.count; i--; frame = locations->frames.items[frame].inlined_into) {
            struct function_place *place =
                &tree->places[tree->naming.all.items[span.items[i]].function];
            add_role(tree, place, role_of_frame(&roles, location.object, frame), i);
            place->is_blameless |= serves && serves[id];
            place->is_plumbing |= is_kernel_code(locations->objects.items[location.object].kind);
        }
    }
    free(serves);
    roles_deinit(&roles);
}

struct call {
    function_id callee, caller;
    uint64_t period;
};

static void find_main_callers(struct cost_tree *tree) {
    struct above {
        function_id function;
        uint32_t depth;
    } *above = allocate(tree->tree.count, sizeof *above);
    struct incoming {
        uint64_t all, heaviest;
    } *incoming = allocate(tree->rest, sizeof *incoming);
    TABLE(struct call) calls = {0};
    for (uint32_t node = 0; node < tree->tree.count; node++) {
        function_id id = tree->function_at[node];
        struct above caller = above[tree->tree.nodes[node].parent];
        above[node] = id == NOT_FOUND ? (struct above){NOT_FOUND, 0} : caller;
        if (id == NOT_FOUND || tree->places[id].is_blameless || id == caller.function)
            continue;
        above[node] = (struct above){id, caller.depth + 1};
        if (caller.depth < tree->places[id].depth)
            tree->places[id].depth = caller.depth;
        incoming[id].all += node_total(&tree->tree, node).period;
        if (caller.function != NOT_FOUND)
            table_get(&calls, (&(struct call){id, caller.function}), offsetof(struct call, period))
                ->period += node_total(&tree->tree, node).period;
    }
    vector_each (call, &calls) {
        struct function_place *place = &tree->places[call->callee];
        struct incoming *sums = &incoming[call->callee];
        if (place->caller != NOT_FOUND &&
            (call->period != sums->heaviest
                 ? call->period < sums->heaviest
                 : compare_functions(&tree->naming, call->caller, place->caller) > 0))
            continue;
        sums->heaviest = call->period;
        place->caller = call->caller;
        place->has_one_caller = percent_of(call->period, sums->all) >= 100 * NEARLY_ALL;
    }
    table_deinit(&calls);
    free(incoming);
    free(above);
}

void cost_tree_init(struct cost_tree *tree, const struct sides *sides,
                    struct naming_options options) {
    *tree = (struct cost_tree){sides};
    if (sides->waits && !sides->lacks_waits)
        cost_tree_init(tree->waits = allocate(1, sizeof *tree), sides->waits, options);
    options.grouping = GROUP_ACROSS_BUILDS;
    options.lines = false; /* they move with every edit */
    /* A function must not seem new because only one side knows what was inlined. */
    options.no_inline |= sides->lacks_inlines;
    options.no_semicolons |= is_mixed(sides);
    naming_init(&tree->naming, &sides->profile, &options);
    tree->rest = (function_id)tree->naming.functions.count;
    tree->places = allocate(tree->rest, sizeof *tree->places);
    build_tree(tree);
    find_kinds(tree);
    find_main_callers(tree);
}

void cost_tree_deinit(struct cost_tree *tree) {
    if (tree->waits)
        cost_tree_deinit(tree->waits);
    free(tree->waits);
    call_tree_deinit(&tree->tree);
    naming_deinit(&tree->naming);
    vector_deinit(&tree->costs);
    free(tree->function_at);
    free(tree->places);
}

function_id *charge_to_selves(const struct cost_tree *tree) {
    function_id *charging = allocate(tree->rest, sizeof *charging);
    for (function_id id = 0; id < tree->rest; id++)
        charging[id] = id;
    return charging;
}

function_id *charged_at_nodes(const struct cost_tree *tree, const function_id *charging) {
    function_id *charged = allocate(tree->tree.count, sizeof *charged);
    for (size_t node = 0; node < tree->tree.count; node++) {
        function_id id = tree->function_at[node];
        charged[node] = id == NOT_FOUND             ? tree->rest
                        : !charging                 ? id
                        : charging[id] == NOT_FOUND ? charged[tree->tree.nodes[node].parent]
                                                    : charging[id];
    }
    return charged;
}
