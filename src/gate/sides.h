/* The runs of a base and of a new build, gathered into one profile. */
#pragma once

#include "aggregate/naming.h"
#include "base/error.h"
#include "base/ranges.h"
#include "gate/estimate.h"
#include "model/doubts.h"

/* What may keep a side from being judged. */
struct side_faults {
    doubt_set doubts; /* of any run */
    uint32_t status;  /* the highest of any run */
    uint64_t lost;
    bool lacks_usage;
};

struct machine {
    string_id cpu_model;
    uint32_t cores;
    bool ran[SIDES];
};

/* Where a trial run came from. The strings are in the profile of its sides. */
struct run_origin {
    struct side_faults faults; /* an input's lost samples go with its first run */
    string_id cpu_model, kernel, labels;
    uint32_t cores;
    struct number_range entries; /* its own lie from the first up to the last */
};

struct thread_work {
    uint32_t run, tid; /* the second as a context holds it, or BUSIEST_THREAD */
    uint64_t ran;
};

#define BUSIEST_THREAD UINT32_MAX
enum { THREAD_WORK_KEY = offsetof(struct thread_work, ran) };

struct sides {
    uint64_t period;        /* of all runs */
    struct profile profile; /* event i is trial run i */
    struct trial trial;
    VECTOR(struct run_origin) origins; /* by trial run */
    char *event;                       /* printable; NULL for folded stacks */
    enum unit unit;
    enum event_kind kind;
    char *bare_event; /* of the inputs without a unit, if they name it */
    bool has_wanted;  /* some input had the event that was asked for */
    struct side_faults faults[SIDES];
    TABLE(struct machine) machines;
    source_table sources[SIDES];    /* with the strings of the profile */
    TABLE(struct thread_work) work; /* only if the event is `wall` */
    /* The blocked time of the same runs, if they are compared by CPU time and all have `wall`. */
    struct sides *waits;
    bool is_of_waits, lacks_waits;
    bool has_folded, has_sampled;
    /* Set these two before adding runs. Else runs with the same content count as one that repeats.
     */
    bool keeps_runtime_frames, keeps_runs_apart;
    bool lacks_inlines; /* an input does not know what was inlined */
};

void sides_init(struct sides *sides);
void sides_deinit(struct sides *sides);

static inline bool has_wall(const struct sides *sides) {
    return sides->kind == EVENT_WALL;
}

/* Folded stacks beside other inputs. They cannot say what was inlined, nor what is a command. */
static inline bool is_mixed(const struct sides *sides) {
    return sides->has_folded && sides->event;
}

/* Copies one event of each of the profile's runs. `wanted` may be NULL. Set trial.by_shares first.
 */
bool sides_add(struct sides *sides, enum side side, const struct profile *profile,
               const char *wanted, struct notes *notes, struct error *error);
/* Call after the last. False if no input had `wanted`, which may be NULL. */
bool sides_have_event(const struct sides *sides, const char *wanted, struct error *error);
/* If the sides are mixed, makes their stacks alike. Nothing can be added after that. */
void align_folded(struct sides *sides, struct naming_options options);

/* Adds a trial run without its entries, and returns their event. The origin's strings are in
 * `source`. */
event_id sides_add_run(struct sides *sides, struct trial_run run, struct run_origin origin,
                       const struct profile *source);

struct picked_run {
    uint32_t run;
    enum side side;
    double factor; /* for its time on a CPU */
};

/* Initialises `part` with some of the runs of `all`, which must have kept them apart. */
void sides_part(struct sides *part, const struct sides *all, const struct picked_run *picks,
                size_t count);
