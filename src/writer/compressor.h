/* Streaming gzip and zstd. The same input gives the same bytes: no name or date is stored. */
#pragma once

#include "base/cursor.h"

enum compression { COMPRESS_GZIP, COMPRESS_ZSTD };

/* `outer`, if any, compresses this one's result and is owned by it. */
struct compressor *compressor_create(enum compression kind, struct compressor *outer);
void compressor_destroy(struct compressor *compressor);
/* What is ready after `input`; valid until the next call. */
struct bytes compressor_feed(struct compressor *compressor, struct bytes input, bool last);
