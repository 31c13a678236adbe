#include "base/table.h"

enum { LEAST_SLOTS = 16 };

void hash_index_make_room(struct hash_index *index) {
    if (2 * index->used < index->size)
        return;
    struct hash_index grown = {.size = index->size ? 2 * index->size : LEAST_SLOTS,
                               .used = index->used};
    grown.slots = allocate(grown.size, sizeof *grown.slots);
    for (size_t first = 0; first < index->size; first += LEAST_SLOTS) {
        /* Whether a slot is used is a coin toss, so those that are get gathered without a branch.
         */
        struct hash_slot used[LEAST_SLOTS];
        size_t count = 0;
        for (size_t i = first; i < first + LEAST_SLOTS; i++)
            count += (used[count] = index->slots[i]).successor != 0;
        for (size_t i = 0; i < count; i++) {
            struct hash_slot *slot = hash_index_first(&grown, used[i].hash);
            while (slot->successor)
                slot = hash_index_next(&grown, slot);
            *slot = used[i];
        }
    }
    free(index->slots);
    *index = grown;
}

void hash_index_fill(struct hash_index *index, struct hash_slot *slot, uint32_t hash, size_t item) {
    if (item >= NOT_FOUND - 1)
        out_of_memory();
    *slot = (struct hash_slot){hash, (uint32_t)item + 1};
    index->used++;
}

uint32_t table_add(struct table *table, struct hash_slot *slot, uint32_t hash, const void *item,
                   size_t item_size) {
    hash_index_fill(&table->index, slot, hash, table->count);
    table->items = vector_make_room(table->items, &table->capacity, table->count + 1, item_size);
    vector_copy_in(table->items, &table->count, item, 1, item_size);
    return (uint32_t)table->count - 1;
}

void table_reindex(struct table *table, size_t key_size, size_t item_size) {
    if (!table->count)
        return;
    memset(table->index.slots, 0, table->index.size * sizeof *table->index.slots);
    table->index.used = 0;
    for (size_t place = 0; place < table->count; place++) {
        const void *item = (char *)table->items + place * item_size;
        uint32_t hash = hash_key(item, key_size);
        struct hash_slot *slot = table_probe(table, hash, item, key_size, item_size);
        if (!slot->successor)
            hash_index_fill(&table->index, slot, hash, place);
    }
}

void table_deinit_untyped(struct table *table) {
    free(table->items);
    free(table->index.slots);
    *table = (struct table){0};
}
