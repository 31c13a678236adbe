/*
 * A keeper is a process that runs shell commands, one at a time, and owns all that they start:
 * orphans become its children, so it can count them and end them. It ends them when its owner dies.
 * It is forked once and stays small, since a command's peak of memory starts at its parent's size.
 */
#pragma once

#include "record/workload.h"

#define SHELL_PATH "/bin/sh"

/* Where its commands read from. A zeroed one is /dev/null. */
struct command_input {
    const char *path;
    off_t offset;
};

struct keeper {
    pid_t pid; /* 0 while it is closed */
    int channel;
    int messages; /* a file with the last command's standard error */
};

struct launch {
    bool is_for_recorder; /* it gets the variables that runtimes need for their names */
    bool is_paused;       /* for PAUSED_PER_RUNNING times as long as it runs, in short turns */
    bool is_pinned;
    int core;
    enum {
        LEFTOVERS_ENDED,   /* when the shell ends, and they count in its usage */
        LEFTOVERS_AWAITED, /* after a shell that succeeds, as a server may put itself in the
                              background */
        LEFTOVERS_SPARED   /* until the keeper is closed */
    } leftovers;
    double longer_pauses; /* by this factor, on top of their usual length */
};

enum { PAUSED_PER_RUNNING = 2 };

/* The calling process must have one thread. Close the keeper even on failure. */
bool keeper_open(struct keeper *keeper, struct command_input input, struct error *error);
/* Returns once all that it started has ended. */
void keeper_close(struct keeper *keeper);

/* Forks a shell, which waits before its exec. Each success needs one keeper_collect. */
bool keeper_start(const struct keeper *keeper, const char *command, struct launch launch,
                  pid_t *shell, struct error *error);
void keeper_release(const struct keeper *keeper);
/* Asks the command's processes to end, and soon kills them. It may have ended already. */
void keeper_end(const struct keeper *keeper);
/* Waits for the command's end; `channel` is readable from then on. False if the keeper is gone. */
bool keeper_collect(const struct keeper *keeper, struct workload *ended);

/* Adds the last lines of the last command's standard error. Release each with free(). */
void keeper_last_words(const struct keeper *keeper, text_list *lines);
