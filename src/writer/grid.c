#include "writer/grid.h"

#include <math.h>
#include <stdio.h>

#include "base/text.h"

enum { GAP = 2, REMARK_INDENT = 8, WIDEST_PADDING = 60 };

void grid_add_columns(struct grid *grid, const struct grid_column *columns) {
    for (; columns->title; columns++)
        vector_push(&grid->columns, *columns);
}

void grid_add_row(struct grid *grid, enum grid_row_kind kind) {
    vector_push(&grid->rows, (struct grid_row){kind, grid->cells.count, 0});
}

static void add_cell(struct grid *grid, const char *text, size_t length) {
    vector_push(&grid->cells, arena_text(&grid->arena, text, length));
    vector_last(&grid->rows).count++;
}

void grid_add(struct grid *grid, const char *format, ...) {
    char usual[128];
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(usual, sizeof usual, format, arguments);
    va_end(arguments);
    if (length < sizeof usual && printable_span(usual, length) == length) {
        add_cell(grid, usual, length);
        return;
    }
    va_start(arguments, format);
    char *text = format_text_from(format, arguments);
    va_end(arguments);
    char *printable = printable_copy(text);
    add_cell(grid, printable, strlen(printable));
    free(printable);
    free(text);
}

void grid_add_remark(struct grid *grid, struct output *text) {
    while (text->used && text->buffer[text->used - 1] == '\n')
        text->used--;
    if (!text->used)
        return;
    grid_add_row(grid, GRID_REMARK);
    add_cell(grid, text->buffer, text->used);
    text->used = 0;
}

void grid_deinit(struct grid *grid) {
    vector_deinit(&grid->columns);
    vector_deinit(&grid->rows);
    vector_deinit(&grid->cells);
    arena_deinit(&grid->arena);
}

struct pen {
    struct output *output;
    size_t owed; /* spaces are written only once text follows them */
};

static void write_cell(struct pen *pen, const char *text, size_t width, bool is_text) {
    size_t length = text_width(text), padding = width > length ? width - length : 0;
    pen->owed += is_text ? 0 : padding;
    if (*text) {
        output_repeat(pen->output, ' ', pen->owed);
        output_text(pen->output, text);
        pen->owed = 0;
    }
    pen->owed += GAP + (is_text ? padding : 0);
}

/* The column after the group that starts at `first`, and the width of that group. */
static size_t group_end(const struct grid *grid, const size_t *widths, size_t first,
                        size_t *width) {
    const struct grid_column *columns = grid->columns.items;
    size_t end = first + 1;
    *width = widths[first];
    for (; end < grid->columns.count && columns[first].group && columns[end].group &&
           !strcmp(columns[first].group, columns[end].group);
         end++)
        *width += GAP + widths[end];
    return end;
}

/* One long name does not push every row's later cells to the right. */
static size_t *measure(const struct grid *grid) {
    size_t *widths = allocate(grid->columns.count, sizeof *widths);
    for (size_t i = 0; i < grid->columns.count; i++) {
        widths[i] = strlen(grid->columns.items[i].title);
        vector_each (row, &grid->rows) {
            size_t width = row->kind == GRID_REMARK ? 0 : text_width(grid_cell(grid, row, i));
            widths[i] = width > widths[i] && width <= WIDEST_PADDING ? width : widths[i];
        }
    }
    for (size_t first = 0, end, width; first < grid->columns.count; first = end) {
        const char *group = grid->columns.items[first].group;
        end = group_end(grid, widths, first, &width);
        widths[first] += group && strlen(group) > width ? strlen(group) - width : 0;
    }
    return widths;
}

static void write_group_titles(const struct grid *grid, const size_t *widths,
                               struct output *output) {
    size_t written = 0, start = 0;
    for (size_t first = 0, end, width; first < grid->columns.count;
         first = end, start += width + GAP) {
        const char *group = grid->columns.items[first].group;
        end = group_end(grid, widths, first, &width);
        if (!group)
            continue;
        size_t spare = width - strlen(group),
               dashes = spare >= 4 && end > first + 1 ? spare - 2 : 0;
        output_repeat(output, ' ', start - written + (dashes ? 0 : spare));
        output_repeat(output, '-', dashes / 2);
        output_format(output, dashes ? " %s " : "%s", group);
        output_repeat(output, '-', dashes - dashes / 2);
        written = start + width;
    }
    output_text(output, written ? "\n" : "");
}

static void write_rule(char mark, size_t width, struct output *output) {
    output_repeat(output, mark, width);
    output_char(output, '\n');
}

static void write_remark(const char *text, struct output *output) {
    for (size_t length; *text; text += length + (text[length] != 0)) {
        length = strcspn(text, "\n");
        output_repeat(output, ' ', REMARK_INDENT);
        output_bytes(output, text, length);
        output_char(output, '\n');
    }
}

static void write_list(const struct grid *grid, struct output *output) {
    vector_each (row, &grid->rows) {
        if (row->kind == GRID_REMARK)
            output_format(output, "%s\n", grid_cell(grid, row, 0));
        else
            output_format(output, "  %-34s: %10s\n", grid_cell(grid, row, 0),
                          grid_cell(grid, row, 1));
    }
}

void write_grid(const struct grid *grid, struct output *output) {
    if (!grid->columns.count) {
        write_list(grid, output);
        return;
    }
    size_t *widths = measure(grid), whole = 0;
    struct pen pen = {output, 0};
    write_group_titles(grid, widths, output);
    for (size_t i = 0; i < grid->columns.count; i++) {
        write_cell(&pen, grid->columns.items[i].title, widths[i], grid->columns.items[i].is_text);
        whole += widths[i] + (i ? GAP : 0);
    }
    output_char(output, '\n');
    vector_each (row, &grid->rows) {
        if (row->kind == GRID_HEADING || row == grid->rows.items)
            write_rule('-', whole, output);
        if (row->kind == GRID_REMARK) {
            write_remark(grid_cell(grid, row, 0), output);
            continue;
        }
        pen.owed = 0;
        for (size_t i = 0; i < row->count; i++)
            write_cell(&pen, grid_cell(grid, row, i), widths[i], grid->columns.items[i].is_text);
        output_char(output, '\n');
    }
    free(widths);
}

int decimals_for(double number) {
    return fabs(number) >= 99.95 || fabs(number) < 0.005 ? 0 : fabs(number) >= 9.995 ? 1 : 2;
}
