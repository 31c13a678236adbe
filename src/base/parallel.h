/* Threads. Work that cannot get a thread runs on the caller's, so results never depend on them. */
#pragma once

#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stddef.h>

/* How many CPUs this process may run on. */
unsigned usable_cpus(void);

/* Calls `job` for each index below `count`, in rising order of start. `worker` < `threads`. */
void parallel_for(unsigned threads, size_t count,
                  void (*job)(void *context, size_t index, unsigned worker), void *context);

/* One call that runs beside its starter. A zeroed task is finished. */
struct task {
    void (*run)(void *context);
    void *context;
    pthread_t thread;
    cpu_set_t cpus; /* those of its parent */
    bool has_thread;
};

/* Without a thread, the call is put off until task_wait. The task must not move. */
void task_start(struct task *task, bool use_thread, void (*run)(void *context), void *context);
void task_wait(struct task *task);

/* For a lock that threads of high priority wait for. */
void mutex_init_inheriting(pthread_mutex_t *mutex);
