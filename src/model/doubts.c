#include "model/doubts.h"

enum { ON_COSTS = ON_WEIGHTS | ON_USAGE };

const struct doubt_description doubt_descriptions[DOUBTS] = {
    [DOUBT_INTERRUPTED] = {"interrupted", "was interrupted", "compare again", ON_COSTS | ON_SHARES},
    [DOUBT_TIMED_OUT] = {"too-long", "took longer than --timeout", "raise that, or shorten the run",
                         ON_COSTS | ON_SHARES},
    [DOUBT_HOOK_FAILED] = {"hook-failed", "has a hook that failed", "make that command succeed",
                           ON_COSTS | ON_SHARES},
    [DOUBT_TIME_BOUND] = {"bounded-by-time", "works for a set time, so slower code only does less",
                          "give it a fixed number of iterations, or --fixed-work if it has one",
                          ON_COSTS},
    [DOUBT_CACHED] = {"cached", "costs far less than its warm-up, as if its result were cached",
                      "clear the cache with --prepare, or give --warmup to judge warm runs",
                      ON_COSTS | ON_SHARES},
    [DOUBT_PARALLEL] = {"parallel", "works on several cores at once, which --together cannot judge",
                        "leave that option out", ON_COSTS},
    [DOUBT_ESCAPED] =
        {"escaped",
         "started a program that its user may not record, such as a setuid or unreadable one",
         "make that program readable, or record as root", ON_COSTS | ON_SHARES},
    [DOUBT_FAILED] = {"failed-run", "failed", "make the command succeed, and record it again",
                      ON_COSTS | ON_SHARES},
    [DOUBT_DAMAGED] = {"damage", "is damaged, so its cost is not known",
                       "record it again, or use --shares", ON_COSTS},
    [DOUBT_PARTIAL] = {"partial-run", "does not cover a whole command, so it has no cost per run",
                       "use --shares, or --absolute if all did equal work", ON_COSTS},
    [DOUBT_UNCOUNTED] = {"uncounted-runs", "is a version 1 archive that may hold several",
                         "compare the captures, or use --shares", ON_COSTS},
    [DOUBT_LOST_SAMPLES] = {"lost-samples", "lost too many samples",
                            "record with larger buffers (-m) or a lower rate (-F)", ON_WEIGHTS},
    [DOUBT_THROTTLED] = {"throttled", "was throttled, so its weights are too low",
                         "record at a lower rate (-F)", ON_WEIGHTS},
    [DOUBT_MULTIPLEXED] = {"multiplexed", "had multiplexed counters, so its weights are too low",
                           "record fewer events at once", ON_WEIGHTS},
    [DOUBT_LOST_MAPS] = {.cure = "record with larger buffers (-m)"},
    [DOUBT_FILTERED] = {"filtered", "was filtered, and the kernel's totals were not", NULL,
                        ON_USAGE},
    [DOUBT_UNSAMPLED] = {.cure = "record at a higher rate (-F)"},
    [DOUBT_INTERPRETED] = {.cure = "a longer run has more of its code compiled"}};

doubt_set doubts_of_run(const struct profile *profile, const struct run *run, const bool *events) {
    static const struct {
        enum run_flag flag;
        enum doubt doubt;
    } flagged[] = {{RUN_PARTIAL, DOUBT_PARTIAL},         {RUN_UNCOUNTED, DOUBT_UNCOUNTED},
                   {RUN_MULTIPLEXED, DOUBT_MULTIPLEXED}, {RUN_LOST_MAPS, DOUBT_LOST_MAPS},
                   {RUN_FILTERED, DOUBT_FILTERED},       {RUN_ESCAPED, DOUBT_ESCAPED},
                   {RUN_TIMED_OUT, DOUBT_TIMED_OUT},     {RUN_INTERRUPTED, DOUBT_INTERRUPTED},
                   {RUN_HOOK_FAILED, DOUBT_HOOK_FAILED}, {RUN_TIME_BOUND, DOUBT_TIME_BOUND},
                   {RUN_CACHED, DOUBT_CACHED},           {RUN_PARALLEL, DOUBT_PARALLEL}};
    doubt_set doubts =
        (run->status ? DOUBTED(DOUBT_FAILED) : 0) | (profile->damaged ? DOUBTED(DOUBT_DAMAGED) : 0);
    for (size_t i = 0; i < COUNT_OF(flagged); i++)
        doubts |= run->flags & flagged[i].flag ? DOUBTED(flagged[i].doubt) : 0;
    vector_each (event, &profile->events)
        if (!events || events[event - profile->events.items])
            doubts |= (event->lost ? DOUBTED(DOUBT_LOST_SAMPLES) : 0) |
                      (event->throttled ? DOUBTED(DOUBT_THROTTLED) : 0);
    return doubts;
}

enum doubt blocking_doubt(doubt_set doubts, enum evidence evidence) {
    enum doubt doubt = 0;
    while (doubt < DOUBTS &&
           !(doubts & DOUBTED(doubt) && doubt_descriptions[doubt].blocks & evidence))
        doubt++;
    return doubt;
}
