#include "symbolize/modules.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/utsname.h>

#include "base/text.h"

#define KERNEL_NAME "[kernel.kallsyms]"

void modules_init(struct modules *modules, const struct capture_info *info,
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
    *modules =
        (struct modules){.options = options, .sources = {info, search}, .locations = locations};
    embedded_read(&modules->sources.embedded, info->features[FEATURE_PROFCONV], notes);
}

void modules_deinit(struct modules *modules, struct notes *notes) {
    kernel_close(modules->sources.kernel, notes);
    vector_each (key, &modules->all) {
        notes_append(notes, &key->module->notes);
        if (key->module->binary)
            notes_append(notes, binary_notes(key->module->binary));
        module_deinit(key->module);
    }
    embedded_deinit(&modules->sources.embedded);
    vector_deinit(&modules->of_object);
    table_deinit(&modules->all);
    table_deinit(&modules->sites);
    table_deinit(&modules->listed_ids);
    arena_deinit(&modules->arena);
    vector_deinit(&modules->frames);
}

static const char *keep_text(struct modules *modules, const char *text) {
    struct interner *strings = &modules->locations->strings;
    return text_of(strings, intern(strings, text));
}

/* The kernel is listed under the path of its image, if the recorder found one. */
static bool is_kernel_entry(const struct recorded_build_id *entry) {
    return entry->mode == PERF_RECORD_MISC_KERNEL &&
           (starts_with(entry->path, "[kernel") || strstr(base_name(entry->path), "vmlinux"));
}

static struct build_id listed_build_id(struct modules *modules, const char *path) {
    const struct capture_info *info = modules->sources.info;
    struct interner *strings = &modules->locations->strings;
    struct listed_id listed;
    while (modules->ids_listed < info->build_ids.count) {
        const struct recorded_build_id *entry = &info->build_ids.items[modules->ids_listed++];
        listed.path = intern(strings, is_kernel_entry(entry) ? KERNEL_NAME : entry->path);
        listed.id = entry->id;
        if (entry->mode < PERF_RECORD_MISC_GUEST_KERNEL)
            table_intern(&modules->listed_ids, &listed, sizeof listed.path);
    }
    listed.path = intern(strings, path);
    uint32_t known = table_find(&modules->listed_ids, &listed.path, sizeof listed.path);
    return known == NOT_FOUND ? (struct build_id){0} : modules->listed_ids.items[known].id;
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

static struct module *find_module(struct modules *modules, enum object_kind kind, const char *name,
                                  const struct map_record *map, const struct record *record) {
    char identity[48] = "";
    if (map->build_id.size)
        snprintf(identity, sizeof identity, "%s", build_id_text(map->build_id).hex);
    else if (map->inode || kind == OBJECT_MODULE)
        snprintf(identity, sizeof identity, "%" PRIx64 ":%" PRIx64,
                 map->inode ? map->inode : map->start, map->generation);
    else if (!strcmp(map->path, "[vdso]") && map->start <= UINT32_MAX)
        snprintf(identity, sizeof identity, "32");
    struct interner *strings = &modules->locations->strings;
    struct module_key wanted = {intern(strings, map->path), intern(strings, identity), kind, NULL};
    struct module_key *key = table_get(&modules->all, &wanted, offsetof(struct module_key, module));
    struct module *module = key->module;
    if (!module) {
        module = key->module = arena_allocate(&modules->arena, sizeof *module);
        *module = (struct module){
            .name = keep_text(modules, name),
            .identity = text_of(strings, key->identity),
            .kind = kind,
            .request.header_build_id = listed_build_id(modules, map->path),
            .request.mapped_by = wall_time_by(modules->sources.info, record ? record->time : 0),
            .object = NOT_FOUND,
            .jit_descriptors = {-1, -1}};
    }
    if (!(module->map.protection & PROT_EXEC)) {
        module->map = *map;
        module->map.path = text_of(strings, key->path);
        module->request.pid = record ? record->pid : NO_ID;
    }
    return module;
}

struct module *modules_unmapped(struct modules *modules, enum object_kind kind) {
    const char *name = kind == OBJECT_GUEST_KERNEL ? "[guest.kernel]"
                       : kind == OBJECT_GUEST_USER ? "[guest.user]"
                                                   : "[unknown]";
    return find_module(modules, kind, name, &(struct map_record){.path = ""}, NULL);
}

static struct module *jit_of(struct modules *modules, const struct record *record) {
    char name[32], path[32];
    snprintf(name, sizeof name, "[JIT] tid %d", record->pid);
    snprintf(path, sizeof path, "/tmp/perf-%d.map", record->pid);
    return find_module(modules, OBJECT_JIT, name, &(struct map_record){.path = path}, record);
}

static bool is_anonymous(const char *path) {
    static const char *const starts[] = {"//anon", "/dev/zero", "/anon_hugepage", "[heap]",
                                         "[stack", "/SYSV",     "/memfd:"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (starts_with(path, starts[i]))
            return true;
    return false;
}

static void map_user(struct modules *modules, const struct record *record,
                     struct mapping *mapping) {
    enum { SIMPLEPERF_JIT_FILE = 0x4000 };
    struct map_record map = record->map;
    const char *name = base_name(map.path);
    bool is_dump = starts_with(name, "jit-") && ends_with(name, ".dump");
    bool is_jit = mapping->is_executable && is_anonymous(map.path) &&
                  !(modules->sources.info->from_simpleperf && starts_with(map.path, "/memfd:"));
    if (is_jit || map.protection & SIMPLEPERF_JIT_FILE)
        map.file_offset = mapping->file_offset = map.start;
    mapping->module = is_jit || is_dump ? jit_of(modules, record)
                                        : find_module(modules, OBJECT_USER, name, &map, record);
    if (is_dump)
        mapping->module->dump_path = keep_text(modules, map.path);
    if (modules->options->live && mapping->module->kind == OBJECT_JIT)
        module_hold_jit_files(mapping->module, &modules->sources);
    else if (modules->options->live && mapping->is_executable)
        module_open(mapping->module, &modules->sources);
    if (is_dump)
        mapping->module = NULL;
}

static void map_kernel(struct modules *modules, const struct record *record,
                       struct mapping *mapping) {
    struct map_record map = record->map;
    const char *anchor = strchr(map.path, ']');
    map.path = KERNEL_NAME;
    mapping->module = find_module(modules, OBJECT_KERNEL, KERNEL_NAME, &map, record);
    mapping->file_offset = map.start;
    if (mapping->end <= mapping->start)
        mapping->end = UINT64_MAX;
    if (modules->sources.kernel)
        return;
    struct kernel_request request = {
        .build_id = map.build_id.size ? map.build_id : mapping->module->request.header_build_id,
        .anchor = keep_text(modules, anchor ? anchor + 1 : ""),
        .anchor_address = map.file_offset,
        .end = mapping->end,
        .carried_kallsyms = modules->sources.info->carried_kallsyms};
    bool is_needed = false;
    vector_each (event, &modules->sources.info->events)
        is_needed |= !event->attr.exclude_kernel && !modules->sources.embedded.unpacked &&
                     !modules->options->live;
    modules->sources.kernel =
        kernel_open(&request, &modules->sources.search, is_needed && modules->options->threads > 1);
}

/* "/lib/modules/6.1/snd-pcm.ko.xz" is known to the kernel as snd_pcm. */
static void map_kernel_module(struct modules *modules, const struct record *record,
                              struct mapping *mapping) {
    const char *file = base_name(record->map.path), *ending = strstr(file, ".ko");
    char *name = *file == '[' || !ending ? copy_text(file)
                                         : format_text("[%.*s]", (int)(ending - file), file);
    for (char *dash = name; (dash = strchr(dash, '-'));)
        *dash = '_';
    mapping->module = find_module(modules, OBJECT_MODULE, name, &record->map, record);
    mapping->file_offset = 0;
    free(name);
}

struct mapping modules_map(struct modules *modules, const struct record *record) {
    if (record->type == PERF_RECORD_KSYMBOL) {
        const struct kernel_symbol_record *symbol = &record->kernel_symbol;
        struct mapping mapping = {symbol->start, symbol->start + symbol->size,
                                  .is_executable = true};
        if (!symbol->removed) {
            mapping.module = find_module(modules, OBJECT_MODULE, symbol->name,
                                         &(struct map_record){.path = symbol->name}, record);
            mapping.module->sole_symbol = mapping.module->name;
        }
        return mapping;
    }
    const struct map_record *map = &record->map;
    uint64_t end = map->start + map->size;
    struct mapping mapping = {
        map->start, end < map->start ? UINT64_MAX : end, map->file_offset,
        NULL,       map->protection & PROT_EXEC,         map->flags & MAP_SHARED};
    if ((record->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_KERNEL)
        map_user(modules, record, &mapping);
    else if (starts_with(map->path, "[kernel.") || starts_with(base_name(map->path), "vmlinux"))
        map_kernel(modules, record, &mapping);
    else if (*map->path == '/' || *map->path == '[')
        map_kernel_module(modules, record, &mapping);
    return mapping;
}

object_id modules_object(struct modules *modules, struct module *module) {
    if (module->object == NOT_FOUND) {
        struct interner *strings = &modules->locations->strings;
        module_open(module, &modules->sources);
        struct object object = {.name = intern(strings, module->name), .kind = module->kind};
        object.path = intern(strings, module->map.path);
        object.build_id = intern(strings, module_build_id(module).hex);
        module->object = locations_add_object(modules->locations, object);
        vector_extend(&modules->of_object, module->object + 1);
        if (!modules->of_object.items[module->object])
            modules->of_object.items[module->object] = module;
    }
    return module->object;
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

struct site *modules_site(struct modules *modules, struct module *module, uint64_t offset,
                          uint64_t time) {
    size_t known = modules->sites.count;
    struct site *site =
        table_get(&modules->sites, (&(struct site){.offset = offset, .module = module}),
                  offsetof(struct site, until));
    if (time < site->until || site->until == UINT64_MAX)
        return site;
    if (known < modules->sites.count)
        vector_push(&module->sites, (uint32_t)known);
    const struct symbolizer_options *options = modules->options;
    struct location location = {offset, modules_object(modules, module), 0};
    site->until = UINT64_MAX;
    bool is_put_off = options->naming == NAME_LAST && module->kind != OBJECT_JIT;
    /* Without a build id, only their symbols tell the places of two files of one path apart. */
    bool is_distinct = module->kind == OBJECT_KERNEL ||
                       modules->locations->objects.items[location.object].build_id;
    if (options->naming != NAME_NOTHING && !(is_put_off && is_distinct)) {
        site->until =
            module_frames(module, &modules->sources, offset, time,
                          is_put_off ? DETAIL_SYMBOLS : options->detail, &modules->frames);
        location.frame =
            intern_frames(modules->locations, modules->frames.items, modules->frames.count);
    } else if (options->live && module->kind == OBJECT_JIT &&
               !(module->sites.count & (module->sites.count - 1))) {
        module_hold_jit_files(module, &modules->sources); /* they may have appeared since */
    }
    site->location = locations_add(modules->locations, location);
    return site;
}

uint64_t modules_symbol_start(struct modules *modules, location_id id) {
    const struct location *location = &modules->locations->all.items[id];
    struct module *module = modules->of_object.items[location->object];
    if (location->frame || modules->options->naming != NAME_LAST || module->kind == OBJECT_JIT)
        return outermost_frame(modules->locations, location->frame)->start;
    module_frames(module, &modules->sources, location->offset, 0, DETAIL_SYMBOLS, &modules->frames);
    return modules->frames.count ? modules->frames.items->start : 0;
}

const char *modules_variable(struct modules *modules, struct module *module, uint64_t offset) {
    struct site site = {.offset = offset | DATA_OFFSET_FLAG, .module = module, .until = UINT64_MAX};
    module_frames(module, &modules->sources, site.offset, 0, DETAIL_SYMBOLS, &modules->frames);
    if (!modules->frames.count)
        return NULL;
    size_t known = modules->sites.count;
    if (modules->options->naming == NAME_NOTHING &&
        table_intern(&modules->sites, &site, offsetof(struct site, until)) == known)
        vector_push(&module->sites, (uint32_t)known);
    return modules->frames.items->name;
}
