/* What a capture says of itself -> its profile's events, run and facts. */
#pragma once

#include "model/profile.h"
#include "symbolize/registry.h"

struct event_losses {
    uint64_t records, samples, throttled;
    bool is_counted; /* `samples` was given, even if as 0 */
};

struct description {
    struct profile *profile;
    const struct capture_info *info;
    const struct symbolizer_options *options;
    cut_counts cuts;
    VECTOR(struct event_losses) losses; /* by event */
    /* It takes the place of the recorder's event of caught waits, or else is added after those that
     * are known at first. NOT_FOUND if there is none. */
    event_id wall;
    bool adds_wall;
};

/* Set the first three fields, and zero the rest. */
void description_init(struct description *description, bool has_wall);
void description_deinit(struct description *description);

/* The id of the event at a place in the capture. */
static inline event_id event_at(const struct description *description, uint32_t place) {
    return place + (description->adds_wall && place >= description->wall);
}

/* Adds the events that the profile lacks. */
void describe_new_events(struct description *description);
/* For LOST, LOST_SAMPLES and THROTTLE records. */
void count_loss(struct description *description, const struct record *record);
void count_cut(struct description *description, uint32_t event, enum stack_cut cut);
/* Call once the profile has all its entries. */
void description_finish(struct description *description, const struct embedded *embedded);
