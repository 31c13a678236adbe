#include "runner/contest.h"

#include <math.h>
#include <unistd.h>

#include "record/cpu_times.h"
#include "runner/findings.h"
#include "runner/probe.h"
#include "runner/runs.h"

/* One pair has no spread, and one order. */
enum { LEAST_PAIRS = 2 };
enum { NEW_SIDE = 1 };

bool contest_open(struct contest *contest, struct error *error) {
    return runner_open(&contest->runner, &contest->options->runner, error);
}

void contest_close(struct contest *contest) {
    runner_close(&contest->runner);
    notes_deinit(&contest->notes);
}

/* The checks are made when this many pairs have run. */
static unsigned least_pairs(const struct contest_options *options) {
    return options->runs && options->runs < LEAST_PAIRS ? options->runs : LEAST_PAIRS;
}

static void tell(const struct contest *contest, int phase, unsigned warm_ups_left) {
    const struct contest_options *options = contest->options;
    double spent = seconds_now() - contest->began,
           pairs = options->runs ? options->runs : LEAST_PAIRS,
           pairs_left = warm_ups_left + fmax(0, pairs - contest->pairs);
    if (!options->is_fixed_work && (contest->pairs < least_pairs(options) || phase == PHASE_PROBE))
        pairs_left += (double)PROBE_LENGTH / COMMANDS;
    double expected =
        fmax(spent + pairs_left * contest->pair_seconds, options->runs ? 0 : options->most_seconds);
    contest->progress.take(
        contest->progress.context,
        &(struct progress){phase, contest->pairs, spent, contest->pair_seconds ? expected : 0});
}

static int least_busy_core(const cpu_set_t *allowed) {
    enum { MICROSECONDS_WATCHED = 100 * 1000 }; /* ten of the kernel's ticks */
    struct cpu_times before, after;
    cpu_times_init(&before);
    usleep(CPU_COUNT(allowed) > 1 ? MICROSECONDS_WATCHED : 0);
    cpu_times_init(&after);
    int best = sched_getcpu();
    uint64_t most_idle = 0;
    /* The last wins a tie, since the first cores tend to take the interrupts. */
    for (size_t core = 0; core < before.by_cpu.count && core < after.by_cpu.count; core++) {
        uint64_t idle = after.by_cpu.items[core].idle - before.by_cpu.items[core].idle;
        if (CPU_ISSET(core, allowed) && idle >= most_idle) {
            best = (int)core;
            most_idle = idle;
        }
    }
    cpu_times_deinit(&before);
    cpu_times_deinit(&after);
    return best;
}

/*
 * One choice holds for both sides, so that all runs are measured alike. A run without a recorder
 * has nothing but CPU time, and lacks that of children which are not waited for.
 */
static void choose_measure(struct contest *contest, const struct outcome *outcomes) {
    contest->runs_unrecorded =
        contest->options->runner.recording.with_wall &&
        (is_dear_to_record(&outcomes[0]) || is_dear_to_record(&outcomes[NEW_SIDE])) &&
        !outcomes[0].shape.unwaited_for && !outcomes[NEW_SIDE].shape.unwaited_for;
}

/* Always in turn and on all cores, where a pool that goes by their number shows its parallel work.
 */
static bool warm_up(struct contest *contest) {
    unsigned count = contest->options->warm_ups;
    for (unsigned done = 0; done < count; done++) {
        struct outcome outcomes[COMMANDS];
        tell(contest, PHASE_WARM_UP, count - done);
        double began = seconds_now() - contest->runner.naming_seconds;
        if (!run_pair(&contest->runner, 0, (struct manner){.is_recorded = true}, outcomes))
            return false;
        choose_measure(contest, outcomes);
        contest->pair_seconds = (seconds_now() - contest->runner.naming_seconds - began) *
                                (1 + contest->runs_unrecorded);
        for (unsigned side = 0; side < COMMANDS; side++) {
            contest->sides[side].is_parallel = works_in_parallel(&outcomes[side]);
            if (!done)
                contest->sides[side].first_warm_up = outcomes[side];
        }
    }
    return true;
}

static bool begin(struct contest *contest) {
    const struct contest_options *options = contest->options;
    contest->began = seconds_now();
    if (options->runner.setup)
        tell(contest, PHASE_SETUP, 0);
    contest->is_set_up = run_hook(&contest->runner, 0, "--setup", options->runner.setup);
    contest->began = seconds_now(); /* a build must not use up the time for runs */
    if (!contest->is_set_up || !warm_up(contest))
        return false;
    contest->core = options->runner.is_together ? least_busy_core(&contest->runner.cores) : 0;
    contest->pairs_began = seconds_now();
    return true;
}

static bool wants_a_pair(const struct contest *contest) {
    const struct contest_options *options = contest->options;
    if (contest->runner.stop.is_set || contest->has_finding)
        return false;
    return options->runs ? contest->pairs < options->runs
                         : contest->pairs < LEAST_PAIRS ||
                               seconds_now() - contest->began + contest->pair_seconds <=
                                   options->most_seconds;
}

/* Only the new command is probed: that is where slower code could hide. */
static void check_first_pairs(struct contest *contest, struct judged_run *runs) {
    const struct contest_options *options = contest->options;
    for (unsigned side = 0; side < COMMANDS; side++) {
        const struct contestant *own = &contest->sides[side];
        uint32_t found = (!options->accepts_cache &&
                                  is_cached(&own->first_warm_up, own->cpu_seconds / contest->pairs)
                              ? RUN_CACHED
                              : 0) |
                         (options->runner.is_together && own->is_parallel ? RUN_PARALLEL : 0);
        runs[side].flags |= found;
        contest->has_finding |= found != 0;
    }
    if (contest->has_finding || options->is_fixed_work)
        return;
    tell(contest, PHASE_PROBE, 0);
    double began = seconds_now(),
           usual = options->runner.is_together
                       ? 0
                       : contest->sides[NEW_SIDE].cpu_seconds / contest->pairs;
    contest->has_finding = is_bounded_by_time(&contest->runner, NEW_SIDE, usual, &contest->notes);
    runs[NEW_SIDE].flags |= contest->has_finding ? RUN_TIME_BOUND : 0;
    contest->pairs_began += seconds_now() - began;
}

/* The order AB BA BA AB cancels a drift of the machine, and whatever alternates. */
static bool run_judged_pair(struct contest *contest, struct judged_run *runs) {
    const struct contest_options *options = contest->options;
    unsigned first = (unsigned)__builtin_parity(contest->pairs);
    struct manner manner = {
        .is_recorded = true, .is_together = options->runner.is_together, .core = contest->core};
    struct outcome recorded[COMMANDS], plain[COMMANDS] = {0};
    if (!run_pair(&contest->runner, first, manner, recorded))
        return false;
    if (!options->warm_ups && !contest->pairs)
        choose_measure(contest, recorded);
    manner.is_recorded = false;
    if (contest->runs_unrecorded && !run_pair(&contest->runner, first, manner, plain))
        return false;
    contest->pairs++;
    for (unsigned side = 0; side < COMMANDS; side++) {
        struct contestant *own = &contest->sides[side];
        own->cpu_seconds += cpu_seconds(contest->runs_unrecorded ? &plain[side] : &recorded[side]);
        own->is_parallel |= contest->pairs == 1 && works_in_parallel(&recorded[side]);
        runs[side] =
            (struct judged_run){side_recorder_capture(contest->runner.sides[side].recorder),
                                contest->pairs, plain[side].usage.user + plain[side].usage.system,
                                options->runner.is_together ? RUN_TOGETHER : 0};
    }
    return true;
}

bool contest_next(struct contest *contest, struct judged_run runs[COMMANDS]) {
    if (!contest->began && !begin(contest))
        return false;
    if (contest->pairs) /* the caller's time between pairs counts too */
        contest->pair_seconds = (seconds_now() - contest->pairs_began) / contest->pairs;
    if (!wants_a_pair(contest))
        return false;
    tell(contest, PHASE_PAIRS, 0);
    if (!run_judged_pair(contest, runs))
        return false;
    if (contest->pairs == least_pairs(contest->options))
        check_first_pairs(contest, runs);
    return true;
}

void contest_clean_up(struct contest *contest) {
    if (contest->is_set_up)
        run_hook(&contest->runner, NEW_SIDE, "--cleanup", contest->options->runner.cleanup);
}
