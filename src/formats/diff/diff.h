/* The formats of a comparison. Each is one row of the table in diff.c. */
#pragma once

#include "aggregate/diff/comparison.h"
#include "writer/grid.h"

struct diff_job {
    const struct comparison *comparison;
    struct output *output;
    size_t top; /* functions in the table of changes */
    bool weigh_by_samples;
};

typedef void diff_writer(const struct diff_job *job);

struct diff_format {
    const char *name; /* NULL ends the table */
    const char *ending;
    diff_writer *write;
};

extern const struct diff_format diff_formats[];

diff_writer write_diff_stdio, write_diff_markdown, write_diff_json, write_diff_junit,
    write_diff_folded, write_diff_svg, write_diff_html;
