/*
 * Puts the frames that runtimes' readers find into the stacks of a recording. Threads
 * that empty the kernel's buffers show it their samples at once; the one that writes the capture
 * does the rest.
 */
#pragma once

#include "perfdata/capture_info.h"
#include "symbolize/symbolizer.h"

/* Within the recorder, a record of this type comes just before the sample that it was read for. */
enum { RECORD_TYPE_READING = 63 };

/* Is called once, when samples must from then on be shown as soon as they are taken. */
struct wakeup_request {
    void (*wake_per_sample)(void *context);
    void *context;
};

struct runtimes *runtimes_create(const struct capture_info *info, struct wakeup_request wakeups);
/* Adds what went wrong. */
void runtimes_destroy(struct runtimes *runtimes, struct notes *notes);

/* For any thread. Adds readings for the samples in `records` from `start` on. */
void runtimes_read(struct runtimes *runtimes, byte_list *records, size_t start);

/* For any thread: how many programs have had a runtime so far, and whether a process has one. */
unsigned runtimes_found(const struct runtimes *runtimes);
bool runtimes_have(struct runtimes *runtimes, int32_t pid);

/* For one thread, as is the rest. Takes mappings, forks and execs as they come. */
void runtimes_follow(struct runtimes *runtimes, const struct record *record);
/* These two go in time order. The second adds records that must come before the sample. */
void runtimes_take(struct runtimes *runtimes, const struct record *record);
void runtimes_rewrite(void *context, struct resolved_record *sample, struct registry *registry,
                      byte_list *records);
/* At the end: gets names in some other way from processes that could not be read. */
void runtimes_fall_back(const struct runtimes *runtimes);
