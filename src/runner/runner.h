/* What all ways of running a command share: keepers, recorders, hooks, timeouts and signals. */
#pragma once

#include <sched.h>

#include "runner/keeper.h"
#include "runner/side_recorder.h"

/* The base's command comes first, and then the new one. */
enum { COMMANDS = 2 };

/* Commands are the shell's, and NULL where there is none. */
struct runner_options {
    const char *commands[COMMANDS];
    const char *setup, *prepare[COMMANDS], *cleanup;
    const char *load, *ready; /* with these, the commands are servers */
    const char *input; /* a file for their standard input; NULL for the caller's, if it is one */
    double timeout;    /* in seconds; 0 for the default */
    bool is_together;  /* the two commands may run at once */
    struct record_options recording;
};

/* Why no more is run. The first reason stands. */
struct stop {
    bool is_set;
    unsigned side;
    uint32_t flags,
        status;           /* for a run of that side. With neither, the failure is profconv's own */
    struct error reason;  /* may be empty */
    text_list last_words; /* the end of the standard error of what failed */
    bool is_of_run;       /* a command or its load failed, and no hook */
};

struct runner {
    const struct runner_options *options;
    struct runner_side {
        struct keeper keeper;
        struct side_recorder *recorder;
        bool has_run;
    } sides[COMMANDS];
    struct keeper hooks, client;
    struct ring_stock stock;
    int signals; /* readable once the user wants an end */
    sigset_t first_mask;
    cpu_set_t cores;      /* that the caller may use */
    double first_seconds; /* of the base's first run; 0 before it */
    double crowding; /* in the last run in turn: its wait for a CPU, over the rest of its time */
    double naming_seconds; /* that recorders have taken after their runs; the first are by far the
                              slowest */
    struct stop stop;
};

/* How a command is run. Zeroed is as it would be without profconv. */
struct manner {
    bool is_recorded, is_paused;
    bool is_together; /* with the other side's, on `core` */
    int core;
};

struct outcome {
    struct run_usage usage;
    struct run_shape shape; /* if it was recorded */
};

static inline double cpu_seconds(const struct outcome *outcome) {
    return (double)(outcome->usage.user + outcome->usage.system) / 1e9;
}

/*
 * The process must have one thread, and commands inherit what it is like now. From here on, signals
 * that would end it stop the runner. It must not move. Close it even on failure.
 */
bool runner_open(struct runner *runner, const struct runner_options *options, struct error *error);
void runner_close(struct runner *runner);

/* One command in a keeper's hands. */
struct job {
    const struct keeper *keeper;
    unsigned side;
    const char *option; /* that gave it, such as "--load"; NULL for the side's own command */
    const char *command;
    pid_t shell; /* 0 unless it has been started and not yet collected */
    struct workload ended;
};

/* All that follow and return a bool give false once they have set the stop. */
bool runner_stop(struct runner *runner, unsigned side, uint32_t flags);
bool runner_cannot_record(struct runner *runner, unsigned side, const struct error *cause);
/* Takes back a stop for a job that failed. */
void runner_forgive(struct runner *runner);

/* It waits before its exec until its keeper releases it. */
bool job_start(struct runner *runner, struct job *job, struct launch launch);
/* Waits for its end, whatever its status. At the deadline, or on a signal, it is ended. */
bool job_await(struct runner *runner, struct job *job, double deadline);
/* Ends it unless it has been collected. */
void job_end(struct job *job);
/* For a job that has ended. `how` follows its name, or is NULL to give its status. */
bool job_blame(struct runner *runner, const struct job *job, const char *how);

/* See side_recorder_finish. */
void finish_recording(struct runner *runner, unsigned side, struct workload *ended,
                      struct run_shape *shape);

/* Does nothing for a command that is NULL. What it leaves running lives until the runner closes. */
bool run_hook(struct runner *runner, unsigned side, const char *option, const char *command);
/* When a run that starts now is to be ended. */
double runner_deadline(const struct runner *runner, struct manner manner);
double seconds_now(void);
