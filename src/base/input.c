#include "base/input.h"

#define ZLIB_CONST
#include <errno.h>
#include <fcntl.h>
#include <time.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include "base/file.h"

enum { CHUNK_SIZE = 1 << 20, MOST_IN_MEMORY = 32 << 20 };

/* Bytes of unknown number: in memory while they are few, then in a scratch file. */
struct spool {
    VECTOR(uint8_t) pending;
    int descriptor;
    uint64_t size;
};

static uint8_t *spool_room(struct spool *spool) {
    vector_reserve(&spool->pending, spool->pending.count + CHUNK_SIZE);
    return spool->pending.items + spool->pending.count;
}

static bool spool_grew(struct spool *spool, size_t added, struct error *error) {
    spool->pending.count += added;
    spool->size += added;
    if (spool->size <= MOST_IN_MEMORY)
        return true;
    if (spool->descriptor < 0 && (spool->descriptor = open_scratch_file(error)) < 0)
        return false;
    if (!write_fully(spool->descriptor, spool->pending.items, spool->pending.count))
        return fail(error, "cannot write a temporary file (TMPDIR): %m");
    spool->pending.count = 0;
    return true;
}

static void release_bytes(struct input *input) {
    if (input->mapped)
        unmap_file(input->bytes);
    else
        free((void *)input->bytes.data);
    input->bytes = (struct bytes){0};
}

/* Makes the spooled bytes the input's, and returns `filled` unless that fails. */
static bool spool_finish(struct spool *spool, bool filled, struct input *input,
                         struct error *error) {
    release_bytes(input);
    input->mapped = spool->descriptor >= 0;
    if (!input->mapped) {
        input->bytes = (struct bytes){spool->pending.items, spool->pending.count};
        return filled;
    }
    if (filled && !map_file(spool->descriptor, spool->size, &input->bytes))
        filled = fail(error, "cannot map a temporary file: %m");
    close(spool->descriptor);
    vector_deinit(&spool->pending);
    return filled;
}

/* No input starts with zeros, so /dev/zero and its like need not be read to their end. */
static bool is_hopeless(const struct spool *spool) {
    static const uint8_t zeros[8];
    return spool->descriptor < 0 && spool->size >= sizeof zeros &&
           !memcmp(spool->pending.items, zeros, sizeof zeros);
}

static bool read_stream(int descriptor, struct spool *spool, struct error *error) {
    while (!is_hopeless(spool)) {
        ssize_t size = read(descriptor, spool_room(spool), CHUNK_SIZE);
        if (size < 0 && errno != EINTR)
            return fail(error, "cannot read it: %m");
        if (!size)
            break;
        if (size > 0 && !spool_grew(spool, (size_t)size, error))
            return false;
    }
    return true;
}

uint64_t unpacked_size_limit(uint64_t packed) {
    return (1ULL << 30) + 2000 * packed;
}

static bool unwrapped_more(const struct input *input, struct spool *spool, size_t added,
                           struct error *error) {
    if (spool->size > unpacked_size_limit(input->bytes.size))
        return fail(error, "it unpacks to more than 1 GiB plus 2,000 times its size");
    return spool_grew(spool, added, error);
}

static bool is_gzip(struct bytes bytes) {
    return bytes.size >= 3 && !memcmp(bytes.data, "\x1f\x8b\x08", 3);
}

static bool is_zstd(struct bytes bytes) {
    struct cursor cursor = cursor_over(bytes, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    uint32_t magic = cursor_u32(&cursor);
    return magic == ZSTD_MAGICNUMBER ||
           (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

static bool unwrap_gzip(struct input *input, struct spool *spool, struct error *error) {
    z_stream stream = {0};
    if (inflateInit2(&stream, MAX_WBITS + 16) != Z_OK)
        out_of_memory();
    struct cursor rest = cursor_over(input->bytes, false);
    bool done = true;
    int status = Z_OK;
    while (done && status == Z_OK && !is_hopeless(spool)) {
        stream.next_in = rest.next;
        stream.avail_in = rest.left < CHUNK_SIZE ? (uInt)rest.left : CHUNK_SIZE;
        stream.next_out = spool_room(spool);
        stream.avail_out = CHUNK_SIZE;
        status = inflate(&stream, Z_NO_FLUSH);
        cursor_skip(&rest, (size_t)(stream.next_in - rest.next));
        done = unwrapped_more(input, spool, CHUNK_SIZE - stream.avail_out, error);
        if (status == Z_STREAM_END && is_gzip((struct bytes){rest.next, rest.left}))
            status = inflateReset(&stream);
    }
    if (status != Z_STREAM_END)
        error_set(&input->damage, "its gzip stream breaks off at offset %zu",
                  input->bytes.size - rest.left);
    inflateEnd(&stream);
    return done;
}

static bool unwrap_zstd(struct input *input, struct spool *spool, struct error *error) {
    ZSTD_DCtx *stream = require_memory(ZSTD_createDCtx());
    ZSTD_inBuffer in = {input->bytes.data, input->bytes.size, 0};
    bool done = true, more = true;
    size_t status = 0;
    while (done && more && !is_hopeless(spool)) {
        /* A block at a time, since zstd withholds all of a call's output on an error. */
        ZSTD_outBuffer out = {spool_room(spool), ZSTD_BLOCKSIZE_MAX, 0};
        status = ZSTD_decompressStream(stream, &out, &in);
        done = unwrapped_more(input, spool, out.pos, error);
        more = !ZSTD_isError(status) && (in.pos < in.size || (status && out.pos == out.size));
    }
    if (status)
        error_set(&input->damage, "its zstd stream breaks off at offset %zu", in.pos);
    ZSTD_freeDCtx(stream);
    return done;
}

static bool read_descriptor(struct input *input, int descriptor, struct error *error) {
    struct stat status;
    struct timespec modified;
    struct spool spool = {.descriptor = -1};
    if (!fstat(descriptor, &status) && S_ISREG(status.st_mode) && status.st_size) {
        modified = status.st_mtim;
        input->mapped = true;
        input->file_size = (uint64_t)status.st_size;
        if (!map_file(descriptor, (size_t)status.st_size, &input->bytes))
            return fail(error, "cannot map it: %m");
    } else if (isatty(descriptor)) {
        return fail(error, "it is a terminal; give a file or a pipe");
    } else {
        if (!spool_finish(&spool, read_stream(descriptor, &spool, error), input, error))
            return false;
        clock_gettime(CLOCK_REALTIME, &modified);
    }
    input->modified = nanoseconds_of(modified);
    spool = (struct spool){.descriptor = -1};
    if (is_gzip(input->bytes))
        return spool_finish(&spool, unwrap_gzip(input, &spool, error), input, error);
    if (is_zstd(input->bytes))
        return spool_finish(&spool, unwrap_zstd(input, &spool, error), input, error);
    return true;
}

bool input_open(struct input *input, const char *path, struct error *error) {
    bool is_standard = !strcmp(path, "-");
    *input = (struct input){.name = is_standard ? "standard input" : path, .descriptor = -1};
    int descriptor = is_standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (descriptor < 0)
        return fail(error, "cannot open it: %m");
    struct stat status;
    if (!fstat(descriptor, &status) && S_ISDIR(status.st_mode)) {
        close(descriptor);
        char *index = format_text("%s/data", path);
        descriptor = open_regular_file(index, &status);
        free(index);
        if (descriptor < 0)
            return fail(error, "it is a folder, and not one from `perf record --threads`");
        input->folder = path;
    }
    if (read_descriptor(input, input->descriptor = descriptor, error))
        return true;
    input_close(input);
    return false;
}

bool input_is_intact(const struct input *input, struct error *error) {
    struct stat status;
    return fstat(input->descriptor, &status) || (uint64_t)status.st_size >= input->file_size ||
           fail(error, "it was cut short while it was being read");
}

void input_close(struct input *input) {
    if (input->descriptor >= 0)
        close(input->descriptor);
    input->descriptor = -1;
    release_bytes(input);
}
