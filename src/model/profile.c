#include "model/profile.h"

void profile_init(struct profile *profile, enum detail detail, uint64_t time_quantum) {
    *profile = (struct profile){.detail = detail, .time_quantum = time_quantum};
    locations_init(&profile->locations);
    prefix_tree_init(&profile->stacks);
}

void profile_deinit(struct profile *profile) {
    locations_deinit(&profile->locations);
    prefix_tree_deinit(&profile->stacks);
    table_deinit(&profile->events);
    table_deinit(&profile->runs);
    table_deinit(&profile->contexts);
    table_deinit(&profile->entries);
    vector_deinit(&profile->first_entry);
    vector_deinit(&profile->period_of_event);
    vector_deinit(&profile->left_out);
    table_deinit(&profile->accesses);
    table_deinit(&profile->facts);
    table_deinit(&profile->sources);
}

static string_id least_string(const struct profile *profile, string_id a, string_id b) {
    return !a || (b && compare_strings(&profile->locations.strings, b, a) < 0) ? b : a;
}

event_id profile_add_event(struct profile *profile, struct event event) {
    size_t known = profile->events.count;
    event_id id = table_intern(&profile->events, &event, offsetof(struct event, group));
    if (id == known)
        return id;
    struct event *merged = &profile->events.items[id];
    merged->group = least_string(profile, merged->group, event.group);
    merged->lender = least_string(profile, merged->lender, event.lender);
    if (event.position < merged->position)
        merged->position = event.position;
    merged->kind = event.kind > merged->kind ? event.kind : merged->kind;
    merged->flags |= event.flags;
    merged->throttled += event.throttled;
    merged->lost += event.lost;
    for (size_t cause = 0; cause < CUT_CAUSES; cause++)
        merged->cut[cause] += event.cut[cause];
    weight_add(&merged->excluded, event.excluded);
    profile->has_wrapped |= merged->excluded.period < event.excluded.period;
    return id;
}

void run_add(struct run *sum, const struct run *added) {
    sum->count += added->count;
    sum->usage.elapsed += added->usage.elapsed;
    sum->usage.user += added->usage.user;
    sum->usage.system += added->usage.system;
    sum->usage.cpu_wait += added->usage.cpu_wait;
    sum->usage.unrecorded += added->usage.unrecorded;
    sum->usage.asleep += added->usage.asleep;
    if (added->usage.peak_memory > sum->usage.peak_memory)
        sum->usage.peak_memory = added->usage.peak_memory;
}

run_id profile_add_run(struct profile *profile, struct run run) {
    size_t known = profile->runs.count;
    run_id id = table_intern(&profile->runs, &run, offsetof(struct run, count));
    if (id < known)
        run_add(&profile->runs.items[id], &run);
    return id;
}

context_id profile_add_context(struct profile *profile, struct context context) {
    return table_intern(&profile->contexts, &context, sizeof context);
}

void profile_append_context(struct profile *profile, struct context context) {
    vector_push(&profile->contexts, context);
}

void profile_reindex_entries(struct profile *profile) {
    __typeof__(profile->entries) entries = profile->entries;
    profile->entries.untyped = (struct table){0};
    profile->first_entry.count = profile->period_of_event.count = 0;
    vector_each (entry, &entries)
        profile_add_entry(profile, *entry);
    table_deinit(&entries);
}

void profile_settle_contexts(struct profile *profile) {
    __typeof__(profile->contexts) appended = profile->contexts;
    context_id *ids = allocate(appended.count, sizeof *ids);
    profile->contexts.untyped = (struct table){0};
    for (size_t i = 0; i < appended.count; i++)
        ids[i] = profile_add_context(profile, appended.items[i]);
    if (profile->contexts.count < appended.count) {
        vector_each (entry, &profile->entries)
            entry->context = ids[entry->context];
        profile_reindex_entries(profile);
    }
    table_deinit(&appended);
    free(ids);
}

uint32_t profile_add_access(struct profile *profile, struct access access) {
    return table_intern(&profile->accesses, &access, sizeof access) + 1;
}

void profile_add_entry(struct profile *profile, struct entry entry) {
    enum { KEY_SIZE = offsetof(struct entry, weight) };
    vector_extend(&profile->period_of_event, (size_t)entry.event + 1);
    if ((profile->period_of_event.items[entry.event] += entry.weight.period) < entry.weight.period)
        profile->has_wrapped = true;
    vector_extend(&profile->first_entry, (size_t)entry.stack + 1);
    uint32_t *first = &profile->first_entry.items[entry.stack];
    if (!*first) {
        vector_push(&profile->entries, entry);
        *first = (uint32_t)profile->entries.count;
        return;
    }
    struct entry *same = &profile->entries.items[*first - 1];
    struct weight weight = entry.weight;
    entry.weight = (struct weight){0};
    if (memcmp(same, &entry, KEY_SIZE) != 0)
        same = table_get(&profile->entries, &entry, KEY_SIZE);
    weight_add(&same->weight, weight);
}

void profile_add_fact(struct profile *profile, const char *name, const char *value) {
    struct interner *strings = &profile->locations.strings;
    struct fact fact = {intern(strings, name), intern(strings, value)};
    table_intern(&profile->facts, &fact, sizeof fact);
}

static int compare_events(const void *a, const void *b, void *context) {
    const struct profile *profile = context;
    const struct event *x = &profile->events.items[*(const event_id *)a];
    const struct event *y = &profile->events.items[*(const event_id *)b];
    int order = COMPARE(x->position, y->position);
    if (!order)
        order = compare_strings(&profile->locations.strings, x->name, y->name);
    if (!order)
        order = compare_strings(&profile->locations.strings, x->definition, y->definition);
    if (!order)
        order = COMPARE(x->unit, y->unit);
    return order ? order : COMPARE(x->repeat, y->repeat);
}

event_id *profile_events_in_order(const struct profile *profile) {
    event_id *order = allocate(profile->events.count, sizeof *order);
    for (event_id id = 0; id < profile->events.count; id++)
        order[id] = id;
    qsort_r(order, profile->events.count, sizeof *order, compare_events, (void *)profile);
    return order;
}

event_id find_wall(const struct profile *profile) {
    vector_each (event, &profile->events)
        if (event->kind == EVENT_WALL)
            return (event_id)(event - profile->events.items);
    return NOT_FOUND;
}

struct weight *profile_event_totals(const struct profile *profile) {
    struct weight *totals = allocate(profile->events.count, sizeof *totals);
    vector_each (entry, &profile->entries)
        weight_add(&totals[entry->event], entry->weight);
    return totals;
}

static int compare_facts(const void *a, const void *b, void *strings) {
    const struct fact *x = a, *y = b;
    int order = compare_strings(strings, x->name, y->name);
    return order ? order : compare_strings(strings, x->value, y->value);
}

struct fact *profile_facts_in_order(const struct profile *profile) {
    struct fact *facts = allocate(profile->facts.count, sizeof *facts);
    for (size_t i = 0; i < profile->facts.count; i++)
        facts[i] = profile->facts.items[i];
    qsort_r(facts, profile->facts.count, sizeof *facts, compare_facts,
            (void *)&profile->locations.strings);
    return facts;
}

bool profile_fits(const struct profile *profile, struct error *error) {
    bool has_wrapped = profile->has_wrapped;
    for (size_t id = 0; id < profile->period_of_event.count && id < profile->events.count; id++)
        has_wrapped |= profile->period_of_event.items[id] >
                       UINT64_MAX - profile->events.items[id].excluded.period;
    if (has_wrapped)
        return fail(error, "the weights add up to more than 2^64");
    return profile->events.count <= MAX_EVENTS ||
           fail(error, "there are more than %d events in all", MAX_EVENTS);
}

bool profile_has_stacks(const struct profile *profile) {
    vector_each (event, &profile->events)
        if (event->flags & EVENT_HAS_STACKS)
            return true;
    return false;
}

static int compare_sources(const void *left, const void *right, void *strings) {
    const struct source_text *a = left, *b = right;
    int order = compare_strings(strings, a->file, b->file);
    order = order ? order : COMPARE(a->line, b->line);
    return order ? order : compare_strings(strings, a->text, b->text);
}

struct source_text *profile_sources_in_order(const struct profile *profile) {
    VECTOR(struct source_text) sources = {0};
    vector_append(&sources, profile->sources.items, profile->sources.count);
    vector_sort(&sources, compare_sources, &profile->locations.strings);
    return sources.items;
}
