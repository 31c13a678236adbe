#include "symbolize/registry.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/utsname.h>

#include "base/text.h"
#include "binary/process_image.h"
#include "perfdata/listed.h"

#define KERNEL_NAME "[kernel.kallsyms]"

enum { SITES_OF_A_BUSY_OBJECT = 2048 };

void registry_init(struct registry *registry, const struct capture_info *info,
                   const struct symbolizer_options *options, struct locations *locations,
                   struct notes *notes) {
    struct utsname here;
    uname(&here);
    bool same_host = info->hostname && !strcmp(info->hostname, here.nodename);
    struct search search = {
        .options = options->search,
        .os_release = info->os_release,
        .same_host = same_host,
        .other_host = (info->hostname && !same_host) || (!info->hostname && info->from_simpleperf),
        .same_release = info->os_release && !strcmp(info->os_release, here.release),
        .live = options->live,
        .began = info->began,
        .ended = info->ended};
    *registry =
        (struct registry){.options = options, .sources = {info, search}, .locations = locations};
    struct shelf *shelf = registry->sources.shelf = options->shelf;
    if (shelf) {
        shelf->search = search;
        shelf->search.os_release = text_of(&shelf->texts, intern(&shelf->texts, here.release));
    }
    embedded_read(&registry->sources.embedded, info->features[FEATURE_PROFCONV], notes);
}

void registry_deinit(struct registry *registry, struct notes *notes) {
    struct shelf *shelf = registry->sources.shelf;
    if (shelf)
        shelf_clear(shelf);
    else
        kernel_close(registry->sources.kernel, notes);
    vector_each (key, &registry->all) {
        task_wait(&key->mapped->loading);
        notes_append(notes, &key->mapped->notes);
        if (key->mapped->binary)
            notes_append(notes, binary_notes(key->mapped->binary));
        if (shelf)
            shelf_put(shelf, key->mapped);
        mapped_object_deinit(key->mapped);
    }
    embedded_deinit(&registry->sources.embedded);
    vector_deinit(&registry->of_object);
    table_deinit(&registry->all);
    table_deinit(&registry->sites);
    table_deinit(&registry->listed_ids);
    arena_deinit(&registry->arena);
    vector_deinit(&registry->frames);
}

static const char *keep_text(struct registry *registry, const char *text) {
    struct interner *strings = &registry->locations->strings;
    return text_of(strings, intern(strings, text));
}

/* The kernel is listed under the path of its image, if the recorder found one. */
static bool is_kernel_entry(const struct recorded_build_id *entry) {
    return entry->mode == PERF_RECORD_MISC_KERNEL &&
           (starts_with(entry->path, "[kernel") || strstr(base_name(entry->path), "vmlinux"));
}

static struct build_id listed_build_id(struct registry *registry, const char *path) {
    const struct capture_info *info = registry->sources.info;
    struct interner *strings = &registry->locations->strings;
    struct listed_id listed;
    while (registry->ids_listed < info->build_ids.count) {
        const struct recorded_build_id *entry = &info->build_ids.items[registry->ids_listed++];
        listed.path = intern(strings, is_kernel_entry(entry) ? KERNEL_NAME : entry->path);
        listed.id = entry->id;
        if (entry->mode < PERF_RECORD_MISC_GUEST_KERNEL)
            table_intern(&registry->listed_ids, &listed, sizeof listed.path);
    }
    listed.path = intern(strings, path);
    uint32_t known = table_find(&registry->listed_ids, &listed.path, sizeof listed.path);
    return known == NOT_FOUND ? (struct build_id){0} : registry->listed_ids.items[known].id;
}

/* An upper bound, since a capture that was copied seems later than it is. */
static uint64_t wall_time_by(const struct capture_info *info, uint64_t time) {
    enum { SLACK = 20 * 1000 * 1000 };
    if (!info->last_sample_time || time > info->last_sample_time)
        return info->ended;
    uint64_t before_end =
        info->last_sample_time - (time > info->first_sample_time ? time : info->first_sample_time);
    return before_end > SLACK && before_end < info->ended ? info->ended - before_end + SLACK
                                                          : info->ended;
}

struct identity {
    char text[48];
};

/* What tells apart files that had the same path. */
static struct identity identity_of(enum object_kind kind, const struct map_record *map) {
    struct identity identity = {""};
    if (map->build_id.size)
        snprintf(identity.text, sizeof identity, "%s", build_id_text(map->build_id).hex);
    else if (map->inode || kind == OBJECT_MODULE)
        snprintf(identity.text, sizeof identity, "%" PRIx64 ":%" PRIx64,
                 map->inode ? map->inode : map->start, map->generation);
    else if (!strcmp(map->path, "[vdso]") && map->start <= UINT32_MAX)
        snprintf(identity.text, sizeof identity, "32");
    return identity;
}

static struct mapped_object *find_object(struct registry *registry, enum object_kind kind,
                                         const char *name, const struct map_record *map,
                                         const struct record *record) {
    struct interner *strings = &registry->locations->strings;
    struct object_key wanted = {intern(strings, map->path),
                                intern(strings, identity_of(kind, map).text), kind, NULL};
    struct object_key *key =
        table_get(&registry->all, &wanted, offsetof(struct object_key, mapped));
    struct mapped_object *mapped = key->mapped;
    if (!mapped) {
        mapped = key->mapped = arena_allocate(&registry->arena, sizeof *mapped);
        *mapped = (struct mapped_object){
            .name = keep_text(registry, name),
            .identity = text_of(strings, key->identity),
            .kind = kind,
            .request.header_build_id = listed_build_id(registry, map->path),
            .request.mapped_by = wall_time_by(registry->sources.info, record ? record->time : 0),
            .object = NOT_FOUND,
            .lock = PTHREAD_MUTEX_INITIALIZER};
    }
    if (!(mapped->map.protection & PROT_EXEC)) {
        mapped->map = *map;
        mapped->map.path = text_of(strings, key->path);
        mapped->request.pid = record ? record->pid : NO_ID;
    }
    return mapped;
}

static struct mapped_object *object_for_unmapped(struct registry *registry, enum object_kind kind) {
    const char *name = kind == OBJECT_GUEST_KERNEL ? "[guest.kernel]"
                       : kind == OBJECT_GUEST_USER ? "[guest.user]"
                                                   : "[unknown]";
    return find_object(registry, kind, name, &(struct map_record){.path = ""}, NULL);
}

struct mapped_object *registry_jit(struct registry *registry, const struct record *record) {
    char name[32], path[32];
    snprintf(name, sizeof name, JIT_NAME " tid %d", record->pid);
    snprintf(path, sizeof path, "/tmp/perf-%d.map", record->pid);
    struct mapped_object *mapped =
        find_object(registry, OBJECT_JIT, name, &(struct map_record){.path = path}, record);
    mapped->jit.pid = record->pid;
    mapped->jit.map.path = mapped->map.path;
    return mapped;
}

/* `perf inject --jit` writes these after the recording, and makes up their generation. */
static struct mapped_object *injected_file(struct registry *registry, const struct record *record) {
    struct map_record map = record->map;
    map.generation = 0;
    struct mapped_object *mapped =
        find_object(registry, OBJECT_USER, registry_jit(registry, record)->name, &map, record);
    mapped->request.mapped_by = registry->sources.info->ended;
    mapped->is_injected = true;
    return mapped;
}

static bool is_anonymous(const char *path) {
    static const char *const starts[] = {"//anon", "/dev/zero", "/anon_hugepage", "[heap]",
                                         "[stack", "/SYSV",     "/memfd:"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (starts_with(path, starts[i]))
            return true;
    return false;
}

/* A memfd can hold generated code, or a whole binary. */
static bool is_binary_in_memory(const struct registry *registry, const struct record *record) {
    const struct map_record *map = &record->map;
    const struct name_sources *sources = &registry->sources;
    return starts_with(map->path, "/memfd:") &&
           (map->build_id.size || sources->info->from_simpleperf ||
            embedded_find(&sources->embedded, map->path, identity_of(OBJECT_USER, map).text) ||
            (registry->options->live && is_elf_in_memory(record->pid, map)));
}

static void map_user(struct registry *registry, const struct record *record,
                     struct mapping *mapping) {
    enum { SIMPLEPERF_JIT_FILE = 0x4000 };
    struct map_record map = record->map;
    const char *name = base_name(map.path);
    bool is_dump = is_jit_dump(map.path);
    bool is_jit =
        mapping->is_executable && is_anonymous(map.path) && !is_binary_in_memory(registry, record);
    if (is_jit || map.protection & SIMPLEPERF_JIT_FILE)
        map.file_offset = mapping->file_offset = map.start;
    mapping->mapped = is_jit || is_dump ? registry_jit(registry, record)
                      : !fnmatch("jitted-[0-9]*-[0-9]*.so", name, 0)
                          ? injected_file(registry, record)
                          : find_object(registry, OBJECT_USER, name, &map, record);
    if (is_dump)
        mapping->mapped->jit.dump.path = keep_text(registry, map.path);
    if (registry->options->live && mapping->mapped->kind == OBJECT_JIT)
        jit_files_hold(&mapping->mapped->jit, &registry->sources.search);
    else if (registry->options->live && mapping->is_executable)
        mapped_object_open(mapping->mapped, &registry->sources);
    if (is_dump)
        mapping->mapped = NULL;
}

/* It maps all of a language's addresses, or else lists a function and maps nothing. */
static void map_listed(struct registry *registry, const struct record *record,
                       struct mapping *mapping) {
    const struct map_record *map = &record->map;
    enum language language = language_at(map->start);
    const char *name = object_of_language(language), *function = strchr(map->path, ' ');
    struct mapped_object *mapped = find_object(
        registry, OBJECT_JIT, name,
        &(struct map_record){listed_address(language, 0), .path = name, .protection = PROT_EXEC},
        NULL);
    mapping->file_offset = map->start;
    mapping->mapped = function ? NULL : mapped;
    mapping->end = function ? mapping->start : mapping->end;
    if (function)
        listed_names_add(&mapped->listed, map->start, function + 1);
}

static void map_kernel(struct registry *registry, const struct record *record,
                       struct mapping *mapping) {
    struct map_record map = record->map;
    const char *anchor = strchr(map.path, ']');
    map.path = KERNEL_NAME;
    mapping->mapped = find_object(registry, OBJECT_KERNEL, KERNEL_NAME, &map, record);
    mapping->file_offset = map.start;
    if (mapping->end <= mapping->start)
        mapping->end = UINT64_MAX;
    if (registry->sources.kernel)
        return;
    struct kernel_request request = {
        .build_id = map.build_id.size ? map.build_id : mapping->mapped->request.header_build_id,
        .anchor = keep_text(registry, anchor ? anchor + 1 : ""),
        .anchor_address = map.file_offset,
        .end = mapping->end,
        .embedded_kallsyms = registry->sources.info->embedded_kallsyms};
    bool is_needed = false;
    vector_each (event, &registry->sources.info->events)
        is_needed |= !event->attr.exclude_kernel && !registry->sources.embedded.unpacked &&
                     !registry->options->live;
    registry->sources.kernel = registry->sources.shelf
                                   ? shelf_kernel(registry->sources.shelf, request)
                                   : kernel_open(&request, &registry->sources.search,
                                                 is_needed && registry->options->threads > 1);
}

/* "/lib/modules/6.1/snd-pcm.ko.xz" is known to the kernel as snd_pcm. */
static void map_kernel_module(struct registry *registry, const struct record *record,
                              struct mapping *mapping) {
    const char *file = base_name(record->map.path), *ending = strstr(file, ".ko");
    char *name = *file == '[' || !ending ? copy_text(file)
                                         : format_text("[%.*s]", (int)(ending - file), file);
    for (char *dash = name; (dash = strchr(dash, '-'));)
        *dash = '_';
    mapping->mapped = find_object(registry, OBJECT_MODULE, name, &record->map, record);
    mapping->file_offset = 0;
    free(name);
}

struct mapping registry_map(struct registry *registry, const struct record *record) {
    if (record->type == PERF_RECORD_KSYMBOL) {
        const struct kernel_symbol_record *symbol = &record->kernel_symbol;
        struct mapping mapping = {symbol->start, symbol->start + symbol->size,
                                  .is_executable = true};
        if (!symbol->removed) {
            mapping.mapped = find_object(registry, OBJECT_MODULE, symbol->name,
                                         &(struct map_record){.path = symbol->name}, record);
            mapping.mapped->sole_symbol = mapping.mapped->name;
        }
        return mapping;
    }
    const struct map_record *map = &record->map;
    uint64_t end = map->start + map->size;
    struct mapping mapping = {
        map->start, end < map->start ? UINT64_MAX : end, map->file_offset,
        NULL,       map->protection & PROT_EXEC,         map->flags & MAP_SHARED};
    if (is_listed_address(map->start))
        map_listed(registry, record, &mapping);
    else if ((record->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_KERNEL)
        map_user(registry, record, &mapping);
    else if (starts_with(map->path, "[kernel.") || starts_with(base_name(map->path), "vmlinux"))
        map_kernel(registry, record, &mapping);
    else if (*map->path == '/' || *map->path == '[')
        map_kernel_module(registry, record, &mapping);
    return mapping;
}

static object_id registry_object(struct registry *registry, struct mapped_object *mapped) {
    if (mapped->object == NOT_FOUND) {
        struct interner *strings = &registry->locations->strings;
        mapped_object_open(mapped, &registry->sources);
        struct object object = {.name = intern(strings, mapped->name),
                                .kind = mapped->is_injected ? OBJECT_JIT : mapped->kind};
        object.path = intern(strings, mapped->map.path);
        object.build_id = intern(strings, mapped_object_build_id(mapped).hex);
        mapped->object = locations_add_object(registry->locations, object);
        vector_extend(&registry->of_object, mapped->object + 1);
        if (!registry->of_object.items[mapped->object])
            registry->of_object.items[mapped->object] = mapped;
    }
    return mapped->object;
}

location_id registry_unmapped(struct registry *registry, enum object_kind kind, uint64_t address) {
    if (!registry->unmapped[kind])
        registry->unmapped[kind] = object_for_unmapped(registry, kind);
    return locations_add(
        registry->locations,
        (struct location){address, registry_object(registry, registry->unmapped[kind]), 0});
}

frame_id intern_frames(struct locations *locations, const struct source_frame *frames,
                       size_t count) {
    frame_id outer = 0;
    for (size_t i = 0; i < count; i++) {
        struct frame frame = {.start = frames[i].start,
                              .inlined_into = outer,
                              .line = frames[i].file ? frames[i].line : 0};
        frame.name = intern(&locations->strings, frames[i].name);
        frame.file = intern(&locations->strings, frames[i].file);
        outer = locations_add_frame(locations, frame);
    }
    return outer;
}

struct site *registry_site(struct registry *registry, struct mapped_object *mapped, uint64_t offset,
                           uint64_t time) {
    size_t known = registry->sites.count;
    struct site *site =
        table_get(&registry->sites, (&(struct site){.offset = offset, .mapped = mapped}),
                  offsetof(struct site, until));
    if (time < site->until || site->until == UINT64_MAX)
        return site;
    if (known < registry->sites.count)
        vector_push(&mapped->sites, (uint32_t)known);
    const struct symbolizer_options *options = registry->options;
    struct location location = {offset, registry_object(registry, mapped), 0};
    site->until = UINT64_MAX;
    if (options->naming == NAME_LAST && options->threads > 1 && known < registry->sites.count &&
        mapped->sites.count == SITES_OF_A_BUSY_OBJECT)
        mapped_object_preload(mapped);
    bool is_put_off = options->naming == NAME_LAST && !names_change(mapped);
    /* Without a build id, only their symbols tell the places of two files of one path apart. */
    bool is_distinct = mapped->kind == OBJECT_KERNEL || mapped->kind == OBJECT_JIT ||
                       registry->locations->objects.items[location.object].build_id;
    if (options->naming != NAME_NOTHING && !(is_put_off && is_distinct)) {
        site->until =
            mapped_object_frames(mapped, &registry->sources, offset, time,
                                 is_put_off ? DETAIL_SYMBOLS : options->detail, &registry->frames);
        location.frame =
            intern_frames(registry->locations, registry->frames.items, registry->frames.count);
    } else if (options->live && mapped->kind == OBJECT_JIT &&
               !(mapped->sites.count & (mapped->sites.count - 1))) {
        jit_files_hold(&mapped->jit, &registry->sources.search); /* they may have appeared since */
    }
    site->location = locations_add(registry->locations, location);
    return site;
}

void registry_prefetch(const struct registry *registry, const struct place *places, size_t count) {
    for (const struct place *place = places; count && place < places + count; place++) {
        struct site site = {.offset = place->offset, .mapped = place->mapped};
        struct location location = {place->offset, place->mapped ? place->mapped->object : 0};
        table_prefetch_slot(&registry->sites, &site, offsetof(struct site, until));
        table_prefetch_slot(&registry->locations->all, &location, sizeof location);
    }
    for (const struct place *place = places; count && place < places + count; place++)
        table_prefetch_item(&registry->sites,
                            (&(struct site){.offset = place->offset, .mapped = place->mapped}),
                            offsetof(struct site, until));
}

uint64_t registry_symbol_start(struct registry *registry, location_id id) {
    const struct location *location = &registry->locations->all.items[id];
    struct mapped_object *mapped = registry->of_object.items[location->object];
    if (location->frame || registry->options->naming != NAME_LAST || names_change(mapped))
        return outermost_frame(registry->locations, location->frame)->start;
    mapped_object_frames(mapped, &registry->sources, location->offset, 0, DETAIL_SYMBOLS,
                         &registry->frames);
    return registry->frames.count ? registry->frames.items->start : 0;
}

static const char *variable_of(struct registry *registry, struct mapped_object *mapped,
                               uint64_t offset) {
    struct site site = {.offset = offset | DATA_OFFSET_FLAG, .mapped = mapped, .until = UINT64_MAX};
    mapped_object_frames(mapped, &registry->sources, site.offset, 0, DETAIL_SYMBOLS,
                         &registry->frames);
    if (!registry->frames.count)
        return NULL;
    size_t known = registry->sites.count;
    if (registry->options->naming == NAME_NOTHING &&
        table_intern(&registry->sites, &site, offsetof(struct site, until)) == known)
        vector_push(&mapped->sites, (uint32_t)known);
    return registry->frames.items->name;
}

/* A binary's data follows its code, so the nearest code below an address tells whose it may be. */
const char *registry_variable(struct registry *registry, const struct address_space *space,
                              uint64_t address) {
    const struct mapping *code = address_space_below(space, address);
    while (code && !(code->is_executable && code->mapped->kind == OBJECT_USER))
        code = code->start ? address_space_below(space, code->start - 1) : NULL;
    return code ? variable_of(registry, code->mapped, mapping_offset(code, address)) : NULL;
}
