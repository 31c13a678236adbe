#include "writer/compressor.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "base/vector.h"

enum { STEP = 128 << 10, ZSTD_LEVEL = 6, GZIP_WINDOW_BITS = 15 + 16 };

struct compressor {
    ZSTD_CCtx *zstd; /* NULL for gzip */
    z_stream gzip;
    VECTOR(uint8_t) ready;
    struct compressor *outer;
};

struct compressor *compressor_create(enum compression kind, struct compressor *outer) {
    struct compressor *compressor = allocate(1, sizeof *compressor);
    compressor->outer = outer;
    if (kind == COMPRESS_ZSTD) {
        compressor->zstd = require_memory(ZSTD_createCCtx());
        ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_compressionLevel, ZSTD_LEVEL);
        ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_checksumFlag, 1);
    } else if (deflateInit2(&compressor->gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS,
                            8, Z_DEFAULT_STRATEGY) != Z_OK) {
        out_of_memory();
    }
    return compressor;
}

void compressor_destroy(struct compressor *compressor) {
    if (!compressor)
        return;
    if (compressor->zstd)
        ZSTD_freeCCtx(compressor->zstd);
    else
        deflateEnd(&compressor->gzip);
    vector_deinit(&compressor->ready);
    compressor_destroy(compressor->outer);
    free(compressor);
}

static void feed_zstd(struct compressor *compressor, struct bytes input, bool last) {
    ZSTD_inBuffer in = {input.data, input.size, 0};
    size_t pending;
    do {
        vector_reserve(&compressor->ready, compressor->ready.count + STEP);
        ZSTD_outBuffer out = {compressor->ready.items + compressor->ready.count, STEP, 0};
        pending =
            ZSTD_compressStream2(compressor->zstd, &out, &in, last ? ZSTD_e_end : ZSTD_e_continue);
        if (ZSTD_isError(pending))
            out_of_memory();
        compressor->ready.count += out.pos;
    } while (in.pos < in.size || (last && pending));
}

static void feed_gzip(struct compressor *compressor, struct bytes input, bool last) {
    z_stream *stream = &compressor->gzip;
    struct cursor rest = cursor_over(input, false);
    do {
        if (!stream->avail_in) {
            struct bytes piece = cursor_bytes(&rest, rest.left < STEP ? rest.left : STEP);
            stream->next_in = piece.data;
            stream->avail_in = (uInt)piece.size;
        }
        vector_reserve(&compressor->ready, compressor->ready.count + STEP);
        stream->next_out = compressor->ready.items + compressor->ready.count;
        stream->avail_out = STEP;
        deflate(stream, last && !rest.left ? Z_FINISH : Z_NO_FLUSH);
        compressor->ready.count += STEP - stream->avail_out;
    } while (rest.left || !stream->avail_out);
}

struct bytes compressor_feed(struct compressor *compressor, struct bytes input, bool last) {
    compressor->ready.count = 0;
    (compressor->zstd ? feed_zstd : feed_gzip)(compressor, input, last);
    struct bytes ready = {compressor->ready.items, compressor->ready.count};
    return compressor->outer ? compressor_feed(compressor->outer, ready, last) : ready;
}
