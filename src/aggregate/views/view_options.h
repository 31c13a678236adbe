/* Which rows and graphs a report has. Zeroed is the default, but for graph.threshold. */
#pragma once

#include <stdbool.h>

#define DEFAULT_PARENT_PATTERN "^sys_|^do_page_fault"

enum choice { CHOICE_DEFAULT, CHOICE_YES, CHOICE_NO };

struct graph_options {
    enum { GRAPH_ABSOLUTE, GRAPH_FRACTAL, GRAPH_FLAT, GRAPH_FOLDED, GRAPH_NONE } mode;
    enum { ORDER_DEFAULT, ORDER_CALLER, ORDER_CALLEE } order;
    enum { VALUE_PERCENT, VALUE_PERIOD, VALUE_COUNT } value;
    double threshold; /* percent */
    unsigned limit;   /* branches under each node, or stacks; 0 for all */
    bool by_address;  /* each call site is a node of its own */
    bool was_asked;
    bool show_object;
};

struct view_options {
    struct graph_options graph;
    enum choice children, group;
    bool hierarchy;
    const char *sort, *fields; /* NULL where not given */
    const char *usual_sort;    /* in place of comm,dso,sym; or NULL */
    const bool *zoomed;        /* by entry: only these have rows; or NULL */
    const char *parent;        /* a valid expression, or NULL */
    unsigned group_sort_index;
    double percent_limit;
    bool relative; /* percentages are of what the filters kept */
    bool show_samples, show_period;
};
