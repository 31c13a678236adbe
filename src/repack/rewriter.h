/* `--format perf`. The header is written last, so the capture is first made in a scratch file. */
#pragma once

#include "repack/repacker.h"
#include "writer/output.h"

/* NULL on failure. The arguments must outlive the rewriter. */
struct rewriter *rewriter_create(const struct capture_info *info,
                                 const struct symbolizer_options *options, struct notes *notes,
                                 struct error *error);
void rewriter_take(struct rewriter *rewriter, const struct record *record);
/* Writes the capture, and releases the rewriter. */
bool rewriter_finish(struct rewriter *rewriter, struct output *output, struct error *error);
