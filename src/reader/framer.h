/* The data of a capture as blocks of whole records, with compressed records unpacked. */
#pragma once

#include "base/error.h"
#include "base/perf_data.h"
#include "reader/input.h"

/* A stretch of records. Each has a zstd stream of its own. */
struct region {
    struct bytes bytes;
    uint64_t offset;  /* of `bytes` in their file, for messages */
    const char *file; /* of a folder's part; else NULL */
    bool mapped;
};

struct block {
    struct bytes bytes;
    enum { BLOCK_BORROWED, BLOCK_IN_MAPPED_FILE, BLOCK_ALLOCATED, BLOCK_OWN_MAPPING } owner;
    double progress; /* the share of the input that has been framed */
};

void block_release(struct block *block);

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

/* The size of the record at the cursor, payload included; below 8 if it cannot be a record. */
static inline uint64_t record_extent(struct cursor at, uint32_t *type) {
    *type = cursor_u32(&at);
    uint64_t misc = cursor_u16(&at), size = cursor_u16(&at);
    if (__builtin_expect(*type < RECORD_TYPE_FIRST_USER, 1))
        return *type ? size : 0;
    if (*type > UINT16_MAX)
        return 0;
    if (*type > RECORD_TYPE_SIMPLEPERF)
        return misc << 16 | size;
    if (size >= 12 && size <= 16 &&
        *type == RECORD_TYPE_TRACING_DATA) /* simpleperf counts the payload */
        return size + cursor_u32(&at);
    if (size >= 16 && *type == RECORD_TYPE_AUXTRACE)
        return size + (cursor_u64(&at) & INT64_MAX);
    return size;
}
