/*
 * Gives samples without stacks the callers of the nearest sample of the same thread that has
 * one. That may come later, so samples are held back; they leave in the order they came.
 */
#pragma once

#include "model/sample.h"
#include "perfdata/capture_info.h"

bool event_lends_stacks(const struct capture_event *event);
bool event_may_borrow(const struct capture_event *event, bool for_all);
/* True if some event would borrow, and some could lend. */
bool any_event_borrows(const struct capture_info *info, bool for_all);

/* NULL unless that is so. The arguments must outlive it. */
struct borrower *borrower_create(const struct capture_info *info, const struct locations *locations,
                                 bool for_all, struct sample_sink sink);
/* The number tells apart threads that reuse a tid. */
void borrower_take(struct borrower *borrower, const struct sample *sample, uint32_t thread_number);
/* Hands on what is still held. */
void borrower_flush(struct borrower *borrower);
void borrower_destroy(struct borrower *borrower);
