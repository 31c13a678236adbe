#include "runner/probe.h"

#include "runner/runs.h"

/* Harnesses come to 0.5 with their fixed start, and a busy machine adds to that. */
#define LEAST_SHARE_OF_FIXED_WORK 0.75
/* In seconds. Smaller differences arise between any two runs. */
#define LEAST_SHORTFALL 0.01
/* Noise can make one run cheap, but hardly this many in turn with runs that are not paused. */
enum { CONFIRMATIONS = 2 };

static bool falls_short(double paused, double usual) {
    return paused < LEAST_SHARE_OF_FIXED_WORK * usual && usual - paused > LEAST_SHORTFALL;
}

/* Pauses can fail a command that has deadlines of its own, which says nothing of its work. */
static bool run_paused(struct runner *runner, unsigned side, struct outcome *outcome,
                       struct notes *notes) {
    if (run_side(runner, side, (struct manner){.is_paused = true}, outcome))
        return true;
    if (runner->stop.is_of_run) {
        note(notes, "a run failed when it was paused, so its work is taken to be fixed, and not "
                    "bounded by time; --fixed-work leaves that run out");
        runner_forgive(runner);
    }
    return false;
}

/* `usual` may include a recorder's cost, so it can only acquit. */
bool is_bounded_by_time(struct runner *runner, unsigned side, double usual, struct notes *notes) {
    for (int round = 0; round < CONFIRMATIONS; round++) {
        struct outcome paused, plain;
        if (!run_paused(runner, side, &paused, notes) ||
            (usual && !falls_short(cpu_seconds(&paused), usual)) ||
            !run_side(runner, side, (struct manner){0}, &plain))
            return false;
        usual = cpu_seconds(&plain);
        if (!falls_short(cpu_seconds(&paused), usual))
            return false;
    }
    return true;
}
