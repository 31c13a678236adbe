/*
 * The one way to read untrusted bytes. A read past the end yields zeros and sets `failed`,
 * which stays set, so a parser reads a whole structure and tests once.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct bytes {
    const uint8_t *data;
    size_t size;
};

struct cursor {
    const uint8_t *next;
    size_t left;
    bool swapped; /* the writer had the other byte order */
    bool failed;
};

static inline struct cursor cursor_over(struct bytes bytes, bool swapped) {
    return (struct cursor){.next = bytes.data, .left = bytes.size, .swapped = swapped};
}

static inline void cursor_fail(struct cursor *cursor) {
    cursor->failed = true;
    cursor->left = 0;
}

/* The next `size` bytes, unaligned; none on failure. */
static inline struct bytes cursor_bytes(struct cursor *cursor, uint64_t size) {
    if (__builtin_expect(size > cursor->left, 0)) {
        cursor_fail(cursor);
        return (struct bytes){0};
    }
    struct bytes taken = {cursor->next, size};
    if (size)
        cursor->next += size;
    cursor->left -= size;
    return taken;
}

static inline void cursor_skip(struct cursor *cursor, uint64_t size) {
    cursor_bytes(cursor, size);
}

/* A cursor over the next `size` bytes. It fails if this one does. */
static inline struct cursor cursor_take(struct cursor *cursor, uint64_t size) {
    struct cursor part = cursor_over(cursor_bytes(cursor, size), cursor->swapped);
    part.failed = cursor->failed;
    return part;
}

/* A cursor over the next `count` items; the product cannot overflow. */
static inline struct cursor cursor_array(struct cursor *cursor, uint64_t count, size_t item_size) {
    uint64_t size;
    return cursor_take(cursor, __builtin_mul_overflow(count, item_size, &size) ? UINT64_MAX : size);
}

/* A cursor over `size` bytes that start `offset` further on. */
static inline struct cursor cursor_at(struct cursor cursor, uint64_t offset, uint64_t size) {
    cursor_skip(&cursor, offset);
    return cursor_take(&cursor, size);
}

/* Copies `size` bytes, or leaves `*value` alone on failure. */
static inline void cursor_copy(struct cursor *cursor, void *value, size_t size) {
    struct bytes taken = cursor_bytes(cursor, size);
    if (taken.size)
        memcpy(value, taken.data, size);
}

static inline uint8_t cursor_u8(struct cursor *cursor) {
    uint8_t value = 0;
    cursor_copy(cursor, &value, sizeof value);
    return value;
}

static inline uint16_t cursor_u16(struct cursor *cursor) {
    uint16_t value = 0;
    cursor_copy(cursor, &value, sizeof value);
    return cursor->swapped ? __builtin_bswap16(value) : value;
}

static inline uint32_t cursor_u32(struct cursor *cursor) {
    uint32_t value = 0;
    cursor_copy(cursor, &value, sizeof value);
    return cursor->swapped ? __builtin_bswap32(value) : value;
}

static inline uint64_t cursor_u64(struct cursor *cursor) {
    uint64_t value = 0;
    cursor_copy(cursor, &value, sizeof value);
    return cursor->swapped ? __builtin_bswap64(value) : value;
}

/* Unsigned LEB128, which is also protobuf's varint. */
static inline uint64_t cursor_varint(struct cursor *cursor) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = cursor_u8(cursor);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (!(byte & 0x80))
            return value;
    }
    cursor_fail(cursor);
    return 0;
}

static inline int64_t cursor_signed_varint(struct cursor *cursor) {
    size_t before = cursor->left;
    uint64_t value = cursor_varint(cursor), bits = 7 * (before - cursor->left);
    return (int64_t)(bits && bits < 64 && value >> (bits - 1) ? value | ~0ULL << bits : value);
}

/* A terminated string in place; "" on failure. */
static inline const char *cursor_text(struct cursor *cursor) {
    const uint8_t *end = cursor->left ? memchr(cursor->next, 0, cursor->left) : NULL;
    if (!end) {
        cursor_fail(cursor);
        return "";
    }
    const char *text = (const char *)cursor->next;
    cursor_skip(cursor, (size_t)(end - cursor->next) + 1);
    return text;
}

/* The bytes before the next separator, which is passed over; or all that is left. */
static inline struct bytes cursor_until(struct cursor *cursor, char separator) {
    const uint8_t *end = cursor->left ? memchr(cursor->next, separator, cursor->left) : NULL;
    struct bytes part = cursor_bytes(cursor, end ? (size_t)(end - cursor->next) : cursor->left);
    cursor_skip(cursor, end != NULL);
    return part;
}

static inline struct bytes cursor_line(struct cursor *cursor) {
    return cursor_until(cursor, '\n');
}
