/* Folded stacks: "command;outer;inner weight", in the order of their bytes. */
#pragma once

#include "aggregate/call_tree.h"
#include "writer/output.h"

/*
 * The roots of `tree` are commands, as ids in the profile's strings. `weights` has `columns`
 * numbers for each node: those of the stacks that end there.
 */
void write_folded_tree(const struct call_tree *tree, const struct labels *labels,
                       const uint64_t *weights, unsigned columns, struct output *output);
