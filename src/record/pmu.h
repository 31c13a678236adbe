/* What sysfs and tracefs say of the events that a machine has. `sysfs` is where that is mounted. */
#pragma once

#include "base/byte_list.h"
#include "base/error.h"
#include "base/ranges.h"
#include "perfdata/layout.h"

#define PMU_FOLDER "bus/event_source/devices"

/* The text of one of a PMU's files, or NULL. `pmu` may be NULL. Release with free(). */
char *pmu_file(const char *sysfs, const char *pmu, const char *folder, const char *name);
/* Sets the type, and the CPUs if it is on only some. False if there is no such PMU. */
bool pmu_describe(const char *sysfs, const char *pmu, struct perf_event_attr *attr,
                  range_list *cpus);
/* `format` is such as "config:0-7,32-35", or "config1" for a whole word. False if it does not fit.
 */
bool pmu_set_field(const char *format, uint64_t value, struct perf_event_attr *attr);

bool tracepoint_describe(const char *sysfs, const char *system, const char *name,
                         struct perf_event_attr *attr, struct error *error);
/* The FEATURE_TRACING_DATA section that perf needs for the tracepoints with these ids. */
void put_tracing_data(byte_list *list, const char *sysfs, const range_list *ids);
/* Adds "system:name" for each tracepoint, and "pmu/name/" for each named event. */
void list_sysfs_events(const char *sysfs, struct interner *names);
