/* A comparison for a terminal or for a pull request. */
#include "formats/diff/diff.h"

static void write_unlisted(const struct diff_job *job, const char *before) {
    size_t regressions = job->comparison->verdicts[VERDICT_REGRESSION],
           listed = job->top > regressions ? job->top : regressions;
    if (job->comparison->changes.count > listed)
        output_format(job->output, "%s%zu more changed less; --top lists them.\n", before,
                      job->comparison->changes.count - listed);
}

void write_diff_stdio(const struct diff_job *job) {
    struct output *output = job->output;
    struct grid grid = diff_grid(job->comparison, job->top, true);
    if (job->comparison->event)
        output_format(output, "# Event: %s\n", job->comparison->event);
    output_text(output, "# ");
    write_diff_scope(job->comparison, output);
    output_text(output, "\n# ");
    write_diff_outcome(job->comparison, output);
    output_text(output, "\n\n");
    write_grid(&grid, output);
    write_unlisted(job, "\n# ");
    grid_deinit(&grid);
}

/* A code span, in which nothing is markup, a link or a mention. Its fence outruns any inside. */
static void write_span(struct output *output, const char *text, bool in_table) {
    size_t longest = 0;
    for (const char *next = text; (next = strchr(next, '`')); next += strspn(next, "`"))
        longest = strspn(next, "`") > longest ? strspn(next, "`") : longest;
    output_repeat(output, '`', longest + 1);
    output_repeat(output, ' ', longest > 0);
    for (const char *next = text; *next; next++) {
        /* A table is split at bars before spans are read; "\|" would then unescape the bar. */
        if (in_table && *next == '|')
            output_text(output, next > text && next[-1] == '\\' ? " \\" : "\\");
        output_char(output, *next);
    }
    output_repeat(output, ' ', longest > 0);
    output_repeat(output, '`', longest + 1);
}

static void write_code(struct output *output, const char *text) {
    write_span(output, text, false);
}

static void write_markdown_table(const struct grid *grid, struct output *output) {
    vector_each (column, &grid->columns)
        output_format(output, "| %s%s%s ", column->group ? column->group : "",
                      column->group ? ": " : "", column->title);
    output_text(output, "|\n");
    vector_each (column, &grid->columns)
        output_text(output, column->is_text ? "| :-- " : "| --: ");
    output_text(output, "|\n");
    vector_each (row, &grid->rows) {
        for (size_t i = 0; i + 1 < row->count; i++)
            output_format(output, "| %s ", grid_cell(grid, row, i));
        output_text(output, "| ");
        write_span(output, grid_cell(grid, row, row->count - 1), true);
        output_text(output, " |\n");
    }
}

void write_diff_markdown(const struct diff_job *job) {
    const struct comparison *comparison = job->comparison;
    struct output *output = job->output;
    output_text(output, "### Profile comparison");
    if (comparison->event) {
        output_text(output, ": ");
        write_code(output, comparison->event);
    }
    output_text(output, "\n\n**");
    write_diff_outcome(comparison, output);
    output_text(output, "**\n\n");
    for (size_t i = 0; i < comparison->verdicts[VERDICT_REGRESSION]; i++) {
        const struct change *change = &comparison->changes.items[i];
        output_text(output, "- ");
        write_code(output, comparison_name(comparison, change->function));
        output_text(output, ": self ");
        write_estimate(change->self, output);
        for (unsigned k = 0; k < change->culprit_count; k++) {
            output_text(output, "\n  - ");
            write_culprit(comparison, &change->culprits[k], write_code, output);
        }
        output_text(output, i + 1 < comparison->verdicts[VERDICT_REGRESSION] ? "\n" : "\n\n");
    }
    struct grid grid = diff_grid(comparison, job->top, false);
    write_markdown_table(&grid, output);
    grid_deinit(&grid);
    output_char(output, '\n');
    write_diff_scope(comparison, output);
    output_char(output, '\n');
    write_unlisted(job, "");
}
