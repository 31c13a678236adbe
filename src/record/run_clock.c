#include "record/run_clock.h"

#include <math.h>
#include <sched.h>
#include <signal.h>
#include <time.h>

#include "base/file.h"

enum { MOST_READ_AT_ONCE = 64 };
/* The share of a thread's time on a CPU that a hypervisor is believed to take at the most. */
#define MOST_STOLEN 0.5

void run_clock_deinit(struct run_clock *clock) {
    table_deinit(&clock->threads);
    vector_deinit(&clock->woken);
}

uint64_t read_cpu_wait(int32_t pid, int32_t tid) {
    char *path = format_text("/proc/%d/task/%d/schedstat", pid, tid);
    char *text = read_text_file(path, 128), *second = text ? strchr(text, ' ') : NULL;
    uint64_t waited = second ? strtoull(second, NULL, 10) : 0;
    free(text);
    free(path);
    return waited;
}

static double wanted_cpus(const struct run_clock *clock) {
    double running = (double)clock->in_state[THREAD_RUNNING];
    return fmax(running, fmin(running + (double)clock->in_state[THREAD_WAITING], clock->cores));
}

static void advance(struct run_clock *clock, uint64_t time) {
    if (!clock->began)
        clock->began = clock->now = time;
    if (time <= clock->now)
        return;
    double passed = (double)(time - clock->now), wanted = wanted_cpus(clock),
           running = (double)clock->in_state[THREAD_RUNNING];
    clock->now = time;
    clock->sums.on_cpu += passed * running;
    if (clock->in_state[THREAD_RUNNING] + clock->in_state[THREAD_WAITING] > 1)
        clock->shape.in_parallel += (uint64_t)(passed * running);
    if (wanted) {
        clock->sums.advancing += passed * running / wanted;
        clock->sums.stalled += passed * (1 - running / wanted);
    }
}

static void set_state(struct run_clock *clock, struct clocked_thread *thread,
                      enum thread_state state) {
    clock->in_state[thread->status.state]--;
    clock->in_state[state]++;
    thread_enter(&thread->status, state, clock->now);
}

static void apply_total(struct run_clock *clock, struct clocked_thread *thread) {
    if (thread->total_read > thread->waited && thread->wakings)
        clock->waking += (double)(thread->total_read - thread->waited) * thread->waking_weights /
                         thread->wakings;
    if (thread->total_read > thread->waited)
        thread->waited = thread->total_read;
    thread->total_read = 0;
    thread->wakings = thread->waking_weights = 0;
}

static void switch_in(struct run_clock *clock, struct clocked_thread *thread) {
    if (thread->total_read && clock->now > thread->read_at)
        apply_total(clock, thread);
    if (thread->status.state == THREAD_WAITING) {
        thread->waited += clock->now - thread->status.since;
        clock->recent[(uint32_t)thread->tid % COUNT_OF(clock->recent)] = thread->tid;
    }
    if (thread->status.state == THREAD_BLOCKED) {
        double others = wanted_cpus(clock);
        thread->wakings++;
        thread->waking_weights += others < clock->cores ? 1 / (others + 1) : 0;
        if (!thread->is_listed)
            vector_push(&clock->woken, (uint32_t)(thread - clock->threads.items));
        thread->is_listed = true;
    }
}

/* At a protected exec the kernel reports an exit, before the new program has been mapped. */
static void add_to_shape(struct run_shape *shape, struct clocked_thread *thread,
                         const struct record *record) {
    shape->blockings += state_after(record) == THREAD_BLOCKED;
    shape->threads_started += record->type == PERF_RECORD_FORK;
    shape->processes_started += record->type == PERF_RECORD_FORK && record->pid == record->tid;
    shape->has_escaped |= record->type == PERF_RECORD_EXIT && thread->lacks_program;
    if (record->type != PERF_RECORD_SWITCH)
        thread->lacks_program = record->type == PERF_RECORD_COMM;
}

void run_clock_take(struct run_clock *clock, const struct record *record) {
    enum thread_state state = state_after(record);
    if (state == THREAD_STATES && record->type != PERF_RECORD_MMAP2)
        return;
    struct clocked_thread *thread =
        table_get(&clock->threads, &(struct clocked_thread){record->tid}, sizeof record->tid);
    thread->pid = record->pid;
    add_to_shape(&clock->shape, thread, record);
    if (state == THREAD_STATES)
        return;
    advance(clock, record->time);
    if (!thread_accepts(&thread->status, record))
        return;
    if (ends_other_threads(&thread->status, record)) {
        vector_each (other, &clock->threads)
            if (other->pid == record->pid)
                set_state(clock, other, THREAD_GONE);
    } else if (record->type == PERF_RECORD_FORK) {
        thread->waited = 0;
    } else if (record->type == PERF_RECORD_EXIT) {
        if (record->tid != clock->pid)
            apply_total(clock, thread);
        if (record->pid == clock->pid) {
            clock->exited = clock->now;
            clock->at_exit = clock->sums;
        }
    } else if (state == THREAD_RUNNING && record->type != PERF_RECORD_COMM) {
        switch_in(clock, thread);
    }
    set_state(clock, thread, state);
}

/* Threads that queue for the cores to which they have tied themselves are no fault of the machine.
 */
static void read_affinities(struct run_clock *clock) {
    cpu_set_t all, one;
    CPU_ZERO(&all);
    for (size_t i = 0; i < COUNT_OF(clock->recent); i++)
        if (clock->recent[i] && !sched_getaffinity(clock->recent[i], sizeof one, &one))
            CPU_OR(&all, &all, &one);
    memset(clock->recent, 0, sizeof clock->recent);
    if (CPU_COUNT(&all) || (!clock->began && !sched_getaffinity(clock->pid, sizeof all, &all)))
        clock->cores = (unsigned)CPU_COUNT(&all);
}

void run_clock_poll(struct run_clock *clock) {
    read_affinities(clock);
    size_t kept = 0, read = 0;
    vector_each (place, &clock->woken) {
        struct clocked_thread *thread = &clock->threads.items[*place];
        if (thread->status.state != THREAD_GONE &&
            (thread->total_read || read++ >= MOST_READ_AT_ONCE)) {
            clock->woken.items[kept++] = *place;
            continue;
        }
        thread->is_listed = false;
        if (thread->status.state == THREAD_GONE)
            continue;
        thread->total_read = read_cpu_wait(thread->pid, thread->tid);
        thread->read_at = time_on(clock->clock);
    }
    clock->woken.count = kept;
}

/*
 * The switches show all time on a CPU. What the kernel's totals lack of it was either taken by the
 * machine, or used by processes that nobody waited for. The machine never takes most of it.
 */
void run_clock_add_unwaited(struct run_clock *clock, struct machine_time machine,
                            struct run_usage *usage) {
    double on_cpu = clock->sums.on_cpu, lacking = on_cpu - (double)(usage->user + usage->system);
    if (!clock->shape.processes_started ||
        lacking <= fmin((double)machine.most_taken, on_cpu * MOST_STOLEN))
        return;
    double taken =
        machine.taken ? (double)machine.taken / (double)(machine.taken + machine.charged) : 0;
    uint64_t unwaited = (uint64_t)fmax(0, lacking - on_cpu * fmin(taken, MOST_STOLEN)),
             user = unwaited;
    if (clock->sampled_user && clock->sampled_user < usage->user + unwaited)
        user = clock->sampled_user > usage->user ? clock->sampled_user - usage->user : 0;
    clock->shape.unwaited_for = unwaited;
    usage->user += user;
    usage->system += unwaited - user;
}

void run_clock_finish(struct run_clock *clock, uint64_t last_total, struct run_usage *usage) {
    bool has_left_threads = false;
    vector_each (thread, &clock->threads) {
        if (thread->tid == clock->pid && last_total)
            thread->total_read = last_total;
        apply_total(clock, thread);
        has_left_threads |= thread->status.state != THREAD_GONE;
    }
    struct clock_sums sums = clock->exited ? clock->at_exit : clock->sums;
    /* Time on a CPU that the kernel did not charge to the command was taken by a hypervisor. */
    double charged = (double)(usage->user + usage->system),
           stolen = has_left_threads || charged >= sums.on_cpu ? 0 : 1 - charged / sums.on_cpu;
    usage->elapsed = (clock->exited ? clock->exited : clock->now) - clock->began;
    double blocked = fmax(0, (double)usage->elapsed - sums.advancing - sums.stalled),
           waking = fmin(clock->waking, blocked);
    usage->cpu_wait =
        (uint64_t)llround(sums.stalled + waking + sums.advancing * fmin(stolen, MOST_STOLEN));
    usage->asleep = (uint64_t)llround(blocked - waking);
}

bool run_clock_has_survivors(const struct run_clock *clock) {
    vector_each (thread, &clock->threads)
        if (thread->status.state != THREAD_GONE && thread->pid != clock->pid && thread->pid > 0 &&
            !kill(thread->pid, 0))
            return true;
    return false;
}
