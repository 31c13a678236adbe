/*
 * The kernel's copy of a stack stops at a page that was never used, as in a large local array.
 * Reading such a page from outside maps the shared page of zeros there. That takes no memory, and
 * later copies go on.
 */
#pragma once

#include "perfdata/capture_info.h"
#include "perfdata/record.h"
#include "unwind/architecture.h"

struct gap_filler {
    const struct architecture *architecture; /* NULL if gaps are to be left */
    uint64_t tried[256];                     /* most short copies end at the top of their stack */
};

void fill_gaps_near(struct gap_filler *filler, const struct capture_info *info,
                    const struct record *record);
