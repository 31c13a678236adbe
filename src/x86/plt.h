/* The stubs through which x86-64 code calls into shared libraries. */
#pragma once

#include "base/cursor.h"

struct plt_stub {
    enum {
        STUB_NONE,
        STUB_JUMPS_THROUGH, /* `value` is the address of its slot in the offset table */
        STUB_PUSHES_INDEX   /* the lazy half of an IBT stub; `value` counts in .rela.plt */
    } kind;
    uint64_t value;
};

struct plt_stub decode_plt_stub(struct bytes code, uint64_t address);
