/* Which fields `script -F` prints. */
#pragma once

#include "base/error.h"

enum script_field {
    SCRIPT_COMM,
    SCRIPT_PID,
    SCRIPT_TID,
    SCRIPT_CPU,
    SCRIPT_TIME,
    SCRIPT_PERIOD,
    SCRIPT_EVENT,
    SCRIPT_IP,
    SCRIPT_SYM,
    SCRIPT_SYMOFF,
    SCRIPT_DSO,
    SCRIPT_SRCLINE,
    /* The rest are among sample.fields, and are printed in this order. */
    SCRIPT_TRACE,
    SCRIPT_ADDR,
    SCRIPT_DATA_SRC,
    SCRIPT_WEIGHT,
    SCRIPT_BRSTACK,
    SCRIPT_FIELDS
};

extern const char *const script_field_names[SCRIPT_FIELDS];

/* Sets with a bit for each field. Zeroed is perf's default. */
struct script_fields {
    uint32_t added, removed;
    bool hides_stacks;
};

/* A list such as "comm,ip,sym", or changes such as "+pid,-period". */
bool parse_script_fields(const char *text, struct script_fields *fields, struct error *error);
/* Those that are printed for a sample. */
uint32_t printed_fields(struct script_fields fields, bool is_tracepoint, bool has_stack);
