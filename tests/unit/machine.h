/* A simulated program on a simulated machine, for measuring the gate's error rates. */
#pragma once

#include <math.h>
#include <stdbool.h>

#include "unit.h"

enum { FUNCTIONS = 6, RUN_NANOSECONDS = 400 * 1000 * 1000, PERIOD = 250 * 1000 };

static const double usual_shares[FUNCTIONS] = {0.30, 0.25, 0.20, 0.15, 0.08, 0.02};

/* Standard deviations are parts of a cost. */
struct machine {
    const char *name;
    double noise;       /* of a run, in all its functions alike */
    double by_function; /* the third waits for memory, and has four times this */
    double spells;      /* of a speed that changes over about `spell_runs` runs */
    double spell_runs;
    double outliers; /* the part of the runs that are 10 to 30% slower */
    double length;   /* of a run, in those of RUN_NANOSECONDS, less one */
    uint64_t seed;
    double speed;
};

static inline double uniform(struct machine *machine) {
    return (next_random(&machine->seed) + 0.5) / 0x1p31;
}

static inline double normal(struct machine *machine) {
    double radius = sqrt(-2 * log(uniform(machine)));
    return radius * cos(2 * M_PI * uniform(machine));
}

struct simulated_run {
    double cpu, elapsed; /* as the kernel counts them */
    uint64_t samples[FUNCTIONS];
};

/* `work` is by function, in usual runs. */
static inline struct simulated_run run_once(struct machine *machine, const double *work) {
    double kept = machine->spells ? 1 - 1 / machine->spell_runs : 0;
    machine->speed =
        kept * machine->speed + sqrt(1 - kept * kept) * machine->spells * normal(machine);
    double speed = exp(machine->speed + machine->noise * normal(machine)), drawn[FUNCTIONS],
           all = 0;
    speed *= uniform(machine) < machine->outliers ? 1.1 + 0.2 * uniform(machine) : 1;
    struct simulated_run run = {0};
    for (int i = 0; i < FUNCTIONS; i++) {
        double cost = RUN_NANOSECONDS * (1 + machine->length) * work[i] * speed *
                      exp(machine->by_function * (i == 2 ? 4 : 1) * normal(machine));
        run.cpu += cost;
        all += drawn[i] = fmax(0, cost + sqrt(cost * PERIOD) * normal(machine));
    }
    /* A clock's sampling error moves the shares, and not their sum. */
    for (int i = 0; i < FUNCTIONS; i++)
        run.samples[i] = (uint64_t)round(drawn[i] / all * run.cpu / PERIOD);
    run.elapsed = run.cpu * (1.005 + 0.002 * normal(machine));
    return run;
}

/* What was measured goes to standard output, where `make bench-errors` shows it. */
static inline double rate(const char *what, unsigned hits, unsigned cases) {
    print_message("%-58s %5u of %5u  %6.2f%%\n", what, hits, cases, 100.0 * hits / cases);
    return (double)hits / cases;
}
