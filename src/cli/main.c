#include <malloc.h>

#include "cli/commands.h"
#include "cli/diagnostics.h"

int main(int count, char **arguments) {
    (void)count;
    /* Large arrays grow by doubling; taking them from the heap saves faulting in each anew. */
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 128 << 20);
    arguments++;
    if (*arguments && (!strcmp(*arguments, "--version") || !strcmp(*arguments, "version"))) {
        puts("profconv " PROFCONV_VERSION);
        return STATUS_DONE;
    }
    if (*arguments && (!strcmp(*arguments, "--help") || !strcmp(*arguments, "-h")))
        return help_command.run(&help_command, arguments + 1);
    const struct command *command = commands[0];
    for (const struct command *const *named = commands; *arguments && *named; named++) {
        if (!strcmp(*arguments, (*named)->name)) {
            command = *named;
            arguments++;
            break;
        }
    }
    if (command != &record_command) /* which first starts its workload as it would start anywhere */
        prepare_process();
    return command->run(command, arguments);
}
