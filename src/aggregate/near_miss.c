#include "aggregate/near_miss.h"

#include "base/nearest.h"
#include "base/sort.h"
#include "base/text.h"
#include "model/runs.h"

enum name_kind { OF_COMMANDS, OF_OBJECTS, OF_SAMPLED_FUNCTIONS, OF_ALL_FUNCTIONS };

static const char *nearest_name(const struct naming *naming, enum name_kind kind,
                                const char *wanted) {
    const struct profile *profile = naming->profile;
    bool *is_there = allocate(naming->strings.strings.count + 1, sizeof *is_there);
    vector_each (entry, &profile->entries) {
        struct name_span span = names_of(naming, profile->stacks.nodes.items[entry->stack].item);
        for (uint32_t i = 0; i < span.count; i++)
            is_there[kind == OF_COMMANDS
                         ? command_name(naming, profile->contexts.items[entry->context]
                                                    .values[ATTRIBUTE_COMM])
                     : kind == OF_OBJECTS ? function_of(naming, span.items[i])->object
                                          : function_of(naming, span.items[i])->name] = true;
    }
    for (size_t i = 0; kind == OF_ALL_FUNCTIONS && i < naming->functions.count; i++)
        is_there[naming->functions.items[i].name] = true;
    struct nearest nearest = {wanted};
    for (string_id id = 1; id <= naming->strings.strings.count; id++)
        if (is_there[id])
            nearest_offer(&nearest, naming_text(naming, id));
    free(is_there);
    return nearest.best;
}

static void explain_name(const struct naming *naming, enum name_kind kind, const char *wanted,
                         struct notes *notes) {
    static const char *const lacks[] = {"no sample is of the command", "no sample is in the object",
                                        "no sample is in the function", "no frame matches"};
    const char *nearest = nearest_name(naming, kind, wanted);
    if (nearest && strcmp(nearest, wanted) != 0)
        note(notes, "%s '%s'; the nearest is '%s'", lacks[kind], wanted, nearest);
}

static void explain_numbers(const struct profile *profile, enum attribute attribute,
                            const range_list *wanted, struct notes *notes) {
    enum { MOST_LISTED = 12 };
    TABLE(uint64_t) there = {0};
    bool has_wanted = false;
    vector_each (context, &profile->contexts) {
        uint64_t number = (uint32_t)context_number(context, attribute);
        has_wanted |= ranges_have(wanted, number);
        if (context->values[attribute])
            table_intern(&there, &number, sizeof number);
    }
    vector_sort_by_key(&there);
    struct error list = {""};
    for (size_t i = 0; i < there.count && i < MOST_LISTED; i++)
        error_set(&list, "%s %d", list.message, (int)there.items[i]);
    if (!has_wanted)
        note(notes, "no sample has such a %s; there %s%s%s", attribute_descriptions[attribute].name,
             there.count > 1 ? "are"
             : there.count   ? "is"
                             : "is none",
             list.message, there.count > MOST_LISTED ? " and more" : "");
    table_deinit(&there);
}

static bool any_function_matches(const struct naming *naming, const regex_t *pattern) {
    vector_each (function, &naming->functions)
        if (!regexec(pattern, naming_text(naming, function->name), 0, NULL, 0))
            return true;
    return false;
}

static void explain_label(const struct profile *profile, const char *key, struct notes *notes) {
    struct string least = {0};
    vector_each (context, &profile->contexts) {
        struct string value = label_of(profile, context, key);
        least = value.text && (!least.text || strcmp(value.text, least.text) < 0) ? value : least;
    }
    if (least.text)
        note(notes, "it has labels such as %s=%.*s", key, (int)least.length, least.text);
    else
        note(notes, "it has no label %s", key);
}

void explain_filters(const struct profile *unfiltered, const struct filter_options *options,
                     const struct naming_options *naming, struct notes *notes) {
    struct filter filter;
    filter_init(&filter, options, unfiltered, naming);
    const name_list *lists[] = {&options->names[ATTRIBUTE_COMM], &options->objects,
                                &options->symbols};
    for (enum name_kind kind = 0; kind < OF_ALL_FUNCTIONS; kind++)
        if (lists[kind]->count)
            explain_name(&filter.naming, kind, lists[kind]->items[0], notes);
    if (options->focus && !any_function_matches(&filter.naming, filter.patterns))
        explain_name(&filter.naming, OF_ALL_FUNCTIONS, options->focus, notes);
    for (enum attribute attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++)
        if (options->numbers[attribute].count)
            explain_numbers(unfiltered, attribute, &options->numbers[attribute], notes);
    vector_each (label, &options->labels)
        explain_label(unfiltered, label->key, notes);
    filter_deinit(&filter);
}

/* Whether a name is the other but for its template arguments, which may also read as in brief_name.
 */
static bool is_without_arguments(const char *name, const char *whole) {
    for (int depth = 0; *whole; whole++) {
        name += starts_with(name, "<\u2026>") ? strlen("<\u2026>") : 0;
        depth += *whole == '<';
        if (!depth && *name++ != *whole)
            return false;
        depth -= depth && *whole == '>';
    }
    return !*name;
}

function_id function_called(const struct naming *naming, const char *name, struct error *error) {
    struct nearest nearest = {name};
    function_id found = NOT_FOUND;
    for (int is_loose = 0; is_loose < 2 && found == NOT_FOUND; is_loose++) {
        for (function_id id = 0; id < naming->functions.count; id++) {
            const struct function *function = &naming->functions.items[id];
            const char *whole = naming_text(naming, function->name);
            bool is_it = is_loose
                             ? is_without_arguments(name, whole)
                             : !strcmp(whole, name) ||
                                   (function->raw &&
                                    !strcmp(profile_text(naming->profile, function->raw), name));
            if (is_it && found != NOT_FOUND && is_loose &&
                naming->functions.items[found].name != function->name) {
                error_set(error,
                          "'%s' stands for several functions; give one in full, such as '%s'", name,
                          whole);
                return NOT_FOUND;
            }
            found = is_it && (found == NOT_FOUND || compare_functions(naming, id, found) < 0)
                        ? id
                        : found;
        }
    }
    for (size_t i = 0; found == NOT_FOUND && i < naming->functions.count; i++)
        nearest_offer(&nearest, naming_text(naming, naming->functions.items[i].name));
    if (found == NOT_FOUND)
        error_set(error, "no sample is in a function '%s'%s%s%s", name,
                  nearest.best ? "; the nearest is '" : "", nearest.best ? nearest.best : "",
                  nearest.best ? "'" : "");
    return found;
}
