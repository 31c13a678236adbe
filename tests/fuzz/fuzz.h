/* What the libFuzzer targets share. */
#pragma once

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/commands.h"
#include "formats/format.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Reports on the bytes, in a format that their number picks, beside the files of run.py. */
static inline void convert_bytes(const uint8_t *data, size_t size) {
    static char *const views[] = {"--children", "--hierarchy",           "--lines",
                                  "--stable",   "--show-ref-call-graph", "--max-stack=3",
                                  "--header"};
    size_t count = 1;
    while (formats[count])
        count++;
    int file = memfd_create("input", 0);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    write_fully(file, data, size);
    report_command.run(&report_command,
                       (char *[]){path, "-q", "-j1", "--symfs=/dev/null", "--kallsyms=kallsyms",
                                  "--format", (char *)formats[size % count]->name,
                                  views[size % COUNT_OF(views)], "-o", "/dev/null", NULL});
    close(file);
}
