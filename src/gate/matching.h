/* Cost that only changed its place between two builds. */
#pragma once

#include "gate/trial.h"

enum move_kind { MOVE_RENAMED, MOVE_INLINED, MOVE_OUTLINED, MOVE_SHIFTED, MOVE_WITHIN };

/* Cost that left one function for another; for MOVE_WITHIN, from elsewhere under `from`. */
struct move {
    enum move_kind kind;
    function_id from, to;
    double cost;
    double excess; /* of a pair: what `to` gained beyond that */
};

typedef VECTOR(struct move) move_list;

/* Which function of the new build is which of the base's. */
struct matching {
    function_id *charging; /* it undoes renaming and inlining; see cost_tree.h */
    move_list moves;
};

struct matching match_functions(const struct trial *trial);
/* The nearest of a function's main callers that is charged with anything; or `rest`. */
function_id host_of(const struct trial *trial, const struct matching *matching, function_id id);
void matching_deinit(struct matching *matching);

/* Adds the pairs of functions of which one gained what the other lost. */
void find_shifts(const struct trial *trial, const struct matching *matching, move_list *moves);
