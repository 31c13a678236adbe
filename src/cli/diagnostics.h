/* All that the program says on standard error, and the statuses that it exits with. */
#pragma once

#include "base/error.h"

enum exit_status {
    STATUS_DONE = 0,
    STATUS_GATE_FAILED = 1,
    STATUS_UNUSABLE = 2, /* bad usage, an unreadable input or an unwritable output */
    STATUS_DAMAGED = 3,  /* all that was intact is in the output */
    STATUS_CANNOT_TELL = 4
};

/* From the worst: unusable, damaged, a failed gate, a gate that cannot tell. */
enum exit_status worse_status(enum exit_status a, enum exit_status b);

/* One line, "profconv: ...", with unprintable bytes escaped. */
void complain(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* The first few notes, each after "SUBJECT: " unless that is NULL. */
void print_notes(const char *subject, const struct notes *notes);
