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
