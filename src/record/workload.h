/* The command being recorded. It waits between fork and exec until its events are open. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

struct workload {
    pid_t pid;   /* 0 if there is none, or once it has been reaped */
    int channel; /* a byte to it lets it go on; it answers with an errno, or by closing */
    int status;  /* as a shell gives it */
};

/* With `spares_stdout`, what it prints goes to standard error instead. */
bool workload_fork(struct workload *workload, char **words, bool spares_stdout,
                   struct error *error);
/* Lets it exec. Returns 0, or the errno of why it could not. */
int workload_release(struct workload *workload);
/* True if it has ended, or never was. One that was not released ends without running. */
bool workload_reap(struct workload *workload, bool wait);
