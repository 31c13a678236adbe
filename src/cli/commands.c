#include "cli/commands.h"

#include <signal.h>
#include <sys/resource.h>

const struct command *const commands[] = {&report_command, &record_command, &diff_command,
                                          &batch_command,  &help_command,   NULL};

void prepare_process(void) {
    struct rlimit files;
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    if (!getrlimit(RLIMIT_NOFILE, &files)) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
}
