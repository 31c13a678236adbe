/* Rows and graphs as text, for the report and the terminal browser. */
#pragma once

#include "aggregate/views/graph.h"
#include "formats/format.h"

enum { LEVEL_INDENT = 3 }; /* of a row in a hierarchy */

/* What a report's sections share. It must not move. */
struct report {
    const struct format_options *options;
    struct layout layout;
    struct naming naming;
    struct sections sections;
    struct keyed_tree tree;
    bool *chosen; /* by event; NULL for all */
};

bool report_init(struct report *report, const struct profile *profile,
                 const struct format_job *job);
/* After its options have changed. No table of it may be left. On failure nothing changes. */
bool report_rearrange(struct report *report, bool keeps_tree, struct error *error);
void report_deinit(struct report *report);
/* The one value that a filter leaves in a column, which is then not shown; else NULL. */
const char *report_sole_value(const struct report *report, enum field field);

/* One section, with its columns measured. */
struct report_table {
    const struct format_options *options;
    struct rows rows;
    struct field_list columns;
    size_t widths[FIELDS];
    bool is_clipped[FIELDS]; /* the user set the width */
};

void report_table_init(struct report_table *table, struct report *report,
                       const struct section *section);
void report_table_deinit(struct report_table *table);

/* None of these ends its line. */
void write_event_names(const struct report_table *table, struct output *output);
void write_event_counts(const struct report_table *table, struct output *output);
/* `before`, then the units. Nothing unless an input named one, which captures do not. */
void write_event_units(const struct report_table *table, const char *before, struct output *output);
/* With `as_dots`, the line that goes under the titles. */
void write_titles(const struct report_table *table, bool as_dots, struct output *output);
void write_row(const struct report_table *table, uint32_t place, struct output *output);
void write_frame(const struct rows *rows, name_id id, struct output *output);
/* A branch's percentage, period or count. */
void write_branch_value(const struct graph_options *options, struct weight weight, uint64_t base,
                        bool color, struct output *output);

void write_graph(const struct rows *rows, const struct graph *graph, bool color,
                 struct output *output);
/* "12.34%", right-aligned. */
void write_percent(double percent, size_t width, bool color, struct output *output);
