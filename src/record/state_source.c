#include "record/state_source.h"

#include "record/running.h"

/* A switch of no thread marks the end. */
static void mark_end(void *tracker, struct sources *all) {
    put_switch(&all->records, tracker, 0, 0, false);
}

void add_state_source(struct sources *all, struct plan *plan,
                      const struct record_options *options) {
    size_t start = all->records.count;
    task_list tasks = {0};
    struct error ignored;
    list_tasks(options, &tasks, &ignored);
    vector_each (tid, &tasks)
        put_thread_state(&all->records, &plan->tracker, *tid);
    vector_deinit(&tasks);
    sources_show(all, start);
    vector_push(&all->all, (struct record_source){&plan->tracker, .stop = mark_end});
}
