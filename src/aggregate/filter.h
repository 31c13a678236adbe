/* Which samples a report keeps. Each sample is judged by itself. */
#pragma once

#include <regex.h>

#include "aggregate/naming.h"
#include "base/ranges.h"
#include "model/sample.h"

typedef VECTOR(char *) name_list;

/* A run or a sample must have one of these values. */
struct wanted_label {
    char *key;
    name_list values;
};

/* Zeroed keeps all. */
struct filter_options {
    name_list names[ATTRIBUTE_COUNT]; /* for the attributes that hold text */
    range_list
        numbers[ATTRIBUTE_COUNT]; /* for the others. Other CPUs' samples leave the totals too */
    name_list objects, symbols;   /* of the sampled location */
    const char *focus, *ignore;   /* valid expressions, tried on every frame */
    const char *parent;           /* like `focus`, for --exclude-other */
    VECTOR(struct wanted_label) labels;
    bool hide_unresolved;
    bool hide_idle; /* such threads leave the totals too */
};

bool filter_is_set(const struct filter_options *options);
void filter_options_deinit(struct filter_options *options);

struct filter {
    const struct filter_options *options;
    struct naming naming;
    regex_t patterns[3];
    VECTOR(uint8_t) by_function, by_location; /* enum filter_mark bits */
    uint8_t of_cut; /* likewise, for the frame that stands before a cut stack */
};

/* The profile may grow while the filter lives. */
void filter_init(struct filter *filter, const struct filter_options *options,
                 const struct profile *profile, const struct naming_options *naming);
void filter_deinit(struct filter *filter);

/* What is left of a run. One that is dropped leaves the totals too. */
enum run_fate { RUN_IS_DROPPED, RUN_IS_THINNED, RUN_IS_WHOLE };

/* By run. Release with free(). */
uint8_t *filter_runs(const struct filter_options *options, const struct profile *profile);
/* False if its samples are no part of the totals that percentages are of. */
bool filter_counts(const struct filter_options *options, const struct context *context);
bool filter_keeps_sample(struct filter *filter, const struct sample *sample);
/* By place in profile.entries. Release with free(). */
bool *filter_entries(struct filter *filter);
