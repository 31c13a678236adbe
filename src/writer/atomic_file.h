/* A file that takes its name only when complete. Pipes and devices are written directly. */
#pragma once

#include "base/cursor.h"
#include "base/error.h"

struct atomic_file {
    int descriptor;
    int failure;     /* the errno of the first failed write */
    char *name;      /* as the user gave it */
    char *target;    /* with links followed; NULL when written directly */
    char *temporary; /* NULL while the file has no name at all */
};

/* NULL or "-" is standard output. `mode` is for a new file; an old one keeps its own. */
bool atomic_file_open(struct atomic_file *file, const char *path, unsigned mode,
                      struct error *error);
void atomic_file_write(struct atomic_file *file, struct bytes bytes);
bool atomic_file_commit(struct atomic_file *file, struct error *error);
void atomic_file_close(struct atomic_file *file);
