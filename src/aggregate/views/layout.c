#include "aggregate/views/layout.h"

#include "base/text.h"

const char *field_name(const struct layout *layout, enum field field) {
    unsigned label = field - FIELD_LABEL_0;
    return label < LABEL_KEYS ? layout->label_names[label].text : field_descriptions[field].name;
}

const char *field_title(const struct layout *layout, enum field field) {
    static const char *const perfs[][2] = {{"trace", "Trace output"},
                                           {"mispredict", "Branch Mispredicted"},
                                           {"cycles", "Basic Block Cycles"}};
    if (field == FIELD_OVERHEAD && layout->has_children)
        return "Self";
    for (size_t i = 0; i < COUNT_OF(perfs); i++)
        if (!strcmp(field_name(layout, field), perfs[i][0]))
            return perfs[i][1];
    return *field_descriptions[field].title ? field_descriptions[field].title
                                            : field_name(layout, field);
}

static bool refuse_key(const char *text, size_t length, struct error *error) {
    error_set(error,
              "unknown key '%.*s'. The keys are the input's labels and tracepoint fields, and:",
              (int)length, text);
    for (enum field field = 0; field < FIELDS; field++)
        if (*field_descriptions[field].name)
            error_set(error, "%s %s", error->message, field_descriptions[field].name);
    return false;
}

bool layout_fits(const struct layout *layout, const struct profile *profile, struct error *error) {
    for (unsigned i = 0; i < layout->label_count && profile->entries.count; i++)
        if (!has_label(profile, layout->label_names[i].text))
            return refuse_key(layout->label_names[i].text, strlen(layout->label_names[i].text),
                              error);
    return true;
}

key_set keys_down_to(const struct layout *layout, unsigned level) {
    key_set keys = 0;
    for (unsigned key = 0; key < KEYS; key++)
        keys |= (key_set)(layout->level_of[key] && layout->level_of[key] <= level) << key;
    return keys;
}

static bool has_field(const struct field_list *list, enum field field) {
    for (unsigned i = 0; i < list->count; i++)
        if (list->items[i] == field)
            return true;
    return false;
}

static void add_field(struct field_list *list, enum field field) {
    if (!has_field(list, field))
        list->items[list->count++] = field;
}

static void add_fields(struct field_list *list, const struct field_list *added) {
    for (unsigned i = 0; i < added->count; i++)
        add_field(list, added->items[i]);
}

static bool is_word(const char *word, const char *text, size_t length) {
    return !strncasecmp(word, text, length) && !word[length];
}

/* FIELDS if there is no room for it. perf may put the event first, as in
 * sched:sched_switch.prev_pid. */
static enum field field_of_label(struct layout *layout, const char *text, size_t length) {
    const char *dot = memchr(text, ':', length) ? memrchr(text, '.', length) : NULL;
    struct label_name name = {""};
    length -= dot ? (size_t)(dot + 1 - text) : 0;
    if (length >= sizeof name.text || printable_span(dot ? dot + 1 : text, length) < length)
        return FIELDS;
    memcpy(name.text, dot ? dot + 1 : text, length);
    unsigned place = 0;
    while (place < layout->label_count && strcmp(layout->label_names[place].text, name.text) != 0)
        place++;
    if (place == LABEL_KEYS)
        return FIELDS;
    layout->label_names[place] = name;
    layout->label_count += place == layout->label_count;
    return FIELD_LABEL_0 + place;
}

/* Keys within braces share a level. */
static bool parse_fields(struct layout *layout, const char *text, struct field_list *list,
                         struct error *error) {
    bool in_braces = false, level_is_open = false;
    for (size_t length; *text; text += length ? length : 1) {
        length = strcspn(text, "{}, ");
        in_braces = *text == '{' || (in_braces && *text != '}');
        level_is_open &= in_braces;
        if (!length)
            continue;
        enum field field = 0;
        while (field < FIELDS && !is_word(field_descriptions[field].name, text, length) &&
               !is_word(field_descriptions[field].alias, text, length))
            field++;
        if (field == FIELDS && (field = field_of_label(layout, text, length)) == FIELDS)
            return layout->label_count == LABEL_KEYS
                       ? fail(error, "at most %d labels or fields can be keys", LABEL_KEYS)
                       : refuse_key(text, length, error);
        add_field(list, field);
        if ((int)field < KEYS && !layout->level_of[field]) {
            layout->levels += !level_is_open;
            layout->level_of[field] = layout->levels;
            level_is_open = true;
        }
    }
    return true;
}

static bool parse_lists(struct layout *layout, const struct view_options *options,
                        struct field_list *sort, struct field_list *shown, struct error *error) {
    const char *keys = options->sort ? options->sort : "",
               *given = options->fields ? options->fields : "";
    bool has_own_fields = *given && *given != '+';
    if (*keys == '+' || (!*keys && !has_own_fields))
        parse_fields(layout, options->usual_sort ? options->usual_sort : "comm,dso,sym", sort,
                     error);
    return parse_fields(layout, keys + (*keys == '+'), sort, error) &&
           parse_fields(layout, given + (*given == '+'), shown, error) &&
           parse_fields(layout, options->parent ? "parent" : "", sort, error);
}

bool layout_init(struct layout *layout, const struct view_options *options, bool has_stacks,
                 struct error *error) {
    *layout = (struct layout){0};
    struct field_list sort = {0}, shown = {0}, figures = {0};
    if (!parse_lists(layout, options, &sort, &shown, error))
        return false;
    bool has_own_fields = options->fields && *options->fields != '+';
    bool accumulates = has_stacks && options->children != CHOICE_NO;
    bool by_default = !options->hierarchy && !has_own_fields;
    layout->has_children = (accumulates && (by_default || options->children == CHOICE_YES)) ||
                           has_field(&shown, FIELD_CHILDREN) || has_field(&sort, FIELD_CHILDREN);
    layout->callers_first =
        options->graph.order ? options->graph.order == ORDER_CALLER : accumulates;
    layout->starts_with_symbol =
        !options->fields && options->sort && sort.count && sort.items[0] == FIELD_SYM;
    /* As in perf, a figure leads unless the keys give it a place. */
    if (layout->has_children && (!has_own_fields || options->children == CHOICE_YES) &&
        !has_field(&sort, FIELD_CHILDREN))
        add_field(&figures, FIELD_CHILDREN);
    if (!has_own_fields && !has_field(&sort, FIELD_OVERHEAD) && !has_field(&sort, FIELD_CHILDREN))
        add_field(&figures, FIELD_OVERHEAD);
    layout->order = layout->columns = figures;
    add_fields(&layout->order, &sort);
    add_fields(&layout->order, &shown);
    if (has_own_fields)
        add_fields(&layout->columns, &shown);
    for (unsigned i = 0;
         !has_own_fields && !has_field(&layout->columns, FIELD_OVERHEAD) && i < sort.count; i++)
        add_field(&layout->columns, sort.items[i]);
    if (options->show_samples)
        add_field(&layout->columns, FIELD_SAMPLES);
    if (options->show_period)
        add_field(&layout->columns, FIELD_PERIOD);
    for (unsigned i = 0; i < shown.count; i++)
        if ((int)shown.items[i] >= KEYS)
            add_field(&layout->columns, shown.items[i]);
    add_fields(&layout->columns, &layout->order);
    if (!options->hierarchy || !layout->levels) {
        layout->levels = 1;
        for (unsigned key = 0; key < KEYS; key++)
            layout->level_of[key] = layout->level_of[key] != 0;
    }
    return true;
}

bool layout_needs_lines(const struct layout *layout, const struct view_options *options) {
    return layout->level_of[FIELD_SRCLINE] || layout->level_of[FIELD_SRCFILE] ||
           options->graph.by_address;
}
