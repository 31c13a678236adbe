#include "record/guard.h"

#include <poll.h>
#include <sched.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_SAVED = 64 << 20, SHORT_SLICE = 600 * 1000 };

/* As sched_setattr(2) takes it. */
struct scheduling {
    uint32_t size, policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t runtime, deadline, period;
};

/* Real-time priority needs a privilege. A short time slice also goes first on waking, and does not.
 */
static void go_before_others_on(int cpu) {
    cpu_set_t *one = require_memory(CPU_ALLOC(cpu + 1));
    CPU_ZERO_S(CPU_ALLOC_SIZE(cpu + 1), one);
    CPU_SET_S((size_t)cpu, CPU_ALLOC_SIZE(cpu + 1), one);
    sched_setaffinity(0, CPU_ALLOC_SIZE(cpu + 1), one);
    CPU_FREE(one);
    struct scheduling urgent = {sizeof urgent, SCHED_FIFO, .priority = 1};
    struct scheduling brief = {sizeof brief, SCHED_OTHER, .nice = nice(0), .runtime = SHORT_SLICE};
    if (syscall(SYS_sched_setattr, 0, &urgent, 0))
        syscall(SYS_sched_setattr, 0, &brief, 0);
}

/* A guard that had to wait for fresh memory would use up its slice, and the workload go on. */
static void touch_memory(struct guard *guard) {
    bool may_burst = false;
    vector_each (event, &guard->info->events)
        may_burst |= !event->attr.freq && event->attr.sample_stack_user;
    vector_extend(&guard->saved, may_burst ? guard->ring->size / 2 : 0);
    vector_extend(&guard->spare, guard->saved.count);
    guard->saved.count = guard->spare.count = 0;
}

static void stand_guard(void *context) {
    struct guard *guard = context;
    struct pollfd files[] = {{guard->bells.stop, POLLIN, 0}, {guard->ring->descriptor, POLLIN, 0}};
    go_before_others_on(guard->ring->cpu);
    sem_post(&guard->is_ready);
    while (poll(files, COUNT_OF(files), -1) < 0 ||
           !(files[0].revents || files[1].revents & ~POLLIN)) {
        pthread_mutex_lock(&guard->lock);
        if (guard->saved.count < MOST_SAVED)
            ring_drain(guard->ring, guard->info, &guard->saved);
        pthread_mutex_unlock(&guard->lock);
        eventfd_write(guard->bells.saved, 1);
    }
}

void guard_start(struct guard *guard, const struct ring *ring, const struct capture_info *info,
                 struct guard_bells bells) {
    pthread_mutexattr_t inheriting;
    pthread_mutexattr_init(&inheriting);
    pthread_mutexattr_setprotocol(&inheriting, PTHREAD_PRIO_INHERIT);
    *guard = (struct guard){ring, info, bells};
    pthread_mutex_init(&guard->lock, &inheriting);
    sem_init(&guard->is_ready, false, 0);
    if (ring->page && ring->has_samples) {
        touch_memory(guard);
        task_start(&guard->task, true, stand_guard, guard);
    }
    if (guard->task.has_thread)
        sem_wait(&guard->is_ready);
    else
        guard->task = (struct task){0};
}

/* The two lists are used in turn, so that a guard seldom waits for a copy or for fresh memory. */
void guard_drain(struct guard *guard, bool wholly, byte_list *records) {
    if (!guard->ring->page)
        return;
    pthread_mutex_lock(&guard->lock);
    bool is_bursting = guard->saved.count;
    byte_list saved = guard->saved;
    if (is_bursting)
        guard->saved = guard->spare;
    if (wholly)
        ring_drain(guard->ring, guard->info, is_bursting ? &saved : records);
    pthread_mutex_unlock(&guard->lock);
    if (is_bursting) {
        put_bytes(records, saved.items, saved.count);
        guard->spare = saved;
        guard->spare.count = 0;
    }
}

void guard_finish(struct guard *guard) {
    task_wait(&guard->task);
    vector_deinit(&guard->saved);
    vector_deinit(&guard->spare);
}
