/* The formats of a comparison. Each is one row of the table in diff.c. */
#pragma once

#include "aggregate/diff/comparison.h"
#include "writer/grid.h"

struct diff_job {
    const struct comparison *comparison;
    struct output *output;
    size_t top; /* functions listed, unless more than that changed */
    bool weigh_by_samples;
};

typedef void diff_writer(const struct diff_job *job);

struct diff_format {
    const char *name; /* NULL ends the table */
    const char *ending;
    diff_writer *write;
};

extern const struct diff_format diff_formats[];

diff_writer write_diff_stdio, write_diff_markdown, write_diff_junit, write_diff_folded,
    write_diff_svg, write_diff_html;

/* What the formats say alike. None of these ends its line. */
void write_diff_scope(const struct comparison *comparison, struct output *output);
void write_diff_outcome(const struct comparison *comparison, struct output *output);
/* "20.00% -> 24.50%, +4.50 [+2.40, +6.60]". */
void write_estimate(struct estimate estimate, struct output *output);
/* "+4.10 from parse <- load <- main"; `write_name` is output_text where names need no quoting. */
void write_culprit(const struct comparison *comparison, const struct culprit *culprit,
                   void (*write_name)(struct output *, const char *), struct output *output);
/* Whether the samples are too few for the gate to tell. */
bool is_inconclusive(const struct comparison *comparison);

/* A row for each listed function, whose name is the last cell; with `with_culprits`, remarks too.
 */
struct grid diff_grid(const struct comparison *comparison, size_t top, bool with_culprits);
