#include "record/ring_source.h"

#include <sys/eventfd.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "record/running.h"

#define LEAST_UNSHARED 0.95

bool ring_source_open(struct ring_source *rings) {
    const struct counters *counters = rings->counters;
    rings->events = (struct drainer_events){eventfd(0, EFD_CLOEXEC), eventfd(0, EFD_CLOEXEC)};
    if (rings->events.saved < 0 || rings->events.stop < 0)
        return false;
    vector_each (ring, &counters->rings)
        vector_push(&rings->drainers,
                    (struct drainer){counters, ring, rings->info, rings->events, rings->runtimes,
                                     .filler.architecture =
                                         architecture_of_gaps(rings->plan, rings->options)});
    vector_each (drainer, &rings->drainers)
        drainer_start(drainer);
    if (!follows_workload(rings->options))
        counters_switch(counters, rings->options->delay ? tracker_place(rings->plan) : 0,
                        switches_place(rings->plan) + 1, true);
    return true;
}

void ring_source_close(struct ring_source *rings) {
    eventfd_write(rings->events.stop, 1);
    vector_each (drainer, &rings->drainers)
        drainer_finish(drainer);
    vector_deinit(&rings->drainers);
    close(rings->events.saved);
    close(rings->events.stop);
}

void ring_source_wake_per_sample(void *self) {
    const struct ring_source *rings = self;
    vector_each (drainer, &rings->drainers)
        drainer_wake_per_sample(drainer);
}

static bool is_bursting(const struct ring_source *rings, const struct sources *all) {
    return all->files.items[rings->first_file].revents;
}

/* A tracker hangs up when the threads that it follows have ended. */
static bool wake_rings(void *self, struct sources *all) {
    struct ring_source *rings = self;
    if (is_bursting(rings, all))
        eventfd_read(rings->events.saved, &(eventfd_t){0});
    if (rings->delayed_until && time_on(CLOCK_MONOTONIC) >= rings->delayed_until) {
        counters_switch(rings->counters, 0, tracker_place(rings->plan), true);
        rings->delayed_until = 0;
    }
    bool is_live = false;
    for (size_t i = rings->first_file + 1; i < rings->end_of_files; i++) {
        struct pollfd *tracker = &all->files.items[i];
        tracker->fd = tracker->revents & (POLLHUP | POLLERR) ? -1 : tracker->fd;
        is_live |= tracker->fd >= 0;
    }
    return is_live;
}

/* In a burst, a ring is left to its drainer. */
static void collect_rings(void *self, struct sources *all, enum collection collection) {
    struct ring_source *rings = self;
    bool wholly = collection != COLLECT_READY || !is_bursting(rings, all);
    vector_each (drainer, &rings->drainers)
        if (collection != COLLECT_NO_SAMPLES || !drainer->ring->has_samples)
            drainer_collect(drainer, wholly || !drainer->task.has_thread, &all->records);
}

static void stop_rings(void *self, struct sources *all) {
    (void)all;
    const struct ring_source *rings = self;
    counters_switch(rings->counters, 0, switches_place(rings->plan) + 1, false);
}

/* LOST records miss what was dropped after the last record that found room; the counters do not. */
static void add_losses(void *self, struct sources *all) {
    const struct ring_source *rings = self;
    const struct counters *counters = rings->counters;
    const struct plan *plan = rings->plan;
    all->losses.tracking += counters_lost(counters, tracker_place(plan), plan->tracker.read_format);
    vector_each (event, &plan->events) {
        uint64_t lost = counters_lost(counters, event->place, event->attr.read_format);
        vector_each (file, &counters->files) {
            if (file->event == event->place && (lost || all->losses.tracking)) {
                put_lost_samples(&all->records, &event->attr, file->id, lost);
                break;
            }
        }
        all->losses.samples += lost;
        bool takes_counter =
            event->attr.type != PERF_TYPE_SOFTWARE && event->attr.type != PERF_TYPE_TRACEPOINT;
        double share = takes_counter ? counters_running_share(counters, plan, event->place) : 1;
        if (share < LEAST_UNSHARED) {
            note(&all->notes,
                 "%s was multiplexed, and counted for only %.0f%% of the time; record fewer events "
                 "at once",
                 event->name, 100 * share);
            all->losses.was_multiplexed = true;
        }
    }
}

void add_ring_source(struct sources *all, struct ring_source *rings) {
    if (rings->options->delay)
        rings->delayed_until = time_on(CLOCK_MONOTONIC) + rings->options->delay * 1000000ULL;
    rings->first_file = all->files.count;
    vector_push(&all->files, (struct pollfd){rings->events.saved, POLLIN, 0});
    vector_each (file, &rings->counters->files)
        if (file->event == tracker_place(rings->plan))
            vector_push(&all->files, (struct pollfd){file->descriptor, POLLIN, 0});
    rings->end_of_files = all->files.count;
    vector_push(&all->all,
                (struct record_source){rings, .wake = wake_rings, .collect = collect_rings,
                                       .stop = stop_rings, .finish = add_losses});
}
