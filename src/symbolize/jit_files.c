#include "symbolize/jit_files.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "base/remote.h"
#include "base/text.h"

bool is_jit_dump(const char *path) {
    return starts_with(base_name(path), "jit-") && ends_with(path, ".dump");
}

static void close_file(struct jit_file *file) {
    jit_deinit(&file->jit);
    unmap_file(file->bytes);
    vector_deinit(&file->unflushed);
    if (file->is_held)
        close(file->descriptor);
}

void jit_files_deinit(struct jit_files *files) {
    close_file(&files->dump);
    close_file(&files->map);
}

/* Frees `path`. */
static void hold(struct jit_file *file, char *path) {
    struct stat status;
    if (!file->is_held)
        file->is_held = (file->descriptor = open_regular_file(path, &status)) >= 0;
    free(path);
}

void jit_files_hold(struct jit_files *files, const struct search *search) {
    const char *root = search->options.symfs ? search->options.symfs : "";
    struct jit_file *dump = &files->dump, *map = &files->map;
    if (!map->path || (search->other_host && !*root))
        return;
    if (search->live && dump->path && !dump->is_held)
        hold(dump, format_text("/proc/%d/root%s", files->pid, dump->path));
    if (search->live && !map->is_held)
        hold(map,
             format_text("/proc/%d/root/tmp/perf-%d.map", files->pid, innermost_id(files->pid)));
    if (dump->path)
        hold(dump, format_text("%s%s", root, dump->path));
    hold(map, format_text("%s%s", root, map->path));
}

static bool load_with_unflushed(struct jit_file *file) {
    size_t size = file->flushed_size + file->unflushed.count;
    uint8_t *whole = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (whole == MAP_FAILED)
        return false;
    file->bytes = (struct bytes){whole, size};
    memcpy(whole + file->flushed_size, file->unflushed.items, file->unflushed.count);
    return pread(file->descriptor, whole, file->flushed_size, 0) >= 0;
}

static bool load(struct jit_file *file) {
    struct stat status;
    if (!file->is_held || fstat(file->descriptor, &status))
        return false;
    return file->unflushed.count && file->flushed_size == (size_t)status.st_size
               ? load_with_unflushed(file)
               : map_file(file->descriptor, (size_t)status.st_size, &file->bytes);
}

/*
 * Pids are reused, and maps are never removed. A capture that was copied seems later than it is,
 * but if it is of this boot, its times count from then.
 */
static bool is_left_over(const struct jit_files *files, const struct search *search,
                         const struct capture_info *info) {
    const uint64_t slack = 2000000000;
    struct stat status;
    struct timespec now, awake;
    if (!files->map.is_held || search->options.symfs || fstat(files->map.descriptor, &status))
        return false;
    clock_gettime(CLOCK_REALTIME, &now);
    clock_gettime(CLOCK_BOOTTIME, &awake);
    uint64_t booted = nanoseconds_of(now) - nanoseconds_of(awake),
             modified = nanoseconds_of(status.st_mtim) + slack;
    uint64_t began = search->live ? UINT64_MAX : booted + info->first_sample_time;
    return modified < search->began &&
           (files->is_of_new_process ? modified < began
                                     : modified < booted && search->began > booted);
}

void jit_files_read(struct jit_files *files, const struct search *search,
                    const struct capture_info *info, struct notes *notes) {
    const struct perf_event_attr *attr = &info->events.items[0].attr;
    bool has_same_clock = attr->use_clockid && attr->clockid == CLOCK_MONOTONIC;
    struct jit_file *dump = &files->dump, *map = &files->map;
    if (map->is_read && (dump->is_read || !dump->path))
        return;
    jit_files_hold(files, search);
    if (!dump->is_read && load(dump))
        jit_read_dump(&dump->jit, dump->bytes, has_same_clock, notes);
    if (!map->is_read && is_left_over(files, search, info))
        note(notes, "%s is older than the process, so it is another's and is not used", map->path);
    else if (!map->is_read && load(map))
        jit_read_map(&map->jit, map->bytes);
    dump->is_read = dump->path != NULL;
    map->is_read = true;
    files->is_missing = !dump->is_held && !map->is_held;
}

uint64_t jit_files_frames(struct jit_files *files, uint64_t address, uint64_t time,
                          enum detail detail, source_frames *frames) {
    uint64_t until = jit_frames(&files->dump.jit, address, time, detail, frames);
    if (!frames->count)
        jit_frames(&files->map.jit, address, time, detail, frames);
    return until;
}
