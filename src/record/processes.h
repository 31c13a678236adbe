/* What /proc says of processes and threads. */
#pragma once

#include "base/vector.h"
#include "model/run.h"

typedef VECTOR(int) task_list;

/* Times are nanoseconds, in steps of a tick. */
struct task_status {
    int id, parent, group;
    char state; /* as ps shows it */
    uint64_t user, system;
    uint64_t children_user, children_system; /* of those that it has waited for */
};

typedef VECTOR(struct task_status) process_list;

/* These add to the list. */
void list_processes(task_list *pids);
void list_threads(int pid, task_list *tids);

/* A file in /proc/TID, or NULL. Release with free(). */
char *task_file(int tid, const char *name);
/* Zeroed if it is gone. */
struct task_status status_of_task(int id, bool of_thread);

/* Parents come before their children, and zombies are included. Release with vector_deinit. */
process_list descendants_of(int pid);
/* The user and system time of all its descendants so far, and of those that were waited for. */
struct run_usage usage_of_descendants(int pid);
