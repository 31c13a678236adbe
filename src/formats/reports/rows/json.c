/* A report's rows for programs. schemas/profconv-report-1.schema.json describes them. */
#include "writer/json.h"
#include "formats/reports/rows/cells.h"
#include "formats/reports/trend/wording.h"

enum { SCHEMA_VERSION = 1 };

static void write_cell(struct json *json, const struct cell *cell) {
    if (cell->kind == CELL_EMPTY)
        json_null(json, cell->name);
    else if (cell->kind == CELL_TEXT)
        json_text(json, cell->name, cell->text);
    else if (cell->kind == CELL_TRUTH)
        json_bool(json, cell->name, cell->number);
    else
        json_scaled(json, cell->name, cell->number,
                    cell->kind == CELL_PERCENT ? PERCENT_DECIMALS : 0);
}

static void write_event(void *json, const struct event_rows *event) {
    struct weight total = event->rows->totals[event->place];
    json_open_object(json, NULL);
    json_text(json, "name", event->name);
    write_cell(json, &(struct cell){"unit", event->unit ? CELL_TEXT : CELL_EMPTY,
                                    .text = unit_words[event->unit]});
    json_number(json, "total", total.period);
    write_cell(json, &(struct cell){"samples", event->has_counts ? CELL_NUMBER : CELL_EMPTY,
                                    total.samples});
    json_open_array(json, "rows");
    vector_each (row, &event->rows->shown) {
        struct cells cells;
        fill_cells(&cells, event, *row);
        json_open_object(json, NULL);
        for (unsigned i = 0; i < cells.count; i++)
            write_cell(json, &cells.items[i]);
        json_close_object(json);
    }
    json_close_array(json);
    json_close_object(json);
}

static bool write_json_rows(const struct profile *profile, const struct format_job *job) {
    struct row_report report;
    struct json json;
    if (!row_report_init(&report, profile, job))
        return false;
    json_begin(&json, job->output, JSON_INDENTED);
    json_number(&json, "version", SCHEMA_VERSION);
    json_bool(&json, "damaged", profile->damaged);
    json_open_array(&json, "events");
    for_each_event(&report, write_event, &json);
    json_close_array(&json);
    json_end(&json);
    row_report_deinit(&report);
    return true;
}

const struct format json_format = {"json",
                                   ".json",
                                   "a report's rows or a comparison, for programs",
                                   .write = write_json_rows,
                                   .write_diff = write_diff_json,
                                   .write_trend = write_trend_json,
                                   .traits = FORMAT_HAS_ROWS};
