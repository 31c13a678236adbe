/*
 * What --stable does to numbers that differ between runs. Most are left out. The cache-line
 * report has to tell threads and pages apart, so there they are replaced by their ranks.
 */
#pragma once

#include "model/profile.h"

typedef VECTOR(uint64_t) ranking; /* sorted and distinct */

/* Zeroed has no ranks. */
struct stable_ranks {
    ranking ids, pages;
};

void stable_ranks_init(struct stable_ranks *ranks, const struct profile *profile);
void stable_ranks_deinit(struct stable_ranks *ranks);

/* The rank of a pid or tid, or NO_ID. */
int32_t stable_id(const struct stable_ranks *ranks, int32_t id);
/* Gives the access a region in `strings`, made from the text of its old one. */
void make_access_stable(const struct stable_ranks *ranks, struct access *access, const char *region,
                        struct interner *strings);
/* A thread that was never named is called after its tid. */
const char *stable_thread_name(const char *name);
