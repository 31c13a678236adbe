#include "formats/format.h"

const struct format formats[] = {
    {"stdio", ".txt", "perf's report, with call graphs", .write = write_stdio},
    {"folded", ".folded", "one line for each stack, for flame graph tools", .write = write_folded},
    {"xml", ".xml", "an archive that needs no binaries and can be read back", .write = write_xml, .wants_memory = true},
    {"perf", ".data", "the capture again: unwound, compressed, with its names", .stream = &perf_writer, .is_binary = true},
    {0}};

bool select_for_format(struct selection *selection, const struct profile *profile, const struct format_job *job) {
    if (!select_event(selection, profile, job->options->event, job->notes, job->error))
        return false;
    if (selection->has_counts || !job->options->weigh_by_samples)
        return true;
    selection_deinit(selection);
    return fail(job->error, "--weight samples needs counts of samples, and folded stacks have only weights");
}
