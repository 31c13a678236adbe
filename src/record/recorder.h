/* One recording, from opening its events to finishing its file. */
#pragma once

#include "record/capture_file.h"
#include "record/capture_writer.h"
#include "record/counters.h"
#include "record/sources.h"
#include "record/workload.h"

/* For a caller that runs the command itself, and has the recorder on another thread. */
struct recording_host {
    pid_t pid; /* of the command, which waits before its exec; 0 for a server, which -p gives */
    int ready; /* an eventfd that the recorder rings once it misses nothing */
    int stop;  /* one that the host rings once it has set `ended` */
    struct workload ended;
    struct recorder_memory *memory;
};

struct recorder {
    const struct record_options *options;
    struct recording_host *host; /* or NULL. With one, set `file` too, and no `workload` */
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
    struct run_usage usage;
    struct run_shape shape;
};

/* The plan must be made, and the workload, if any, forked. Close the recorder even on failure. */
bool recorder_open(struct recorder *recorder);
/* Records until the workload or the targets end, or a signal comes, which it passes on. With a host
 * it records until that says so, and leaves signals alone. */
bool recorder_run(struct recorder *recorder);
/* Releases all but the plan and the notes, and waits for the workload. */
void recorder_close(struct recorder *recorder);
