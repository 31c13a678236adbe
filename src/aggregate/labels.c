#include "aggregate/labels.h"

#include <ctype.h>

#include "base/jit_name.h"
#include "base/text.h"

string_id labels_show(struct labels *labels, const char *text) {
    if (!labels->options.no_semicolons || !strchr(text, ';'))
        return intern_printable(&labels->strings, text);
    char *copy = copy_text(text);
    for (char *semicolon = copy; (semicolon = strchr(semicolon, ';'));)
        *semicolon = ':';
    string_id id = intern_printable(&labels->strings, copy);
    free(copy);
    return id;
}

string_id labels_show_owned(struct labels *labels, char *text) {
    string_id id = labels_show(labels, text);
    free(text);
    return id;
}

/* Compilers number the copies that they make of a function, and V8 marks its tier and place. */
static char *without_build_marks(const char *raw) {
    static const char *const suffixes[] = {".llvm.",       ".isra",     ".constprop",  ".part",
                                           ".cold",        ".lto_priv", ".localalias", ".__uniq",
                                           ".specialized", "@@"};
    char *name = copy_text(raw);
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        char *suffix = strstr(name, suffixes[i]);
        const char *after = suffix ? suffix + strlen(suffixes[i]) : NULL;
        if (suffix && (!isalpha((unsigned char)after[-1]) || !*after || *after == '.'))
            *suffix = 0;
    }
    if (!starts_with(name, "JS:") && !starts_with(name, "LazyCompile:"))
        return name;
    char *tier = strchr(name, ':') + 1;
    memmove(tier, tier + strspn(tier, "*~^+"), strlen(tier + strspn(tier, "*~^+")) + 1);
    for (char *colon; (colon = strrchr(tier, ':')) && !colon[1 + strspn(colon + 1, "0123456789")];)
        *colon = 0;
    return name;
}

static string_id name_of_raw(struct labels *labels, string_id raw) {
    vector_extend(&labels->name_of_raw, raw + 1);
    string_id *known = &labels->name_of_raw.items[raw];
    if (!*known) {
        const char *text = profile_text(labels->profile, raw);
        char *plain =
            labels->options.grouping == GROUP_ACROSS_BUILDS ? without_build_marks(text) : NULL;
        char *demangled = demangle(plain ? plain : text, labels->options.demangling);
        *known = labels_show(labels, demangled ? demangled : plain ? plain : text);
        free(demangled);
        free(plain);
    }
    return *known;
}

static string_id name_of_address(struct labels *labels, const struct function *function) {
    const char *object = labels_text(labels, function->object);
    const char *version = strstr(object, ".so.");
    int unversioned = (int)(version ? (size_t)(version - object) + strlen(".so") : strlen(object));
    if (labels->options.grouping == GROUP_ACROSS_BUILDS)
        return function->kind == OBJECT_JIT ? labels_show(labels, JIT_NAME)
               : *object == '['
                   ? function->object
                   : labels_show_owned(labels, format_text("[%.*s]", unversioned, object));
    if (!function->start && has_runtime_addresses(function->kind))
        return function->object;
    bool has_object = strcmp(object, "[unknown]") != 0;
    if (!has_object && !function->start)
        return labels_show(labels, "0");
    char digits[MOST_DIGITS], *end = digits + sizeof digits,
                              *first = format_digits(end, function->start, 16);
    labels->scratch.count = 0;
    vector_append(&labels->scratch, object, has_object ? strlen(object) : 0);
    vector_append(&labels->scratch, has_object ? "+0x" : "0x", strlen("0x") + has_object);
    vector_append(&labels->scratch, first, (size_t)(end - first));
    return (labels->options.grouping == GROUP_BY_SYMBOL ? interner_append : intern_bytes)(
        &labels->strings, labels->scratch.items, labels->scratch.count);
}

static struct generated_name read_generated(struct labels *labels, string_id raw) {
    vector_extend(&labels->generated_of_raw, raw + 1);
    struct generated_name *known = &labels->generated_of_raw.items[raw];
    if (known->name)
        return *known;
    struct jit_name name = jit_name_parse(profile_text(labels->profile, raw));
    known->name = name.dialect == JIT_PLAIN ? name_of_raw(labels, raw)
                                            : labels_show_owned(labels, jit_name_text(&name));
    if (name.file.length)
        known->file =
            labels_show_owned(labels, format_text("%.*s", name.file.length, name.file.text));
    known->line = name.line;
    return *known;
}

/* Generated code is known by its source, and not by its tier, address or process. */
static struct function as_written(struct labels *labels, struct function function,
                                  const struct object *object, const struct frame *frame) {
    if (function.kind != OBJECT_JIT || !function.is_named ||
        labels->options.demangling == DEMANGLE_NONE ||
        is_as_printed(&labels->profile->locations, object))
        return function;
    struct generated_name generated = read_generated(labels, function.raw);
    if (!is_of_language(&labels->profile->locations, object))
        function.object = labels_show(labels, JIT_NAME);
    else if (frame->file)
        generated.file = labels_show(labels, profile_text(labels->profile, frame->file));
    function.raw = 0;
    function.written = generated.name;
    function.file = generated.file;
    function.start = generated.line;
    return function;
}

static string_id name_of(struct labels *labels, const struct function *function) {
    if (function->written)
        return function->written;
    return function->is_named ? name_of_raw(labels, function->raw)
                              : name_of_address(labels, function);
}

static function_id add_function(struct labels *labels, struct function function) {
    enum grouping grouping = labels->options.grouping;
    size_t known = labels->functions.count;
    if (grouping == GROUP_BY_SYMBOL) {
        function_id id =
            table_intern(&labels->functions, &function, offsetof(struct function, name));
        if (id == known)
            labels->functions.items[id].name = name_of(labels, &function);
        return id;
    }
    function.name = name_of(labels, &function);
    if (grouping == GROUP_BY_NAME_AND_OBJECT)
        function.start = function.raw = function.written = function.file = 0;
    else
        function = (struct function){.name = function.name, .is_named = function.is_named};
    return table_intern(&labels->functions, &function, sizeof function);
}

static label_id plain_label(struct labels *labels, function_id function) {
    vector_extend(&labels->label_of_function, function + 1);
    label_id *known = &labels->label_of_function.items[function];
    if (!*known) {
        vector_push(&labels->all,
                    (struct label){function, .text = labels->functions.items[function].name});
        *known = (label_id)labels->all.count;
    }
    return *known - 1;
}

static label_id add_label(struct labels *labels, struct function function,
                          const struct frame *frame) {
    struct label label = {.function = add_function(labels, function)};
    label.text = labels->functions.items[label.function].name;
    if (!labels->options.lines || !(frame->file || function.file))
        return plain_label(labels, label.function);
    const char *file = frame->file ? profile_text(labels->profile, frame->file)
                                   : labels_text(labels, function.file);
    label.file =
        labels_show(labels, labels->options.grouping == GROUP_BY_SYMBOL ? file : base_name(file));
    label.line = frame->line;
    size_t known = labels->all.count;
    label_id id = table_intern(&labels->all, &label, offsetof(struct label, text));
    if (id == known && (label.line || function.kind != OBJECT_JIT))
        labels->all.items[id].text = labels_show_owned(
            labels, format_text("%s %s:%u", labels_text(labels, label.text),
                                base_name(labels_text(labels, label.file)), label.line));
    return id;
}

/* Most locations share their frames with an earlier one. */
static bool copy_labels(struct labels *labels, const struct location *location) {
    const struct locations *locations = &labels->profile->locations;
    if (!location->frame)
        return false;
    vector_extend(&labels->location_of_frame, location->frame + 1);
    location_id *earlier = &labels->location_of_frame.items[location->frame];
    if (!*earlier || locations->all.items[*earlier - 1].object != location->object) {
        *earlier = (location_id)labels->first.count;
        return false;
    }
    for (uint32_t i = labels->first.items[*earlier - 1]; i < labels->first.items[*earlier]; i++) {
        label_id label = labels->of_locations.items[i];
        vector_push(&labels->of_locations, label);
    }
    return true;
}

static void label_location(struct labels *labels, const struct location *location) {
    const struct locations *locations = &labels->profile->locations;
    const struct object *object = &locations->objects.items[location->object];
    vector_extend(&labels->name_of_object, location->object + 1);
    string_id *object_name = &labels->name_of_object.items[location->object];
    if (!*object_name)
        *object_name = labels_show(
            labels, object->name ? profile_text(labels->profile, object->name) : "[unknown]");
    struct function function = {.object = *object_name, .kind = (uint16_t)object->kind};
    size_t first = labels->of_locations.count;
    const struct frame *frame = &locations->frames.items[location->frame];
    const struct frame *innermost =
        frame; /* its line stands for all, as in perf, without the rest */
    if (labels->options.no_inline)
        frame = outermost_frame(locations, location->frame);
    for (;; frame = &locations->frames.items[frame->inlined_into]) {
        function.raw = frame->name;
        function.is_named = frame->name != 0;
        function.inlined = frame->inlined_into != 0;
        function.start = location->frame ? frame->start : location->offset;
        label_id label = add_label(labels, as_written(labels, function, object, frame),
                                   labels->options.no_inline ? innermost : frame);
        vector_push(&labels->of_locations, label);
        if (!frame->inlined_into)
            break;
    }
    for (label_id *low = &labels->of_locations.items[first],
                  *high = &vector_last(&labels->of_locations);
         low < high; low++, high--) {
        label_id kept = *low;
        *low = *high;
        *high = kept;
    }
}

/* Where functions go by their names, a frame that an input calls so is the same one. */
static function_id add_cut_function(struct labels *labels) {
    string_id name = intern(&labels->strings, CUT_NAME);
    if (labels->options.grouping == GROUP_BY_SYMBOL)
        return add_function(
            labels, (struct function){.written = name, .kind = OBJECT_NONE, .is_named = true});
    struct function cut = {.name = name, .is_named = true};
    return table_intern(&labels->functions, &cut, sizeof cut);
}

void labels_init(struct labels *labels, const struct profile *profile,
                 const struct label_options *options) {
    *labels = (struct labels){.profile = profile, .options = *options};
    vector_push(&labels->first, 0);
    vector_each (context, &profile->contexts) {
        vector_extend(&labels->name_of_command, context->values[ATTRIBUTE_COMM] + 1);
        labels->name_of_command.items[context->values[ATTRIBUTE_COMM]] =
            labels_show(labels, profile_text(profile, context->values[ATTRIBUTE_COMM]));
    }
    labels_catch_up(labels);
    bool has_cuts = false;
    vector_each (context, &profile->contexts)
        has_cuts |= context->values[ATTRIBUTE_CUT] != 0;
    if (has_cuts)
        labels->cut = plain_label(labels, add_cut_function(labels));
}

void labels_catch_up(struct labels *labels) {
    const struct locations *locations = &labels->profile->locations;
    while (labels->first.count <= locations->all.count) {
        const struct location *location = &locations->all.items[labels->first.count - 1];
        if (!copy_labels(labels, location))
            label_location(labels, location);
        vector_push(&labels->first, (uint32_t)labels->of_locations.count);
    }
}

void labels_deinit(struct labels *labels) {
    interner_deinit(&labels->strings);
    table_deinit(&labels->functions);
    table_deinit(&labels->all);
    vector_deinit(&labels->name_of_raw);
    vector_deinit(&labels->generated_of_raw);
    vector_deinit(&labels->name_of_object);
    vector_deinit(&labels->name_of_command);
    vector_deinit(&labels->label_of_function);
    vector_deinit(&labels->location_of_frame);
    vector_deinit(&labels->scratch);
    vector_deinit(&labels->first);
    vector_deinit(&labels->of_locations);
}

int compare_functions(const struct labels *labels, function_id a, function_id b) {
    const struct function *x = &labels->functions.items[a], *y = &labels->functions.items[b];
    int order = COMPARE(y->is_named, x->is_named);
    if (!order && (x->is_named || labels->options.grouping != GROUP_BY_SYMBOL))
        order = compare_strings(&labels->strings, x->name, y->name);
    if (!order)
        order = COMPARE(x->start, y->start);
    if (!order)
        order = compare_strings(&labels->strings, x->object, y->object);
    if (!order)
        order = compare_strings(&labels->strings, x->file, y->file);
    if (!order)
        order = compare_strings(&labels->profile->locations.strings, x->raw, y->raw);
    return order ? order : COMPARE(x->kind * 2 + x->inlined, y->kind * 2 + y->inlined);
}

int compare_labels(const struct labels *labels, label_id a, label_id b) {
    const struct label *x = &labels->all.items[a], *y = &labels->all.items[b];
    int order = compare_functions(labels, x->function, y->function);
    if (!order)
        order = compare_strings(&labels->strings, x->file, y->file);
    return order ? order : COMPARE(x->line, y->line);
}

bool *functions_named_like(const struct labels *labels, function_id function) {
    const struct function *all = labels->functions.items;
    bool *wanted = allocate(labels->functions.count, sizeof *wanted);
    for (function_id id = 0; id < labels->functions.count; id++)
        wanted[id] = !compare_strings(&labels->strings, all[id].name, all[function].name);
    return wanted;
}
