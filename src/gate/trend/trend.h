/* What changed in a history, when, and why. docs/trend.md has the rules. */
#pragma once

#include "gate/comparison.h"
#include "gate/trend/history.h"

/* A comparison of some of a history's runs. It must not move. */
struct review {
    struct sides sides;
    struct comparison comparison;
    size_t first, end; /* of the points that it draws on */
};

enum finding_kind { FOUND_STEP, FOUND_DRIFT, FOUND_MACHINE };

struct finding {
    uint64_t at; /* the first point after a step, or of a drift */
    size_t last; /* of a drift; else the same */
    enum finding_kind kind;
    double percent;       /* of a run's cost; in points for shares */
    bool is_of_elapsed;   /* or of its elapsed time */
    const char *cause;    /* NULL if no one function is */
    double before, after; /* its cost; or else the total */
    bool has_new_kernel;
    bool is_accepted;      /* it begins a level, but is not told */
    struct review *review; /* of a step; else NULL */
};

struct trend_options {
    struct comparison_options comparison;
    bool has_gate;
    unsigned threads;
};

struct trend {
    const struct history *history;
    VECTOR(struct finding) findings;   /* in order */
    VECTOR(struct cost_series) charts; /* the total, any elapsed time, and the causes */
    struct review *gate;               /* the newest runs against the settled past; or NULL */
    bool lacks_past;                   /* a gate was asked for, and no earlier run can serve */
};

void trend_init(struct trend *trend, const struct history *history,
                const struct trend_options *options);
void trend_deinit(struct trend *trend);
