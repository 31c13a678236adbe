#include "formats/format.h"

const struct format formats[] = {
    {"stdio", ".txt", "perf's report, with call graphs", .write = write_stdio},
    {"folded", ".folded", "one line for each stack, for flame graph tools", .write = write_folded},
    {"xml", ".xml", "an archive that needs no binaries and can be read back", .write = write_xml,
     .wants_memory = true},
    {"c2c", ".c2c", "cache lines that threads contend for", .write = write_c2c,
     .wants_memory = true},
    {"svg", ".svg", "a flame graph", .write = write_svg},
    {"html", ".html", "one page with the flame graph, functions and hierarchy", .write = write_html,
     .wants_memory = true},
    {"pprof", ".pprof", "profile.proto, for go tool pprof", .write = write_pprof,
     .is_binary = true},
    {"script", ".script", "each sample, as perf script prints it", .stream = &script_writer},
    {"perf", ".data", "the capture again: unwound, compressed, with its names",
     .stream = &perf_writer, .is_binary = true},
    {0}};

static bool can_weigh(const struct selection *selection, const struct format_job *job) {
    return selection->has_counts || !job->options->weigh_by_samples ||
           fail(job->error,
                "--weight samples needs counts of samples, and folded stacks have only weights");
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
