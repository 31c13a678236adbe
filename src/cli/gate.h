/* What `diff`, `compare` and `trend` share: their options, their outputs, and the status of a
 * verdict. */
#pragma once

#include "cli/diagnostics.h"
#include "cli/settings.h"
#include "gate/trend/trend.h"

struct gate_output {
    const struct format *format;
    struct output output;
};

struct gate {
    struct settings common; /* first, since its tables of options expect it there */
    enum subject subject;
    struct comparison_options comparison;
    double fail_above, pass_below; /* INFINITY unless given */
    enum choice absolute;          /* CHOICE_NO for --shares */
    const struct format *format;
    text_list paths;
    unsigned top; /* 0 unless given */
    VECTOR(struct gate_output) outputs;
};

/* These fill a struct gate. */
extern const struct option_spec gate_option_specs[], diff_format_specs[];
option_parser option_gate_format;

void gate_init(struct gate *gate, enum subject subject);
void gate_deinit(struct gate *gate);

/* Checks the options, and opens the outputs, none of which may be an input. Says its own errors. */
bool gate_open(struct gate *gate, const text_list *inputs);
/* Initialises the sides, as the options want them. */
void gate_begin_sides(const struct gate *gate, struct sides *sides);
/* Writes the outputs, and says the verdict where they would not be seen. */
enum exit_status gate_report(struct gate *gate, const struct comparison *comparison);
enum exit_status gate_report_trend(struct gate *gate, const struct trend *trend);
