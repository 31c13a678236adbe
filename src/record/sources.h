/* Where a recording's records come from. All of this is for the recorder's main thread. */
#pragma once

#include <poll.h>

#include "base/byte_list.h"
#include "base/error.h"

struct sources;

enum collection {
    COLLECT_READY,     /* what is cheap to get now */
    COLLECT_ALL,       /* all that has happened so far */
    COLLECT_NO_SAMPLES /* all but samples, which may be lost meanwhile */
};

/* Each function gets `self`, may add to the records and notes of `all`, and may be NULL. */
struct record_source {
    void *self;
    /* Before each sleep: takes the samples that are due. Returns the nanoseconds until more are. */
    uint64_t (*sample)(void *self, struct sources *all);
    /* After it: looks at its files. False once all that it records has ended. */
    bool (*wake)(void *self, struct sources *all);
    void (*collect)(void *self, struct sources *all, enum collection collection);
    /* Is shown what was collected, which is not in time order. */
    void (*follow)(void *self, struct bytes records);
    /* Before the last collection, and after it. */
    void (*stop)(void *self, struct sources *all);
    void (*finish)(void *self, struct sources *all);
};

struct losses {
    uint64_t samples, tracking; /* the second are records of maps and threads */
    bool was_multiplexed;
};

/* Zeroed is empty. */
struct sources {
    VECTOR(struct record_source) all;
    VECTOR(struct pollfd) files; /* any of which ends a sleep */
    byte_list records;           /* that the writer has yet to get */
    struct losses losses;
    struct notes notes;
};

void sources_deinit(struct sources *sources);

/* Sleeps for `longest` nanoseconds at most. Returns whether there is still something to record. */
bool sources_sleep(struct sources *sources, uint64_t longest, bool takes_samples);
void sources_collect(struct sources *sources, enum collection collection);
/* Shows the records from `start` on to those that follow them. */
void sources_show(struct sources *sources, size_t start);
/* The last that was added stops first. */
void sources_stop(struct sources *sources);
void sources_finish(struct sources *sources);
