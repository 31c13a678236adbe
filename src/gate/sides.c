#include "gate/sides.h"

#include <inttypes.h>

#include "aggregate/merge.h"
#include "aggregate/runtime_frames.h"
#include "aggregate/selection.h"
#include "base/divisor.h"
#include "base/sort.h"
#include "base/text.h"

void sides_init(struct sides *sides) {
    *sides = (struct sides){0};
    profile_init(&sides->profile, DETAIL_LINES, 0);
    for (enum side side = 0; side < SIDES; side++)
        profile_add_event(&sides->profile, (struct event){.repeat = side});
}

void sides_deinit(struct sides *sides) {
    if (sides->waits)
        sides_deinit(sides->waits);
    free(sides->waits);
    profile_deinit(&sides->profile);
    table_deinit(&sides->runs);
    table_deinit(&sides->work);
    for (enum side side = 0; side < SIDES; side++)
        table_deinit(&sides->sources[side]);
    free(sides->event);
    free(sides->bare_event);
}

static bool is_bare(const struct profile *profile) {
    return profile->events.count == 1 && unit_of(profile->events.items) == UNIT_NONE;
}

/*
 * Periods taken for counts would make every change look certain, so this errs towards a heavy
 * sample. The weights of folded stacks may well be counts. Others were often scaled up from a few
 * samples, so they are believed no finer than the usual stack, nor than profilers usually sample.
 */
static uint64_t guess_sample_weight(const struct selection *selection, const bool *chosen) {
    static const uint64_t least[] = {[UNIT_NONE] = 1,
                                     [UNIT_COUNT] = 1,
                                     [UNIT_NANOSECONDS] = USUAL_PERIOD,
                                     [UNIT_BYTES] = USUAL_BYTES};
    const struct profile *profile = selection->profile;
    VECTOR(uint64_t) weights = {0};
    uint64_t divisor = 0;
    vector_each (entry, &profile->entries) {
        if (!chosen[entry - profile->entries.items])
            continue;
        vector_push(&weights, entry->weight.period);
        divisor = common_divisor(divisor, entry->weight.period);
    }
    vector_sort_by_key(&weights);
    uint64_t guess = divisor >= SHORTEST_PERIOD ? divisor : least[selection->unit],
             usual = weights.count ? weights.items[weights.count / 2] : 0;
    if (usual > guess && ((selection->unit && divisor < SHORTEST_PERIOD) ||
                          selection->total.period / guess > MOST_SAMPLES * profile->runs.count))
        guess = usual;
    vector_deinit(&weights);
    return guess;
}

/* Privileges change an event's name, and all clocks of CPU time count the same thing. */
static bool is_alike(const struct profile *profile, const struct event *event, const char *name,
                     enum event_kind kind) {
    char *own = event_base_name(profile_text(profile, event->name)), *other = event_base_name(name);
    bool is_same = !strcmp(own, other) || (kind == EVENT_CPU_TIME && event->kind == kind);
    free(own);
    free(other);
    return is_same;
}

/* Later inputs are asked for the event that the first one gave. */
static bool select_like_earlier(const struct sides *sides, struct selection *selection,
                                const struct profile *profile, struct notes *notes,
                                struct error *error) {
    bool found = select_event(selection, profile, sides->event, notes, error);
    event_id *order = profile_events_in_order(profile);
    for (size_t i = 0; i < profile->events.count && !found; i++) {
        const struct event *event = &profile->events.items[order[i]];
        char *plain = event_base_name(profile_text(profile, event->name));
        found = is_alike(profile, event, sides->event, sides->kind) &&
                select_event(selection, profile, plain, notes, error);
        free(plain);
    }
    free(order);
    if (!found)
        return fail(error, "it cannot be compared with the base: %s", error->message);
    if (selection->unit == sides->unit)
        return true;
    error_set(error, "it cannot be compared with the base: the unit of %s is %s here, and %s there",
              selection->name, selection->unit ? unit_words[selection->unit] : "not known",
              sides->unit ? unit_words[sides->unit] : "not known");
    selection_deinit(selection);
    return false;
}

/* Beside an input of another kind, `wanted` is that one's event. */
static bool select_bare(struct sides *sides, struct selection *selection,
                        const struct profile *profile, const char *wanted, struct notes *notes,
                        struct error *error) {
    const char *name = profile_text(profile, profile->events.items->name);
    if (!(profile->events.items->flags & EVENT_IS_UNNAMED)) {
        if (sides->bare_event && strcmp(sides->bare_event, name) != 0)
            return fail(error, "it cannot be compared with the base: it has %s, and the base %s",
                        name, sides->bare_event);
        sides->bare_event = sides->bare_event ? sides->bare_event : copy_text(name);
    }
    sides->has_wanted |= wanted && !strcmp(wanted, name);
    return select_event(selection, profile, NULL, notes, error);
}

static bool select_compared(struct sides *sides, struct selection *selection,
                            const struct profile *profile, const char *wanted, struct notes *notes,
                            struct error *error) {
    if (is_bare(profile))
        return select_bare(sides, selection, profile, wanted, notes, error);
    if (sides->event)
        return select_like_earlier(sides, selection, profile, notes, error);
    /* A run that only slept is still judged by its CPU event. */
    if (!wanted && (!profile->entries.count || find_wall(profile) != NOT_FOUND)) {
        event_id *order = profile_events_in_order(profile);
        wanted = profile_text(profile, profile->events.items[*order].name);
        free(order);
    }
    if (!select_event(selection, profile, wanted, notes, error))
        return false;
    sides->event = copy_text(selection->name);
    sides->unit = selection->unit;
    sides->kind = selection->kind;
    sides->has_wanted = true;
    return true;
}

struct seen_run {
    struct weight total;
    bool has_samples, covers_kernel;
};

/* By entry. Waiting for a CPU belongs to the machine. Release with free(). */
static bool *choose_entries(const struct sides *sides, const struct selection *selection) {
    const struct profile *profile = selection->profile;
    bool *chosen = allocate(profile->entries.count, sizeof *chosen),
         is_of_wall = sides->kind == EVENT_WALL;
    vector_each (entry, &profile->entries) {
        enum wait_kind kind = is_of_wall ? wait_of_entry(profile, entry) : NO_WAIT;
        chosen[entry - profile->entries.items] =
            selection->chosen[entry->event] && kind != WAIT_CPU &&
            kind != (sides->is_of_waits ? NO_WAIT : WAIT_CHILD);
    }
    return chosen;
}

/* One sample of `wall` can be an exact hour or a guessed microsecond, so they are counted anew. */
static uint64_t samples_in_wall(uint64_t period) {
    return period / USUAL_PERIOD + (period % USUAL_PERIOD > 0);
}

static struct seen_run *sum_runs(const struct profile *profile, const bool *chosen) {
    struct seen_run *runs = allocate(profile->runs.count, sizeof *runs);
    vector_each (entry, &profile->entries) {
        struct seen_run *run = &runs[profile->contexts.items[entry->context].values[ATTRIBUTE_RUN]];
        run->has_samples = true;
        if (!chosen[entry - profile->entries.items])
            continue;
        const struct event *event = &profile->events.items[entry->event];
        run->covers_kernel |= !run->total.samples && event->flags & EVENT_COVERS_KERNEL;
        weight_add(&run->total, entry->weight);
    }
    return runs;
}

/*
 * Two events at one position come from runs that were recorded differently. Those that are alike
 * are taken too. False if some are not, since a run without samples may then lack the event.
 */
static bool choose_counterparts(struct selection *selection) {
    const struct profile *profile = selection->profile;
    const struct event *events = profile->events.items, *first = NULL;
    bool is_uniform = true;
    for (event_id id = 0; id < profile->events.count && !first; id++)
        first = selection->chosen[id] ? &events[id] : NULL;
    for (event_id id = 0; first && id < profile->events.count; id++) {
        if (events[id].position != first->position || selection->chosen[id])
            continue;
        selection->chosen[id] =
            unit_of(&events[id]) == selection->unit &&
            is_alike(profile, &events[id], profile_text(profile, first->name), first->kind);
        is_uniform &= selection->chosen[id];
    }
    return is_uniform;
}

static struct gathered_run *add_run(struct sides *sides, enum side side,
                                    const struct profile *profile, struct run run,
                                    const bool *events) {
    doubt_set doubts = doubts_of_run(profile, &run, events);
    string_id *texts[] = {&run.cpu_model, &run.kernel, &run.labels};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = intern(&sides->profile.locations.strings, profile_text(profile, *texts[i]));
    struct gathered_run key = {side, sides->keeps_runs_apart ? sides->runs.count : run.id,
                               run.pair},
                        *sum = table_get(&sides->runs, &key, offsetof(struct gathered_run, run));
    run_add(&run, &sum->run);
    run.status = sum->run.status ? sum->run.status : run.status;
    sum->run = run;
    sum->doubts |= doubts;
    return sum;
}

static void note_work_of_threads(struct sides *sides, const struct selection *selection,
                                 const run_id *places) {
    const struct profile *profile = selection->profile;
    vector_each (entry, &profile->entries) {
        if (!selection->chosen[entry->event] || wait_of_entry(profile, entry) != NO_WAIT)
            continue;
        const uint32_t *values = profile->contexts.items[entry->context].values;
        struct thread_work key = {places[values[ATTRIBUTE_RUN]], values[ATTRIBUTE_TID]};
        uint64_t ran = table_get(&sides->work, &key, offsetof(struct thread_work, ran))->ran +=
            entry->weight.period;
        uint64_t *busiest = &sides->runs.items[key.run].busiest;
        *busiest = ran > *busiest ? ran : *busiest;
    }
}

enum remoteness remoteness_of(const struct sides *sides, const struct entry *entry) {
    const uint32_t *values = attributes_of(sides, entry);
    enum wait_kind kind = wait_of_entry(&sides->profile, entry);
    struct thread_work key = {values[ATTRIBUTE_RUN], values[ATTRIBUTE_TID]};
    uint32_t place = table_find(&sides->work, &key, offsetof(struct thread_work, ran));
    double ran = place == NOT_FOUND ? 0 : (double)sides->work.items[place].ran;
    return kind == WAIT_JOIN || kind == WAIT_CHILD                           ? REMOTE_JOINING
           : values[ATTRIBUTE_IDLE]                                          ? REMOTE_IDLE
           : ran < MINOR_THREAD * (double)sides->runs.items[key.run].busiest ? REMOTE_MINOR
                                                                             : REMOTE_NOT;
}

static void copy_runs(struct sides *sides, enum side side, const struct selection *selection,
                      const bool *chosen, const struct seen_run *seen, struct notes *notes) {
    const struct profile *profile = selection->profile;
    uint64_t unit =
        selection->has_counts || selection->is_exact ? 1 : guess_sample_weight(selection, chosen);
    if (unit > 1 && selection->unit)
        note(notes,
             "it does not say how many samples it has, so a weight of %" PRIu64 " counts as one",
             unit);
    else if (unit > 1)
        note(notes,
             "its weights look like periods, so %" PRIu64
             " counts as one sample; captures and archives have true counts",
             unit);
    bool is_of_wall = sides->kind == EVENT_WALL;
    run_id *places = allocate(profile->runs.count, sizeof *places);
    for (run_id id = 0; id < profile->runs.count; id++) {
        struct weight total = seen[id].total;
        total.samples = is_of_wall ? samples_in_wall(total.period)
                                   : total.samples / unit + (total.samples % unit > 0);
        struct gathered_run *run =
            add_run(sides, side, profile, profile->runs.items[id], selection->chosen);
        places[id] = (run_id)(run - sides->runs.items);
        weight_add(&run->total, total);
        run->counts_in_a_sample = unit;
        run->covers_kernel |= seen[id].covers_kernel;
        run->is_bare = is_bare(profile);
        for (event_id event = 0; !id && event < profile->events.count; event++)
            run->lost += selection->chosen[event] ? profile->events.items[event].lost : 0;
    }
    if (is_of_wall)
        note_work_of_threads(sides, selection, places);
    size_t first = sides->profile.entries.count;
    profile_import(&sides->profile, profile,
                   &(struct rewrite){
                       .stable = true,
                       .keep_ids = is_of_wall,
                       .drop_accesses = true,
                       .extract = &(struct extract){chosen, side, places, &sides->sources[side]}});
    for (size_t i = first; i < sides->profile.entries.count && is_of_wall; i++) {
        struct weight *weight = &sides->profile.entries.items[i].weight;
        weight->samples = samples_in_wall(weight->period);
    }
    sides->has_bare |= is_bare(profile);
    sides->has_sampled |= !selection->is_exact;
    sides->lacks_inlines |= profile->detail == DETAIL_SYMBOLS;
    free(places);
}

static bool add_runs(struct sides *sides, enum side side, const struct profile *profile,
                     const char *wanted, struct notes *notes, struct error *error) {
    struct selection selection;
    if (!profile->events.count) { /* nothing of it was recorded to its end */
        vector_each (run, &profile->runs)
            add_run(sides, side, profile, *run, NULL);
        if (!profile->runs.count)
            add_run(sides, side, profile, (struct run){.flags = RUN_PARTIAL, .count = 1}, NULL);
        return true;
    }
    if (!sides->by_shares && (is_bare(profile) ? sides->event != NULL : sides->has_bare))
        return fail(error, "folded stacks have no unit, so only --shares can compare them with "
                           "another kind of input");
    if (!select_compared(sides, &selection, profile, wanted, notes, error))
        return false;
    if (__builtin_add_overflow(sides->period, selection.total.period, &sides->period)) {
        selection_deinit(&selection);
        return fail(error, "the weights of the inputs add up to more than 2^64");
    }
    bool is_uniform = choose_counterparts(&selection) && sides->kind != EVENT_WALL,
         all_have_it = true;
    bool *chosen = choose_entries(sides, &selection);
    struct seen_run *seen = sum_runs(profile, chosen);
    for (run_id id = 0; id < profile->runs.count; id++)
        all_have_it &= is_uniform || seen[id].total.samples || !seen[id].has_samples;
    if (all_have_it)
        copy_runs(sides, side, &selection, chosen, seen, notes);
    else
        error_set(error, "not all of its runs recorded %s", selection.name);
    free(seen);
    free(chosen);
    selection_deinit(&selection);
    return all_have_it;
}

static bool add_runs_and_waits(struct sides *sides, enum side side, const struct profile *profile,
                               const char *wanted, struct notes *notes, struct error *error) {
    if (!add_runs(sides, side, profile, wanted, notes, error))
        return false;
    sides->lacks_waits |=
        sides->has_bare || !follows_cpu_time(sides->kind) || !profile->events.count;
    if (!sides->waits && !sides->lacks_waits) {
        sides_init(sides->waits = allocate(1, sizeof *sides->waits));
        sides->waits->is_of_waits = true;
        sides->waits->keeps_runs_apart = sides->keeps_runs_apart;
    }
    struct error ignored;
    sides->lacks_waits =
        sides->lacks_waits || !add_runs(sides->waits, side, profile, WALL_EVENT, notes, &ignored);
    return true;
}

bool sides_add(struct sides *sides, enum side side, const struct profile *profile,
               const char *wanted, struct notes *notes, struct error *error) {
    if (profile->events.count && !profile->runs.count) /* a filter left none */
        return true;
    struct shown_profile shown;
    shown_profile_init(&shown, profile, sides->keeps_runtime_frames ? HIDE_NOTHING : HIDE_EXACTLY);
    bool is_added = add_runs_and_waits(sides, side, &shown.profile, wanted, notes, error);
    shown_profile_deinit(&shown);
    return is_added;
}

bool sides_have_event(const struct sides *sides, const char *wanted, struct error *error) {
    return !wanted || sides->has_wanted || !sides->has_bare ||
           fail(error, "there is no event '%s'. The events are: %s", wanted,
                sides->bare_event ? sides->bare_event : UNNAMED_EVENT);
}
