/* The data of a capture as blocks of whole records, with compressed records unpacked. */
#pragma once

#include "base/error.h"
#include "base/input.h"
#include "reader/block.h"

/* A stretch of records. Each has a zstd stream of its own. */
struct region {
    struct bytes bytes;
    uint64_t offset;  /* of `bytes` in their file, for messages */
    const char *file; /* of a folder's part; else NULL */
    bool mapped;
};

struct framing {
    bool swapped;
    bool allows_text; /* a pipe may also hold what the workload printed */
};

struct framer_findings {
    struct error damage; /* empty if all was intact */
    uint64_t text_bytes, compressed_records;
};

/* With `use_thread`, blocks are prepared ahead of need. The regions must outlive the framer. */
struct framer *framer_create(const struct region *regions, size_t count, struct framing framing,
                             bool use_thread);
void framer_destroy(struct framer *framer);
/* False at the end, after which the findings may be read. */
bool framer_next(struct framer *framer, struct block *block);
const struct framer_findings *framer_findings(const struct framer *framer);
