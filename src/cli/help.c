/* `profconv help`: the help text, the man page and shell completion, all from the option tables. */
#include "cli/commands.h"
#include "cli/diagnostics.h"
#include "cli/settings.h"

#define EACH_COMMAND(each) for (const struct command *const *(each) = commands; *(each); (each)++)
#define EACH_OPTION(option, command)                                                               \
    for (const struct option_group *group = (command)->groups; group->options; group++)            \
        for (const struct option_spec *(option) = group->options; (option)->name; (option)++)      \
            if ((option)->help)

const struct command *const commands[] = {
    &report_command,  &record_command, &annotate_command, &script_command, &diff_command,
    &compare_command, &trend_command,  &batch_command,    &help_command,   NULL};

static void print_readers(void) {
    fputs("Inputs, known by their content:\n  perf", stdout);
    EACH_FORMAT (format)
        if (format->read)
            printf(", %s", format->name);
    putchar('\n');
}

static void print_overview(void) {
    print_help(commands[0], stdout);
    puts("\nFormats:");
    EACH_FORMAT (format)
        if (can_write(format, OF_PROFILE))
            printf("  %-12s%-18s%s\n", format->name, format->ending, format->summary);
    putchar('\n');
    print_readers();
    puts("\nOther commands, each with its own --help:");
    for (const struct command *const *command = commands + 1; *command; command++)
        printf("  %s\n", (*command)->usage);
}

/* Puts a backslash before each of `special`. */
static void print_escaped(const char *text, const char *special) {
    for (; *text; text++) {
        if (strchr(special, *text))
            putchar('\\');
        putchar(*text);
    }
}

static void print_manual_entry(const struct option_spec *option) {
    fputs(".TP\n\\fB", stdout);
    if (option->letter)
        printf("\\-%c\\fR, \\fB", option->letter);
    fputs("\\-\\-", stdout);
    print_escaped(option->name, "-");
    fputs("\\fR", stdout);
    if (option->argument)
        printf(needs_value(option) ? " \\fI%s\\fR" : "[=\\fI%s\\fR]", option->argument);
    fputs("\n\\&", stdout);
    print_escaped(option->help, "-");
    putchar('\n');
}

static void print_manual(void) {
    puts(".TH PROFCONV 1 \"\" \"profconv " PROFCONV_VERSION "\"\n.SH NAME\n"
         "profconv \\- record, convert and compare Linux profiles\n.SH SYNOPSIS\n.nf");
    EACH_COMMAND (command) {
        print_escaped((*command)->usage, "-");
        putchar('\n');
    }
    puts(".fi\n.SH FORMATS");
    print_readers();
    EACH_FORMAT (format)
        if (can_write(format, OF_PROFILE))
            printf(".TP\n\\fB%s\\fR (%s)\n%s\n", format->name, format->ending, format->summary);
    EACH_COMMAND (command) {
        printf(".SH \"profconv %s\"\n", (*command)->name);
        print_escaped((*command)->summary, "-");
        putchar('\n');
        for (const struct option_group *group = (*command)->groups; group->options; group++) {
            printf(".SS %s\n", group->title);
            for (const struct option_spec *option = group->options; option->name; option++)
                if (option->help)
                    print_manual_entry(option);
        }
    }
    puts(".SH EXIT STATUS\n.TP\n0\nDone.\n.TP\n1\nA gate that was asked for failed.\n"
         ".TP\n2\nBad usage, an input that cannot be read, or an output that cannot be written.\n"
         ".TP\n3\nAn input is damaged or unfinished; all that was intact is in the output.\n"
         ".TP\n4\nA gate could not tell, or a command of \\fBcompare\\fR failed.\n.PP\n"
         "\\fBrecord\\fR exits as its workload does (128+N for signal N), with 125 if it fails "
         "itself,\n"
         "126 if the command cannot run, and 127 if it is not found.\n.SH SEE ALSO\n.BR perf (1)");
}

/* The values that an option takes, each after a space. False, printing nothing, if they are not
 * listed. */
static bool print_values(const struct option_spec *option, const char *before, const char *after) {
    bool is_format = !strcmp(option->name, "format") && !strchr(option->argument, '|');
    if (!is_format && !(option->argument && strchr(option->argument, '|')))
        return false;
    fputs(before, stdout);
    EACH_FORMAT (format)
        if (is_format && can_write(format, OF_PROFILE))
            printf(" %s", format->name);
    for (const char *next = option->argument; !is_format && *next; next += *next == '|') {
        int length = (int)strcspn(next, "|");
        printf(" %.*s", length, next);
        next += length;
    }
    fputs(after, stdout);
    return true;
}

static void print_bash_completion(void) {
    puts("# shellcheck shell=bash\n_profconv() {\n    local word=${COMP_WORDS[COMP_CWORD]} "
         "words='' command=report\n"
         "    case ${COMP_WORDS[1]} in");
    EACH_COMMAND (command)
        printf("    %s) command=${COMP_WORDS[1]} ;;\n", (*command)->name);
    puts("    esac\n    case \"$command ${COMP_WORDS[COMP_CWORD - 1]} $word\" in");
    EACH_COMMAND (command) {
        EACH_OPTION (option, *command) {
            char *before = format_text("    '%s --%s '*) words='", (*command)->name, option->name);
            if (needs_value(option))
                print_values(option, before, "' ;;\n");
            free(before);
        }
        printf("    '%s '*' -'*) words='", (*command)->name);
        EACH_OPTION (option, *command)
            printf(" --%s", option->name);
        puts("' ;;");
    }
    fputs("    'report '*) [ \"$COMP_CWORD\" = 1 ] && words='", stdout);
    EACH_COMMAND (command)
        printf(" %s", (*command)->name);
    puts("' ;;\n    esac\n"
         "    read -rd '' -a COMPREPLY <<<\"$(compgen -W \"$words\" -- \"$word\")\"\n"
         "}\ncomplete -o default -F _profconv profconv");
}

static void print_zsh_arguments(const struct command *command) {
    fputs("_arguments", stdout);
    EACH_OPTION (option, command) {
        printf(" \\\n        \"*--%s%s[", option->name,
               !option->argument     ? ""
               : needs_value(option) ? "="
                                     : "=-");
        print_escaped(option->help, "[]:$\"`");
        putchar(']');
        if (option->argument && !print_values(option, ":value:(", ")"))
            fputs(strstr(option->argument, "FILE") || strstr(option->argument, "DIR")
                      ? ":path:_files"
                      : ":value: ",
                  stdout);
        putchar('"');
    }
    puts(" \\\n        '*:file:_files' ;;");
}

static void print_zsh_completion(void) {
    fputs("#compdef profconv\n(( CURRENT == 2 )) && compadd", stdout);
    EACH_COMMAND (command)
        printf(" %s", (*command)->name);
    puts("\ncase $words[2] in");
    for (const struct command *const *command = commands + 1; *command; command++) {
        printf("    %s) ", (*command)->name);
        print_zsh_arguments(*command);
    }
    fputs("    *) ", stdout);
    print_zsh_arguments(commands[0]);
    puts("esac");
}

static void print_notices(void) {
    puts(library_notices ? library_notices
                         : "profconv has the MIT licence. Its libraries are the system's, and have "
                           "their own notices.");
}

static int run_help(const struct command *command, char **arguments) {
    static void (*const printers[])(void) = {print_manual, print_bash_completion,
                                             print_zsh_completion, print_notices};
    (void)command;
    EACH_COMMAND (named) {
        if (*arguments && !strcmp(*arguments, (*named)->name)) {
            print_help(*named, stdout);
            return STATUS_DONE;
        }
    }
    struct error error;
    bool is_plain = !*arguments || **arguments == '-';
    int choice = is_plain ? 0 : parse_choice(*arguments, "man|bash|zsh|notices", &error);
    if (choice < 0) {
        complain("help: %s, or a command", error.message);
        return STATUS_UNUSABLE;
    }
    (is_plain ? print_overview : printers[choice])();
    return fflush(stdout) ? STATUS_UNUSABLE : STATUS_DONE;
}

const struct command help_command = {
    .name = "help",
    .usage = "profconv help [COMMAND|man|bash|zsh|notices]",
    .summary = "Print a command's options, the man page, a shell's completion script, or licences.",
    .groups = (const struct option_group[]){{0}},
    .run = run_help};
