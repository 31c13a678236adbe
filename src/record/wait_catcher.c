#include "record/wait_catcher.h"

#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "perfdata/container.h"
#include "perfdata/decode.h"
#include "record/negotiation.h"

/* Nanoseconds. Looks start out frequent, so that a short run gets enough of them. */
enum { LEAST_PAUSE = 400 * 1000, MOST_PAUSE = 2000 * 1000, LOOKS_BEFORE_NOW = 1000 };
/* They are rare while no thread has blocked for a long time. */
enum { QUIET_AFTER = 100 * 1000 * 1000, QUIET_PAUSE = 5000 * 1000 };
/* A look earns some catches. Those that are saved up serve for a pool of threads that starts. */
enum { CATCHES_IN_A_LOOK = 2, MOST_SAVED = 4096, LOOKS_TO_SPEND = 128 };

void wait_catcher_deinit(struct wait_catcher *catcher) {
    table_deinit(&catcher->threads);
    vector_deinit(&catcher->wanted);
    vector_deinit(&catcher->stack);
    vector_deinit(&catcher->caught);
    snapshot_taker_deinit(&catcher->taker);
}

static void want_if_blocked(struct wait_catcher *catcher, struct watched_thread *thread) {
    thread->is_wanted = thread->status.state == THREAD_BLOCKED;
    if (thread->is_wanted && !thread->is_listed)
        vector_push(&catcher->wanted, (uint32_t)(thread - catcher->threads.items));
    thread->is_listed |= thread->is_wanted;
}

static void follow_switch(struct wait_catcher *catcher, const struct record *record) {
    uint32_t place =
        table_intern(&catcher->threads, &(struct watched_thread){record->tid}, sizeof record->tid);
    struct watched_thread *thread = &catcher->threads.items[place];
    if (record->time < thread->status.since)
        return;
    thread->pid = record->pid;
    thread->cpu = record->cpu;
    thread_enter(&thread->status, state_after(record), record->time);
    want_if_blocked(catcher, thread);
    catcher->last_blocking = thread->is_wanted ? record->time : catcher->last_blocking;
}

static void follow_switches(void *self, struct bytes records) {
    struct wait_catcher *catcher = self;
    struct record record;
    for (struct cursor rest = cursor_over(records, false); rest.left;) {
        struct bytes raw = take_record(&rest, &record.type);
        if (record.type == PERF_RECORD_SWITCH && decode_record(catcher->info, raw, &record))
            follow_switch(catcher, &record);
    }
}

/* Each that is wanted has the same chance. NOT_FOUND if there is none. */
static uint32_t choose_thread(struct wait_catcher *catcher) {
    while (catcher->wanted.count) {
        uint32_t *slot =
            &catcher->wanted.items[(size_t)nrand48(catcher->random) % catcher->wanted.count];
        uint32_t place = *slot;
        *slot = catcher->wanted.items[--catcher->wanted.count];
        catcher->threads.items[place].is_listed = false;
        if (catcher->threads.items[place].is_wanted)
            return place;
    }
    return NOT_FOUND;
}

/* The awaited thread may be too new for the records, or have left /proc. A mutex has values up
 * to 2. */
static bool is_join(const struct wait_catcher *catcher, const struct watched_thread *thread,
                    const struct snapshot *snapshot) {
    if (snapshot->kind != WAIT_LOCK || snapshot->awaited <= 2)
        return false;
    uint32_t known = table_find(&catcher->threads, &snapshot->awaited, sizeof snapshot->awaited);
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%d", thread->pid, snapshot->awaited);
    return known != NOT_FOUND ? catcher->threads.items[known].pid == thread->pid
                              : !access(path, F_OK);
}

static void put_wait(struct wait_catcher *catcher, const struct watched_thread *thread,
                     uint64_t time, const struct snapshot *snapshot) {
    byte_list *records = &catcher->caught;
    const struct perf_event_attr *attr = &vector_last(&catcher->info->events).attr;
    struct caught_wait caught = {is_join(catcher, thread, snapshot) ? WAIT_JOIN : snapshot->kind,
                                 snapshot->cpu_wait};
    size_t start = begin_record(records, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER);
    put_bytes(records, (uint64_t[]){vector_last(&catcher->info->ids).id, snapshot->ip}, 16);
    put_bytes(records, (int32_t[]){thread->pid, thread->tid}, 8);
    put_u64(records, time);
    if (attr->sample_type & PERF_SAMPLE_CPU)
        put_u64(records, (uint32_t)thread->cpu);
    put_u64(records, 0); /* the length of the kernel's chain */
    put_u32(records, sizeof caught);
    put_bytes(records, &caught, sizeof caught);
    if (attr->sample_stack_user) {
        uint64_t abi =
            snapshot->sp > UINT32_MAX ? PERF_SAMPLE_REGS_ABI_64 : PERF_SAMPLE_REGS_ABI_32;
        put_bytes(records, (uint64_t[]){abi, snapshot->sp, snapshot->ip, catcher->stack.count}, 32);
        put_bytes(records, catcher->stack.items, catcher->stack.count);
        if (catcher->stack.count)
            put_u64(records, catcher->stack.count);
    }
    end_record(records, start);
}

/* A thread's switch is in the buffer before it can touch its stack. */
static void catch_thread(struct wait_catcher *catcher, struct sources *all, uint32_t place) {
    struct watched_thread thread = catcher->threads.items[place];
    struct snapshot snapshot;
    uint64_t time = time_on(catcher->clock);
    enum snapshot_result result =
        take_snapshot(&catcher->taker, thread.pid, thread.tid, &snapshot, &catcher->stack,
                      vector_last(&catcher->info->events).attr.sample_stack_user);
    catcher->denials += result == SNAPSHOT_DENIED;
    if (result != SNAPSHOT_TAKEN)
        return;
    catcher->caught.count = 0;
    put_wait(catcher, &thread, time, &snapshot);
    runtimes_read(catcher->runtimes, &catcher->caught, 0);
    sources_collect(all, COLLECT_ALL);
    if (catcher->threads.items[place].status.since == thread.status.since)
        put_bytes(&all->records, catcher->caught.items, catcher->caught.count);
}

/* Threads that were caught before their runtime was known lack its frames. */
static void catch_up_with_runtimes(struct wait_catcher *catcher) {
    unsigned found = runtimes_found(catcher->runtimes);
    if (found == catcher->runtimes_found)
        return;
    catcher->runtimes_found = found;
    vector_each (thread, &catcher->threads)
        if (thread->status.state == THREAD_BLOCKED && runtimes_have(catcher->runtimes, thread->pid))
            want_if_blocked(catcher, thread);
}

static void look(struct wait_catcher *catcher, struct sources *all) {
    catch_up_with_runtimes(catcher);
    sources_collect(all, COLLECT_ALL);
    catcher->spent -= catcher->spent < CATCHES_IN_A_LOOK ? catcher->spent : CATCHES_IN_A_LOOK;
    unsigned allowed = CATCHES_IN_A_LOOK + (MOST_SAVED - catcher->spent) / LOOKS_TO_SPEND;
    for (uint32_t place; allowed-- && (place = choose_thread(catcher)) != NOT_FOUND;) {
        catch_thread(catcher, all, place);
        catcher->spent += catcher->spent < MOST_SAVED;
    }
}

static uint64_t look_if_due(void *self, struct sources *all) {
    struct wait_catcher *catcher = self;
    uint64_t now = time_on(catcher->clock);
    if (!catcher->began)
        catcher->began = catcher->last_blocking = now;
    if (now < catcher->due && catcher->due - now < 2 * QUIET_PAUSE) /* a clock can be set back */
        return catcher->due - now;
    look(catcher, all);
    now = time_on(catcher->clock);
    uint64_t mean = (now - catcher->began) / LOOKS_BEFORE_NOW;
    mean = now - catcher->last_blocking > QUIET_AFTER && !catcher->wanted.count ? QUIET_PAUSE
           : mean < LEAST_PAUSE                                                 ? LEAST_PAUSE
           : mean > MOST_PAUSE                                                  ? MOST_PAUSE
                                                                                : mean;
    catcher->due = now + mean / 2 + (uint64_t)nrand48(catcher->random) % mean;
    return catcher->due - now;
}

static void explain_denials(void *self, struct sources *all) {
    const struct wait_catcher *catcher = self;
    if (catcher->denials)
        explain_denied_snapshots(&all->notes);
}

void add_wait_catcher(struct sources *all, struct wait_catcher *catcher) {
    vector_push(&all->all,
                (struct record_source){catcher, .sample = look_if_due, .follow = follow_switches,
                                       .finish = explain_denials});
}
