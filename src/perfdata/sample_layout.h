/* Where the fields of fixed size lie in a record: declared once, for reading and for writing. */
#pragma once

#include "perfdata/layout.h"

/* Each is one word. The thread is a pid and a tid, and the CPU has half a word to spare. */
enum fixed_field {
    FIXED_IDENTIFIER,
    FIXED_IP,
    FIXED_THREAD,
    FIXED_TIME,
    FIXED_ADDRESS,
    FIXED_ID,
    FIXED_STREAM,
    FIXED_CPU,
    FIXED_PERIOD,
    FIXED_FIELDS
};

enum { ABSENT_FIELD = UINT8_MAX };

struct field_places {
    uint8_t offset[FIXED_FIELDS]; /* from the first of them, or ABSENT_FIELD */
    uint8_t size;                 /* of all together */
};

/* A sample starts with its head. Other kernel records end with a trailer, if the event asks so. */
struct sample_layout {
    struct field_places head, trailer;
};

struct sample_layout sample_layout_of(const struct perf_event_attr *attr);
