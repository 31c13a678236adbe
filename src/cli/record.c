/* `profconv record`. */
#include "cli/record.h"

#include <errno.h>
#include <inttypes.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/convert.h"
#include "cli/diagnostics.h"
#include "model/profile.h"
#include "record/negotiation.h"
#include "record/recorder.h"

enum { STATUS_OWN_FAILURE = 125, DEFAULT_LEVEL = 3, HIGHEST_LEVEL = 22 };

struct record_settings {
    struct record_options options;
    bool quiet, lists, dry_run;
};

struct record_options default_record_options(char **command_line) {
    const char *sysfs = getenv("SYSFS_PATH");
    return (struct record_options){.clock = CLOCK_MONOTONIC,
                                   .level = DEFAULT_LEVEL,
                                   .output = "perf.data",
                                   .sysfs = sysfs ? sysfs : "/sys",
                                   .command_line = command_line};
}

bool option_stacks(void *field, const char *text, struct error *error) {
    return parse_stack_request(text, field, error);
}

bool option_frequency(void *field, const char *text, struct error *error) {
    *(unsigned *)field = (unsigned)kernel_setting("perf_event_max_sample_rate", 1000);
    return !strcmp(text, "max") || option_positive(field, text, error);
}

static bool option_pages(void *field, const char *text, struct error *error) {
    char *unit;
    unsigned long long pages = strtoull(text, &unit, 10), page = (unsigned long long)getpagesize();
    const char *units = "BKMG", *found = *unit && !unit[1] ? strchr(units, *unit) : NULL;
    if (found && pages <= UINT32_MAX)
        pages = ((pages << 10 * (found - units)) + page - 1) / page;
    *(unsigned *)field = (unsigned)pages;
    return (pages && pages <= 1 << 20 && (found || !*unit)) ||
           fail(error, "'%s' is not a number of pages, or a size such as 16M", text);
}

static bool option_clock(void *field, const char *text, struct error *error) {
    static const struct {
        const char *name;
        int id;
    } clocks[] = {{"monotonic", CLOCK_MONOTONIC},
                  {"mono", CLOCK_MONOTONIC},
                  {"1", CLOCK_MONOTONIC},
                  {"monotonic_raw", CLOCK_MONOTONIC_RAW},
                  {"raw", CLOCK_MONOTONIC_RAW},
                  {"4", CLOCK_MONOTONIC_RAW},
                  {"realtime", CLOCK_REALTIME},
                  {"real", CLOCK_REALTIME},
                  {"boottime", CLOCK_BOOTTIME},
                  {"boot", CLOCK_BOOTTIME},
                  {"tai", CLOCK_TAI}};
    for (size_t i = 0; i < COUNT_OF(clocks); i++) {
        *(int *)field = clocks[i].id;
        if (!strcasecmp(clocks[i].name, text + (strncasecmp(text, "CLOCK_", 6) ? 0 : 6)))
            return true;
    }
    return fail(error, "'%s' is not one of monotonic, monotonic_raw, realtime, boottime or tai",
                text);
}

static bool option_level(void *field, const char *text, struct error *error) {
    *(unsigned *)field = DEFAULT_LEVEL;
    return !text || (option_unsigned(field, text, error) &&
                     (*(unsigned *)field <= HIGHEST_LEVEL ||
                      fail(error, "the highest level is %d", HIGHEST_LEVEL)));
}

static bool option_no_level(void *field, const char *text, struct error *error) {
    (void)text;
    return option_level(field, "0", error);
}

#define OWN(field) offsetof(struct record_settings, field)

static const struct option_spec target_option_specs[] = {
    {"pid", 'p', "LIST", "record these running processes", option_ranges, OWN(options.pids)},
    {"tid", 't', "LIST", "record these running threads", option_ranges, OWN(options.tids)},
    {"all-cpus", 'a', NULL, "record everything that runs", option_on, OWN(options.system_wide)},
    {"cpu", 'C', "LIST", "record everything on these CPUs", option_ranges, OWN(options.cpus)},
    {"no-inherit", 'i', NULL, "do not follow new threads and children", option_on,
     OWN(options.no_inherit)},
    {"delay", 'D', "MS", "start sampling after this many milliseconds", option_unsigned,
     OWN(options.delay)},
    {"no-runtimes", 0, NULL, "leave Python, node, the JVM and .NET as they are", option_on,
     OWN(options.no_runtimes)},
    {"stable", 0, NULL, "fix the command's addresses and hash seeds, and count page faults",
     option_on, OWN(options.is_repeatable)},
    {0}};

static const struct option_spec event_option_specs[] = {
    {"event", 'e', "EVENTS", "in perf's syntax; the default is cycles, or a clock", option_texts,
     OWN(options.event_texts)},
    {"list", 0, NULL, "list the events that open here", option_on, OWN(lists)},
    {"wall", 0, NULL, "record waits too, as the event wall", option_on, OWN(options.with_wall)},
    {"freq", 'F', "HZ", "samples a second (999), or max", option_frequency, OWN(options.frequency)},
    {"count", 'c', "N", "one sample for each N events", option_positive, OWN(options.period)},
    {"call-graph", 0, "unwind|fp|dwarf|lbr|no", "how to get stacks; unwind and dwarf take ,SIZE",
     option_stacks, OWN(options.stacks)},
    {"stacks", 'g', NULL, "record stacks, as is the default", option_ignored, 0},
    {"user-callchains", 0, NULL, "leave the kernel's frames out of stacks", option_on,
     OWN(options.user_chains_only)},
    {"all-user", 0, NULL, "sample only user mode", option_on, OWN(options.user_only)},
    {"all-kernel", 0, NULL, "sample only the kernel", option_on, OWN(options.kernel_only)},
    {"data", 'd', NULL, "record data addresses", option_on, OWN(options.with_data)},
    {"sample-cpu", 0, NULL, "record each sample's CPU", option_on, OWN(options.with_cpu)},
    {"c2c", 0, NULL, "record loads and stores for --format c2c", option_on, OWN(options.for_c2c)},
    {"ldlat", 0, "CYCLES", "with --c2c, skip faster loads (30)", option_positive,
     OWN(options.least_latency)},
    {"clockid", 'k', "CLOCK", "the clock of sample times (monotonic)", option_clock,
     OWN(options.clock)},
    {"dry-run", 0, NULL, "print the events' attributes, and record nothing", option_on,
     OWN(dry_run)},
    {0}};

static const struct option_spec output_option_specs[] = {
    {"output", 'o', "FILE", "write here (perf.data); - is a pipe", option_text,
     OWN(options.output)},
    {"label", 0, "KEY=VALUE", "store this with the run; may be repeated", option_label,
     OWN(options.labels)},
    {"compression-level", 'z', "LEVEL", "of zstd, up to 22 (3)", option_level, OWN(options.level),
     OPTION_OPTIONAL_NUMBER},
    {"no-compress", 0, NULL, "write plain records", option_no_level, OWN(options.level)},
    {"mmap-pages", 'm', "SIZE", "of each CPU's buffer: pages, or such as 16M", option_pages,
     OWN(options.ring_pages)},
    {"quiet", 'q', NULL, "say nothing but errors", option_on, OWN(quiet)},
    {"no-buildid-cache", 'N', NULL, NULL, option_ignored, 0},
    {"timestamp", 'T', NULL, NULL, option_ignored, 0},
    {0}};

static void print_line(const char *text) {
    char *printable = printable_copy(text);
    fputs(printable, stdout);
    free(printable);
}

static int list_events(const char *sysfs) {
    struct interner names = {0};
    list_events_that_open(sysfs, &names);
    vector_each (name, &names.strings) {
        print_line(name->text);
        putchar('\n');
    }
    bool any = names.strings.count;
    if (!any)
        complain("no event opens here; `profconv record true` says why");
    interner_deinit(&names);
    return any ? STATUS_DONE : STATUS_OWN_FAILURE;
}

static void print_plan(const struct plan *plan) {
    vector_each (event, &plan->events) {
        const struct perf_event_attr *attr = &event->attr;
        print_line(event->name);
        printf(" type=%u config=%#llx config1=%#llx config2=%#llx %s=%llu sample_type=%#llx "
               "precise_ip=%u leader=%u\n",
               attr->type, attr->config, attr->config1, attr->config2,
               attr->freq ? "freq" : "period", attr->sample_period, attr->sample_type,
               (unsigned)attr->precise_ip, event->leader);
    }
}

static void print_summary(const struct recorder *recorder) {
    const struct repack_result *written = &recorder->totals.written;
    uint64_t cut = written->cut[CUT_COPY_TOO_SMALL];
    if (recorder->losses.samples)
        complain("%" PRIu64
                 " samples (%.2f%%) were lost; try larger buffers (-m) or a lower rate (-F)",
                 recorder->losses.samples,
                 percent_of(recorder->losses.samples, recorder->losses.samples + written->samples));
    if (recorder->losses.tracking)
        complain("%" PRIu64 " records of maps and threads were lost, so names may be missing; try "
                 "larger buffers (-m)",
                 recorder->losses.tracking);
    if (percent_of(cut, written->samples) >= 1)
        complain("%.2f%% of the stacks went on past their copy; try --call-graph unwind,65528",
                 percent_of(cut, written->samples));
    complain("wrote %" PRIu64 " samples to %s (%.1f KB)", written->samples,
             recorder->options->output, (double)written->size / 1024);
}

static bool check_options(const struct record_settings *settings, struct error *error) {
    const struct record_options *options = &settings->options;
    if (options->frequency && options->period)
        return fail(error, "give either -F or -c");
    if (options->user_only && options->kernel_only)
        return fail(error, "give either --all-user or --all-kernel");
    if (options->system_wide && (options->pids.count || options->tids.count))
        return fail(error, "give either -a, or -p and -t");
    if (options->is_repeatable && !follows_workload(options))
        return fail(error, "--stable starts the command itself, so it takes no -p, -t, -a or -C");
    if (options->with_wall && (options->system_wide || options->cpus.count || options->delay))
        return fail(error, "--wall follows threads on every CPU from the start, so it takes no -a, "
                           "-C or -D; a report's --time picks a part");
    return options->workload || settings->dry_run || !follows_workload(options) ||
           fail(error, "record needs a command, or -p, -t, -a or -C");
}

static int record(const struct record_settings *settings) {
    const struct record_options *options = &settings->options;
    struct recorder recorder = {.options = options, .file.descriptor = -1};
    bool shows_summary = false;
    bool done = check_options(settings, &recorder.error) &&
                plan_init(&recorder.plan, options, &recorder.notes, &recorder.error);
    if (done && settings->dry_run) {
        print_plan(&recorder.plan);
    } else if (done) {
        bool writes_stdout =
            !strcmp(options->output, "-") || !strcmp(options->output, "/dev/stdout");
        if (follows_workload(options) && !options->no_runtimes)
            environment_choose(&recorder.environment, !writes_stdout);
        environment_switch_on(&recorder.environment);
        done = !options->workload ||
               workload_fork(&recorder.workload,
                             (struct workload_options){options->workload, writes_stdout,
                                                       options->is_repeatable},
                             &recorder.error);
        prepare_process();
        done = done && recorder_open(&recorder);
        if (done && !settings->quiet)
            print_notes(NULL, &recorder.notes);
        notes_deinit(&recorder.notes);
        done = done && recorder_run(&recorder);
        if (done && !settings->quiet) {
            print_notes(NULL, &recorder.notes);
            print_summary(&recorder);
        }
        shows_summary = done && !settings->quiet && !recorder.file.is_pipe &&
                        recorder.totals.written.samples && isatty(STDERR_FILENO);
    }
    if (!done)
        complain("%s", recorder.error.message);
    recorder_close(&recorder);
    plan_deinit(&recorder.plan);
    notes_deinit(&recorder.notes);
    if (shows_summary)
        summarise_briefly(options->output);
    return done || recorder.exec_failure ? recorder.workload.status : STATUS_OWN_FAILURE;
}

static int run_record(const struct command *command, char **arguments) {
    struct record_settings settings = {default_record_options(arguments)};
    struct record_options *options = &settings.options;
    text_list words = {0};
    enum parse_result parsed = parse_options(command, arguments, &settings, &words);
    vector_push(&words, NULL);
    options->workload = words.count > 1 ? (char **)words.items : NULL;
    int status = parsed == PARSE_HELPED   ? STATUS_DONE
                 : parsed == PARSE_FAILED ? STATUS_OWN_FAILURE
                 : settings.lists         ? list_events(options->sysfs)
                                          : record(&settings);
    vector_deinit(&words);
    vector_deinit(&options->event_texts);
    vector_deinit(&options->labels);
    vector_deinit(&options->pids);
    vector_deinit(&options->tids);
    vector_deinit(&options->cpus);
    return status;
}

static const struct option_group groups[] = {{"Targets", target_option_specs, 0},
                                             {"Events", event_option_specs, 0},
                                             {"Output", output_option_specs, 0},
                                             {0}};

static const char *const refused[] = {"-b",
                                      "--branch-any",
                                      "-j",
                                      "--branch-filter",
                                      "-B",
                                      "--no-buildid",
                                      "-G",
                                      "--cgroup",
                                      "-I",
                                      "--intr-regs",
                                      "-r",
                                      "--realtime",
                                      "-R",
                                      "--raw-samples",
                                      "-s",
                                      "--stat",
                                      "-S",
                                      "--snapshot",
                                      "-u",
                                      "--uid",
                                      "-v",
                                      "--verbose",
                                      "-W",
                                      "--weight",
                                      "--filter",
                                      "--off-cpu",
                                      "--overwrite",
                                      "--per-thread",
                                      "--switch-events",
                                      "--switch-output",
                                      "--threads",
                                      NULL};

const struct command record_command = {.name = "record",
                                       .usage = "profconv record [options] [--] COMMAND...",
                                       .summary =
                                           "Record a command and its children, with whole stacks, "
                                           "in a capture that needs no binaries.\n"
                                           "With -p, -t, -a or -C, the command only sets how long.",
                                       .groups = groups,
                                       .options_end_at_operand = true,
                                       .starts_workloads = true,
                                       .refused = refused,
                                       .run = run_record};
