/* What `diff` and `compare` share: their options, their outputs, and the status of a verdict. */
#pragma once

#include "aggregate/diff/comparison.h"
#include "cli/diagnostics.h"
#include "cli/settings.h"

struct gate_output {
    const struct format *format;
    struct output output;
};

struct gate {
    struct settings common; /* first, since its tables of options expect it there */
    struct comparison_options comparison;
    double fail_above; /* INFINITY if only a report is asked for */
    const struct format *format;
    text_list paths;
    unsigned top;
    VECTOR(struct gate_output) outputs;
};

/* It fills a struct gate. */
extern const struct option_spec gate_option_specs[];

void gate_init(struct gate *gate);
void gate_deinit(struct gate *gate);

/* Checks the options, and opens the outputs, none of which may be an input. Says its own errors. */
bool gate_open(struct gate *gate, const text_list *inputs);
/* Writes the outputs, and says the verdict where they would not be seen. */
enum exit_status gate_report(struct gate *gate, const struct comparison *comparison);
