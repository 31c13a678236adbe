/* Which of a recording's processes run a runtime that can be read, through fork, exec and exit. */
#pragma once

#include "runtimes/runtime.h"

/* Zeroed is none. */
struct runtime_instance {
    const struct runtime *runtime;
    void *state;
};

struct runtime_process {
    int32_t pid;
    uint64_t born, since; /* its fork or exec, and its last record */
    struct runtime_instance instance;
    bool is_mapped; /* its listed functions are, in the capture */
};

struct denied_process {
    int32_t pid;
    void (*fall_back)(int32_t pid);
};

/* Zeroed is empty. It must not move. */
struct runtime_processes {
    TABLE(struct runtime_process) all;
    VECTOR(struct runtime_process) former; /* ended by an exec at `since`; samples may follow */
    VECTOR(struct denied_process) denied;
    struct catalog catalog;
    struct notes notes;
};

void processes_deinit(struct runtime_processes *processes, struct notes *notes);

/* NULL unless the process has a runtime. */
struct runtime_process *find_process(struct runtime_processes *processes, int32_t pid);
/* Likewise for the program that it ran at a time. */
struct runtime_process *find_process_at(struct runtime_processes *processes, int32_t pid,
                                        uint64_t time);

/* The runtime that a record maps, if any. Of `processes` it changes only the notes. */
struct runtime_instance recognise_runtime(struct runtime_processes *processes,
                                          const struct record *record);
/*
 * These two take records as they come, which is not quite in time order. The first takes over the
 * instance, and returns whether it is now the process's. The second is for forks and execs.
 */
bool processes_add(struct runtime_processes *processes, const struct record *mapping,
                   struct runtime_instance instance);
void processes_follow(struct runtime_processes *processes, const struct record *record);
/* Takes an exit or a new name, once all the samples before it are written. */
void processes_take_end(struct runtime_processes *processes, const struct record *record);
