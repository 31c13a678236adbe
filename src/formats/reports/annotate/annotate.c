/* `--format annotate`: which functions are listed, and their headings. */
#include "formats/reports/annotate/annotate.h"

#include "aggregate/near_miss.h"
#include "formats/reports/stdio/text.h"

enum { MOST_FUNCTIONS = 3, LEAST_PART_OF_HOTTEST = 20 };

static bool has_lines(const struct annotation *annotation) {
    vector_each (line, &annotation->lines)
        if (line->line && line->tally.total.samples)
            return true;
    return false;
}

void write_annotated(const struct annotate_job *job, function_id function, bool with_instructions) {
    const struct labels *labels = job->labels;
    struct annotation annotation;
    struct error error;
    bool *wanted = functions_named_like(labels, function);
    annotation_init(&annotation, labels, wanted, job->chosen, job->options->view.zoomed);
    const struct tally *all = &annotation.lines.items->tally;
    output_text(job->output, job->options->color ? "\033[1m" : "");
    write_function_name(job, function);
    output_format(job->output, "%s in %s: own ", job->options->color ? "\033[m" : "",
                  labels_text(labels, labels->functions.items[function].object));
    write_percent(percent_of(all->own.period, job->whole), 0, job->options->color, job->output);
    output_text(job->output, ", total ");
    write_percent(percent_of(all->total.period, job->whole), 0, job->options->color, job->output);
    output_char(job->output, '\n');
    bool knows_lines = has_lines(&annotation);
    if (knows_lines)
        write_hottest_lines(job, &annotation);
    else
        output_format(job->output, "It has no source lines; %s.\n",
                      labels->profile->detail == DETAIL_LINES
                          ? "build with -g, or install its debug package"
                          : "write the archive with --lines");
    bool tries = with_instructions || !knows_lines;
    bool is_listed = tries && write_instructions(job, &annotation, &error);
    if (tries && !is_listed) {
        char *cause = printable_copy(error.message);
        output_format(job->output, "It has no instructions: %s.\n", cause);
        free(cause);
    }
    if (knows_lines && !is_listed)
        write_source(job, &annotation);
    annotation_deinit(&annotation);
    free(wanted);
}

/* By own time. A wait's goes to its caller, since it has no code. */
static size_t find_hottest(const struct annotate_job *job, function_id *hottest) {
    const struct labels *labels = job->labels;
    const struct profile *profile = labels->profile;
    const struct prefix_node *nodes = profile->stacks.nodes.items;
    uint64_t *own = allocate(labels->functions.count, sizeof *own), most = 0;
    vector_each (entry, &profile->entries) {
        stack_id stack = entry->stack;
        stack = nodes[stack].parent && wait_of_entry(profile, entry) != NO_WAIT
                    ? nodes[stack].parent
                    : stack;
        if (job->chosen[entry->event])
            own[labels->all.items[labels_of(labels, nodes[stack].label).items[0]].function] +=
                entry->weight.period;
    }
    size_t count = 0;
    for (; count < MOST_FUNCTIONS; count++) {
        function_id best = 0;
        for (function_id id = 0; id < labels->functions.count; id++)
            best = own[id] > own[best] || (own[id] && own[id] == own[best] &&
                                           compare_functions(labels, id, best) < 0)
                       ? id
                       : best;
        if (!labels->functions.count || own[best] <= most / LEAST_PART_OF_HOTTEST)
            break;
        most = most ? most : own[best];
        bool *alike = functions_named_like(labels, hottest[count] = best);
        for (function_id id = 0; id < labels->functions.count; id++)
            own[id] *= !alike[id];
        free(alike);
    }
    free(own);
    return count;
}

static bool write_annotate(const struct profile *profile, const struct format_job *job) {
    const struct format_options *options = job->options;
    struct selection selection;
    if (!select_for_format(&selection, profile, job))
        return false;
    struct labels labels;
    struct listing listing = {profile, &options->listing, true};
    labels_init(&labels, profile,
                &(struct label_options){options->labels.demangling,
                                        .no_inline = options->labels.no_inline});
    struct annotate_job annotating = {
        options,  &labels,    selection.chosen, whole_period(&selection, options->view.relative),
        &listing, job->output};
    function_id functions[MOST_FUNCTIONS];
    size_t count =
        options->function
            ? (*functions = function_called(&labels, options->function, job->error)) != NOT_FOUND
            : find_hottest(&annotating, functions);
    for (size_t i = 0; i < count; i++) {
        write_annotated(&annotating, functions[i], options->instructions);
        output_char(job->output, '\n');
    }
    if (count)
        output_format(
            job->output,
            "# Shares are of all %s. Own includes inlined code, and total includes calls.\n",
            selection.unit ? selection.name : "samples");
    listing_deinit(&listing);
    labels_deinit(&labels);
    selection_deinit(&selection);
    return count || !options->function;
}

const struct format annotate_format = {"annotate",
                                       ".annotated",
                                       "the hottest functions' lines, or their instructions",
                                       .write = write_annotate,
                                       .write_diff = write_diff_annotated,
                                       .reads_lines = true};
