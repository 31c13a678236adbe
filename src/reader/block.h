/* A stretch of whole records, and the users that keep its bytes in place. */
#pragma once

#include "perfdata/record.h"

struct block {
    struct bytes bytes;
    enum { BLOCK_BORROWED, BLOCK_IN_MAPPED_FILE, BLOCK_ALLOCATED, BLOCK_OWN_MAPPING } owner;
    double progress; /* the share of the input that has been framed */
};

void block_release(struct block *block);

/* One thread holds and lets go. */
struct held_block {
    struct block block;
    size_t users;
    uint64_t *bytes_held; /* by all blocks of its input */
};

/* Both accept NULL. */
static inline void block_hold(struct held_block *held) {
    if (held)
        held->users++;
}

void block_let_go(struct held_block *held);
