#include "runner/runner.h"

#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <sys/sendfile.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/file.h"
#include "runner/pipelines.h"

/* The default timeouts, in seconds. They are for what hangs, and leave room for any slowdown. */
enum { FIRST_TIMEOUT = 3600, LEAST_TIMEOUT = 60, TIMEOUT_PER_FIRST_RUN = 10 };

static const char *const side_names[COMMANDS] = {"base", "new"};

double seconds_now(void) {
    return (double)time_on(CLOCK_MONOTONIC) / 1e9;
}

/* Each run opens the file anew, for a position of its own. One that only the caller may open is
 * copied. */
static bool share_standard_input(struct command_input *input, struct error *error) {
    struct stat status;
    if (fstat(STDIN_FILENO, &status) || !S_ISREG(status.st_mode))
        return true;
    *input = (struct command_input){"/proc/self/fd/0", lseek(STDIN_FILENO, 0, SEEK_CUR)};
    if (!access(input->path, R_OK))
        return true;
    int copy = open_scratch_file(error);
    if (copy < 0)
        return false;
    ssize_t copied = 1;
    for (off_t at = 0; copied > 0;)
        copied = sendfile(copy, STDIN_FILENO, &at, INT32_MAX);
    bool done =
        (!copied && dup2(copy, STDIN_FILENO) >= 0) || fail(error, "cannot copy standard input: %m");
    close(copy);
    return done;
}

static bool choose_input(const struct runner_options *options, struct command_input *input,
                         struct error *error) {
    *input = (struct command_input){options->input};
    if (!options->input)
        return share_standard_input(input, error);
    if (!strcmp(options->input, "null") || !strcmp(options->input, "/dev/null")) {
        input->path = NULL;
        return true;
    }
    if ((options->setup || *options->prepare) && access(options->input, F_OK))
        return true; /* a hook may make it */
    struct stat status;
    if (!stat(options->input, &status) && !S_ISREG(status.st_mode))
        return fail(error, "--input %s is not a regular file, which each run could read",
                    options->input);
    return !access(options->input, R_OK) ||
           fail(error, "cannot read --input %s: %m", options->input);
}

static bool watch_signals(struct runner *runner, struct error *error) {
    static const int enders[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    sigset_t watched;
    sigemptyset(&watched);
    for (size_t i = 0; i < COUNT_OF(enders); i++)
        if (!is_ignored(enders[i]))
            sigaddset(&watched, enders[i]);
    pthread_sigmask(SIG_BLOCK, &watched, &runner->first_mask);
    runner->signals = signalfd(-1, &watched, SFD_NONBLOCK | SFD_CLOEXEC);
    return runner->signals >= 0 || fail(error, "cannot watch for signals: %m");
}

bool runner_open(struct runner *runner, const struct runner_options *options, struct error *error) {
    *runner =
        (struct runner){options, .stock.users = options->is_together ? COMMANDS : 1, .signals = -1};
    sched_getaffinity(0, sizeof runner->cores, &runner->cores);
    struct command_input input, none = {0};
    bool has_hooks = options->setup || *options->prepare || options->cleanup;
    bool done = choose_input(options, &input, error) &&
                (!has_hooks || keeper_open(&runner->hooks, none, error)) &&
                (!options->load || keeper_open(&runner->client, none, error));
    for (unsigned side = 0; side < COMMANDS && done; side++)
        done = keeper_open(&runner->sides[side].keeper, input, error) &&
               (runner->sides[side].recorder = side_recorder_create(
                    &options->recording, &runner->stock, options->commands[side], error));
    return done && watch_signals(runner, error);
}

static bool take_signals(const struct runner *runner) {
    bool has_any = false;
    for (struct signalfd_siginfo signal; read(runner->signals, &signal, sizeof signal) > 0;)
        has_any = true;
    return has_any;
}

void runner_forgive(struct runner *runner) {
    vector_each (line, &runner->stop.last_words)
        free((char *)*line);
    vector_deinit(&runner->stop.last_words);
    runner->stop = (struct stop){0};
}

void runner_close(struct runner *runner) {
    for (unsigned side = 0; side < COMMANDS; side++) {
        keeper_close(&runner->sides[side].keeper);
        side_recorder_destroy(runner->sides[side].recorder);
    }
    ring_stock_deinit(&runner->stock);
    keeper_close(&runner->client);
    keeper_close(&runner->hooks);
    runner_forgive(runner);
    if (runner->signals < 0)
        return;
    take_signals(runner); /* one that came after the last run has nothing left to stop */
    close(runner->signals);
    pthread_sigmask(SIG_SETMASK, &runner->first_mask, NULL);
}

bool runner_stop(struct runner *runner, unsigned side, uint32_t flags) {
    if (!runner->stop.is_set)
        runner->stop = (struct stop){true, side, flags};
    return false;
}

bool runner_cannot_record(struct runner *runner, unsigned side, const struct error *cause) {
    if (!runner->stop.is_set)
        error_set(&runner->stop.reason, "the %s command could not be recorded: %s",
                  side_names[side], cause->message);
    runner->stop.is_set = true;
    return false;
}

static bool stop_for_job(struct runner *runner, const struct job *job, uint32_t flags,
                         const char *how) {
    struct stop *stop = &runner->stop;
    if (stop->is_set)
        return false;
    runner_stop(runner, job->side, flags);
    stop->status = flags ? 0 : job->ended.status ? (uint32_t)job->ended.status : EXIT_FAILURE;
    error_set(&stop->reason, "the %s command %s: %s",
              job->option ? job->option : side_names[job->side], how, job->command);
    stop->is_of_run = flags != RUN_TIMED_OUT && job->keeper != &runner->hooks;
    keeper_last_words(job->keeper, &stop->last_words);
    return false;
}

bool job_blame(struct runner *runner, const struct job *job, const char *how) {
    char *by_status = format_text("failed with status %d", job->ended.status);
    stop_for_job(runner, job, job->option ? RUN_HOOK_FAILED : 0, how ? how : by_status);
    free(by_status);
    return false;
}

/* The check costs a process for each command of a pipeline, so only a side's first run has it. */
bool job_start(struct runner *runner, struct job *job, struct launch launch) {
    bool *has_run = &runner->sides[job->side].has_run;
    char *checked = job->option || !*has_run ? with_checked_pipelines(job->command) : NULL;
    *has_run |= !job->option;
    /* A crowded machine lets a woken command catch up, so pauses must take more than it does. */
    launch.longer_pauses = fmax(0, runner->crowding - 0.5);
    struct error error;
    bool done =
        keeper_start(job->keeper, checked ? checked : job->command, launch, &job->shell, &error);
    free(checked);
    if (done)
        return true;
    job->shell = 0;
    if (!runner->stop.is_set)
        runner->stop = (struct stop){true, .reason = error};
    return false;
}

void job_end(struct job *job) {
    if (!job->shell)
        return;
    keeper_end(job->keeper);
    keeper_collect(job->keeper, &job->ended);
    job->shell = 0;
}

bool job_await(struct runner *runner, struct job *job, double deadline) {
    enum { LONGEST_POLL = 1000 * 1000 };
    struct pollfd files[] = {{job->keeper->channel, POLLIN, 0}, {runner->signals, POLLIN, 0}};
    double left;
    do
        left = fmax(0, deadline - seconds_now());
    while (poll(files, COUNT_OF(files), (int)fmin(ceil(1000 * left), LONGEST_POLL)) <= 0 &&
           left > 0);
    bool is_interrupted = take_signals(runner);
    if (files->revents && !is_interrupted) {
        job->shell = 0;
        return keeper_collect(job->keeper, &job->ended) ||
               runner_stop(runner, job->side, RUN_INTERRUPTED);
    }
    job_end(job);
    return is_interrupted ? runner_stop(runner, job->side, RUN_INTERRUPTED)
                          : stop_for_job(runner, job, RUN_TIMED_OUT, "did not end in time");
}

void finish_recording(struct runner *runner, unsigned side, struct workload *ended,
                      struct run_shape *shape) {
    struct error error;
    double began = seconds_now();
    if (!side_recorder_finish(runner->sides[side].recorder, ended, shape, &error))
        runner_cannot_record(runner, side, &error);
    runner->naming_seconds += seconds_now() - began;
}

bool run_hook(struct runner *runner, unsigned side, const char *option, const char *command) {
    struct job job = {&runner->hooks, side, option, command};
    if (!command)
        return true;
    if (!job_start(runner, &job, (struct launch){.leftovers = LEFTOVERS_SPARED}))
        return false;
    keeper_release(job.keeper);
    return job_await(runner, &job, seconds_now() + fmax(FIRST_TIMEOUT, runner->options->timeout)) &&
           (!job.ended.status || job_blame(runner, &job, NULL));
}

/* A run gets more time where profconv itself slows it. */
double runner_deadline(const struct runner *runner, struct manner manner) {
    double seconds = runner->options->timeout ? runner->options->timeout
                     : runner->first_seconds
                         ? fmax(LEAST_TIMEOUT, TIMEOUT_PER_FIRST_RUN * runner->first_seconds)
                         : FIRST_TIMEOUT;
    return seconds_now() + seconds * (manner.is_paused     ? 1 + PAUSED_PER_RUNNING
                                      : manner.is_together ? COMMANDS
                                                           : 1);
}
