/* Runs of a base and a new build, compared by function. */
#pragma once

#include "aggregate/diff/estimate.h"
#include "aggregate/selection.h"

struct comparison_options {
    struct label_options labels;
    double fail_above; /* INFINITY without a gate */
    bool absolute;
};

enum verdict {
    VERDICT_SAME,      /* the interval holds zero */
    VERDICT_UNDECIDED, /* so too, but the estimate is above the gate */
    VERDICT_SHRANK,
    VERDICT_GREW,      /* but not past the gate */
    VERDICT_REGRESSION /* grew past the gate, or at all if there is none */
};

/* A chain of callers, the nearest first, and the growth that came through it. */
struct culprit {
    function_id callers[6];
    unsigned depth;
    double change;
};

struct change {
    function_id function;
    struct estimate self, total;
    enum verdict verdict;       /* on self */
    struct culprit culprits[3]; /* of a regression, largest first */
    unsigned culprit_count;
};

struct comparison {
    struct comparison_options options;
    struct profile profile; /* event i is run i */
    char *event;            /* printable */
    VECTOR(struct weight) totals;
    struct trial trial;
    /* From comparison_finish on. */
    struct labels labels;
    struct call_tree tree;         /* of all runs; the roots are commands */
    VECTOR(struct change) changes; /* regressions first, then by the size of the change */
    size_t verdicts[VERDICT_REGRESSION + 1];
    double widest_margin; /* of a self change */
};

void comparison_init(struct comparison *comparison, const struct comparison_options *options);
void comparison_deinit(struct comparison *comparison);
/* Copies one event of the profile. The base's runs come first. `wanted` may be NULL. */
bool comparison_add_run(struct comparison *comparison, enum side side,
                        const struct profile *profile, const char *wanted, struct notes *notes,
                        struct error *error);
/* Each side must have a run. */
void comparison_finish(struct comparison *comparison);

static inline enum side comparison_side(const struct comparison *comparison,
                                        const struct entry *entry) {
    return entry->event < comparison->trial.runs[SIDE_BASE] ? SIDE_BASE : SIDE_NEW;
}

static inline const char *comparison_name(const struct comparison *comparison,
                                          function_id function) {
    return labels_text(&comparison->labels, comparison->labels.functions.items[function].name);
}

/* A step of comparison_finish: fills in the culprits of the regressions. */
void comparison_find_culprits(struct comparison *comparison);
