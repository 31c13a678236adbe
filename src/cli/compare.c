/* `profconv compare`: records two commands in turn until it is clear whether the second is slower.
 */
#include <math.h>
#include <unistd.h>

#include "aggregate/merge.h"
#include "aggregate/selection.h"
#include "base/file.h"
#include "cli/commands.h"
#include "cli/convert.h"
#include "cli/gate.h"
#include "cli/load.h"
#include "cli/outputs.h"
#include "cli/runner.h"
#include "formats/xml/archive.h"
#include "model/inference.h"
#include "record/workload.h"

enum { DEFAULT_SECONDS = 60, PAIRS_BEFORE_A_LOOK = 4 };
/* Without a gate, a pass is clear once no slowdown above this percentage can have been missed. */
#define DEFAULT_RESOLUTION 1.0

static const char *const side_names[SIDES] = {"base", "new"};

struct compare_settings {
    struct gate gate;
    double most_seconds;
    const char *keep, *frequency, *stacks;
    text_list labels;
    bool no_runtimes;
    struct rlimit open_files;
};

struct contest {
    struct compare_settings *settings;
    struct runner runner;
    char *captures[SIDES];
    struct profile profiles[SIDES]; /* of the runs that count */
    struct output archives[SIDES];
    enum run_ending ending; /* the worst so far */
    enum side ending_side;
    unsigned pairs;
    double began;
    bool shows_progress;
    char progress[64];
};

static bool option_seconds(void *field, const char *text, struct error *error) {
    char *unit;
    double value = strtod(text, &unit);
    *(double *)field = value * (!strcmp(unit, "m") ? 60 : 1);
    return (value > 0 && value < 1e7 && (!*unit || !strcmp(unit, "s") || !strcmp(unit, "m"))) ||
           fail(error, "'%s' is not a time such as 90, 90s or 5m", text);
}

#define OWN(field) offsetof(struct compare_settings, field)

static const struct option_spec own_option_specs[] = {
    {"max-time", 0, "SECONDS", "give the verdict after about this long at the most (60)",
     option_seconds, OWN(most_seconds)},
    {"keep", 0, "DIR", "save the runs there, as base.xml.zst and new.xml.zst", option_text,
     OWN(keep)},
    {"freq", 'F', "HZ", "samples a second (3999)", option_text, OWN(frequency)},
    {"call-graph", 0, "unwind|fp|lbr|no", "how to get stacks, as for record", option_text,
     OWN(stacks)},
    {"no-runtimes", 0, NULL, "as for record", option_on, OWN(no_runtimes)},
    {"label", 0, "KEY=VALUE", "store this with each run; may be repeated", option_label,
     OWN(labels)},
    {0}};

static void pass_on(text_list *words, const char *option, const char *value) {
    if (value)
        vector_append(words, ((const char *[]){option, value}), 2);
}

static const char *wall_if_wanted(const struct compare_settings *settings) {
    const char *event = settings->gate.common.format.event;
    return event && kind_of_event_called(event, UNIT_NONE) == EVENT_WALL ? event : NULL;
}

static bool open_archives(struct contest *contest) {
    const char *folder = contest->settings->keep;
    struct error error;
    bool done = !folder || make_folders(folder, &error);
    if (!done)
        complain("%s", error.message);
    for (enum side side = 0; side < SIDES && folder && done; side++) {
        char *path = format_text("%s/%s.xml.zst", folder, side_names[side]);
        done = open_output(&contest->archives[side], path, 0666, NULL, 0);
        free(path);
    }
    return done;
}

static bool write_archives(struct contest *contest) {
    bool done = true;
    for (enum side side = 0; side < SIDES && contest->settings->keep; side++) {
        struct format_job job = {&contest->settings->gate.common.format, &contest->archives[side]};
        if (!job.options->with_source) /* it was read for another output */
            table_deinit(&contest->profiles[side].sources);
        done &= write_xml(&contest->profiles[side], &job) && commit_output(job.output);
    }
    return done;
}

static void clear_progress(const struct contest *contest) {
    if (contest->shows_progress)
        fputs("\r\033[K", stderr);
}

static void show_progress(const struct contest *contest, bool is_warming_up) {
    if (!contest->shows_progress)
        return;
    clear_progress(contest);
    if (is_warming_up)
        fputs("profconv: warming up", stderr);
    else
        fprintf(stderr, "profconv: run %u of each, %.0f of %g s%s", contest->pairs + 1,
                seconds_now() - contest->began, contest->settings->most_seconds, contest->progress);
}

static void record_side(struct contest *contest, enum side side) {
    const struct compare_settings *settings = contest->settings;
    const char *command = settings->gate.common.inputs.items[side];
    enum run_ending ending =
        runner_record(&contest->runner, command, contest->captures[side], settings->most_seconds);
    if (ending > contest->ending) {
        contest->ending = ending;
        contest->ending_side = side;
    }
    if (ending > ENDING_FAILED) { /* its archive must not pass either */
        unlink(contest->captures[side]);
        profile_add_run(&contest->profiles[side],
                        (struct run){.status = KILLED_BASE + SIGTERM, .count = 1});
    }
    if (ending == ENDING_FAILED || ending == ENDING_NOT_RECORDED) {
        clear_progress(contest);
        complain("the %s command %s: %s", side_names[side],
                 ending == ENDING_FAILED ? "failed" : "could not be recorded", command);
        runner_show_messages(&contest->runner);
    }
}

/* In the order AB BA BA AB, which cancels a drift of the machine, and whatever alternates. */
static void record_pair(struct contest *contest, bool is_warming_up) {
    enum side first = __builtin_parity(contest->pairs);
    for (enum side turn = 0; turn < SIDES && contest->ending <= ENDING_FAILED; turn++) {
        show_progress(contest, is_warming_up);
        record_side(contest, first ^ turn);
    }
}

static void count_pair(struct contest *contest) {
    struct settings quietly = contest->settings->gate.common;
    quietly.quiet = true;
    for (enum side side = 0; side < SIDES; side++) {
        const char *path = contest->captures[side];
        if (access(path, F_OK))
            continue;
        struct conversion conversion = {&quietly, quietly.format.threads, quietly.needs};
        struct profile run;
        if (load_inputs(&conversion, &path, 1, &run) == STATUS_UNUSABLE)
            contest->ending = ENDING_NOT_RECORDED;
        else
            profile_merge(&contest->profiles[side], &run);
        profile_deinit(&run);
        unlink(path);
    }
    contest->pairs++;
}

/* The recorded event is the first, whatever name it came to have. Release both either way. */
static bool compare_so_far(const struct contest *contest, struct sides *sides,
                           struct comparison *comparison) {
    struct notes notes = {0};
    struct error error;
    bool done = true;
    *comparison = (struct comparison){0};
    sides_init(sides);
    sides->keeps_runtime_frames = contest->settings->gate.common.format.runtime_frames;
    for (enum side side = 0; side < SIDES && done; side++)
        done = sides_add(sides, side, &contest->profiles[side], wall_if_wanted(contest->settings),
                         &notes, &error);
    notes_deinit(&notes);
    if (done)
        comparison_init(comparison, sides, &contest->settings->gate.comparison);
    else
        complain("%s", error.message);
    return done;
}

static bool is_clear(struct contest *contest, unsigned look) {
    double gate = contest->settings->gate.fail_above;
    struct sides sides;
    struct comparison comparison;
    bool may_end = !compare_so_far(contest, &sides, &comparison) ||
                   comparison_is_clear(&comparison, look, isinf(gate) ? DEFAULT_RESOLUTION : gate);
    if (comparison.verdict != VERDICT_UNKNOWN)
        snprintf(contest->progress, sizeof contest->progress, ", so far %+.1f%% \u00b1 %.1f",
                 comparison.growth.amount, comparison.growth.margin);
    comparison_deinit(&comparison);
    sides_deinit(&sides);
    return may_end;
}

static bool has_time_for_a_pair(const struct contest *contest, unsigned recorded) {
    double spent = seconds_now() - contest->began;
    return !contest->ending && spent + spent / recorded <= contest->settings->most_seconds;
}

static void record_until_clear(struct contest *contest) {
    contest->began = seconds_now();
    record_pair(contest, true);
    if (!has_time_for_a_pair(contest, 1)) { /* the warm-up is then all that there is */
        count_pair(contest);
        return;
    }
    unsigned looks = 0, next_look = PAIRS_BEFORE_A_LOOK;
    for (enum side side = 0; side < SIDES; side++)
        unlink(contest->captures[side]);
    do {
        record_pair(contest, false);
        count_pair(contest);
        if (contest->pairs < next_look || contest->ending)
            continue;
        if (is_clear(contest, ++looks))
            return;
        next_look += 2 * (1 + contest->pairs / 16); /* even, so that the order stays balanced */
    } while (has_time_for_a_pair(contest, contest->pairs + 1));
}

static enum exit_status report_contest(struct contest *contest) {
    struct gate *gate = &contest->settings->gate;
    enum exit_status status = write_archives(contest) ? STATUS_DONE : STATUS_UNUSABLE;
    for (enum side side = 0; side < SIDES && !contest->ending; side++)
        status = worse_status(
            status, judge_profile(&gate->common, side_names[side], &contest->profiles[side], true));
    struct sides sides;
    struct comparison comparison;
    if (compare_so_far(contest, &sides, &comparison)) {
        if (contest->ending > ENDING_FAILED)
            comparison_obstruct(&comparison,
                                contest->ending == ENDING_TIMED_OUT ? OBSTACLE_TOO_LONG
                                                                    : OBSTACLE_INTERRUPTED,
                                contest->ending_side);
        status = worse_status(status, gate_report(gate, &comparison));
    } else {
        status = STATUS_UNUSABLE;
    }
    comparison_deinit(&comparison);
    sides_deinit(&sides);
    return worse_status(status, contest->ending ? STATUS_CANNOT_TELL : STATUS_DONE);
}

static enum exit_status hold_contest(struct contest *contest) {
    const struct compare_settings *settings = contest->settings;
    struct error error;
    text_list *options = &contest->runner.options;
    const char *event = settings->gate.common.format.event;
    pass_on(options, "--event", wall_if_wanted(settings) ? NULL : event);
    if (!event || wall_if_wanted(settings) ||
        follows_cpu_time(kind_of_event_called(event, UNIT_NONE)))
        vector_push(options, "--wall");
    if (settings->no_runtimes)
        vector_push(options, "--no-runtimes");
    pass_on(options, "--freq", settings->frequency);
    pass_on(options, "--call-graph", settings->stacks);
    vector_each (label, &settings->labels)
        pass_on(options, "--label", *label);
    enum exit_status status = STATUS_UNUSABLE;
    if (runner_open(&contest->runner, &error)) {
        for (enum side side = 0; side < SIDES; side++) {
            contest->captures[side] =
                format_text("%s/%s.data", contest->runner.folder, side_names[side]);
            profile_init(&contest->profiles[side], DETAIL_LINES, 0);
        }
        record_until_clear(contest);
        clear_progress(contest);
        if (contest->ending != ENDING_NOT_RECORDED || contest->profiles[SIDE_NEW].events.count)
            status = report_contest(contest);
        if (contest->ending == ENDING_NOT_RECORDED)
            status = STATUS_UNUSABLE;
        for (enum side side = 0; side < SIDES; side++) {
            free(contest->captures[side]);
            profile_deinit(&contest->profiles[side]);
        }
    } else {
        complain("%s", error.message);
    }
    runner_close(&contest->runner);
    vector_deinit(options);
    return status;
}

static enum exit_status compare(struct compare_settings *settings) {
    struct contest contest = {settings, .runner.open_files = settings->open_files,
                              .shows_progress =
                                  !settings->gate.common.quiet && isatty(STDERR_FILENO)};
    if (settings->gate.common.inputs.count != SIDES) {
        complain(
            "compare takes two shell commands, each as one word: 'BASE ARGUMENTS' 'NEW ARGUMENTS'");
        return STATUS_UNUSABLE;
    }
    enum exit_status status = open_archives(&contest) && gate_open(&settings->gate, &(text_list){0})
                                  ? hold_contest(&contest)
                                  : STATUS_UNUSABLE;
    for (enum side side = 0; side < SIDES; side++)
        output_discard(&contest.archives[side]);
    return status;
}

static int run_compare(const struct command *command, char **arguments) {
    struct compare_settings settings = {.most_seconds = DEFAULT_SECONDS, .frequency = "3999"};
    getrlimit(RLIMIT_NOFILE, &settings.open_files);
    prepare_process();
    gate_init(&settings.gate, OF_COMPARISON);
    enum parse_result parsed =
        parse_options(command, arguments, &settings, &settings.gate.common.inputs);
    enum exit_status status = parsed == PARSE_DONE     ? compare(&settings)
                              : parsed == PARSE_HELPED ? STATUS_DONE
                                                       : STATUS_UNUSABLE;
    vector_deinit(&settings.labels);
    gate_deinit(&settings.gate);
    return status;
}

static const struct option_group groups[] = {
    {"Recording", own_option_specs, 0},  {"Verdict", gate_option_specs, 0},
    {"Output", diff_format_specs, 0},    {"General", common_option_specs, 0},
    {"Names", name_option_specs, 0},     {"Source", source_option_specs, 0},
    {"Samples", filter_option_specs, 0}, {0}};

const struct command compare_command = {
    .name = "compare",
    .usage = "profconv compare [options] BASE-COMMAND NEW-COMMAND",
    .summary =
        "Record two shell commands in turn, until it is clear whether the second is slower,\n"
        "and say where. --event picks what is recorded.",
    .groups = groups,
    .starts_workloads = true,
    .run = run_compare};
