/* One range of a process's or the kernel's address space. */
#pragma once

#include <stdint.h>

struct mapping {
    uint64_t start, end, file_offset;
    uint32_t module;            /* what is mapped; see modules.h */
    uint32_t protection, flags; /* PROT_* and MAP_* */
};
