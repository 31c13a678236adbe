#include <unistd.h>

#include "cli/commands.h"
#include "cli/diagnostics.h"

/* For perf's other commands; else NULL. */
static const char *advice_for(const char *word) {
    static const char *const advice[][2] = {
        {"stat", "`profconv record COMMAND` ends with the command's times, `profconv compare` "
                 "times two commands, and `perf stat` reads counters"},
        {"top",
         "use `profconv record -p PID sleep 5`, or -a in place of -p, and then `profconv --tui`"},
        {"mem", "use `profconv record --c2c`, and then `profconv --mem-mode`"},
        {"c2c", "use `profconv record --c2c`, and then `profconv --format c2c`"},
        {"list", "use `profconv record --list`"}};
    for (size_t i = 0; i < COUNT_OF(advice); i++)
        if (!strcmp(word, advice[i][0]))
            return advice[i][1];
    return NULL;
}

int main(int count, char **arguments) {
    (void)count;
    arguments++;
    if (*arguments && (!strcmp(*arguments, "--version") || !strcmp(*arguments, "version"))) {
        puts("profconv " PROFCONV_VERSION);
        return STATUS_DONE;
    }
    if (*arguments && (!strcmp(*arguments, "--help") || !strcmp(*arguments, "-h")))
        return help_command.run(&help_command, arguments + 1);
    if (*arguments && access(*arguments, F_OK) && advice_for(*arguments)) {
        complain("there is no command %s; %s", *arguments, advice_for(*arguments));
        return STATUS_UNUSABLE;
    }
    const struct command *command = &report_command;
    for (const struct command *const *named = commands; *arguments && *named; named++) {
        if (!strcmp(*arguments, (*named)->name)) {
            command = *named;
            arguments++;
            break;
        }
    }
    if (!command->starts_workloads) {
        prepare_process();
        prepare_heap();
    }
    return command->run(command, arguments);
}
