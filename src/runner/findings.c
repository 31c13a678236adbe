#include "runner/findings.h"

/* Files that are cold, and a CPU that has been idle, cost less than this. */
#define CACHED_RATIO 3
#define CACHED_SECONDS 0.25

/* Less than this comes from a shell that is about to wait, or from a runtime's helper threads. */
#define PARALLEL_SHARE (1.0 / 3)
#define PARALLEL_SECONDS 0.02

/*
 * Seconds that recording adds on a virtual machine, where the kernel's timers are dear. Sampling
 * costs in proportion to CPU time, and so leaves a ratio as it is. These do not.
 */
#define COST_OF_BLOCKING 5e-6
#define COST_OF_A_THREAD 100e-6
/* Below this share of a run, that cost is not worth halving the number of pairs. */
#define BEARABLE_SHARE 0.02

bool is_cached(const struct outcome *warm_up, double later) {
    return cpu_seconds(warm_up) >= CACHED_RATIO * later &&
           cpu_seconds(warm_up) - later >= CACHED_SECONDS;
}

bool works_in_parallel(const struct outcome *outcome) {
    double seconds = (double)outcome->shape.in_parallel / 1e9;
    return seconds > PARALLEL_SHARE * cpu_seconds(outcome) && seconds > PARALLEL_SECONDS;
}

bool is_dear_to_record(const struct outcome *outcome) {
    const struct run_shape *shape = &outcome->shape;
    return COST_OF_BLOCKING * (double)shape->blockings +
               COST_OF_A_THREAD * (double)shape->threads_started >
           BEARABLE_SHARE * cpu_seconds(outcome);
}
