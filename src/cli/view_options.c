/* The options that shape rows, graphs and cache-line tables. */
#include <ctype.h>

#include "cli/settings.h"

static bool take_graph_word(struct graph_options *graph, const char *word, unsigned *numbers,
                            struct error *error) {
    int choice;
    if ((choice = parse_choice(word, "graph|fractal|flat|folded|none", error)) >= 0)
        graph->mode = choice;
    else if ((choice = parse_choice(word, "caller|callee", error)) >= 0)
        graph->order = ORDER_CALLER + choice;
    else if ((choice = parse_choice(word, "function|address|srcline", error)) >= 0)
        graph->by_address = choice;
    else if ((choice = parse_choice(word, "percent|period|count", error)) >= 0)
        graph->value = choice;
    else if ((isdigit((unsigned char)*word) || *word == '.') && ++*numbers <= 2)
        return *numbers == 1 ? option_percent(&graph->threshold, word, error)
                             : option_unsigned(&graph->limit, word, error);
    else
        return fail(
            error,
            "'%s' is not one of graph|fractal|flat|folded|none, a threshold, a print limit, "
            "caller|callee, function|address or percent|period|count",
            word);
    return true;
}

static bool option_graph(void *field, const char *text, struct error *error) {
    struct graph_options *graph = field;
    char *copy = copy_text(text ? text : ""), *rest = copy;
    unsigned numbers = 0;
    bool valid = true;
    graph->was_asked = true;
    for (char *word; valid && (word = strsep(&rest, ","));)
        valid = !*word || take_graph_word(graph, word, &numbers, error);
    free(copy);
    return valid;
}

static bool option_inverted(void *field, const char *text, struct error *error) {
    ((struct graph_options *)field)->order = ORDER_CALLER;
    return option_ignored(field, text, error);
}

static bool option_percent_limit(void *field, const char *text, struct error *error) {
    struct view_options *view = field;
    return option_percent(&view->percent_limit, text, error) &&
           option_percent(&view->graph.threshold, text, error);
}

static bool option_widths(void *field, const char *text, struct error *error) {
    enum { WIDEST = 4096 };
    for (char *next = (char *)text; *next; next += *next == ',')
        if (!isdigit((unsigned char)*next) || strtoul(next, &next, 10) > WIDEST)
            return fail(error, "'%s' is not a list of widths up to %d", text, WIDEST);
    return option_text(field, text, error);
}

static bool option_separator(void *field, const char *text, struct error *error) {
    return strcmp(text, ".") ? option_text(field, text, error)
                             : fail(error, "'.' stands in for the separator within names");
}

bool take_duration(const char **text, uint64_t *nanoseconds) {
    static const char *const units[] = {"ns", "us", "ms", "s"};
    char *unit;
    double value = strtod(*text, &unit);
    for (size_t i = 0; i < COUNT_OF(units) && unit > *text && value >= 0 && value < 1e18;
         i++, value *= 1000) {
        if (starts_with(unit, units[i]) || !*unit) {
            *nanoseconds = (uint64_t)(value + 0.5);
            *text = unit + (*unit ? strlen(units[i]) : 0);
            return true;
        }
    }
    return false;
}

static bool option_duration(void *field, const char *text, struct error *error) {
    const char *rest = text;
    return (take_duration(&rest, field) && !*rest && *(uint64_t *)field) ||
           fail(error, "'%s' is not a time such as 100ms, in ns, us, ms or s", text);
}

const struct option_spec row_option_specs[] = {
    {"sort", 's', "KEYS", "such as comm,pid,dso,sym,innermost,srcline,trace, or a label",
     option_text, SETTING(format.view.sort)},
    {"fields", 'F', "KEYS", "the columns: keys, overhead, sample, period", option_text,
     SETTING(format.view.fields)},
    {"children", 0, NULL, "count callees too (the default with stacks)", option_yes,
     SETTING(format.view.children)},
    {"no-children", 0, NULL, "count only a function's own samples", option_no,
     SETTING(format.view.children)},
    {"branch-stack", 'b', NULL, "count the sampled branches", option_on, SETTING(by_branch)},
    {"no-branch-stack", 0, NULL, NULL, option_off, SETTING(by_branch)},
    {"mem-mode", 0, NULL, "weigh memory accesses by their latency", option_on, SETTING(by_latency)},
    {"hierarchy", 'H', NULL, "one level for each key; {a,b} joins two", option_on,
     SETTING(format.view.hierarchy)},
    {"percent-limit", 0, "PERCENT", "hide rows and branches below this", option_percent_limit,
     SETTING(format.view)},
    {"show-nr-samples", 'n', NULL, "add a column of sample counts", option_on,
     SETTING(format.view.show_samples)},
    {"show-total-period", 0, NULL, "add a column of periods", option_on,
     SETTING(format.view.show_period)},
    {"parent", 'p', "REGEX", "add the innermost caller that matches", option_pattern,
     SETTING(format.view.parent)},
    {"exclude-other", 'x', NULL, "drop samples with no such parent", option_on,
     SETTING(exclude_other), ECHOED},
    {"time-quantum", 0, "TIME", "the step of the time key (100ms)", option_duration,
     SETTING(time_quantum)},
    {"group", 0, NULL, "show all events side by side", option_yes, SETTING(format.view.group)},
    {"no-group", 0, NULL, "give each event of a group its own section", option_no,
     SETTING(format.view.group)},
    {"group-sort-idx", 0, "N", "sort a group by this event, counted from 0", option_unsigned,
     SETTING(format.view.group_sort_index)},
    {"field-separator", 't', "TEXT", "put this between cells", option_separator,
     SETTING(format.separator)},
    {"column-widths", 'w', "LIST", "fix the widths of the columns; 0 is automatic", option_widths,
     SETTING(format.widths)},
    {"header-only", 0, NULL, "show the header and nothing else", option_on,
     SETTING(format.header_only)},
    {0}};

const struct option_spec graph_option_specs[] = {
    {"call-graph", 'g', "MODE,...", "such as graph,0.5,caller or fractal or none", option_graph,
     SETTING(format.view.graph), OPTION_OPTIONAL},
    {"inverted", 'G', NULL, "callers first", option_inverted, SETTING(format.view.graph)},
    {"show-dso", 0, NULL, "put the object after each name", option_on,
     SETTING(format.view.graph.show_object)},
    {0}};

static bool option_display(void *field, const char *text, struct error *error) {
    int choice = parse_choice(text, "tot|lcl|rmt|peer", error);
    ((struct c2c_options *)field)->display = choice;
    return choice >= 0;
}

static bool option_coalesce(void *field, const char *text, struct error *error) {
    char *copy = copy_text(text), *rest = copy;
    int choice = 0;
    for (char *word; choice >= 0 && (word = strsep(&rest, ","));)
        if ((choice = parse_choice(word, "pid|tid|iaddr|dso", error)) >= 0)
            *(unsigned *)field |= 1U << choice;
    free(copy);
    return choice >= 0;
}

const struct option_spec c2c_option_specs[] = {
    {"display", 0, "tot|lcl|rmt|peer", "the misses that rank the lines", option_display,
     SETTING(format.c2c)},
    {"coalesce", 0, "KEYS", "what parts a line's rows: pid,tid,iaddr,dso", option_coalesce,
     SETTING(format.c2c.split)},
    {"top", 0, "N", "show this many lines (20)", option_positive, SETTING(format.c2c.top)},
    {"double-cl", 0, NULL, "take pairs of lines, as prefetchers do", option_on,
     SETTING(format.c2c.double_lines)},
    {"raw", 0, NULL, "list the single samples, slowest first", option_on, SETTING(format.c2c.raw)},
    {0}};
