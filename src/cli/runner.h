/*
 * Records shell commands, one at a time. Each gets a recorder in a fresh process, so that it starts
 * as it would anywhere, and a process group, so that all of it can be stopped.
 */
#pragma once

#include <signal.h>
#include <sys/resource.h>

#include "base/error.h"

struct runner {
    text_list options;        /* for `profconv record` */
    struct rlimit open_files; /* as this program found it */
    char *folder, *messages;  /* the second is a file with the last command's standard error */
    sigset_t awaited, before;
};

enum run_ending {
    ENDING_SUCCEEDED,
    ENDING_FAILED,
    ENDING_TIMED_OUT,
    ENDING_INTERRUPTED,
    ENDING_NOT_RECORDED
};

/* Set the first two fields. From here on, signals that would end the program interrupt a run. */
bool runner_open(struct runner *runner, struct error *error);
/* The caller must have removed its captures from the folder. */
void runner_close(struct runner *runner);

/* A capture is there if the run succeeded or failed. */
enum run_ending runner_record(struct runner *runner, const char *command, const char *capture,
                              double most_seconds);
/* Repeats the last lines of the last command's standard error. */
void runner_show_messages(const struct runner *runner);

double seconds_now(void);
