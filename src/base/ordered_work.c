#include "base/ordered_work.h"

#include "base/memory.h"

struct helper {
    struct task task;
    struct ordered_work *jobs;
    unsigned number;
};

void ordered_work_init(struct ordered_work *jobs) {
    jobs->is_done = allocate(jobs->slots, sizeof *jobs->is_done);
    pthread_mutex_init(&jobs->lock, NULL);
    pthread_cond_init(&jobs->has_job, NULL);
    pthread_cond_init(&jobs->has_progress, NULL);
}

/* These two are entered and left with the lock held. */
static void work_on_next(struct ordered_work *jobs, unsigned worker) {
    size_t slot = jobs->started++ % jobs->slots;
    pthread_mutex_unlock(&jobs->lock);
    jobs->work(jobs->context, slot, worker);
    pthread_mutex_lock(&jobs->lock);
    jobs->is_done[slot] = true;
    pthread_cond_broadcast(&jobs->has_progress);
}

static void finish_next(struct ordered_work *jobs) {
    size_t slot = jobs->finished % jobs->slots;
    pthread_mutex_unlock(&jobs->lock);
    jobs->finish(jobs->context, slot);
    pthread_mutex_lock(&jobs->lock);
    jobs->is_done[slot] = false;
    jobs->finished++;
    pthread_cond_broadcast(&jobs->has_progress);
}

static void help(void *context) {
    const struct helper *helper = context;
    struct ordered_work *jobs = helper->jobs;
    pthread_mutex_lock(&jobs->lock);
    while (!jobs->is_closed) {
        if (jobs->started < jobs->given)
            work_on_next(jobs, helper->number);
        else
            pthread_cond_wait(&jobs->has_job, &jobs->lock);
    }
    pthread_mutex_unlock(&jobs->lock);
}

/* Until no more than `most` jobs are unfinished. */
static void catch_up(struct ordered_work *jobs, size_t most) {
    while (jobs->given - jobs->finished > most) {
        if (jobs->is_done[jobs->finished % jobs->slots])
            finish_next(jobs);
        else if (jobs->started < jobs->given)
            work_on_next(jobs, 0);
        else
            pthread_cond_wait(&jobs->has_progress, &jobs->lock);
    }
}

void ordered_work_give(struct ordered_work *jobs) {
    if (!jobs->helpers && jobs->given > jobs->finished) { /* one job is not worth a thread */
        jobs->helpers = allocate(jobs->threads, sizeof *jobs->helpers);
        for (unsigned i = 1; i < jobs->threads; i++) {
            jobs->helpers[i] = (struct helper){.jobs = jobs, .number = i};
            task_start(&jobs->helpers[i].task, true, help, &jobs->helpers[i]);
        }
    }
    pthread_mutex_lock(&jobs->lock);
    jobs->given++;
    pthread_cond_signal(&jobs->has_job);
    catch_up(jobs, jobs->slots - 1);
    pthread_mutex_unlock(&jobs->lock);
}

void ordered_work_finish_all(struct ordered_work *jobs) {
    pthread_mutex_lock(&jobs->lock);
    catch_up(jobs, 0);
    pthread_mutex_unlock(&jobs->lock);
}

void ordered_work_await_turn(struct ordered_work *jobs, size_t slot, unsigned worker) {
    pthread_mutex_lock(&jobs->lock);
    while (jobs->finished % jobs->slots != slot) {
        if (!worker && jobs->is_done[jobs->finished % jobs->slots])
            finish_next(jobs);
        else
            pthread_cond_wait(&jobs->has_progress, &jobs->lock);
    }
    pthread_mutex_unlock(&jobs->lock);
}

void ordered_work_deinit(struct ordered_work *jobs) {
    pthread_mutex_lock(&jobs->lock);
    catch_up(jobs, 0);
    jobs->is_closed = true;
    pthread_cond_broadcast(&jobs->has_job);
    pthread_mutex_unlock(&jobs->lock);
    for (unsigned i = 1; jobs->helpers && i < jobs->threads; i++)
        task_wait(&jobs->helpers[i].task);
    pthread_mutex_destroy(&jobs->lock);
    pthread_cond_destroy(&jobs->has_job);
    pthread_cond_destroy(&jobs->has_progress);
    free(jobs->helpers);
    free(jobs->is_done);
}
