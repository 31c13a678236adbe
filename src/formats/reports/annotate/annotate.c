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
    const struct naming *naming = job->naming;
    struct annotation annotation;
    struct error error;
    bool *wanted = functions_named_like(naming, function);
    annotation_init(&annotation, naming, wanted, job->chosen, job->options->view.zoomed);
    const struct tally *all = &annotation.lines.items->tally;
    output_text(job->output, job->options->color ? "\033[1m" : "");
    write_function_name(job, function);
    output_format(job->output, "%s in %s: own ", job->options->color ? "\033[m" : "",
                  naming_text(naming, naming->functions.items[function].object));
    write_percent(percent_of(all->own.period, job->whole), 0, job->options->color, job->output);
    output_text(job->output, ", total ");
    write_percent(percent_of(all->total.period, job->whole), 0, job->options->color, job->output);
    output_char(job->output, '\n');
    bool knows_lines = has_lines(&annotation);
    if (knows_lines)
        write_hottest_lines(job, &annotation);
    else
        output_format(job->output, "It has no source lines; %s.\n",
                      naming->profile->detail == DETAIL_LINES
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
    const struct naming *naming = job->naming;
    const struct profile *profile = naming->profile;
    const struct prefix_node *nodes = profile->stacks.nodes.items;
    uint64_t *own = allocate(naming->functions.count, sizeof *own), most = 0;
    vector_each (entry, &profile->entries) {
        stack_id stack = entry->stack;
        stack = nodes[stack].parent && wait_of_entry(profile, entry) != NO_WAIT
                    ? nodes[stack].parent
                    : stack;
        if (job->chosen[entry->event])
            own[naming->all.items[names_of(naming, nodes[stack].item).items[0]].function] +=
                entry->weight.period;
    }
    size_t count = 0;
    for (; count < MOST_FUNCTIONS; count++) {
        function_id best = 0;
        for (function_id id = 0; id < naming->functions.count; id++)
            best = own[id] > own[best] || (own[id] && own[id] == own[best] &&
                                           compare_functions(naming, id, best) < 0)
                       ? id
                       : best;
        if (!naming->functions.count || own[best] <= most / LEAST_PART_OF_HOTTEST)
            break;
        most = most ? most : own[best];
        bool *alike = functions_named_like(naming, hottest[count] = best);
        for (function_id id = 0; id < naming->functions.count; id++)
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
    struct naming naming;
    struct listing listing = {profile, &options->listing, true};
    naming_init(&naming, profile,
                &(struct naming_options){options->naming.demangling,
                                         .no_inline = options->naming.no_inline});
    struct annotate_job annotating = {
        options,  &naming,    selection.chosen, whole_period(&selection, options->view.relative),
        &listing, job->output};
    function_id functions[MOST_FUNCTIONS];
    size_t count =
        options->function
            ? (*functions = function_called(&naming, options->function, job->error)) != NOT_FOUND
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
    naming_deinit(&naming);
    selection_deinit(&selection);
    return count || !options->function;
}

const struct format annotate_format = {"annotate",
                                       ".annotated",
                                       "the hottest functions' lines, or their instructions",
                                       .write = write_annotate,
                                       .write_diff = write_diff_annotated,
                                       .needs = NEEDS_LINES,
                                       .traits = FORMAT_IS_SCREEN | FORMAT_HAS_ONE_EVENT};
