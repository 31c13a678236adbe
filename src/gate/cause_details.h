/* Where in a function its growth is, and through which callers it came. */
#pragma once

#include "gate/explanation.h"

/* `claimed` is by stack cost, and says which are the cause's. */
void find_callers(const struct trial *trial, const function_id *charging, const bool *claimed,
                  struct cause *cause);
void find_line(const struct trial *trial, const function_id *charging, const bool *claimed,
               struct cause *cause);

struct line_cost {
    string_id file;
    uint32_t line;
    double cost;
};

typedef TABLE(struct line_cost) line_costs;

/* An edit inside a function leaves one shift before it and another after it. */
enum { LINE_SHIFTS = 2 };

/*
 * By how many lines the cost of two sides seems to have moved. It takes out what then agrees, and
 * leaves the heaviest lines in order, where they cannot be searched.
 */
int64_t cancel_at_best_shift(line_costs *lines, const struct interner *strings);
