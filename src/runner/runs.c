#include "runner/runs.h"

#include "runner/servers.h"

/* A side's command on its way. */
struct attempt {
    struct job job;
    bool is_recorded;
    struct outcome *outcome;
};

static bool prepare(struct runner *runner, unsigned side) {
    return run_hook(runner, side, "--prepare", runner->options->prepare[side]);
}

static bool hold(struct runner *runner, struct attempt *attempt, struct manner manner) {
    struct job *job = &attempt->job;
    struct runner_side *side = &runner->sides[job->side];
    job->keeper = &side->keeper;
    job->command = runner->options->commands[job->side];
    struct launch launch = {manner.is_recorded && !runner->options->recording.no_runtimes,
                            manner.is_paused, manner.is_together, manner.core};
    if (!job_start(runner, job, launch))
        return false;
    struct error error;
    attempt->is_recorded =
        manner.is_recorded && side_recorder_follow(side->recorder, job->shell, &error);
    return attempt->is_recorded == manner.is_recorded ||
           runner_cannot_record(runner, job->side, &error);
}

static void finish(struct runner *runner, struct attempt *attempt) {
    struct job *job = &attempt->job;
    job_end(job);
    if (attempt->is_recorded)
        finish_recording(runner, job->side, &job->ended, &attempt->outcome->shape);
    attempt->outcome->usage = job->ended.usage;
}

/* All are ready before the first starts, and no recorder winds up before the last has ended. */
static bool run_at_once(struct runner *runner, struct attempt *attempts, size_t count,
                        struct manner manner) {
    bool done = true;
    for (size_t i = 0; i < count && done; i++)
        done = hold(runner, &attempts[i], manner);
    double deadline = runner_deadline(runner, manner);
    for (size_t i = 0; i < count && done; i++)
        keeper_release(attempts[i].job.keeper);
    for (size_t i = 0; i < count && done; i++)
        done = job_await(runner, &attempts[i].job, deadline) &&
               (!attempts[i].job.ended.status || job_blame(runner, &attempts[i].job, NULL));
    for (size_t i = 0; i < count; i++)
        finish(runner, &attempts[i]);
    return !runner->stop.is_set;
}

bool run_side(struct runner *runner, unsigned side, struct manner manner, struct outcome *outcome) {
    *outcome = (struct outcome){0};
    if (!prepare(runner, side))
        return false;
    double began = seconds_now();
    bool done =
        runner->options->load
            ? run_server(runner, side, manner, outcome)
            : run_at_once(runner, &(struct attempt){{.side = side}, .outcome = outcome}, 1, manner);
    if (!runner->first_seconds)
        runner->first_seconds = seconds_now() - began;
    return done;
}

/* The recorders' threads inherit the caller's cores. */
static bool run_together(struct runner *runner, unsigned first, struct manner manner,
                         struct outcome *outcomes) {
    struct attempt attempts[COMMANDS];
    for (unsigned turn = 0; turn < COMMANDS; turn++) {
        attempts[turn] =
            (struct attempt){{.side = first ^ turn}, .outcome = &outcomes[first ^ turn]};
        *attempts[turn].outcome = (struct outcome){0};
        if (!prepare(runner, first ^ turn))
            return false;
    }
    cpu_set_t others = runner->cores;
    CPU_CLR(manner.core, &others);
    if (CPU_COUNT(&others))
        sched_setaffinity(0, sizeof others, &others);
    double began = seconds_now();
    bool done = run_at_once(runner, attempts, COMMANDS, manner);
    if (!runner->first_seconds)
        runner->first_seconds = (seconds_now() - began) / COMMANDS;
    sched_setaffinity(0, sizeof runner->cores, &runner->cores);
    return done;
}

bool run_pair(struct runner *runner, unsigned first, struct manner manner,
              struct outcome outcomes[COMMANDS]) {
    if (manner.is_together)
        return run_together(runner, first, manner, outcomes);
    if (!run_side(runner, first, manner, &outcomes[first]) ||
        !run_side(runner, !first, manner, &outcomes[!first]))
        return false;
    struct run_usage usage = outcomes[!first].usage;
    if (manner.is_recorded && usage.cpu_wait < usage.elapsed)
        runner->crowding = (double)usage.cpu_wait / (double)(usage.elapsed - usage.cpu_wait);
    return true;
}
