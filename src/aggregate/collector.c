#include "aggregate/collector.h"

static stack_id intern_stack(struct prefix_tree *tree, struct recent_stack *recent,
                             const struct sample *sample) {
    const location_id *outermost = sample->stack + sample->depth - 1;
    size_t shared = recent->stacks.count < sample->depth ? recent->stacks.count : sample->depth,
           depth = 0;
    location_id *locations = vector_reserve(&recent->locations, sample->depth);
    stack_id *stacks = vector_reserve(&recent->stacks, sample->depth);
    while (depth < shared && locations[depth] == *(outermost - depth))
        depth++;
    stack_id stack = depth ? stacks[depth - 1] : 0;
    for (; depth < sample->depth; depth++) {
        locations[depth] = *(outermost - depth);
        stack = stacks[depth] = prefix_tree_child(tree, stack, locations[depth]);
    }
    recent->stacks.count = depth;
    return stack;
}

void collector_take(struct collector *collector, const struct sample *sample) {
    struct profile *profile = collector->profile;
    uint64_t quantum = profile->time_quantum;
    uint32_t thread = profile->contexts.items[sample->context].values[ATTRIBUTE_TID];
    stack_id stack = intern_stack(&profile->stacks,
                                  &collector->recent[thread % COUNT_OF(collector->recent)], sample);
    profile_add_entry(profile, (struct entry){sample->event,
                                              sample->context,
                                              stack,
                                              sample->access,
                                              quantum ? sample->time - sample->time % quantum : 0,
                                              {1, sample->period}});
}

void collector_deinit(struct collector *collector) {
    for (size_t i = 0; i < COUNT_OF(collector->recent); i++) {
        vector_deinit(&collector->recent[i].locations);
        vector_deinit(&collector->recent[i].stacks);
    }
}
