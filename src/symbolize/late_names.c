/* The look-ups that wait until all addresses are known, so that each core can take a binary. */
#include "base/parallel.h"
#include "base/sort.h"
#include "symbolize/modules.h"

struct answer {
    uint64_t offset, since;
    uint32_t site, frame_count;
};

/* The frames of one module's sites, by rising offset and time. */
struct answers {
    struct module *module;
    VECTOR(struct answer) all;
    source_frames frames;
};

struct survey {
    const struct modules *modules;
    enum detail detail;
    VECTOR(struct answers) by_module;
};

static void answer_module(struct answers *answers, const struct survey *survey) {
    VECTOR(struct answer) questions = {0};
    vector_each (site, &answers->module->sites)
        vector_push(
            &questions,
            (struct answer){.offset = survey->modules->sites.items[*site].offset, .site = *site});
    vector_sort_by_key(&questions);
    source_frames frames = {0};
    vector_each (question, &questions) {
        for (struct answer answer = *question; answer.since != UINT64_MAX;) {
            uint64_t until = module_frames(answers->module, &survey->modules->sources,
                                           answer.offset, answer.since, survey->detail, &frames);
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
    const struct survey *survey = context;
    vector_each (answers, &survey->by_module)
        if (index == (is_kernel_code(answers->module->kind)
                          ? survey->by_module.count
                          : (size_t)(answers - survey->by_module.items)))
            answer_module(answers, survey);
}

static int compare_busiest_first(const void *a, const void *b, void *context) {
    (void)context;
    const struct module *x = ((const struct answers *)a)->module,
                        *y = ((const struct answers *)b)->module;
    int order = COMPARE(y->sites.count, x->sites.count);
    return order ? order : COMPARE(x->sites.items[0], y->sites.items[0]);
}

static struct survey take_survey(const struct modules *modules, enum detail detail, bool with_jit) {
    struct survey survey = {.modules = modules, .detail = detail};
    vector_each (key, &modules->all)
        if (key->module->sites.count && *key->module->map.path &&
            (with_jit || key->module->kind != OBJECT_JIT))
            vector_push(&survey.by_module, (struct answers){.module = key->module});
    vector_sort(&survey.by_module, compare_busiest_first, NULL);
    parallel_for(modules->options->threads, survey.by_module.count + 1, answer_job, &survey);
    return survey;
}

static void survey_deinit(struct survey *survey) {
    vector_each (answers, &survey->by_module) {
        vector_deinit(&answers->all);
        vector_deinit(&answers->frames);
    }
    vector_deinit(&survey->by_module);
}

static void name_locations(struct modules *modules) {
    struct locations *locations = modules->locations;
    struct survey survey = take_survey(modules, modules->options->detail, false);
    vector_each (answers, &survey.by_module) {
        const struct source_frame *frames = answers->frames.items;
        vector_each (answer, &answers->all) {
            if (answer->frame_count)
                locations->all.items[modules->sites.items[answer->site].location].frame =
                    intern_frames(locations, frames, answer->frame_count);
            frames += answer->frame_count;
        }
    }
    survey_deinit(&survey);
    locations_reindex(locations);
}

void modules_finish(struct modules *modules) {
    if (modules->options->naming == NAME_LAST)
        name_locations(modules);
    vector_each (key, &modules->all)
        if (key->module->object != NOT_FOUND)
            modules->locations->objects.items[key->module->object].problems |=
                module_problems(key->module);
}

static void forget_changed_binaries(struct modules *modules) {
    vector_each (key, &modules->all) {
        struct module *module = key->module;
        if (module->binary && binary_has_changed(module->binary))
            module_reopen(module, &modules->sources);
    }
}

byte_list modules_embed(struct modules *modules, const cut_counts *cuts) {
    forget_changed_binaries(modules);
    struct survey survey = take_survey(modules, DETAIL_LINES, true);
    struct embedded_builder builder = {0};
    vector_each (answers, &survey.by_module) {
        const struct module *module = answers->module;
        struct build_id_text id = module_build_id(module);
        if (modules->options->live && module->problems & PROBLEM_MISMATCH)
            note(&answers->module->notes,
                 "%s was replaced before it could be read, so the capture lacks its names",
                 module->map.path);
        embedded_add_object(&builder,
                            &(struct embedded_object){.path = module->map.path,
                                                      .identity = module->identity,
                                                      .build_id = id.hex,
                                                      .problems = module_problems(module)});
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
    survey_deinit(&survey);
    return embedded_build(&builder, cuts);
}
