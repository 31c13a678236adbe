#include "formats/reports/rows/cells.h"

#include <math.h>

bool row_report_init(struct row_report *report, const struct profile *profile,
                     const struct format_job *job) {
    struct format_job without_graphs = *job;
    report->options = *job->options;
    report->options.view.graph.mode = GRAPH_NONE;
    report->options.view.graph.by_address = false;
    without_graphs.options = &report->options;
    return report_init(&report->report, profile, &without_graphs);
}

void row_report_deinit(struct row_report *report) {
    report_deinit(&report->report);
}

void for_each_event(struct row_report *report,
                    void (*take)(void *context, const struct event_rows *event), void *context) {
    const struct profile *profile = report->report.naming.profile;
    vector_each (section, &report->report.sections.all) {
        struct rows rows;
        rows_init(&rows, &report->report.tree, section->events, section->count,
                  report->options.threads);
        for (size_t place = 0; place < section->count; place++) {
            const struct event *event = &profile->events.items[section->events[place]];
            char *name = printable_copy(profile_text(profile, event->name));
            take(context,
                 &(struct event_rows){&rows, place, name,
                                      unit_of(&profile->events.items[section->events[place]]),
                                      !(event->flags & EVENT_NO_COUNTS)});
            free(name);
        }
        rows_deinit(&rows);
    }
}

/* The fields that are not one cell of their own name. */
static const char *const cell_names[FIELDS][2] = {
    [FIELD_PID] = {"tid", "thread"},
    [FIELD_TGID] = {"pid", "process"},
    [FIELD_TIME] = {"time_ns"},
    [FIELD_SYM] = {"sym", "inlined"},
    [FIELD_INNERMOST] = {"innermost", "innermost_inlined"},
    [FIELD_SRCLINE] = {"file", "line"},
    [FIELD_CHILDREN] = {"children", "children_percent"},
    [FIELD_OVERHEAD] = {"self", "self_percent"},
    [FIELD_SAMPLES] = {"samples"}};

static struct cell *add_cells(struct cells *cells, const struct layout *layout, enum field field) {
    struct cell *first = &cells->items[cells->count];
    const char *const *names = cell_names[field];
    cells->items[cells->count++] = (struct cell){names[0] ? names[0] : field_name(layout, field)};
    if (names[1])
        cells->items[cells->count++] = (struct cell){names[1]};
    return first;
}

static void start_cells(struct cells *cells, const struct view_options *options, uint32_t level) {
    cells->items[0] = (struct cell){"level", CELL_NUMBER, level};
    cells->count = options->hierarchy;
}

void name_cells(struct cells *cells, const struct row_report *report) {
    const struct field_list *columns = &report->report.layout.columns;
    start_cells(cells, &report->options.view, 0);
    for (unsigned i = 0; i < columns->count; i++)
        add_cells(cells, &report->report.layout, columns->items[i]);
}

static void set_text(struct cell *cell, const struct naming *naming, string_id text) {
    *cell = (struct cell){cell->name, text ? CELL_TEXT : CELL_EMPTY, 0, naming_text(naming, text)};
}

static void set_number(struct cell *cell, uint64_t number, bool is_known) {
    *cell = (struct cell){cell->name, is_known ? CELL_NUMBER : CELL_EMPTY, number};
}

static void set_key(struct cell *cell, const struct naming *naming, enum field field,
                    uint64_t key) {
    uint32_t lower = (uint32_t)key, upper = (uint32_t)(key >> 32);
    switch (field_descriptions[field].kind) {
    case KEY_NAME:
    case KEY_FILE:
        set_text(cell, naming, lower);
        break;
    case KEY_NUMBERED_NAME:
        set_number(cell, upper, (int32_t)upper != NO_ID);
        set_text(cell + 1, naming, lower);
        break;
    case KEY_CPU:
        set_number(cell, lower, (int32_t)lower != NO_ID);
        break;
    case KEY_TIME:
    case KEY_COUNT:
        set_number(cell, key, true);
        break;
    case KEY_FUNCTION:
        set_text(cell, naming, naming->functions.items[key].name);
        if (cell_names[field][1])
            cell[1] = (struct cell){cell[1].name, CELL_TRUTH, naming->functions.items[key].inlined};
        break;
    case KEY_LINE:
        set_text(cell, naming, lower);
        set_number(cell + 1, upper, upper);
    }
}

static void set_figure(struct cell *cell, const struct event_rows *event, enum field field,
                       uint32_t row) {
    uint64_t figure = row_figure(&row_weights(event->rows, row)[event->place], field);
    set_number(cell, figure, field != FIELD_SAMPLES || event->has_counts);
    if (field != FIELD_CHILDREN && field != FIELD_OVERHEAD)
        return;
    double percent = percent_of(figure, event->rows->totals[event->place].period);
    cell[1] = (struct cell){cell[1].name, CELL_PERCENT,
                            (uint64_t)round(percent * pow(10, PERCENT_DECIMALS))};
}

void fill_cells(struct cells *cells, const struct event_rows *event, uint32_t place) {
    const struct rows *rows = event->rows;
    const struct row *row = &rows->all.items[place];
    start_cells(cells, rows->options, row->level);
    for (unsigned i = 0; i < rows->layout->columns.count; i++) {
        enum field field = rows->layout->columns.items[i];
        struct cell *cell = add_cells(cells, rows->layout, field);
        if ((int)field >= KEYS)
            set_figure(cell, event, field, place);
        else if (rows->layout->level_of[field] <= row->level)
            set_key(cell, rows->naming, field, row_key(rows, row, field));
    }
}
