/*
 * How long a command took, and how much of that it lost waiting for a CPU. While R of its threads
 * run and W wait, it advances at R / min(R + W, cores) of the speed that free CPUs would give it.
 */
#pragma once

#include "base/table.h"
#include "model/run.h"
#include "perfdata/thread_state.h"

/*
 * Switch records show a preemption, but not when a blocked thread is woken. The kernel's total of
 * the thread's waits has both, so the rest of that total is the time from waking to running.
 */
struct clocked_thread {
    int32_t tid, pid;
    struct thread_status status;
    bool lacks_program;             /* it has begun an exec, and has mapped nothing since */
    bool is_listed;                 /* in run_clock.woken */
    uint64_t waited;                /* in all, as far as is known */
    uint64_t total_read, read_at;   /* the kernel's total, not yet applied; or 0 */
    double wakings, waking_weights; /* since the last total: what each delay costs the command */
};

/* What a command was seen to do. Times are nanoseconds on a CPU. */
struct run_shape {
    uint64_t blockings, threads_started, processes_started;
    uint64_t in_parallel;  /* while another of its threads ran, or waited to */
    uint64_t unwaited_for; /* of processes that nobody waited for, so that no total has them */
    bool has_escaped;      /* the kernel stopped its records at a protected exec */
};

/* What the machine's CPUs did during a run, in nanoseconds. */
struct machine_time {
    uint64_t charged, taken; /* see struct cpu_time */
    uint64_t most_taken;     /* given how coarsely that is counted */
};

/* Set the first three fields, and zero the rest. */
struct run_clock {
    int32_t pid;
    int clock; /* of the records' times */
    unsigned cores;
    TABLE(struct clocked_thread) threads;
    VECTOR(uint32_t) woken; /* threads whose total is worth reading */
    int32_t recent[64];     /* ids of some threads that have waited lately; or 0 */
    size_t in_state[THREAD_STATES];
    uint64_t began, now;
    struct clock_sums {
        double stalled, advancing, on_cpu;
    } sums, at_exit;
    uint64_t exited;
    double waking;
    uint64_t sampled_user; /* the writer adds the periods of a clock's samples in user mode */
    struct run_shape shape;
};

void run_clock_deinit(struct run_clock *clock);

/* Takes every record, in time order. */
void run_clock_take(struct run_clock *clock, const struct record *record);
/* Call now and then: a thread's total and affinity can be read only while it lives. */
void run_clock_poll(struct run_clock *clock);
/* Adds the CPU time of descendants that nobody waited for to that which the kernel has counted. */
void run_clock_add_unwaited(struct run_clock *clock, struct machine_time machine,
                            struct run_usage *usage);
/* Adds `elapsed`, `cpu_wait` and `asleep` to the rest of the usage. `last_total` is the first
 * thread's. */
void run_clock_finish(struct run_clock *clock, uint64_t last_total, struct run_usage *usage);

/* Whether another process than the first has not ended. */
bool run_clock_has_survivors(const struct run_clock *clock);

/* Nanoseconds that a thread has waited for a CPU; 0 if the kernel does not say. */
uint64_t read_cpu_wait(int32_t pid, int32_t tid);
