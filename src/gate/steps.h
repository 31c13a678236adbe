/* The steps of comparison_init, in order, and what they share. */
#pragma once

#include "gate/comparison.h"

/* One time in 200, chance takes an estimate past the upper end of its interval. */
#define FALSE_ALARMS 0.005
/* The share of those that is kept for ending early; see comparison_is_clear. */
#define EARLY_SHARE 0.1

/* `accounts` have each function charged to itself. Sets `charging` and `moves`. */
void find_moves(struct comparison *comparison, const struct account *accounts);
/* Sets `is_judged`, the measures, `kernel` and `waiting`. */
void measure_costs(struct comparison *comparison);
/* Takes them out of the elapsed time. There must be `of_waits`. */
void excuse_accepted_waits(struct comparison *comparison);
/* Sets the verdict. A comparison of shares must have its causes. */
void reach_verdict(struct comparison *comparison);
void find_causes(struct comparison *comparison);
void find_grown_shares(struct comparison *comparison);

/* Adds the functions that wait. False if they do not account for the waiting. */
bool blame_waits(struct comparison *comparison, bool is_waiting_a_cause);

/* These describe a cause from the postings that it has claimed. */
void find_callers(const struct comparison *comparison, const bool *claimed, struct cause *cause);
void find_line(struct comparison *comparison, const bool *claimed, struct cause *cause);
void find_wait(const struct ledger *ledger, const bool *claimed, struct cause *cause);
/* Of threads that are not idle. */
double growth_of_work(const struct ledger *ledger);

static inline struct estimate estimate_of(const struct comparison *comparison,
                                          const struct cost_tally *tally) {
    return estimate_tally(comparison->trial, tally);
}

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
