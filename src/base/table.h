/*
 * The one hash table: items in insertion order, found by their leading bytes. It serves as an
 * interner (the index is the id) and as a map (the fields after the key are the value).
 * Keys must have no padding, which gcc checks when a table gets its first item.
 * A zeroed table is empty; growth moves the items.
 */
#pragma once

#include <assert.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/vector.h"

#define NOT_FOUND UINT32_MAX

struct hash_slot {
    uint32_t hash;
    uint32_t successor; /* the item's index plus one; 0 marks a free slot */
};

/* Open addressing with linear probing, at most half full. */
struct hash_index {
    struct hash_slot *slots;
    size_t size, used;
};

/* Call before probing for a slot that may then be filled. */
void hash_index_make_room(struct hash_index *index);
void hash_index_fill(struct hash_index *index, struct hash_slot *slot, uint32_t hash, size_t item);

static inline struct hash_slot *hash_index_first(const struct hash_index *index, uint32_t hash) {
    return &index->slots[hash & (index->size - 1)];
}

static inline struct hash_slot *hash_index_next(const struct hash_index *index,
                                                const struct hash_slot *slot) {
    return &index->slots[(size_t)(slot - index->slots + 1) & (index->size - 1)];
}

/* The first item that has the hash, or NOT_FOUND. */
static inline uint32_t hash_index_guess(const struct hash_index *index, uint32_t hash) {
    if (!index->size)
        return NOT_FOUND;
    const struct hash_slot *slot = hash_index_first(index, hash);
    while (slot->successor && slot->hash != hash)
        slot = hash_index_next(index, slot);
    return slot->successor - 1;
}

/* For short keys of constant size, where it unrolls to a multiplication per word. */
static inline uint32_t hash_key(const void *key, size_t size) {
    uint64_t hash = 0;
#pragma GCC unroll 8
    for (size_t at = 0; at < size; at += 8) {
        uint64_t word = 0;
        memcpy(&word, (const char *)key + at, size - at < 8 ? size - at : 8);
        hash = (hash ^ word) * 0x9e3779b97f4a7c15;
        hash ^= hash >> 32;
    }
    return (uint32_t)(hash * 0xd6e8feb86659fd93 >> 32);
}

struct table {
    void *items;
    size_t count, capacity;
    struct hash_index index;
};

#define TABLE(type)                                                                                \
    union {                                                                                        \
        struct table untyped;                                                                      \
        struct {                                                                                   \
            __typeof__(type) *items;                                                               \
            size_t count, capacity;                                                                \
        };                                                                                         \
    }

#if __has_builtin(__builtin_clear_padding)
#define table_check_key(table, key_size)                                                           \
    ({                                                                                             \
        if (__builtin_expect(!(table)->count, 0)) {                                                \
            __typeof__(*(table)->items) filled;                                                    \
            memset(&filled, 0xff, sizeof filled);                                                  \
            __builtin_clear_padding(&filled);                                                      \
            assert(!memchr(&filled, 0, key_size) && "a key has padding");                          \
        }                                                                                          \
    })
#else
#define table_check_key(table, key_size) ((void)0)
#endif

/* The index of the item whose first `key_size` bytes match; `*item` is added if there is none. */
#define table_intern(table, item, key_size)                                                        \
    (table_check_key(table, key_size),                                                             \
     table_intern_untyped(&(table)->untyped, 1 ? (item) : (table)->items, key_size,                \
                          sizeof *(table)->items))
/* The index of the item that starts with `*key`, or NOT_FOUND. */
#define table_find(table, key, key_size)                                                           \
    table_find_untyped(&(table)->untyped, key, key_size, sizeof *(table)->items)
/* A pointer to the item that table_intern finds or adds. */
#define table_get(table, item, key_size)                                                           \
    (table_check_key(table, key_size),                                                             \
     (__typeof__((table)->items))table_get_untyped(&(table)->untyped, 1 ? (item) : (table)->items, \
                                                   key_size, sizeof *(table)->items))
/*
 * For many searches in a large table: do the first for all keys, then the second, and then search.
 * The waits for memory then overlap.
 */
#define table_prefetch_slot(table, key, key_size)                                                  \
    prefetch(table_home(&(table)->untyped, key, key_size))
#define table_prefetch_item(table, key, key_size)                                                  \
    table_prefetch_untyped(&(table)->untyped, key, key_size, sizeof *(table)->items)
#define table_deinit(table) table_deinit_untyped(&(table)->untyped)

uint32_t table_add(struct table *table, struct hash_slot *slot, uint32_t hash, const void *item,
                   size_t item_size);
/* For when keys have been changed in place. */
void table_reindex(struct table *table, size_t key_size, size_t item_size);
void table_deinit_untyped(struct table *table);

static inline __attribute__((always_inline)) struct hash_slot *
table_probe(const struct table *table, uint32_t hash, const void *key, size_t key_size,
            size_t item_size) {
    struct hash_slot *slot = hash_index_first(&table->index, hash);
    for (; slot->successor; slot = hash_index_next(&table->index, slot))
        if (slot->hash == hash &&
            !memcmp((char *)table->items + (slot->successor - 1) * item_size, key, key_size))
            break;
    return slot;
}

/* NULL if the table is empty. */
static inline const struct hash_slot *table_home(const struct table *table, const void *key,
                                                 size_t key_size) {
    return table->index.size ? hash_index_first(&table->index, hash_key(key, key_size)) : NULL;
}

static inline void table_prefetch_untyped(const struct table *table, const void *key,
                                          size_t key_size, size_t item_size) {
    uint32_t item = hash_index_guess(&table->index, hash_key(key, key_size));
    if (item != NOT_FOUND)
        prefetch((const char *)table->items + item * item_size);
}

static inline __attribute__((always_inline)) uint32_t
table_find_untyped(const struct table *table, const void *key, size_t key_size, size_t item_size) {
    if (!table->index.size)
        return NOT_FOUND;
    return table_probe(table, hash_key(key, key_size), key, key_size, item_size)->successor - 1;
}

static inline __attribute__((always_inline)) uint32_t
table_intern_untyped(struct table *table, const void *item, size_t key_size, size_t item_size) {
    if (2 * table->index.used >= table->index.size)
        hash_index_make_room(&table->index);
    uint32_t hash = hash_key(item, key_size);
    struct hash_slot *slot = table_probe(table, hash, item, key_size, item_size);
    return slot->successor ? slot->successor - 1 : table_add(table, slot, hash, item, item_size);
}

static inline __attribute__((always_inline, returns_nonnull)) void *
table_get_untyped(struct table *table, const void *item, size_t key_size, size_t item_size) {
    uint32_t index = table_intern_untyped(table, item, key_size, item_size);
    return (char *)table->items + index * item_size;
}
