/* One sample's addresses -> its frames: from the call chain, the stack copy or the LBR. */
#pragma once

#include "symbolize/modules.h"
#include "symbolize/threads.h"

struct cached_address {
    uint64_t address;
    uint32_t generation; /* of the address space; 0 marks a free slot */
    location_id location;
    const struct unwind_rule *rule; /* set only for code whose rule has been found */
};

struct stack_builder {
    struct modules *modules;
    struct address_space *kernel_space; /* modules and BPF programs */
    struct mapping kernel_image;        /* old captures give it a range that includes them */
    uint32_t last_generation;
    struct cached_address *cache;
    struct module *unmapped[OBJECT_KINDS];

    /* The stack being built. */
    struct process *process;
    uint64_t time;
    struct stack_frame *frames; /* room for MAX_STACK_DEPTH */
    uint32_t depth;
    uint32_t first_unwound; /* the first frame that the stack copy gave, or NOT_FOUND */
    enum stack_cut cut;
    uint64_t cookie;
    bool awaits_user_part; /* it comes later, in the deferred chain with `cookie` */
};

void stack_builder_init(struct stack_builder *builder, struct modules *modules);
void stack_builder_deinit(struct stack_builder *builder);

/* `process` and `time` must be set for these. */
void build_stack(struct stack_builder *builder, const struct record *record);
void append_deferred_chain(struct stack_builder *builder, struct cursor chain);

/* True if the event has stack copies of a kind that the unwinder knows. */
bool can_unwind(const struct capture_info *info, const struct perf_event_attr *attr);
