/* Names of one process's generated code, from its jitdump or else its perf-PID.map. */
#pragma once

#include "base/error.h"
#include "symbolize/files/search.h"
#include "symbolize/source_frame.h"

struct jit_request {
    int32_t pid;
    const char *dump_path; /* the jit-PID.dump that the process mapped, or NULL; not kept */
    int clock;             /* the capture's clockid_t, or -1 for perf's own clock */
};

/*
 * NULL, with enum object_problem bits, if there is no file or it belongs to another process.
 * In a live recording the files are still growing, and a look-up reads what was added.
 * `search`, `recording` and `notes` must outlive the result.
 */
struct jit *jit_open(const struct jit_request *request, const struct search_options *search,
                     const struct recording *recording, struct notes *notes, uint32_t *problems);
void jit_close(struct jit *jit);

/*
 * Returns a number for the code that was at `address` at `time`, or 0 if none. `*until` gets
 * the first later time at which the answer may differ, UINT64_MAX for never.
 */
uint32_t jit_find(struct jit *jit, uint64_t address, uint64_t time, uint64_t *until);
/* Replaces `frames` with those at `address` in that code. */
void jit_frames(struct jit *jit, uint32_t code, uint64_t address, enum detail detail,
                source_frames *frames);
