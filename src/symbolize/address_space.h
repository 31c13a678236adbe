/* What is mapped where. A child shares its parent's space until one of them changes it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/vector.h"

struct mapping {
    uint64_t start, end, file_offset;
    struct module *module;
    bool is_executable, is_shared;
};

struct address_space {
    VECTOR(struct mapping) mappings; /* rising and disjoint */
    /* While this stays the same, so does the meaning of every address that is mapped. Never 0. */
    uint32_t generation;
    uint32_t users;
};

/* NULL is the empty space in all of these. */
struct address_space *address_space_share(struct address_space *space);
void address_space_release(struct address_space *space);

/* Replaces what the mapping overlaps; one without a module only unmaps. */
void address_space_map(struct address_space **space, struct mapping mapping,
                       uint32_t *last_generation);
const struct mapping *address_space_find(const struct address_space *space, uint64_t address);

static inline uint64_t mapping_offset(const struct mapping *mapping, uint64_t address) {
    return address - mapping->start + mapping->file_offset;
}
