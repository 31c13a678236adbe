/* A comparison for a pull request: the verdict and its causes, with the tables collapsed. */
#include "formats/reports/diff/wording.h"

struct comment {
    struct output text;
    size_t kept;
    bool is_cut;
};

/* Takes back what was written since the last call, unless there is room for it. */
static void keep_if_it_fits(struct comment *comment) {
    comment->is_cut |= comment->text.used > LONGEST_COMMENT;
    comment->kept = comment->text.used = comment->is_cut ? comment->kept : comment->text.used;
}

static void write_causes(struct comment *comment, const struct wording *words, const char *title,
                         const cause_list *causes) {
    output_text(&comment->text, causes->count ? title : "");
    vector_each (cause, causes) {
        output_text(&comment->text, "1. ");
        say_cause(words, cause, "   - ");
        output_char(&comment->text, '\n');
        keep_if_it_fits(comment);
    }
}

static void write_table(struct comment *comment, struct grid grid, bool ends_in_name) {
    struct output *output = &comment->text;
    vector_each (row, &grid.rows) {
        if (row == grid.rows.items) {
            output_char(output, '\n');
            vector_each (column, &grid.columns)
                output_format(output, "| %s%s%s ", column->group ? column->group : "",
                              column->group ? ": " : "", column->title);
            output_text(output, "|\n");
            vector_each (column, &grid.columns)
                output_text(output, column->is_text ? "| :-- " : "| --: ");
            output_text(output, "|\n");
        }
        for (size_t i = 0; i < row->count; i++) {
            output_text(output, "| ");
            if (ends_in_name && i + 1 == row->count)
                write_span(output, grid_cell(&grid, row, i), true);
            else
                output_text(output, grid_cell(&grid, row, i));
            output_char(output, ' ');
        }
        output_text(output, "|\n");
        keep_if_it_fits(comment);
    }
    grid_deinit(&grid);
}

static void write_findings_as_lists(struct comment *comment, const struct wording *words) {
    const struct comparison *comparison = words->comparison;
    write_causes(comment, words, "\nCauses:\n\n", &comparison->explanation.causes);
    if (comparison->explanation.unnamed.unnamed_object) {
        output_char(&comment->text, '\n');
        say_unnamed(words);
        output_char(&comment->text, '\n');
    }
    write_causes(comment, words, "\nAccepted:\n\n", &comparison->explanation.accepted);
    for (size_t i = 0; i < comparison->explanation.moves.count && i < MOST_MOVES_SHOWN; i++) {
        output_text(&comment->text, i ? "- " : "\nMoved, at no cost:\n\n- ");
        say_move(words, &comparison->explanation.moves.items[i]);
        output_char(&comment->text, '\n');
    }
    keep_if_it_fits(comment);
}

static void write_details(struct comment *comment, const struct diff_job *job,
                          const struct wording *words) {
    struct output *text = &comment->text;
    write_findings_as_lists(comment, words);
    output_text(text, "\n<details><summary>Runs and functions</summary>\n");
    comment->kept = text->used;
    write_table(comment, runs_grid(job->comparison), false);
    write_table(comment, changes_grid(job), true);
    output_char(text, '\n');
    say_scope(words);
    output_format(text, "%s\n\n</details>\n",
                  comment->is_cut ? " More would not fit in a comment; the other formats have it."
                                  : "");
}

void write_diff_markdown(const struct diff_job *job) {
    const struct comparison *comparison = job->comparison;
    struct comment comment = {0};
    struct output *text = &comment.text;
    struct wording words = {comparison, text, write_code};
    output_text(text, "**");
    say_verdict(&(struct wording){comparison, text, write_word_or_code});
    output_text(text, "**\n");
    keep_if_it_fits(&comment);
    if (is_brief(job))
        say_in_brief(&words, "- ");
    else
        write_details(&comment, job, &words);
    output_bytes(job->output, text->buffer, text->used);
    output_discard(text);
}
