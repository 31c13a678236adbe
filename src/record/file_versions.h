/*
 * A file without a build id is known by its inode, which it keeps when it is overwritten in place.
 * So each later content gets a number, in the half of the inode's generation that no kernel uses.
 */
#pragma once

#include "base/table.h"
#include "perfdata/record.h"

struct file_version {
    uint64_t device, inode;
    uint64_t modified, number;
};

typedef TABLE(struct file_version) file_versions;

/* Changes the record of a mapping, and its bytes. Call it as soon after the mapping as can be. */
void mark_file_version(file_versions *versions, struct record *mapping);
