/* What formats ask of their job. */
#include "formats/format.h"

static bool can_weigh(const struct selection *selection, const struct format_job *job) {
    return selection->has_counts || !job->options->weigh_by_samples ||
           fail(job->error,
                "--weight samples needs counts of samples, and this input has only weights");
}

bool select_for_format(struct selection *selection, const struct profile *profile,
                       const struct format_job *job) {
    if (!select_event(selection, profile, job->options->event, job->notes, job->error))
        return false;
    if (can_weigh(selection, job))
        return true;
    selection_deinit(selection);
    return false;
}

struct selection *select_all_for_format(const struct profile *profile, const struct format_job *job,
                                        size_t *count) {
    bool picks_one = job->options->event, is_usable = true;
    *count = 0;
    struct selection *selections =
        picks_one ? allocate(1, sizeof *selections) : select_all_events(profile, count);
    if (picks_one)
        *count = is_usable =
            select_event(selections, profile, job->options->event, job->notes, job->error);
    for (size_t i = 0; i < *count; i++)
        is_usable &= can_weigh(&selections[i], job);
    if (is_usable)
        return selections;
    selections_destroy(selections, *count);
    return NULL;
}

bool can_show_graphs(const struct profile *profile, const struct format_job *job) {
    const struct graph_options *graph = &job->options->view.graph;
    return !graph->was_asked || graph->mode == GRAPH_NONE || profile_has_stacks(profile) ||
           fail(job->error, "-g asks for call graphs, but no stacks were recorded; record with -g");
}
