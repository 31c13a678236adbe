/* What a workload's environment switches on in runtimes, and the files that this leaves behind. */
#pragma once

#include "base/error.h"
#include "perfdata/record.h"

enum switched_runtime { SWITCHED_NODE, SWITCHED_JVM, SWITCHED_DOTNET, SWITCHED_RUNTIMES };

/* Zeroed has switched nothing on. */
struct environment {
    bool is_on[SWITCHED_RUNTIMES], was_used[SWITCHED_RUNTIMES];
    bool is_folder_closed;
    VECTOR(char *) leftovers; /* patterns of paths */
};

/* Adds to this process's variables, which the workload inherits. Names that come in files
 * are of use only if the capture stores them. */
void environment_switch_on(struct environment *environment, bool stores_names);
/* Takes each mapping, once the files that it names have been opened. */
void environment_see(struct environment *environment, const struct record *mapping);
/* Says what took effect, and adds a label for each. */
void environment_describe(const struct environment *environment, struct notes *notes,
                          text_list *labels);
/* Call once names have been read. */
void environment_clean_up(struct environment *environment);
