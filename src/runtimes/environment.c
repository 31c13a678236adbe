#include "runtimes/environment.h"

void environment_choose(struct environment *environment, bool stores_names) {
    for (const struct runtime *const *row = runtime_table; *row; row++) {
        const struct runtime_variable *variable = &(*row)->variable;
        if (!variable->name)
            continue;
        struct variable_use use = {*row, !variable->may_set || variable->may_set()};
        use.is_set = use.may_set && (stores_names || !variable->writes_names);
        vector_push(&environment->variables, use);
    }
}

/* What the user has set comes last, and so wins. */
static void prepend(const struct runtime_variable *variable) {
    const char *old = getenv(variable->name);
    char *value = format_text("%s%s%s", variable->value, old ? " " : "", old ? old : "");
    if (setenv(variable->name, value, true))
        out_of_memory();
    free(value);
}

void environment_switch_on(const struct environment *environment) {
    vector_each (use, &environment->variables)
        if (use->is_set)
            prepend(&use->runtime->variable);
}

void environment_see(struct environment *environment, const struct record *mapping) {
    vector_each (use, &environment->variables)
        use->was_used |= use->runtime->variable.see(mapping, use->is_set, &use->leftovers);
}

void environment_describe(const struct environment *environment, struct notes *notes,
                          text_list *labels) {
    vector_each (use, &environment->variables) {
        const struct runtime_variable *variable = &use->runtime->variable;
        if (use->was_used && !use->may_set && variable->advice)
            note(notes, "%s", variable->advice);
        if (!use->was_used || !use->is_set)
            continue;
        note(notes,
             "%s was given %s in %s, for its names and stacks; --no-runtimes leaves that out",
             use->runtime->name, variable->value, variable->name);
        vector_push(labels, variable->label);
    }
}

void environment_clean_up(struct environment *environment) {
    vector_each (use, &environment->variables) {
        vector_each (leftover, &use->leftovers) {
            use->runtime->variable.remove(*leftover);
            free(*leftover);
        }
        vector_deinit(&use->leftovers);
    }
    vector_deinit(&environment->variables);
}
