#include "symbolize/threads.h"

#include <stdio.h>

void threads_deinit(struct threads *threads) {
    vector_each (process, &threads->processes) {
        address_space_release(&process->space);
        address_space_release(&process->before_exec);
    }
    vector_deinit(&threads->processes);
    vector_deinit(&threads->all);
    table_deinit(&threads->by_tid);
    table_deinit(&threads->by_pid);
}

static uint32_t add_process(struct threads *threads, int32_t pid) {
    struct id_place key = {pid, (uint32_t)threads->processes.count};
    *table_get(&threads->by_pid, &key, sizeof pid) = key;
    vector_push(&threads->processes, (struct process){.main_thread = NOT_FOUND});
    return key.place;
}

static uint32_t process_place(struct threads *threads, int32_t pid) {
    uint32_t known = table_find(&threads->by_pid, &pid, sizeof pid);
    return known == NOT_FOUND ? add_process(threads, pid) : threads->by_pid.items[known].place;
}

struct process *threads_process(struct threads *threads, int32_t pid) {
    uint32_t place = process_place(threads, pid);
    return &threads->processes.items[place];
}

static uint32_t add_thread(struct threads *threads, int32_t pid, int32_t tid) {
    char name[16];
    snprintf(name, sizeof name, ":%d", tid);
    struct id_place key = {tid, (uint32_t)threads->all.count};
    *table_get(&threads->by_tid, &key, sizeof tid) = key;
    struct thread thread = {.pid = pid,
                            .tid = tid,
                            .name = intern(threads->names, tid ? name : "swapper"),
                            .process = process_place(threads, pid),
                            .is_named = !tid};
    vector_push(&threads->all, thread);
    if (pid == tid)
        threads->processes.items[thread.process].main_thread = key.place;
    return key.place;
}

uint32_t threads_find(struct threads *threads, int32_t pid, int32_t tid) {
    uint32_t known = table_find(&threads->by_tid, &tid, sizeof tid);
    if (known != NOT_FOUND) {
        uint32_t place = threads->by_tid.items[known].place;
        /* A thread that is exiting may have lost its pid. */
        if (threads->all.items[place].pid == pid || pid == NO_ID)
            return place;
    }
    return add_thread(threads, pid, tid);
}

string_id threads_process_name(const struct threads *threads, uint32_t thread) {
    uint32_t main_thread = threads->processes.items[threads->all.items[thread].process].main_thread;
    return threads->all.items[main_thread == NOT_FOUND ? thread : main_thread].name;
}

static void fork_process(struct threads *threads, const struct record *record) {
    uint32_t parent = process_place(threads, record->task.parent_pid);
    struct process *child = threads_process(threads, record->pid);
    if (child->has_lived) {
        address_space_release(&child->space);
        add_process(threads, record->pid);
        child = threads_process(threads, record->pid);
    }
    /* A tool makes up forks for processes that were running, and lists their own maps. */
    bool is_made_up = record->misc & PERF_RECORD_MISC_FORK_EXEC;
    child->has_lived = true;
    child->runs_python = threads->processes.items[parent].runs_python;
    child->live_threads = child->is_new = child->has_code = !is_made_up;
    if (!child->space.root && !is_made_up) {
        child->space = address_space_fork(&threads->processes.items[parent].space);
        child->jit = threads->processes.items[parent].jit;
        child->forked_at = record->time;
    }
}

static void end_process(struct threads *threads, uint32_t place) {
    uint32_t *oldest = &threads->ended[threads->ended_count++ % COUNT_OF(threads->ended)];
    if (threads->ended_count > COUNT_OF(threads->ended)) {
        address_space_release(&threads->processes.items[*oldest].space);
        address_space_release(&threads->processes.items[*oldest].before_exec);
    }
    *oldest = place;
}

static void follow_fork(struct threads *threads, const struct record *record) {
    uint32_t place = threads_find(threads, record->task.parent_pid, record->task.parent_tid);
    struct thread parent = threads->all.items[place];
    if (record->pid != record->task.parent_pid && record->pid == record->tid)
        fork_process(threads, record);
    place = threads_find(threads, record->pid, record->tid);
    if (threads->all.items[place].has_lived ||
        threads->all.items[place].process != process_place(threads, record->pid))
        place = add_thread(threads, record->pid, record->tid);
    struct thread *child = &threads->all.items[place];
    struct process *process = &threads->processes.items[child->process];
    process->live_threads += process->live_threads && record->pid != record->tid;
    child->has_lived = true;
    if (parent.is_named && !child->is_named) {
        child->name = parent.name;
        child->is_named = true;
    }
}

void threads_follow(struct threads *threads, const struct record *record) {
    if (record->type == PERF_RECORD_FORK) {
        follow_fork(threads, record);
        return;
    }
    uint32_t place = threads_find(threads, record->pid, record->tid);
    struct thread *thread = &threads->all.items[place];
    struct process *process = &threads->processes.items[thread->process];
    if (record->type == PERF_RECORD_EXIT) {
        if (process->live_threads && thread->has_lived && !--process->live_threads)
            end_process(threads, thread->process);
        thread->has_lived = true;
        process->has_lived |= record->pid == record->tid;
        return;
    }
    thread->name = intern(threads->names, *record->comm ? record->comm : "[unnamed]");
    thread->is_named = true;
    if (record->misc & PERF_RECORD_MISC_COMM_EXEC && record->time) {
        address_space_release(&process->before_exec);
        process->before_exec = process->space;
        process->space = (struct address_space){0};
        process->jit = NULL;
        process->is_new = true;
        process->has_code = process->runs_python = false;
    }
}

void threads_unswap(const struct threads *threads, struct record *record) {
    uint32_t known = table_find(&threads->by_tid, &record->pid, sizeof record->pid);
    if (known == NOT_FOUND)
        return;
    const struct thread *thread = &threads->all.items[threads->by_tid.items[known].place];
    if (thread->pid == record->tid) {
        record->pid = thread->pid;
        record->tid = thread->tid;
    }
}
