/* `profconv compare`: runs two commands until it is clear whether the second is slower. */
#include <limits.h>
#include <math.h>

#include "aggregate/merge.h"
#include "base/file.h"
#include "cli/commands.h"
#include "cli/compare_progress.h"
#include "cli/convert.h"
#include "cli/gate.h"
#include "cli/load.h"
#include "cli/outputs.h"
#include "cli/record.h"
#include "formats/xml/archive.h"
#include "model/inference.h"

enum { DEFAULT_SECONDS = 60, DEFAULT_FREQUENCY = 3999, PAIRS_BEFORE_A_LOOK = 4 };
/* On one core the machine's noise cancels, and that of sampling is what hides a function. */
enum { FREQUENCY_TOGETHER = 9999 };

static const char *const side_names[SIDES] = {"base", "new"};

struct compare_settings {
    struct gate gate;
    struct contest_options contest;
    text_list prepare;
    const char *keep;
};

/* The runs that are judged, on their way to a verdict. */
struct hearing {
    struct compare_settings *settings;
    struct contest contest;
    struct compare_progress progress;
    struct profile profiles[SIDES];
    struct output archives[SIDES];
};

static bool option_seconds(void *field, const char *text, struct error *error) {
    char *unit;
    double value = strtod(text, &unit);
    *(double *)field = value * (!strcmp(unit, "m") ? 60 : 1);
    return (value > 0 && value < 1e7 && (!*unit || !strcmp(unit, "s") || !strcmp(unit, "m"))) ||
           fail(error, "'%s' is not a time such as 90, 90s or 5m", text);
}

static bool option_warm_ups(void *field, const char *text, struct error *error) {
    struct contest_options *contest = field;
    contest->accepts_cache = true;
    return option_unsigned(&contest->warm_ups, text, error);
}

#define OWN(field) offsetof(struct compare_settings, field)

static const struct option_spec run_option_specs[] = {
    {"max-time", 0, "SECONDS", "give the verdict after about this long, or two pairs (60)",
     option_seconds, OWN(contest.most_seconds)},
    {"runs", 'r', "N", "judge exactly this many runs of each", option_positive, OWN(contest.runs)},
    {"warmup", 'w', "N", "run each this often first, and judge warm runs (1)", option_warm_ups,
     OWN(contest)},
    {"timeout", 0, "SECONDS", "end a run that takes longer, and exit 4", option_seconds,
     OWN(contest.runner.timeout)},
    {"together", 0, NULL, "run both at once on one core, and compare CPU times", option_on,
     OWN(contest.runner.is_together)},
    {"fixed-work", 0, NULL, "do not check whether the work is bounded by time", option_on,
     OWN(contest.is_fixed_work)},
    {"setup", 's', "COMMAND", "run this before all else", option_text, OWN(contest.runner.setup)},
    {"prepare", 'p', "COMMAND", "run this before each run; if given twice, one for each side",
     option_texts, OWN(prepare)},
    {"cleanup", 0, "COMMAND", "run this after all else", option_text, OWN(contest.runner.cleanup)},
    {"input", 0, "FILE", "give this to each run as its standard input", option_text,
     OWN(contest.runner.input)},
    {"load", 0, "COMMAND", "the commands are servers; judge their cost under this", option_text,
     OWN(contest.runner.load)},
    {"ready", 0, "COMMAND", "with --load, this succeeds once a server is ready", option_text,
     OWN(contest.runner.ready)},
    {0}};

static const struct option_spec recording_option_specs[] = {
    {"keep", 0, "DIR", "save the runs there, as base.xml.zst and new.xml.zst", option_text,
     OWN(keep)},
    {"freq", 'F', "HZ", "samples a second (3999; 9999 with --together)", option_frequency,
     OWN(contest.runner.recording.frequency)},
    {"call-graph", 0, "unwind|fp|lbr|no", "how to get stacks, as for record", option_stacks,
     OWN(contest.runner.recording.stacks)},
    {"no-runtimes", 0, NULL, "as for record", option_on, OWN(contest.runner.recording.no_runtimes)},
    {"label", 0, "KEY=VALUE", "store this with each run; may be repeated", option_label,
     OWN(contest.runner.recording.labels)},
    {0}};

static const char *wall_if_wanted(const struct compare_settings *settings) {
    const char *event = settings->gate.common.format.event;
    return event && kind_of_event_called(event, UNIT_NONE) == EVENT_WALL ? event : NULL;
}

static bool open_archives(struct hearing *hearing) {
    const char *folder = hearing->settings->keep;
    struct error error;
    bool done = !folder || make_folders(folder, &error);
    if (!done)
        complain("%s", error.message);
    for (enum side side = 0; side < SIDES && folder && done; side++) {
        char *path = format_text("%s/%s.xml.zst", folder, side_names[side]);
        done = open_output(&hearing->archives[side], path, 0666, NULL, 0);
        free(path);
    }
    return done;
}

static bool write_archives(struct hearing *hearing) {
    bool done = true;
    for (enum side side = 0; side < SIDES && hearing->settings->keep; side++) {
        struct format_job job = {&hearing->settings->gate.common.format, &hearing->archives[side]};
        if (!job.options->with_source) /* it was read for another output */
            table_deinit(&hearing->profiles[side].sources);
        done &= write_xml(&hearing->profiles[side], &job) && commit_output(job.output);
    }
    return done;
}

/* False if the capture cannot be read, which has then been said. */
static bool add_run(struct hearing *hearing, enum side side, const struct judged_run *judged) {
    struct settings quietly = hearing->settings->gate.common;
    quietly.quiet = true;
    struct conversion conversion = {&quietly, quietly.format.threads, quietly.needs};
    struct profile profile;
    bool is_read = load_inputs(&conversion, &judged->capture, 1, &profile) != STATUS_UNUSABLE;
    if (is_read) {
        struct run run = *profile.runs.items;
        run.pair = judged->pair;
        run.flags |= judged->flags;
        run.usage.unrecorded = judged->unrecorded;
        table_deinit(&profile.runs);
        profile_add_run(&profile, run);
        profile_merge(&hearing->profiles[side], &profile);
    }
    profile_deinit(&profile);
    return is_read;
}

/* The recorded event is the first, whatever name it came to have. Release both either way. */
static bool compare_so_far(const struct hearing *hearing, struct sides *sides,
                           struct comparison *comparison) {
    struct notes notes = {0};
    struct error error;
    bool done = true;
    *comparison = (struct comparison){0};
    gate_begin_sides(&hearing->settings->gate, sides);
    for (enum side side = 0; side < SIDES && done; side++)
        done = sides_add(sides, side, &hearing->profiles[side], wall_if_wanted(hearing->settings),
                         &notes, &error);
    notes_deinit(&notes);
    if (done)
        comparison_init(comparison, sides, &hearing->settings->gate.comparison);
    else
        complain("%s", error.message);
    return done;
}

static bool is_clear(struct hearing *hearing) {
    struct sides sides;
    struct comparison comparison;
    bool may_end =
        !compare_so_far(hearing, &sides, &comparison) || comparison_is_clear(&comparison);
    hearing->progress.has_estimate = comparison.verdict.base > 0;
    hearing->progress.growth = comparison.verdict.growth.amount;
    comparison_deinit(&comparison);
    sides_deinit(&sides);
    return may_end;
}

/* Looks are a third apart, at even numbers of pairs, so that the order stays balanced. */
static bool run_until_clear(struct hearing *hearing) {
    unsigned next_look = hearing->settings->contest.runs ? UINT_MAX : PAIRS_BEFORE_A_LOOK;
    for (struct judged_run runs[SIDES]; contest_next(&hearing->contest, runs);) {
        for (enum side side = 0; side < SIDES; side++)
            if (!add_run(hearing, side, &runs[side]))
                return false;
        if (runs->pair < next_look)
            continue;
        if (is_clear(hearing))
            break;
        next_look += 2 * ((next_look + 3) / 6);
    }
    return true;
}

/* A stop becomes a run without samples, so that the archives do not pass either. */
static bool take_stop(struct hearing *hearing) {
    const struct stop *stop = &hearing->contest.runner.stop;
    if (*stop->reason.message)
        complain("%s", stop->reason.message);
    vector_each (line, &stop->last_words)
        complain("  %s", *line);
    if (!stop->flags && !stop->status)
        return !stop->is_set;
    profile_add_run(&hearing->profiles[stop->side],
                    (struct run){.status = stop->status, .flags = stop->flags, .count = 1});
    if (!hearing->profiles[!stop->side].runs.count)
        profile_add_run(&hearing->profiles[!stop->side], (struct run){.count = 1});
    return true;
}

static enum exit_status report_hearing(struct hearing *hearing) {
    struct gate *gate = &hearing->settings->gate;
    bool is_cut_short = hearing->contest.runner.stop.is_set || hearing->contest.has_finding;
    enum exit_status status = write_archives(hearing) ? STATUS_DONE : STATUS_UNUSABLE;
    if (!gate->common.quiet)
        print_notes(NULL, &hearing->contest.notes);
    char shell[PATH_MAX];
    struct settings judging = gate->common;
    judging.own_shell = realpath(SHELL_PATH, shell);
    for (enum side side = 0; side < SIDES && !is_cut_short; side++)
        status = worse_status(
            status, judge_profile(&judging, side_names[side], &hearing->profiles[side], true));
    struct sides sides;
    struct comparison comparison;
    status = worse_status(status, compare_so_far(hearing, &sides, &comparison)
                                      ? gate_report(gate, &comparison)
                                      : STATUS_UNUSABLE);
    comparison_deinit(&comparison);
    sides_deinit(&sides);
    return worse_status(status, is_cut_short ? STATUS_CANNOT_TELL : STATUS_DONE);
}

static enum exit_status hold_hearing(struct hearing *hearing) {
    for (enum side side = 0; side < SIDES; side++)
        profile_init(&hearing->profiles[side], DETAIL_LINES, 0);
    bool is_read = run_until_clear(hearing);
    contest_clean_up(&hearing->contest);
    clear_progress(&hearing->progress);
    enum exit_status status =
        take_stop(hearing) && is_read ? report_hearing(hearing) : STATUS_UNUSABLE;
    for (enum side side = 0; side < SIDES; side++)
        profile_deinit(&hearing->profiles[side]);
    return status;
}

static bool settle_options(struct compare_settings *settings, struct error *error) {
    struct runner_options *runner = &settings->contest.runner;
    const text_list *operands = &settings->gate.common.inputs, *prepare = &settings->prepare;
    if (operands->count != SIDES)
        return fail(
            error,
            "compare takes two shell commands, each as one word: 'BASE ARGUMENTS' 'NEW ARGUMENTS'");
    if (prepare->count > SIDES)
        return fail(error, "give --prepare once, or once for each command");
    if (!runner->load != !runner->ready)
        return fail(
            error,
            "--load and --ready go together: one sends the requests, once the other has succeeded");
    if (runner->load && settings->contest.runner.is_together)
        return fail(error, "servers run one at a time, so --load takes no --together");
    for (enum side side = 0; side < SIDES; side++) {
        runner->commands[side] = operands->items[side];
        runner->prepare[side] = prepare->count ? prepare->items[side % prepare->count] : NULL;
    }
    const char *event = wall_if_wanted(settings) ? NULL : settings->gate.common.format.event;
    if (event)
        vector_push(&runner->recording.event_texts, event);
    runner->recording.with_wall =
        !event || follows_cpu_time(kind_of_event_called(event, UNIT_NONE));
    return true;
}

/* The contest opens first, so that its commands inherit nothing of what the reports need. */
static enum exit_status compare(struct compare_settings *settings) {
    struct hearing hearing = {settings,
                              {&settings->contest, {show_progress, &hearing.progress}},
                              {settings->gate.common.quiet, settings->contest.runs}};
    struct error error;
    if (!settle_options(settings, &error)) {
        complain("%s", error.message);
        return STATUS_UNUSABLE;
    }
    bool is_open = contest_open(&hearing.contest, &error);
    if (!is_open)
        complain("%s", error.message);
    prepare_process();
    enum exit_status status =
        is_open && open_archives(&hearing) && gate_open(&settings->gate, &(text_list){0})
            ? hold_hearing(&hearing)
            : STATUS_UNUSABLE;
    contest_close(&hearing.contest);
    for (enum side side = 0; side < SIDES; side++)
        output_discard(&hearing.archives[side]);
    return status;
}

static int run_compare(const struct command *command, char **arguments) {
    struct compare_settings settings = {
        .contest = {.runner.recording = default_record_options(arguments),
                    .warm_ups = 1,
                    .most_seconds = DEFAULT_SECONDS}};
    struct record_options *recording = &settings.contest.runner.recording;
    gate_init(&settings.gate, OF_COMPARISON);
    enum parse_result parsed =
        parse_options(command, arguments, &settings, &settings.gate.common.inputs);
    if (!recording->frequency)
        recording->frequency =
            settings.contest.runner.is_together ? FREQUENCY_TOGETHER : DEFAULT_FREQUENCY;
    enum exit_status status = parsed == PARSE_DONE     ? compare(&settings)
                              : parsed == PARSE_HELPED ? STATUS_DONE
                                                       : STATUS_UNUSABLE;
    vector_deinit(&recording->labels);
    vector_deinit(&recording->event_texts);
    vector_deinit(&settings.prepare);
    gate_deinit(&settings.gate);
    return status;
}

static const struct option_group groups[] = {{"Running", run_option_specs, 0},
                                             {"Recording", recording_option_specs, 0},
                                             {"Verdict", gate_option_specs, 0},
                                             {"Output", diff_format_specs, 0},
                                             {"General", common_option_specs, 0},
                                             {"Names", name_option_specs, 0},
                                             {"Source", source_option_specs, 0},
                                             {"Samples", filter_option_specs, 0},
                                             {0}};

const struct command compare_command = {
    .name = "compare",
    .usage = "profconv compare [options] BASE-COMMAND NEW-COMMAND",
    .summary =
        "Record two shell commands in turn, until it is clear whether the second is slower,\n"
        "and say where. --event picks what is recorded.",
    .groups = groups,
    .starts_workloads = true,
    .run = run_compare};
