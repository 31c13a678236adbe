/*
 * Writes the perf.data container. In file mode the header gives no data size until the end, so
 * a reader knows an unfinished file, and finds in it all that was flushed.
 */
#pragma once

#include "base/byte_list.h"
#include "perfdata/layout.h"

/* The newest attribute layout that perf 6.1 accepts. */
enum { STORED_ATTR_SIZE = PERF_ATTR_SIZE_VER7 };

struct stored_event {
    struct perf_event_attr attr;
    const char *name;
    VECTOR(uint64_t) ids;
};

struct container {
    int descriptor;
    bool pipe_mode;
    int level;   /* of zstd; 0 for none */
    int failure; /* the errno of the first failed write; nothing is written after it */
    uint64_t size, first_id;
    struct file_header header;
    byte_list records, packed;
    struct ZSTD_CCtx_s *stream;
};

/* Set the first three fields, and zero the rest. A pipe gets its features here. */
void container_begin(struct container *container, const struct stored_event *events, size_t count,
                     const struct bytes *features);
/* Call after putting a whole record in `records`. Records come in time order. */
void container_added(struct container *container);
void container_flush(struct container *container);
/* A file gets its features here, and a pipe its run. Releases the container. False with errno set.
 */
bool container_finish(struct container *container, const struct bytes *features);

/* Returns what end_record needs to fill in the size. */
size_t begin_record(byte_list *list, uint32_t type, uint16_t misc);
void end_record(byte_list *list, size_t start);
/* A string as feature sections have them. */
void put_feature_text(byte_list *list, const char *text);
/* The FEATURE_COMPRESSED section for a level. */
void put_compression_feature(byte_list *list, int level);
