/* Names of one process's generated code, from its jitdump or its perf-PID.map. */
#pragma once

#include "base/cursor.h"
#include "base/error.h"
#include "model/source_frame.h"

/* One function, from when it was loaded until another takes its place. */
struct jit_code {
    uint64_t key; /* its size class, then its start: the order of the index */
    uint64_t start, size;
    uint64_t time;  /* 0 if the source has no times */
    uint32_t order; /* in the source; the last of overlapping ones wins */
    struct bytes name;
    const char *text;    /* the name, terminated, once it has been asked for */
    const char *script;  /* likewise: the file in a name of V8's */
    uint64_t line_base;  /* the start that the addresses of `lines` go by */
    struct cursor lines; /* jitdump's debug entries */
};

/* Zeroed is empty. */
struct jit {
    VECTOR(struct jit_code) codes;
    uint64_t size_classes; /* a bit for each in use */
    bool is_of_v8;
    struct arena names;
};

void jit_deinit(struct jit *jit);

/* The bytes must outlive the jit. False if it is no jitdump. */
bool jit_read_dump(struct jit *jit, struct bytes dump, bool has_same_clock, struct notes *notes);
void jit_read_map(struct jit *jit, struct bytes map);

/*
 * Replaces `frames` with those of the code at `address` at `time`. Returns the first later time
 * at which the answer may differ, UINT64_MAX for never.
 */
uint64_t jit_frames(struct jit *jit, uint64_t address, uint64_t time, enum detail detail,
                    source_frames *frames);
