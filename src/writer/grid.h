/* A table of printable text, which each format then draws in its own way. */
#pragma once

#include "writer/output.h"

struct grid_column {
    const char *title; /* NULL ends a list */
    const char *group; /* a title over neighbours that have the same; or NULL */
    bool is_text;      /* aligned left */
};

enum grid_row_kind {
    GRID_PLAIN,
    GRID_HEADING, /* leads the rows after it */
    GRID_REMARK   /* one cell, across the table, about the row before it; may have several lines */
};

struct grid_row {
    enum grid_row_kind kind;
    size_t first, count; /* in grid.cells; the last cells of a row may be left out */
};

/* Zeroed is empty. A grid without columns is a list of names and values. */
struct grid {
    const char *title;
    VECTOR(struct grid_column) columns;
    VECTOR(struct grid_row) rows;
    VECTOR(const char *) cells;
    struct arena arena;
};

typedef VECTOR(struct grid) grid_list;

void grid_add_columns(struct grid *grid, const struct grid_column *columns);
void grid_add_row(struct grid *grid, enum grid_row_kind kind);
/* The next cell of the last row. Unprintable bytes are escaped. */
void grid_add(struct grid *grid, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* A row of kind GRID_REMARK from lines of printable text, which are taken out of `text`. */
void grid_add_remark(struct grid *grid, struct output *text);
void grid_deinit(struct grid *grid);

static inline const char *grid_cell(const struct grid *grid, const struct grid_row *row,
                                    size_t column) {
    return column < row->count ? grid->cells.items[row->first + column] : "";
}

/* In aligned columns, without the grid's title. */
void write_grid(const struct grid *grid, struct output *output);

/* For three significant digits. */
int decimals_for(double number);
