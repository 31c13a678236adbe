#include "cli/options.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <regex.h>

#include "aggregate/views/view_options.h"
#include "base/ranges.h"
#include "cli/diagnostics.h"
#include "model/run.h"

struct parser {
    const struct command *command;
    char **next; /* the words not yet taken */
    void *settings;
    struct error error;
};

struct match {
    const struct option_spec *option;
    void *field;
};

/* By letter if `name` is NULL. */
static struct match find_option(const struct parser *parser, const char *name, size_t length,
                                char letter) {
    for (const struct option_group *group = parser->command->groups; group->options; group++)
        for (const struct option_spec *option = group->options; option->name; option++)
            if (name ? !strncmp(option->name, name, length) && !option->name[length]
                     : option->letter == letter)
                return (struct match){option,
                                      (char *)parser->settings + group->offset + option->offset};
    return (struct match){0};
}

static void refuse(const struct command *command, const char *spelling) {
    for (const char *const *refused = command->refused; refused && *refused; refused++) {
        if (!strcmp(*refused, spelling)) {
            complain("perf's option %s is not supported; see `profconv %s --help`", spelling,
                     command->name);
            return;
        }
    }
    complain("unknown option %s. The options are:", spelling);
    int column = 0;
    for (const struct option_group *group = command->groups; group->options; group++) {
        for (const struct option_spec *option = group->options; option->name; option++) {
            if (!option->help)
                continue;
            if (column + strlen(option->name) > 76)
                column = fputc('\n', stderr) == EOF;
            column += fprintf(stderr, "  --%s", option->name);
        }
    }
    fputc('\n', stderr);
}

static bool takes_next_word(const struct option_spec *option, const char *word) {
    if (!option->argument || !word)
        return false;
    if (option->form == OPTION_OPTIONAL_NUMBER)
        return *word && !word[strspn(word, "0123456789")];
    return option->form == OPTION_PLAIN ||
           (option->form != OPTION_ATTACHED_ONLY && (*word != '-' || !word[1]));
}

static void echo(struct match match, const char *value) {
    char **said = (char **)((char *)match.field - match.option->offset + match.option->echo),
         *longer = format_text("%s%s--%s%s%s", *said ? *said : "", *said ? " " : "",
                               match.option->name, value ? " " : "", value ? value : "");
    free(*said);
    *said = longer;
}

static bool apply(struct parser *parser, struct match match, const char *spelling,
                  const char *value) {
    const struct option_spec *option = match.option;
    if (!option) {
        refuse(parser->command, spelling);
        return false;
    }
    if (!value && takes_next_word(option, *parser->next))
        value = *parser->next++;
    if (value && !option->argument)
        complain("%s takes no value", spelling);
    else if (!value && needs_value(option))
        complain("%s needs a value: %s", spelling, option->argument);
    else {
        bool parsed = option->parse(match.field, value, &parser->error);
        while (parsed && option->form == OPTION_LIST && takes_next_word(option, *parser->next))
            parsed = option->parse(match.field, *parser->next++, &parser->error);
        if (!parsed)
            complain("%s: %s", spelling, parser->error.message);
        else if (option->echo)
            echo(match, value);
        return parsed;
    }
    return false;
}

static bool parse_long(struct parser *parser, const char *word) {
    size_t length = strcspn(word, "=");
    char *spelling = format_text("%.*s", (int)length, word);
    bool done = apply(parser, find_option(parser, word + 2, length - 2, 0), spelling,
                      word[length] ? word + length + 1 : NULL);
    free(spelling);
    return done;
}

static bool parse_letters(struct parser *parser, const char *letters) {
    for (; *letters; letters++) {
        struct match match = find_option(parser, NULL, 0, *letters);
        bool attached = match.option && match.option->argument && letters[1];
        if (!apply(parser, match, (char[]){'-', *letters, 0}, attached ? letters + 1 : NULL))
            return false;
        if (attached)
            break;
    }
    return true;
}

enum parse_result parse_options(const struct command *command, char **arguments, void *settings,
                                text_list *operands) {
    struct parser parser = {.command = command, .next = arguments, .settings = settings};
    bool only_operands = false;
    while (*parser.next) {
        char *word = *parser.next++;
        if (only_operands || word[0] != '-' || !word[1]) {
            vector_push(operands, word);
            only_operands |= command->options_end_at_operand;
        } else if (!strcmp(word, "--")) {
            only_operands = true;
        } else if (!strcmp(word, "-h") || !strcmp(word, "--help")) {
            print_help(command, stdout);
            return PARSE_HELPED;
        } else if (!(word[1] == '-' ? parse_long(&parser, word)
                                    : parse_letters(&parser, word + 1))) {
            return PARSE_FAILED;
        }
    }
    return PARSE_DONE;
}

static void print_option(const struct option_spec *option, FILE *stream) {
    enum { HELP_COLUMN = 32 };
    int column =
        option->letter ? fprintf(stream, "  -%c, ", option->letter) : fprintf(stream, "      ");
    column += fprintf(stream, "--%s", option->name);
    if (needs_value(option))
        column += fprintf(stream, " %s", option->argument);
    else if (option->argument)
        column += fprintf(stream, "[=%s]", option->argument);
    if (column > HELP_COLUMN - 2) {
        fputc('\n', stream);
        column = 0;
    }
    fprintf(stream, "%*s%s\n", HELP_COLUMN - column, "", option->help);
}

void print_help(const struct command *command, FILE *stream) {
    fprintf(stream, "Usage: %s\n\n%s\n", command->usage, command->summary);
    for (const struct option_group *group = command->groups; group->options; group++) {
        fprintf(stream, "\n%s:\n", group->title);
        for (const struct option_spec *option = group->options; option->name; option++)
            if (option->help)
                print_option(option, stream);
    }
}

bool option_on(void *field, const char *text, struct error *error) {
    *(bool *)field = true;
    return option_ignored(field, text, error);
}

bool option_off(void *field, const char *text, struct error *error) {
    *(bool *)field = false;
    return option_ignored(field, text, error);
}

bool option_yes(void *field, const char *text, struct error *error) {
    *(enum choice *)field = CHOICE_YES;
    return option_ignored(field, text, error);
}

bool option_no(void *field, const char *text, struct error *error) {
    *(enum choice *)field = CHOICE_NO;
    return option_ignored(field, text, error);
}

bool option_ranges(void *field, const char *text, struct error *error) {
    return (*text && parse_ranges(text, field)) ||
           fail(error, "'%s' is not a list such as 0-3,8", text);
}

bool option_pattern(void *field, const char *text, struct error *error) {
    regex_t compiled;
    int status = regcomp(&compiled, text, REG_EXTENDED | REG_NOSUB);
    if (status) {
        regerror(status, &compiled, error->message, sizeof error->message);
        return fail(error, "'%s': %s", text, error->message);
    }
    regfree(&compiled);
    return option_text(field, text, error);
}

bool option_ignored(void *field, const char *text, struct error *error) {
    (void)field, (void)text, (void)error;
    return true;
}

bool option_text(void *field, const char *text, struct error *error) {
    *(const char **)field = text;
    return *text || fail(error, "the value is empty");
}

bool option_texts(void *field, const char *text, struct error *error) {
    text_list *list = field;
    vector_push(list, text);
    return *text || fail(error, "the value is empty");
}

bool option_label(void *field, const char *text, struct error *error) {
    enum { MOST_LABEL_BYTES = 32 << 10 }; /* so that a pipe's record has room for them */
    text_list *labels = field;
    size_t key_length = strcspn(text, "="), size = strlen(text) + 1;
    if (!is_label(text))
        return fail(error, "'%s' is not KEY=VALUE on one line", text);
    vector_each (label, labels) {
        if (!strncmp(*label, text, key_length + 1))
            return fail(error, "the key %.*s is given twice", (int)key_length, text);
        size += strlen(*label) + 1;
    }
    vector_push(labels, text);
    return size <= MOST_LABEL_BYTES || fail(error, "the labels take more than 32 KB");
}

bool option_unsigned(void *field, const char *text, struct error *error) {
    char *end;
    errno = 0;
    unsigned long value = strtoul(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || errno || value > INT_MAX)
        return fail(error, "'%s' is not a whole number from 0 to %d", text, INT_MAX);
    *(unsigned *)field = (unsigned)value;
    return true;
}

bool option_positive(void *field, const char *text, struct error *error) {
    return option_unsigned(field, text, error) &&
           (*(unsigned *)field || fail(error, "must be at least 1"));
}

bool option_percent(void *field, const char *text, struct error *error) {
    char *end;
    double value = strtod(text, &end);
    if (end == text || end[*end == '%'] || !isfinite(value) || value < 0)
        return fail(error, "'%s' is not a percentage", text);
    *(double *)field = value;
    return true;
}

int parse_choice(const char *text, const char *choices, struct error *error) {
    int place = 0;
    for (const char *choice = choices; *choice; place++) {
        size_t length = strcspn(choice, "|");
        if (!strncmp(text, choice, length) && !text[length])
            return place;
        choice += length + (choice[length] != 0);
    }
    error_set(error, "'%s' is not one of %s", text, choices);
    return -1;
}
