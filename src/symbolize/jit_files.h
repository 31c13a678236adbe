/* The jitdump and the perf map of one process: finding them, trusting them and asking both. */
#pragma once

#include "binary/search.h"
#include "perfdata/capture_info.h"
#include "symbolize/jit.h"

struct jit_file {
    const char *path; /* NULL if the process has none */
    int descriptor;   /* held from when the process lived */
    bool is_held, is_read;
    struct bytes bytes;
    VECTOR(uint8_t) unflushed; /* what its writer held back while the file had `flushed_size` */
    size_t flushed_size;
    struct jit jit;
};

/* Zeroed, with `pid` and the map's path set, is ready. */
struct jit_files {
    int32_t pid;
    bool is_of_new_process; /* which began during the recording */
    bool is_missing;        /* neither was there when they were read */
    struct jit_file dump, map;
};

bool is_jit_dump(const char *path);

void jit_files_deinit(struct jit_files *files);

/* Opens the files of a live process, so that they can be read after it is gone. */
void jit_files_hold(struct jit_files *files, const struct search *search);
/* Reads those that have not been read. */
void jit_files_read(struct jit_files *files, const struct search *search,
                    const struct capture_info *info, struct notes *notes);
/* As jit_frames. The jitdump knows times and lines, so it goes first. */
uint64_t jit_files_frames(struct jit_files *files, uint64_t address, uint64_t time,
                          enum detail detail, source_frames *frames);
