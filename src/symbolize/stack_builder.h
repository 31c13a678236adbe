/*
 * Samples' addresses -> places in mapped objects: from the call chain, the stack copy or the
 * LBR. Each worker has a builder of its own, and shares nothing that changes.
 */
#pragma once

#include "model/sample.h"
#include "perfdata/record.h"
#include "symbolize/places.h"

/* A stored chain that is cut short ends in as many of these as its cause's number. perf ignores
 * them. */
#define CUT_MARK PERF_CONTEXT_HV

/* How an event's samples hold their stacks. */
struct stack_shape {
    const struct architecture *architecture; /* NULL unless it has copies that can be unwound */
    uint64_t register_mask;
    uint32_t kernel_depth; /* at which the kernel ends a chain */
    uint32_t copy_size;
    bool has_address, has_copy, has_call_branches;
    bool lists_branches; /* in place of a stack: the target and the source of each */
};

struct stack_shape stack_shape_of(const struct capture_info *info,
                                  const struct perf_event_attr *attr);

/* A record, with all that was known at its time if it has a stack. */
struct stack_job {
    struct record record;
    struct stack_shape shape;
    struct address_space space, before_exec;
    uint32_t thread;
    string_id comm;

    uint32_t first_frame, depth; /* in the builder's frames, innermost first */
    /* How many frames after the first may be the same one, seen a little later. */
    uint32_t skid_candidates;
    uint32_t first_unwound; /* the first frame that the stack copy gave, or NOT_FOUND */
    enum stack_cut cut;
    uint64_t sp;           /* if it was unwound */
    bool awaits_user_part; /* it comes later, in the deferred chain with `cookie` */
    uint64_t cookie;
};

static inline bool has_stack(const struct record *record) {
    return record->type == PERF_RECORD_SAMPLE || record->type == RECORD_TYPE_DEFERRED_CHAIN;
}

/* What a builder makes of some jobs. */
struct built_frames {
    VECTOR(uint32_t) places;
    VECTOR(struct frame_address) addresses; /* in step with them, if wanted */
    place_list new_places;
};

struct stack_builder *stack_builder_create(const struct name_sources *sources,
                                           bool wants_addresses);
void stack_builder_destroy(struct stack_builder *builder);

/* Fills the second part of each job that has a stack, and adds to the frames. */
void build_stacks(struct stack_builder *builder, struct stack_job *jobs, size_t count,
                  const struct kernel_maps *kernel, struct built_frames *frames);

enum object_kind mode_of_record(const struct record *record);
