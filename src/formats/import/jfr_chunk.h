/*
 * One chunk of a Java Flight Recorder file: events, metadata that lays out their types, and pools
 * of the constants that they refer to. Ids hold only within it. Nothing here knows the model.
 */
#pragma once

#include "base/cursor.h"
#include "base/error.h"

/* The fields that are read, by their names in the metadata. */
// clang-format off
#define JFR_ROLES(ROW)                                                                             \
    ROW(START, "startTime") ROW(DURATION, "duration") ROW(THREAD, "eventThread")                   \
    ROW(SAMPLED_THREAD, "sampledThread") ROW(STACK, "stackTrace") ROW(SAMPLES, "samples")          \
    ROW(WEIGHT, "weight") ROW(SIZE, "allocationSize") ROW(TLAB_SIZE, "tlabSize")                   \
    ROW(OBJECT_CLASS, "objectClass") ROW(MONITOR_CLASS, "monitorClass")                            \
    ROW(PARKED_CLASS, "parkedClass") ROW(PID, "pid") ROW(TRUNCATED, "truncated")                   \
    ROW(FRAMES, "frames") ROW(METHOD, "method") ROW(LINE, "lineNumber") ROW(TYPE, "type")          \
    ROW(NAME, "name") ROW(DESCRIPTOR, "descriptor") ROW(STRING, "string")                          \
    ROW(DESCRIPTION, "description") ROW(JAVA_NAME, "javaName") ROW(OS_NAME, "osName")              \
    ROW(OS_THREAD, "osThreadId")
// clang-format on

#define JFR_ROLE_CONSTANT(id, name) JFR_##id,
enum jfr_role { JFR_OTHER, JFR_ROLES(JFR_ROLE_CONSTANT) JFR_ROLE_COUNT };

enum jfr_encoding { JFR_STRUCT, JFR_INTEGER, JFR_BYTE, JFR_FLOAT, JFR_DOUBLE, JFR_TEXT };

struct jfr_field {
    uint64_t type_id;
    const struct jfr_type *type;
    enum jfr_role role;
    bool is_pooled, is_array;
};

struct jfr_type {
    uint64_t id;
    const char *name;
    enum jfr_encoding encoding;
    uint32_t first_field, field_count;
};

/* `number` is an integer, the key of a constant, or else where the value lies in the chunk. */
struct jfr_value {
    const struct jfr_field *field; /* NULL if there is no such field */
    uint64_t number;
};

struct jfr_record {
    struct jfr_value of[JFR_ROLE_COUNT];
};

struct jfr_constant {
    uint64_t type_id, key, offset;
    const char *text; /* once it was asked for */
};

struct jfr_chunk {
    struct bytes bytes;
    struct cursor events; /* the whole ones */
    bool is_cut;
    uint64_t start_time, start_ticks;
    double tick; /* in nanoseconds */
    TABLE(struct jfr_type) types;
    VECTOR(struct jfr_field) fields;
    TABLE(struct jfr_constant) constants;
    const struct jfr_type *string_type;
    struct interner strings;
    VECTOR(char) scratch;
    uint64_t work; /* bytes of constants that were read, some of them again and again */
};

/* Takes the next chunk off the file. Call jfr_chunk_deinit, also after a failure. */
bool jfr_chunk_init(struct jfr_chunk *chunk, struct cursor *file, struct error *error);
void jfr_chunk_deinit(struct jfr_chunk *chunk);

/* LEB128, but the ninth byte is the last and has eight bits. */
static inline uint64_t jfr_integer(struct cursor *cursor) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 56; shift += 7) {
        uint8_t byte = cursor_u8(cursor);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (!(byte & 0x80))
            return value;
    }
    return value | (uint64_t)cursor_u8(cursor) << 56;
}

static inline struct cursor jfr_cursor_at(const struct jfr_chunk *chunk, uint64_t offset) {
    return cursor_at(cursor_over(chunk->bytes, false), offset, chunk->bytes.size - offset);
}

bool jfr_next_event(struct cursor *events, uint64_t *type_id, struct cursor *body);
/* Fails the cursor if the value is damaged. */
void jfr_read(const struct jfr_chunk *chunk, const struct jfr_type *type, struct cursor *cursor,
              struct jfr_record *record);
/* The place in chunk->constants of what the value refers to, or NOT_FOUND. */
uint32_t jfr_find(const struct jfr_chunk *chunk, struct jfr_value value);
/* False, with an empty record, if there is no such constant. */
bool jfr_follow(struct jfr_chunk *chunk, struct jfr_value value, struct jfr_record *record);
/* Of a string, or of a constant that stands for one, such as a class. Lives as long as the chunk.
 */
const char *jfr_text(struct jfr_chunk *chunk, struct jfr_value value);
