/* The names that a self-contained capture carries in FEATURE_PROFCONV; see docs/capture-format.md.
 */
#pragma once

#include "base/byte_list.h"
#include "base/error.h"
#include "model/source_frame.h"
#include "model/stack_cut.h"

enum { EMBEDDED_VERSION = 2 };

struct embedded_site {
    uint64_t offset;
    uint64_t since; /* JIT code is replaced over time; else 0 */
    struct cursor frames;
};

/* The names of one mapped file. `identity` tells apart files that had the same path. */
struct embedded_object {
    const char *path, *identity, *build_id;
    uint32_t problems;
    bool has_lines;
    VECTOR(struct embedded_site) sites;
};

/* For captures whose chains do not mark where unwinding stopped. */
struct cut_count {
    uint32_t event, cause;
    uint64_t samples;
};

typedef TABLE(struct cut_count) cut_counts;

/* Zeroed is empty. */
struct embedded {
    uint64_t version;
    uint8_t *unpacked;
    VECTOR(const char *) strings;
    VECTOR(struct embedded_object) objects; /* by path, then identity */
    VECTOR(struct cut_count) cuts;
};

/* Leaves it empty, with a note, if the section is damaged or of a newer version. */
void embedded_read(struct embedded *embedded, struct bytes section, struct notes *notes);
void embedded_deinit(struct embedded *embedded);

const struct embedded_object *embedded_find(const struct embedded *embedded, const char *path,
                                            const char *identity);
/* Replaces `frames`. Returns the first later time at which they may differ, or UINT64_MAX. */
uint64_t embedded_frames(const struct embedded *embedded, const struct embedded_object *object,
                         uint64_t offset, uint64_t time, enum detail detail, source_frames *frames);

/* Zeroed is empty. Give each object, then its sites by rising offset and time. */
struct embedded_builder {
    struct interner strings;
    byte_list body;
    uint64_t last_offset;
    size_t objects;
};

void embedded_add_object(struct embedded_builder *builder, const struct embedded_object *object);
void embedded_add_site(struct embedded_builder *builder, uint64_t offset, uint64_t since,
                       const source_frames *frames);
/* The section. Releases the builder. */
byte_list embedded_build(struct embedded_builder *builder, const cut_counts *cuts);
