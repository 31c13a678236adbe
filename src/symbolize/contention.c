#include "symbolize/contention.h"

#include "perfdata/layout.h"

enum { WINDOW = 1000 * 1000, LEAST_PAIRS = 5 };

void contention_observe(struct contention *contention, uint64_t time, uint32_t thread, int32_t cpu,
                        const struct access *access) {
    uint8_t start = access->offset % CACHE_LINE_SIZE;
    struct watched_line key = {
        .offset = access->offset - start, .region = access->region, .first_time = time};
    struct recent_access now = {
        time,
        table_intern(&contention->lines, &key, offsetof(struct watched_line, first_time)),
        thread,
        cpu,
        start,
        (uint8_t)(start + access->size),
        access->source & PERF_MEM_OP_STORE};
    struct watched_line *line = &contention->lines.items[now.line];
    struct visit visit = {now.line, now.thread, 0};
    line->squared_samples +=
        (double)(2 * table_get(&contention->visits, &visit, offsetof(struct visit, samples))
                         ->samples++ +
                 1);
    line->samples++;
    line->last_time = now.time;
    for (size_t back = 1; back <= contention->observed && back <= COUNT_OF(contention->recent);
         back++) {
        const struct recent_access *then =
            &contention->recent[(contention->observed - back) % COUNT_OF(contention->recent)];
        if (now.time - then->time > WINDOW)
            break;
        if (then->line != now.line || then->thread == now.thread || then->cpu == now.cpu)
            continue;
        line->pairs++;
        if (now.writes || then->writes)
            ++*(then->start < now.end && now.start < then->end ? &line->overlapping_pairs
                                                               : &line->apart_pairs);
    }
    contention->recent[contention->observed++ % COUNT_OF(contention->recent)] = now;
}

static uint8_t verdict_on(const struct watched_line *line) {
    double across_threads =
        ((double)line->samples * (double)line->samples - line->squared_samples) / 2;
    double expected =
        across_threads * 2 * WINDOW / (double)(line->last_time - line->first_time + 2 * WINDOW);
    if ((double)line->pairs < expected / 2)
        return 0;
    return (line->apart_pairs >= LEAST_PAIRS ? ACCESS_FALSE_SHARING : 0) |
           (line->overlapping_pairs >= LEAST_PAIRS ? ACCESS_TRUE_SHARING : 0);
}

void contention_mark(struct contention *contention, struct profile *profile) {
    vector_each (access, &profile->accesses) {
        struct watched_line key = {.offset = access->offset - access->offset % CACHE_LINE_SIZE,
                                   .region = access->region};
        uint32_t line =
            table_find(&contention->lines, &key, offsetof(struct watched_line, first_time));
        if (line != NOT_FOUND)
            access->flags |= verdict_on(&contention->lines.items[line]);
    }
    table_reindex(&profile->accesses.untyped, sizeof(struct access), sizeof(struct access));
}

void contention_deinit(struct contention *contention) {
    table_deinit(&contention->lines);
    table_deinit(&contention->visits);
}
