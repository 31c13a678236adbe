/* The cache-line report as tables, for `--format c2c` and the HTML page. */
#pragma once

#include "aggregate/c2c/cache_lines.h"
#include "formats/format.h"
#include "writer/grid.h"

/* Adds none if the profile has no memory samples. */
void add_c2c_tables(grid_list *tables, const struct cache_lines *lines,
                    const struct format_options *options);

/* The parts of add_c2c_tables. */
struct grid pareto_table(const struct cache_lines *lines, const struct naming *naming,
                         const struct format_options *options);
struct grid sample_table(const struct cache_lines *lines, const struct naming *naming);

/* The remarks that follow a line's heading in the Pareto table. */
struct grid line_verdicts(const struct cache_lines *lines, const struct cache_line *line);

/* Call graphs for rows of touches. */
struct row_graphs *row_graphs_create(const struct cache_lines *lines,
                                     const struct format_options *options);
/* Rows are numbered in the order that take_row gives them, through all shown lines. */
void write_row_graph(struct row_graphs *graphs, uint64_t number, struct output *output);
void row_graphs_destroy(struct row_graphs *graphs);

/* Cells that several tables have. */
static inline void add_share(struct grid *grid, uint64_t part, uint64_t whole) {
    grid_add(grid, "%.1f%%", percent_of(part, whole));
}

/* All that could have missed in the way that gives heat. */
static inline uint64_t all_misses(const struct cache_lines *lines) {
    return tallies_sum(&lines->all, TALLY_LLC_MISSES | (lines->ranked & ~TALLY(REMOTE_PEER)));
}
