/* Folded stacks beside other inputs: what their bare names hide is found from the others. */
#include "gate/sides.h"
#include "model/roles.h"

enum use { IN_FOLDED = 1, IN_OTHERS = 2, AS_INLINED = 4 /* in the others */ };

static bool is_bare_entry(const struct sides *sides, const struct entry *entry) {
    return sides->runs.items[attributes_of(sides, entry)[ATTRIBUTE_RUN]].is_bare;
}

/* By function, enum use bits. Release with free(). */
static uint8_t *find_uses(const struct sides *sides, const struct naming *naming) {
    const struct profile *profile = &sides->profile;
    uint8_t *of_stacks = allocate(profile->stacks.nodes.count, 1),
            *uses = allocate(naming->functions.count, 1);
    vector_each (entry, &profile->entries)
        of_stacks[entry->stack] |= is_bare_entry(sides, entry) ? IN_FOLDED : IN_OTHERS;
    for (size_t stack = profile->stacks.nodes.count; --stack;) {
        struct prefix_node node = profile->stacks.nodes.items[stack];
        struct name_span span = names_of(naming, node.item);
        of_stacks[node.parent] |= of_stacks[stack];
        for (uint32_t i = 0; i < span.count; i++)
            uses[naming->all.items[span.items[i]].function] |= i ? AS_INLINED : of_stacks[stack];
    }
    free(of_stacks);
    return uses;
}

static void drop_false_names(struct profile *profile) {
    size_t count = profile->locations.all.count;
    location_id *ids = allocate(count, sizeof *ids);
    for (location_id id = 0; id < count; id++)
        ids[id] = without_false_name(&profile->locations, id);
    for (size_t stack = 1; stack < profile->stacks.nodes.count; stack++)
        profile->stacks.nodes.items[stack].item = ids[profile->stacks.nodes.items[stack].item];
    free(ids);
}

/* By string id: whether a thread has that name. Release with free(). */
static bool *find_commands(const struct profile *profile) {
    bool *is_command = allocate(profile->locations.strings.strings.count + 1, sizeof *is_command);
    vector_each (context, &profile->contexts)
        is_command[context->values[ATTRIBUTE_COMM]] = context->values[ATTRIBUTE_COMM];
    return is_command;
}

/* An outermost frame is a command if the others have it as one, or have no such function. */
static void drop_commands(struct sides *sides, const struct naming *naming, const uint8_t *uses) {
    struct profile *profile = &sides->profile;
    const struct locations *locations = &profile->locations;
    size_t count = profile->stacks.nodes.count;
    stack_id *shortened = allocate(count, sizeof *shortened);
    bool *is_command = find_commands(profile);
    for (stack_id stack = 1; stack < count; stack++) {
        struct prefix_node node = profile->stacks.nodes.items[stack];
        string_id name = locations->frames.items[locations->all.items[node.item].frame].name;
        function_id function = naming->all.items[*names_of(naming, node.item).items].function;
        bool is_known =
            uses[function] & IN_OTHERS || role_of_mark(profile_text(profile, name)) != ROLE_USER;
        if (node.parent || (is_known && !is_command[name]))
            shortened[stack] =
                prefix_tree_child(&profile->stacks, shortened[node.parent], node.item);
    }
    vector_each (entry, &profile->entries)
        if (is_bare_entry(sides, entry) && shortened[entry->stack])
            entry->stack = shortened[entry->stack];
    free(is_command);
    free(shortened);
}

void align_bare_stacks(struct sides *sides, struct naming_options options) {
    if (!is_mixed(sides))
        return;
    struct naming naming;
    drop_false_names(&sides->profile);
    naming_init(&naming, &sides->profile,
                &(struct naming_options){options.demangling, GROUP_ACROSS_BUILDS, true});
    uint8_t *uses = find_uses(sides, &naming);
    /* Stacks that were folded with inline frames have a function that is only ever inlined. */
    bool has_inlines = false, folds_inlines = false;
    for (function_id id = 0; id < naming.functions.count; id++) {
        has_inlines |= uses[id] == AS_INLINED;
        folds_inlines |= uses[id] == (AS_INLINED | IN_FOLDED);
    }
    sides->lacks_inlines |= has_inlines && !folds_inlines;
    drop_commands(sides, &naming, uses);
    free(uses);
    naming_deinit(&naming);
}
