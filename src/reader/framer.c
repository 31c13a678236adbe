#include "reader/framer.h"

#include <inttypes.h>
#include <zstd.h>

#include "base/file.h"
#include "base/parallel.h"
#include "base/queue.h"

enum {
    PLAIN_BLOCK_SIZE = 2 << 20,
    UNPACKED_BLOCK_SIZE = 1 << 20,
    LARGEST_UNPACKED_RECORD = 256 << 20,
    BLOCKS_AHEAD = 4
};

struct framer {
    const struct region *region, *regions_end;
    struct framing framing;
    struct cursor rest; /* of the region */
    size_t swept;       /* of the region */
    uint64_t size_done, size_in_all;
    struct framer_findings findings;

    /* From a region's first compressed record on, all its records are copied to `unpacked`. */
    ZSTD_DCtx *stream;
    ZSTD_inBuffer packed;
    bool stream_has_more;
    uint64_t packed_offset, unpacked_size;
    VECTOR(uint8_t) unpacked;
    size_t whole; /* what follows in `unpacked` is the start of a record */

    struct task task;
    struct queue ahead;
};

static uint64_t position(const struct framer *framer) {
    return framer->region->offset + framer->region->bytes.size - framer->rest.left;
}

/* Gives up on the rest of the region. */
static void damaged(struct framer *framer, const char *what, uint64_t offset) {
    const char *file = framer->region->file;
    if (!*framer->findings.damage.message)
        error_set(&framer->findings.damage, "%s at offset %" PRIu64 "%s%s", what, offset,
                  file ? " of " : "", file ? file : "");
    cursor_skip(&framer->rest, framer->rest.left);
    framer->packed.pos = framer->packed.size;
    framer->stream_has_more = false;
    framer->unpacked.count = framer->whole;
}

/* A record's type has zero bytes and text has none, so the next record is where one shows. */
static bool skip_text(struct framer *framer) {
    const uint8_t *next = framer->rest.next, *zero = memchr(next, 0, framer->rest.left);
    bool little_endian = framer->framing.swapped == (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    ptrdiff_t length = zero ? zero - next - little_endian : (ptrdiff_t)framer->rest.left;
    if (!framer->framing.allows_text || length < 2)
        return false;
    for (ptrdiff_t i = 0; i < length && i < 8; i++)
        if (next[i] < ' ' && !strchr("\t\n\r\b\033", next[i]))
            return false;
    cursor_skip(&framer->rest, (size_t)length);
    framer->findings.text_bytes += (size_t)length;
    return true;
}

static bool is_whole(uint64_t extent, size_t left) {
    return extent >= sizeof(struct perf_event_header) && extent <= left;
}

static bool is_compressed(uint32_t type) {
    return type == RECORD_TYPE_COMPRESSED || type == RECORD_TYPE_COMPRESSED2;
}

static void pass_non_record(struct framer *framer, uint64_t extent) {
    if (!skip_text(framer))
        damaged(framer,
                extent > framer->rest.left || framer->rest.left < 8 ? "a record is cut off"
                                                                    : "there is no valid record",
                position(framer));
}

/* Each header tells where the next is, so among small records all lines are fetched ahead. */
static void prefetch_past_small_record(struct cursor rest, size_t size) {
    enum { SMALL = 1536, AHEAD = 4096 };
    if (size < SMALL && AHEAD + size < rest.left)
        prefetch_all(rest.next + AHEAD, size);
}

static struct block frame_plain(struct framer *framer) {
    struct block block = {.bytes.data = framer->rest.next,
                          .owner = framer->region->mapped ? BLOCK_IN_MAPPED_FILE : BLOCK_BORROWED};
    if (framer->region->mapped)
        fetch_pages((struct bytes){framer->rest.next, framer->rest.left < PLAIN_BLOCK_SIZE
                                                          ? framer->rest.left
                                                          : PLAIN_BLOCK_SIZE});
    while (framer->rest.left && block.bytes.size < PLAIN_BLOCK_SIZE) {
        uint32_t type;
        uint64_t extent = record_extent(framer->rest, &type);
        if (!is_whole(extent, framer->rest.left)) {
            pass_non_record(framer, extent);
            break;
        }
        if (is_compressed(type)) {
            framer->stream = require_memory(ZSTD_createDCtx());
            break;
        }
        prefetch_past_small_record(framer->rest, extent);
        block.bytes.size += take_record(&framer->rest, &type).size;
    }
    return block;
}

static void unpack_some(struct framer *framer) {
    vector_reserve(&framer->unpacked, framer->unpacked.count + ZSTD_BLOCKSIZE_MAX);
    ZSTD_outBuffer out = {framer->unpacked.items + framer->unpacked.count, ZSTD_BLOCKSIZE_MAX, 0};
    size_t status = ZSTD_decompressStream(framer->stream, &out, &framer->packed);
    framer->unpacked.count += out.pos;
    framer->unpacked_size += out.pos;
    framer->stream_has_more = framer->packed.pos < framer->packed.size || out.pos == out.size;
    struct cursor tail = cursor_over((struct bytes){framer->unpacked.items, framer->unpacked.count},
                                     framer->framing.swapped);
    cursor_skip(&tail, framer->whole);
    uint32_t type;
    uint64_t extent;
    while (extent = record_extent(tail, &type), is_whole(extent, tail.left)) {
        cursor_skip(&tail, extent);
        framer->whole += extent;
    }
    if (ZSTD_isError(status) ||
        (tail.left >= 16 && (extent < 8 || extent > LARGEST_UNPACKED_RECORD)))
        damaged(framer, "a compressed record is broken", framer->packed_offset);
    else if (framer->unpacked_size > unpacked_size_limit(framer->size_in_all))
        damaged(framer, "the data unpacks to more than 1 GiB plus 2,000 times its size",
                framer->packed_offset);
}

/* A plain record can come between the halves of a compressed one, and goes before it. */
static void insert_plain(struct framer *framer, struct bytes record) {
    vector_reserve(&framer->unpacked, framer->unpacked.count + record.size);
    uint8_t *place = framer->unpacked.items + framer->whole;
    memmove(place + record.size, place, framer->unpacked.count - framer->whole);
    memcpy(place, record.data, record.size);
    framer->unpacked.count += record.size;
    framer->whole += record.size;
}

static void take_outer_record(struct framer *framer) {
    uint32_t type;
    uint64_t extent = record_extent(framer->rest, &type);
    bool is_cut = extent > framer->rest.left;
    if (!is_whole(extent, framer->rest.left) && !(is_cut && is_compressed(type))) {
        pass_non_record(framer, extent);
        return;
    }
    if (!is_compressed(type)) {
        insert_plain(framer, cursor_bytes(&framer->rest, extent));
        return;
    }
    framer->packed_offset = position(framer);
    struct cursor body = cursor_take(&framer->rest, is_cut ? framer->rest.left : extent);
    if (is_cut) /* its whole zstd blocks still count */
        error_set(&framer->findings.damage, "a record is cut off at offset %" PRIu64,
                  framer->packed_offset);
    cursor_skip(&body, sizeof(struct perf_event_header));
    uint64_t size = type == RECORD_TYPE_COMPRESSED2 ? cursor_u64(&body) : body.left;
    framer->packed = (ZSTD_inBuffer){body.next, size < body.left ? size : body.left, 0};
    framer->stream_has_more = true;
    framer->findings.compressed_records++;
}

static struct block frame_unpacked(struct framer *framer) {
    vector_reserve(&framer->unpacked, UNPACKED_BLOCK_SIZE + 2 * ZSTD_BLOCKSIZE_MAX);
    while (framer->whole < UNPACKED_BLOCK_SIZE && (framer->stream_has_more || framer->rest.left)) {
        if (framer->stream_has_more)
            unpack_some(framer);
        else
            take_outer_record(framer);
    }
    size_t partial = framer->unpacked.count - framer->whole;
    struct block block = {{framer->unpacked.items, framer->whole}, BLOCK_ALLOCATED, 0};
    memset(&framer->unpacked, 0, sizeof framer->unpacked);
    framer->whole = 0;
    if (partial && !framer->stream_has_more && !framer->rest.left)
        damaged(framer, "a compressed record is cut off", framer->packed_offset);
    else if (partial)
        vector_append(&framer->unpacked, block.bytes.data + block.bytes.size, partial);
    return block;
}

/*
 * Compressed input is done with once it is unpacked. Plain blocks are released by their users, but
 * a fault also maps the pages around it, and so brings some back.
 */
static void sweep_behind(struct framer *framer) {
    const struct region *region = framer->region;
    size_t lag = framer->stream ? 0 : 64 << 20, step = framer->stream ? 1 << 20 : 16 << 20;
    for (; region->mapped && region->bytes.size - framer->rest.left > framer->swept + step + lag;
         framer->swept += step)
        release_pages((struct bytes){region->bytes.data + framer->swept, step});
}

static bool frame_block(struct framer *framer, struct block *block) {
    while (framer->region < framer->regions_end) {
        if (framer->rest.left || framer->stream_has_more) {
            *block = framer->stream ? frame_unpacked(framer) : frame_plain(framer);
            sweep_behind(framer);
            block->progress =
                (double)(framer->size_done + framer->region->bytes.size - framer->rest.left) /
                (double)framer->size_in_all;
            return true;
        }
        ZSTD_freeDCtx(framer->stream);
        framer->stream = NULL;
        framer->size_done += framer->region->bytes.size;
        framer->swept = 0;
        if (++framer->region < framer->regions_end)
            framer->rest = cursor_over(framer->region->bytes, framer->framing.swapped);
    }
    return false;
}

static void frame_ahead(void *context) {
    struct framer *framer = context;
    struct block block;
    while (frame_block(framer, &block)) {
        if (!queue_put(&framer->ahead, &block)) {
            block_release(&block);
            break;
        }
    }
    queue_close(&framer->ahead);
}

struct framer *framer_create(const struct region *regions, size_t count, struct framing framing,
                             bool use_thread) {
    struct framer *framer = allocate(1, sizeof *framer);
    *framer = (struct framer){.region = regions,
                              .regions_end = regions + count,
                              .framing = framing,
                              .rest = cursor_over(regions->bytes, framing.swapped)};
    for (size_t i = 0; i < count; i++)
        framer->size_in_all += regions[i].bytes.size;
    queue_init(&framer->ahead, BLOCKS_AHEAD, sizeof(struct block));
    task_start(&framer->task, use_thread, frame_ahead, framer);
    return framer;
}

void framer_destroy(struct framer *framer) {
    if (!framer)
        return;
    queue_close(&framer->ahead);
    if (framer->task.has_thread)
        task_wait(&framer->task);
    for (struct block block; queue_take(&framer->ahead, &block);)
        block_release(&block);
    queue_deinit(&framer->ahead);
    ZSTD_freeDCtx(framer->stream);
    vector_deinit(&framer->unpacked);
    free(framer);
}

bool framer_next(struct framer *framer, struct block *block) {
    return framer->task.has_thread ? queue_take(&framer->ahead, block) : frame_block(framer, block);
}

const struct framer_findings *framer_findings(const struct framer *framer) {
    return &framer->findings;
}
