/* The variables that runtimes need in a workload's environment, and the files that they leave. */
#pragma once

#include "runtimes/runtime.h"

struct variable_use {
    const struct runtime *runtime;
    bool may_set, is_set, was_used;
    leftover_list leftovers;
};

/* Zeroed has switched nothing on. */
struct environment {
    VECTOR(struct variable_use) variables;
};

void environment_choose(struct environment *environment, bool stores_names);
/* Adds those that were chosen to this process's variables, which the workload inherits. */
void environment_switch_on(const struct environment *environment);
/* Takes each mapping, once the files that it names have been opened. */
void environment_see(struct environment *environment, const struct record *mapping);
/* Says what took effect, and adds a label for each. */
void environment_describe(const struct environment *environment, struct notes *notes,
                          text_list *labels);
/* Removes the files, so call it once names have been read. It leaves the environment zeroed. */
void environment_clean_up(struct environment *environment);
