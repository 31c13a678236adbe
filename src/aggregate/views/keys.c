#include "aggregate/views/keys.h"

#include "model/runs.h"

#include <inttypes.h>
#include <regex.h>

#include "model/data_source.h"

#define DESCRIBE(id, name, alias, title, kind, value) {name, alias, title, kind},

const struct field_description field_descriptions[FIELDS] = {
    KEYS_OF_SAMPLES(DESCRIBE) KEYS_OF_FRAMES(DESCRIBE){"overhead_children", "children", "Children"},
    {"overhead", "self", "Overhead"},
    {"sample", "samples", "Samples"},
    {"period", "weight", "Period"}};

static string_id shown_name(struct naming *naming, string_id name) {
    return naming_show(naming, name ? profile_text(naming->profile, name) : "[unknown]");
}

static string_id shown_labels(struct naming *naming, const struct context *context) {
    char *text = copy_text(profile_text(naming->profile, context->values[ATTRIBUTE_LABELS]));
    for (char *end = text; (end = strchr(end, '\n'));)
        *end = end[1] ? ' ' : 0;
    string_id id = naming_show(naming, *text ? text : "[none]");
    free(text);
    return id;
}

bool has_label(const struct profile *profile, const char *name) {
    vector_each (context, &profile->contexts)
        if (label_of(profile, context, name).text)
            return true;
    return false;
}

static string_id shown_label(struct naming *naming, const struct context *context,
                             const char *name) {
    struct string value = label_of(naming->profile, context, name);
    return value.text
               ? naming_show_owned(naming, format_text("%.*s", (int)value.length, value.text))
               : naming_show(naming, "[none]");
}

static string_id shown_data(struct naming *naming, const struct access *access) {
    char level = access->address >> 63 ? 'k' : '.';
    return naming_show_owned(
        naming, access->variable
                    ? format_text("[%c] %s", level, profile_text(naming->profile, access->variable))
                    : format_text("[%c] 0x%016" PRIx64, level, access->address));
}

/* A branch is a stack of its source and its target. */
static function_id branch_end(const struct naming *naming, stack_id stack, bool is_source) {
    const struct prefix_node *nodes = naming->profile->stacks.nodes.items;
    stack = is_source && nodes[stack].parent ? nodes[stack].parent : stack;
    return naming->all.items[names_of(naming, nodes[stack].item).items[0]].function;
}

#define BRANCH_END(is_source) branch_end(naming, entry->stack, is_source)
#define SOURCE(aspect) naming_show(naming, describe_source(access->source, SOURCE_##aspect).text)
#define NAME(attribute) shown_name(naming, context->values[ATTRIBUTE_##attribute])
#define NUMBER(attribute) (uint32_t) context_number(context, ATTRIBUTE_##attribute)
#define PAIR(number, name) ((uint64_t)(number) << 32 | (name))
#define EVALUATE(id, name, alias, title, kind, value) wanted >> FIELD_##id & 1 ? (value) : 0,

struct sample_keys keys_of_sample(key_set wanted, struct naming *naming, const struct entry *entry,
                                  const struct key_sources *sources) {
    const struct access *access =
        entry->access ? &naming->profile->accesses.items[entry->access - 1] : &(struct access){0};
    const struct context *context = &naming->profile->contexts.items[entry->context];
    return (struct sample_keys){{KEYS_OF_SAMPLES(EVALUATE)}};
}

struct frame_keys keys_of_frame(key_set wanted, const struct naming *naming,
                                const struct frame_name *symbol, const struct frame_name *source) {
    const struct function *function = &naming->functions.items[symbol->function];
    return (struct frame_keys){{KEYS_OF_FRAMES(EVALUATE)}};
}

string_id *find_parents(struct naming *naming, const char *pattern) {
    const struct prefix_tree *stacks = &naming->profile->stacks;
    regex_t expression;
    if (regcomp(&expression, pattern, REG_EXTENDED | REG_NOSUB))
        out_of_memory();
    bool *matches = allocate(naming->functions.count, sizeof *matches);
    for (size_t i = 0; i < naming->functions.count; i++)
        matches[i] =
            !regexec(&expression, naming_text(naming, naming->functions.items[i].name), 0, NULL, 0);
    regfree(&expression);
    string_id *parents = allocate(stacks->nodes.count, sizeof *parents);
    parents[0] = intern(&naming->strings, "[other]");
    for (size_t stack = 1; stack < stacks->nodes.count; stack++) {
        struct name_span span = names_of(naming, stacks->nodes.items[stack].item);
        parents[stack] = parents[stacks->nodes.items[stack].parent];
        for (uint32_t i = 0; i < span.count; i++)
            if (matches[naming->all.items[span.items[i]].function])
                parents[stack] = function_of(naming, span.items[i])->name;
    }
    free(matches);
    return parents;
}

int compare_keys(const struct naming *naming, enum field field, uint64_t a, uint64_t b) {
    enum key_kind kind = field_descriptions[field].kind;
    if (a == b)
        return 0;
    if (kind == KEY_FUNCTION)
        return compare_functions(naming, (function_id)a, (function_id)b);
    if (kind == KEY_TIME || kind == KEY_CPU || kind == KEY_COUNT)
        return COMPARE(a, b);
    int by_number = COMPARE((int32_t)(a >> 32), (int32_t)(b >> 32));
    int by_name = compare_strings(&naming->strings, (string_id)a, (string_id)b);
    return by_number && (kind != KEY_LINE || !by_name) ? by_number : by_name;
}
