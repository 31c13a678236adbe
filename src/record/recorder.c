#include "record/recorder.h"

#include <signal.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/parallel.h"
#include "record/cpu_times.h"
#include "record/description.h"
#include "record/ring_source.h"
#include "record/running.h"
#include "record/state_source.h"
#include "record/wait_catcher.h"

/* Milliseconds. A round must be longer than a record can lag behind its own time. */
enum { ROUND_LENGTH = 40, LONGEST_SLEEP = 10, MILLISECOND = 1000 * 1000 };

struct recording {
    struct recorder *recorder;
    struct capture_writer *writer;
    struct sources sources; /* its first file is that of the signals, or the host's `stop` */
    struct run_usage first_usage, last_usage; /* of -p and -t */
    struct machine_time machine;
    uint64_t length;      /* in milliseconds */
    int signal;           /* that asked it to end, or 0 */
    uint64_t last_moment; /* after that signal, in milliseconds */
};

static bool open_counters(struct recorder *recorder, const task_list *tasks) {
    if (counters_open(&recorder->counters, &recorder->plan, recorder->options, tasks,
                      &recorder->notes, &recorder->error))
        return true;
    if (!recorder->plan.can_estimate_instead)
        return false;
    counters_close(&recorder->counters);
    plan_deinit(&recorder->plan);
    return plan_init(&recorder->plan, recorder->options, &recorder->notes, &recorder->error) &&
           open_counters(recorder, tasks);
}

static pid_t first_process(const struct recorder *recorder) {
    return recorder->host ? recorder->host->pid : recorder->workload.pid;
}

bool recorder_open(struct recorder *recorder) {
    const struct record_options *options = recorder->options;
    task_list tasks = {0};
    bool done =
        (recorder->host || capture_file_open(&recorder->file, options->output, &recorder->error)) &&
        list_tasks(options, &tasks, &recorder->error);
    if (!tasks.count)
        vector_push(&tasks, follows_workload(options) ? first_process(recorder) : -1);
    done = done && open_counters(recorder, &tasks);
    vector_deinit(&tasks);
    if (done)
        describe_recording(&recorder->info, &recorder->plan, &recorder->counters, options,
                           &recorder->notes);
    return done;
}

static uint64_t milliseconds(void) {
    return time_on(CLOCK_MONOTONIC) / MILLISECOND;
}

/* A round cannot end while samples are left in their buffers. */
static void drain(struct recording *recording, bool ends_round, bool is_last) {
    bool skips_samples = capture_writer_is_backlogged(recording->writer) && !is_last;
    sources_collect(&recording->sources, skips_samples ? COLLECT_NO_SAMPLES
                                         : ends_round  ? COLLECT_ALL
                                                       : COLLECT_READY);
    if (recording->sources.records.count || ends_round)
        capture_writer_give(recording->writer, &recording->sources.records,
                            ends_round && !skips_samples);
}

/*
 * The workload gets time to shut down, but less than CI services and containers give before they
 * kill. `timeout` sends its signal twice. A JVM takes SIGQUIT as a request for a thread dump.
 */
static void take_signal(struct recording *recording, const struct signalfd_siginfo *signal) {
    enum { GRACE = 5000, GRACE_WHEN_ASKED_AGAIN = 200 };
    pid_t workload = recording->recorder->workload.pid;
    if (workload && signal->ssi_code != SI_KERNEL) /* what a terminal sends has reached it too */
        kill(workload, (int)signal->ssi_signo);
    if (workload && signal->ssi_signo == SIGQUIT)
        return;
    recording->last_moment = milliseconds() + (recording->signal ? GRACE_WHEN_ASKED_AGAIN : GRACE);
    recording->signal = (int)signal->ssi_signo;
}

/* False when it is time to stop. */
static bool wait_for_news(struct recording *recording) {
    struct workload *workload = &recording->recorder->workload;
    bool is_live = sources_sleep(&recording->sources, LONGEST_SLEEP * MILLISECOND,
                                 !capture_writer_is_backlogged(recording->writer));
    const struct pollfd *signals = recording->sources.files.items;
    if (recording->recorder->host)
        return !signals->revents && !capture_writer_has_failed(recording->writer);
    struct signalfd_siginfo signal;
    while (signals->revents && read(signals->fd, &signal, sizeof signal) > 0) {
        if (signal.ssi_signo != SIGCHLD)
            take_signal(recording, &signal);
        else if (workload->pid && workload_reap(workload, false))
            return false;
    }
    if (recording->signal && (!workload->pid || milliseconds() >= recording->last_moment))
        return false;
    return (is_live || workload->pid) && !capture_writer_has_failed(recording->writer);
}

/* A target's times are gone when it is. */
static void read_usage(struct recording *recording) {
    struct run_usage usage = usage_of_targets(recording->recorder->options);
    if (usage.user >= recording->last_usage.user && usage.system >= recording->last_usage.system)
        recording->last_usage = usage;
}

static struct machine_time machine_time_since(const struct cpu_times *before) {
    struct cpu_times now;
    cpu_times_init(&now);
    uint64_t taken = now.all.taken - before->all.taken;
    struct machine_time spent = {now.all.charged - before->all.charged, taken,
                                 taken + (now.all.taken ? now.tick : 0)};
    cpu_times_deinit(&now);
    return spent;
}

static void record_until_the_end(struct recording *recording) {
    const struct record_options *options = recording->recorder->options;
    uint64_t began = milliseconds(), round_began = began;
    recording->first_usage = recording->last_usage = usage_of_targets(options);
    if (options->with_wall) {
        raise_priority();
        prctl(PR_SET_TIMERSLACK, 1); /* else the workload's own timers would set off the samples */
    }
    struct cpu_times before;
    cpu_times_init(&before);
    const struct recording_host *host = recording->recorder->host;
    if (host)
        eventfd_write(host->ready, 1);
    while (wait_for_news(recording)) {
        bool ends_round = milliseconds() - round_began >= ROUND_LENGTH;
        drain(recording, ends_round, false);
        if (ends_round)
            read_usage(recording);
        round_began = ends_round ? milliseconds() : round_began;
    }
    sources_stop(&recording->sources);
    if (options->with_wall)
        restore_priority();
    read_usage(recording);
    recording->length = milliseconds() - began;
    recording->machine = machine_time_since(&before);
    cpu_times_deinit(&before);
    if (host && !eventfd_read(host->stop, &(eventfd_t){0}))
        recording->recorder->workload = host->ended;
    drain(recording, true, true);
    sources_finish(&recording->sources);
    capture_writer_give(recording->writer, &recording->sources.records, false);
    capture_writer_catch_up(recording->writer);
}

static struct recorded_run describe_run(const struct recording *recording,
                                        struct run_clock *clock) {
    const struct record_options *options = recording->recorder->options;
    const struct workload *workload = &recording->recorder->workload;
    struct recorded_run run = {RUN_PARTIAL, .usage.elapsed = recording->length * MILLISECOND};
    if (recording->recorder->host && !follows_workload(options)) {
        run = (struct recorded_run){RUN_MEASURED | RUN_SERVER, .usage = workload->usage};
        run_clock_add_unwaited(clock, recording->machine, &run.usage);
    } else if (options->pids.count || options->tids.count) {
        run.flags |= RUN_MEASURED;
        run.usage.user = recording->last_usage.user - recording->first_usage.user;
        run.usage.system = recording->last_usage.system - recording->first_usage.system;
    }
    if (!follows_workload(options))
        return run;
    if (workload->pid) { /* it was interrupted, and has yet to end */
        run.status = recording->signal ? KILLED_BASE + (uint32_t)recording->signal : 0;
        return run;
    }
    run.flags = RUN_MEASURED |
                (options->delay || options->no_inherit || recording->signal ? RUN_PARTIAL : 0);
    run.status = (uint32_t)workload->status;
    run.usage = workload->usage;
    run_clock_add_unwaited(clock, recording->machine, &run.usage);
    run_clock_finish(clock, workload->cpu_wait, &run.usage);
    if (clock->shape.has_escaped && run.usage.elapsed < recording->length * MILLISECOND)
        run.usage.elapsed = recording->length * MILLISECOND; /* its records ended before it did */
    return run;
}

/* Completes the capture, once the writer has caught up. */
static bool finish_capture(struct recording *recording, struct run_clock *clock,
                           const struct runtimes *runtimes) {
    struct recorder *recorder = recording->recorder;
    const struct record_options *options = recorder->options;
    struct losses *losses = &recorder->losses;
    *losses = recording->sources.losses;
    notes_append(&recorder->notes, &recording->sources.notes);
    struct recorded_run run = describe_run(recording, clock);
    run.flags |=
        (losses->tracking ? RUN_LOST_MAPS : 0) | (losses->was_multiplexed ? RUN_MULTIPLEXED : 0);
    recorder->usage = run.usage;
    recorder->shape = clock->shape;
    if (clock->shape.has_escaped && !losses->tracking) {
        run.flags |= RUN_ESCAPED;
        note(
            &recorder->notes,
            "the kernel stopped recording a process at the exec of a setuid or unreadable program");
    }
    if (follows_workload(options) && (recorder->workload.pid || run_clock_has_survivors(clock)))
        note(&recorder->notes, "%s still running, and what it does from now on is not recorded",
             recorder->workload.pid ? "the command is" : "a child of the command is");
    vector_append(&run.labels, options->labels.items, options->labels.count);
    environment_describe(&recorder->environment, &recorder->notes, &run.labels);
    if (runtimes)
        runtimes_fall_back(runtimes);
    bool done = capture_writer_finish(recording->writer, &run, &recorder->totals, &recorder->error);
    environment_clean_up(&recorder->environment);
    vector_deinit(&run.labels);
    if (!losses->samples && !losses->tracking)
        losses->samples = recorder->totals.lost;
    return done;
}

static bool record_with(struct recorder *recorder, struct ring_source *rings, int signals) {
    const struct record_options *options = recorder->options;
    if ((recorder->exec_failure = workload_release(&recorder->workload)))
        return fail(&recorder->error, "cannot run %s: %s", options->workload[0],
                    strerror(recorder->exec_failure));
    if (!capture_file_install(&recorder->file, &recorder->error))
        return false;
    struct run_clock clock = {first_process(recorder), options->clock, usable_cpus()};
    run_clock_poll(&clock);
    struct recording recording = {
        .recorder = recorder,
        .writer = capture_writer_start(
            &recorder->info, &recorder->plan, options, recorder->file.descriptor,
            recorder->file.is_pipe,
            (struct record_observers){follows_workload(options) || recorder->host ? &clock : NULL,
                                      &recorder->environment, rings->runtimes,
                                      recorder->host ? recorder->host->memory : NULL},
            &recorder->notes)};
    struct wait_catcher catcher = {&recorder->info, options->clock, rings->runtimes};
    vector_push(&recording.sources.files, (struct pollfd){signals, POLLIN, 0});
    add_ring_source(&recording.sources, rings);
    if (recorder->plan.waits.size)
        add_wait_catcher(&recording.sources, &catcher);
    if (options->with_wall)
        add_state_source(&recording.sources, &recorder->plan, options);
    record_until_the_end(&recording);
    bool done = finish_capture(&recording, &clock, rings->runtimes);
    wait_catcher_deinit(&catcher);
    sources_deinit(&recording.sources);
    run_clock_deinit(&clock);
    return done;
}

/* Their frames are joined to stacks as those are unwound. */
static bool reads_runtimes(const struct recorder *recorder) {
    bool unwinds = false;
    vector_each (event, &recorder->plan.events)
        unwinds |= event->stacks.mode == STACKS_UNWOUND;
    return unwinds && !recorder->options->no_runtimes;
}

static bool record_with_rings(struct recorder *recorder, int signals) {
    struct ring_source rings = {&recorder->counters, &recorder->plan, recorder->options,
                                &recorder->info};
    if (reads_runtimes(recorder))
        rings.runtimes = runtimes_create(
            &recorder->info, (struct wakeup_request){ring_source_wake_per_sample, &rings});
    bool done = ring_source_open(&rings) ? record_with(recorder, &rings, signals)
                                         : fail(&recorder->error, "cannot watch the buffers: %m");
    ring_source_close(&rings);
    runtimes_destroy(rings.runtimes, &recorder->notes);
    return done;
}

bool recorder_run(struct recorder *recorder) {
    if (recorder->host)
        return record_with_rings(recorder, recorder->host->stop);
    sigset_t handled, before;
    sigemptyset(&handled);
    sigaddset(&handled, SIGINT);
    sigaddset(&handled, SIGTERM);
    sigaddset(&handled, SIGQUIT);
    if (!is_ignored(SIGHUP))
        sigaddset(&handled, SIGHUP);
    sigaddset(&handled, SIGCHLD);
    pthread_sigmask(SIG_BLOCK, &handled, &before);
    int signals = signalfd(-1, &handled, SFD_NONBLOCK | SFD_CLOEXEC);
    bool done = signals >= 0 ? record_with_rings(recorder, signals)
                             : fail(&recorder->error, "cannot watch for signals: %m");
    /* A signal that came while the file was being finished has had its effect. */
    for (struct signalfd_siginfo late; signals >= 0 && read(signals, &late, sizeof late) > 0;)
        ;
    if (signals >= 0)
        close(signals);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return done;
}

void recorder_close(struct recorder *recorder) {
    environment_clean_up(&recorder->environment);
    counters_close(&recorder->counters);
    capture_file_close(&recorder->file);
    capture_info_deinit(&recorder->info);
    workload_reap(&recorder->workload, true);
}
