#include "writer/atomic_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

/* The folder that holds `path`, followed by `name`. */
static char *beside(const char *path, const char *name) {
    return format_text("%.*s%s", (int)(base_name(path) - path), path, name);
}

static char *temporary_name(const char *target) {
    char name[48];
    snprintf(name, sizeof name, ".profconv-%08x%08x", arc4random(), arc4random());
    return beside(target, name);
}

/* A nameless file leaves nothing behind even after SIGKILL, but NFS and others lack them. */
static int open_unpublished(struct atomic_file *file, unsigned mode) {
    char *folder = beside(file->target, ".");
    int descriptor =
        access("/proc/self/fd", X_OK) ? -1 : open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
    free(folder);
    if (descriptor >= 0)
        return descriptor;
    file->temporary = temporary_name(file->target);
    return open(file->temporary, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
}

static bool is_standard_output(const struct stat *status) {
    struct stat standard;
    return !fstat(STDOUT_FILENO, &standard) && standard.st_dev == status->st_dev &&
           standard.st_ino == status->st_ino;
}

bool atomic_file_open(struct atomic_file *file, const char *path, unsigned mode,
                      struct error *error) {
    struct stat status;
    bool named = path && strcmp(path, "-") != 0;
    bool exists = named && !stat(path, &status);
    *file = (struct atomic_file){.name = copy_text(named ? path : "standard output")};
    if (!named || (exists && is_standard_output(&status))) {
        file->descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    } else if (exists && !S_ISREG(status.st_mode)) {
        file->descriptor = open(path, O_WRONLY | O_CLOEXEC);
    } else if (exists && access(path, W_OK)) {
        file->descriptor = -1;
    } else {
        file->target = exists ? realpath(path, NULL) : copy_text(path);
        file->descriptor = file->target ? open_unpublished(file, mode) : -1;
        if (exists && file->descriptor >= 0)
            fchmod(file->descriptor, status.st_mode & mode);
    }
    if (file->descriptor >= 0)
        return true;
    error_set(error, "cannot write %s: %m", file->name);
    atomic_file_close(file);
    return false;
}

void atomic_file_write(struct atomic_file *file, struct bytes bytes) {
    if (!file->failure && !write_fully(file->descriptor, bytes.data, bytes.size))
        file->failure = errno;
}

static bool publish(struct atomic_file *file) {
    if (!file->temporary) {
        char link[32];
        snprintf(link, sizeof link, "/proc/self/fd/%d", file->descriptor);
        file->temporary = temporary_name(file->target);
        if (linkat(AT_FDCWD, link, AT_FDCWD, file->temporary, AT_SYMLINK_FOLLOW))
            return false;
    }
    int descriptor = file->descriptor;
    file->descriptor = -1;
    return !close(descriptor) && !rename(file->temporary, file->target);
}

bool atomic_file_commit(struct atomic_file *file, struct error *error) {
    if (!file->failure && file->target && !publish(file))
        file->failure = errno;
    if (file->failure == EPIPE) /* the reader has seen enough, which needs no message */
        return fail(error, "%s", "");
    if (file->failure)
        return fail(error, "cannot write %s: %s", file->name, strerror(file->failure));
    return true;
}

void atomic_file_close(struct atomic_file *file) {
    if (file->descriptor >= 0)
        close(file->descriptor);
    if (file->temporary)
        unlink(file->temporary);
    free(file->name);
    free(file->target);
    free(file->temporary);
    *file = (struct atomic_file){.descriptor = -1};
}
