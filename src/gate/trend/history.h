/* Runs in their order, and what each part of a program cost in them. */
#pragma once

#include "gate/comparison.h"

/* The runs of one input, or of one value of a label, on one kind of machine. */
struct point {
    string_id name;      /* in the tree's naming */
    string_id labels;    /* likewise: its first run's, on one line */
    uint32_t first, end; /* in history.runs */
    uint32_t machine;    /* numbered as they first appear */
    bool follows_gap;    /* the point before it was left out whole */
};

struct history_input {
    const char *name;
    size_t end; /* of its runs in the sides */
};

/* It must not move. */
struct history {
    const struct sides *sides;
    struct cost_tree tree;
    VECTOR(uint32_t) runs;       /* of the sides, by point */
    VECTOR(struct point) points; /* without runs that cannot be judged */
    VECTOR(uint32_t) newest;     /* the runs that were asked for, whatever became of them */
    string_id newest_name;       /* of the last */
    size_t older_points;         /* how many points come before those */
    size_t left_out;             /* runs that cannot be judged */
    uint32_t *point_of_run;      /* or NOT_FOUND */
    struct trial trial;          /* each point is an observation of its base */
    struct costs costs;
};

struct history_options {
    const char *order_by; /* a label's key, or NULL */
    unsigned newest;      /* inputs, or values of that label */
    size_t unreadable;    /* inputs, which count as left out */
};

/* All of the runs are on the base's side, and kept apart. Release it either way. */
bool history_init(struct history *history, struct sides *sides, const struct history_input *inputs,
                  const struct history_options *options,
                  const struct comparison_options *comparison, struct error *error);
void history_deinit(struct history *history);

/* By point: a function's own cost, or that with all that it calls. Release with free(). */
struct cost *history_costs(const struct history *history, function_id function, bool with_callees);
const char *name_of_part(const struct history *history, size_t part);

/* The first of its runs. */
static inline const struct run *run_at(const struct history *history, size_t point) {
    return &history->sides->runs.items[history->runs.items[history->points.items[point].first]].run;
}

static inline const char *point_name(const struct history *history, size_t point) {
    return naming_text(&history->tree.naming, history->points.items[point].name);
}
