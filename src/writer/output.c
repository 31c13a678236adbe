#include "writer/output.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/text.h"
#include "writer/atomic_file.h"
#include "writer/compressor.h"
#include "writer/pager.h"

enum { BUFFER_SIZE = 256 << 10 };

struct destination {
    struct atomic_file file;
    struct compressor *compressor;
    struct pager pager;
    bool gzip;
};

size_t uncompressed_name_length(const char *path) {
    return strlen(path) - (ends_with(path, ".gz") ? 3 : ends_with(path, ".zst") ? 4 : 0);
}

bool output_open(struct output *output, const char *path, unsigned mode, struct error *error) {
    struct atomic_file file;
    *output = (struct output){0};
    if (!atomic_file_open(&file, path, mode, error))
        return false;
    output->destination = allocate(1, sizeof *output->destination);
    output->destination->file = file;
    if (path && ends_with(path, ".gz"))
        output_use_gzip(output);
    else if (path && ends_with(path, ".zst"))
        output->destination->compressor = compressor_create(COMPRESS_ZSTD, NULL);
    return true;
}

void output_use_gzip(struct output *output) {
    struct destination *destination = output->destination;
    if (!destination->gzip)
        destination->compressor = compressor_create(COMPRESS_GZIP, destination->compressor);
    destination->gzip = true;
}

void output_use_pager(struct output *output, const char *command) {
    output->destination->pager.command = command;
}

static void flush(struct output *output, bool last) {
    struct destination *destination = output->destination;
    struct bytes bytes = {(const uint8_t *)output->buffer, output->used};
    if (destination->compressor)
        bytes = compressor_feed(destination->compressor, bytes, last);
    if (destination->pager.command && !fits_the_screen(destination->file.descriptor, bytes))
        pager_start(&destination->pager, destination->file.descriptor);
    atomic_file_write(&destination->file, bytes);
    output->used = 0;
}

bool output_commit(struct output *output, struct error *error) {
    flush(output, true);
    bool has_seen_enough =
        output->destination->pager.pid && output->destination->file.failure == EPIPE;
    bool done = has_seen_enough || atomic_file_commit(&output->destination->file, error);
    output_discard(output);
    return done;
}

void output_discard(struct output *output) {
    if (output->destination) {
        atomic_file_close(&output->destination->file);
        pager_wait(&output->destination->pager);
        compressor_destroy(output->destination->compressor);
    }
    free(output->destination);
    free(output->buffer);
    *output = (struct output){0};
}

bool output_is_terminal(const struct output *output) {
    return output->destination && isatty(output->destination->file.descriptor);
}

bool output_failed(const struct output *output) {
    return output->destination && output->destination->file.failure;
}

void output_make_room(struct output *output, size_t size) {
    if (output->destination && output->used)
        flush(output, false);
    else if (output->empty && output->used > BUFFER_SIZE)
        output->empty(output);
    size_t needed = output->used + size + 1;
    if (output->destination && needed < BUFFER_SIZE)
        needed = BUFFER_SIZE;
    output->buffer = vector_make_room(output->buffer, &output->capacity, needed, 1);
}

static inline void output_digits(struct output *output, uint64_t value, unsigned base) {
    char digits[MOST_DIGITS], *first = format_digits(digits + sizeof digits, value, base);
    output_bytes(output, first, (size_t)(digits + sizeof digits - first));
}

void output_decimal(struct output *output, uint64_t value) {
    output_digits(output, value, 10);
}

void output_hex(struct output *output, uint64_t value) {
    output_digits(output, value, 16);
}

void output_format(struct output *output, const char *format, ...) {
    for (size_t length = 0;;) {
        if (length >= output->capacity - output->used)
            output_make_room(output, length);
        size_t room = output->capacity - output->used;
        va_list arguments;
        va_start(arguments, format);
        int needed = vsnprintf(output->buffer + output->used, room, format, arguments);
        va_end(arguments);
        if (needed < 0)
            out_of_memory();
        length = (size_t)needed;
        if (length < room) {
            output->used += length;
            return;
        }
    }
}

bool has_ending(const char *path, const char *ending) {
    size_t length = path ? uncompressed_name_length(path) : 0;
    return length > strlen(ending) &&
           !strncmp(path + length - strlen(ending), ending, strlen(ending));
}
