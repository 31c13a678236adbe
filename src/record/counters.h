/* The open events of a recording: each planned one on each CPU and task, and their buffers. */
#pragma once

#include "record/plan.h"
#include "record/processes.h"
#include "record/ring.h"

struct counter_file {
    int descriptor;
    uint32_t event; /* its place in the plan */
    uint32_t ring;
    uint64_t id;
};

/*
 * Buffers that recordings hand on, since the kernel takes a millisecond to make each. All have one
 * size, so that recordings which run at once are alike. Set the first field, and zero the rest.
 */
struct ring_stock {
    unsigned users;            /* at once, at the most */
    size_t size;               /* of a buffer for samples; 0 until the first has been mapped */
    VECTOR(struct ring) spare; /* whole sets. Each owns a descriptor of an event that is over */
};

void ring_stock_deinit(struct ring_stock *stock);

/* Zeroed, but for the stock, is closed. */
struct counters {
    struct ring_stock *stock; /* may be NULL */
    bool has_spare_rings;     /* so their descriptors are not among the files */
    VECTOR(struct counter_file) files;
    VECTOR(struct ring) rings; /* for each CPU the tracker's, then the samples' */
};

/* A task of -1 stands for all. The plan is changed to what the kernel accepted. */
bool counters_open(struct counters *counters, struct plan *plan,
                   const struct record_options *options, const task_list *tasks,
                   struct notes *notes, struct error *error);
/* Gives its buffers to the stock. Its events must have been stopped, and have lost nothing. */
void counters_hand_on(struct counters *counters);
void counters_close(struct counters *counters);

/* Starts or stops the events from place `first` up to, but not with, `end`. */
void counters_switch(const struct counters *counters, uint32_t first, uint32_t end, bool on);
/* The share of its time for which the event had a counter. */
double counters_running_share(const struct counters *counters, const struct plan *plan,
                              uint32_t event);
/* How many of the event's records found no room; 0 if the kernel does not say. */
uint64_t counters_lost(const struct counters *counters, uint32_t event, uint64_t read_format);
