/* What changed in a history, when, and why. docs/trend.md has the method. */
#pragma once

#include "gate/trend/history.h"

/* A comparison of some of a history's runs. */
struct review {
    struct comparison comparison;
    size_t first; /* of the points that it draws on */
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
    bool fails_gate;       /* a function's drift that is still going on */
    struct review *review; /* of a step; else NULL */
};

/* Of one run, by point. */
struct chart {
    const char *name;
    function_id function; /* NOT_FOUND for what is no function */
    struct cost *costs;   /* the history's own, if it is no function */
};

struct trend {
    struct history *history;
    VECTOR(struct finding) findings; /* in order */
    VECTOR(struct chart) charts;     /* the total, any elapsed time, and the causes */
    struct review *gate;             /* the newest runs against the settled past; or NULL */
    bool lacks_past;                 /* a gate was asked for, and no earlier run can serve */
};

void trend_init(struct trend *trend, struct history *history,
                const struct comparison_options *options, unsigned threads);
void trend_deinit(struct trend *trend);

/* The drift that fails the gate, unless the newest runs fail it by themselves; or NULL. */
const struct finding *failing_drift(const struct trend *trend);
enum decision outcome_of_trend(const struct trend *trend);
