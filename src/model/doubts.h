/* What to doubt in a profile or a run. Reports, the gate and `trend` all go by this one list. */
#pragma once

#include "model/profile.h"

/* The gravest comes first. */
enum doubt {
    DOUBT_INTERRUPTED,
    DOUBT_TIMED_OUT,
    DOUBT_HOOK_FAILED,
    DOUBT_FAILED,
    DOUBT_DAMAGED,
    DOUBT_TIME_BOUND,
    DOUBT_CACHED,
    DOUBT_PARALLEL,
    DOUBT_ESCAPED,
    DOUBT_PARTIAL,
    DOUBT_UNCOUNTED,
    DOUBT_LOST_SAMPLES,
    DOUBT_THROTTLED,
    DOUBT_MULTIPLEXED,
    DOUBT_LOST_MAPS,
    DOUBT_FILTERED,
    DOUBT_HIDDEN_KERNEL,
    DOUBT_UNSAMPLED,
    DOUBT_NAMELESS,
    DOUBT_INTERPRETED,
    DOUBT_CUT,
    DOUBTS
};

typedef uint32_t doubt_set;
#define DOUBTED(doubt) ((doubt_set)1 << (doubt))

/* What a verdict may rest on. */
enum evidence {
    ON_SHARES = 1,  /* each function's share of the samples */
    ON_WEIGHTS = 2, /* the sum of the samples */
    ON_USAGE = 4    /* the kernel's totals of a command's time */
};

struct doubt_description {
    const char *word;   /* in JSON; NULL as the next is */
    const char *of_run; /* follows "a run"; NULL if it blocks nothing */
    const char *cure;   /* NULL where that depends on the cause */
    unsigned blocks;    /* enum evidence bits */
};

extern const struct doubt_description doubt_descriptions[DOUBTS];

/* Those that its flags and its input show. `events` is by event id, or NULL for all. */
doubt_set doubts_of_run(const struct profile *profile, const struct run *run, const bool *events);
/* The gravest that rules out such evidence; DOUBTS if none does. */
enum doubt blocking_doubt(doubt_set doubts, enum evidence evidence);
