/* A comparison for a pull request: the verdict and its causes, with the tables folded away. */
#include <ctype.h>

#include "base/text.h"
#include "formats/diff/wording.h"

/* GitHub refuses a longer comment. The margin is for the closing lines. */
enum { MOST_BYTES = 65536 - 4096, WIDEST_NAME = 200 };

/* A code span, in which nothing is markup, a link or a mention. Its fence outruns any inside. */
static void write_span(struct output *output, const char *text, bool in_table) {
    size_t longest = 0, length = text_prefix(text, WIDEST_NAME);
    for (size_t at = 0, run = 0; at < length; at++) {
        run = text[at] == '`' ? run + 1 : 0;
        longest = run > longest ? run : longest;
    }
    output_repeat(output, '`', longest + 1);
    output_repeat(output, ' ', longest > 0);
    for (size_t at = 0; at < length; at++) {
        /* A table is split at bars before spans are read; "\|" would then unescape the bar. */
        if (in_table && text[at] == '|')
            output_text(output, at && text[at - 1] == '\\' ? " \\" : "\\");
        output_char(output, text[at]);
    }
    output_text(output, text[length] ? "\u2026" : "");
    output_repeat(output, ' ', longest > 0);
    output_repeat(output, '`', longest + 1);
}

static void write_code(struct output *output, const char *text) {
    write_span(output, text, false);
}

/* So the verdict reads as in the other formats, where its name cannot be taken for markup. */
static void write_word_or_code(struct output *output, const char *text) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || (length && text[length] == '_'))
        length++;
    bool is_word = length && !text[length] && length <= WIDEST_NAME;
    bool is_own = !strcmp(text, KERNEL_CAUSE_NAME) || !strcmp(text, WAITING_CAUSE_NAME);
    (is_word || is_own ? output_text : write_code)(output, text);
}

struct comment {
    struct output text;
    size_t kept;
    bool is_cut;
};

/* Takes back what was written since the last call, unless there is room for it. */
static void keep_if_it_fits(struct comment *comment) {
    comment->is_cut |= comment->text.used > MOST_BYTES;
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
    write_causes(comment, words, "\nCauses:\n\n", &comparison->causes);
    if (comparison->unnamed.unnamed_object) {
        output_char(&comment->text, '\n');
        say_unnamed(words);
        output_char(&comment->text, '\n');
    }
    write_causes(comment, words, "\nAccepted:\n\n", &comparison->accepted);
    for (size_t i = 0; i < comparison->moves.count && i < MOST_MOVES_SHOWN; i++) {
        output_text(&comment->text, i ? "- " : "\nMoved, at no cost:\n\n- ");
        say_move(words, &comparison->moves.items[i]);
        output_char(&comment->text, '\n');
    }
    keep_if_it_fits(comment);
}

static void write_diff_markdown(const struct diff_job *job) {
    const struct comparison *comparison = job->comparison;
    struct comment comment = {0};
    struct output *text = &comment.text;
    struct wording words = {comparison, text, write_code};
    output_text(text, "**");
    say_verdict(&(struct wording){comparison, text, write_word_or_code});
    output_text(text, "**\n");
    keep_if_it_fits(&comment);
    write_findings_as_lists(&comment, &words);
    output_text(text, "\n<details><summary>Runs and functions</summary>\n");
    comment.kept = text->used;
    write_table(&comment, runs_grid(comparison), false);
    write_table(&comment, changes_grid(comparison, job->top), true);
    output_char(text, '\n');
    say_scope(&words);
    output_format(text, "%s\n\n</details>\n",
                  comment.is_cut ? " More would not fit in a comment; the other formats have it."
                                 : "");
    output_bytes(job->output, text->buffer, text->used);
    output_discard(text);
}

const struct format markdown_format = {"markdown", ".md", "a comparison for a pull request",
                                       .write_diff = write_diff_markdown};
