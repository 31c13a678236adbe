/* What a recording says of a file that a process mapped. */
#pragma once

#include "base/cursor.h"

struct build_id {
    uint8_t size; /* 0: unknown */
    uint8_t bytes[20];
};

/* The first `size` bytes; longer ids are cut, as the kernel and perf cut them. */
static inline struct build_id build_id_of(struct bytes bytes, size_t size) {
    struct build_id id = {0};
    size = size < bytes.size ? size : bytes.size;
    id.size = (uint8_t)(size < sizeof id.bytes ? size : sizeof id.bytes);
    if (id.size)
        memcpy(id.bytes, bytes.data, id.size);
    return id;
}

struct map_record {
    uint64_t start, size, file_offset;
    const char *path;
    struct build_id build_id;
    uint32_t major, minor; /* these four are 0 unless recorded */
    uint64_t inode, generation;
    uint32_t protection, flags; /* PROT_* and MAP_*; guessed from `misc` for a plain MMAP */
};
