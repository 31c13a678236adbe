#include "aggregate/filter.h"

#include "model/runs.h"

enum filter_mark { IN_FOCUS = 1, IGNORED = 2, IS_PARENT = 4, MAY_BE_SAMPLED = 8 };

static bool looks_beyond_labels(const struct filter_options *options) {
    for (enum attribute attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++)
        if (options->names[attribute].count || options->numbers[attribute].count)
            return true;
    return options->objects.count || options->symbols.count || options->focus || options->ignore ||
           options->parent || options->hide_unresolved || options->hide_idle;
}

bool filter_is_set(const struct filter_options *options) {
    return options->labels.count || looks_beyond_labels(options);
}

static void free_names(name_list *names) {
    vector_each (name, names)
        free(*name);
    vector_deinit(names);
}

void filter_options_deinit(struct filter_options *options) {
    for (enum attribute attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++) {
        free_names(&options->names[attribute]);
        vector_deinit(&options->numbers[attribute]);
    }
    vector_each (label, &options->labels) {
        free(label->key);
        free_names(&label->values);
    }
    vector_deinit(&options->labels);
    free_names(&options->objects);
    free_names(&options->symbols);
}

static bool names_have_part(const name_list *names, const char *name, size_t length) {
    vector_each (listed, names)
        if (!strncmp(*listed, name, length) && !(*listed)[length])
            return true;
    return !names->count;
}

static bool names_have(const name_list *names, const char *name) {
    return names_have_part(names, name, strlen(name));
}

/* In the order of the marks. */
static const char *pattern_at(const struct filter_options *options, size_t place) {
    return place == 0 ? options->focus : place == 1 ? options->ignore : options->parent;
}

static uint8_t marks_of_name(const struct filter *filter, const char *name) {
    uint8_t marks = 0;
    for (size_t i = 0; i < COUNT_OF(filter->patterns); i++)
        if (pattern_at(filter->options, i) && !regexec(&filter->patterns[i], name, 0, NULL, 0))
            marks |= 1 << i;
    return marks;
}

void filter_init(struct filter *filter, const struct filter_options *options,
                 const struct profile *profile, const struct naming_options *naming) {
    *filter = (struct filter){.options = options};
    naming_init(&filter->naming, profile, naming);
    for (size_t i = 0; i < COUNT_OF(filter->patterns); i++)
        if (pattern_at(options, i) &&
            regcomp(&filter->patterns[i], pattern_at(options, i), REG_EXTENDED | REG_NOSUB))
            out_of_memory();
    filter->of_cut = marks_of_name(filter, CUT_NAME) & ~IS_PARENT;
}

void filter_deinit(struct filter *filter) {
    for (size_t i = 0; i < COUNT_OF(filter->patterns); i++)
        if (pattern_at(filter->options, i))
            regfree(&filter->patterns[i]);
    naming_deinit(&filter->naming);
    vector_deinit(&filter->by_function);
    vector_deinit(&filter->by_location);
}

static uint8_t mark_function(const struct filter *filter, const struct function *function) {
    const struct filter_options *options = filter->options;
    const char *name = naming_text(&filter->naming, function->name);
    uint8_t marks = marks_of_name(filter, name);
    const char *version = strstr(name, "@@");
    if ((function->is_named || !options->hide_unresolved) &&
        (names_have(&options->symbols, name) ||
         (version && names_have_part(&options->symbols, name, (size_t)(version - name))) ||
         names_have(&options->symbols, profile_text(filter->naming.profile, function->raw))))
        marks |= MAY_BE_SAMPLED;
    return marks;
}

static void catch_up(struct filter *filter) {
    const struct naming *naming = &filter->naming;
    naming_catch_up(&filter->naming);
    while (filter->by_function.count < naming->functions.count) {
        uint8_t marks = mark_function(filter, &naming->functions.items[filter->by_function.count]);
        vector_push(&filter->by_function, marks);
    }
    while (filter->by_location.count < naming->profile->locations.all.count) {
        struct name_span span = names_of(naming, (location_id)filter->by_location.count);
        uint8_t marks = 0;
        for (uint32_t i = 0; i < span.count; i++)
            marks |= filter->by_function.items[naming->all.items[span.items[i]].function];
        const struct locations *locations = &naming->profile->locations;
        const struct object *object =
            &locations->objects.items[locations->all.items[filter->by_location.count].object];
        if (!names_have(&filter->options->objects,
                        naming_text(naming, function_of(naming, span.items[0])->object)) &&
            !names_have(&filter->options->objects, profile_text(naming->profile, object->name)) &&
            !names_have(&filter->options->objects, profile_text(naming->profile, object->path)))
            marks &= ~MAY_BE_SAMPLED;
        vector_push(&filter->by_location, marks);
    }
}

static bool is_wanted(const struct wanted_label *label, struct string value) {
    return value.text && names_have_part(&label->values, value.text, value.length);
}

uint8_t *filter_runs(const struct filter_options *options, const struct profile *profile) {
    uint8_t *fates = allocate(profile->runs.count, 1);
    memset(fates, looks_beyond_labels(options) ? RUN_IS_THINNED : RUN_IS_WHOLE,
           profile->runs.count);
    vector_each (label, &options->labels) {
        bool is_of_samples = false;
        vector_each (context, &profile->contexts)
            is_of_samples |=
                find_label(profile_text(profile, context->values[ATTRIBUTE_LABELS]), label->key)
                    .text != NULL;
        for (run_id id = 0; id < profile->runs.count; id++) {
            struct string value =
                find_label(profile_text(profile, profile->runs.items[id].labels), label->key);
            uint8_t fate = is_of_samples             ? RUN_IS_THINNED
                           : is_wanted(label, value) ? RUN_IS_WHOLE
                                                     : RUN_IS_DROPPED;
            fates[id] = fate < fates[id] ? fate : fates[id];
        }
    }
    return fates;
}

bool filter_counts(const struct filter_options *options, const struct context *context) {
    return !(options->hide_idle && context->values[ATTRIBUTE_IDLE]) &&
           ranges_have(&options->numbers[ATTRIBUTE_CPU],
                       (uint64_t)context_number(context, ATTRIBUTE_CPU));
}

static bool keeps(const struct filter *filter, const struct context *context, location_id sampled,
                  unsigned in_stack) {
    const struct filter_options *options = filter->options;
    for (enum attribute attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++)
        if (holds_text(attribute_descriptions[attribute].kind)
                ? !names_have(&options->names[attribute],
                              profile_text(filter->naming.profile, context->values[attribute]))
                : !ranges_have(&options->numbers[attribute],
                               (uint64_t)context_number(context, attribute)))
            return false;
    vector_each (label, &options->labels)
        if (!is_wanted(label, label_of(filter->naming.profile, context, label->key)))
            return false;
    in_stack |= context->values[ATTRIBUTE_CUT] ? filter->of_cut : 0;
    return filter_counts(options, context) && filter->by_location.items[sampled] & MAY_BE_SAMPLED &&
           !(in_stack & IGNORED) && (!options->focus || in_stack & IN_FOCUS) &&
           (!options->parent || in_stack & IS_PARENT);
}

bool filter_keeps_sample(struct filter *filter, const struct sample *sample) {
    catch_up(filter);
    unsigned in_stack = 0;
    for (uint32_t i = 0; i < sample->depth; i++)
        in_stack |= filter->by_location.items[sample->stack[i]];
    return keeps(filter, &filter->naming.profile->contexts.items[sample->context], sample->stack[0],
                 in_stack);
}

bool *filter_entries(struct filter *filter) {
    const struct profile *profile = filter->naming.profile;
    const struct prefix_node *stacks = profile->stacks.nodes.items;
    catch_up(filter);
    uint8_t *in_stack = allocate(profile->stacks.nodes.count, 1);
    for (size_t stack = 1; stack < profile->stacks.nodes.count; stack++)
        in_stack[stack] =
            in_stack[stacks[stack].parent] | filter->by_location.items[stacks[stack].item];
    bool *kept = allocate(profile->entries.count, sizeof *kept);
    vector_each (entry, &profile->entries)
        kept[entry - profile->entries.items] =
            keeps(filter, &profile->contexts.items[entry->context], stacks[entry->stack].item,
                  in_stack[entry->stack]);
    free(in_stack);
    return kept;
}
