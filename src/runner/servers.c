#include "runner/servers.h"

#include <math.h>
#include <poll.h>

#include "record/processes.h"

/* Waits up to so many milliseconds for that. */
static bool has_ended(struct job *server, int milliseconds) {
    if (server->shell &&
        poll(&(struct pollfd){server->keeper->channel, POLLIN, 0}, 1, milliseconds) > 0)
        job_end(server);
    return !server->shell;
}

static bool run_client(struct runner *runner, struct job *client, bool is_paused, double deadline) {
    if (!job_start(runner, client, (struct launch){.is_paused = is_paused}))
        return false;
    keeper_release(client->keeper);
    return job_await(runner, client, deadline);
}

/* It asks often at first, and less so when the start is slow, which asking would slow further. */
static bool await_readiness(struct runner *runner, struct job *server, double deadline) {
    enum { LEAST_PAUSE = 5, MOST_PAUSE = 200, PAUSES_IN_THE_WAIT = 10 };
    struct job ready = {&runner->client, server->side, "--ready", runner->options->ready};
    for (double began = seconds_now(); run_client(runner, &ready, false, deadline);) {
        int status = ready.ended.status;
        if (status == CANNOT_RUN || status == NOT_FOUND_STATUS)
            return job_blame(runner, &ready, NULL);
        double pause = fmin(fmax(1000 * (seconds_now() - began) / PAUSES_IN_THE_WAIT, LEAST_PAUSE),
                            MOST_PAUSE);
        if (has_ended(server, status ? (int)pause : 0))
            return job_blame(runner, server, server->ended.status ? NULL : "ended before its load");
        if (!status)
            return true;
        if (seconds_now() >= deadline)
            return job_blame(runner, &ready, "did not succeed in time");
    }
    return false;
}

/* The split between user and system time is coarser than their sum. */
static struct run_usage usage_between(struct run_usage before, struct run_usage after) {
    uint64_t first = before.user + before.system, last = after.user + after.system,
             all = last > first ? last - first : 0,
             system = after.system > before.system ? after.system - before.system : 0;
    system = system < all ? system : all;
    return (struct run_usage){.user = all - system, .system = system};
}

static bool load_server(struct runner *runner, struct job *server, struct manner manner,
                        double deadline, struct outcome *outcome) {
    struct side_recorder *recorder = runner->sides[server->side].recorder;
    struct job load = {&runner->client, server->side, "--load", runner->options->load};
    struct error error;
    if (manner.is_recorded && !side_recorder_attach(recorder, server->keeper->pid, &error))
        return has_ended(server, 0) ? job_blame(runner, server, "ended before its load")
                                    : runner_cannot_record(runner, server->side, &error);
    struct run_usage before = usage_of_descendants(server->keeper->pid);
    double began = seconds_now();
    bool is_loaded = run_client(runner, &load, manner.is_paused, deadline);
    struct workload cost = {.usage =
                                usage_between(before, usage_of_descendants(server->keeper->pid))};
    cost.usage.elapsed = (uint64_t)(1e9 * (seconds_now() - began));
    if (manner.is_recorded)
        finish_recording(runner, server->side, &cost, &outcome->shape);
    outcome->usage = cost.usage;
    if (has_ended(server, 0) && server->ended.status)
        job_blame(runner, server, NULL);
    if (is_loaded && load.ended.status)
        job_blame(runner, &load, NULL);
    return !runner->stop.is_set;
}

bool run_server(struct runner *runner, unsigned side, struct manner manner,
                struct outcome *outcome) {
    struct job server = {&runner->sides[side].keeper, side, NULL, runner->options->commands[side]};
    struct launch launch = {manner.is_recorded && !runner->options->recording.no_runtimes,
                            .leftovers = LEFTOVERS_AWAITED};
    if (!job_start(runner, &server, launch))
        return false;
    double deadline = runner_deadline(runner, manner);
    keeper_release(server.keeper);
    bool done = await_readiness(runner, &server, deadline) &&
                load_server(runner, &server, manner, deadline, outcome);
    job_end(&server);
    return done;
}
