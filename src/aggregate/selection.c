#include "aggregate/selection.h"

#include "base/text.h"

static bool are_halves(const char *a, const char *b) {
    return after_hybrid_pmu(a) && after_hybrid_pmu(b) &&
           !strcmp(after_hybrid_pmu(a), after_hybrid_pmu(b));
}

/* Inputs of unlike kinds define one event differently, so a merge keeps it apart. */
static bool are_namesakes(const struct profile *profile, event_id a, event_id b) {
    return profile->events.items[a].name == profile->events.items[b].name &&
           unit_of(&profile->events.items[a]) == unit_of(&profile->events.items[b]);
}

static struct selection select_with_halves(const struct profile *profile,
                                           const struct weight *totals, event_id first,
                                           bool is_whole) {
    const char *name = profile_text(profile, profile->events.items[first].name);
    struct selection selection = {.profile = profile,
                                  .chosen = allocate(profile->events.count, sizeof(bool)),
                                  .has_counts = true,
                                  .is_exact = true,
                                  .unit = unit_of(&profile->events.items[first]),
                                  .kind = profile->events.items[first].kind};
    bool has_halves = false, is_hybrid = is_whole && after_hybrid_pmu(name);
    for (event_id id = 0; id < profile->events.count; id++) {
        const struct event *event = &profile->events.items[id];
        bool is_namesake = are_namesakes(profile, first, id);
        if (event->repeat != profile->events.items[first].repeat ||
            !(is_namesake || (is_hybrid && are_halves(name, profile_text(profile, event->name)))))
            continue;
        has_halves |= !is_namesake;
        selection.chosen[id] = true;
        weight_add(&selection.total, totals[id]);
        selection.is_exact &= (event->flags & EVENT_IS_EXACT) != 0;
        selection.has_counts &= !(event->flags & EVENT_NO_COUNTS);
    }
    char *shown = has_halves ? format_text("cpu/%s", after_hybrid_pmu(name)) : copy_text(name);
    selection.name = printable_copy(shown);
    free(shown);
    return selection;
}

struct selection *select_all_events(const struct profile *profile, size_t *count) {
    struct selection *all = allocate(profile->events.count, sizeof *all);
    struct weight *totals = profile_event_totals(profile);
    event_id *order = profile_events_in_order(profile);
    bool *is_taken = allocate(profile->events.count, sizeof *is_taken);
    *count = 0;
    for (size_t i = 0; i < profile->events.count; i++) {
        if (!totals[order[i]].samples || is_taken[order[i]])
            continue;
        all[*count] = select_with_halves(profile, totals, order[i], true);
        for (event_id id = 0; id < profile->events.count; id++)
            is_taken[id] |= all[*count].chosen[id];
        ++*count;
    }
    free(is_taken);
    free(order);
    free(totals);
    return all;
}

static char *printable_base_name(const char *name) {
    char *base = event_base_name(name), *printable = printable_copy(base);
    free(base);
    return printable;
}

static event_id find_spelled(const struct profile *profile, const event_id *order,
                             const char *wanted, char *(*spell)(const char *name)) {
    for (size_t i = 0; i < profile->events.count; i++) {
        char *spelled = spell(profile_text(profile, profile->events.items[order[i]].name));
        bool is_same = !strcmp(spelled, wanted);
        free(spelled);
        if (is_same)
            return order[i];
    }
    return NOT_FOUND;
}

/* By its name as stored or as shown, or else without its modifiers. */
static event_id find_event(const struct profile *profile, const event_id *order, const char *wanted,
                           bool *is_exact) {
    event_id found = find_spelled(profile, order, wanted, copy_text);
    if (found == NOT_FOUND)
        found = find_spelled(profile, order, wanted, printable_copy);
    *is_exact = found != NOT_FOUND;
    return *is_exact ? found : find_spelled(profile, order, wanted, printable_base_name);
}

static bool select_named(struct selection *selection, const struct profile *profile,
                         const char *wanted, struct error *error) {
    event_id *order = profile_events_in_order(profile);
    struct weight *totals = profile_event_totals(profile);
    bool is_exact;
    event_id found = find_event(profile, order, wanted, &is_exact);
    if (found == NOT_FOUND) {
        error_set(error, "there is no event '%s'. The events are:", wanted);
        for (size_t i = 0; i < profile->events.count; i++)
            error_set(error, "%s %s", error->message,
                      profile_text(profile, profile->events.items[order[i]].name));
    } else {
        /* One half can be asked for by its full name. */
        *selection = select_with_halves(profile, totals, found, !is_exact);
    }
    free(totals);
    free(order);
    return found != NOT_FOUND;
}

/* The first that had samples before any filter. Waits never take the place of CPU time. */
static event_id default_event(const struct profile *profile, const event_id *order,
                              const struct weight *totals) {
    for (size_t i = 0; i < profile->events.count; i++)
        if ((totals[order[i]].samples || profile->events.items[order[i]].excluded.samples) &&
            (profile->events.items[order[i]].kind != EVENT_WALL || !i))
            return order[i];
    return *order;
}

static void note_other_event(const struct selection *shown, const event_id *order,
                             const struct weight *totals, struct notes *notes) {
    for (size_t i = 0; i < shown->profile->events.count; i++) {
        if (!totals[order[i]].samples || shown->chosen[order[i]])
            continue;
        struct selection other = select_with_halves(shown->profile, totals, order[i], true);
        note(notes, "showing event %s; --event picks another, such as %s", shown->name, other.name);
        selection_deinit(&other);
        return;
    }
}

bool select_event(struct selection *selection, const struct profile *profile, const char *wanted,
                  struct notes *notes, struct error *error) {
    if (wanted)
        return select_named(selection, profile, wanted, error);
    if (!profile->events.count) {
        *selection =
            (struct selection){profile, allocate(0, sizeof(bool)), copy_text("none"), {0}, true};
        return true;
    }
    struct weight *totals = profile_event_totals(profile);
    event_id *order = profile_events_in_order(profile),
             found = default_event(profile, order, totals);
    if (found != *order)
        note(notes, "there are no samples of the first event, %s",
             profile_text(profile, profile->events.items[*order].name));
    *selection = select_with_halves(profile, totals, found, true);
    note_other_event(selection, order, totals, notes);
    free(order);
    free(totals);
    return true;
}

void selection_deinit(struct selection *selection) {
    free(selection->chosen);
    free(selection->name);
}

static uint32_t command_of(void *context, const struct entry *entry) {
    const struct selection *selection = context;
    return selection->chosen[entry->event]
               ? selection->profile->contexts.items[entry->context].values[ATTRIBUTE_COMM]
               : NOT_FOUND;
}

struct classifier by_command(struct selection *selection) {
    return (struct classifier){command_of, selection, true};
}

uint32_t *selection_of_events(const struct profile *profile, const struct selection *selections,
                              size_t count) {
    size_t events = profile->events.count;
    uint32_t *places = memset(allocate(events, sizeof *places), 0xff, events * sizeof *places);
    for (uint32_t place = 0; place < count; place++) {
        const bool *chosen = selections[place].chosen;
        for (const bool *next = chosen;
             (next = memchr(next, true, (size_t)(chosen + events - next))); next++)
            places[next - chosen] = place;
    }
    return places;
}

void selections_destroy(struct selection *selections, size_t count) {
    for (size_t i = 0; i < count; i++)
        selection_deinit(&selections[i]);
    free(selections);
}

uint64_t whole_period(const struct selection *selection, bool relative) {
    uint64_t whole = selection->total.period;
    for (event_id id = 0; id < selection->profile->events.count && !relative; id++)
        whole += selection->chosen[id] ? selection->profile->events.items[id].excluded.period : 0;
    return whole;
}
