#include "model/runs.h"

/* Ids are stored, so this must not follow the tables' hash, which may change. */
static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15 + 1;
    return hash ^ hash >> 29;
}

static uint64_t mix_text(uint64_t hash, const char *text) {
    for (; *text; text++)
        hash = mix(hash, (uint8_t)*text);
    return hash;
}

/* A sum over samples of what no option changes, so every reading of a capture gives one hash. */
static uint64_t hash_samples(const struct profile *profile) {
    const struct locations *locations = &profile->locations;
    uint64_t *places = allocate(locations->all.count, sizeof *places), sum = 0,
             *stacks = allocate(profile->stacks.nodes.count, sizeof *stacks);
    vector_each (location, &locations->all) {
        string_id name = location->offset ? 0 : outermost_frame(locations, location->frame)->name;
        places[location - locations->all.items] =
            mix_text(location->offset, profile_text(profile, name));
    }
    for (stack_id stack = 1; stack < profile->stacks.nodes.count; stack++) {
        const struct prefix_node *node = &profile->stacks.nodes.items[stack];
        stacks[stack] = mix(stacks[node->parent], places[node->item]);
    }
    vector_each (entry, &profile->entries) {
        uint64_t hash =
            mix(stacks[entry->stack],
                (uint32_t)context_number(&profile->contexts.items[entry->context], ATTRIBUTE_TID));
        sum += hash * entry->weight.samples + mix(hash, 1) * entry->weight.period;
    }
    free(places);
    free(stacks);
    return sum;
}

void identify_run(struct profile *profile) {
    struct run run = profile->runs.items[0];
    run.id = mix(mix(hash_samples(profile), run.usage.elapsed), run.usage.user);
    vector_each (event, &profile->events)
        run.id += mix_text(event->position, profile_text(profile, event->name));
    table_deinit(&profile->runs);
    profile_add_run(profile, run);
}

bool may_hold_several_runs(const struct profile *profile) {
    struct process {
        string_id name;
        int32_t pid;
    };
    TABLE(struct process) processes = {0};
    bool repeats = false;
    vector_each (context, &profile->contexts) {
        struct process process = {context->values[ATTRIBUTE_PROCESS],
                                  context_number(context, ATTRIBUTE_PID)};
        repeats |= table_get(&processes, &process, sizeof process.name)->pid != process.pid;
    }
    table_deinit(&processes);
    return repeats;
}

uint64_t count_runs(const struct profile *profile) {
    uint64_t count = 0;
    vector_each (run, &profile->runs)
        count += run->count;
    return count;
}

/* Two pairs in a row are in opposite orders, so they share a pool. */
struct run pooled(struct run run) {
    if (run.flags & RUN_POOLED)
        return run;
    run.pair = run.pair ? 1 + (run.pair - 1) / 2 % RUN_POOLS : 0;
    run.id = run.pair ? run.pair - 1 : run.id % RUN_POOLS;
    run.flags |= RUN_POOLED;
    return run;
}

static int compare_texts(const void *a, const void *b, void *context) {
    (void)context;
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

string_id intern_labels(struct interner *strings, text_list *labels) {
    VECTOR(char) lines = {0};
    vector_sort(labels, compare_texts, NULL);
    vector_each (label, labels) {
        vector_append(&lines, *label, strlen(*label));
        vector_push(&lines, '\n');
    }
    string_id id = lines.count ? intern_bytes(strings, lines.items, lines.count) : 0;
    vector_deinit(&lines);
    return id;
}

struct string label_of(const struct profile *profile, const struct context *context,
                       const char *name) {
    struct string value =
        find_label(profile_text(profile, context->values[ATTRIBUTE_LABELS]), name);
    run_id run = context->values[ATTRIBUTE_RUN];
    return value.text || run >= profile->runs.count
               ? value
               : find_label(profile_text(profile, profile->runs.items[run].labels), name);
}
