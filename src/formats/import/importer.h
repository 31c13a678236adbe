/* What a reader of another profiler's file builds its profile with. */
#pragma once

#include "formats/format.h"

static inline struct bytes bytes_of_text(const char *text) {
    return (struct bytes){(const uint8_t *)text, strlen(text)};
}

/* Zeroed but for `profile`, which a profile_reader is given, is ready. */
struct importer {
    struct profile *profile;
    bool has_times, has_lines;
};

/* In bytes, for names and labels that a reader joins from parts, which a file may use many times.
 */
static inline uint64_t most_composed_text(const struct input *input) {
    return (64 << 20) + 32 * (uint64_t)input->bytes.size;
}

/* Call last, also after a failure. The file becomes one run. */
void import_finish(struct importer *importer);

/* Of the profile's strings. Bytes after a zero are dropped. */
string_id import_text(struct importer *importer, struct bytes text);

/*
 * Events are shown in the order of their first calls, so the default comes first. `flags` has
 * EVENT_NO_COUNTS if the file gives weights alone. NOT_FOUND past MAX_EVENTS.
 */
event_id import_event(struct importer *importer, string_id name, enum unit unit, uint32_t flags);

/* `path` may be 0, where the file names no object. */
object_id import_object(struct importer *importer, string_id path, enum object_kind kind);

/* What is not known is 0. `line` is where the function was, never where it starts. */
struct imported_frame {
    string_id name, file;
    uint32_t line;
    frame_id inlined_into;
};

frame_id import_frame(struct importer *importer, struct imported_frame frame);
/* `frame` is the innermost, or 0. The address tells apart only places without a name. */
location_id import_location(struct importer *importer, object_id object, frame_id frame,
                            uint64_t address);

/* The empty stack is 0. Keep depths within MAX_SHOWN_DEPTH. */
static inline stack_id import_call(struct importer *importer, stack_id callers,
                                   location_id callee) {
    return prefix_tree_child(&importer->profile->stacks, callers, callee);
}

/* What is not known is NO_ID or 0. */
struct imported_thread {
    string_id name;
    int32_t pid, tid, cpu;
    string_id labels; /* see intern_labels */
    bool is_cut;      /* the stack lacks its outermost frames */
};

#define NO_THREAD ((struct imported_thread){0, NO_ID, NO_ID, NO_ID})

context_id import_thread(struct importer *importer, struct imported_thread thread);

/*
 * Give `time` in nanoseconds, and set `has_times`, if the file has them: for a stretch of time,
 * its start. An empty stack becomes "[no stack]". Under EVENT_NO_COUNTS only the period is read.
 */
void import_sample(struct importer *importer, struct entry sample);
