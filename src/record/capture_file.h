/* The file that a recording goes to. It takes its name only once the workload has started. */
#pragma once

#include "base/error.h"

struct capture_file {
    int descriptor;
    bool is_pipe;
    char *path;
    char *temporary; /* its name until then; NULL for a pipe or device */
};

/* "-" is standard output. Close it even on failure. */
bool capture_file_open(struct capture_file *file, const char *path, struct error *error);
/* Keeps what had that name as PATH.old. */
bool capture_file_install(struct capture_file *file, struct error *error);
void capture_file_close(struct capture_file *file);
