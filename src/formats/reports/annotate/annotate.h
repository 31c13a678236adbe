/* A function's lines and instructions as text, for `annotate` and the terminal browser. */
#pragma once

#include "aggregate/views/annotation.h"
#include "formats/format.h"

struct annotate_job {
    const struct format_options *options;
    const struct naming *naming; /* grouped by symbol */
    const bool *chosen;          /* by event */
    uint64_t whole;              /* the period that shares are of */
    struct listing *listing;
    struct output *output;
};

/* The function, with its inlined copies. */
void write_annotated(const struct annotate_job *job, function_id function, bool with_instructions);

/* False, with the cause, if there are none to be had. */
bool write_instructions(const struct annotate_job *job, const struct annotation *annotation,
                        struct error *error);
void write_source(const struct annotate_job *job, const struct annotation *annotation);
void write_hottest_lines(const struct annotate_job *job, const struct annotation *annotation);

/* Without long template arguments. The name is printable. */
void write_brief(const char *name, struct output *output);
void write_function_name(const struct annotate_job *job, function_id function);
/* Own and total, or blanks; `tally` may be NULL. */
void write_tally(const struct annotate_job *job, const struct tally *tally);
/* Printable, with tabs as spaces, and not too long. `text` may be NULL. */
void write_source_text(const char *text, bool keeps_indent, struct output *output);
/* Says so if its text is missing or in doubt. */
void write_doubt(const struct annotate_job *job, const struct source_file *file);

diff_writer write_diff_annotated;
