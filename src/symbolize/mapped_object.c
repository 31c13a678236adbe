#include "symbolize/mapped_object.h"

#include <stdio.h>

#include "base/jit_name.h"
#include "base/text.h"
#include "perfdata/listed.h"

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
    struct shelf *shelf = sources->shelf;
    if (!mapped->sought_binary && mapped->kind == OBJECT_USER &&
        !(shelf && shelf_take(shelf, mapped))) {
        uint32_t problems;
        mapped->request.map = &mapped->map;
        mapped->binary =
            binary_open(&mapped->request, shelf ? &shelf->search : &sources->search, &problems);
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
    bool has_symbols_now =
             mapped->problems & PROBLEM_STRIPPED && binary_has_symbols(mapped->binary),
         has_gained = has_symbols_now || binary_has_debug_info(mapped->binary) ||
                      binary_go_table(mapped->binary);
    if (has_symbols_now)
        mapped->problems &= ~(uint32_t)PROBLEM_STRIPPED;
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
    mapped->has_timeless_names = !mapped->embedded && !mapped->jit.dump.path && !mapped->parent;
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
    jit_files_deinit(&mapped->jit);
    vector_deinit(&mapped->inherited);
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
    bool lacks_map = mapped->jit.is_missing && !mapped->embedded && !mapped->parent;
    return mapped->problems | (lacks_map ? PROBLEM_MISSING : 0) |
           (mapped->embedded || mapped->simpleperf ? 0 : mapped->search_problems) |
           (mapped->embedded ? of_binary & PROBLEM_INCOMPLETE : of_binary);
}

static bool has_name(const source_frames *frames) {
    return frames->count && frames->items->name;
}

static void binary_frames_at(struct mapped_object *mapped, uint64_t offset, enum detail detail,
                             source_frames *frames) {
    uint64_t address;
    if (!(offset & DATA_OFFSET_FLAG)) {
        if (binary_address(mapped->binary, offset, &address))
            binary_frames(mapped->binary, address, offset, detail, frames);
        /* `perf inject` copies V8's lines with their faults; see jit.c. */
        if (mapped->is_injected && has_name(frames) &&
            jit_name_parse(frames->items->name).dialect == JIT_V8)
            frames->items->file = NULL;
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

static void frames_from_files(struct mapped_object *mapped, const struct name_sources *sources,
                              uint64_t offset, enum detail detail, source_frames *frames) {
    uint32_t problems = 0;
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

/* A map may be written after the recording, so the files are asked for what is not stored. */
static uint64_t own_jit_frames(struct mapped_object *mapped, const struct name_sources *sources,
                               uint64_t address, uint64_t time, enum detail detail,
                               source_frames *frames) {
    uint64_t until = UINT64_MAX;
    if (mapped->embedded)
        until = embedded_frames(&sources->embedded, mapped->embedded, address, time,
                                is_language_name(mapped->name) ? DETAIL_LINES : detail, frames);
    if (has_name(frames)) {
        vector_each (frame, frames)
            frame->line = detail == DETAIL_LINES ? frame->line : 0;
        return until;
    }
    pthread_mutex_lock(&mapped->lock); /* its children ask too */
    jit_files_read(&mapped->jit, &sources->search, sources->info, &mapped->notes);
    uint64_t file_until = jit_files_frames(&mapped->jit, address, time, detail, frames);
    pthread_mutex_unlock(&mapped->lock);
    return file_until < until ? file_until : until;
}

static uint64_t jit_frames_at(struct mapped_object *mapped, const struct name_sources *sources,
                              uint64_t address, uint64_t time, enum detail detail,
                              source_frames *frames) {
    uint64_t until = own_jit_frames(mapped, sources, address, time, detail, frames);
    for (; !frames->count && mapped->parent && ranges_have(&mapped->inherited, address);
         mapped = mapped->parent)
        own_jit_frames(mapped->parent, sources, address, mapped->forked_at, detail, frames);
    return until;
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
    if (mapped->kind == OBJECT_JIT)
        return jit_frames_at(mapped, sources, offset, time, detail, frames);
    if (mapped->embedded) {
        embedded_frames(&sources->embedded, mapped->embedded, offset, time, detail, frames);
        if (lacks_inlines(mapped, detail) && !mapped->knows_more)
            note(&mapped->notes,
                 "%s: it was recorded without a .dwo or dwz file, so inline frames are missing; "
                 "give "
                 "--debug-dir with the binary and that file",
                 mapped->map.path);
        if (!may_improve_on(mapped, frames, detail, &sources->search.options))
            return UINT64_MAX;
    }
    /* Files that were there at the recording may have gone since. */
    size_t least = has_name(frames) ? frames->count + (frames->items->file != NULL) : 0;
    frames->count = 0;
    frames_from_files(mapped, sources, offset, detail, frames);
    if (mapped->embedded && (!has_name(frames) || frames->count < least))
        embedded_frames(&sources->embedded, mapped->embedded, offset, time, detail, frames);
    return UINT64_MAX;
}
