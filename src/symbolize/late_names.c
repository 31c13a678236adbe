/* The look-ups that wait until all addresses are known, so that each core can take a binary. */
#include "base/parallel.h"
#include "base/sort.h"
#include "symbolize/registry.h"

struct answer {
    uint64_t offset, since;
    location_id location;
    uint32_t frame_count;
};

/* The frames of one object's sites, by rising offset and time. */
struct answers {
    struct mapped_object *mapped;
    VECTOR(struct answer) all;
    source_frames frames;
};

struct lookups {
    const struct registry *registry;
    enum detail detail;
    VECTOR(struct answers) by_object;
};

static void answer_object(struct answers *answers, const struct lookups *lookups) {
    VECTOR(struct answer) questions = {0};
    task_wait(&answers->mapped->loading);
    vector_each (site, &answers->mapped->sites)
        vector_push(&questions,
                    (struct answer){.offset = lookups->registry->sites.items[*site].offset,
                                    .location = lookups->registry->sites.items[*site].location});
    vector_sort_by_key(&questions);
    source_frames frames = {0};
    vector_each (question, &questions) {
        for (struct answer answer = *question; answer.since != UINT64_MAX;) {
            uint64_t until =
                mapped_object_frames(answers->mapped, &lookups->registry->sources, answer.offset,
                                     answer.since, lookups->detail, &frames);
            answer.frame_count = (uint32_t)frames.count;
            vector_push(&answers->all, answer);
            vector_append(&answers->frames, frames.items, frames.count);
            answer.since = until;
        }
    }
    vector_deinit(&frames);
    vector_deinit(&questions);
}

/* The kernel and its modules share one source, so they make one job: the one after the last. */
static void answer_job(void *context, size_t index, unsigned worker) {
    (void)worker;
    const struct lookups *lookups = context;
    bool is_kernel = index == lookups->by_object.count;
    for (size_t i = is_kernel ? 0 : index; i < (is_kernel ? index : index + 1); i++)
        if (is_kernel_code(lookups->by_object.items[i].mapped->kind) == is_kernel)
            answer_object(&lookups->by_object.items[i], lookups);
}

static int compare_busiest_first(const void *a, const void *b, void *context) {
    (void)context;
    const struct mapped_object *x = ((const struct answers *)a)->mapped,
                               *y = ((const struct answers *)b)->mapped;
    int order = COMPARE(y->sites.count, x->sites.count);
    return order ? order : COMPARE(x->sites.items[0], y->sites.items[0]);
}

static struct lookups look_up_all(const struct registry *registry, enum detail detail,
                                  bool with_jit) {
    struct lookups lookups = {.registry = registry, .detail = detail};
    vector_each (key, &registry->all)
        if (key->mapped->sites.count && *key->mapped->map.path &&
            (with_jit || !names_change(key->mapped)))
            vector_push(&lookups.by_object, (struct answers){.mapped = key->mapped});
    vector_sort(&lookups.by_object, compare_busiest_first, NULL);
    parallel_for(registry->options->threads, lookups.by_object.count + 1, answer_job, &lookups);
    return lookups;
}

static void lookups_deinit(struct lookups *lookups) {
    vector_each (answers, &lookups->by_object) {
        vector_deinit(&answers->all);
        vector_deinit(&answers->frames);
    }
    vector_deinit(&lookups->by_object);
}

static bool are_the_same(const struct source_frame *a, const struct source_frame *b, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (a[i].name != b[i].name || a[i].start != b[i].start || a[i].file != b[i].file ||
            a[i].line != b[i].line)
            return false;
    return true;
}

static void name_locations(struct registry *registry) {
    struct locations *locations = registry->locations;
    struct lookups lookups = look_up_all(registry, registry->options->detail, false);
    vector_each (answers, &lookups.by_object) {
        const struct source_frame *frames = answers->frames.items;
        frame_id frame = 0;
        vector_each (answer, &answers->all) {
            if (!frame || answer->frame_count != answer[-1].frame_count ||
                !are_the_same(frames, frames - answer->frame_count, answer->frame_count))
                frame = intern_frames(locations, frames, answer->frame_count);
            if (frame)
                locations->all.items[answer->location].frame = frame;
            frames += answer->frame_count;
        }
    }
    lookups_deinit(&lookups);
    locations->has_changed = true;
}

void registry_finish(struct registry *registry) {
    if (registry->options->naming == NAME_LAST)
        name_locations(registry);
    vector_each (key, &registry->all)
        if (key->mapped->object != NOT_FOUND)
            registry->locations->objects.items[key->mapped->object].problems |=
                mapped_object_problems(key->mapped);
}

static void forget_changed_binaries(struct registry *registry) {
    vector_each (key, &registry->all) {
        struct mapped_object *mapped = key->mapped;
        if (mapped->binary && binary_has_changed(mapped->binary))
            mapped_object_reopen(mapped, &registry->sources);
    }
}

byte_list registry_embed(struct registry *registry, const cut_counts *cuts) {
    forget_changed_binaries(registry);
    struct lookups lookups = look_up_all(registry, DETAIL_LINES, true);
    struct embedded_builder builder = {0};
    vector_each (answers, &lookups.by_object) {
        const struct mapped_object *mapped = answers->mapped;
        struct build_id_text id = mapped_object_build_id(mapped);
        if (registry->options->live && mapped_object_problems(mapped) & PROBLEM_MISMATCH)
            note(&answers->mapped->notes,
                 "%s was replaced before it could be read, so the capture lacks its names",
                 mapped->map.path);
        embedded_add_object(&builder,
                            &(struct embedded_object){.path = mapped->map.path,
                                                      .identity = mapped->identity,
                                                      .build_id = id.hex,
                                                      .problems = mapped_object_problems(mapped)});
        source_frames frames = answers->frames;
        frames.count = 0;
        vector_each (answer, &answers->all) {
            if (frames.count)
                frames.items += frames.count;
            frames.count = answer->frame_count;
            if (frames.count || answer->since)
                embedded_add_site(&builder, answer->offset, answer->since, &frames);
        }
    }
    lookups_deinit(&lookups);
    return embedded_build(&builder, cuts);
}
