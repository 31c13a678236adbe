/* Opening one event: what to give up when the kernel refuses, and how to say why it did. */
#pragma once

#include "record/plan.h"

/* Where an event counts. -1 stands for all tasks, or no group. */
struct event_place {
    int tid, cpu, group;
};

/* -1 with errno set. */
int open_event(const struct perf_event_attr *attr, struct event_place place);
/* Changes the event so that it may open after failing with `cause`. False if nothing is left to
 * try. */
bool relax_event(struct event_request *event, int cause, struct notes *notes);
void explain_refusal(const struct event_request *event, struct event_place place, int cause,
                     struct error *error);

/* The names of the events that this user can open here. */
void list_events_that_open(const char *sysfs, struct interner *names);
bool may_sample_kernel(void);
void explain_denied_snapshots(struct notes *notes);
/* It counts cycles, and this machine cannot. */
bool becomes_a_clock(const struct perf_event_attr *attr);

/* A number from /proc/sys/kernel, or `otherwise`. */
long kernel_setting(const char *name, long otherwise);
