/* Records for what was there before the recording: the kernel, and running threads and their maps.
 */
#pragma once

#include "record/counters.h"

/* The threads of -p and -t. */
bool list_tasks(const struct record_options *options, task_list *tasks, struct error *error);

/* `sample_type` shapes each record's trailer, which is all zeros: no id, and the start of time. */
void put_kernel_maps(byte_list *records, const struct perf_event_attr *attr);
void put_running_tasks(byte_list *records, const struct perf_event_attr *attr,
                       const struct record_options *options);
void put_lost_samples(byte_list *records, const struct perf_event_attr *attr, uint64_t id,
                      uint64_t lost);

/* These two are dated now. The second says whether a thread is running. */
void put_switch(byte_list *records, const struct perf_event_attr *attr, int pid, int tid,
                bool is_out);
void put_thread_state(byte_list *records, const struct perf_event_attr *attr, int tid);
/* The user and system time so far of those of -p and -t that are still there. */
struct run_usage usage_of_targets(const struct record_options *options);
