/* The runs of a base and of a new build, gathered into one profile. */
#pragma once

#include "aggregate/diff/estimate.h"
#include "aggregate/labels.h"
#include "base/error.h"
#include "model/waits.h"

/* What may keep a side from being judged. */
struct side_faults {
    uint32_t flags;  /* the enum run_flag bits of any run */
    uint32_t status; /* the highest of any run */
    uint64_t lost;
    bool is_damaged, lacks_usage;
};

struct machine {
    string_id cpu_model;
    uint32_t cores;
    bool ran[SIDES];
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
    char *event; /* printable; NULL for folded stacks */
    enum unit unit;
    struct side_faults faults[SIDES];
    TABLE(struct machine) machines;
    source_table sources[SIDES];    /* with the strings of the profile */
    TABLE(struct thread_work) work; /* only if the event is `wall` */
    /* The blocked time of the same runs, if they are compared by CPU time and all have `wall`. */
    struct sides *waits;
    bool is_of_waits, lacks_waits;
    bool has_folded, has_sampled, is_of_wall;
    bool keeps_runtime_frames; /* set it before adding runs */
    bool lacks_inlines;        /* an input does not know what was inlined */
};

void sides_init(struct sides *sides);
void sides_deinit(struct sides *sides);

static inline bool has_wall(const struct sides *sides) {
    return sides->is_of_wall;
}

/* Folded stacks beside other inputs. They cannot say what was inlined, nor what is a command. */
static inline bool is_mixed(const struct sides *sides) {
    return sides->has_folded && sides->event;
}

/* Copies one event of each of the profile's runs. `wanted` may be NULL. Set trial.by_shares first.
 */
bool sides_add(struct sides *sides, enum side side, const struct profile *profile,
               const char *wanted, struct notes *notes, struct error *error);
/* If the sides are mixed, makes their stacks alike. Nothing can be added after that. */
void align_folded(struct sides *sides, struct label_options options);
