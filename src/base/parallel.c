#include "base/parallel.h"

#include <stdatomic.h>
#include <unistd.h>

#include "base/memory.h"

static void *run_task(void *argument) {
    struct task *task = argument;
    sched_setaffinity(0, sizeof task->cpus, &task->cpus);
    task->run(task->context);
    return NULL;
}

/* A new thread can queue behind its busy parent for milliseconds, so it starts on another CPU. */
static bool start_thread(struct task *task) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    sched_getaffinity(0, sizeof task->cpus, &task->cpus);
    cpu_set_t others = task->cpus;
    CPU_CLR(sched_getcpu(), &others);
    if (CPU_COUNT(&others))
        pthread_attr_setaffinity_np(&attributes, sizeof others, &others);
    bool has_started =
        !pthread_create(&task->thread, &attributes, run_task, task) ||
        !pthread_create(&task->thread, NULL, run_task, task); /* a sandbox may refuse it */
    pthread_attr_destroy(&attributes);
    return has_started;
}

void task_start(struct task *task, bool use_thread, void (*run)(void *context), void *context) {
    *task = (struct task){.run = run, .context = context};
    task->has_thread = use_thread && start_thread(task);
}

void task_wait(struct task *task) {
    if (task->has_thread)
        pthread_join(task->thread, NULL);
    else if (task->run)
        task->run(task->context);
    *task = (struct task){0};
}

struct loop {
    void (*job)(void *context, size_t index, unsigned worker);
    void *context;
    size_t count;
    atomic_size_t next;
};

struct worker {
    struct task task;
    struct loop *loop;
    unsigned number;
};

static void work(void *context) {
    struct worker *worker = context;
    struct loop *loop = worker->loop;
    for (size_t index; (index = atomic_fetch_add(&loop->next, 1)) < loop->count;)
        loop->job(loop->context, index, worker->number);
}

void parallel_for(unsigned threads, size_t count,
                  void (*job)(void *context, size_t index, unsigned worker), void *context) {
    struct loop loop = {.job = job, .context = context, .count = count};
    if (threads > count || !threads)
        threads = threads ? (unsigned)count : 1;
    struct worker *workers = allocate(threads, sizeof *workers);
    for (unsigned i = 0; i < threads; i++) {
        workers[i] = (struct worker){.loop = &loop, .number = i};
        task_start(&workers[i].task, i > 0, work, &workers[i]);
    }
    for (unsigned i = 0; i < threads; i++)
        task_wait(&workers[i].task);
    free(workers);
}

unsigned usable_cpus(void) {
    cpu_set_t cpus;
    return (unsigned)(sched_getaffinity(0, sizeof cpus, &cpus) ? sysconf(_SC_NPROCESSORS_ONLN)
                                                               : CPU_COUNT(&cpus));
}

void mutex_init_inheriting(pthread_mutex_t *mutex) {
    pthread_mutexattr_t inheriting;
    pthread_mutexattr_init(&inheriting);
    pthread_mutexattr_setprotocol(&inheriting, PTHREAD_PRIO_INHERIT);
    pthread_mutex_init(mutex, &inheriting);
}
