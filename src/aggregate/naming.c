#include "aggregate/naming.h"

#include <ctype.h>

#include "base/jit_name.h"
#include "base/text.h"

string_id naming_show(struct naming *naming, const char *text) {
    if (!naming->options.no_semicolons || !strchr(text, ';'))
        return intern_printable(&naming->strings, text);
    char *copy = copy_text(text);
    for (char *semicolon = copy; (semicolon = strchr(semicolon, ';'));)
        *semicolon = ':';
    string_id id = intern_printable(&naming->strings, copy);
    free(copy);
    return id;
}

string_id naming_show_owned(struct naming *naming, char *text) {
    string_id id = naming_show(naming, text);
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
    drop_tier_and_place(name);
    return name;
}

static string_id name_of_raw(struct naming *naming, string_id raw) {
    vector_extend(&naming->name_of_raw, raw + 1);
    string_id *known = &naming->name_of_raw.items[raw];
    if (!*known) {
        const char *text = profile_text(naming->profile, raw);
        char *plain =
            naming->options.grouping == GROUP_ACROSS_BUILDS ? without_build_marks(text) : NULL;
        char *demangled = demangle(plain ? plain : text, naming->options.demangling);
        *known = naming_show(naming, demangled ? demangled : plain ? plain : text);
        free(demangled);
        free(plain);
    }
    return *known;
}

static string_id name_of_address(struct naming *naming, const struct function *function) {
    const char *object = naming_text(naming, function->object);
    const char *version = strstr(object, ".so.");
    int unversioned = (int)(version ? (size_t)(version - object) + strlen(".so") : strlen(object));
    if (naming->options.grouping == GROUP_ACROSS_BUILDS)
        return function->kind == OBJECT_JIT ? naming_show(naming, JIT_NAME)
               : *object == '['
                   ? function->object
                   : naming_show_owned(naming, format_text("[%.*s]", unversioned, object));
    if (!function->start && has_runtime_addresses(function->kind))
        return function->object;
    bool has_object = strcmp(object, "[unknown]") != 0;
    if (!has_object && !function->start)
        return naming_show(naming, "0");
    char digits[MOST_DIGITS], *end = digits + sizeof digits,
                              *first = format_digits(end, function->start, 16);
    naming->scratch.count = 0;
    vector_append(&naming->scratch, object, has_object ? strlen(object) : 0);
    vector_append(&naming->scratch, has_object ? "+0x" : "0x", strlen("0x") + has_object);
    vector_append(&naming->scratch, first, (size_t)(end - first));
    return (naming->options.grouping == GROUP_BY_SYMBOL ? interner_append : intern_bytes)(
        &naming->strings, naming->scratch.items, naming->scratch.count);
}

static struct generated_name read_generated(struct naming *naming, string_id raw) {
    vector_extend(&naming->generated_of_raw, raw + 1);
    struct generated_name *known = &naming->generated_of_raw.items[raw];
    if (known->name)
        return *known;
    struct jit_name name = jit_name_parse(profile_text(naming->profile, raw));
    known->name = name.dialect == JIT_PLAIN ? name_of_raw(naming, raw)
                                            : naming_show_owned(naming, jit_name_text(&name));
    if (name.file.length)
        known->file =
            naming_show_owned(naming, format_text("%.*s", name.file.length, name.file.text));
    known->line = name.line;
    return *known;
}

/* Generated code is known by its source, and not by its tier, address or process. */
static struct function as_written(struct naming *naming, struct function function,
                                  const struct object *object, const struct frame *frame) {
    if (function.kind != OBJECT_JIT || !function.is_named ||
        naming->options.demangling == DEMANGLE_NONE ||
        is_as_printed(&naming->profile->locations, object))
        return function;
    struct generated_name generated = read_generated(naming, function.raw);
    if (!is_of_language(&naming->profile->locations, object))
        function.object = naming_show(naming, JIT_NAME);
    else if (frame->file)
        generated.file = naming_show(naming, profile_text(naming->profile, frame->file));
    function.raw = 0;
    function.written = generated.name;
    function.file = generated.file;
    function.start = generated.line;
    return function;
}

static string_id name_of(struct naming *naming, const struct function *function) {
    if (function->written)
        return function->written;
    return function->is_named ? name_of_raw(naming, function->raw)
                              : name_of_address(naming, function);
}

static function_id add_function(struct naming *naming, struct function function) {
    enum grouping grouping = naming->options.grouping;
    size_t known = naming->functions.count;
    if (grouping == GROUP_BY_SYMBOL) {
        function_id id =
            table_intern(&naming->functions, &function, offsetof(struct function, name));
        if (id == known)
            naming->functions.items[id].name = name_of(naming, &function);
        return id;
    }
    function.name = name_of(naming, &function);
    if (grouping == GROUP_BY_NAME_AND_OBJECT)
        function.start = function.raw = function.written = function.file = 0;
    else
        function = (struct function){.name = function.name, .is_named = function.is_named};
    return table_intern(&naming->functions, &function, sizeof function);
}

static name_id plain_name(struct naming *naming, function_id function) {
    vector_extend(&naming->name_of_function, function + 1);
    name_id *known = &naming->name_of_function.items[function];
    if (!*known) {
        vector_push(&naming->all,
                    (struct frame_name){function, .text = naming->functions.items[function].name});
        *known = (name_id)naming->all.count;
    }
    return *known - 1;
}

static name_id add_frame_name(struct naming *naming, struct function function,
                              const struct frame *frame) {
    struct frame_name name = {.function = add_function(naming, function)};
    name.text = naming->functions.items[name.function].name;
    if (!naming->options.lines || !(frame->file || function.file))
        return plain_name(naming, name.function);
    const char *file = frame->file ? profile_text(naming->profile, frame->file)
                                   : naming_text(naming, function.file);
    name.file =
        naming_show(naming, naming->options.grouping == GROUP_BY_SYMBOL ? file : base_name(file));
    name.line = frame->line;
    size_t known = naming->all.count;
    name_id id = table_intern(&naming->all, &name, offsetof(struct frame_name, text));
    if (id == known && (name.line || function.kind != OBJECT_JIT))
        naming->all.items[id].text = naming_show_owned(
            naming, format_text("%s %s:%u", naming_text(naming, name.text),
                                base_name(naming_text(naming, name.file)), name.line));
    return id;
}

/* Most locations share their frames with an earlier one. */
static bool copy_names(struct naming *naming, const struct location *location) {
    const struct locations *locations = &naming->profile->locations;
    if (!location->frame)
        return false;
    vector_extend(&naming->location_of_frame, location->frame + 1);
    location_id *earlier = &naming->location_of_frame.items[location->frame];
    if (!*earlier || locations->all.items[*earlier - 1].object != location->object) {
        *earlier = (location_id)naming->first.count;
        return false;
    }
    for (uint32_t i = naming->first.items[*earlier - 1]; i < naming->first.items[*earlier]; i++) {
        name_id name = naming->of_locations.items[i];
        vector_push(&naming->of_locations, name);
    }
    return true;
}

static void name_location(struct naming *naming, const struct location *location) {
    const struct locations *locations = &naming->profile->locations;
    const struct object *object = &locations->objects.items[location->object];
    vector_extend(&naming->name_of_object, location->object + 1);
    string_id *object_name = &naming->name_of_object.items[location->object];
    if (!*object_name)
        *object_name = naming_show(
            naming, object->name ? profile_text(naming->profile, object->name) : "[unknown]");
    struct function function = {.object = *object_name, .kind = (uint16_t)object->kind};
    size_t first = naming->of_locations.count;
    const struct frame *frame = &locations->frames.items[location->frame];
    const struct frame *innermost =
        frame; /* its line stands for all, as in perf, without the rest */
    if (naming->options.no_inline)
        frame = outermost_frame(locations, location->frame);
    for (;; frame = &locations->frames.items[frame->inlined_into]) {
        function.raw = frame->name;
        function.is_named = frame->name != 0;
        function.inlined = frame->inlined_into != 0;
        function.start = location->frame ? frame->start : location->offset;
        name_id name = add_frame_name(naming, as_written(naming, function, object, frame),
                                      naming->options.no_inline ? innermost : frame);
        vector_push(&naming->of_locations, name);
        if (!frame->inlined_into)
            break;
    }
    for (name_id *low = &naming->of_locations.items[first],
                 *high = &vector_last(&naming->of_locations);
         low < high; low++, high--) {
        name_id kept = *low;
        *low = *high;
        *high = kept;
    }
}

/* Where functions go by their names, a frame that an input calls so is the same one. */
static function_id add_cut_function(struct naming *naming) {
    string_id name = intern(&naming->strings, CUT_NAME);
    if (naming->options.grouping == GROUP_BY_SYMBOL)
        return add_function(
            naming, (struct function){.written = name, .kind = OBJECT_NONE, .is_named = true});
    struct function cut = {.name = name, .is_named = true};
    return table_intern(&naming->functions, &cut, sizeof cut);
}

void naming_init(struct naming *naming, const struct profile *profile,
                 const struct naming_options *options) {
    *naming = (struct naming){.profile = profile, .options = *options};
    vector_push(&naming->first, 0);
    vector_each (context, &profile->contexts) {
        vector_extend(&naming->name_of_command, context->values[ATTRIBUTE_COMM] + 1);
        naming->name_of_command.items[context->values[ATTRIBUTE_COMM]] =
            naming_show(naming, profile_text(profile, context->values[ATTRIBUTE_COMM]));
    }
    naming_catch_up(naming);
    bool has_cuts = false;
    vector_each (context, &profile->contexts)
        has_cuts |= context->values[ATTRIBUTE_CUT] != 0;
    if (has_cuts)
        naming->cut = plain_name(naming, add_cut_function(naming));
}

void naming_catch_up(struct naming *naming) {
    const struct locations *locations = &naming->profile->locations;
    while (naming->first.count <= locations->all.count) {
        const struct location *location = &locations->all.items[naming->first.count - 1];
        if (!copy_names(naming, location))
            name_location(naming, location);
        vector_push(&naming->first, (uint32_t)naming->of_locations.count);
    }
}

void naming_deinit(struct naming *naming) {
    interner_deinit(&naming->strings);
    table_deinit(&naming->functions);
    table_deinit(&naming->all);
    vector_deinit(&naming->name_of_raw);
    vector_deinit(&naming->generated_of_raw);
    vector_deinit(&naming->name_of_object);
    vector_deinit(&naming->name_of_command);
    vector_deinit(&naming->name_of_function);
    vector_deinit(&naming->location_of_frame);
    vector_deinit(&naming->scratch);
    vector_deinit(&naming->first);
    vector_deinit(&naming->of_locations);
}

int compare_functions(const struct naming *naming, function_id a, function_id b) {
    const struct function *x = &naming->functions.items[a], *y = &naming->functions.items[b];
    int order = COMPARE(y->is_named, x->is_named);
    if (!order && (x->is_named || naming->options.grouping != GROUP_BY_SYMBOL))
        order = compare_strings(&naming->strings, x->name, y->name);
    if (!order)
        order = COMPARE(x->start, y->start);
    if (!order)
        order = compare_strings(&naming->strings, x->object, y->object);
    if (!order)
        order = compare_strings(&naming->strings, x->file, y->file);
    if (!order)
        order = compare_strings(&naming->profile->locations.strings, x->raw, y->raw);
    return order ? order : COMPARE(x->kind * 2 + x->inlined, y->kind * 2 + y->inlined);
}

int compare_names(const struct naming *naming, name_id a, name_id b) {
    const struct frame_name *x = &naming->all.items[a], *y = &naming->all.items[b];
    int order = compare_functions(naming, x->function, y->function);
    if (!order)
        order = compare_strings(&naming->strings, x->file, y->file);
    return order ? order : COMPARE(x->line, y->line);
}

bool *functions_named_like(const struct naming *naming, function_id function) {
    const struct function *all = naming->functions.items;
    bool *wanted = allocate(naming->functions.count, sizeof *wanted);
    for (function_id id = 0; id < naming->functions.count; id++)
        wanted[id] = !compare_strings(&naming->strings, all[id].name, all[function].name);
    return wanted;
}
