/* The runs of a base and of a new build, gathered into one profile. */
#pragma once

#include "aggregate/naming.h"
#include "base/error.h"
#include "gate/statistics.h"
#include "model/doubts.h"

/* One run, or a pool of them. */
struct gathered_run {
    uint64_t side, id, pair; /* the key */
    struct run run;          /* its strings are in the profile of the sides */
    doubt_set doubts;
    uint64_t lost; /* an input's lost samples go with its first run */
    struct weight total;
    uint64_t counts_in_a_sample; /* above 1 if its entries have weights for counts */
    uint64_t busiest;            /* the longest that one thread ran, if the event is `wall` */
    bool covers_kernel;
    bool is_bare; /* its weights have no unit, as those of folded stacks have not */
};

struct thread_work {
    uint32_t run, tid; /* as a context holds them */
    uint64_t ran;
};

struct sides {
    /* Set these three before adding runs. */
    bool by_shares, keeps_runtime_frames;
    bool keeps_runs_apart; /* else runs with the same content count as one that repeats */

    struct profile profile; /* an entry's event is its side, and its context's run is in `runs` */
    TABLE(struct gathered_run) runs;
    source_table sources[SIDES];    /* with the strings of the profile */
    TABLE(struct thread_work) work; /* if the event is `wall` */
    uint64_t period;                /* of all runs */
    char *event;                    /* printable; NULL if all runs are bare */
    char *bare_event;               /* what those call theirs, if anything */
    enum unit unit;
    enum event_kind kind;
    bool has_bare, has_sampled;
    bool has_wanted;    /* some input had the event that was asked for */
    bool lacks_inlines; /* an input does not know what was inlined */
    /* The blocked time of the same runs, if they are compared by CPU time and all have `wall`. */
    struct sides *waits;
    bool is_of_waits, lacks_waits;
};

void sides_init(struct sides *sides);
void sides_deinit(struct sides *sides);

/* Copies one event of each of the profile's runs. `wanted` may be NULL. */
bool sides_add(struct sides *sides, enum side side, const struct profile *profile,
               const char *wanted, struct notes *notes, struct error *error);
/* Call after the last. False if no input had `wanted`, which may be NULL. */
bool sides_have_event(const struct sides *sides, const char *wanted, struct error *error);

/* Bare runs beside others. They cannot say what was inlined, nor what is a command. */
static inline bool is_mixed(const struct sides *sides) {
    return sides->has_bare && sides->event;
}

/* If the sides are mixed, makes their stacks alike. Nothing can be added after that. */
void align_bare_stacks(struct sides *sides, struct naming_options options);

static inline const uint32_t *attributes_of(const struct sides *sides, const struct entry *entry) {
    return sides->profile.contexts.items[entry->context].values;
}

/*
 * Threads that do little of the work or none, and those that wait for others to end, wait longer
 * whenever a run is slower.
 */
enum remoteness { REMOTE_NOT, REMOTE_MINOR, REMOTE_IDLE, REMOTE_JOINING, REMOTENESSES };

/* The event must be `wall`. */
enum remoteness remoteness_of(const struct sides *sides, const struct entry *entry);
