/* One section of a report as lines that open and close. Knows nothing of terminals. */
#pragma once

#include "formats/reports/stdio/text.h"

struct outline_line {
    uint32_t row;
    uint32_t twig;  /* in the row's graph; NOT_FOUND for the row's own line */
    uint32_t frame; /* in the twig */
};

struct outline {
    struct report_table table;
    struct graph graph;
    struct outline_row *rows;          /* as table.rows.all */
    VECTOR(struct outline_line) lines; /* what can be seen now */
};

/* The outline must not move. */
struct outline *outline_create(struct report *report, const struct section *section);
void outline_destroy(struct outline *outline);

/* These three change `lines`. A toggle leaves those before `line` in their places. */
void outline_toggle(struct outline *outline, size_t line);
void outline_open_all(struct outline *outline, bool open);
/* Hides the rows that lack the text, unless one above or below them has it. "" shows all. */
void outline_search(struct outline *outline, const char *text);

/* The function of a frame, or of a row that has one; else NOT_FOUND. */
function_id outline_function(const struct outline *outline, size_t place);

/* Does not end the line. */
void write_outline_line(const struct outline *outline, size_t place, struct output *output);
