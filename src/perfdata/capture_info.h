/* What a capture says of itself: its events, its machine, and the names that it carries. */
#pragma once

#include "base/error.h"
#include "model/profile.h"
#include "perfdata/record.h"
#include "perfdata/sample_layout.h"

struct capture_event {
    struct perf_event_attr attr; /* in this machine's byte order; absent fields are 0 */
    struct sample_layout layout;
    struct bytes raw_attr;  /* as stored, if it was */
    const char *name;       /* never NULL */
    bool name_is_stored;    /* else it was made from the attribute */
    uint32_t leader;        /* the place of its group's leader; its own if ungrouped */
    const char *group_name; /* NULL if ungrouped */
};

struct counter_id {
    uint64_t id;
    uint32_t event;
    uint32_t buffer; /* ids that wrote to one ring buffer have the same number */
};

struct recorded_build_id {
    const char *path;
    struct build_id id;
    uint16_t mode; /* PERF_RECORD_MISC_KERNEL, _USER, ... */
};

struct numa_node {
    uint32_t number;
    const char *cpus; /* such as "0-3,8" */
};

struct simpleperf_symbol {
    uint64_t start, size;
    const char *name;
};

/* The symbols that simpleperf stores for one file. */
struct simpleperf_file {
    const char *path;
    enum {
        SIMPLEPERF_KERNEL,
        SIMPLEPERF_MODULE,
        SIMPLEPERF_ELF,
        SIMPLEPERF_DEX,
        SIMPLEPERF_MAP
    } kind;
    uint64_t first_address;
    uint64_t first_offset; /* where first_address lies; UINT64_MAX: at the mapping's start */
    uint64_t number;       /* by which symbol records refer to it */
    VECTOR(struct simpleperf_symbol) symbols;
};

/* The kernel's description of a tracepoint's payload. */
struct tracepoint_format {
    uint64_t id;
    const char *system, *text;
};

/* What profconv's recorder stores of a run. */
struct recorded_run {
    uint32_t flags, status;
    struct run_usage usage;
    text_list labels;
};

/* Zeroed is empty. Strings are NULL and numbers 0 where the capture is silent. */
struct capture_info {
    bool swapped, pipe_mode;
    VECTOR(struct capture_event) events;
    TABLE(struct counter_id) ids;
    struct bytes features[FEATURE_BITS]; /* each section as stored */

    const char *hostname, *os_release, *tool_version, *arch, *cpu_description, *cpu_id;
    const char *command_line;
    uint32_t cpus_available, cpus_online;
    uint64_t memory_kilobytes;
    VECTOR(struct numa_node) nodes;
    uint64_t first_sample_time, last_sample_time;
    /* Wall-clock nanoseconds: from the capture's own clock data, else from its file's date. */
    uint64_t began, ended;
    bool began_is_stored;
    bool has_run;
    struct recorded_run run;

    TABLE(struct tracepoint_format) tracepoints;
    uint8_t size_of_long; /* in their payloads */
    VECTOR(struct recorded_build_id) build_ids;
    VECTOR(struct simpleperf_file) simpleperf_files;
    struct bytes embedded_kallsyms;
    bool from_simpleperf;
    VECTOR(uint8_t) split_record; /* the parts so far of one that simpleperf wrote in several */

    struct arena arena; /* holds the strings above */
};

/* Adds an ungrouped event and returns its place. */
uint32_t capture_info_add_event(struct capture_info *info, const struct perf_event_attr *attr);
void capture_info_name_event(struct capture_info *info, uint32_t event, const char *name);
void capture_info_add_id(struct capture_info *info, struct counter_id id);
void capture_info_deinit(struct capture_info *info);

/* True if the event's samples carry call chains, stack copies or LBR call stacks. */
bool event_has_stacks(const struct perf_event_attr *attr);
/* True if the event was recorded with call-graph=ref, which its name then says. */
bool event_borrows_stacks(const struct capture_event *event);
