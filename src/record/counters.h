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

struct counters {
    VECTOR(struct counter_file) files;
    VECTOR(struct ring) rings; /* for each CPU the tracker's, then the samples' */
};

/* A task of -1 stands for all. The plan is changed to what the kernel accepted. */
bool counters_open(struct counters *counters, struct plan *plan,
                   const struct record_options *options, const task_list *tasks,
                   struct notes *notes, struct error *error);
void counters_close(struct counters *counters);

/* Starts or stops the events from place `first` up to, but not with, `end`. */
void counters_switch(const struct counters *counters, uint32_t first, uint32_t end, bool on);
/* The share of its time for which the event had a counter. */
double counters_running_share(const struct counters *counters, const struct plan *plan,
                              uint32_t event);
/* How many of the event's records found no room; 0 if the kernel does not say. */
uint64_t counters_lost(const struct counters *counters, uint32_t event, uint64_t read_format);
