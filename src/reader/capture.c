#include "reader/capture.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/file.h"
#include "base/sort.h"
#include "perfdata/decode.h"
#include "reader/metadata.h"
#include "reader/sorter.h"

enum { LEAST_FOR_A_THREAD = 256 << 10, ROUND_SLACK = 8 << 20 };

struct capture {
    const struct input *input;
    struct notes *notes;
    struct capture_info info;
    VECTOR(struct region) regions;
    struct framer *framer; /* NULL once all blocks are in the sorter */
    struct sorter *sorter;
    double progress;

    struct record record;
    bool record_is_ready; /* read ahead by capture_open */
    TABLE(struct record_count) counts;
    uint64_t unreadable;
    struct error damage, failure;
};

const char *record_type_name(uint32_t type) {
    static const char *const of_kernel[] = {NULL,
                                            "MMAP",
                                            "LOST",
                                            "COMM",
                                            "EXIT",
                                            "THROTTLE",
                                            "UNTHROTTLE",
                                            "FORK",
                                            "READ",
                                            "SAMPLE",
                                            "MMAP2",
                                            "AUX",
                                            "ITRACE_START",
                                            "LOST_SAMPLES",
                                            "SWITCH",
                                            "SWITCH_CPU_WIDE",
                                            "NAMESPACES",
                                            "KSYMBOL",
                                            "BPF_EVENT",
                                            "CGROUP",
                                            "TEXT_POKE",
                                            "AUX_OUTPUT_HW_ID",
                                            "CALLCHAIN_DEFERRED"};
    static const char *const of_tools[] = {
        "ATTR",           "EVENT_TYPE",    "TRACING_DATA",    "BUILD_ID",
        "FINISHED_ROUND", "ID_INDEX",      "AUXTRACE_INFO",   "AUXTRACE",
        "AUXTRACE_ERROR", "THREAD_MAP",    "CPU_MAP",         "STAT_CONFIG",
        "STAT",           "STAT_ROUND",    "EVENT_UPDATE",    "TIME_CONV",
        "FEATURE",        "COMPRESSED",    "FINISHED_INIT",   "COMPRESSED2",
        "BPF_METADATA",   "SCHEDSTAT_CPU", "SCHEDSTAT_DOMAIN"};
    if (type < COUNT_OF(of_kernel))
        return of_kernel[type];
    if (type - RECORD_TYPE_FIRST_USER < COUNT_OF(of_tools))
        return of_tools[type - RECORD_TYPE_FIRST_USER];
    return type > RECORD_TYPE_SIMPLEPERF && type <= RECORD_TYPE_SIMPLEPERF_LAST ? "SIMPLEPERF"
                                                                                : NULL;
}

static void count_records(struct capture *capture, uint32_t type, uint64_t added) {
    struct record_count count = {.type = type};
    table_get(&capture->counts, &count, sizeof count.type)->count += added;
}

static void end_input(struct capture *capture) {
    const struct framer_findings *findings = framer_findings(capture->framer);
    if (*findings->damage.message && *capture->damage.message)
        error_set(&capture->damage, "%s; %s", capture->damage.message, findings->damage.message);
    else if (*findings->damage.message)
        capture->damage = findings->damage;
    if (findings->text_bytes)
        note(capture->notes,
             "%" PRIu64 " bytes of text in the stream, likely the workload's "
             "output, were skipped",
             findings->text_bytes);
    if (sorter_counts(capture->sorter).samples)
        count_records(capture, PERF_RECORD_SAMPLE, sorter_counts(capture->sorter).samples);
    if (findings->compressed_records)
        count_records(capture, RECORD_TYPE_COMPRESSED, findings->compressed_records);
    vector_sort_by_key(&capture->counts); /* it is not searched again */
    vector_each (count, &capture->counts) {
        if (!record_type_name((uint32_t)count->type))
            note(capture->notes, "%" PRIu64 " records of unknown type %" PRIu64 " were skipped",
                 count->count, count->type);
        if (count->type == RECORD_TYPE_AUXTRACE)
            note(capture->notes, "its hardware trace (AUX data) is not decoded; samples are");
    }
    vector_each (event, &capture->info.events)
        note_unknown_fields(event, capture->notes);
    framer_destroy(capture->framer);
    capture->framer = NULL;
    sorter_end_input(capture->sorter);
}

/* Tools' records are read here, ahead of the kernel records that they describe. */
static void see_record(void *context, uint32_t type, struct bytes record) {
    struct capture *capture = context;
    count_records(capture, type, 1);
    if (type >= RECORD_TYPE_FIRST_USER && type != RECORD_TYPE_FINISHED_ROUND)
        capture->unreadable += !read_tool_record(&capture->info, record, capture->notes);
}

static bool feed_block(struct capture *capture) {
    struct block block;
    if (!framer_next(capture->framer, &block)) {
        end_input(capture);
        return true;
    }
    capture->progress = block.progress;
    return sorter_feed(capture->sorter, block, false, (struct record_watcher){see_record, capture},
                       &capture->failure);
}

const struct record *capture_next(struct capture *capture) {
    if (capture->record_is_ready) {
        capture->record_is_ready = false;
        return &capture->record;
    }
    while (!*capture->failure.message) {
        if (sorter_next(capture->sorter, &capture->record))
            return &capture->record;
        if (!capture->framer || !feed_block(capture))
            break;
    }
    struct stat status;
    vector_each (region, &capture->regions)
        if (region->file && !stat(region->file, &status) &&
            (size_t)status.st_size < region->bytes.size)
            error_set(&capture->failure, "%s was cut short while it was being read", region->file);
    uint64_t unreadable = capture->unreadable + sorter_counts(capture->sorter).malformed;
    if (unreadable && !*capture->damage.message)
        error_set(&capture->damage, "%" PRIu64 " records are malformed or of no listed event",
                  unreadable);
    return NULL;
}

/* The parts of a folder are data.0, data.1 and so on. */
static bool add_folder_parts(struct capture *capture, struct error *error) {
    for (unsigned number = 0;; number++) {
        char *path = format_text("%s/data.%u", capture->input->folder, number);
        struct region part = {.file = arena_text(&capture->info.arena, path, strlen(path)),
                              .mapped = true};
        free(path);
        struct stat status;
        int descriptor = open_regular_file(part.file, &status);
        if (descriptor < 0 && errno == ENOENT)
            return true;
        bool mapped = descriptor >= 0 && map_file(descriptor, (size_t)status.st_size, &part.bytes);
        if (mapped)
            vector_push(&capture->regions, part);
        else
            error_set(error, "cannot read %s: %m", part.file);
        if (descriptor >= 0)
            close(descriptor);
        if (!mapped)
            return false;
    }
}

static bool find_regions(struct capture *capture, struct error *error) {
    struct capture_info *info = &capture->info;
    struct region data;
    if (!read_header(info, capture->input, &data, capture->notes, &capture->damage, error))
        return false;
    if (*capture->input->damage.message)
        capture->damage = capture->input->damage;
    vector_push(&capture->regions,
                (struct region){.bytes = info->features[FEATURE_SIMPLEPERF_INITIAL_MAPS]});
    vector_push(&capture->regions, data);
    if (info->features[FEATURE_DIRECTORY].size && !capture->input->folder)
        return fail(error, "it is one part of a `perf record --threads` folder; give the folder");
    return !capture->input->folder || add_folder_parts(capture, error);
}

/* Without clock data, the file was last written about when its last sample was taken. */
static void estimate_dates(struct capture_info *info, uint64_t modified) {
    uint64_t length = info->last_sample_time - info->first_sample_time;
    info->ended = modified;
    if (!info->began_is_stored)
        info->began = length < modified ? modified - length : modified;
}

struct capture *capture_open(const struct input *input, unsigned threads, struct notes *notes,
                             struct error *error) {
    struct capture *capture = allocate(1, sizeof *capture);
    capture->input = input;
    capture->notes = notes;
    struct capture_info *info = &capture->info;
    if (find_regions(capture, error)) {
        bool is_large = input->bytes.size > LEAST_FOR_A_THREAD || input->folder;
        capture->framer = framer_create(capture->regions.items, capture->regions.count,
                                        (struct framing){info->swapped, info->pipe_mode},
                                        threads > 1 && is_large);
        capture->sorter = sorter_create(info, ROUND_SLACK, !input->folder);
        capture->record_is_ready = capture_next(capture) != NULL;
        estimate_dates(info, input->modified);
        if (info->events.count)
            return capture;
        error_set(error, "it describes no event%s%s", *capture->damage.message ? ": " : "",
                  capture->damage.message);
    }
    capture_close(capture);
    return NULL;
}

void capture_close(struct capture *capture) {
    if (!capture)
        return;
    framer_destroy(capture->framer);
    sorter_destroy(capture->sorter);
    vector_each (region, &capture->regions)
        if (region->file)
            unmap_file(region->bytes);
    vector_deinit(&capture->regions);
    table_deinit(&capture->counts);
    capture_info_deinit(&capture->info);
    free(capture);
}

const struct capture_info *capture_info(const struct capture *capture) {
    return &capture->info;
}

double capture_progress(const struct capture *capture) {
    return capture->progress;
}

const char *capture_damage(const struct capture *capture) {
    return *capture->damage.message ? capture->damage.message : NULL;
}

bool capture_failed(const struct capture *capture, struct error *error) {
    if (*capture->failure.message)
        *error = capture->failure;
    return *capture->failure.message;
}

const struct record_count *capture_record_counts(const struct capture *capture, size_t *types) {
    *types = capture->counts.count;
    return capture->counts.items;
}
