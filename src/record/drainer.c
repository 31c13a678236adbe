#include "record/drainer.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_SAVED = 64 << 20, SHORT_SLICE = 600 * 1000, ONLY_THIS_THREAD = 1 };

enum { SAMPLE_SIGNAL = SIGURG }; /* which does nothing unless it is waited for */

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
void raise_priority(void) {
    struct scheduling urgent = {sizeof urgent, SCHED_FIFO, ONLY_THIS_THREAD, .priority = 1};
    struct scheduling brief = {sizeof brief, SCHED_OTHER, ONLY_THIS_THREAD, .nice = nice(0),
                               .runtime = SHORT_SLICE};
    if (syscall(SYS_sched_setattr, 0, &urgent, 0))
        syscall(SYS_sched_setattr, 0, &brief, 0);
}

void restore_priority(void) {
    struct scheduling usual = {sizeof usual, SCHED_OTHER, ONLY_THIS_THREAD, .nice = nice(0)};
    syscall(SYS_sched_setattr, 0, &usual, 0);
}

static void stay_on(int cpu) {
    cpu_set_t *one = require_memory(CPU_ALLOC(cpu + 1));
    CPU_ZERO_S(CPU_ALLOC_SIZE(cpu + 1), one);
    CPU_SET_S((size_t)cpu, CPU_ALLOC_SIZE(cpu + 1), one);
    sched_setaffinity(0, CPU_ALLOC_SIZE(cpu + 1), one);
    CPU_FREE(one);
}

/* A drainer that had to wait for fresh memory would use up its slice, and the workload go on. */
static void touch_memory(struct drainer *drainer) {
    bool may_burst = false;
    vector_each (event, &drainer->info->events)
        may_burst |= !event->attr.freq && event->attr.sample_stack_user;
    vector_extend(&drainer->saved, may_burst ? drainer->ring->size / 2 : 0);
    vector_extend(&drainer->spare, drainer->saved.count);
    drainer->saved.count = drainer->spare.count = 0;
}

static void drain_to(struct drainer *drainer, byte_list *records) {
    size_t start = records->count;
    ring_drain(drainer->ring, drainer->info, &drainer->filler, records);
    runtimes_read(drainer->runtimes, records, start);
}

/* False once it is told to stop; true if the descriptor's thread has ended. */
static bool drain_through(struct drainer *drainer, int descriptor, int signals) {
    struct pollfd files[] = {
        {drainer->events.stop, POLLIN, 0}, {descriptor, POLLIN, 0}, {signals, POLLIN, 0}};
    while (poll(files, COUNT_OF(files), -1) < 0 ||
           !(files[0].revents || files[1].revents & ~POLLIN)) {
        struct signalfd_siginfo signal;
        bool is_signalled = files[2].revents && read(signals, &signal, sizeof signal) > 0;
        pthread_mutex_lock(&drainer->lock);
        if (drainer->saved.count < MOST_SAVED)
            drain_to(drainer, &drainer->saved);
        pthread_mutex_unlock(&drainer->lock);
        if (!is_signalled || files[1].revents)
            eventfd_write(drainer->events.saved, 1);
    }
    return !files[0].revents;
}

/* A buffer's readers are woken at a mark that is fixed, but a signal can be had for each sample. */
void drainer_wake_per_sample(const struct drainer *drainer) {
    vector_each (file, &drainer->counters->files)
        if (drainer->tid && &drainer->counters->rings.items[file->ring] == drainer->ring &&
            !fcntl(file->descriptor, F_SETOWN_EX,
                   &(struct f_owner_ex){F_OWNER_TID, drainer->tid}) &&
            !fcntl(file->descriptor, F_SETSIG, SAMPLE_SIGNAL))
            fcntl(file->descriptor, F_SETFL, O_ASYNC);
}

/* Every event that writes to a ring is woken with it, so any one whose thread lives will do. */
static void drain_when_woken(void *context) {
    struct drainer *drainer = context;
    const struct counters *counters = drainer->counters;
    stay_on(drainer->ring->cpu);
    raise_priority();
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, SAMPLE_SIGNAL);
    pthread_sigmask(SIG_BLOCK, &wanted, NULL);
    int signals = signalfd(-1, &wanted, SFD_NONBLOCK | SFD_CLOEXEC);
    drainer->tid = gettid();
    sem_post(&drainer->is_ready);
    vector_each (file, &counters->files)
        if (&counters->rings.items[file->ring] == drainer->ring &&
            !drain_through(drainer, file->descriptor, signals))
            break;
    close(signals);
}

void drainer_start(struct drainer *drainer) {
    const struct ring *ring = drainer->ring;
    mutex_init_inheriting(&drainer->lock);
    sem_init(&drainer->is_ready, false, 0);
    if (ring->page && ring->has_samples) {
        touch_memory(drainer);
        task_start(&drainer->task, true, drain_when_woken, drainer);
    }
    if (drainer->task.has_thread)
        sem_wait(&drainer->is_ready);
    else
        drainer->task = (struct task){0};
}

/* The two lists are used in turn, so that a drainer seldom waits for a copy or for fresh memory. */
void drainer_collect(struct drainer *drainer, bool wholly, byte_list *records) {
    if (!drainer->ring->page)
        return;
    pthread_mutex_lock(&drainer->lock);
    bool is_bursting = drainer->saved.count;
    byte_list saved = drainer->saved;
    if (is_bursting)
        drainer->saved = drainer->spare;
    if (wholly)
        drain_to(drainer, is_bursting ? &saved : records);
    pthread_mutex_unlock(&drainer->lock);
    if (is_bursting) {
        put_bytes(records, saved.items, saved.count);
        drainer->spare = saved;
        drainer->spare.count = 0;
    }
}

void drainer_finish(struct drainer *drainer) {
    task_wait(&drainer->task);
    vector_deinit(&drainer->saved);
    vector_deinit(&drainer->spare);
}
