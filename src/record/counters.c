#include "record/counters.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/file.h"
#include "record/negotiation.h"

enum {
    SAMPLE_RING_SIZE = 4 << 20,
    MOST_FILLS_IN_A_SECOND = 32,
    TRACKER_RING_SHARE = 16,
    ALL_RINGS_SIZE = 256 << 20,
    LEAST_RING_SIZE = 64 << 10
};

struct opening {
    struct counters *counters;
    struct plan *plan;
    struct event_request tracker, switches;
    bool *has_opened; /* by event: its attribute is settled */
    int *descriptors; /* by event, for the task and CPU at hand */
    struct notes *notes;
    struct error *error;
};

static bool open_one(struct opening *opening, struct event_request *event, struct event_place place,
                     uint32_t ring) {
    int descriptor;
    while ((descriptor = open_event(&event->attr, place)) < 0) {
        int cause = errno;
        if (cause == ESRCH) /* the thread has ended since it was listed */
            return true;
        if (opening->has_opened[event->place] || !relax_event(event, cause, opening->notes)) {
            explain_refusal(event, place, cause, opening->error);
            return false;
        }
    }
    struct counter_file file = {descriptor, event->place, ring, 0};
    ioctl(descriptor, PERF_EVENT_IOC_ID, &file.id);
    vector_push(&opening->counters->files, file);
    if (opening->counters->rings.items[ring].descriptor < 0)
        opening->counters->rings.items[ring].descriptor = descriptor;
    opening->descriptors[event->place] = descriptor;
    return opening->has_opened[event->place] = true;
}

static bool open_on(struct opening *opening, int tid, int cpu) {
    uint32_t sample_ring = (uint32_t)opening->counters->rings.count - 1;
    vector_each (event, &opening->plan->events) {
        opening->descriptors[event->place] = -1;
        int group = opening->descriptors[event->leader];
        bool is_here = ranges_have(&event->cpus, (uint64_t)cpu) &&
                       (event->leader == event->place || group >= 0);
        if (group >= 0)
            event->attr.inherit = opening->plan->events.items[event->leader].attr.inherit;
        if (is_here &&
            !open_one(opening, event, (struct event_place){tid, cpu, group}, sample_ring))
            return false;
    }
    struct event_place alone = {tid, cpu, -1};
    return open_one(opening, &opening->tracker, alone, sample_ring - 1) &&
           (!opening->switches.attr.size ||
            open_one(opening, &opening->switches, alone, sample_ring));
}

static bool open_all(struct opening *opening, const struct record_options *options,
                     const task_list *tasks) {
    range_list online = {0};
    char *text = read_text_file("/sys/devices/system/cpu/online", 1 << 16);
    if (!text || !parse_ranges(text, &online))
        vector_push(&online, (struct number_range){0, (uint64_t)sysconf(_SC_NPROCESSORS_ONLN) - 1});
    free(text);
    bool done = true;
    vector_each (range, &online) {
        for (uint64_t cpu = range->first; cpu <= range->last && done; cpu++) {
            if (!ranges_have(&options->cpus, cpu))
                continue;
            vector_push(&opening->counters->rings,
                        (struct ring){.cpu = (int)cpu, .descriptor = -1});
            vector_push(&opening->counters->rings,
                        (struct ring){.cpu = (int)cpu, .has_samples = true, .descriptor = -1});
            vector_each (tid, tasks)
                done = done && open_on(opening, *tid, (int)cpu);
        }
    }
    vector_deinit(&online);
    if (done && !opening->counters->rings.count)
        return fail(opening->error, "none of the CPUs of -C is online");
    return done && (opening->counters->files.count ||
                    fail(opening->error, "there is no such process or thread"));
}

static bool map_rings(struct counters *counters, size_t size) {
    size_t page = (size_t)getpagesize(), tracker_size = size / TRACKER_RING_SHARE > 4 * page
                                                            ? size / TRACKER_RING_SHARE
                                                            : 4 * page;
    vector_each (ring, &counters->rings)
        ring_unmap(ring);
    vector_each (ring, &counters->rings)
        if (ring->descriptor >= 0 && !ring_map(ring, ring->has_samples ? size : tracker_size))
            return false;
    return true;
}

/* A user's buffers count against kernel.perf_event_mlock_kb and then `ulimit -l`. */
static bool map_largest_rings(struct counters *counters, const struct record_options *options,
                              struct notes *notes, struct error *error) {
    size_t page = (size_t)getpagesize(), size = SAMPLE_RING_SIZE;
    while (size * counters->rings.count / 2 > ALL_RINGS_SIZE && size > LEAST_RING_SIZE)
        size /= 2;
    struct ring_stock *stock = counters->stock;
    if (stock && stock->size)
        size = stock->size;
    else if (options->ring_pages)
        for (size = page; size / page < options->ring_pages;)
            size *= 2;
    for (size_t wanted = size; size >= page; size /= 2) {
        if (!map_rings(counters, size))
            continue;
        if (stock && !stock->size) {
            stock->size = size / stock->users > page ? size / stock->users : page;
            return stock->size == size || map_largest_rings(counters, options, notes, error);
        }
        if (size < wanted && (options->ring_pages || size < 4 * LEAST_RING_SIZE))
            note(notes, "the buffers are only %zu KB each, since `ulimit -l` allows no more",
                 size >> 10);
        return true;
    }
    return fail(error, "no memory can be locked for buffers (%m); raise `ulimit -l` or "
                       "kernel.perf_event_mlock_kb");
}

static bool take_spare_rings(struct counters *counters) {
    struct ring_stock *stock = counters->stock;
    size_t count = counters->rings.count;
    if (!stock || stock->spare.count < count)
        return false;
    const struct ring *spare = stock->spare.items + stock->spare.count - count;
    for (size_t i = 0; i < count; i++)
        if (spare[i].cpu != counters->rings.items[i].cpu)
            return false;
    memcpy(counters->rings.items, spare, count * sizeof *spare);
    stock->spare.count -= count;
    vector_each (ring, &counters->rings)
        ring->page->data_tail = ring->page->data_head;
    return counters->has_spare_rings = true;
}

/* The kernel drops every sample that is larger than its buffer. */
static bool shrink_copies_to_fit(struct plan *plan, size_t ring_size, struct notes *notes) {
    bool shrunk = false;
    vector_each (event, &plan->events) {
        uint64_t in_a_second = event->attr.sample_freq * AMPLE_STACK_SIZE * plan->events.count;
        if (!event->stacks.size && event->attr.sample_stack_user == AMPLE_STACK_SIZE &&
            in_a_second > ring_size * MOST_FILLS_IN_A_SECOND) {
            event->attr.sample_stack_user = UNWOUND_STACK_SIZE;
            shrunk = true;
        }
        if (event->attr.sample_stack_user > ring_size * 3 / 4) {
            event->attr.sample_stack_user = (uint32_t)ring_size / 4;
            note(notes, "stack copies are only %zu bytes, to fit the buffers", ring_size / 4);
            shrunk = true;
        }
    }
    return shrunk;
}

static bool open_and_map(struct counters *counters, struct plan *plan,
                         const struct record_options *options, const task_list *tasks,
                         struct notes *notes, struct error *error) {
    struct opening opening = {
        counters,
        plan,
        {.attr = plan->tracker, .name = "dummy", .place = tracker_place(plan)},
        {.attr = plan->switches, .name = "dummy", .place = switches_place(plan)},
        allocate(switches_place(plan) + 1, sizeof(bool)),
        allocate(switches_place(plan) + 1, sizeof(int)),
        notes,
        error};
    bool done = open_all(&opening, options, tasks) &&
                (take_spare_rings(counters) || map_largest_rings(counters, options, notes, error));
    plan->tracker = opening.tracker.attr;
    free(opening.has_opened);
    free(opening.descriptors);
    return done;
}

static bool shrinks_copies(const struct counters *counters, struct plan *plan,
                           struct notes *notes) {
    vector_each (ring, &counters->rings)
        if (ring->has_samples && ring->page)
            return shrink_copies_to_fit(plan, ring->size, notes);
    return false;
}

bool counters_open(struct counters *counters, struct plan *plan,
                   const struct record_options *options, const task_list *tasks,
                   struct notes *notes, struct error *error) {
    if (counters->stock && counters->stock->size)
        shrink_copies_to_fit(plan, counters->stock->size, notes);
    bool done;
    while ((done = open_and_map(counters, plan, options, tasks, notes, error)) &&
           shrinks_copies(counters, plan, notes))
        counters_close(counters);
    vector_each (file, &counters->files) {
        const struct ring *ring = &counters->rings.items[file->ring];
        if (done && file->descriptor != ring->descriptor &&
            ioctl(file->descriptor, PERF_EVENT_IOC_SET_OUTPUT, ring->descriptor))
            done = fail(error, "these events cannot share a buffer: %m");
    }
    return done;
}

void counters_hand_on(struct counters *counters) {
    vector_each (ring, &counters->rings)
        if (!ring->page || (ring->has_samples && ring->size != counters->stock->size))
            return;
    vector_each (ring, &counters->rings) {
        if (!counters->has_spare_rings)
            ring->descriptor = fcntl(ring->descriptor, F_DUPFD_CLOEXEC, 0);
        vector_push(&counters->stock->spare, *ring);
    }
    counters->rings.count = 0;
}

void ring_stock_deinit(struct ring_stock *stock) {
    vector_each (ring, &stock->spare) {
        ring_unmap(ring);
        close(ring->descriptor);
    }
    vector_deinit(&stock->spare);
}

void counters_close(struct counters *counters) {
    vector_each (ring, &counters->rings) {
        ring_unmap(ring);
        if (counters->has_spare_rings)
            close(ring->descriptor);
    }
    vector_each (file, &counters->files)
        close(file->descriptor);
    vector_deinit(&counters->rings);
    vector_deinit(&counters->files);
    counters->has_spare_rings = false;
}

void counters_switch(const struct counters *counters, uint32_t first, uint32_t end, bool on) {
    vector_each (file, &counters->files)
        if (file->event >= first && file->event < end)
            ioctl(file->descriptor, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

struct reading {
    uint64_t enabled, running, lost;
};

static struct reading read_counter(const struct counter_file *file, uint64_t read_format) {
    enum { ROOM = 8 * (3 + 3 * MAX_EVENTS) };
    uint8_t *bytes = reallocate(NULL, ROOM, 1);
    ssize_t size = read(file->descriptor, bytes, ROOM);
    struct cursor words = cursor_over((struct bytes){bytes, size > 0 ? (size_t)size : 0}, false);
    cursor_skip(&words, 8); /* its value, or the size of its group */
    struct reading reading = {.enabled = cursor_u64(&words)};
    reading.running = cursor_u64(&words);
    while (words.left && read_format & PERF_FORMAT_LOST) {
        cursor_skip(&words, read_format & PERF_FORMAT_GROUP ? 8 : 0);
        uint64_t id = cursor_u64(&words), lost = cursor_u64(&words);
        reading.lost += id == file->id ? lost : 0;
    }
    free(bytes);
    return reading;
}

/* An event on one CPU does not run while its task is on another. The tracker beside it shows how
 * much that is. */
double counters_running_share(const struct counters *counters, const struct plan *plan,
                              uint32_t event) {
    double running = 0, possible = 0;
    struct reading own = {0};
    vector_each (file, &counters->files) {
        if (file->event == event)
            own = read_counter(file, 0);
        if (file->event != tracker_place(plan) || !own.enabled)
            continue;
        struct reading tracker = read_counter(file, 0);
        running += (double)own.running;
        possible += tracker.enabled
                        ? (double)own.enabled * (double)tracker.running / (double)tracker.enabled
                        : 0;
        own.enabled = 0;
    }
    return running < possible ? running / possible : 1;
}

uint64_t counters_lost(const struct counters *counters, uint32_t event, uint64_t read_format) {
    uint64_t lost = 0;
    vector_each (file, &counters->files)
        lost += file->event == event ? read_counter(file, read_format).lost : 0;
    return lost;
}
