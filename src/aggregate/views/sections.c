#include "aggregate/views/rows.h"

static bool share_section(const struct event *a, const struct event *b, enum choice group) {
    return a == b || group == CHOICE_YES ||
           (group == CHOICE_DEFAULT && a->group && a->group == b->group);
}

void sections_init(struct sections *sections, const struct profile *profile, enum choice group,
                   const bool *chosen) {
    size_t count = profile->events.count, placed = 0;
    const struct event *events = profile->events.items;
    *sections = (struct sections){.events = allocate(count, sizeof(event_id))};
    event_id *order = profile_events_in_order(profile);
    struct weight *totals = profile_event_totals(profile);
    bool *is_placed = allocate(count, sizeof *is_placed);
    for (size_t first = 0; first < count; first++) {
        struct section section = {.events = sections->events + placed};
        uint64_t samples = 0;
        bool is_alone =
            group == CHOICE_NO || (group == CHOICE_DEFAULT && !events[order[first]].group);
        for (size_t i = first; i < count && (i == first || (section.count && !is_alone)); i++) {
            event_id id = order[i];
            if (is_placed[id] || (chosen ? !chosen[id] : events[id].flags & EVENT_IS_DERIVED) ||
                !share_section(&events[order[first]], &events[id], group))
                continue;
            is_placed[id] = true;
            sections->events[placed++] = id;
            section.count++;
            samples += totals[id].samples + events[id].excluded.samples;
        }
        if (samples)
            vector_push(&sections->all, section);
    }
    free(is_placed);
    free(totals);
    free(order);
}

void sections_deinit(struct sections *sections) {
    free(sections->events);
    vector_deinit(&sections->all);
}
