/* Stacks of locations, in time order -> samples that stand alone. */
#pragma once

#include "symbolize/accesses.h"
#include "symbolize/description.h"
#include "symbolize/sample_fields.h"
#include "symbolize/stack_builder.h"
#include "symbolize/threads.h"
#include "symbolize/wall.h"

/* Innermost first. */
struct located_stack {
    location_id *locations;
    struct frame_address *addresses; /* may be NULL */
    uint32_t depth;
};

/* Leaves out the second frame if it is in the function of the first. */
bool drop_if_skid(struct registry *registry, struct located_stack *stack);

/* The last value of a counter that samples read. */
struct counter {
    uint64_t id;
    int64_t tid; /* an inherited counter counts for each thread apart */
    uint64_t value;
};

/* The samples of one thread that wait for the same deferred chain. */
struct awaiting_list {
    int32_t tid;
    uint64_t cookie;
    VECTOR(struct awaiting_sample *) samples;
};

struct sample_maker {
    struct profile *profile;
    struct registry *registry;
    const struct threads *threads;
    struct sample_sink sink;
    bool has_addresses; /* stacks must come with them */
    struct mapping kernel_image;
    struct description description;
    struct accesses accesses;
    struct sample_fields fields;
    struct borrower *borrower;
    struct wall *wall;
    TABLE(struct early_context) contexts; /* in step with the profile's */
    TABLE(struct counter) counters;
    TABLE(struct awaiting_list) awaiting;
};

/* The sink's function may be NULL. The maker must not move. */
void sample_maker_init(struct sample_maker *maker, struct profile *profile,
                       struct registry *registry, const struct threads *threads,
                       struct sample_sink sink);
void sample_maker_deinit(struct sample_maker *maker, struct notes *notes);

void sample_maker_take(struct sample_maker *maker, const struct stack_job *job,
                       struct located_stack stack);
/* For a record that has a state_after, if there is a wall. */
void sample_maker_take_state(struct sample_maker *maker, const struct stack_job *job);
/* For a deferred chain: whether a sample waits for it, and if so that sample's time. */
bool sample_maker_awaits(struct sample_maker *maker, const struct record *chain, uint64_t *time);
/* Hands on the waiting samples of the chain's thread. */
void sample_maker_complete(struct sample_maker *maker, const struct stack_job *job,
                           struct located_stack chain);
/* Hands on all that is still held, as it is. */
void sample_maker_flush(struct sample_maker *maker);
/* Completes the profile's contexts, events and run. */
void sample_maker_finish(struct sample_maker *maker);
