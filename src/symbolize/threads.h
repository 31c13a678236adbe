/* Threads and processes as they are at the present record, through fork, exec and rename. */
#pragma once

#include "base/interner.h"
#include "perfdata/record.h"
#include "symbolize/address_space.h"

struct process {
    bool is_new, has_code; /* it began during the recording; its program has been mapped */
    bool runs_python;
    struct address_space space;
    /* Until an exec returns to user mode, the kernel still sees the old program's stack. */
    struct address_space before_exec;
    struct mapped_object *jit; /* in `space`, if any; after a fork it is still the parent's */
    uint64_t forked_at;
    uint32_t main_thread;
    uint32_t live_threads; /* counted only if it was seen to be forked; else 0 */
    bool has_lived; /* was forked or has exited, so another fork of this pid is a new process */
};

struct thread {
    int32_t pid, tid;
    string_id name;
    uint32_t process; /* its place in threads.processes */
    bool is_named;    /* else the name was made from the tid */
    bool has_lived;
};

struct id_place {
    int32_t id;
    uint32_t place;
};

/* Zeroed, with `names` set, is empty. A place is never used again, though an id may be. */
struct threads {
    struct interner *names;
    VECTOR(struct thread) all;
    VECTOR(struct process) processes;
    TABLE(struct id_place) by_tid, by_pid;
    /* Processes that have ended. They keep their maps for a while, since samples can follow an
     * exit. */
    uint32_t ended[64];
    size_t ended_count;
};

void threads_deinit(struct threads *threads);

/* The place of a thread, which is added if it is new. */
uint32_t threads_find(struct threads *threads, int32_t pid, int32_t tid);
struct process *threads_process(struct threads *threads, int32_t pid);
/* The latest name of the main thread of a thread's process. */
string_id threads_process_name(const struct threads *threads, uint32_t thread);
/* Takes COMM, FORK and EXIT records. */
void threads_follow(struct threads *threads, const struct record *record);
/* Some versions of perf swap the pid and tid of samples off the CPU. */
void threads_unswap(const struct threads *threads, struct record *record);
