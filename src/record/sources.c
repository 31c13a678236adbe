#include "record/sources.h"

#include <time.h>

#include "base/file.h"

void sources_deinit(struct sources *sources) {
    vector_deinit(&sources->all);
    vector_deinit(&sources->files);
    vector_deinit(&sources->records);
    notes_deinit(&sources->notes);
}

static uint64_t take_samples(struct sources *sources, uint64_t longest_pause) {
    vector_each (source, &sources->all) {
        uint64_t pause = source->sample ? source->sample(source->self, sources) : UINT64_MAX;
        longest_pause = pause < longest_pause ? pause : longest_pause;
    }
    return longest_pause;
}

bool sources_sleep(struct sources *sources, uint64_t longest, bool takes_samples) {
    uint64_t end = time_on(CLOCK_MONOTONIC) + longest;
    for (bool goes_on = true; goes_on;) {
        uint64_t pause = takes_samples ? take_samples(sources, longest) : longest;
        goes_on = !ppoll(sources->files.items, sources->files.count,
                         &(struct timespec){0, (long)pause}, NULL) &&
                  time_on(CLOCK_MONOTONIC) < end;
    }
    bool is_live = false;
    vector_each (source, &sources->all)
        is_live |= source->wake && source->wake(source->self, sources);
    return is_live;
}

void sources_collect(struct sources *sources, enum collection collection) {
    size_t start = sources->records.count;
    vector_each (source, &sources->all)
        if (source->collect)
            source->collect(source->self, sources, collection);
    sources_show(sources, start);
}

void sources_show(struct sources *sources, size_t start) {
    const byte_list *records = &sources->records;
    vector_each (source, &sources->all)
        if (source->follow && start < records->count)
            source->follow(source->self,
                           (struct bytes){records->items + start, records->count - start});
}

void sources_stop(struct sources *sources) {
    for (size_t i = sources->all.count; i--;)
        if (sources->all.items[i].stop)
            sources->all.items[i].stop(sources->all.items[i].self, sources);
}

void sources_finish(struct sources *sources) {
    vector_each (source, &sources->all)
        if (source->finish)
            source->finish(source->self, sources);
}
