#include "symbolize/module.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "symbolize/unwind/rule_book.h"

enum { JIT_DUMP, JIT_MAP };

static void load_carried_symbols(struct module *module, const struct capture_info *info) {
    vector_each (file, &info->carried_files) {
        bool matches = module->kind == OBJECT_KERNEL ? file->kind == CARRIED_KERNEL
                                                     : !strcmp(file->path, module->map.path);
        if (!matches || !file->symbols.count)
            continue;
        module->carried = file;
        vector_each (symbol, &file->symbols) {
            uint64_t end = symbol->start + symbol->size;
            vector_push(&module->carried_symbols.symbols,
                        (struct symbol){.start = symbol->start,
                                        .end = end < symbol->start ? UINT64_MAX : end,
                                        .name = symbol->name});
        }
    }
    symbol_table_seal(&module->carried_symbols);
}

static uint64_t carried_address(const struct module *module, uint64_t offset) {
    const struct carried_file *file = module->carried;
    bool has_offset = file->first_offset != UINT64_MAX;
    if (module->kind == OBJECT_MODULE)
        return has_offset && (file->first_address || file->first_offset)
                   ? offset - file->first_offset + file->first_address
                   : module->map.start + offset;
    if (file->kind != CARRIED_ELF || module->map.file_offset == module->map.start)
        return offset;
    return offset - (has_offset ? file->first_offset : module->map.file_offset) +
           file->first_address;
}

struct binary *module_binary(struct module *module, const struct name_sources *sources) {
    if (!module->sought_binary && module->kind == OBJECT_USER) {
        uint32_t problems;
        module->request.map = &module->map;
        module->binary = binary_open(&module->request, &sources->search, &problems);
        if (!module->embedded && !module->carried)
            module->problems |= problems;
    }
    module->sought_binary = true;
    return module->binary;
}

struct rule_book *module_rules(struct module *module, const struct name_sources *sources) {
    if (!module->rules && module_binary(module, sources))
        module->rules = rule_book_open(module->binary);
    return module->rules;
}

void module_open(struct module *module, const struct name_sources *sources) {
    if (module->is_open)
        return;
    module->is_open = true;
    module->embedded = embedded_find(&sources->embedded, module->map.path, module->identity);
    if (module->embedded)
        module->problems = module->embedded->problems;
    else
        load_carried_symbols(module, sources->info);
    if (!module->embedded && !module->carried)
        module_binary(module, sources);
}

void module_reopen(struct module *module, const struct name_sources *sources) {
    struct build_id id = binary_build_id(module->binary);
    rule_book_close(module->rules);
    binary_close(module->binary);
    module->rules = NULL;
    module->binary = NULL;
    module->map.build_id = id;
    module->sought_binary = !id.size;
    if (!module_binary(module, sources))
        module->problems |= PROBLEM_MISMATCH;
}

void module_deinit(struct module *module) {
    rule_book_close(module->rules);
    binary_close(module->binary);
    symbol_table_deinit(&module->carried_symbols);
    jit_deinit(&module->jit);
    unmap_file(module->jit_file);
    for (size_t i = 0; i < COUNT_OF(module->jit_descriptors); i++)
        if (module->jit_descriptors[i] >= 0)
            close(module->jit_descriptors[i]);
    notes_deinit(&module->notes);
    vector_deinit(&module->sites);
}

struct build_id_text module_build_id(const struct module *module) {
    struct build_id_text text = build_id_text(
        module->map.build_id.size ? module->map.build_id : module->request.header_build_id);
    if (module->embedded)
        snprintf(text.hex, sizeof text.hex, "%s", module->embedded->build_id);
    else if (!*text.hex && module->binary)
        text = build_id_text(binary_build_id(module->binary));
    return text;
}

uint32_t module_problems(const struct module *module) {
    return module->problems |
           (module->binary && !module->embedded ? binary_problems(module->binary) : 0);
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

void module_hold_jit_files(struct module *module, const struct name_sources *sources) {
    const struct search *search = &sources->search;
    const char *root = search->options.symfs ? search->options.symfs : "";
    int32_t pid = module->request.pid;
    int *held = module->jit_descriptors;
    if (search->other_host && !*root)
        return;
    if (search->live && module->dump_path && held[JIT_DUMP] < 0)
        hold(&held[JIT_DUMP], format_text("/proc/%d/root%s", pid, module->dump_path));
    if (search->live && held[JIT_MAP] < 0)
        hold(&held[JIT_MAP], format_text("/proc/%d/root/tmp/perf-%ld.map", pid, own_pid(pid)));
    if (module->dump_path)
        hold(&held[JIT_DUMP], format_text("%s%s", root, module->dump_path));
    hold(&held[JIT_MAP], format_text("%s%s", root, module->map.path));
}

static bool map_jit_file(struct module *module, int descriptor) {
    struct stat status;
    unmap_file(module->jit_file);
    module->jit_file = (struct bytes){0};
    return descriptor >= 0 && !fstat(descriptor, &status) &&
           map_file(descriptor, (size_t)status.st_size, &module->jit_file);
}

static void read_jit(struct module *module, const struct name_sources *sources) {
    const struct perf_event_attr *attr = &sources->info->events.items[0].attr;
    bool has_same_clock = attr->use_clockid && attr->clockid == CLOCK_MONOTONIC;
    module->has_read_jit = true;
    module_hold_jit_files(module, sources);
    if (map_jit_file(module, module->jit_descriptors[JIT_DUMP]) &&
        jit_read_dump(&module->jit, module->jit_file, has_same_clock, &module->notes))
        return;
    if (map_jit_file(module, module->jit_descriptors[JIT_MAP]))
        jit_read_map(&module->jit, module->jit_file);
    else if (!module->embedded)
        module->problems |= PROBLEM_MISSING;
}

static void binary_frames_at(struct module *module, uint64_t offset, enum detail detail,
                             source_frames *frames) {
    uint64_t address;
    if (!(offset & DATA_OFFSET_FLAG)) {
        if (binary_address(module->binary, offset, &address))
            binary_frames(module->binary, address, offset, detail, frames);
        return;
    }
    /* Data has no file offset; it is placed by its distance from the end of the mapped code. */
    uint64_t anchor = module->map.file_offset + module->map.size - 1;
    for (int back = 0; back < 4096 && !binary_address(module->binary, anchor, &address); back++)
        anchor--;
    const char *name =
        binary_address(module->binary, anchor, &address)
            ? binary_variable(module->binary, address + (offset ^ DATA_OFFSET_FLAG) - anchor)
            : NULL;
    if (name)
        vector_push(frames, (struct source_frame){.name = name, .start = offset});
}

static uint64_t frames_from_files(struct module *module, const struct name_sources *sources,
                                  uint64_t offset, uint64_t time, enum detail detail,
                                  source_frames *frames) {
    uint32_t problems = 0;
    if (module->kind == OBJECT_JIT) {
        if (!module->has_read_jit)
            read_jit(module, sources);
        return jit_frames(&module->jit, offset, time, detail, frames);
    }
    if (module->sole_symbol) {
        vector_push(frames, (struct source_frame){.name = module->sole_symbol});
    } else if (module->kind == OBJECT_USER && module_binary(module, sources)) {
        binary_frames_at(module, offset, detail, frames);
    } else if (module->kind == OBJECT_KERNEL && sources->kernel && *module->map.path) {
        problems = kernel_frames(sources->kernel, offset, detail, frames);
    } else if (module->kind == OBJECT_MODULE && sources->kernel) {
        struct module_request request = {
            module->name,
            module->map.build_id.size ? module->map.build_id : module->request.header_build_id,
            module->map.start};
        problems = kernel_module_frames(sources->kernel, &request, offset, frames);
    }
    if (!module->embedded)
        module->problems |= problems;
    return UINT64_MAX;
}

/* Stored names stand alone, unless the user points at files that may know more. */
static bool may_improve_on(const source_frames *stored, enum detail detail,
                           const struct search_options *options) {
    bool is_poor =
        !stored->count || (detail != DETAIL_SYMBOLS && stored->count == 1 && !stored->items->file);
    return is_poor && (options->symfs || options->debug_dirs.count || options->kallsyms ||
                       options->vmlinux || options->debuginfod);
}

uint64_t module_frames(struct module *module, const struct name_sources *sources, uint64_t offset,
                       uint64_t time, enum detail detail, source_frames *frames) {
    module_open(module, sources);
    frames->count = 0;
    if (module->carried) {
        uint64_t address = carried_address(module, offset);
        frames_of_symbol(symbol_table_find(&module->carried_symbols, address), address, offset,
                         frames);
        return UINT64_MAX;
    }
    if (!module->embedded)
        return frames_from_files(module, sources, offset, time, detail, frames);
    uint64_t until =
        embedded_frames(&sources->embedded, module->embedded, offset, time, detail, frames);
    if (!may_improve_on(frames, detail, &sources->search.options))
        return until;
    frames->count = 0;
    uint64_t file_until = frames_from_files(module, sources, offset, time, detail, frames);
    return frames->count ? file_until
                         : embedded_frames(&sources->embedded, module->embedded, offset, time,
                                           detail, frames);
}
