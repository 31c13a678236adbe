/* The resolved samples of one capture -> a profile. */
#pragma once

#include "aggregate/profile.h"
#include "symbolize/symbolizer.h"

struct collector_options {
    bool with_accesses; /* keep the data addresses of memory samples */
    bool with_facts;
    bool borrow_for_all; /* not only events recorded with call-graph=ref borrow stacks */
    bool use_thread;
    bool is_time_slice; /* it is given only the samples of some times */
};

/* The symbolizer adds to the profile's locations. All arguments must outlive the collector. */
struct collector *collector_create(struct profile *profile, const struct capture_info *info,
                                   struct symbolizer *symbolizer,
                                   const struct collector_options *options);
void collector_take_sample(struct collector *collector, const struct sample *sample);
/* For LOST and LOST_SAMPLES records. */
void collector_take_loss(struct collector *collector, const struct record *record);
/* Completes the profile, and releases the collector. */
void collector_finish(struct collector *collector);
