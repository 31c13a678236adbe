#include "aggregate/runtime_frames.h"

#include "base/jit_name.h"
#include "base/text.h"

static bool is_runtime(const char *object) {
    static const char *const patterns[] = {"python",     "python[0-9]*",  "libpython*",
                                           "node",       "nodejs",        "libnode.so*",
                                           "libjvm.so*", "libcoreclr.so*"};
    return matches_any(object, patterns, COUNT_OF(patterns));
}

static bool is_stub(const char *name) {
    static const char *const patterns[] = {
        /* V8 */
        "Builtin:*", "BytecodeHandler:*", "Handler:*", "Stub:*", "*IC:*",
        /* The JVM */
        "StubRoutines*", "*[ _]stub", "?table chunks", "* adapters*", "[A-Z]*Blob", "_*_Java",
        "resolve_*_call", "*_arraycopy", "InlineCacheBuffer", "g1_*_barrier_slow", "jni_fast_Get*",
        "* throw_exception", "native signature handlers",
        /* .NET */
        "stub<*", "Generate*Stub*"};
    return matches_any(name, patterns, COUNT_OF(patterns));
}

static enum code_role role_of_generated(const char *object, const char *name) {
    if (!strcmp(object, "[python]"))
        return *name == '[' ? CODE_OF_RUNTIME : CODE_OF_USER;
    if (!strcmp(name, "Interpreter"))
        return CODE_INTERPRETED;
    if (!strcmp(object, "[java]"))
        return strchr(name, '.') ? CODE_OF_USER : CODE_OF_RUNTIME;
    enum jit_dialect dialect = jit_name_parse(name).dialect;
    bool is_own =
        dialect == JIT_PLAIN ? is_stub(name) : dialect == JIT_DOTNET && strstr(name, "::IL_STUB_");
    return is_own ? CODE_OF_RUNTIME : CODE_OF_USER;
}

bool is_runtimes_own(const struct locations *locations, location_id id) {
    const struct location *location = &locations->all.items[id];
    const struct object *object = &locations->objects.items[location->object];
    const char *name = text_of(&locations->strings, object->name);
    if (object->kind != OBJECT_JIT)
        return object->kind == OBJECT_USER && is_runtime(name);
    return role_of_generated(name, text_of(&locations->strings,
                                           outermost_frame(locations, location->frame)->name)) !=
           CODE_OF_USER;
}

static bool has_generated_code(const struct locations *locations) {
    vector_each (object, &locations->objects)
        if (object->kind == OBJECT_JIT && !is_as_printed(locations, object))
            return true;
    return false;
}

uint8_t *find_code_roles(const struct locations *locations) {
    if (!has_generated_code(locations))
        return NULL;
    const struct interner *strings = &locations->strings;
    uint8_t *roles = allocate(locations->all.count, 1),
            *of_object = allocate(locations->objects.count, 1),
            *of_frame = allocate(locations->frames.count, 1);
    bool has_user = false;
    vector_each (object, &locations->objects)
        if (object->kind == OBJECT_USER && is_runtime(text_of(strings, object->name)))
            of_object[object - locations->objects.items] = CODE_OF_RUNTIME;
    for (location_id id = 0; id < locations->all.count; id++) {
        const struct location *location = &locations->all.items[id];
        const struct object *object = &locations->objects.items[location->object];
        roles[id] = of_object[location->object];
        string_id name =
            object->kind == OBJECT_JIT ? outermost_frame(locations, location->frame)->name : 0;
        if (!name)
            continue;
        if (!of_frame[location->frame] || is_of_language(locations, object))
            of_frame[location->frame] =
                role_of_generated(text_of(strings, object->name), text_of(strings, name));
        roles[id] = of_frame[location->frame];
        has_user |= roles[id] != CODE_OF_RUNTIME;
    }
    free(of_object);
    free(of_frame);
    if (has_user)
        return roles;
    free(roles);
    return NULL;
}

static bool is_users(enum code_role role) {
    return role == CODE_OF_USER || role == CODE_INTERPRETED;
}

bool *find_stacks_under_user(const struct profile *profile, const uint8_t *roles) {
    const struct prefix_node *nodes = profile->stacks.nodes.items;
    bool *is_under = allocate(profile->stacks.nodes.count, sizeof *is_under);
    for (stack_id stack = 1; stack < profile->stacks.nodes.count; stack++) {
        stack_id parent = nodes[stack].parent;
        is_under[stack] = is_under[parent] || (parent && is_users(roles[nodes[parent].item]));
    }
    return is_under;
}

/* A stack has two forms: where a sample's stack ends, and where one of the user's frames follows.
 */
enum { AS_END, AS_MIDDLE, FORMS };

/* By stack, a bit for each form that is needed. NULL if no frame would be left out. */
static uint8_t *find_forms(const struct profile *profile, const uint8_t *roles,
                           const bool *is_under) {
    const struct prefix_node *nodes = profile->stacks.nodes.items;
    uint8_t *forms = allocate(profile->stacks.nodes.count, 1);
    bool any_folds = false;
    vector_each (entry, &profile->entries)
        forms[entry->stack] = 1 << AS_END;
    for (size_t stack = profile->stacks.nodes.count; --stack;) {
        enum code_role role = roles[nodes[stack].item];
        forms[nodes[stack].parent] |=
            forms[stack] && is_users(role) ? 1 << AS_MIDDLE : forms[stack];
        any_folds |= role == CODE_OF_RUNTIME && is_under[stack] && forms[stack] >> AS_MIDDLE;
    }
    if (any_folds)
        return forms;
    free(forms);
    return NULL;
}

static inline stack_id extend(struct profile *folded, stack_id stack, location_id location,
                              enum folding folding) {
    return folding == FOLD_LOOSELY
               ? prefix_tree_add(&folded->stacks, (struct prefix_node){stack, location})
               : prefix_tree_child(&folded->stacks, stack, location);
}

static void fold(struct profile *folded, const struct profile *original, const uint8_t *roles,
                 const bool *is_under, const uint8_t *forms, enum folding folding) {
    size_t count = original->stacks.nodes.count;
    stack_id(*copies)[FORMS] = allocate(count, sizeof *copies);
    prefix_tree_init(&folded->stacks);
    vector_reserve(&folded->stacks.nodes, count);
    for (stack_id stack = 1; stack < count; stack++) {
        struct prefix_node node = original->stacks.nodes.items[stack];
        enum code_role role = roles[node.item];
        const stack_id *above = copies[node.parent];
        stack_id *copy = copies[stack];
        if (forms[stack] && is_users(role)) {
            copy[AS_END] = copy[AS_MIDDLE] = extend(folded, above[AS_MIDDLE], node.item, folding);
            continue;
        }
        if (forms[stack] & 1 << AS_END)
            copy[AS_END] = extend(folded, above[AS_END], node.item, folding);
        if (forms[stack] & 1 << AS_MIDDLE)
            copy[AS_MIDDLE] = role == CODE_OF_RUNTIME && is_under[stack]
                                  ? above[AS_MIDDLE]
                                  : extend(folded, above[AS_MIDDLE], node.item, folding);
    }
    prefix_tree_seal(&folded->stacks);
    memset(&folded->entries, 0, sizeof folded->entries);
    memset(&folded->first_entry, 0, sizeof folded->first_entry);
    memset(&folded->period_of_event, 0, sizeof folded->period_of_event);
    vector_reserve(&folded->entries, original->entries.count);
    vector_each (old, &original->entries) {
        struct entry entry = *old;
        entry.stack = copies[old->stack][AS_END];
        if (folding == FOLD_LOOSELY)
            vector_push(&folded->entries, entry);
        else
            profile_add_entry(folded, entry);
    }
    free(copies);
}

void shown_profile_init(struct shown_profile *shown, const struct profile *original,
                        enum folding folding) {
    uint8_t *roles = folding == FOLD_NOTHING ? NULL : find_code_roles(&original->locations);
    bool *is_under = roles ? find_stacks_under_user(original, roles) : NULL;
    uint8_t *forms = roles ? find_forms(original, roles, is_under) : NULL;
    *shown = (struct shown_profile){*original, forms != NULL};
    if (forms)
        fold(&shown->profile, original, roles, is_under, forms, folding);
    free(forms);
    free(is_under);
    free(roles);
}

void shown_profile_deinit(struct shown_profile *shown) {
    if (!shown->is_folded)
        return;
    prefix_tree_deinit(&shown->profile.stacks);
    table_deinit(&shown->profile.entries);
    vector_deinit(&shown->profile.first_entry);
    vector_deinit(&shown->profile.period_of_event);
}
