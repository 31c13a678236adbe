/* perf's event syntax -> attributes. */
#pragma once

#include "base/error.h"
#include "base/ranges.h"
#include "perfdata/layout.h"

struct stack_request {
    enum stack_mode {
        STACKS_UNSET,
        STACKS_UNWOUND, /* copies, unwound while recording */
        STACKS_FRAME_POINTER,
        STACKS_COPIED, /* copies, stored as they are */
        STACKS_LBR,
        STACKS_NONE,
        STACKS_BORROWED
    } mode;
    unsigned size; /* of a copy; 0 for the default */
};

struct event_request {
    struct perf_event_attr attr; /* as far as the text says */
    char *name;
    bool has_own_name, has_own_privileges, wants_best_precision;
    bool is_grouped, is_ibs;
    uint64_t software_filter; /* the bit of config2 without which its PMU cannot leave out a mode */
    uint32_t place, leader;   /* in the list; the same if it leads or is ungrouped */
    struct stack_request stacks;
    range_list cpus; /* where its PMU is; empty for all */
};

typedef VECTOR(struct event_request) event_list;

/* Adds the events of one -e. `sysfs` is where that file system is mounted. */
bool parse_events(const char *text, const char *sysfs, event_list *events, struct error *error);
void event_list_deinit(event_list *events);

/* "fp", "dwarf,16384" and so on. */
bool parse_stack_request(const char *text, struct stack_request *request, struct error *error);
