#include "aggregate/time_spent.h"

/* The kernel tells user from system time only by its ticks. */
#define LEAST_HIDDEN_PERCENT 1.0
enum { LEAST_HIDDEN_TIME = 10 * 1000 * 1000 };

struct thread_times {
    uint64_t all, blocked, cpu_wait;
    size_t threads;
};

static struct thread_times sum_threads(const struct profile *profile, bool of_idle) {
    struct thread_times times = {0};
    TABLE(uint64_t) threads = {0};
    bool has_wall = find_wall(profile) != NOT_FOUND;
    for (size_t i = 0; has_wall && i < profile->entries.count; i++) {
        const struct entry *entry = &profile->entries.items[i];
        const uint32_t *values = profile->contexts.items[entry->context].values;
        if (profile->events.items[entry->event].kind != EVENT_WALL ||
            !values[ATTRIBUTE_IDLE] == of_idle)
            continue;
        enum wait_kind kind = wait_of_entry(profile, entry);
        times.all += entry->weight.period;
        times.cpu_wait += kind == WAIT_CPU ? entry->weight.period : 0;
        times.blocked += kind != WAIT_CPU && kind != NO_WAIT ? entry->weight.period : 0;
        uint64_t thread = (uint64_t)values[ATTRIBUTE_RUN] << 32 | values[ATTRIBUTE_TID];
        table_intern(&threads, &thread, sizeof thread);
    }
    times.threads = threads.count;
    table_deinit(&threads);
    return times;
}

char *describe_working_threads(const struct profile *profile) {
    struct thread_times times = sum_threads(profile, false);
    if (!times.threads)
        return NULL;
    return format_text("%zu working thread%s, %.3f s: %.1f%% running, %.1f%% waiting for a CPU, "
                       "%.1f%% blocked",
                       times.threads, times.threads > 1 ? "s" : "", (double)times.all / 1e9,
                       percent_of(times.all - times.blocked - times.cpu_wait, times.all),
                       percent_of(times.cpu_wait, times.all), percent_of(times.blocked, times.all));
}

char *describe_idle_threads(const struct profile *profile) {
    struct thread_times idle = sum_threads(profile, true);
    uint64_t working = idle.threads ? sum_threads(profile, false).all : 0;
    if (!working)
        return NULL;
    return format_text(
        "%zu idle thread%s, %.3f s, which is %.1f%% of wall; --no-idle leaves %s out", idle.threads,
        idle.threads > 1 ? "s" : "", (double)idle.all / 1e9,
        percent_of(idle.all, idle.all + working), idle.threads > 1 ? "them" : "it");
}

/* By run, whether it has samples of CPU time that cover the kernel; NULL if all such events do. */
static bool *find_runs_with_kernel(const struct profile *profile) {
    bool *covers = allocate(profile->events.count, sizeof *covers), any_hides = false;
    vector_each (event, &profile->events) {
        bool is_of_time = follows_cpu_time(event->kind),
             has_kernel = event->flags & EVENT_COVERS_KERNEL;
        covers[event - profile->events.items] = is_of_time && has_kernel;
        any_hides |= is_of_time && !has_kernel;
    }
    bool *runs = any_hides ? allocate(profile->runs.count, sizeof *runs) : NULL;
    for (size_t i = 0; runs && i < profile->entries.count; i++) {
        const struct entry *entry = &profile->entries.items[i];
        runs[profile->contexts.items[entry->context].values[ATTRIBUTE_RUN]] |= covers[entry->event];
    }
    free(covers);
    return runs;
}

char *describe_hidden_kernel_time(const struct profile *profile) {
    uint64_t hidden = 0, all = 0, count = 0;
    vector_each (run, &profile->runs)
        all += run->usage.user + run->usage.system;
    bool *has_kernel = all ? find_runs_with_kernel(profile) : NULL;
    for (run_id id = 0; has_kernel && id < profile->runs.count; id++) {
        hidden += has_kernel[id] ? 0 : profile->runs.items[id].usage.system;
        count += profile->runs.items[id].count;
    }
    free(has_kernel);
    if (percent_of(hidden, all) < LEAST_HIDDEN_PERCENT ||
        hidden / (count + !count) < LEAST_HIDDEN_TIME)
        return NULL;
    return format_text(
        "%.0f%% of the CPU time (%.2f s) was in the kernel, which was not sampled; %s",
        percent_of(hidden, all), (double)hidden / 1e9,
        find_wall(profile) != NOT_FOUND ? "the event wall has it" : "`record --wall` counts it");
}

/* A clock starts anew in each thread, so one that ends within a period has no sample. */
char *describe_missed_time(const struct profile *profile) {
    enum { LEAST_PERCENT = 20, LEAST_TIME = 50 * 1000 * 1000 };
    event_id wall = find_wall(profile);
    if (profile->events.count != (wall == NOT_FOUND ? 1 : 2))
        return NULL;
    event_id id = wall == 0 ? 1 : 0; /* the only event besides that */
    const struct event *clock = &profile->events.items[id];
    if (clock->kind != EVENT_CPU_TIME || clock->lost || clock->throttled)
        return NULL;
    bool has_kernel = clock->flags & EVENT_COVERS_KERNEL;
    uint64_t sampled = 0, covered = 0, all = 0, count = 0;
    vector_each (run, &profile->runs) {
        if ((run->flags & (RUN_MEASURED | RUN_PARTIAL | RUN_FILTERED)) != RUN_MEASURED)
            return NULL;
        covered += run->usage.user + (has_kernel ? run->usage.system : 0);
        all += run->usage.user + run->usage.system;
        count += run->count;
    }
    vector_each (entry, &profile->entries)
        sampled += entry->event == id ? entry->weight.period : 0;
    uint64_t missed = covered > sampled ? covered - sampled : 0;
    if (percent_of(missed, all) < LEAST_PERCENT || missed / (count + !count) < LEAST_TIME)
        return NULL;
    return format_text(
        "%.0f%% of the CPU time (%.2f s) has no samples, as when threads or processes end before "
        "their first",
        percent_of(missed, all), (double)missed / 1e9);
}
