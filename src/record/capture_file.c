#include "record/capture_file.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

bool capture_file_open(struct capture_file *file, const char *path, struct error *error) {
    struct stat status;
    *file = (struct capture_file){.descriptor = -1};
    if (!strcmp(path, "-")) {
        if (isatty(STDOUT_FILENO))
            return fail(error, "a capture is not text, and standard output is a terminal");
        file->descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
        file->is_pipe = true;
    } else if (!stat(path, &status) && !S_ISREG(status.st_mode)) {
        file->descriptor = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
        file->is_pipe = file->descriptor >= 0 && lseek(file->descriptor, 0, SEEK_CUR) < 0;
    } else {
        char *followed = realpath(path, NULL);
        file->path = followed ? followed : copy_text(path);
        file->temporary = format_text("%s.XXXXXX", file->path);
        file->descriptor = mkostemp(file->temporary, O_CLOEXEC);
    }
    return file->descriptor >= 0 || fail(error, "cannot write %s: %m", path);
}

bool capture_file_install(struct capture_file *file, struct error *error) {
    if (!file->temporary)
        return true;
    struct stat status;
    char *old = format_text("%s.old", file->path);
    bool has_old = !stat(file->path, &status) && status.st_size;
    bool done = (!(has_old && rename(file->path, old)) && !rename(file->temporary, file->path)) ||
                fail(error, "cannot replace %s: %m", file->path);
    free(old);
    if (done) {
        free(file->temporary);
        file->temporary = NULL;
    }
    return done;
}

void capture_file_close(struct capture_file *file) {
    if (file->descriptor >= 0) {
        close(file->descriptor);
        if (file->temporary)
            unlink(file->temporary);
    }
    free(file->temporary);
    free(file->path);
}
