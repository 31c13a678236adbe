/*
 * Gives samples without stacks the callers of the nearest sample of the same thread that has
 * one. That may come later, so samples are held back; they leave in the order they came.
 */
#pragma once

#include "reader/capture_info.h"
#include "symbolize/sample.h"

bool event_lends_stacks(const struct capture_event *event);
bool event_may_borrow(const struct capture_event *event, bool for_all);

/* NULL if no event would borrow, or none could lend. The arguments must outlive it. */
struct borrower *borrower_create(const struct capture_info *info, const struct locations *locations,
                                 bool for_all, struct sample_sink sink);
void borrower_take(struct borrower *borrower, const struct sample *sample);
/* Hands on what is still held, and releases the borrower. */
void borrower_finish(struct borrower *borrower);
