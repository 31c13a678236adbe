/* Options are declared once, in tables; parsing, help, the man page and completion read them. */
#pragma once

#include <stdio.h>

#include "base/error.h"

/* `text` is NULL for an option without a value. The caller adds the option's name to errors. */
typedef bool option_parser(void *field, const char *text, struct error *error);

enum option_form {
    OPTION_PLAIN,         /* takes a value if it has an `argument` */
    OPTION_ATTACHED_ONLY, /* the value is optional, and only as --name=VALUE */
    OPTION_LIST,          /* takes a value, and each further word that does not start with a dash */
    OPTION_OPTIONAL,      /* takes the next word unless that starts with a dash */
    OPTION_OPTIONAL_NUMBER /* takes the next word if that is a number */
};

struct option_spec {
    const char *name;     /* NULL ends a table */
    char letter;          /* or 0 */
    const char *argument; /* such as "FILE", "DIR" or "auto|always|never"; NULL for a flag */
    const char *help;     /* NULL for an alias, which help leaves out */
    option_parser *parse;
    size_t offset; /* of the field in the group's struct */
    enum option_form form;
    size_t echo; /* if set, that of a char * to which each use is added, as text */
};

static inline bool needs_value(const struct option_spec *option) {
    return option->argument && (option->form == OPTION_PLAIN || option->form == OPTION_LIST);
}

struct option_group {
    const char *title;
    const struct option_spec *options; /* NULL ends a list */
    size_t offset;                     /* of the group's struct in the command's settings */
};

struct command {
    const char *name; /* the word after "profconv" */
    const char *usage, *summary;
    const struct option_group *groups;
    bool options_end_at_operand; /* the first operand starts another program's command line */
    bool starts_workloads; /* so it calls prepare_process itself, which they must not inherit */
    const char *const *refused; /* perf's options that it lacks, as "--name" or "-x"; or NULL */
    /* `arguments` follow the command's name and end with NULL. Returns the exit status. */
    int (*run)(const struct command *command, char **arguments);
};

enum parse_result { PARSE_DONE, PARSE_HELPED, PARSE_FAILED };

/* Fills `settings` and `operands`. Prints help for -h and --help, and its own errors. */
enum parse_result parse_options(const struct command *command, char **arguments, void *settings,
                                text_list *operands);
void print_help(const struct command *command, FILE *stream);

option_parser option_on;       /* bool */
option_parser option_off;      /* bool */
option_parser option_yes;      /* enum choice */
option_parser option_no;       /* enum choice */
option_parser option_ranges;   /* range_list */
option_parser option_pattern;  /* const char *: an extended regular expression */
option_parser option_ignored;  /* for perf's options that ask for what is always so here */
option_parser option_text;     /* const char * */
option_parser option_texts;    /* text_list: one item for each use */
option_parser option_label;    /* text_list: one KEY=VALUE for each key */
option_parser option_unsigned; /* unsigned */
option_parser option_positive; /* unsigned, at least 1 */
option_parser option_percent;  /* double, 0 or more, with or without a % sign */

/* The place of `text` in "a|b|c", or -1 with an error that lists the choices. */
int parse_choice(const char *text, const char *choices, struct error *error);
