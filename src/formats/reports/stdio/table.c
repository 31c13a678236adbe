/* Columns: their titles, widths and cells. */
#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "formats/reports/stdio/text.h"

enum { PERCENT_WIDTH = 8, COUNT_WIDTH = 12 };

static bool is_key(enum field field) {
    return (int)field < KEYS;
}

static bool is_numbered(enum field field) {
    return is_key(field) && field_descriptions[field].kind == KEY_NUMBERED_NAME;
}

static bool is_percent(enum field field) {
    return field == FIELD_CHILDREN || field == FIELD_OVERHEAD;
}

void write_percent(double percent, size_t width, bool color, struct output *output) {
    const char *shade = !color          ? NULL
                        : percent >= 5  ? "\033[31m"
                        : percent > 0.5 ? "\033[32m"
                                        : NULL;
    if (shade)
        output_text(output, shade);
    double hundredths = percent * 100 + 0.5;
    /* printf is slow, but only it knows which way a near tie goes. */
    if (percent > 100 || fabs(hundredths - round(hundredths)) < 1e-6) {
        output_format(output, "%*.2f%%", width ? (int)width - 1 : 0, percent);
    } else {
        unsigned value = (unsigned)hundredths;
        size_t length = 5 + (value >= 1000) + (value >= 10000);
        output_repeat(output, ' ', width > length ? width - length : 0);
        output_decimal(output, value / 100);
        output_bytes(
            output, (char[]){'.', (char)('0' + value / 10 % 10), (char)('0' + value % 10), '%'}, 4);
    }
    if (shade)
        output_text(output, "\033[m");
}

static void write_symbol(const struct naming *naming, const struct function *function,
                         struct output *output) {
    static const char levels[OBJECT_KINDS] = {'.', '.', '.', 'k', 'k', 'g', 'u', 'H', '.'};
    static const char zero[] = "0x0000000000000000";
    output_bytes(output, (char[]){'[', levels[function->kind], ']', ' '}, 4);
    if (function->is_named)
        output_text(output, naming_text(naming, function->name));
    else
        format_digits((char *)memcpy(output_claim(output, sizeof zero - 1), zero, sizeof zero - 1) +
                          sizeof zero - 1,
                      function->start, 16);
    if (function->inlined)
        output_text(output, " (inlined)");
}

static void write_key(const struct naming *naming, enum field field, uint64_t key,
                      struct output *output) {
    int32_t number = (int32_t)(key >> 32);
    switch (field_descriptions[field].kind) {
    case KEY_NAME:
        output_text(output, naming_text(naming, (string_id)key));
        break;
    case KEY_NUMBERED_NAME:
        output_format(output, "%7d:%s", number, naming_text(naming, (string_id)key));
        break;
    case KEY_CPU:
        output_format(output, "%.3d", (int32_t)key);
        break;
    case KEY_TIME:
        output_format(output, "%" PRIu64 ".%06" PRIu64, key / 1000000000, key % 1000000000 / 1000);
        break;
    case KEY_COUNT:
        output_decimal(output, key);
        break;
    case KEY_FUNCTION:
        write_symbol(naming, &naming->functions.items[key], output);
        break;
    case KEY_LINE:
    case KEY_FILE:
        output_text(output, key ? base_name(naming_text(naming, (string_id)key)) : "??");
        if (field_descriptions[field].kind == KEY_LINE)
            output_format(output, ":%d", number);
    }
}

/* The cell's text, in `cell`'s buffer. */
static char *key_text(const struct rows *rows, const struct row *row, enum field field,
                      struct output *cell) {
    cell->used = 0;
    write_key(rows->naming, field, row_key(rows, row, field), cell);
    output_char(cell, 0);
    return cell->buffer;
}

static size_t measure(const struct report_table *table, enum field field) {
    const struct rows *rows = &table->rows;
    if (!is_key(field))
        return (is_percent(field) ? PERCENT_WIDTH : COUNT_WIDTH) * rows->event_count;
    size_t width = strlen(field_title(rows->layout, field)) + (is_numbered(field) ? 4 : 0);
    struct output cell = {0};
    const struct row *last = NULL;
    bool has_address = false; /* all are equally wide */
    vector_each (row, &rows->all) {
        if (row->level < rows->layout->level_of[field] ||
            (last && row_key(rows, last, field) == row_key(rows, row, field)))
            continue;
        if (field_descriptions[field].kind == KEY_FUNCTION) {
            bool is_named = rows->naming->functions.items[row_key(rows, row, field)].is_named;
            if (!is_named && has_address)
                continue;
            has_address |= !is_named;
        }
        size_t needed = text_width(key_text(rows, last = row, field, &cell));
        width = needed > width ? needed : width;
    }
    output_discard(&cell);
    return width;
}

void report_table_init(struct report_table *table, struct report *report,
                       const struct section *section) {
    const struct field_list *columns = &report->layout.columns;
    *table = (struct report_table){.options = report->options};
    rows_init(&table->rows, &report->tree, section->events, section->count,
              report->options->threads);
    const char *widths = report->options->widths ? report->options->widths : "";
    for (unsigned i = 0; i < columns->count; i++) {
        enum field field = columns->items[i];
        if (report_sole_value(report, field))
            continue;
        char *end;
        size_t given = strtoul(widths, &end, 10);
        widths = end + (*end == ',');
        table->columns.items[table->columns.count++] = field;
        table->is_clipped[field] = given && is_key(field);
        table->widths[field] = !given          ? measure(table, field)
                               : is_key(field) ? given
                                               : given * section->count;
    }
}

void report_table_deinit(struct report_table *table) {
    rows_deinit(&table->rows);
}

static void write_printable(const struct rows *rows, string_id id, struct output *output) {
    char *text = printable_copy(profile_text(rows->naming->profile, id));
    output_text(output, text);
    free(text);
}

void write_event_names(const struct report_table *table, struct output *output) {
    const struct rows *rows = &table->rows;
    const struct event *events = rows->naming->profile->events.items,
                       *first = &events[rows->events[0]];
    uint64_t samples = 0;
    bool is_recorded_group = first->group;
    for (size_t place = 0; place < rows->event_count; place++) {
        samples += rows->totals[place].samples;
        is_recorded_group &= events[rows->events[place]].group == first->group;
    }
    const char *unit = " KMG";
    for (; samples > 1000 && unit[1]; unit++)
        samples /= 1000;
    if (first->unit && first->flags & EVENT_NO_COUNTS)
        output_text(output, "Samples: not counted,");
    else
        output_format(output, "Samples: %" PRIu64 "%c", samples, *unit);
    output_format(output, " of event%s '", rows->event_count > 1 ? "s" : "");
    for (size_t place = 0; place < (is_recorded_group ? 1 : rows->event_count); place++) {
        output_text(output, place ? ", " : "");
        write_printable(rows,
                        is_recorded_group && rows->event_count > 1
                            ? first->group
                            : events[rows->events[place]].name,
                        output);
    }
    output_char(output, '\'');
    if (events[rows->events[rows->main_event]].lender) {
        output_text(output, ", show reference callgraph from '");
        write_printable(rows, events[rows->events[rows->main_event]].lender, output);
        output_char(output, '\'');
    }
}

void write_event_counts(const struct report_table *table, struct output *output) {
    output_text(output, "Event count (approx.): ");
    for (size_t place = 0; place < table->rows.event_count; place++)
        output_format(output, "%s%" PRIu64, place ? ", " : "", table->rows.totals[place].period);
}

void write_event_units(const struct report_table *table, const char *before,
                       struct output *output) {
    const struct rows *rows = &table->rows;
    const struct profile *profile = rows->naming->profile;
    bool is_named = false;
    for (size_t place = 0; place < rows->event_count; place++)
        is_named |= profile->events.items[rows->events[place]].unit != UNIT_NONE;
    for (size_t place = 0; is_named && place < rows->event_count; place++) {
        enum unit unit = unit_of(&profile->events.items[rows->events[place]]);
        output_format(output, "%s%s", place ? ", " : before, unit ? unit_words[unit] : "none");
    }
}

static const char *separator_of(const struct report_table *table) {
    return table->options->separator ? table->options->separator : "  ";
}

static size_t hierarchy_indent(const struct report_table *table) {
    return (table->rows.layout->levels - 1) * LEVEL_INDENT;
}

/* "Command+Shared Object / Symbol". */
static void write_level_titles(const struct report_table *table, bool as_dots,
                               struct output *output) {
    const struct layout *layout = table->rows.layout;
    const char *before = "";
    for (unsigned level = 1; level <= layout->levels; level++, before = *before ? " / " : "") {
        for (unsigned i = 0; i < table->columns.count; i++) {
            enum field field = table->columns.items[i];
            if (!is_key(field) || layout->level_of[field] != level)
                continue;
            if (as_dots)
                output_repeat(output, '.', strlen(before) + strlen(field_title(layout, field)));
            else
                output_format(output, "%s%s", before, field_title(layout, field));
            before = "+";
        }
    }
}

void write_titles(const struct report_table *table, bool as_dots, struct output *output) {
    bool is_hierarchy = table->options->view.hierarchy;
    const char *before = "";
    output_repeat(output, as_dots ? '.' : ' ', hierarchy_indent(table));
    for (unsigned i = 0; i < table->columns.count; i++) {
        enum field field = table->columns.items[i];
        int width = (int)table->widths[field];
        if (is_hierarchy && is_key(field))
            continue;
        output_text(output, before);
        bool is_left_aligned = is_key(field) && !is_numbered(field);
        if (as_dots)
            output_repeat(output, '.', (size_t)width);
        else
            output_format(output, "%*.*s", is_left_aligned ? -width : width, width,
                          field_title(table->rows.layout, field));
        before = as_dots && is_hierarchy ? ".." : separator_of(table);
    }
    if (is_hierarchy) {
        output_text(output, separator_of(table));
        write_level_titles(table, as_dots, output);
    }
}

static void write_figures(const struct report_table *table, uint32_t row, enum field field,
                          struct output *output) {
    const struct rows *rows = &table->rows;
    size_t width = table->widths[field] / rows->event_count;
    for (size_t place = 0; place < rows->event_count; place++) {
        uint64_t value = row_figure(&row_weights(rows, row)[place], field);
        output_char(output, ' ');
        if (is_percent(field))
            write_percent(percent_of(value, rows->totals[place].period), width - 1,
                          table->options->color, output);
        else
            output_format(output, "%*" PRIu64, (int)width - 1, value);
    }
}

/* Returns the spaces that would fill the column. */
static size_t write_key_cell(const struct report_table *table, const struct row *row,
                             enum field field, bool is_last, struct output *output) {
    const char *separator = table->options->separator;
    if (is_last && !separator && !table->is_clipped[field]) {
        write_key(table->rows.naming, field, row_key(&table->rows, row, field), output);
        return 0;
    }
    struct output cell = {0};
    bool is_name =
        field_descriptions[field].kind == KEY_NAME && !separator && !table->is_clipped[field];
    char *edited = is_name ? NULL : key_text(&table->rows, row, field, &cell);
    if (edited && table->is_clipped[field])
        edited[text_prefix(edited, table->widths[field])] = 0;
    for (char *found = edited; separator && (found = strstr(found, separator)); found++)
        *found = '.';
    const char *text =
        is_name ? naming_text(table->rows.naming, (string_id)row_key(&table->rows, row, field))
                : edited;
    size_t padding = table->widths[field] - text_width(text);
    output_text(output, text);
    output_discard(&cell);
    return padding;
}

void write_row(const struct report_table *table, uint32_t place, struct output *output) {
    const struct row *row = &table->rows.all.items[place];
    bool is_hierarchy = table->options->view.hierarchy;
    size_t padding = 0;
    const char *before = "";
    output_repeat(output, ' ', (row->level - 1) * LEVEL_INDENT);
    /* In a hierarchy the figures come first, then the keys of the row's own level. */
    for (int pass = 0; pass <= is_hierarchy; pass++, padding = hierarchy_indent(table)) {
        for (unsigned i = 0; i < table->columns.count; i++) {
            enum field field = table->columns.items[i];
            if ((is_hierarchy && is_key(field) != pass) ||
                (is_key(field) && table->rows.layout->level_of[field] != row->level))
                continue;
            output_repeat(output, ' ', padding);
            output_text(output, before);
            padding = is_key(field)
                          ? write_key_cell(table, row, field, i + 1 == table->columns.count, output)
                          : 0;
            if (!is_key(field))
                write_figures(table, place, field, output);
            before = separator_of(table);
        }
    }
}
