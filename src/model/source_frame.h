/* What a source of names says of one address. */
#pragma once

#include "base/vector.h"

#include <stdbool.h>
#include <stdint.h>

enum detail {
    DETAIL_SYMBOLS, /* the enclosing symbol only; no debug information is read */
    DETAIL_INLINES, /* and the functions inlined there */
    DETAIL_LINES    /* and each one's file and line */
};

/* Strings live as long as their source; NULL where unknown. */
struct source_frame {
    const char *name; /* mangled, where there is such a form; NULL for a stripped function */
    uint64_t start;   /* of the symbol, on the scale of the look-up; see struct frame */
    const char *file;
    uint32_t line;
};

/* Outermost first: the symbol, then what is inlined into it. Empty if no function is known. */
typedef VECTOR(struct source_frame) source_frames;
