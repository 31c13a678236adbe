/*
 * The one profile. Every input becomes this, and every aggregate output is made from it alone.
 * Ids depend on the order of arrival, so they never reach an output: order comes from content.
 * Each field that is not part of a key merges by a sum, a union or an extreme.
 */
#pragma once

#include "base/error.h"
#include "base/prefix_tree.h"
#include "model/context.h"
#include "model/event.h"
#include "model/locations.h"
#include "model/run.h"
#include "model/source_frame.h"

typedef uint32_t event_id, run_id, context_id, stack_id;

enum { EXACT_TIMES = 1 }; /* as a time quantum: each sample is an entry of its own */

struct run {
    /* The key. */
    uint64_t id;   /* tells it from other runs; see identify_run */
    uint64_t pair; /* from 1: it ran beside the other side's run of this number; or 0 */
    string_id cpu_model, kernel;
    string_id labels; /* a line "KEY=VALUE" for each, in order */
    uint32_t cores;
    uint32_t status;        /* as a shell gives it */
    uint32_t flags;         /* enum run_flag bits */
    uint64_t count;         /* of the recordings that it stands for */
    struct run_usage usage; /* their sums, but the highest peak of memory */
};

enum { CACHE_LINE_SIZE = 64 };

enum access_flag {
    ACCESS_ESTIMATED = 1, /* decoded from a time sample, not reported by the CPU */
    ACCESS_UNMAPPED = 2,  /* the address lies in no recorded mapping */
    /* For estimates: what threads were seen to do on its cache line at the same time. */
    ACCESS_FALSE_SHARING = 4,
    ACCESS_TRUE_SHARING = 8
};

/* The data that one sample touched. All of it is key. */
struct access {
    uint64_t address;
    uint64_t source;    /* a union perf_mem_data_src */
    uint64_t offset;    /* in `region` */
    string_id region;   /* whose memory: "pid 12", "[kernel]", or a mapping that processes share */
    string_id variable; /* such as "slots[3].lock" */
    string_id file;     /* of the instruction */
    uint32_t line;
    uint32_t latency; /* in cycles */
    uint16_t node;    /* the NUMA node of the sampled CPU */
    uint8_t size;     /* in bytes; 0 if unknown */
    uint8_t flags;    /* enum access_flag bits */
};

struct entry {
    event_id event;
    context_id context;
    stack_id stack;  /* never the empty stack */
    uint32_t access; /* 0, or one more than its place in profile.accesses */
    uint64_t time;   /* the start of its bucket in nanoseconds; 0 without time_quantum */
    struct weight weight;
};

/* A line of the capture's header, such as "hostname" and its value. */
struct fact {
    string_id name, value;
};

/* A line of a source file. All of it is key, since merged inputs may differ in the text. */
struct source_text {
    string_id file;
    uint32_t line;
    string_id text;
};

typedef TABLE(struct source_text) source_table;

struct profile {
    struct locations locations; /* its strings serve the whole profile */
    struct prefix_tree stacks;  /* items are location ids; outermost first */
    TABLE(struct event) events;
    TABLE(struct run) runs;
    TABLE(struct context) contexts;
    TABLE(struct entry) entries;
    /* By stack: one more than the place of its first entry. Only the others are hashed. */
    VECTOR(uint32_t) first_entry;
    VECTOR(uint64_t) period_of_event; /* the sum of its entries so far */
    bool has_wrapped;                 /* one of those did not fit, so the weights are wrong */
    /* At EXACT_TIMES, when the events' excluded weight was. These have no context or stack. */
    VECTOR(struct entry) left_out;
    TABLE(struct access) accesses;
    TABLE(struct fact) facts; /* kept only when asked for, since profiles get published */
    source_table sources;     /* likewise */
    enum detail detail;       /* what every frame has; the least wins a merge */
    uint64_t time_quantum;    /* nanoseconds in a time bucket; 0 if times were not kept */
    bool damaged;             /* an input was cut short or broken */
};

void run_add(struct run *sum, const struct run *added);

void profile_init(struct profile *profile, enum detail detail, uint64_t time_quantum);
void profile_deinit(struct profile *profile);

/* Each of these merges its argument into the item with the same key. */
event_id profile_add_event(struct profile *profile, struct event event);
run_id profile_add_run(struct profile *profile, struct run run);
context_id profile_add_context(struct profile *profile, struct context context);
uint32_t profile_add_access(struct profile *profile, struct access access);
void profile_add_entry(struct profile *profile, struct entry entry);
void profile_add_fact(struct profile *profile, const char *name, const char *value);

/*
 * For a reader that learns part of a context late. It adds each without a search, changes them in
 * place, and then settles them, which joins those that became equal, and their entries.
 */
void profile_append_context(struct profile *profile, struct context context);
void profile_settle_contexts(struct profile *profile);
/* After entries were changed in place. It joins those that became equal. */
void profile_reindex_entries(struct profile *profile);

static inline void profile_prefetch_entry(const struct profile *profile, stack_id stack) {
    if (stack < profile->first_entry.count)
        prefetch(&profile->first_entry.items[stack]);
}

static inline const char *profile_text(const struct profile *profile, string_id id) {
    return text_of(&profile->locations.strings, id);
}

static inline const struct location *sampled_location(const struct profile *profile,
                                                      const struct entry *entry) {
    return &profile->locations.all.items[profile->stacks.nodes.items[entry->stack].item];
}

/* False, with the cause, if it has outgrown what its fields and an archive can hold. */
bool profile_fits(const struct profile *profile, struct error *error);
bool profile_has_stacks(const struct profile *profile);
/* All event ids, by position and then by content. Release with free(). */
event_id *profile_events_in_order(const struct profile *profile);
/* NOT_FOUND if it has none. */
event_id find_wall(const struct profile *profile);
/* The sum of each event's entries, by event id. Release with free(). */
struct weight *profile_event_totals(const struct profile *profile);
/* The facts by name and value. Release with free(). */
struct fact *profile_facts_in_order(const struct profile *profile);
/* By file, line and text. Release with free(). */
struct source_text *profile_sources_in_order(const struct profile *profile);

/* NO_WAIT for time on a CPU, and for other events than `wall`. */
static inline enum wait_kind wait_of_entry(const struct profile *profile,
                                           const struct entry *entry) {
    return wait_of_context(&profile->contexts.items[entry->context]);
}
