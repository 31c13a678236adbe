#pragma once

#include "symbolize/jit.h"

/* Looks up both ends of each function, and releases the jit. */
static inline void look_up_all(struct jit *jit) {
    source_frames frames = {0};
    vector_each (code, &jit->codes) {
        jit_frames(jit, code->start, code->time, DETAIL_LINES, &frames);
        jit_frames(jit, code->start + code->size - 1, 0, DETAIL_LINES, &frames);
    }
    vector_deinit(&frames);
    jit_deinit(jit);
}
