#include "runner/pipelines.h"

#include <signal.h>

#include "base/text.h"
#include "record/workload.h"

/* Real-time signals, which nothing else sends to a parent. Any libc leaves these to programs. */
enum { FIRST_SIGNAL = 40 };

int status_of_pipeline_signal(int signal) {
    int status = signal - FIRST_SIGNAL + CANNOT_RUN;
    return status >= CANNOT_RUN && status <= KILLED_BASE + SIGSEGV ? status : 0;
}

struct span {
    const char *start, *end;
};

typedef VECTOR(struct span) span_list;

/* Past a quoted or substituted part of a word; else past one character. */
static const char *skip_part(const char *at, bool is_quoted) {
    if (*at == '\\')
        return at + (at[1] ? 2 : 1);
    bool is_substitution = *at == '$' && (at[1] == '(' || at[1] == '{');
    at += is_substitution;
    char opener = *at++, closer = (char)(opener == '(' ? ')' : opener == '{' ? '}' : opener);
    if (!is_substitution && !strchr(is_quoted ? "`" : "`\"'(", opener))
        return at;
    while (*at && *at != closer)
        at = opener == '\'' ? at + 1 : skip_part(at, opener == '"' || opener == '`');
    return at + (*at != 0);
}

static bool is_operator(struct span token) {
    return strchr("|&;()\n", *token.start);
}

/* An operator, or a word with its redirections. Empty at the end. */
static struct span next_token(const char *at) {
    while (*at == ' ' || *at == '\t' || starts_with(at, "\\\n"))
        at += *at == '\\' ? 2 : 1;
    struct span token = {*at == '#' ? strchrnul(at, '\n') : at};
    at = token.start;
    if (*at && is_operator(token))
        at += strchr("|&", *at) && at[1] == *at ? 2 : 1;
    else
        while (!strchr("|&;()\n \t", *at))
            at =
                strchr("<>", *at) && (at[1] == '&' || at[1] == '|') ? at + 2 : skip_part(at, false);
    token.end = at;
    return token;
}

/* `words` are between spaces. */
static bool is_one_of(struct span token, const char *words) {
    char *spaced = format_text(" %.*s ", (int)(token.end - token.start), token.start);
    bool is_there = strstr(words, spaced);
    free(spaced);
    return is_there;
}

struct parse {
    span_list members;   /* the simple commands of the pipelines that are to be checked */
    size_t first_member; /* of the pipeline at hand */
    struct span command; /* the words at hand; empty before the first */
    bool is_compound;    /* they end a group, a loop or the like */
    bool has_pipe, is_tested;
    unsigned conditions; /* that are open */
};

static void end_pipeline(struct parse *parse, bool has_fallback) {
    if (parse->is_tested || has_fallback)
        parse->members.count = parse->first_member;
    parse->first_member = parse->members.count;
    parse->has_pipe = parse->is_tested = false;
}

static void take_word(struct parse *parse, struct span word) {
    if (parse->command.start) {
        parse->command.end = word.end;
    } else if (is_one_of(word, " if elif while until then else do { ! ")) {
        if (parse->has_pipe) /* a compound command follows, whose own commands are not in the
                                pipeline */
            end_pipeline(parse, false);
        parse->conditions += is_one_of(word, " if elif while until ");
        parse->conditions -= parse->conditions && is_one_of(word, " then do ");
        parse->is_tested |= *word.start == '!';
    } else {
        parse->command = word;
        parse->is_tested |= parse->conditions && !parse->has_pipe;
        parse->is_compound |= is_one_of(word, " for fi done } ");
    }
}

static void take_operator(struct parse *parse, struct span token) {
    if (*token.start == '\n' && parse->has_pipe && !parse->command.start)
        return;
    bool is_pipe = is_one_of(token, " | ");
    parse->has_pipe |= is_pipe;
    /* `$!` must stay the id of a background pipeline's last command. */
    if (parse->has_pipe && parse->command.start && !parse->is_compound &&
        !is_one_of(token, " & ( "))
        vector_push(&parse->members, parse->command);
    parse->command = (struct span){0};
    parse->is_compound = *token.start == ')';
    if (!is_pipe)
        end_pipeline(parse, is_one_of(token, " || "));
}

/* What is not a plain POSIX command list, such as the patterns of a `case`, ends the search. */
static bool is_understood(const struct parse *parse, struct span word) {
    return (parse->command.start || !is_one_of(word, " case function [[ ")) &&
           !memmem(word.start, (size_t)(word.end - word.start), "<<", 2) && *word.end != '(';
}

static span_list find_members(const char *command) {
    struct parse parse = {0};
    for (struct span token = next_token(command);; token = next_token(token.end)) {
        if (is_operator(token))
            take_operator(&parse, token);
        else if (is_understood(&parse, token))
            take_word(&parse, token);
        else
            break;
        if (!*token.start)
            break;
    }
    parse.members.count = parse.first_member;
    return parse.members;
}

char *with_checked_pipelines(const char *command) {
    span_list members = find_members(command);
    char *checked = copy_text("");
    vector_each (member, &members) {
        char *before = checked;
        /* Not found, cannot run, or crashed: SIGILL to SIGFPE, and SIGSEGV. */
        checked = format_text("%s%.*s( %.*s || { set $?; case $1 in 12[67]|13[2-69]) "
                              "kill -$(($1-%d)) $PPID;; esac; exit $1; } )",
                              before, (int)(member->start - command), command,
                              (int)(member->end - member->start), member->start,
                              CANNOT_RUN - FIRST_SIGNAL);
        free(before);
        command = member->end;
    }
    char *whole = format_text("%s%s", checked, command);
    free(checked);
    vector_deinit(&members);
    return whole;
}
