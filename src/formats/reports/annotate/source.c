/* A function's source lines, with what is inlined at each. */
#include "formats/reports/annotate/annotate.h"
#include "formats/reports/stdio/text.h"

enum { CONTEXT = 2, HOTTEST_LINES = 3, SHARE_WIDTH = 8, WIDEST_TEXT = 160 };
/* A line is hot from this part of its function on. */
enum { HOT_PARTS = 200 };

typedef VECTOR(uint32_t) line_list;

void write_brief(const char *name, struct output *output) {
    char *brief = brief_name(name);
    output_text(output, brief);
    free(brief);
}

void write_function_name(const struct annotate_job *job, function_id function) {
    write_brief(naming_text(job->naming, job->naming->functions.items[function].name), job->output);
}

void write_tally(const struct annotate_job *job, const struct tally *tally) {
    uint64_t periods[] = {tally ? tally->own.period : 0, tally ? tally->total.period : 0};
    for (size_t i = 0; i < COUNT_OF(periods); i++)
        if (periods[i])
            write_percent(percent_of(periods[i], job->whole), SHARE_WIDTH, job->options->color,
                          job->output);
        else
            output_repeat(job->output, ' ', SHARE_WIDTH);
}

void write_source_text(const char *text, bool keeps_indent, struct output *output) {
    text = text ? text : "";
    char *printable =
        printable_line(keeps_indent ? text : text + strspn(text, " \t"), 4 * WIDEST_TEXT + 1);
    size_t shown = text_prefix(printable, WIDEST_TEXT);
    output_format(output, "%.*s%s", (int)shown, printable, printable[shown] ? "\u2026" : "");
    free(printable);
}

void write_doubt(const struct annotate_job *job, const struct source_file *file) {
    if (!file->name || (file->lines.count && !file->doubt))
        return;
    char *path = printable_copy(file->path ? file->path : file->name);
    if (file->doubt)
        output_format(job->output, "! %s may have changed: %s.\n", path, file->doubt);
    else
        output_format(job->output, "! %s is not here; give --source-dir or --source-map.\n", path);
    free(path);
}

static const struct source_file *file_of(const struct annotate_job *job,
                                         const struct annotated_line *line) {
    return listing_source(job->listing, profile_text(job->naming->profile, line->file),
                          line->witness);
}

/* "mix.h:12" */
static void write_position(const struct annotate_job *job, const struct annotated_line *line) {
    char *name = printable_copy(
        line->file ? base_name(profile_text(job->naming->profile, line->file)) : "??");
    output_format(job->output, "%s:%u", name, line->line);
    free(name);
}

static void write_text_after(const struct annotate_job *job, const struct annotated_line *line) {
    const char *text = source_line(file_of(job, line), line->line);
    output_text(job->output, text ? "  " : "");
    write_source_text(text, false, job->output);
}

static int compare_by_place(const void *a, const void *b, void *annotation) {
    return compare_annotated_lines(annotation, *(const uint32_t *)a, *(const uint32_t *)b);
}

/* A function that only calls has its hottest calls instead. */
static uint64_t heat_of(const struct annotation *annotation, uint32_t id) {
    const struct annotated_line *line = &annotation->lines.items[id];
    const struct tally *all = &annotation->lines.items->tally;
    return all->own.period >= all->total.period / HOT_PARTS && all->own.period ? line->self
           : line->parent                                                      ? 0
                          : line->tally.total.period;
}

/* One line of a file, wherever it is inlined. */
struct hot_line {
    string_id file;
    uint32_t line;
    uint64_t heat;
    uint32_t hottest; /* of its places in the annotation */
};

static int compare_by_heat(const void *left, const void *right, void *annotation) {
    const struct hot_line *a = left, *b = right;
    int order = COMPARE(b->heat, a->heat);
    return order ? order : compare_annotated_lines(annotation, a->hottest, b->hottest);
}

void write_hottest_lines(const struct annotate_job *job, const struct annotation *annotation) {
    const struct annotated_line *lines = annotation->lines.items;
    TABLE(struct hot_line) order = {0};
    for (uint32_t id = 1; id < annotation->lines.count; id++) {
        struct hot_line own = {lines[id].file, lines[id].line, 0, id};
        struct hot_line *hot = table_get(&order, &own, offsetof(struct hot_line, heat));
        struct hot_line best = {.heat = heat_of(annotation, hot->hottest), .hottest = hot->hottest};
        hot->heat += own.heat = heat_of(annotation, id);
        hot->hottest = compare_by_heat(&own, &best, (void *)annotation) < 0 ? id : hot->hottest;
    }
    vector_sort(&order, compare_by_heat, annotation);
    for (size_t i = 0; i < order.count && i < HOTTEST_LINES && order.items[i].heat; i++) {
        const struct annotated_line *line = &lines[order.items[i].hottest], *outermost = line;
        write_percent(percent_of(order.items[i].heat, job->whole), SHARE_WIDTH, job->options->color,
                      job->output);
        output_text(job->output, "  ");
        write_position(job, line);
        write_text_after(job, line);
        while (outermost->parent)
            outermost = &lines[outermost->parent];
        if (outermost->file != line->file || outermost->line != line->line) {
            output_text(job->output, "  (inlined at ");
            write_position(job, outermost);
            output_char(job->output, ')');
        }
        output_char(job->output, '\n');
    }
    table_deinit(&order);
}

/* In the order of the source. */
static line_list hot_lines_under(const struct annotate_job *job,
                                 const struct annotation *annotation, uint32_t parent) {
    const struct annotated_line *lines = annotation->lines.items;
    double limit = job->options->view.percent_limit;
    line_list hot = {0};
    for (uint32_t id = parent + 1; id < annotation->lines.count; id++) {
        uint64_t total = lines[id].tally.total.period;
        if (lines[id].parent == parent && total &&
            (limit ? percent_of(total, job->whole) >= limit
                   : total >= lines->tally.total.period / HOT_PARTS))
            vector_push(&hot, id);
    }
    vector_sort(&hot, compare_by_place, annotation);
    return hot;
}

static void write_inlined(const struct annotate_job *job, const struct annotation *annotation,
                          uint32_t parent, size_t indent) {
    line_list hot = hot_lines_under(job, annotation, parent);
    vector_each (id, &hot) {
        const struct annotated_line *line = &annotation->lines.items[*id];
        write_tally(job, &line->tally);
        output_format(job->output, "%*s\u21b3 ", (int)indent, "");
        write_function_name(job, line->function);
        output_char(job->output, ' ');
        write_position(job, line);
        write_text_after(job, line);
        output_char(job->output, '\n');
        write_inlined(job, annotation, *id, indent + 2);
    }
    vector_deinit(&hot);
}

/* Returns the column at which its text starts. */
static size_t write_line(const struct annotate_job *job, const struct annotated_line *near,
                         uint32_t number, const struct tally *tally) {
    const char *text = source_line(file_of(job, near), number);
    if (!text && !tally)
        return 0;
    write_tally(job, tally);
    output_format(job->output, "%7u%s", number, text && *text ? "  " : "");
    write_source_text(number ? text : "  (code that the compiler gave no line)", true, job->output);
    output_char(job->output, '\n');
    size_t indent = 0;
    for (; text && (*text == ' ' || *text == '\t') && indent < WIDEST_TEXT; text++)
        indent += *text == ' ' ? 1 : TAB_WIDTH - indent % TAB_WIDTH;
    return strlen("1234567  ") + indent;
}

static void write_file_heading(const struct annotate_job *job, const struct annotated_line *line) {
    char *name = printable_copy(line->file ? profile_text(job->naming->profile, line->file) : "??");
    output_format(job->output, "\n     Own   Total   Line  %s\n", name);
    write_doubt(job, file_of(job, line));
    free(name);
}

/* Inlined code may come from files that have changed too. */
static void write_other_doubts(const struct annotate_job *job, const struct annotation *annotation,
                               const line_list *own) {
    TABLE(string_id) said = {0};
    line_list all = {0};
    vector_each (id, own)
        table_intern(&said, &annotation->lines.items[*id].file, sizeof(string_id));
    for (uint32_t id = 1; id < annotation->lines.count; id++)
        if (annotation->lines.items[id].tally.total.period >=
            annotation->lines.items->tally.total.period / HOT_PARTS)
            vector_push(&all, id);
    vector_sort(&all, compare_by_place, annotation);
    vector_each (id, &all) {
        const struct annotated_line *line = &annotation->lines.items[*id];
        size_t known = said.count;
        if (table_intern(&said, &line->file, sizeof line->file) == known &&
            file_of(job, line)->doubt)
            write_doubt(job, file_of(job, line));
    }
    table_deinit(&said);
    vector_deinit(&all);
}

void write_source(const struct annotate_job *job, const struct annotation *annotation) {
    const struct annotated_line *lines = annotation->lines.items, *last = NULL;
    line_list hot = hot_lines_under(job, annotation, 0);
    uint64_t next = 0; /* the first line of the file that has not been written */
    for (size_t i = 0; i < hot.count; last = &lines[hot.items[i++]]) {
        const struct annotated_line *line = &lines[hot.items[i]],
                                    *following =
                                        i + 1 < hot.count ? &lines[hot.items[i + 1]] : NULL;
        uint64_t first = line->line > CONTEXT ? line->line - CONTEXT : line->line > 0,
                 end = (uint64_t)line->line + (line->line ? CONTEXT : 0) + 1;
        if (!last || last->file != line->file) {
            write_file_heading(job, line);
            next = first;
        }
        if (first > next + 1 && file_of(job, line)->lines.count) {
            output_format(job->output, "%*s\u22ee\n", 2 * SHARE_WIDTH + 6, "");
            next = first;
        }
        next = first > next + 1 ? first : next;
        end = following && following->file == line->file && following->line < end ? following->line
                                                                                  : end;
        for (; next < end; next++) {
            struct annotated_line key = {0, 0, line->file, (uint32_t)next};
            uint32_t id =
                table_find(&annotation->lines, &key, offsetof(struct annotated_line, witness));
            size_t indent = write_line(
                job, line, key.line,
                id != NOT_FOUND && lines[id].tally.total.period ? &lines[id].tally : NULL);
            if (id == hot.items[i])
                write_inlined(job, annotation, id, indent + 2);
        }
    }
    write_other_doubts(job, annotation, &hot);
    vector_deinit(&hot);
}
