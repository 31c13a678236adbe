/* Some runs of one pair of sides, made into another. */
#include <math.h>

#include "aggregate/merge.h"
#include "base/text.h"
#include "gate/sides.h"

static uint64_t times(uint64_t value, double factor) {
    return factor == 1 ? value : (uint64_t)fmin(round((double)value * factor), 0x1p63);
}

static struct trial_run scaled(struct trial_run run, double factor) {
    struct run_usage *usage = &run.run.usage;
    uint64_t waited = usage->asleep + usage->cpu_wait;
    if (usage->elapsed > waited)
        usage->elapsed = waited + times(usage->elapsed - waited, factor);
    usage->user = times(usage->user, factor);
    usage->system = times(usage->system, factor);
    run.total.period = times(run.total.period, factor);
    return run;
}

static void copy_entries(struct sides *part, const struct sides *all, const event_id *events,
                         struct number_range places) {
    struct profile source = all->profile;
    source.entries.items += places.first;
    source.entries.count = places.last - places.first;
    bool *chosen = allocate(source.entries.count, sizeof *chosen);
    vector_each (entry, &source.entries)
        chosen[entry - source.entries.items] = events[entry->event] != NOT_FOUND;
    profile_import(
        &part->profile, &source,
        &(struct rewrite){.chosen = chosen, .event_of_run = events, .runs_are_events = true});
    free(chosen);
}

static void copy_part(struct sides *part, const struct sides *all, const struct picked_run *picks,
                      size_t count, bool is_scaled) {
    sides_init(part);
    part->trial =
        (struct trial){.by_shares = all->trial.by_shares, .is_exact = all->trial.is_exact};
    part->event = all->event ? copy_text(all->event) : NULL;
    part->unit = all->unit;
    part->is_of_waits = all->is_of_waits;
    part->kind = all->kind;
    part->has_folded = all->has_folded;
    part->lacks_inlines = all->lacks_inlines;
    part->lacks_waits = !all->waits || all->lacks_waits;
    event_id *events = reallocate(NULL, all->trial.runs.count, sizeof *events);
    memset(events, 0xff, all->trial.runs.count * sizeof *events);
    struct number_range places = {all->profile.entries.count, 0};
    for (const struct picked_run *pick = picks; pick < picks + count; pick++) {
        struct trial_run run =
            scaled(all->trial.runs.items[pick->run], is_scaled ? pick->factor : 1);
        struct run_origin origin = all->origins.items[pick->run];
        run.side = pick->side;
        events[pick->run] = sides_add_run(part, run, origin, &all->profile);
        places.first = origin.entries.first < places.first ? origin.entries.first : places.first;
        places.last = origin.entries.last > places.last ? origin.entries.last : places.last;
    }
    if (places.first < places.last)
        copy_entries(part, all, events, places);
    vector_each (entry, &part->profile.entries)
        entry->weight.period =
            times(entry->weight.period, is_scaled ? picks[entry->event].factor : 1);
    vector_each (work, &all->work)
        if (events[work->run] != NOT_FOUND)
            table_intern(&part->work,
                         (&(struct thread_work){events[work->run], work->tid, work->ran}),
                         THREAD_WORK_KEY);
    free(events);
}

void sides_part(struct sides *part, const struct sides *all, const struct picked_run *picks,
                size_t count) {
    copy_part(part, all, picks, count, true);
    if (!part->lacks_waits)
        copy_part(part->waits = allocate(1, sizeof *part), all->waits, picks, count, false);
}
