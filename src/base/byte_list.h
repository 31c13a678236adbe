/* Binary structures being built, in this machine's byte order. */
#pragma once

#include "base/cursor.h"
#include "base/vector.h"

typedef VECTOR(uint8_t) byte_list;

static inline struct bytes bytes_of(const byte_list *list) {
    return (struct bytes){list->items, list->count};
}

static inline void put_bytes(byte_list *list, const void *bytes, size_t size) {
    vector_append(list, bytes, size);
}

static inline void put_u32(byte_list *list, uint32_t value) {
    put_bytes(list, &value, sizeof value);
}

static inline void put_u64(byte_list *list, uint64_t value) {
    put_bytes(list, &value, sizeof value);
}

/* Unsigned LEB128, which is also protobuf's varint. */
static inline void put_varint(byte_list *list, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        vector_push(list, (uint8_t)(value | 0x80));
    vector_push(list, (uint8_t)value);
}

/* With its terminator, and zeros up to a multiple of `alignment`. */
static inline void put_padded_text(byte_list *list, const char *text, size_t alignment) {
    size_t length = strlen(text), end = list->count + (length / alignment + 1) * alignment;
    put_bytes(list, text, length);
    vector_extend(list, end);
}
