/*
 * Records in time order -> a capture that stands alone: stack copies become call chains, and the
 * names of all sampled addresses go in at the end. Both `record` and `--format perf` end here.
 */
#pragma once

#include "perfdata/container.h"
#include "symbolize/symbolizer.h"

struct repack_options {
    int descriptor;
    bool pipe_mode;
    int level;                    /* of zstd; 0 for none */
    const bool *keeps_stack_copy; /* by event; may be NULL */
    struct symbolizer_options symbolizer;
    /* May change a sample's stack, and add records before it. May be NULL. */
    void (*rewrite)(void *context, struct resolved_record *sample, struct registry *registry,
                    byte_list *records);
    void *rewrite_context;
};

struct repack_result {
    uint64_t samples, size, cut[CUT_CAUSES];
};

/* Writes the start of the capture. `info` and `notes` must outlive the repacker. */
struct repacker *repacker_create(const struct capture_info *info,
                                 const struct repack_options *options, struct notes *notes);
struct symbolizer *repacker_symbolizer(struct repacker *repacker);

/* Where a sample's address or data differ from its bytes, they replace them. */
void repacker_take(struct repacker *repacker, const struct record *record);
/* False once a write has failed. */
bool repacker_flush(struct repacker *repacker);
/* Releases the repacker. `run` may be NULL. False with errno set. */
bool repacker_finish(struct repacker *repacker, const struct recorded_run *run,
                     struct repack_result *result);
