/* What the libFuzzer targets share. */
#pragma once

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/commands.h"
#include "formats/format.h"
#include "reader/capture.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

extern const struct format perf_format;

/* The format whose parser gets these bytes, or NULL. */
static inline const struct format *parser_of(struct bytes bytes) {
    if (is_capture(bytes))
        return &perf_format;
    EACH_FORMAT (format)
        if (format->recognise && format->recognise(bytes))
            return format;
    return NULL;
}

/* One of the outputs that the input can give. Any other is refused before the input is parsed. */
static inline const char *pick_output(size_t number, bool from_capture) {
    for (;;)
        EACH_FORMAT (format)
            if (can_write(format, OF_PROFILE) && (from_capture || !needs_a_capture(format)) &&
                !number--)
                return format->name;
}

/* Reports on the bytes, in a format and view that their number picks, beside the files of run.py.
 */
static inline void convert_bytes(struct bytes bytes) {
    static char *const views[] = {"--children", "--hierarchy",           "--lines",
                                  "--stable",   "--show-ref-call-graph", "--max-stack=3",
                                  "--header"};
    int file = memfd_create("input", 0);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    write_fully(file, bytes.data, bytes.size);
    char *output = (char *)pick_output(bytes.size / COUNT_OF(views), is_capture(bytes));
    report_command.run(&report_command,
                       (char *[]){path, "-q", "-j1", "--symfs=/dev/null", "--kallsyms=kallsyms",
                                  "--format", output, views[bytes.size % COUNT_OF(views)], "-o",
                                  "/dev/null", NULL});
    close(file);
}

/* A whole target. It rejects bytes that would go to another parser, or to none. */
static inline int fuzz_parser(const struct format *own, const uint8_t *data, size_t size) {
    struct bytes bytes = {data, size};
    if (parser_of(bytes) != own)
        return -1;
    convert_bytes(bytes);
    return 0;
}
