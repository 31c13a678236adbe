/* Where to look for the files that lend names, and how to know the right ones. */
#pragma once

#include "base/error.h"
#include "binary/elf_file.h"

/* From the command line; NULL where not given. */
struct search_options {
    const char *symfs, *kallsyms, *vmlinux;
    const char *build_id_cache; /* perf's ~/.debug */
    text_list debug_dirs;
    bool debuginfod;
};

/* The options, and how the recording relates to this machine. */
struct search {
    struct search_options options;
    const char *os_release;     /* of the recording; may be NULL */
    bool same_host, other_host; /* neither, if the capture does not say */
    bool same_release;
    bool live;             /* the recording is being made by this process, now */
    uint64_t began, ended; /* wall-clock nanoseconds; see capture_info */
};

struct binary_request {
    const struct map_record *map;    /* the first mapping of this file */
    struct build_id header_build_id; /* listed for the path when the recording ended */
    int32_t pid;                     /* the process that mapped it */
    uint64_t mapped_by;              /* a wall-clock time when it had been mapped */
};

/*
 * Opens the file that was recorded, or a copy with its build id. `*build_id` gets the id that
 * the recorded file is known to have had. Returns enum object_problem bits.
 */
uint32_t find_recorded_file(const struct search *search, const struct binary_request *request,
                            struct elf_file *file, struct build_id *build_id);

/* A separate debug file, by build id or by the debug link of `code`, which may be closed. */
bool find_debug_file(const struct search *search, const char *path, struct build_id build_id,
                     const struct elf_file *code, struct elf_file *found, struct notes *notes);

/* The one that all 64-bit processes on this machine have. */
struct build_id own_vdso_build_id(void);
