#include "repack/rewriter.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/file.h"

enum { LEVEL = 3, CHUNK_SIZE = 1 << 20 };

struct rewriter {
    const struct capture_info *info;
    struct notes *notes;
    struct repacker *repacker;
    int scratch;
};

struct rewriter *rewriter_create(const struct capture_info *info,
                                 const struct symbolizer_options *options, struct notes *notes,
                                 struct error *error) {
    if (info->swapped) {
        error_set(error, "a capture of the other byte order cannot be repacked");
        return NULL;
    }
    struct repack_options repack = {
        .descriptor = open_scratch_file(error), .level = LEVEL, .symbolizer = *options};
    if (repack.descriptor < 0)
        return NULL;
    struct rewriter *rewriter = allocate(1, sizeof *rewriter);
    *rewriter =
        (struct rewriter){info, notes, repacker_create(info, &repack, notes), repack.descriptor};
    return rewriter;
}

void rewriter_take(struct rewriter *rewriter, const struct record *record) {
    repacker_take(rewriter->repacker, record);
}

bool rewriter_finish(struct rewriter *rewriter, struct output *output, struct error *error) {
    struct repack_result result;
    struct bytes capture = {0};
    const struct capture_info *info = rewriter->info;
    bool done = repacker_finish(rewriter->repacker, info->has_run ? &info->run : NULL, &result) &&
                map_file(rewriter->scratch, result.size, &capture);
    if (!done)
        error_set(error, "%s: %m",
                  errno == ENOTSUP ? "it adds events after its first samples"
                                   : "cannot write a temporary file (TMPDIR)");
    for (struct cursor rest = cursor_over(capture, false); rest.left;) {
        struct bytes chunk = cursor_bytes(&rest, rest.left < CHUNK_SIZE ? rest.left : CHUNK_SIZE);
        output_bytes(output, chunk.data, chunk.size);
        release_pages(chunk);
    }
    if (result.cut[CUT_NO_BINARY])
        note(rewriter->notes,
             "%" PRIu64 " stacks end in a binary that is not here; keep the original, or repack it "
             "with --symfs",
             result.cut[CUT_NO_BINARY]);
    unmap_file(capture);
    close(rewriter->scratch);
    free(rewriter);
    return done;
}
