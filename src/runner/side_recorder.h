/* Records one side's runs, each on a thread beside the caller, and keeps names between them. */
#pragma once

#include "record/counters.h"
#include "record/run_clock.h"
#include "record/workload.h"

/* The stock, the command and what the options point to must outlive it. NULL on failure. */
struct side_recorder *side_recorder_create(const struct record_options *options,
                                           struct ring_stock *stock, const char *command,
                                           struct error *error);
void side_recorder_destroy(struct side_recorder *side);

/* The path by which this process can open the last run's capture, which has no name. */
const char *side_recorder_capture(const struct side_recorder *side);

/* Each returns once nothing is missed. A success needs one side_recorder_finish. */
bool side_recorder_follow(struct side_recorder *side, pid_t shell, struct error *error);
/* For the descendants of `ancestor`, which are running. */
bool side_recorder_attach(struct side_recorder *side, pid_t ancestor, struct error *error);
/* Completes the capture. It may add to the usage, and says what the command was seen to do. */
bool side_recorder_finish(struct side_recorder *side, struct workload *ended,
                          struct run_shape *shape, struct error *error);
