#include "formats/timeline.h"

#include "base/sort.h"

enum { THREAD_KEY = offsetof(struct timeline_thread, stacks), MILLISECOND = 1000 * 1000 };

struct builder {
    struct timeline *timeline;
    const struct profile *profile;
    event_id wall; /* whose waits are listed, or NOT_FOUND */
    uint32_t *thread_of_context;
    struct call_tree tree; /* its roots are the threads */
};

static struct timeline_thread thread_key(struct naming *naming, const struct context *context) {
    const uint32_t *values = context->values;
    string_id name = values[ATTRIBUTE_THREAD] ? values[ATTRIBUTE_THREAD] : values[ATTRIBUTE_COMM];
    return (struct timeline_thread){
        context_number(context, ATTRIBUTE_PID), context_number(context, ATTRIBUTE_TID),
        naming_show(naming, profile_text(naming->profile, name)),
        naming_show(naming, profile_text(naming->profile, values[ATTRIBUTE_PROCESS]))};
}

static bool is_listed_wait(const struct builder *builder, const struct entry *entry) {
    return entry->event == builder->wall && wait_of_entry(builder->profile, entry) != NO_WAIT;
}

static uint32_t thread_of(void *context, const struct entry *entry) {
    struct builder *builder = context;
    struct timeline *timeline = builder->timeline;
    if (!timeline->selection.chosen[entry->event] && !is_listed_wait(builder, entry))
        return NOT_FOUND;
    uint32_t *known = &builder->thread_of_context[entry->context];
    if (!*known) {
        struct timeline_thread key =
            thread_key(&timeline->naming, &builder->profile->contexts.items[entry->context]);
        *known = 1 + table_intern(&timeline->threads, &key, THREAD_KEY);
    }
    return *known - 1;
}

/* Entries that differ only in what a timeline does not show become one. */
static void add_moment(moment_list *moments, struct moment moment) {
    struct moment *last = moments->count ? &vector_last(moments) : NULL;
    if (last && last->start == moment.start && last->stack == moment.stack)
        weight_add(&last->weight, moment.weight);
    else
        vector_push(moments, moment);
}

static void put_in_order(moment_list *moments) {
    vector_sort_by_key(moments);
    size_t count = moments->count;
    moments->count = 0;
    for (size_t i = 0; i < count; i++)
        add_moment(moments, moments->items[i]);
}

static void add_endings(const struct builder *builder, struct timeline_thread *thread,
                        uint32_t node) {
    const struct timeline *timeline = builder->timeline;
    const struct call_tree *tree = &builder->tree;
    bool ends_at_time = timeline->periods == PERIODS_OF_CPU && timeline->quantum == EXACT_TIMES;
    for (uint32_t i = tree->nodes[node].first_ending; i < tree->nodes[node + 1].first_ending; i++) {
        const struct entry *entry = &builder->profile->entries.items[tree->endings.items[i].entry];
        struct moment moment = {entry->time, entry->weight, (uint32_t)thread->stacks.count - 1};
        if (is_listed_wait(builder, entry))
            vector_push(&thread->waits, moment);
        if (!timeline->selection.chosen[entry->event])
            continue;
        moment.is_wait = timeline->periods == PERIODS_OF_WALL &&
                         wait_of_entry(builder->profile, entry) != NO_WAIT;
        if (ends_at_time)
            moment.start -= entry->weight.period < entry->time ? entry->weight.period : entry->time;
        vector_push(&thread->samples, moment);
    }
}

struct pending_node {
    struct timeline_stack stack;
    uint32_t node;
};

static int compare_backward(const void *left, const void *right, void *naming) {
    const struct pending_node *a = left, *b = right;
    return compare_names(naming, b->stack.name, a->stack.name);
}

static void fill_thread(const struct builder *builder, uint32_t root) {
    const struct call_tree *tree = &builder->tree;
    struct timeline_thread *thread = &builder->timeline->threads.items[tree->nodes[root].name];
    VECTOR(struct pending_node) pending = {0}; /* the next one is last */
    for (uint32_t node = root, stack = NOT_FOUND;;) {
        size_t first = pending.count;
        EACH_CHILD (child, tree, node)
            vector_push(&pending, (struct pending_node){{stack, tree->nodes[child].name}, child});
        if (pending.count - first > 1)
            qsort_r(pending.items + first, pending.count - first, sizeof *pending.items,
                    compare_backward, &builder->timeline->naming);
        if (!pending.count)
            break;
        struct pending_node next = pending.items[--pending.count];
        node = next.node;
        stack = (uint32_t)thread->stacks.count;
        vector_push(&thread->stacks, next.stack);
        add_endings(builder, thread, node);
    }
    vector_deinit(&pending);
    put_in_order(&thread->samples);
    put_in_order(&thread->waits);
}

static int compare_threads(const void *left, const void *right, void *strings) {
    const struct timeline_thread *a = left, *b = right;
    int order = a->pid != b->pid ? COMPARE(a->pid, b->pid) : COMPARE(a->tid, b->tid);
    order = order ? order : compare_strings(strings, a->name, b->name);
    return order ? order : compare_strings(strings, a->process, b->process);
}

static enum period_kind kind_of_periods(const struct selection *selection) {
    return selection->unit != UNIT_NANOSECONDS ? PERIODS_NOT_TIMES
           : selection->kind == EVENT_CPU_TIME ? PERIODS_OF_CPU
           : selection->kind == EVENT_WALL     ? PERIODS_OF_WALL
                                               : PERIODS_IMPORTED;
}

static char *title_of(const struct timeline *timeline, bool weighs_by_samples) {
    const char *unit = weighs_by_samples ? "samples" : unit_words[timeline->unit];
    return format_text("%s%s%s%s%s", timeline->selection.name, *unit ? " (" : "", unit,
                       *unit ? ")" : "", timeline->quantum ? "" : ", without times");
}

/* A capture that was recorded without times gives each sample the time 0. */
static bool has_times(const struct profile *profile) {
    vector_each (entry, &profile->entries)
        if (entry->time)
            return true;
    return profile->time_quantum > EXACT_TIMES;
}

bool timeline_init(struct timeline *timeline, const struct profile *profile,
                   const struct format_job *job, enum grouping grouping, bool wants_waits) {
    *timeline = (struct timeline){.quantum = has_times(profile) ? profile->time_quantum : 0};
    if (!select_for_format(&timeline->selection, profile, job))
        return false;
    timeline->periods = kind_of_periods(&timeline->selection);
    timeline->unit = job->options->weigh_by_samples ? UNIT_COUNT : timeline->selection.unit;
    timeline->title = title_of(timeline, job->options->weigh_by_samples);
    if (!timeline->quantum && profile->entries.count)
        note(job->notes, "the input has no times, so stacks are in the order of their names");
    struct naming_options options = job->options->naming;
    options.grouping = grouping;
    naming_init(&timeline->naming, profile, &options);
    struct builder builder = {timeline, profile,
                              wants_waits && timeline->quantum == EXACT_TIMES ? find_wall(profile)
                                                                              : NOT_FOUND,
                              allocate(profile->contexts.count, sizeof *builder.thread_of_context)};
    call_tree_init(&builder.tree, &timeline->naming,
                   (struct classifier){thread_of, &builder, true});
    EACH_CHILD (root, &builder.tree, 0)
        fill_thread(&builder, root);
    vector_sort(&timeline->threads, compare_threads, &timeline->naming.strings);
    call_tree_deinit(&builder.tree);
    free(builder.thread_of_context);
    return true;
}

void timeline_deinit(struct timeline *timeline) {
    vector_each (thread, &timeline->threads) {
        vector_deinit(&thread->stacks);
        vector_deinit(&thread->samples);
        vector_deinit(&thread->waits);
    }
    table_deinit(&timeline->threads);
    naming_deinit(&timeline->naming);
    selection_deinit(&timeline->selection);
    free(timeline->title);
}

uint64_t timeline_interval(const struct timeline *timeline) {
    VECTOR(uint64_t) steps = {0};
    vector_each (thread, &timeline->threads) {
        const struct moment *samples = thread->samples.items;
        for (size_t i = 1; i < thread->samples.count; i++)
            if (samples[i].start != samples[i - 1].start)
                vector_push(&steps, samples[i].start - samples[i - 1].start);
    }
    vector_sort_by_key(&steps);
    uint64_t median = steps.count ? steps.items[(steps.count - 1) / 2] : MILLISECOND;
    vector_deinit(&steps);
    return median;
}
