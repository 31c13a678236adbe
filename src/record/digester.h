/*
 * The recorder's second thread. It orders, unwinds, compresses and writes what was drained, so
 * that draining never waits for any of that.
 */
#pragma once

#include "formats/perf/repacker.h"
#include "record/plan.h"
#include "record/run_clock.h"

struct digest {
    struct repack_result written;
    uint64_t lost; /* as LOST records said */
};

/* All arguments must outlive the digester, which alone uses `clock` and `notes` until it is
 * finished. */
struct digester *digester_start(const struct capture_info *info, const struct plan *plan,
                                const struct record_options *options, int descriptor,
                                bool pipe_mode, struct run_clock *clock, struct notes *notes);
/* Takes over the records. A round ends when every buffer has been drained since the last. */
void digester_give(struct digester *digester, byte_list *records, bool ends_round);
/* True if so much is waiting that the kernel had better drop samples, and count them. */
bool digester_is_swamped(const struct digester *digester);
bool digester_has_failed(const struct digester *digester);
/* Waits until all that was given has been taken. */
void digester_catch_up(struct digester *digester);
/* After that, completes the capture and releases the digester. */
bool digester_finish(struct digester *digester, const struct recorded_run *run,
                     struct digest *digest, struct error *error);
