#include "cli/commands.h"
#include "cli/diagnostics.h"

int main(int count, char **arguments) {
    (void)count;
    arguments++;
    if (*arguments && (!strcmp(*arguments, "--version") || !strcmp(*arguments, "version"))) {
        puts("profconv " PROFCONV_VERSION);
        return STATUS_DONE;
    }
    if (*arguments && (!strcmp(*arguments, "--help") || !strcmp(*arguments, "-h")))
        return help_command.run(&help_command, arguments + 1);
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
