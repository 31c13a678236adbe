/*
 * Where bytes go: standard output, a file that appears whole or not at all, or memory.
 * Writes do not report failure; the first one is remembered for output_commit.
 */
#pragma once

#include "base/error.h"
#include "base/text.h"

/* A zeroed output collects in `buffer`; release it with output_discard. */
struct output {
    char *buffer;
    size_t used, capacity;
    struct destination *destination;
    void (*empty)(struct output *output); /* or else this may take a large buffer's bytes */
};

/* NULL or "-" is standard output. A name that ends in .gz or .zst is compressed. */
bool output_open(struct output *output, const char *path, unsigned mode, struct error *error);
/* Finishes the output and gives a file its name. Releases the output either way. */
bool output_commit(struct output *output, struct error *error);
/* Releases the output; a file is left as it was before output_open. */
void output_discard(struct output *output);

/* For formats that are gzip by definition. Call before writing; .gz adds no second layer. */
void output_use_gzip(struct output *output);
/* For a terminal. Call before writing; the shell command runs only if the text does not fit. */
void output_use_pager(struct output *output, const char *command);
bool output_is_terminal(const struct output *output);
/* True once a write has failed, so that long loops can stop early. */
bool output_failed(const struct output *output);
/* The length of a path without its .gz or .zst. */
size_t uncompressed_name_length(const char *path);
/* Whether the path, which may be NULL, ends so before any .gz or .zst. */
bool has_ending(const char *path, const char *ending);

void output_make_room(struct output *output, size_t size);

/* Counts `size` bytes as written and returns them for the caller to fill. */
static inline char *output_claim(struct output *output, size_t size) {
    if (__builtin_expect(size >= output->capacity - output->used, 0))
        output_make_room(output, size);
    output->used += size;
    return output->buffer + output->used - size;
}

static inline void output_bytes(struct output *output, const void *bytes, size_t size) {
    if (size)
        memcpy(output_claim(output, size), bytes, size);
}

static inline void output_text(struct output *output, const char *text) {
    output_bytes(output, text, strlen(text));
}

static inline void output_char(struct output *output, char byte) {
    *output_claim(output, 1) = byte;
}

static inline void output_repeat(struct output *output, char byte, size_t count) {
    memset(output_claim(output, count), byte, count);
}

void output_decimal(struct output *output, uint64_t value);
/* Lower case, no prefix, no padding. */
void output_hex(struct output *output, uint64_t value);
void output_format(struct output *output, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
