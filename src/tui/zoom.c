#include "tui/zoom.h"

/* Takes over both. */
static void push_zoom(zoom_stack *zooms, const struct profile *profile, bool *kept, char *name) {
    for (size_t i = 0; zooms->count && i < profile->entries.count; i++)
        kept[i] &= vector_last(zooms).kept[i];
    vector_push(zooms, (struct zoom){kept, name});
}

/* Releases `wanted`, which is by function. */
static bool *entries_with(const struct naming *naming, bool *wanted, bool with_calls) {
    const struct profile *profile = naming->profile;
    const struct prefix_node *nodes = profile->stacks.nodes.items;
    bool *at_location = allocate(profile->locations.all.count, sizeof(bool)),
         *in_stack = allocate(profile->stacks.nodes.count, sizeof(bool)),
         *kept = allocate(profile->entries.count, sizeof(bool));
    for (location_id location = 0; location < profile->locations.all.count; location++) {
        struct name_span span = names_of(naming, location);
        for (uint32_t i = 0; i < span.count; i++)
            at_location[location] |= wanted[naming->all.items[span.items[i]].function];
    }
    for (stack_id stack = 1; stack < profile->stacks.nodes.count; stack++)
        in_stack[stack] =
            at_location[nodes[stack].item] || (with_calls && in_stack[nodes[stack].parent]);
    for (size_t i = 0; i < profile->entries.count; i++)
        kept[i] = in_stack[profile->entries.items[i].stack];
    free(in_stack);
    free(at_location);
    free(wanted);
    return kept;
}

void zoom_into_function(zoom_stack *zooms, const struct naming *naming, function_id function) {
    push_zoom(zooms, naming->profile,
              entries_with(naming, functions_named_like(naming, function), true),
              copy_text(naming_text(naming, naming->functions.items[function].name)));
}

void zoom_into_object(zoom_stack *zooms, const struct naming *naming, string_id object,
                      bool with_calls) {
    bool *wanted = allocate(naming->functions.count, sizeof *wanted);
    for (size_t i = 0; i < naming->functions.count; i++)
        wanted[i] = naming->functions.items[i].object == object;
    push_zoom(zooms, naming->profile, entries_with(naming, wanted, with_calls),
              format_text("object %s", naming_text(naming, object)));
}

void zoom_into_thread(zoom_stack *zooms, struct naming *naming, enum field field, uint64_t key) {
    const struct profile *profile = naming->profile;
    bool *in_context = allocate(profile->contexts.count, sizeof(bool)),
         *kept = allocate(profile->entries.count, sizeof(bool));
    for (context_id id = 0; id < profile->contexts.count; id++)
        in_context[id] = keys_of_sample(1ULL << field, naming, &(struct entry){.context = id},
                                        &(struct key_sources){0})
                             .values[field] == key;
    for (size_t i = 0; i < profile->entries.count; i++)
        kept[i] = in_context[profile->entries.items[i].context];
    free(in_context);
    push_zoom(zooms, profile, kept,
              format_text("thread %s%s%.0d", naming_text(naming, (string_id)key),
                          key >> 32 ? " " : "", (int)(key >> 32)));
}

void zoom_out(zoom_stack *zooms) {
    free(vector_last(zooms).kept);
    free(vector_last(zooms).name);
    zooms->count--;
}
