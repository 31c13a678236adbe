/* `profconv trend`: finds what changed in a long row of runs, and gates the newest. */
#include <dirent.h>
#include <math.h>
#include <sys/stat.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/convert.h"
#include "cli/gate.h"
#include "cli/load_each.h"

struct trend_settings {
    struct gate gate;
    struct history_options history;
};

#define OWN(field) offsetof(struct trend_settings, field)

static const struct option_spec own_option_specs[] = {
    {"by", 0, "KEY", "order runs by this label, and not as the inputs are given", option_text,
     OWN(history.order_by)},
    {"newest", 0, "N", "with --fail-above, judge the last N inputs or values (1)", option_positive,
     OWN(history.newest)},
    {"format", 0, "stdio|markdown|json|html", "what to write; else the ending of -o picks it",
     option_gate_format, 0},
    {0}};

struct loader {
    const struct settings *settings;
    name_list paths;
    VECTOR(struct history_input) inputs;
    struct sides sides;
    struct notes notes; /* of all inputs, so that each is said once */
    size_t unreadable;
    bool has_gate, needs_labels;
    enum exit_status status;
};

/* A job may keep its reports beside its archives. */
static int is_run(const struct dirent *entry) {
    return !matches_one_of(entry->d_name, ".*|*.html|*.svg|*.md|*.old|*~|junit.xml|trend.*");
}

/* A folder stands for its files, in the order of their names. One that is perf's own capture does
 * not. */
static bool add_paths(name_list *paths, const char *path) {
    struct dirent **entries;
    struct stat status;
    char *data = format_text("%s/data", path);
    bool is_folder = !stat(path, &status) && S_ISDIR(status.st_mode) && stat(data, &status);
    free(data);
    if (!is_folder) {
        vector_push(paths, copy_text(path));
        return true;
    }
    int count = scandir(path, &entries, is_run, versionsort);
    if (count < 0) {
        complain("%s: %m", path);
        return false;
    }
    for (int i = 0; i < count; i++) {
        char *inner =
            format_text("%s%s%s", path, ends_with(path, "/") ? "" : "/", entries[i]->d_name);
        if (stat(inner, &status) || S_ISDIR(status.st_mode))
            free(inner);
        else
            vector_push(paths, inner);
        free(entries[i]);
    }
    free(entries);
    return true;
}

static size_t length_of_common_folder(const name_list *paths) {
    const char *first = paths->items[0];
    size_t length = (size_t)(base_name(first) - first);
    vector_each (path, paths)
        while (length && (strncmp(*path, first, length) != 0 || first[length - 1] != '/'))
            length--;
    return length;
}

/* A capture has its labels at its end. Without them, a run can be neither placed nor left out. */
static bool has_lost_labels(const struct loader *loader, const struct profile *profile) {
    bool has_none = !profile->runs.count;
    vector_each (run, &profile->runs)
        has_none |= !run->labels;
    return loader->needs_labels && profile->damaged && has_none;
}

/*
 * One job that was killed must not stop all later ones. What is wrong with the samples of old runs
 * has been said when they were new.
 */
static bool add_input(void *context, size_t input, enum exit_status status,
                      const struct profile *profile) {
    struct loader *loader = context;
    const char *path = loader->paths.items[input];
    struct error error;
    bool is_read = status != STATUS_UNUSABLE, is_last = input + 1 == loader->paths.count;
    if (is_read && has_lost_labels(loader, profile)) {
        complain("%s: it is damaged, so its labels are not known", path);
        is_read = false;
    }
    loader->unreadable += !is_read;
    if (is_read && !sides_add(&loader->sides, SIDE_BASE, profile, loader->settings->format.event,
                              &loader->notes, &error)) {
        complain("%s: %s", path, error.message);
        loader->status = STATUS_UNUSABLE;
    } else if (is_last && is_read && profile->runs.count) {
        loader->status = worse_status(status, judge_profile(loader->settings, path, profile, true));
    } else if (is_last && !is_read &&
               (loader->has_gate || loader->unreadable == loader->paths.count)) {
        loader->status = STATUS_UNUSABLE;
    }
    vector_push(&loader->inputs, (struct history_input){path, loader->sides.runs.count});
    return loader->status != STATUS_UNUSABLE;
}

static enum exit_status judge_history(struct trend_settings *settings, struct loader *loader) {
    struct gate *gate = &settings->gate;
    struct history history;
    struct error error;
    enum exit_status status = STATUS_UNUSABLE;
    size_t common = length_of_common_folder(&loader->paths);
    vector_each (input, &loader->inputs)
        input->name += common;
    settings->history.unreadable = loader->unreadable;
    if (history_init(&history, &loader->sides, loader->inputs.items, &settings->history,
                     &gate->comparison, &error)) {
        struct trend trend;
        trend_init(&trend, &history, &gate->comparison, gate->common.format.threads);
        status = gate_report_trend(gate, &trend);
        trend_deinit(&trend);
    } else {
        complain("%s", error.message);
    }
    history_deinit(&history);
    return status;
}

static enum exit_status trend(struct trend_settings *settings) {
    struct gate *gate = &settings->gate;
    struct loader loader = {&gate->common, .has_gate = !isinf(gate->fail_above),
                            .needs_labels = settings->history.order_by ||
                                            gate->common.format.filter.labels.count};
    bool is_ready = true;
    vector_each (path, &gate->common.inputs)
        is_ready = is_ready && add_paths(&loader.paths, *path);
    if (is_ready && !loader.paths.count)
        complain("trend takes archives or captures, or a folder that has some");
    text_list inputs = {(const char **)loader.paths.items, loader.paths.count};
    enum exit_status status = STATUS_UNUSABLE;
    gate_begin_sides(gate, &loader.sides);
    if (is_ready && inputs.count && gate_open(gate, &inputs)) {
        loader.sides.keeps_runs_apart = true;
        load_each(&gate->common, inputs, add_input, &loader);
        if (!gate->common.quiet)
            print_notes(NULL, &loader.notes);
        struct error error;
        if (loader.status != STATUS_UNUSABLE &&
            !sides_have_event(&loader.sides, gate->common.format.event, &error))
            complain("%s", error.message);
        else if (loader.status != STATUS_UNUSABLE)
            status = worse_status(loader.status, judge_history(settings, &loader));
    }
    sides_deinit(&loader.sides);
    notes_deinit(&loader.notes);
    vector_deinit(&loader.inputs);
    vector_each (path, &loader.paths)
        free(*path);
    vector_deinit(&loader.paths);
    return status;
}

static int run_trend(const struct command *command, char **arguments) {
    struct trend_settings settings = {.history.newest = 1};
    gate_init(&settings.gate, OF_TREND);
    enum parse_result parsed =
        parse_options(command, arguments, &settings, &settings.gate.common.inputs);
    enum exit_status status = parsed == PARSE_DONE     ? trend(&settings)
                              : parsed == PARSE_HELPED ? STATUS_DONE
                                                       : STATUS_UNUSABLE;
    gate_deinit(&settings.gate);
    return status;
}

static const struct option_group groups[] = {
    {"History", own_option_specs, 0},    {"Verdict", gate_option_specs, 0},
    {"General", common_option_specs, 0}, {"Names", name_option_specs, 0},
    {"Samples", filter_option_specs, 0}, {0}};

const struct command trend_command = {
    .name = "trend",
    .usage = "profconv trend FOLDER|FILE... [--by KEY] [--fail-above PERCENT] [options]",
    .summary = "Find the steps and slow drifts in a history of runs, and name their causes.",
    .groups = groups,
    .run = run_trend};
