#include "base/interner.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

string_id interner_append(struct interner *interner, const char *bytes, size_t length) {
    vector_push(&interner->strings,
                (struct string){arena_text(&interner->arena, bytes, length), length});
    return (string_id)interner->strings.count;
}

string_id intern_bytes(struct interner *interner, const char *bytes, size_t length) {
    if (!length)
        return 0;
    hash_index_make_room(&interner->index);
    uint32_t hash = (uint32_t)XXH3_64bits(bytes, length);
    struct hash_slot *slot = hash_index_first(&interner->index, hash);
    for (; slot->successor; slot = hash_index_next(&interner->index, slot)) {
        if (slot->hash != hash)
            continue;
        struct string known = string_of(interner, slot->successor);
        if (known.length == length && !memcmp(known.text, bytes, length))
            return slot->successor;
    }
    hash_index_fill(&interner->index, slot, hash, interner->strings.count);
    return interner_append(interner, bytes, length);
}

string_id intern(struct interner *interner, const char *text) {
    return text ? intern_bytes(interner, text, strlen(text)) : 0;
}

void interner_deinit(struct interner *interner) {
    vector_deinit(&interner->strings);
    free(interner->index.slots);
    arena_deinit(&interner->arena);
    *interner = (struct interner){0};
}
