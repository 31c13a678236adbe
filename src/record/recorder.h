/* One recording, from opening its events to finishing its file. */
#pragma once

#include "record/capture_file.h"
#include "record/capture_writer.h"
#include "record/counters.h"
#include "record/sources.h"
#include "record/workload.h"

struct recorder {
    const struct record_options *options;
    struct plan plan;
    struct workload workload;
    struct capture_file file;
    struct counters counters;
    struct capture_info info;
    struct environment environment;
    struct notes notes;
    struct error error;

    /* What came of it. */
    int exec_failure; /* an errno */
    struct capture_totals totals;
    struct losses losses;
};

/* The plan must be made, and the workload, if any, forked. Close the recorder even on failure. */
bool recorder_open(struct recorder *recorder);
/* Records until the workload or the targets end, or a signal comes, which it passes on. */
bool recorder_run(struct recorder *recorder);
/* Releases all but the plan and the notes, and waits for the workload. */
void recorder_close(struct recorder *recorder);
