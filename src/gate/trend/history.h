/* Runs in their order, and what each part of a program cost in them. */
#pragma once

#include "gate/ledger.h"

/* The runs of one input, or of one value of a label, on one kind of machine. */
struct point {
    string_id name;      /* in the ledger's names */
    string_id labels;    /* likewise: its first run's, on one line */
    uint32_t first, end; /* in history.runs */
    uint32_t machine;    /* numbered as they first appear */
    double count;        /* of recordings */
};

/* Of one run, by point. */
struct cost_series {
    const char *name;
    function_id function; /* NOT_FOUND for what is no function */
    double *costs;
};

struct history_input {
    const char *name;
    size_t end; /* of its trial runs */
};

/* It must not move. */
struct history {
    const struct sides *sides;
    struct ledger ledger;
    VECTOR(uint32_t) runs;       /* trial runs, by point */
    VECTOR(struct point) points; /* without runs that cannot be judged */
    VECTOR(uint32_t) newest;     /* the runs that were asked for, whatever became of them */
    string_id newest_name;       /* of the last */
    size_t older_points;         /* how many points come before those */
    size_t left_out;             /* runs that failed, or are damaged or partial */
    bool has_usage;              /* so the total is CPU time, and there is elapsed time */
    bool counts_time;
    struct cost_series total, elapsed;
    VECTOR(struct cost_series) parts; /* own costs; small functions count as their callers */
    /* With callees, for those that mostly call. Of a chain of calls that cost the same, the first.
     */
    VECTOR(struct cost_series) branches;
    uint32_t *point_of_run; /* or NOT_FOUND */
};

struct history_options {
    struct naming_options naming;
    const char *order_by; /* a label's key, or NULL */
    unsigned newest;      /* inputs, or values of that label */
    size_t unreadable;    /* inputs, which count as left out */
};

/* All of the runs are on the base's side, and kept apart. Release it either way. */
bool history_init(struct history *history, struct sides *sides, const struct history_input *inputs,
                  const struct history_options *options, struct error *error);
void history_deinit(struct history *history);

/* Of a function with all that it calls, or with what `parts` would give it. Release with free(). */
double *history_costs(const struct history *history, function_id function, bool with_callees);

static inline const struct run_origin *origin_at(const struct history *history, size_t point) {
    return &history->sides->origins.items[history->runs.items[history->points.items[point].first]];
}

static inline const char *point_name(const struct history *history, size_t point) {
    return naming_text(&history->ledger.naming, history->points.items[point].name);
}
