/* Records that the recorder makes up. The attribute shapes each one's trailer. */
#pragma once

#include "model/mapped_file.h"
#include "perfdata/container.h"

struct stamp {
    uint64_t id, time;
    int32_t thread[2];
};

/* For begin_record. */
void end_with_trailer(byte_list *records, size_t start, const struct perf_event_attr *attr,
                      struct stamp stamp);
/* A pid below 0 is the kernel's. */
void put_map(byte_list *records, const struct perf_event_attr *attr, int pid, uint64_t time,
             const struct map_record *map);
