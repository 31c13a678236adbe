/* A comparison for a terminal. */
#include "formats/reports/diff/wording.h"

static void write_table(struct grid grid, struct output *output) {
    if (grid.rows.count) {
        output_char(output, '\n');
        write_grid(&grid, output);
    }
    grid_deinit(&grid);
}

void write_diff_stdio(const struct diff_job *job) {
    const struct comparison *comparison = job->comparison;
    struct wording words = {comparison, job->output, output_text};
    say_verdict(&words);
    output_char(job->output, '\n');
    if (is_brief(job)) {
        say_in_brief(&words, "  ");
        return;
    }
    write_findings(comparison, job->output);
    write_table(runs_grid(comparison), job->output);
    write_table(changes_grid(job), job->output);
    output_text(job->output, "\n# ");
    say_scope(&words);
    output_char(job->output, '\n');
    if (count_unlisted(job))
        output_format(job->output, "# %zu more functions changed less; --top lists them.\n",
                      count_unlisted(job));
}
