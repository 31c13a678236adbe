/* A report's rows as named and typed cells, for programs. */
#pragma once

#include "formats/reports/stdio/text.h"

enum { PERCENT_DECIMALS = 4, MOST_CELLS = 2 * FIELDS + 1 };

struct cell {
    const char *name;
    enum { CELL_EMPTY, CELL_TEXT, CELL_NUMBER, CELL_PERCENT, CELL_TRUTH } kind;
    uint64_t number;  /* a percentage has PERCENT_DECIMALS */
    const char *text; /* printable */
};

struct cells {
    struct cell items[MOST_CELLS];
    unsigned count;
};

/* One event's part of a section. */
struct event_rows {
    const struct rows *rows;
    size_t place; /* among the section's events */
    const char *name;
    enum unit unit;
    bool has_counts;
};

/* A report without graphs. It must not move. */
struct row_report {
    struct format_options options;
    struct report report;
};

bool row_report_init(struct row_report *report, const struct profile *profile,
                     const struct format_job *job);
void row_report_deinit(struct row_report *report);
void for_each_event(struct row_report *report,
                    void (*take)(void *context, const struct event_rows *event), void *context);

/* All rows of a report have cells of these names, in this order. */
void name_cells(struct cells *cells, const struct row_report *report);
void fill_cells(struct cells *cells, const struct event_rows *event, uint32_t place);
