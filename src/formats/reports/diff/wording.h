/* What the formats of a comparison say alike. */
#pragma once

#include "formats/amount.h"
#include "formats/format.h"
#include "gate/comparison.h"
#include "writer/grid.h"
#include "writer/json.h"

struct wording {
    const struct comparison *comparison;
    struct output *output;
    void (*name)(struct output *output, const char *name); /* output_text, where none is quoted */
};

/* None of these ends its last line. */
void say_verdict(const struct wording *words);
/* What was compared. */
void say_scope(const struct wording *words);
/* The growth that no named function is above. There must be some. */
void say_unnamed(const struct wording *words);
/* Each chain of callers gets a line, which starts with `indent`. */
void say_cause(const struct wording *words, const struct cause *cause, const char *indent);
void say_move(const struct wording *words, const struct move *move);

/* What one of the first three says, as plain text. Release with free(). */
char *plain_words(const struct comparison *comparison, void (*say)(const struct wording *));
/* The causes, what is accepted and what moved, as plain paragraphs that each follow a blank line.
 */
void write_findings(const struct comparison *comparison, struct output *output);

/* A few lines on what changed in runs that passed. Each starts with `start`. */
void say_in_brief(const struct wording *words, const char *start);

diff_writer write_diff_stdio;
diff_writer write_diff_json;
/* The members of that JSON's object. */
void write_comparison_members(struct json *json, const struct comparison *comparison, size_t top);
diff_writer write_diff_markdown;

/* GitHub refuses a longer comment. The margin is for the closing lines. */
enum { LONGEST_COMMENT = 65536 - 4096 };

void write_span(struct output *output, const char *text, bool in_table);
/* As `name` for Markdown: a code span; or a plain word, where it cannot be taken for markup. */
void write_code(struct output *output, const char *text);
void write_word_or_code(struct output *output, const char *text);

enum { MOST_MOVES_SHOWN = 10 };

/* A side's mean run. */
struct side_summary {
    uint64_t runs, samples;
    double elapsed, user, system, cpu_wait, peak_memory; /* 0 unless all runs are measured */
};

struct side_summary summarise_side(const struct comparison *comparison, enum side side);
/* Has rows for what changed, if all runs are measured. */
struct grid runs_grid(const struct comparison *comparison);
/* A row for each of the first functions that changed, whose name is the last cell. */
struct grid changes_grid(const struct diff_job *job);
/* How many it leaves out. */
size_t count_unlisted(const struct diff_job *job);

/* A pass is a few lines, with no tables, unless --top asks for them. */
static inline bool is_brief(const struct diff_job *job) {
    return job->comparison->verdict.outcome < VERDICT_UNKNOWN && !job->lists_all;
}

extern const char *const verdict_words[], *const change_words[];

/* One for all the costs of a report, in which the usual one has up to five digits. */
struct scale scale_of_costs(const struct trial *trial, double usual);
/* Of costs in JSON. */
const char *unit_word(const struct trial *trial);

static inline struct scale scale_of_comparison(const struct comparison *comparison) {
    return scale_of_costs(&comparison->trial, base_cost(comparison, false));
}

void say_amount(struct output *output, struct scale scale, double cost);
/* Shortened; the tables and JSON have it whole. */
void say_function(const struct wording *words, const char *name);
