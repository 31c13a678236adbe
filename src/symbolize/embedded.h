/* The names that a self-contained capture carries in FEATURE_PROFCONV. */
#pragma once

#include "base/cursor.h"
#include "base/error.h"
#include "symbolize/sample.h"
#include "symbolize/source_frame.h"

/* `section` must outlive the result. NULL, with a note, if it is damaged or of a newer version. */
struct embedded *embedded_open(struct bytes section, bool swapped, struct notes *notes);
void embedded_close(struct embedded *embedded);

/* The names stored for an object with this path and build id (as in struct object), or NULL. */
const struct embedded_object *embedded_object(const struct embedded *embedded, const char *path,
                                              const char *build_id);
/* enum object_problem bits, as they were when the names were stored. */
uint32_t embedded_problems(const struct embedded_object *object);

/*
 * Replaces `frames` with those of a location offset, lines included; none if it had no name.
 * JIT code is renamed over time: the result is true if the answer depends on `time`.
 */
bool embedded_frames(const struct embedded_object *object, uint64_t offset, uint64_t time,
                     source_frames *frames);

/* Stored chains do not show where unwinding stopped: how many of an event's stacks were cut so. */
uint64_t embedded_cut_stacks(const struct embedded *embedded, uint32_t event, enum stack_cut cause);
