/*
 * What is mapped where. A copy costs nothing and never changes with its original, since they share
 * the parts of a tree that neither has touched. One thread makes and releases them; any may read.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct mapping {
    uint64_t start, end, file_offset;
    struct mapped_object *mapped;
    bool is_executable, is_shared;
};

/* Zeroed is empty. */
struct address_space {
    struct map_node *root;
    /* While this stays the same, so does the meaning of every address that is mapped. */
    uint32_t generation;
    bool shares_generation; /* with a parent or child */
};

/* For reading while the original goes on. */
struct address_space address_space_copy(const struct address_space *space);
/* For a child process. */
struct address_space address_space_fork(struct address_space *parent);
/* Leaves it empty. */
void address_space_release(struct address_space *space);

/* Replaces what the mapping overlaps; one without an object only unmaps. */
void address_space_map(struct address_space *space, struct mapping mapping,
                       uint32_t *last_generation);
/* Each gives NULL if there is none: the mapping at an address, and the last that starts by it. */
const struct mapping *address_space_find(const struct address_space *space, uint64_t address);
const struct mapping *address_space_below(const struct address_space *space, uint64_t address);

static inline uint64_t mapping_offset(const struct mapping *mapping, uint64_t address) {
    return address - mapping->start + mapping->file_offset;
}
