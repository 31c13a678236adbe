#include "reader/block.h"

#include "base/file.h"

void block_release(struct block *block) {
    if (block->owner == BLOCK_IN_MAPPED_FILE)
        release_pages(block->bytes);
    else if (block->owner == BLOCK_ALLOCATED)
        free((void *)block->bytes.data);
    else if (block->owner == BLOCK_OWN_MAPPING)
        unmap_file(block->bytes);
}

void block_let_go(struct held_block *held) {
    if (!held || --held->users)
        return;
    *held->bytes_held -= held->block.bytes.size;
    block_release(&held->block);
    free(held);
}
