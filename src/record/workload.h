/* The command being recorded. It waits between fork and exec until its events are open. */
#pragma once

#include <signal.h>
#include <sys/types.h>

#include "base/error.h"
#include "model/run.h"

/* A shell's statuses. It adds a signal's number to the last. */
enum { CANNOT_RUN = 126, NOT_FOUND_STATUS = 127, KILLED_BASE = 128 };

struct workload {
    pid_t pid;   /* 0 if there is none, or once it has been reaped */
    int channel; /* a byte to it lets it go on; it answers with an errno, or by closing */
    int status;  /* as a shell gives it */
    struct run_usage usage; /* what the kernel counted: CPU time and memory */
    uint64_t cpu_wait;      /* of its first thread */
};

/* As SIGHUP is under nohup. A blocked signal would be queued all the same. */
static inline bool is_ignored(int signal) {
    struct sigaction action;
    return !sigaction(signal, NULL, &action) && action.sa_handler == SIG_IGN;
}

struct workload_options {
    char **words;
    bool spares_stdout; /* what it prints goes to standard error instead */
    bool is_repeatable;
    /* Is called in the child before it waits; may be NULL. */
    void (*prepare)(void *context);
    void *context;
};

bool workload_fork(struct workload *workload, struct workload_options options, struct error *error);
/* Lets it exec. Returns 0, or the errno of why it could not. */
int workload_release(struct workload *workload);
/* True if it has ended, or never was. One that was not released ends without running. */
bool workload_reap(struct workload *workload, bool wait);

/* Waits for any child of that id, and adds what the kernel counted for it. */
void reap_into(pid_t pid, struct run_usage *usage);
