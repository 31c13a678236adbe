/* The bytes of an input, wherever they come from and however they are wrapped. */
#pragma once

#include "base/cursor.h"
#include "base/error.h"

struct input {
    const char *name;   /* for messages */
    struct bytes bytes; /* unwrapped from gzip or zstd */
    bool mapped;        /* backed by a file, so release_pages applies */
    const char *folder; /* set for a `perf record --threads` folder; `bytes` is its index */
    int descriptor;     /* of the file that it was read from, or -1 */
    uint64_t file_size;
    uint64_t modified;   /* wall-clock nanoseconds; the present for a pipe */
    struct error damage; /* empty unless the wrapping broke off */
};

/* "-" is standard input. `path` must outlive the input. */
bool input_open(struct input *input, const char *path, struct error *error);
/* What has gone from a mapped file reads as zeros, so ask this before believing what was read. */
bool input_is_intact(const struct input *input, struct error *error);
void input_close(struct input *input);

/* The most that `packed` compressed bytes may unpack to. */
uint64_t unpacked_size_limit(uint64_t packed);
