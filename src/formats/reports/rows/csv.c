/* A report's rows as one table, quoted as in RFC 4180. */
#include "formats/reports/rows/cells.h"

/* A leading apostrophe counts too, so that each that was added can be taken off again. */
static bool needs_apostrophe(const char *text) {
    text += strspn(text, " \"");
    return *text && strchr("=+-@'", *text);
}

/* Where the comma is the decimal mark, spreadsheets start a cell at each semicolon instead. */
static void write_text(const char *text, struct output *output) {
    output_char(output, '"');
    for (bool may_start_cell = true; *text; text++) {
        if (may_start_cell && needs_apostrophe(text))
            output_char(output, '\'');
        size_t plain = strcspn(text, "\";");
        output_bytes(output, text, plain);
        text += plain;
        if (!*text)
            break;
        may_start_cell = *text == ';';
        output_text(output, may_start_cell ? ";" : "\"\"");
    }
    output_char(output, '"');
}

static void write_cell(const struct cell *cell, struct output *output) {
    if (cell->kind == CELL_TEXT) {
        write_text(cell->text, output);
    } else if (cell->kind != CELL_EMPTY) {
        char text[MOST_DIGITS + 1], *end = text + sizeof text;
        char *first =
            format_scaled(end, cell->number, cell->kind == CELL_PERCENT ? PERCENT_DECIMALS : 0);
        output_bytes(output, first, (size_t)(end - first));
        /* Else a loader that guesses types from the first rows may take them for integers. */
        if (cell->kind == CELL_PERCENT && !memchr(first, '.', (size_t)(end - first)))
            output_text(output, ".0");
    }
}

static void write_event(void *output, const struct event_rows *event) {
    vector_each (row, &event->rows->shown) {
        struct cells cells;
        fill_cells(&cells, event, *row);
        write_text(event->name, output);
        output_char(output, ',');
        output_text(output, unit_words[event->unit]);
        for (unsigned i = 0; i < cells.count; i++) {
            output_char(output, ',');
            write_cell(&cells.items[i], output);
        }
        output_char(output, '\n');
    }
}

static bool write_csv(const struct profile *profile, const struct format_job *job) {
    struct row_report report;
    struct cells titles;
    if (!row_report_init(&report, profile, job))
        return false;
    name_cells(&titles, &report);
    output_text(job->output, "event,unit");
    for (unsigned i = 0; i < titles.count; i++)
        output_format(job->output, ",%s", titles.items[i].name);
    output_char(job->output, '\n');
    for_each_event(&report, write_event, job->output);
    row_report_deinit(&report);
    return true;
}

const struct format csv_format = {"csv", ".csv", "a report's rows, for databases and spreadsheets",
                                  .write = write_csv, .traits = FORMAT_HAS_ROWS};
