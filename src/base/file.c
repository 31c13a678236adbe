#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

int open_regular_file(const char *path, struct stat *status) {
    /* Merely opening a device can act on it, so look first, and again once it is open. */
    if (stat(path, status))
        return -1;
    if (S_ISREG(status->st_mode)) {
        int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
        if (descriptor < 0 || (!fstat(descriptor, status) && S_ISREG(status->st_mode)))
            return descriptor;
        close(descriptor);
    }
    errno = EINVAL;
    return -1;
}

bool map_file(int descriptor, size_t size, struct bytes *bytes) {
    void *data = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0) : NULL;
    *bytes = data == MAP_FAILED ? (struct bytes){0} : (struct bytes){data, size};
    return data != MAP_FAILED;
}

void unmap_file(struct bytes bytes) {
    if (bytes.size)
        munmap((void *)bytes.data, bytes.size);
}

void release_pages(struct bytes mapped) {
    size_t into_page = (uintptr_t)mapped.data % (size_t)getpagesize();
    if (mapped.size)
        madvise((void *)(mapped.data - into_page), mapped.size + into_page, MADV_DONTNEED);
}

/* MADV_POPULATE_READ costs more, since it also visits each page. */
void fetch_pages(struct bytes mapped) {
    enum { MAPPED_BY_A_FAULT = 64 << 10 };
    for (size_t at = 0; at < mapped.size; at += MAPPED_BY_A_FAULT)
        (void)*(const volatile uint8_t *)(mapped.data + at);
}

const char *scratch_folder(void) {
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

int open_scratch_file(struct error *error) {
    const char *folder = scratch_folder();
    char *path = format_text("%s/profconv-XXXXXX", folder);
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor < 0)
        error_set(error, "cannot make a temporary file in %s (TMPDIR): %m", folder);
    else
        unlink(path);
    free(path);
    return descriptor;
}

bool write_fully(int descriptor, const void *bytes, size_t size) {
    for (const char *next = bytes; size;) {
        ssize_t written = write(descriptor, next, size);
        if (written < 0 && errno == EINTR)
            continue;
        if (written < 0)
            return false;
        next += written;
        size -= (size_t)written;
    }
    return true;
}

char *read_text_file(const char *path, size_t limit) {
    struct stat status;
    int descriptor = open_regular_file(path, &status);
    if (descriptor < 0)
        return NULL;
    VECTOR(char) text = {0};
    vector_reserve(&text, ((size_t)status.st_size < limit ? (size_t)status.st_size : limit) + 4096);
    for (ssize_t size = 1; size > 0 && text.count<limit; text.count += size> 0 ? size : 0) {
        vector_reserve(&text, text.count + 4096);
        size_t room = text.capacity - text.count;
        size = read(descriptor, text.items + text.count,
                    room < limit - text.count ? room : limit - text.count);
    }
    close(descriptor);
    vector_push(&text, 0);
    return text.items;
}

bool make_folders(const char *path, struct error *error) {
    char *partial = copy_text(path);
    for (char *slash = partial; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = 0;
        mkdir(partial, 0777);
    }
    free(partial);
    return !mkdir(path, 0777) || errno == EEXIST || fail(error, "cannot make %s: %m", path);
}
