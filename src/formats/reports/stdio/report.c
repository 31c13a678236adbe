/* `--format stdio`: the header, then a section for each event or group. */
#include <inttypes.h>

#include "aggregate/time_spent.h"
#include "base/text.h"
#include "formats/reports/stdio/text.h"
#include "formats/reports/trend/wording.h"
#include "writer/parallel_text.h"

static void write_remark(const char *name, const char *between, const char *value,
                         struct output *output) {
    char *line = format_text("# %s%s%s", name, between, value), *printable = printable_copy(line);
    output_format(output, "%s\n", printable);
    free(printable);
    free(line);
}

static void write_header(const struct profile *profile, struct output *output) {
    struct fact *facts = profile_facts_in_order(profile);
    event_id *events = profile_events_in_order(profile);
    output_text(output, "# ========\n");
    for (size_t i = 0; i < profile->facts.count; i++)
        write_remark(profile_text(profile, facts[i].name), " : ",
                     profile_text(profile, facts[i].value), output);
    for (size_t i = 0; i < profile->events.count; i++)
        write_remark("event",
                     " : name = ", profile_text(profile, profile->events.items[events[i]].name),
                     output);
    output_text(output, "# ========\n#\n");
    free(events);
    free(facts);
}

/* A section's rows, in parts that are about equally much work. */
struct row_parts {
    const struct report_table *table;
    struct graph *graphs; /* by worker */
    VECTOR(size_t) ends;
};

/* Rows are shown in another order than they lie in, and each leads on to a function and a name. */
static void prefetch_rows_after(const struct rows *rows, size_t shown) {
    enum { STEP = 4 };
    if (shown + 3 * STEP >= rows->shown.count)
        return;
    const uint32_t *next = &rows->shown.items[shown];
    prefetch(&rows->all.items[next[3 * STEP]]);
    prefetch(&rows->all.items[next[3 * STEP]].level);
    prefetch(row_weights(rows, next[3 * STEP]));
    prefetch(
        &rows->naming->functions.items[row_key(rows, &rows->all.items[next[STEP]], FIELD_SYM)]);
}

static void write_part(void *context, size_t part, unsigned worker, struct output *output) {
    const struct row_parts *parts = context;
    const struct report_table *table = parts->table;
    const struct rows *rows = &table->rows;
    for (size_t i = part ? parts->ends.items[part - 1] : 0; i < parts->ends.items[part]; i++) {
        uint32_t place = rows->shown.items[i];
        const struct row *row = &rows->all.items[place];
        prefetch_rows_after(rows, i);
        output_text(output, table->options->separator ? "" : "  ");
        write_row(table, place, output);
        output_char(output, '\n');
        if (row->level < rows->layout->levels && !row->shown_children)
            output_format(output, "%*sno entry >= %.2f%%\n",
                          (int)(LEVEL_INDENT * (row->level + rows->layout->levels) + 9), "",
                          rows->options->percent_limit);
        graph_build(&parts->graphs[worker], rows, place);
        write_graph(rows, &parts->graphs[worker], table->options->color, output);
    }
}

static void write_rows(const struct report_table *table, struct graph *graphs,
                       struct output *output) {
    enum { WORK_IN_A_PART = 1024, WORK_OF_A_GRAPH = 128 }; /* in bare rows */
    const struct rows *rows = &table->rows;
    struct row_parts parts = {table, graphs};
    uint64_t least = least_branch(rows, 0);
    for (size_t i = 0, work = 0; i < rows->shown.count; i++) {
        uint32_t place = rows->shown.items[i];
        const struct row *row = &rows->all.items[place];
        work += row_weights(rows, place)[rows->main_event].total.period >= least &&
                        row_has_graph(rows, place)
                    ? WORK_OF_A_GRAPH + (row->occurrences.count + row->endings.count) / 4
                    : 1;
        if (work >= WORK_IN_A_PART || i + 1 == rows->shown.count) {
            vector_push(&parts.ends, i + 1);
            work = 0;
        }
    }
    write_in_parts(output, table->options->threads, parts.ends.count, write_part, &parts);
    vector_deinit(&parts.ends);
}

/* Frees the sentence, which may be NULL. */
static void write_sentence(char *sentence, struct output *output) {
    if (sentence)
        output_format(output, "# %s\n", sentence);
    free(sentence);
}

static void write_heading(const struct report_table *table, struct output *output) {
    output_text(output, "# ");
    write_event_names(table, output);
    output_text(output, "\n# ");
    write_event_counts(table, output);
    write_event_units(table, "\n# Unit: ", output);
    output_char(output, '\n');
    const struct profile *profile = table->rows.naming->profile;
    if (profile->events.items[*table->rows.events].kind == EVENT_WALL) {
        write_sentence(describe_working_threads(profile), output);
        write_sentence(describe_idle_threads(profile), output);
    }
    output_text(output, "#\n# ");
    write_titles(table, false, output);
    if (!table->options->separator || table->options->view.hierarchy) {
        output_text(output, "\n# ");
        write_titles(table, true, output);
        output_text(output, "\n#");
    }
    output_char(output, '\n');
}

static void write_section(struct report *report, const struct section *section,
                          struct graph *graphs, struct output *output) {
    struct report_table table;
    report_table_init(&table, report, section);
    if (!report->options->rows_only)
        write_heading(&table, output);
    write_rows(&table, graphs, output);
    output_text(output, "\n\n");
    report_table_deinit(&table);
}

static void write_preamble(const struct report *report, const struct profile *profile,
                           struct output *output) {
    static const struct {
        enum field field;
        const char *name;
    } filtered[] = {{FIELD_DSO, "dso"}, {FIELD_COMM, "comm"}, {FIELD_SYM, "symbol"}};
    if (report->options->header)
        write_header(profile, output);
    else
        output_text(output,
                    "# To display the capture's header, use --header or --header-only.\n#\n");
    for (size_t i = 0; i < COUNT_OF(filtered); i++)
        if (report_sole_value(report, filtered[i].field))
            write_remark(filtered[i].name, ": ", report_sole_value(report, filtered[i].field),
                         output);
    write_sentence(describe_hidden_kernel_time(profile), output);
    uint64_t lost = 0;
    vector_each (event, &profile->events)
        lost += event->lost;
    output_format(output, "#\n# Total Lost Samples: %" PRIu64 "\n#\n%s", lost,
                  report->sections.all.count ? "" : "# There are no samples.\n");
}

static bool write_stdio(const struct profile *profile, const struct format_job *job) {
    struct report report;
    if (job->options->header_only) {
        write_header(profile, job->output);
        return true;
    }
    if (!report_init(&report, profile, job))
        return false;
    if (!job->options->rows_only)
        write_preamble(&report, profile, job->output);
    vector_each (event, &profile->events)
        if (event->flags & EVENT_IS_DERIVED && !job->options->event)
            note(job->notes, "the capture has waits; --event wall shows them");
    struct graph *graphs = allocate(job->options->threads, sizeof *graphs);
    vector_each (section, &report.sections.all)
        write_section(&report, section, graphs, job->output);
    for (unsigned worker = 0; worker < job->options->threads; worker++)
        graph_deinit(&graphs[worker]);
    free(graphs);
    report_deinit(&report);
    return true;
}

const struct format stdio_format = {"stdio",
                                    ".txt",
                                    "perf's report, with call graphs",
                                    .write = write_stdio,
                                    .write_diff = write_diff_stdio,
                                    .write_trend = write_trend_stdio,
                                    .traits = FORMAT_HAS_ROWS | FORMAT_IS_SCREEN};
