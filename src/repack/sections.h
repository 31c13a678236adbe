/* The feature sections of a repacked capture: the source's own, and those that repacking changes.
 */
#pragma once

#include "perfdata/container.h"
#include "symbolize/registry.h"

struct sections_out {
    struct bytes all[FEATURE_BITS];
    byte_list made[FEATURE_BITS];
};

/* Those that are known before the first record. */
void sections_out_init(struct sections_out *sections, const struct capture_info *info,
                       const struct stored_event *events, int level);
/* Those that are known after the last: names, build ids and times. */
void sections_out_complete(struct sections_out *sections, struct registry *registry,
                           const cut_counts *cuts, uint64_t first_time, uint64_t last_time);
void sections_out_add_run(struct sections_out *sections, const struct recorded_run *run);
void sections_out_deinit(struct sections_out *sections);
