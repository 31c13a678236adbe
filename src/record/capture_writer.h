/*
 * The recorder's second thread. It orders, unwinds, compresses and writes what was drained, so
 * that draining never waits for any of that.
 */
#pragma once

#include "record/plan.h"
#include "record/run_clock.h"
#include "repack/repacker.h"
#include "runtimes/environment.h"
#include "runtimes/runtimes.h"

struct capture_totals {
    struct repack_result written;
    uint64_t lost; /* as LOST records said */
};

/* What one recording leaves for the next. Zeroed is empty. It must not move. */
struct recorder_memory {
    struct shelf shelf;
    byte_list kernel_maps;
};

/* Those that the writer shows its records to. It alone uses them until it has caught up. */
struct record_observers {
    struct run_clock *clock; /* may be NULL */
    struct environment *environment;
    struct runtimes *runtimes;      /* may be NULL */
    struct recorder_memory *memory; /* likewise */
};

/* All arguments must outlive the writer, which alone uses `notes` until it is finished. */
struct capture_writer *capture_writer_start(const struct capture_info *info,
                                            const struct plan *plan,
                                            const struct record_options *options, int descriptor,
                                            bool pipe_mode, struct record_observers observers,
                                            struct notes *notes);
/* Takes over the records. A round ends when every buffer has been drained since the last. */
void capture_writer_give(struct capture_writer *writer, byte_list *records, bool ends_round);
/* True if so much is waiting that the kernel had better drop samples, and count them. */
bool capture_writer_is_backlogged(const struct capture_writer *writer);
bool capture_writer_has_failed(const struct capture_writer *writer);
/* Waits until all that was given has been taken. */
void capture_writer_catch_up(struct capture_writer *writer);
/* After that, completes the capture and releases the writer. */
bool capture_writer_finish(struct capture_writer *writer, const struct recorded_run *run,
                           struct capture_totals *totals, struct error *error);
