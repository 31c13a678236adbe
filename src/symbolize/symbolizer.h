/*
 * Records in time order -> samples. Only threads and maps need that order, so the caller's thread
 * tracks them, workers build the stacks in batches, and the caller's hands the samples on in order.
 */
#pragma once

#include "model/sample.h"
#include "symbolize/registry.h"

/* A record as it leaves the symbolizer. The rest is set only for a sample. */
struct resolved_record {
    const struct record *record;
    const struct address_space *space;     /* of its process, at its time */
    const struct frame_address *addresses; /* innermost first */
    uint32_t depth;
    uint32_t first_unwound; /* the first frame that the stack copy gave, or NOT_FOUND */
    enum stack_cut cut;
    uint64_t sp; /* where the stack copy starts */
};

/* Either function may be NULL. Both are called from within the symbolizer's own calls. */
struct symbolizer_sinks {
    struct sample_sink samples;
    void (*take_record)(void *context, const struct resolved_record *resolved);
    void *record_context;
};

/*
 * All arguments but the options must outlive the symbolizer. It adds to the profile all that
 * samples refer to, and leaves its stacks and entries to the sink.
 */
struct symbolizer *symbolizer_create(const struct capture_info *info,
                                     const struct symbolizer_options *options,
                                     struct profile *profile, struct symbolizer_sinks sinks,
                                     struct notes *notes);
void symbolizer_destroy(struct symbolizer *symbolizer);

/* A sample record gives one sample, or one for each group counter that rose. */
void symbolizer_feed(struct symbolizer *symbolizer, const struct record *record);
/* Hands on all that is still under way. */
void symbolizer_flush(struct symbolizer *symbolizer);
/* After that, completes the profile: names, events, the run. */
void symbolizer_finish(struct symbolizer *symbolizer);

struct registry *symbolizer_registry(struct symbolizer *symbolizer);
/* What a process has mapped after the last record that was fed. */
const struct address_space *symbolizer_space(struct symbolizer *symbolizer, int32_t pid);
