/* `--format perf`. The header is written last, so the capture is first made in a scratch file. */
#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/file.h"
#include "formats/format.h"
#include "formats/perf/repacker.h"

enum { LEVEL = 3, CHUNK_SIZE = 1 << 20 };

struct repacking {
    struct format_job job;
    const struct capture_info *info;
    struct repacker *repacker;
    int scratch;
};

static void *begin(const struct stream_source *source, const struct format_job *job) {
    const struct format_options *options = job->options;
    const char *refusal = source->info->swapped
                              ? "a capture of the other byte order cannot be repacked"
                          : source->is_filtered || options->stable
                              ? "format perf keeps every sample as it is, so it takes no filter"
                              : NULL;
    if (refusal) {
        error_set(job->error, "%s", refusal);
        return NULL;
    }
    struct repack_options repack = {.descriptor = open_scratch_file(job->error),
                                    .level = LEVEL,
                                    .symbolizer = *source->symbolizer_options};
    if (repack.descriptor < 0)
        return NULL;
    struct repacking *repacking = allocate(1, sizeof *repacking);
    *repacking = (struct repacking){
        *job, source->info, repacker_create(source->info, &repack, job->notes), repack.descriptor};
    return repacking;
}

static void take_record(void *state, const struct record *record) {
    repacker_take(((struct repacking *)state)->repacker, record);
}

static bool end(void *state) {
    struct repacking *repacking = state;
    struct repack_result result;
    struct bytes capture = {0};
    const struct capture_info *info = repacking->info;
    bool done = repacker_finish(repacking->repacker, info->has_run ? &info->run : NULL, &result) &&
                map_file(repacking->scratch, result.size, &capture);
    if (!done)
        error_set(repacking->job.error, "%s: %m",
                  errno == ENOTSUP ? "it adds events after its first samples"
                                   : "cannot write a temporary file (TMPDIR)");
    for (struct cursor rest = cursor_over(capture, false); rest.left;) {
        struct bytes chunk = cursor_bytes(&rest, rest.left < CHUNK_SIZE ? rest.left : CHUNK_SIZE);
        output_bytes(repacking->job.output, chunk.data, chunk.size);
        release_pages(chunk);
    }
    if (result.cut[CUT_NO_BINARY])
        note(repacking->job.notes,
             "%" PRIu64 " stacks end in a binary that is not here; keep the original, or repack it "
             "with --symfs",
             result.cut[CUT_NO_BINARY]);
    unmap_file(capture);
    close(repacking->scratch);
    free(repacking);
    return done;
}

const struct stream_writer perf_writer = {.begin = begin, .record = take_record, .end = end};
