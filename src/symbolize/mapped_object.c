#include "symbolize/mapped_object.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "perfdata/listed.h"

enum { JIT_DUMP, JIT_MAP };

static void load_simpleperf_symbols(struct mapped_object *mapped, const struct capture_info *info) {
    vector_each (file, &info->simpleperf_files) {
        bool matches = mapped->kind == OBJECT_KERNEL ? file->kind == SIMPLEPERF_KERNEL
                                                     : !strcmp(file->path, mapped->map.path);
        if (!matches || !file->symbols.count)
            continue;
        mapped->simpleperf = file;
        vector_each (symbol, &file->symbols) {
            uint64_t end = symbol->start + symbol->size;
            vector_push(&mapped->simpleperf_symbols.symbols,
                        (struct symbol){.start = symbol->start,
                                        .end = end < symbol->start ? UINT64_MAX : end,
                                        .name = symbol->name});
        }
    }
    symbol_table_seal(&mapped->simpleperf_symbols);
}

static uint64_t simpleperf_address(const struct mapped_object *mapped, uint64_t offset) {
    const struct simpleperf_file *file = mapped->simpleperf;
    bool has_offset = file->first_offset != UINT64_MAX;
    if (mapped->kind == OBJECT_MODULE)
        return has_offset && (file->first_address || file->first_offset)
                   ? offset - file->first_offset + file->first_address
                   : mapped->map.start + offset;
    if (file->kind != SIMPLEPERF_ELF || mapped->map.file_offset == mapped->map.start)
        return offset;
    return offset - (has_offset ? file->first_offset : mapped->map.file_offset) +
           file->first_address;
}

struct binary *mapped_object_binary(struct mapped_object *mapped,
                                    const struct name_sources *sources) {
    pthread_mutex_lock(&mapped->lock);
    if (!mapped->sought_binary && mapped->kind == OBJECT_USER) {
        uint32_t problems;
        mapped->request.map = &mapped->map;
        mapped->binary = binary_open(&mapped->request, &sources->search, &problems);
        mapped->search_problems |= problems;
    }
    mapped->sought_binary = true;
    pthread_mutex_unlock(&mapped->lock);
    return mapped->binary;
}

static struct rule_book *mapped_object_rules(struct mapped_object *mapped,
                                             const struct name_sources *sources) {
    if (!mapped->rules && mapped_object_binary(mapped, sources)) {
        pthread_mutex_lock(&mapped->lock);
        if (!mapped->rules)
            mapped->rules = rule_book_open(mapped->binary);
        pthread_mutex_unlock(&mapped->lock);
    }
    return mapped->rules;
}

enum rule_search mapped_object_rule(struct mapped_object *mapped,
                                    const struct name_sources *sources, struct rule_query query,
                                    struct unwind_rule *rule) {
    struct rule_book *book = mapped_object_rules(mapped, sources);
    if (!book)
        return RULE_WITHOUT_BINARY;
    if (rule_book_find(book, query, rule))
        return RULE_FOUND;
    pthread_mutex_lock(&mapped->lock);
    bool is_found = rule_book_find_elsewhere(book, query, rule);
    pthread_mutex_unlock(&mapped->lock);
    return is_found ? RULE_FOUND : RULE_MISSING;
}

struct call_site mapped_object_call_site(struct mapped_object *mapped,
                                         const struct name_sources *sources,
                                         struct rule_query query) {
    struct rule_book *book = mapped_object_rules(mapped, sources);
    pthread_mutex_lock(&mapped->lock);
    struct call_site site =
        book ? rule_book_call_site(book, query) : (struct call_site){.reach.is_open = true};
    pthread_mutex_unlock(&mapped->lock);
    return site;
}

uint32_t mapped_object_frame_size(struct mapped_object *mapped, const struct name_sources *sources,
                                  struct rule_query query) {
    struct rule_book *book = mapped_object_rules(mapped, sources);
    pthread_mutex_lock(&mapped->lock);
    uint32_t size = book ? rule_book_frame_size(book, query) : 0;
    pthread_mutex_unlock(&mapped->lock);
    return size;
}

bool mapped_object_is_stubbed(struct mapped_object *mapped, const struct name_sources *sources,
                              uint64_t offset, const char *stub) {
    struct binary *binary = mapped_object_binary(mapped, sources);
    uint64_t address;
    pthread_mutex_lock(&mapped->lock);
    const struct symbol *symbol =
        binary && binary_address(binary, offset, &address) ? binary_symbol(binary, address) : NULL;
    bool is_it = symbol && !strncmp(symbol->name, stub, strcspn(stub, "@")) &&
                 strcspn(symbol->name, "@") == strcspn(stub, "@");
    pthread_mutex_unlock(&mapped->lock);
    return is_it;
}

static bool has_gained_names(struct mapped_object *mapped, const struct name_sources *sources) {
    bool may_gain = mapped->problems & PROBLEM_INCOMPLETE ||
                    (!mapped->embedded->has_lines && *mapped->embedded->build_id);
    if (!may_gain || !mapped_object_binary(mapped, sources))
        return false;
    pthread_mutex_lock(&mapped->lock);
    bool has_gained = binary_has_debug_info(mapped->binary) || binary_go_table(mapped->binary) ||
                      (mapped->problems & PROBLEM_STRIPPED && binary_has_symbols(mapped->binary));
    pthread_mutex_unlock(&mapped->lock);
    return has_gained;
}

void mapped_object_open(struct mapped_object *mapped, const struct name_sources *sources) {
    if (mapped->is_open)
        return;
    mapped->is_open = true;
    mapped->embedded = embedded_find(&sources->embedded, mapped->map.path, mapped->identity);
    if (mapped->embedded) {
        mapped->problems = mapped->embedded->problems;
        mapped->knows_more = has_gained_names(mapped, sources);
    } else {
        load_simpleperf_symbols(mapped, sources->info);
    }
    mapped->has_timeless_names = !mapped->embedded && !mapped->dump_path;
    if (!mapped->embedded && !mapped->simpleperf)
        mapped_object_binary(mapped, sources);
}

static void load_symbols(void *context) {
    struct mapped_object *mapped = context;
    pthread_mutex_lock(&mapped->lock);
    binary_symbol(mapped->binary, 0);
    pthread_mutex_unlock(&mapped->lock);
}

void mapped_object_preload(struct mapped_object *mapped) {
    if (!mapped->embedded && !mapped->simpleperf && mapped->binary)
        task_start(&mapped->loading, true, load_symbols, mapped);
}

void mapped_object_reopen(struct mapped_object *mapped, const struct name_sources *sources) {
    struct build_id id = binary_build_id(mapped->binary);
    rule_book_close(mapped->rules);
    binary_close(mapped->binary);
    mapped->rules = NULL;
    mapped->binary = NULL;
    mapped->map.build_id = id;
    mapped->sought_binary = !id.size;
    if (!mapped_object_binary(mapped, sources))
        mapped->problems |= PROBLEM_MISMATCH;
}

void mapped_object_deinit(struct mapped_object *mapped) {
    rule_book_close(mapped->rules);
    binary_close(mapped->binary);
    symbol_table_deinit(&mapped->simpleperf_symbols);
    jit_deinit(&mapped->jit);
    unmap_file(mapped->jit_file);
    for (size_t i = 0; i < COUNT_OF(mapped->jit_descriptors); i++)
        if (mapped->jit_descriptors[i] >= 0)
            close(mapped->jit_descriptors[i]);
    listed_names_deinit(&mapped->listed);
    notes_deinit(&mapped->notes);
    vector_deinit(&mapped->sites);
}

struct build_id_text mapped_object_build_id(const struct mapped_object *mapped) {
    struct build_id_text text = build_id_text(
        mapped->map.build_id.size ? mapped->map.build_id : mapped->request.header_build_id);
    if (mapped->embedded)
        snprintf(text.hex, sizeof text.hex, "%s", mapped->embedded->build_id);
    else if (!*text.hex && !mapped->simpleperf && mapped->binary)
        text = build_id_text(binary_build_id(mapped->binary));
    return text;
}

uint32_t mapped_object_problems(const struct mapped_object *mapped) {
    uint32_t of_binary = mapped->binary ? binary_problems(mapped->binary) : 0;
    return mapped->problems |
           (mapped->embedded || mapped->simpleperf ? 0 : mapped->search_problems) |
           (mapped->embedded ? of_binary & PROBLEM_INCOMPLETE : of_binary);
}

/* Frees `path`. */
static void hold(int *descriptor, char *path) {
    struct stat status;
    if (*descriptor < 0)
        *descriptor = open_regular_file(path, &status);
    free(path);
}

/* A process names its map after the pid that it has in its own namespace. */
static long own_pid(int32_t pid) {
    char *path = format_text("/proc/%d/status", pid), *status = read_text_file(path, 1 << 16);
    char *next = status ? strstr(status, "\nNSpid:") : NULL;
    long innermost = pid;
    for (next = next ? next + strlen("\nNSpid:") : NULL; next && *next == '\t';)
        innermost = strtol(next + 1, &next, 10);
    free(status);
    free(path);
    return innermost;
}

void mapped_object_hold_jit_files(struct mapped_object *mapped,
                                  const struct name_sources *sources) {
    const struct search *search = &sources->search;
    const char *root = search->options.symfs ? search->options.symfs : "";
    int32_t pid = mapped->request.pid;
    int *held = mapped->jit_descriptors;
    if (search->other_host && !*root)
        return;
    if (search->live && mapped->dump_path && held[JIT_DUMP] < 0)
        hold(&held[JIT_DUMP], format_text("/proc/%d/root%s", pid, mapped->dump_path));
    if (search->live && held[JIT_MAP] < 0)
        hold(&held[JIT_MAP], format_text("/proc/%d/root/tmp/perf-%ld.map", pid, own_pid(pid)));
    if (mapped->dump_path)
        hold(&held[JIT_DUMP], format_text("%s%s", root, mapped->dump_path));
    hold(&held[JIT_MAP], format_text("%s%s", root, mapped->map.path));
}

static bool map_jit_file(struct mapped_object *mapped, int descriptor) {
    struct stat status;
    unmap_file(mapped->jit_file);
    mapped->jit_file = (struct bytes){0};
    return descriptor >= 0 && !fstat(descriptor, &status) &&
           map_file(descriptor, (size_t)status.st_size, &mapped->jit_file);
}

/*
 * Pids are reused, and maps are never removed. A capture that was copied seems later than it is,
 * but if it is of this boot, its times count from then.
 */
static bool is_left_over(const struct mapped_object *mapped, const struct name_sources *sources,
                         int descriptor) {
    const uint64_t slack = 2000000000;
    struct stat status;
    struct timespec now, awake;
    if (descriptor < 0 || sources->search.options.symfs || fstat(descriptor, &status))
        return false;
    clock_gettime(CLOCK_REALTIME, &now);
    clock_gettime(CLOCK_BOOTTIME, &awake);
    uint64_t booted = nanoseconds_of(now) - nanoseconds_of(awake),
             modified = nanoseconds_of(status.st_mtim) + slack;
    uint64_t began = sources->search.live ? UINT64_MAX : booted + sources->info->first_sample_time;
    return modified < sources->search.began &&
           (mapped->is_of_new_process ? modified < began
                                      : modified < booted && sources->search.began > booted);
}

static void read_jit(struct mapped_object *mapped, const struct name_sources *sources) {
    const struct perf_event_attr *attr = &sources->info->events.items[0].attr;
    bool has_same_clock = attr->use_clockid && attr->clockid == CLOCK_MONOTONIC;
    mapped->has_read_jit = true;
    mapped_object_hold_jit_files(mapped, sources);
    if (map_jit_file(mapped, mapped->jit_descriptors[JIT_DUMP]) &&
        jit_read_dump(&mapped->jit, mapped->jit_file, has_same_clock, &mapped->notes))
        return;
    if (is_left_over(mapped, sources, mapped->jit_descriptors[JIT_MAP]))
        note(&mapped->notes, "%s is older than the process, so it is another's and is not used",
             mapped->map.path);
    else if (map_jit_file(mapped, mapped->jit_descriptors[JIT_MAP]))
        jit_read_map(&mapped->jit, mapped->jit_file);
    else if (!mapped->embedded)
        mapped->problems |= PROBLEM_MISSING;
}

static void binary_frames_at(struct mapped_object *mapped, uint64_t offset, enum detail detail,
                             source_frames *frames) {
    uint64_t address;
    if (!(offset & DATA_OFFSET_FLAG)) {
        if (binary_address(mapped->binary, offset, &address))
            binary_frames(mapped->binary, address, offset, detail, frames);
        return;
    }
    /* Data has no file offset; it is placed by its distance from the end of the mapped code. */
    uint64_t anchor = mapped->map.file_offset + mapped->map.size - 1;
    for (int back = 0; back < 4096 && !binary_address(mapped->binary, anchor, &address); back++)
        anchor--;
    const char *name =
        binary_address(mapped->binary, anchor, &address)
            ? binary_variable(mapped->binary, address + (offset ^ DATA_OFFSET_FLAG) - anchor)
            : NULL;
    if (name)
        vector_push(frames, (struct source_frame){.name = name, .start = offset});
}

static uint64_t frames_from_files(struct mapped_object *mapped, const struct name_sources *sources,
                                  uint64_t offset, uint64_t time, enum detail detail,
                                  source_frames *frames) {
    uint32_t problems = 0;
    if (mapped->kind == OBJECT_JIT) {
        if (!mapped->has_read_jit)
            read_jit(mapped, sources);
        return jit_frames(&mapped->jit, offset, time, detail, frames);
    }
    if (mapped->sole_symbol) {
        vector_push(frames, (struct source_frame){.name = mapped->sole_symbol});
    } else if (mapped->kind == OBJECT_USER && mapped_object_binary(mapped, sources)) {
        pthread_mutex_lock(&mapped->lock);
        binary_frames_at(mapped, offset, detail, frames);
        pthread_mutex_unlock(&mapped->lock);
    } else if (mapped->kind == OBJECT_KERNEL && sources->kernel && *mapped->map.path) {
        problems = kernel_frames(sources->kernel, offset, detail, frames);
    } else if (mapped->kind == OBJECT_MODULE && sources->kernel) {
        struct module_request request = {
            mapped->name,
            mapped->map.build_id.size ? mapped->map.build_id : mapped->request.header_build_id,
            mapped->map.start};
        problems = kernel_module_frames(sources->kernel, &request, offset, frames);
    }
    if (!mapped->embedded)
        mapped->problems |= problems;
    return UINT64_MAX;
}

static bool has_name(const source_frames *frames) {
    return frames->count && frames->items->name;
}

static bool lacks_inlines(const struct mapped_object *mapped, enum detail detail) {
    return detail != DETAIL_SYMBOLS && mapped->embedded->problems & PROBLEM_INCOMPLETE;
}

/* Stored names stand alone, unless there are files that may know more. */
static bool may_improve_on(const struct mapped_object *mapped, const source_frames *stored,
                           enum detail detail, const struct search_options *options) {
    bool is_poor = !has_name(stored) || lacks_inlines(mapped, detail) ||
                   (detail != DETAIL_SYMBOLS && stored->count == 1 && !stored->items->file);
    return is_poor && (mapped->knows_more || options->symfs || options->debug_dirs.count ||
                       options->kallsyms || options->vmlinux || options->debuginfod);
}

uint64_t mapped_object_frames(struct mapped_object *mapped, const struct name_sources *sources,
                              uint64_t offset, uint64_t time, enum detail detail,
                              source_frames *frames) {
    mapped_object_open(mapped, sources);
    frames->count = 0;
    if (is_listed_address(mapped->map.start)) {
        listed_frames(&mapped->listed, offset, detail, frames);
        return UINT64_MAX;
    }
    if (mapped->simpleperf) {
        uint64_t address = simpleperf_address(mapped, offset);
        frames_of_symbol(symbol_table_find(&mapped->simpleperf_symbols, address), address, offset,
                         frames);
        return UINT64_MAX;
    }
    if (!mapped->embedded)
        return frames_from_files(mapped, sources, offset, time, detail, frames);
    uint64_t until =
        embedded_frames(&sources->embedded, mapped->embedded, offset, time, detail, frames);
    if (lacks_inlines(mapped, detail) && !mapped->knows_more)
        note(&mapped->notes,
             "%s: it was recorded without a .dwo or dwz file, so inline frames are missing; give "
             "--debug-dir with the binary and that file",
             mapped->map.path);
    if (!may_improve_on(mapped, frames, detail, &sources->search.options))
        return until;
    /* Files that were there at the recording may have gone since. */
    size_t stored = has_name(frames) ? frames->count : 0;
    bool had_file = stored && frames->items->file;
    frames->count = 0;
    uint64_t file_until = frames_from_files(mapped, sources, offset, time, detail, frames);
    return has_name(frames) && frames->count >= stored + had_file
               ? file_until
               : embedded_frames(&sources->embedded, mapped->embedded, offset, time, detail,
                                 frames);
}
