#include "record/recorder.h"

#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/parallel.h"
#include "record/description.h"
#include "record/drainer.h"
#include "record/negotiation.h"
#include "record/running.h"
#include "record/wait_catcher.h"

/* Milliseconds. A round must be longer than a record can lag behind its own time. */
enum { ROUND_LENGTH = 40, LONGEST_SLEEP = 10, MILLISECOND = 1000 * 1000 };

#define LEAST_UNSHARED 0.95

enum { SIGNALS, DRAINERS, FIRST_TRACKER };

struct watch {
    struct recorder *recorder;
    struct capture_writer *writer;
    struct drainer *drainers;    /* by ring */
    VECTOR(struct pollfd) files; /* in the order above */
    size_t live_counters;
    byte_list records; /* that the writer has yet to get */
    struct wait_catcher catcher;
    struct run_usage first_usage, last_usage; /* of -p and -t */
    uint64_t length;                          /* in milliseconds */
    int signal;                               /* that asked it to end, or 0 */
    uint64_t last_moment;                     /* after that signal, in milliseconds */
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

bool recorder_open(struct recorder *recorder) {
    const struct record_options *options = recorder->options;
    task_list tasks = {0};
    bool done = capture_file_open(&recorder->file, options->output, &recorder->error) &&
                list_tasks(options, &tasks, &recorder->error);
    if (!tasks.count)
        vector_push(&tasks, follows_workload(options) ? recorder->workload.pid : -1);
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

static void show_to_catcher(struct watch *watch, size_t start) {
    if (watch->recorder->plan.waits.size && start < watch->records.count)
        wait_catcher_follow(&watch->catcher, (struct bytes){watch->records.items + start,
                                                            watch->records.count - start});
}

static void collect(struct watch *watch, bool wholly, bool skips_samples) {
    size_t start = watch->records.count;
    for (size_t i = 0; i < watch->recorder->counters.rings.count; i++)
        if (!(skips_samples && watch->drainers[i].ring->has_samples))
            drainer_collect(&watch->drainers[i], wholly || !watch->drainers[i].task.has_thread,
                            &watch->records);
    show_to_catcher(watch, start);
}

static void collect_wholly(void *watch) {
    collect(watch, true, false);
}

static void drain(struct watch *watch, bool ends_round, bool is_last) {
    bool skips_samples = capture_writer_is_swamped(watch->writer) && !is_last;
    bool is_bursting = watch->files.items[DRAINERS].revents;
    collect(watch, ends_round || !is_bursting, skips_samples);
    if (watch->records.count || ends_round)
        capture_writer_give(watch->writer, &watch->records, ends_round && !skips_samples);
}

/* Meanwhile, waits are caught. */
static void sleep_until_news(struct watch *watch) {
    uint64_t end = time_on(CLOCK_MONOTONIC) + LONGEST_SLEEP * MILLISECOND;
    bool catches = watch->recorder->plan.waits.size && !capture_writer_is_swamped(watch->writer);
    for (bool goes_on = true; goes_on;) {
        uint64_t pause = catches ? wait_catcher_work(&watch->catcher) : LONGEST_SLEEP * MILLISECOND;
        goes_on = !ppoll(watch->files.items, watch->files.count, &(struct timespec){0, (long)pause},
                         NULL) &&
                  time_on(CLOCK_MONOTONIC) < end;
    }
}

/*
 * The workload gets time to shut down, but less than CI services and containers give before they
 * kill. `timeout` sends its signal twice. A JVM takes SIGQUIT as a request for a thread dump.
 */
static void take_signal(struct watch *watch, const struct signalfd_siginfo *signal) {
    enum { GRACE = 5000, GRACE_WHEN_ASKED_AGAIN = 200 };
    pid_t workload = watch->recorder->workload.pid;
    if (workload && signal->ssi_code != SI_KERNEL) /* what a terminal sends has reached it too */
        kill(workload, (int)signal->ssi_signo);
    if (workload && signal->ssi_signo == SIGQUIT)
        return;
    watch->last_moment = milliseconds() + (watch->signal ? GRACE_WHEN_ASKED_AGAIN : GRACE);
    watch->signal = (int)signal->ssi_signo;
}

/* False when it is time to stop. */
static bool wait_for_news(struct watch *watch) {
    struct workload *workload = &watch->recorder->workload;
    sleep_until_news(watch);
    if (watch->files.items[DRAINERS].revents)
        eventfd_read(watch->files.items[DRAINERS].fd, &(eventfd_t){0});
    for (size_t i = FIRST_TRACKER; i < watch->files.count; i++) {
        if (watch->files.items[i].revents & (POLLHUP | POLLERR)) {
            watch->files.items[i].fd = -1;
            watch->live_counters--;
        }
    }
    struct signalfd_siginfo signal;
    while (watch->files.items[SIGNALS].revents &&
           read(watch->files.items[SIGNALS].fd, &signal, sizeof signal) > 0) {
        if (signal.ssi_signo != SIGCHLD)
            take_signal(watch, &signal);
        else if (workload->pid && workload_reap(workload, false))
            return false;
    }
    if (watch->signal && (!workload->pid || milliseconds() >= watch->last_moment))
        return false;
    return (watch->live_counters || workload->pid) && !capture_writer_has_failed(watch->writer);
}

/* Threads that are already there may not switch for a long time, so their states are read. */
static void begin_wall(struct watch *watch) {
    task_list tasks = {0};
    struct error ignored;
    list_tasks(watch->recorder->options, &tasks, &ignored);
    vector_each (tid, &tasks)
        put_thread_state(&watch->records, &watch->recorder->plan.tracker, *tid);
    vector_deinit(&tasks);
    show_to_catcher(watch, 0);
    go_before_others();
    prctl(PR_SET_TIMERSLACK, 1); /* else the workload's own timers would set off the looks */
}

/* A switch of no thread marks the end. */
static void end_wall(struct watch *watch) {
    put_switch(&watch->records, &watch->recorder->plan.tracker, 0, 0, false);
    go_with_others();
}

/* A target's times are gone when it is. */
static void read_usage(struct watch *watch) {
    struct run_usage usage = usage_of_targets(watch->recorder->options);
    if (usage.user >= watch->last_usage.user && usage.system >= watch->last_usage.system)
        watch->last_usage = usage;
}

static void watch_until_the_end(struct watch *watch) {
    struct recorder *recorder = watch->recorder;
    uint32_t event_count = (uint32_t)recorder->plan.events.count;
    uint64_t began = milliseconds(), round_began = began;
    bool is_delayed = recorder->options->delay;
    watch->first_usage = watch->last_usage = usage_of_targets(recorder->options);
    if (recorder->options->with_wall)
        begin_wall(watch);
    while (wait_for_news(watch)) {
        uint64_t now = milliseconds();
        if (is_delayed && now - began >= recorder->options->delay) {
            counters_switch(&recorder->counters, 0, event_count, true);
            is_delayed = false;
        }
        bool ends_round = now - round_began >= ROUND_LENGTH;
        drain(watch, ends_round, false);
        if (ends_round)
            read_usage(watch);
        round_began = ends_round ? milliseconds() : round_began;
    }
    if (recorder->options->with_wall)
        end_wall(watch);
    counters_switch(&recorder->counters, 0, switches_place(&recorder->plan) + 1, false);
    read_usage(watch);
    watch->length = milliseconds() - began;
    drain(watch, true, true);
}

/* LOST records miss what was dropped after the last record that found room; the counters do not. */
static void add_losses(struct recorder *recorder, struct capture_writer *writer) {
    const struct counters *counters = &recorder->counters;
    const struct plan *plan = &recorder->plan;
    byte_list records = {0};
    recorder->lost_tracking =
        counters_lost(counters, tracker_place(plan), plan->tracker.read_format);
    vector_each (event, &plan->events) {
        uint64_t lost = counters_lost(counters, event->place, event->attr.read_format);
        vector_each (file, &counters->files) {
            if (file->event == event->place && (lost || recorder->lost_tracking)) {
                put_lost_samples(&records, &event->attr, file->id, lost);
                break;
            }
        }
        recorder->lost_samples += lost;
        bool takes_counter =
            event->attr.type != PERF_TYPE_SOFTWARE && event->attr.type != PERF_TYPE_TRACEPOINT;
        double share = takes_counter ? counters_running_share(counters, plan, event->place) : 1;
        if (share < LEAST_UNSHARED) {
            note(&recorder->notes,
                 "%s was multiplexed, and counted for only %.0f%% of the time; record fewer events "
                 "at once",
                 event->name, 100 * share);
            recorder->was_multiplexed = true;
        }
    }
    capture_writer_give(writer, &records, false);
}

static struct recorded_run describe_run(const struct watch *watch, struct run_clock *clock) {
    const struct record_options *options = watch->recorder->options;
    const struct workload *workload = &watch->recorder->workload;
    struct recorded_run run = {RUN_PARTIAL, .usage.elapsed = watch->length * MILLISECOND};
    if (options->pids.count || options->tids.count) {
        run.flags |= RUN_MEASURED;
        run.usage.user = watch->last_usage.user - watch->first_usage.user;
        run.usage.system = watch->last_usage.system - watch->first_usage.system;
    }
    if (!follows_workload(options))
        return run;
    if (workload->pid) { /* it was interrupted, and has yet to end */
        run.status = watch->signal ? KILLED_BASE + (uint32_t)watch->signal : 0;
        return run;
    }
    run.flags =
        RUN_MEASURED | (options->delay || options->no_inherit || watch->signal ? RUN_PARTIAL : 0);
    run.status = (uint32_t)workload->status;
    run.usage = workload->usage;
    run_clock_finish(clock, workload->cpu_wait, &run.usage);
    return run;
}

static bool record_with(struct recorder *recorder, struct drainer *drainers, int signals) {
    const struct record_options *options = recorder->options;
    uint32_t event_count = (uint32_t)recorder->plan.events.count;
    if (!follows_workload(options))
        counters_switch(&recorder->counters, options->delay ? event_count : 0,
                        switches_place(&recorder->plan) + 1, true);
    if ((recorder->exec_failure = workload_release(&recorder->workload)))
        return fail(&recorder->error, "cannot run %s: %s", options->workload[0],
                    strerror(recorder->exec_failure));
    if (!capture_file_install(&recorder->file, &recorder->error))
        return false;
    struct run_clock clock = {recorder->workload.pid, options->clock, usable_cpus()};
    struct watch watch = {
        .recorder = recorder,
        .drainers = drainers,
        .writer = capture_writer_start(
            &recorder->info, &recorder->plan, options, recorder->file.descriptor,
            recorder->file.is_pipe,
            (struct record_followers){&clock, &recorder->environment, drainers->runtimes},
            &recorder->notes)};
    watch.catcher = (struct wait_catcher){&recorder->info,
                                          options->clock,
                                          {collect_wholly, &watch, &watch.records},
                                          drainers->runtimes};
    vector_push(&watch.files, (struct pollfd){signals, POLLIN, 0});
    vector_push(&watch.files, (struct pollfd){drainers->events.saved, POLLIN, 0});
    vector_each (file, &recorder->counters.files)
        if (file->event == event_count)
            vector_push(&watch.files, (struct pollfd){file->descriptor, POLLIN, 0});
    watch.live_counters = watch.files.count - FIRST_TRACKER;
    watch_until_the_end(&watch);
    vector_deinit(&watch.files);
    add_losses(recorder, watch.writer);
    capture_writer_catch_up(watch.writer);
    if (watch.catcher.denials)
        explain_denied_snapshots(&recorder->notes);
    wait_catcher_deinit(&watch.catcher);
    struct recorded_run run = describe_run(&watch, &clock);
    run.flags |= (recorder->lost_tracking ? RUN_LOST_MAPS : 0) |
                 (recorder->was_multiplexed ? RUN_MULTIPLEXED : 0);
    if (follows_workload(options) && (recorder->workload.pid || run_clock_has_survivors(&clock)))
        note(&recorder->notes, "%s still running, and what it does from now on is not recorded",
             recorder->workload.pid ? "the command is" : "a child of the command is");
    run_clock_deinit(&clock);
    vector_append(&run.labels, options->labels.items, options->labels.count);
    environment_describe(&recorder->environment, &recorder->notes, &run.labels);
    if (drainers->runtimes)
        runtimes_ask_jvms(drainers->runtimes);
    bool done = capture_writer_finish(watch.writer, &run, &recorder->totals, &recorder->error);
    environment_clean_up(&recorder->environment);
    vector_deinit(&run.labels);
    if (!recorder->lost_samples && !recorder->lost_tracking)
        recorder->lost_samples = recorder->totals.lost;
    return done;
}

struct crew {
    struct drainer *drainers;
    size_t count;
};

static void hasten(void *context) {
    const struct crew *crew = context;
    for (size_t i = 0; i < crew->count; i++)
        drainer_hasten(&crew->drainers[i]);
}

/* Their frames are joined to stacks as those are unwound. */
static bool reads_runtimes(const struct recorder *recorder) {
    bool unwinds = false;
    vector_each (event, &recorder->plan.events)
        unwinds |= event->stacks.mode == STACKS_UNWOUND;
    return unwinds && !recorder->options->no_runtimes;
}

static bool record_with_drainers(struct recorder *recorder, int signals) {
    size_t count = recorder->counters.rings.count;
    struct drainer_events events = {eventfd(0, EFD_CLOEXEC), eventfd(0, EFD_CLOEXEC)};
    if (events.saved < 0 || events.stop < 0)
        return fail(&recorder->error, "cannot watch the buffers: %m");
    struct drainer *drainers = allocate(count, sizeof *drainers);
    struct crew crew = {drainers, count};
    struct runtimes *runtimes =
        reads_runtimes(recorder) ? runtimes_create(&recorder->info, (struct haste){hasten, &crew})
                                 : NULL;
    for (size_t i = 0; i < count; i++) {
        drainers[i] = (struct drainer){
            &recorder->counters,
            &recorder->counters.rings.items[i],
            &recorder->info,
            events,
            runtimes,
            .filler.architecture = architecture_of_gaps(&recorder->plan, recorder->options)};
        drainer_start(&drainers[i]);
    }
    bool done = record_with(recorder, drainers, signals);
    eventfd_write(events.stop, 1);
    for (size_t i = 0; i < count; i++)
        drainer_finish(&drainers[i]);
    runtimes_destroy(runtimes, &recorder->notes);
    free(drainers);
    close(events.saved);
    close(events.stop);
    return done;
}

bool recorder_run(struct recorder *recorder) {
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
    bool done = signals >= 0 ? record_with_drainers(recorder, signals)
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
    counters_close(&recorder->counters);
    capture_file_close(&recorder->file);
    capture_info_deinit(&recorder->info);
    workload_reap(&recorder->workload, true);
}
