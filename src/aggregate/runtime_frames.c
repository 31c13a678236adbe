#include "aggregate/runtime_frames.h"

#include "model/roles.h"

enum part { OF_OTHERS, OF_LANGUAGE, OF_RUNTIME };

static bool has_generated_code(const struct locations *locations) {
    vector_each (object, &locations->objects)
        if (object->kind == OBJECT_JIT && !is_as_printed(locations, object))
            return true;
    return false;
}

static enum role role_at(struct roles *roles, const struct location *location) {
    const struct locations *locations = roles->locations;
    if (locations->objects.items[location->object].kind != OBJECT_JIT)
        return role_of_object(roles, location->object) == ROLE_RUNTIME ? ROLE_RUNTIME : ROLE_SYSTEM;
    const struct frame *frame = outermost_frame(locations, location->frame);
    return frame->name
               ? role_of_frame(roles, location->object, (frame_id)(frame - locations->frames.items))
               : ROLE_SYSTEM;
}

/* By location. NULL if no function is a language's. Release with free(). */
static uint8_t *find_parts(const struct locations *locations) {
    if (!has_generated_code(locations))
        return NULL;
    struct roles roles = {locations, .only_runtimes = true};
    uint8_t *parts = allocate(locations->all.count, 1);
    for (location_id id = 0; id < locations->all.count; id++) {
        enum role role = role_at(&roles, &locations->all.items[id]);
        parts[id] = role == ROLE_RUNTIME  ? OF_RUNTIME
                    : role == ROLE_SYSTEM ? OF_OTHERS
                                          : OF_LANGUAGE;
    }
    roles_deinit(&roles);
    if (memchr(parts, OF_LANGUAGE, locations->all.count))
        return parts;
    free(parts);
    return NULL;
}

/* By stack: whether any frame above its last is the language's. Release with free(). */
static bool *find_stacks_under_language(const struct profile *profile, const uint8_t *parts) {
    const struct prefix_node *nodes = profile->stacks.nodes.items;
    bool *is_under = allocate(profile->stacks.nodes.count, sizeof *is_under);
    for (stack_id stack = 1; stack < profile->stacks.nodes.count; stack++) {
        stack_id parent = nodes[stack].parent;
        is_under[stack] = is_under[parent] || (parent && parts[nodes[parent].item] == OF_LANGUAGE);
    }
    return is_under;
}

bool *find_serving_runtime(const struct profile *profile) {
    uint8_t *parts = find_parts(&profile->locations);
    if (!parts)
        return NULL;
    bool *is_under = find_stacks_under_language(profile, parts),
         *serves = allocate(profile->locations.all.count, sizeof *serves);
    for (stack_id stack = 1; stack < profile->stacks.nodes.count; stack++) {
        location_id location = profile->stacks.nodes.items[stack].item;
        serves[location] |= is_under[stack] && parts[location] == OF_RUNTIME;
    }
    free(is_under);
    free(parts);
    return serves;
}

/* A stack has two forms: where a sample's stack ends, and where one of the language's frames
 * follows.
 */
enum { AS_END, AS_MIDDLE, FORMS };

/* By stack, a bit for each form that is needed. NULL if no frame would be left out. */
static uint8_t *find_forms(const struct profile *profile, const uint8_t *parts,
                           const bool *is_under) {
    const struct prefix_node *nodes = profile->stacks.nodes.items;
    uint8_t *forms = allocate(profile->stacks.nodes.count, 1);
    bool any_hides = false;
    vector_each (entry, &profile->entries)
        forms[entry->stack] = 1 << AS_END;
    for (size_t stack = profile->stacks.nodes.count; --stack;) {
        enum part part = parts[nodes[stack].item];
        forms[nodes[stack].parent] |=
            forms[stack] && part == OF_LANGUAGE ? 1 << AS_MIDDLE : forms[stack];
        any_hides |= part == OF_RUNTIME && is_under[stack] && forms[stack] >> AS_MIDDLE;
    }
    if (any_hides)
        return forms;
    free(forms);
    return NULL;
}

static inline stack_id extend(struct profile *shown, stack_id stack, location_id location,
                              enum hiding hiding) {
    return hiding == HIDE_LOOSELY
               ? prefix_tree_add(&shown->stacks, (struct prefix_node){stack, location})
               : prefix_tree_child(&shown->stacks, stack, location);
}

static void hide(struct profile *shown, const struct profile *original, const uint8_t *parts,
                 const bool *is_under, const uint8_t *forms, enum hiding hiding) {
    size_t count = original->stacks.nodes.count;
    stack_id(*copies)[FORMS] = allocate(count, sizeof *copies);
    prefix_tree_init(&shown->stacks);
    vector_reserve(&shown->stacks.nodes, count);
    for (stack_id stack = 1; stack < count; stack++) {
        struct prefix_node node = original->stacks.nodes.items[stack];
        enum part part = parts[node.item];
        const stack_id *above = copies[node.parent];
        stack_id *copy = copies[stack];
        if (forms[stack] && part == OF_LANGUAGE) {
            copy[AS_END] = copy[AS_MIDDLE] = extend(shown, above[AS_MIDDLE], node.item, hiding);
            continue;
        }
        if (forms[stack] & 1 << AS_END)
            copy[AS_END] = extend(shown, above[AS_END], node.item, hiding);
        if (forms[stack] & 1 << AS_MIDDLE)
            copy[AS_MIDDLE] = part == OF_RUNTIME && is_under[stack]
                                  ? above[AS_MIDDLE]
                                  : extend(shown, above[AS_MIDDLE], node.item, hiding);
    }
    prefix_tree_seal(&shown->stacks);
    memset(&shown->entries, 0, sizeof shown->entries);
    memset(&shown->first_entry, 0, sizeof shown->first_entry);
    memset(&shown->period_of_event, 0, sizeof shown->period_of_event);
    vector_reserve(&shown->entries, original->entries.count);
    vector_each (old, &original->entries) {
        struct entry entry = *old;
        entry.stack = copies[old->stack][AS_END];
        if (hiding == HIDE_LOOSELY)
            vector_push(&shown->entries, entry);
        else
            profile_add_entry(shown, entry);
    }
    free(copies);
}

void shown_profile_init(struct shown_profile *shown, const struct profile *original,
                        enum hiding hiding) {
    uint8_t *parts = hiding == HIDE_NOTHING ? NULL : find_parts(&original->locations);
    bool *is_under = parts ? find_stacks_under_language(original, parts) : NULL;
    uint8_t *forms = parts ? find_forms(original, parts, is_under) : NULL;
    *shown = (struct shown_profile){*original, forms != NULL};
    if (forms)
        hide(&shown->profile, original, parts, is_under, forms, hiding);
    free(forms);
    free(is_under);
    free(parts);
}

void shown_profile_deinit(struct shown_profile *shown) {
    if (!shown->hides_frames)
        return;
    prefix_tree_deinit(&shown->profile.stacks);
    table_deinit(&shown->profile.entries);
    vector_deinit(&shown->profile.first_entry);
    vector_deinit(&shown->profile.period_of_event);
}
