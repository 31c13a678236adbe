#include "tui/outline.h"

enum { MARKER_WIDTH = 2 };

/* A branch of an opened graph. Its first frame hides the others, and its last the forks. */
struct twig {
    struct branch branch; /* the names are in outline_row.names */
    bool shows_frames, shows_forks, has_forks;
};

struct outline_row {
    VECTOR(struct twig) twigs; /* depth first */
    name_id_list naming;
    bool is_built, is_open, is_hidden;
    bool is_reached; /* the rows above it are all open */
};

static void build_twigs(struct outline *outline, uint32_t place) {
    struct outline_row *row = &outline->rows[place];
    const struct graph *graph = &outline->graph;
    graph_build(&outline->graph, &outline->table.rows, place);
    row->is_built = true;
    if (!graph->inner.count)
        vector_append(&row->naming, graph->naming.items, graph->naming.count);
    vector_each (branch, &graph->branches) {
        struct twig twig = {*branch};
        if (graph->inner.count) {
            twig.branch = (struct branch){.total = branch->self,
                                          .base = branch->base,
                                          .depth = 1,
                                          .first_name = (uint32_t)row->naming.count};
            graph_stack(graph, branch, &row->naming);
            twig.branch.label_count = (uint32_t)row->naming.count - twig.branch.first_name;
        } else if (branch->parent != NOT_FOUND) {
            row->twigs.items[branch->parent].has_forks = true;
        }
        vector_push(&row->twigs, twig);
    }
}

static bool hides_frames(const struct twig *twig) {
    return twig->branch.depth && twig->branch.label_count > 1;
}

static void list_twigs(struct outline *outline, uint32_t place) {
    const struct outline_row *row = &outline->rows[place];
    uint32_t deepest = UINT32_MAX;
    for (uint32_t i = 0; i < row->twigs.count; i++) {
        const struct twig *twig = &row->twigs.items[i];
        if (twig->branch.depth > deepest)
            continue;
        bool is_whole = twig->shows_frames || !hides_frames(twig);
        for (uint32_t frame = 0; !frame || (is_whole && frame < twig->branch.label_count); frame++)
            vector_push(&outline->lines, (struct outline_line){place, i, frame});
        deepest = is_whole && twig->shows_forks ? UINT32_MAX : twig->branch.depth;
    }
}

static void list_lines(struct outline *outline) {
    const struct rows *rows = &outline->table.rows;
    outline->lines.count = 0;
    vector_each (place, &rows->shown) {
        struct outline_row *row = &outline->rows[*place];
        uint32_t parent = rows->all.items[*place].parent;
        row->is_reached = !row->is_hidden &&
                          (parent == NOT_FOUND ||
                           (outline->rows[parent].is_reached && outline->rows[parent].is_open));
        if (!row->is_reached)
            continue;
        vector_push(&outline->lines, (struct outline_line){*place, NOT_FOUND, 0});
        if (row->is_open && !row->is_built)
            build_twigs(outline, *place);
        if (row->is_open)
            list_twigs(outline, *place);
    }
}

struct outline *outline_create(struct report *report, const struct section *section) {
    struct outline *outline = allocate(1, sizeof *outline);
    report_table_init(&outline->table, report, section);
    outline->rows = allocate(outline->table.rows.all.count, sizeof *outline->rows);
    list_lines(outline);
    return outline;
}

void outline_destroy(struct outline *outline) {
    if (!outline)
        return;
    for (size_t place = 0; place < outline->table.rows.all.count; place++) {
        vector_deinit(&outline->rows[place].twigs);
        vector_deinit(&outline->rows[place].naming);
    }
    free(outline->rows);
    vector_deinit(&outline->lines);
    graph_deinit(&outline->graph);
    report_table_deinit(&outline->table);
    free(outline);
}

/* What a line opens and closes, or NULL. */
static bool *switch_of(const struct outline *outline, struct outline_line line) {
    const struct rows *rows = &outline->table.rows;
    struct outline_row *row = &outline->rows[line.row];
    if (line.twig == NOT_FOUND) {
        bool has_graph = row->is_built ? row->twigs.count > 0 : row_has_graph(rows, line.row);
        return has_graph || rows->all.items[line.row].shown_children ? &row->is_open : NULL;
    }
    struct twig *twig = &row->twigs.items[line.twig];
    if (!line.frame && hides_frames(twig))
        return &twig->shows_frames;
    return twig->has_forks && line.frame + 1 == twig->branch.label_count ? &twig->shows_forks
                                                                         : NULL;
}

void outline_toggle(struct outline *outline, size_t line) {
    bool *is_open =
        line < outline->lines.count ? switch_of(outline, outline->lines.items[line]) : NULL;
    if (is_open)
        *is_open = !*is_open;
    list_lines(outline);
}

void outline_open_all(struct outline *outline, bool open) {
    vector_each (place, &outline->table.rows.shown) {
        struct outline_row *row = &outline->rows[*place];
        if (open && row->is_hidden)
            continue;
        if (open && !row->is_built)
            build_twigs(outline, *place);
        row->is_open = open;
        vector_each (twig, &row->twigs)
            twig->shows_frames = twig->shows_forks = open;
    }
    list_lines(outline);
}

void outline_search(struct outline *outline, const char *text) {
    const struct rows *rows = &outline->table.rows;
    struct output line = {0};
    vector_each (place, &rows->shown) {
        uint32_t parent = rows->all.items[*place].parent;
        line.used = 0;
        write_row(&outline->table, *place, &line);
        outline->rows[*place].is_hidden = !memmem(line.buffer, line.used, text, strlen(text)) &&
                                          (parent == NOT_FOUND || outline->rows[parent].is_hidden);
    }
    output_discard(&line);
    vector_each (place, &rows->shown) {
        uint32_t above =
            outline->rows[*place].is_hidden ? NOT_FOUND : rows->all.items[*place].parent;
        for (; above != NOT_FOUND && outline->rows[above].is_hidden;
             above = rows->all.items[above].parent)
            outline->rows[above].is_open = true;
    }
    for (size_t i = rows->shown.count; i--;) {
        uint32_t place = rows->shown.items[i], parent = rows->all.items[place].parent;
        if (parent != NOT_FOUND)
            outline->rows[parent].is_hidden &= outline->rows[place].is_hidden;
    }
    list_lines(outline);
}

/* Returns the column of its marker. */
static size_t write_twig_line(const struct outline *outline, struct outline_line line,
                              size_t margin, struct output *output) {
    const struct rows *rows = &outline->table.rows;
    const struct outline_row *row = &outline->rows[line.row];
    const struct branch *branch = &row->twigs.items[line.twig].branch;
    size_t column =
        margin + (size_t)LEVEL_INDENT * (branch->depth + !row->twigs.items->branch.depth);
    output_repeat(output, ' ', column + MARKER_WIDTH);
    if (!line.frame && branch->depth) {
        write_branch_value(&rows->options->graph, branch->total, branch->base, false, output);
        output_char(output, ' ');
    }
    if (branch->label_count)
        write_frame(rows, row->naming.items[branch->first_name + line.frame], output);
    else
        output_text(output, "[...]");
    return column;
}

void write_outline_line(const struct outline *outline, size_t place, struct output *output) {
    struct outline_line line = outline->lines.items[place];
    size_t start = output->used,
           column = (outline->table.rows.all.items[line.row].level - 1) * LEVEL_INDENT;
    if (line.twig == NOT_FOUND) {
        output_repeat(output, ' ', MARKER_WIDTH);
        write_row(&outline->table, line.row, output);
    } else {
        column = write_twig_line(outline, line, column, output);
    }
    const bool *is_open = switch_of(outline, line);
    if (is_open)
        output->buffer[start + column] = *is_open ? '-' : '+';
}

function_id outline_function(const struct outline *outline, size_t place) {
    static const enum field keys[] = {FIELD_INNERMOST, FIELD_SYM, FIELD_SYM_FROM, FIELD_SYM_TO};
    const struct rows *rows = &outline->table.rows;
    if (place >= outline->lines.count)
        return NOT_FOUND;
    struct outline_line line = outline->lines.items[place];
    const struct outline_row *opened = &outline->rows[line.row];
    const struct branch *branch =
        line.twig == NOT_FOUND ? NULL : &opened->twigs.items[line.twig].branch;
    if (branch && branch->label_count)
        return rows->naming->all.items[opened->naming.items[branch->first_name + line.frame]]
            .function;
    const struct row *row = &rows->all.items[line.row];
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys_down_to(rows->layout, row->level) >> keys[i] & 1)
            return (function_id)row_key(rows, row, keys[i]);
    return NOT_FOUND;
}
