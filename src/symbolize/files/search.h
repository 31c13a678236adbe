/* Where to look for the files that lend names, and what is known of the recording. */
#pragma once

#include "base/vector.h"

#include <stdbool.h>
#include <stdint.h>

typedef VECTOR(const char *) path_list;

/* From the command line; NULL where not given. */
struct search_options {
    const char *symfs, *kallsyms, *vmlinux;
    const char *build_id_cache; /* perf's ~/.debug */
    path_list debug_dirs;
    bool debuginfod;
};

/* Strings are NULL and times 0 where the capture is silent. */
struct recording {
    const char *hostname, *os_release, *arch;
    uint64_t began, ended; /* wall-clock nanoseconds; see capture_info */
    bool live;             /* being made by this process, now */
};
