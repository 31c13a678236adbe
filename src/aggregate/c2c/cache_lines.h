/* A profile's memory samples by cache line: which lines are shared, how, and by what code. */
#pragma once

#include "aggregate/c2c/c2c_options.h"
#include "aggregate/c2c/memory_tally.h"
#include "aggregate/naming.h"

/* One entry that has an access. */
struct touch {
    const struct entry *entry;
    const struct access *access;
    const struct context *context;
    location_id location;
    tally_set tallies;
};

struct touch_span {
    struct touch *items;
    size_t count;
};

/* One bit for each byte of a line, or of a pair of lines. */
typedef unsigned __int128 byte_mask;

struct cache_line {
    struct touch_span touches; /* of a shown line: by offset, then by what parts its rows */
    struct tallies tallies;
    uint64_t address; /* the least at which it was seen */
    uint64_t heat;    /* the samples that rank it */
    size_t threads;
    byte_mask falsely_shared, truly_shared;
    bool is_inferred; /* no store was sampled, so loads of modified data stand for writes */
};

struct cache_lines {
    const struct profile *profile;
    const struct c2c_options *options;
    bool is_estimate; /* estimates are used only if no sample came from hardware */
    unsigned line_size;
    tally_set local, remote, ranked; /* the two kinds of contended load, and what gives heat */
    VECTOR(struct touch) touches;
    struct tallies all, on_shared;
    VECTOR(struct cache_line) shown; /* hottest first */
    size_t shared_count, ranked_count,
        judged_count; /* of lines: shared, with heat, with a verdict */
};

/* The arguments must outlive the lines. `touches` is empty if there are no memory samples. */
void cache_lines_init(struct cache_lines *lines, const struct profile *profile,
                      const struct c2c_options *options);
void cache_lines_deinit(struct cache_lines *lines);

/* Takes the first row off what is left of a shown line's touches. */
struct touch_span take_row(const struct cache_lines *lines, struct touch_span *left);
struct tallies tally_touches(struct touch_span touches);

static inline unsigned offset_in_line(const struct cache_lines *lines, const struct touch *touch) {
    return (unsigned)(touch->access->offset % lines->line_size);
}

byte_mask bytes_touched(const struct cache_lines *lines, const struct touch *touch);

struct latency {
    uint64_t loads; /* the rest is unset if there are none */
    double median, mean;
    double variation; /* the standard error, as a percentage of the mean */
};

/* Of the loads that count in `set` and have one. */
struct latency measure_latency(struct touch_span touches, tally_set set);

/* A step of cache_lines_init: fills in the line's threads and verdicts. */
void judge_line(const struct cache_lines *lines, struct cache_line *line);
