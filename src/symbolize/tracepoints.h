/* The payloads of tracepoints as text, through libtraceevent. */
#pragma once

#include "perfdata/capture_info.h"

/* Gives the name of the kernel's function at an address, and its start; or NULL. */
struct kernel_namer {
    const char *(*name)(void *context, uint64_t *address);
    void *context;
};

struct tracepoints *tracepoints_create(const struct capture_info *info, struct kernel_namer namer);
void tracepoints_destroy(struct tracepoints *tracepoints);

/* Makes a sample the current one. False if it has no payload, or the capture lacks its format. */
bool tracepoints_take(struct tracepoints *tracepoints, const struct record *record);
/* A field of the current sample, or its whole text for "trace". NULL if it has no such field. */
const char *tracepoints_field(struct tracepoints *tracepoints, const char *name);
/* Lists the fields of the tracepoints that were met. */
void tracepoints_list_fields(const struct tracepoints *tracepoints, struct notes *notes);
