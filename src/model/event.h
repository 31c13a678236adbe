/* An event is one thing that samples weigh. Its reader says what it is; no view goes by its name.
 */
#pragma once

#include "base/interner.h"
#include "model/stack_cut.h"

struct weight {
    uint64_t samples, period;
};

static inline void weight_add(struct weight *sum, struct weight added) {
    sum->samples += added.samples;
    sum->period += added.period;
}

static inline double percent_of(uint64_t part, uint64_t whole) {
    return whole ? 100.0 * (double)part / (double)whole : 0;
}

static inline struct weight weight_less(struct weight whole, struct weight part) {
    return (struct weight){whole.samples - part.samples, whole.period - part.period};
}

/* Archives store these two as words, in this order. */
enum event_kind {
    EVENT_OTHER,
    EVENT_CPU_TIME,
    EVENT_CYCLES,
    EVENT_WALL,      /* all of each thread's life; see waits.h */
    EVENT_OFF_CPU,   /* another tool's time off a CPU, from which `wall` is derived */
    EVENT_ALLOCATED, /* bytes, freed or not: a flow */
    EVENT_HELD,      /* bytes at one moment: a level */
    EVENT_WORK       /* a count that the same work repeats, as of page faults or instructions */
};

enum event_flag {
    EVENT_HAS_STACKS = 1,     /* recorded with stacks, or given borrowed ones */
    EVENT_NO_COUNTS = 2,      /* an input gave weights only, so `samples` repeats `period` */
    EVENT_IS_READ = 4,        /* its samples come with those of its group's leader */
    EVENT_IS_DERIVED = 8,     /* from another tool's events, so it is shown only when asked for */
    EVENT_IS_EXACT = 16,      /* its weights were counted, not sampled */
    EVENT_COVERS_KERNEL = 32, /* it is known to have been sampled there too */
    EVENT_IS_UNNAMED = 64,    /* its input does not say what it weighs, as folded stacks do not */
    EVENT_IS_NEGATIVE = 128   /* weights have no sign, so it holds another's negative values */
};

/* How readers name the last two. */
#define UNNAMED_EVENT "folded"
#define NEGATIVE_ENDING "-negative"

enum { MAX_EVENTS = 4096 };

/* Of an event's period. */
enum unit { UNIT_NONE, UNIT_COUNT, UNIT_NANOSECONDS, UNIT_BYTES };

/* By unit, ending with NULL. The first is empty. */
extern const char *const unit_words[];

/* What single samples of an event have. Archives, which have no samples, do not keep this. */
enum event_trait { EVENT_HAS_TIMES = 1, EVENT_HAS_CPUS = 2, EVENT_IS_TRACEPOINT = 4 };

struct event {
    /* The key. Events that differ in it are never added together. */
    string_id name;
    string_id definition; /* what was counted, such as "1:0:uk"; guards against like names */
    uint32_t repeat;      /* 0, unless one input has the same event several times */
    uint32_t unit;        /* enum unit, where the input says it; see unit_of */
    /* The least non-empty string wins a merge. */
    string_id group;    /* the same for all members of a group, such as "anon group { a, b }" */
    string_id lender;   /* the event that its stacks were borrowed from */
    uint32_t position;  /* in the list of events; the least wins */
    uint32_t kind;      /* enum event_kind */
    uint32_t flags;     /* enum event_flag bits */
    uint32_t traits;    /* enum event_trait bits */
    uint64_t lost;      /* samples that the kernel dropped */
    uint64_t throttled; /* how often it paused the sampling */
    uint64_t cut[CUT_CAUSES]; /* samples whose stack is cut short; the first is unused */
    struct weight excluded;   /* filtered out, but still in the total that percentages are of */
};

static inline bool follows_cpu_time(enum event_kind kind) {
    return kind == EVENT_CPU_TIME || kind == EVENT_CYCLES;
}

/* UNIT_NONE only for bare weights, as folded stacks and tracers have. */
enum unit unit_of(const struct event *event);

/* "cycles" for "cpu_core/cycles,period=9/u" or "cycles:ppp". Release with free(). */
char *event_base_name(const char *name);
/* What follows "cpu_core/" or its like, for one half of an event on a hybrid CPU; else NULL. */
const char *after_hybrid_pmu(const char *name);
