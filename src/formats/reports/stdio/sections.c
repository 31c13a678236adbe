/* What the sections of a report share. */
#include "formats/reports/stdio/text.h"

static void name_and_sort(struct report *report, const struct profile *profile) {
    const struct format_options *options = report->options;
    struct naming_options naming = options->naming;
    naming.lines |= layout_needs_lines(&report->layout, &options->view);
    naming.no_semicolons = options->view.graph.mode == GRAPH_FOLDED;
    bool had_naming = report->naming.profile,
         has_naming = had_naming && report->naming.options.lines == naming.lines;
    if (had_naming && !has_naming)
        naming_deinit(&report->naming);
    if (!has_naming)
        naming_init(&report->naming, profile, &naming);
    keyed_tree_init(&report->tree, &report->naming, &report->layout, &options->view, report->chosen,
                    options->threads);
}

bool report_init(struct report *report, const struct profile *profile,
                 const struct format_job *job) {
    const struct format_options *options = job->options;
    if (!can_show_graphs(profile, job))
        return false;
    struct selection selection = {0};
    *report = (struct report){.options = options};
    if (!layout_init(&report->layout, &options->view, profile_has_stacks(profile), job->error) ||
        !layout_fits(&report->layout, profile, job->error) ||
        (options->event &&
         !select_event(&selection, profile, options->event, job->notes, job->error)))
        return false;
    sections_init(&report->sections, profile, options->view.group, selection.chosen);
    vector_each (section, &report->sections.all) {
        if (section->count > 1 && options->view.group_sort_index >= section->count) {
            error_set(job->error, "--group-sort-idx must be below %zu, the size of the group",
                      section->count);
            sections_deinit(&report->sections);
            selection_deinit(&selection);
            return false;
        }
    }
    report->chosen = selection.chosen;
    selection.chosen = NULL;
    selection_deinit(&selection);
    name_and_sort(report, profile);
    return true;
}

bool report_rearrange(struct report *report, bool keeps_tree, struct error *error) {
    const struct profile *profile = report->naming.profile;
    struct layout layout;
    if (!layout_init(&layout, &report->options->view, profile_has_stacks(profile), error) ||
        !layout_fits(&layout, profile, error))
        return false;
    report->layout = layout;
    if (!keeps_tree) {
        keyed_tree_deinit(&report->tree);
        name_and_sort(report, profile);
    }
    return true;
}

void report_deinit(struct report *report) {
    sections_deinit(&report->sections);
    keyed_tree_deinit(&report->tree);
    naming_deinit(&report->naming);
    free(report->chosen);
}

const char *report_sole_value(const struct report *report, enum field field) {
    const struct filter_options *filter = &report->options->filter;
    const name_list *names = field == FIELD_COMM  ? &filter->names[ATTRIBUTE_COMM]
                             : field == FIELD_DSO ? &filter->objects
                                                  : &filter->symbols;
    /* With Children, the callers of what was kept have other objects and names. */
    bool is_filtered = field == FIELD_COMM ||
                       (!report->layout.has_children && (field == FIELD_DSO || field == FIELD_SYM));
    unsigned keys = 0;
    for (unsigned key = 0; key < KEYS; key++)
        keys += report->layout.level_of[key] != 0;
    return is_filtered && names->count == 1 && keys > 1 && !report->options->view.hierarchy
               ? names->items[0]
               : NULL;
}
