#pragma once

/* Why a stack does not reach the start of its thread. */
enum stack_cut {
    CUT_NONE,
    CUT_DEPTH_LIMIT,    /* the kernel's or this program's limit on frames */
    CUT_COPY_TOO_SMALL, /* the stack went on past the copy */
    CUT_NO_BINARY,      /* code whose file could not be had, and no usable frame pointer */
    CUT_NO_RULE,        /* code without unwind tables, and no usable frame pointer */
    CUT_BAD_FRAME,      /* the rules led somewhere that cannot be a caller */
    CUT_OTHER_ARCH,     /* a stack copy of an architecture that has no descriptor */
    CUT_NOT_COPIED,     /* the stack went on after an untouched page, or was another one */
    CUT_UNSTATED,       /* another tool's file marks it, and does not say why */
    CUT_CAUSES
};

/* The frame that views put before such a stack. */
#define CUT_NAME "[cut]"

enum { MAX_STACK_DEPTH = 8192 };
