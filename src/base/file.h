/* Files that a capture names, and scratch files. */
#pragma once

#include <sys/stat.h>
#include <time.h>

#include "base/cursor.h"
#include "base/error.h"

/* A read-only descriptor, or -1 with errno set. A FIFO or device is never opened. */
int open_regular_file(const char *path, struct stat *status);
/* Maps `size` bytes read-only; the descriptor may then be closed. False with errno set. */
bool map_file(int descriptor, size_t size, struct bytes *bytes);
void unmap_file(struct bytes bytes);
/* Lets the kernel take back the pages of a mapped file. They stay readable. */
void release_pages(struct bytes mapped);
/* Maps them all at once. The CPU drops a prefetch from a page that has not been mapped. */
void fetch_pages(struct bytes mapped);

/* TMPDIR, or its default. */
const char *scratch_folder(void);
/* A nameless file in TMPDIR, or -1. */
int open_scratch_file(struct error *error);
/* With those that lead to it. */
bool make_folders(const char *path, struct error *error);
/* False with errno set. */
bool write_fully(int descriptor, const void *bytes, size_t size);

static inline uint64_t nanoseconds_of(struct timespec time) {
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static inline uint64_t time_on(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return nanoseconds_of(now);
}

/* Up to `limit` bytes of a regular file, such as one in /proc, terminated; or NULL. free() it. */
char *read_text_file(const char *path, size_t limit);
