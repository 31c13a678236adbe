/* The Callgrind format: a column for each event, with own costs and the costs of calls. */
#include <ctype.h>

#include "formats/import/callgrind.h"

/* Strings are those of the naming. */
struct routine {
    string_id object, name; /* the key, as it is for KCachegrind */
    string_id file;
};

struct cost {
    /* The key. */
    uint32_t routine;
    string_id file;
    uint32_t line;
    uint32_t callee; /* NOT_FOUND for an own cost */
    uint32_t column;
    struct subtree counted;
    uint64_t weight;
};

/* Names are numbered in the order of their first use. */
struct numbering {
    VECTOR(uint32_t) of_string;
    uint32_t count;
};

struct callgrind_writer {
    const struct format_job *job;
    struct naming naming;
    TABLE(struct routine) routines;
    TABLE(struct cost) costs;
    struct numbering objects, files, names;
};

static uint32_t add_routine(struct callgrind_writer *writer, string_id object, string_id name) {
    return table_intern(&writer->routines, (&(struct routine){object, name}),
                        offsetof(struct routine, file));
}

/* Where a node is. A routine is filed under the least of the files that it has lines in. */
static struct cost site_of(struct callgrind_writer *writer, name_id id, uint32_t column) {
    const struct frame_name *name = &writer->naming.all.items[id];
    const struct function *function = function_of(&writer->naming, id);
    uint32_t routine =
        add_routine(writer, function->kind == OBJECT_NONE ? 0 : function->object, function->name);
    string_id *file = &writer->routines.items[routine].file;
    if (name->file && (!*file || compare_strings(&writer->naming.strings, name->file, *file) < 0))
        *file = name->file;
    return (struct cost){routine, name->file, name->line, NOT_FOUND, column};
}

static struct cost *find_cost(struct callgrind_writer *writer, struct cost key) {
    return table_get(&writer->costs, &key, offsetof(struct cost, counted));
}

/*
 * Readers sum the calls of a function for its inclusive cost. So a function's calls of itself are
 * left out, and "[root]" calls the outermost frames, which other stacks may have further in.
 */
static void add_costs(struct callgrind_writer *writer, struct selection *selection,
                      uint32_t column) {
    const struct format_options *options = writer->job->options;
    struct cost root = {add_routine(writer, 0, naming_show(&writer->naming, "[root]")),
                        .column = column};
    bool has_stacks = profile_has_stacks(selection->profile);
    struct call_tree tree;
    call_tree_init(&tree, &writer->naming, by_command(selection));
    for (uint32_t node = 1; node < tree.count; node++) {
        if (!tree.nodes[node].parent)
            continue;
        const struct call_node *parent = &tree.nodes[tree.nodes[node].parent];
        struct cost own = site_of(writer, tree.nodes[node].name, column);
        uint64_t weight = format_weight(options, node_self(&tree, node));
        if (weight)
            find_cost(writer, own)->weight += weight;
        struct cost call = parent->parent ? site_of(writer, parent->name, column) : root;
        call.callee = own.routine;
        if (call.routine == call.callee || !(parent->parent || has_stacks))
            continue;
        struct cost *sum = find_cost(writer, call);
        if (is_outermost(&sum->counted, &tree, node))
            sum->weight += format_weight(options, node_total(&tree, node));
    }
    call_tree_deinit(&tree);
}

static int compare_routines(const struct callgrind_writer *writer, uint32_t left, uint32_t right) {
    if (left == right || left == NOT_FOUND || right == NOT_FOUND)
        return COMPARE(right, left);
    const struct routine *a = &writer->routines.items[left], *b = &writer->routines.items[right];
    int order = compare_strings(&writer->naming.strings, a->object, b->object);
    return order ? order : compare_strings(&writer->naming.strings, a->name, b->name);
}

static int compare_costs(const void *left, const void *right, void *context) {
    const struct callgrind_writer *writer = context;
    const struct cost *a = left, *b = right;
    int order = compare_routines(writer, a->routine, b->routine);
    order = order ? order : compare_strings(&writer->naming.strings, a->file, b->file);
    order = order ? order : COMPARE(a->line, b->line);
    order = order ? order : compare_routines(writer, a->callee, b->callee);
    return order ? order : COMPARE(a->column, b->column);
}

static void write_name(struct callgrind_writer *writer, const char *key,
                       struct numbering *numbering, string_id name) {
    struct output *output = writer->job->output;
    vector_extend(&numbering->of_string, (size_t)name + 1);
    uint32_t *number = &numbering->of_string.items[name];
    bool is_new = !*number;
    *number = is_new ? ++numbering->count : *number;
    output_text(output, key);
    output_text(output, "=(");
    output_decimal(output, *number);
    output_char(output, ')');
    if (is_new) {
        const char *text = naming_text(&writer->naming, name);
        output_format(output, " %s", text[strspn(text, " ")] ? text : "???");
    }
    output_char(output, '\n');
}

static void write_costs(struct callgrind_writer *writer) {
    struct output *output = writer->job->output;
    const struct routine *current = NULL;
    string_id file = 0;
    for (size_t i = 0; i < writer->costs.count;) {
        const struct cost *costs = writer->costs.items, *first = &costs[i];
        if (current != &writer->routines.items[first->routine]) {
            current = &writer->routines.items[first->routine];
            output_char(output, '\n');
            write_name(writer, "ob", &writer->objects, current->object);
            write_name(writer, "fl", &writer->files, file = current->file);
            write_name(writer, "fn", &writer->names, current->name);
        }
        if (first->file && first->file != file)
            write_name(writer, "fi", &writer->files, file = first->file);
        if (first->callee != NOT_FOUND) {
            const struct routine *callee = &writer->routines.items[first->callee];
            write_name(writer, "cob", &writer->objects, callee->object);
            write_name(writer, "cfi", &writer->files, callee->file);
            write_name(writer, "cfn", &writer->names, callee->name);
            output_text(output, "calls=1 0\n");
        }
        output_decimal(output, first->line);
        for (uint32_t column = 0;
             i < writer->costs.count && !memcmp(&costs[i], first, offsetof(struct cost, column));
             column++) {
            output_char(output, ' ');
            output_decimal(output, costs[i].column == column ? costs[i++].weight : 0);
        }
        output_char(output, '\n');
    }
}

/* A column's name has letters and digits alone, starts with a letter, and is unlike the others. */
static const char *name_column(struct interner *taken, const char *event) {
    char *name = format_text("%s%s", isalpha((unsigned char)*event) ? "" : "e", event), *end = name;
    for (const char *next = name; *next; next++)
        if (isalnum((unsigned char)*next))
            *end++ = *next;
    *end = 0;
    size_t known = taken->strings.count;
    while (intern(taken, name) <= known) {
        char *longer = format_text("%s%zu", name, known + 1);
        free(name);
        name = longer;
    }
    free(name);
    return text_of(taken, (string_id)known + 1);
}

static void write_header(const struct format_job *job, const struct selection *selections,
                         size_t count) {
    struct interner columns = {0};
    output_text(job->output, "# callgrind format\nversion: 1\ncreator: profconv\n"
                             "desc: Calls: not counted, so each is shown as 1\npositions: line\n");
    for (size_t i = 0; i < count; i++) {
        enum unit unit = job->options->weigh_by_samples ? UNIT_COUNT : selections[i].unit;
        output_format(job->output, "event: %s : %s", name_column(&columns, selections[i].name),
                      selections[i].name);
        output_format(job->output, unit ? " (%s)\n" : "%s\n", unit_words[unit]);
    }
    output_text(job->output, count ? "events:" : "events: none");
    vector_each (column, &columns.strings)
        output_format(job->output, " %s", column->text);
    output_char(job->output, '\n');
    interner_deinit(&columns);
}

static bool write_callgrind(const struct profile *profile, const struct format_job *job) {
    size_t count;
    struct selection *selections = select_all_for_format(profile, job, &count);
    if (!selections)
        return false;
    struct callgrind_writer writer = {job};
    struct naming_options options = job->options->naming;
    options.grouping = GROUP_BY_SYMBOL; /* which keeps the folders of files */
    naming_init(&writer.naming, profile, &options);
    for (uint32_t column = 0; column < count; column++)
        add_costs(&writer, &selections[column], column);
    vector_sort(&writer.costs, compare_costs, &writer);
    write_header(job, selections, count);
    write_costs(&writer);
    output_text(job->output, count ? "\ntotals:" : "\ntotals: 0");
    for (size_t i = 0; i < count; i++) {
        output_char(job->output, ' ');
        output_decimal(job->output, format_weight(job->options, selections[i].total));
    }
    output_char(job->output, '\n');
    vector_deinit(&writer.objects.of_string);
    vector_deinit(&writer.files.of_string);
    vector_deinit(&writer.names.of_string);
    table_deinit(&writer.costs);
    table_deinit(&writer.routines);
    naming_deinit(&writer.naming);
    selections_destroy(selections, count);
    return true;
}

const struct format callgrind_format = {
    "callgrind",    ".callgrind",    "costs and calls, for KCachegrind", is_callgrind,
    read_callgrind, write_callgrind, .name_start = "callgrind.out"};
