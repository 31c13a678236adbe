#include "binary/search.h"

#include <dirent.h>
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <linux/fs.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/sysmacros.h>
#include <zlib.h>

#include "base/file.h"
#include "base/text.h"
#include "binary/debuginfod.h"
#include "binary/process_image.h"
#include "model/locations.h"

#define SYSTEM_DEBUG_DIR "/usr/lib/debug"

static const char *root_of(const struct search *search) {
    return search->options.symfs ? search->options.symfs : "";
}

static bool open_in_id_folder(struct elf_file *file, struct build_id id, const char *root,
                              const char *folder, const char *ending) {
    struct build_id_text text = build_id_text(id);
    return folder && open_with_build_id(file, id, "%s%s/.build-id/%.2s/%s%s", root, folder,
                                        text.hex, text.hex + 2, ending);
}

static bool find_copy(const struct search *search, const char *path, struct build_id id,
                      struct elf_file *file) {
    static const char *const cached_names[] = {"/elf", "/vdso", ""};
    for (size_t i = 0; i < COUNT_OF(cached_names); i++)
        if (open_in_id_folder(file, id, "", search->options.build_id_cache, cached_names[i]))
            return true;
    vector_each (folder, &search->options.debug_dirs)
        if (open_in_id_folder(file, id, "", *folder, "") ||
            open_with_build_id(file, id, "%s/%s", *folder, base_name(path)))
            return true;
    if (search->options.symfs &&
        open_with_build_id(file, id, "%s/%s", search->options.symfs, base_name(path)))
        return true;
    return search->options.debuginfod && fetch_from_debuginfod(FETCH_EXECUTABLE, id, file, NULL);
}

static bool open_own_vdso(struct elf_file *file) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives the address as a number */
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    if (!header || header->e_ident[EI_CLASS] != ELFCLASS64)
        return false;
    size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    return elf_file_adopt(file, memcpy(allocate(size, 1), header, size), size);
}

struct build_id own_vdso_build_id(void) {
    struct elf_file file = {0};
    struct build_id id = open_own_vdso(&file) ? file.build_id : (struct build_id){0};
    elf_file_close(&file);
    return id;
}

static uint32_t find_vdso(const struct search *search, const struct map_record *map,
                          struct elf_file *file, struct build_id id) {
    bool is_64_bit = map->start > UINT32_MAX;
    bool same_kernel = search->same_release && search->same_host;
    if (is_64_bit && open_own_vdso(file) &&
        keep_if(file, id.size ? same_build_id(file->build_id, id) : same_kernel))
        return 0;
    return is_64_bit && find_copy(search, map->path, id, file) ? 0 : PROBLEM_MISSING;
}

static bool is_on_recorded_device(const struct elf_file *file, const struct map_record *map) {
    return file->status.st_dev == makedev(map->major, map->minor);
}

/* File systems reuse inode numbers at once, but count their generations. */
static bool is_recorded_inode(const struct elf_file *file, const struct map_record *map) {
    long generation = 0;
    if (file->status.st_ino != map->inode)
        return false;
    if (map->generation && !ioctl(file->descriptor, FS_IOC_GETVERSION, &generation))
        return (uint32_t)generation == (uint32_t)map->generation;
    return true;
}

/* perf lists the build ids that it finds when the recording ends, which may be too late. */
static bool was_replaced_while_recording(const struct search *search,
                                         const struct binary_request *request,
                                         const struct elf_file *file) {
    uint64_t modified = nanoseconds_of(file->status.st_mtim);
    if (search->options.symfs || !search->same_host || modified > search->ended ||
        !is_on_recorded_device(file, request->map))
        return false;
    return modified > (is_recorded_inode(file, request->map) ? request->mapped_by : search->began);
}

static uint32_t check_without_build_id(const struct search *search,
                                       const struct binary_request *request,
                                       const struct elf_file *file) {
    const struct map_record *map = request->map;
    if (search->options.symfs)
        return PROBLEM_UNVERIFIED;
    if (!map->inode)
        return search->same_host && nanoseconds_of(file->status.st_ctim) <= request->mapped_by
                   ? 0
                   : PROBLEM_MISMATCH;
    bool unchanged = nanoseconds_of(file->status.st_mtim) <= request->mapped_by;
    bool same_place = search->same_host || is_on_recorded_device(file, map);
    return unchanged && same_place && is_recorded_inode(file, map) ? 0 : PROBLEM_MISMATCH;
}

static uint32_t open_checked(const struct search *search, const struct binary_request *request,
                             const char *path, struct elf_file *file, struct build_id *id) {
    if (!elf_file_open(file, path))
        return errno == ENOEXEC  ? PROBLEM_DAMAGED
               : errno == EACCES ? PROBLEM_RESTRICTED
                                 : PROBLEM_MISSING;
    uint32_t problems = PROBLEM_MISMATCH;
    if (!id->size)
        problems = check_without_build_id(search, request, file);
    else if (!request->map->build_id.size && was_replaced_while_recording(search, request, file))
        *id = (struct build_id){0};
    else if (same_build_id(file->build_id, *id))
        problems = 0;
    if (keep_if(file, problems != PROBLEM_MISMATCH))
        *id = file->build_id;
    return problems;
}

/* Through /proc, a live process shows its files even in another mount namespace, or deleted. */
static bool open_through_process(const struct search *search, const struct binary_request *request,
                                 struct elf_file *file, struct build_id *id) {
    const struct map_record *map = request->map;
    char *paths[] = {format_text("/proc/%d/root%s", request->pid, map->path),
                     format_text("/proc/%d/map_files/%llx-%llx", request->pid,
                                 (unsigned long long)map->start,
                                 (unsigned long long)map->start + map->size),
                     format_text("/proc/%d/exe", request->pid)};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        if (!file->elf)
            open_checked(search, request, paths[i], file, id);
        free(paths[i]);
    }
    return file->elf;
}

/* A file that has lost its name may still be open there; else only its loaded parts are left. */
static bool open_nameless(const struct search *search, const struct binary_request *request,
                          struct elf_file *file, struct build_id *id) {
    char *folder = format_text("/proc/%d/fd", request->pid);
    DIR *descriptors = opendir(folder);
    for (struct dirent *each; descriptors && !file->elf && (each = readdir(descriptors));) {
        char *path = format_text("%s/%s", folder, each->d_name);
        open_checked(search, request, path, file, id);
        free(path);
    }
    if (descriptors)
        closedir(descriptors);
    free(folder);
    return file->elf || open_from_memory(file, request->pid, request->map);
}

uint32_t find_recorded_file(const struct search *search, const struct binary_request *request,
                            struct elf_file *file, struct build_id *build_id) {
    const struct map_record *map = request->map;
    *file = (struct elf_file){0};
    *build_id = map->build_id.size ? map->build_id : request->header_build_id;
    if (!strcmp(map->path, "[vdso]"))
        return find_vdso(search, map, file, *build_id) &&
                       !(search->live && open_from_memory(file, request->pid, map))
                   ? PROBLEM_MISSING
                   : 0;
    if (search->live && open_through_process(search, request, file, build_id))
        return 0;
    size_t length = strlen(map->path) - (ends_with(map->path, " (deleted)") ? 10 : 0);
    char *path = format_text("%s%.*s", root_of(search), (int)length, map->path);
    uint32_t problems =
        *map->path == '/' ? open_checked(search, request, path, file, build_id) : PROBLEM_MISSING;
    if (!file->elf && (find_copy(search, path, *build_id, file) ||
                       (search->live && open_nameless(search, request, file, build_id))))
        problems = 0;
    free(path);
    return problems;
}

struct debug_hunt {
    struct build_id build_id;
    GElf_Word checksum; /* from the debug link, for files without a build id */
    struct elf_file *found;
};

static bool is_wanted_debug_file(const struct debug_hunt *hunt) {
    Elf *elf = hunt->found->elf;
    if (!elf_section(elf, ".symtab", NULL) && !elf_section(elf, ".debug_info", NULL) &&
        !elf_section(elf, ".zdebug_info", NULL) && !elf_section(elf, ".debug_str", NULL))
        return false;
    if (hunt->build_id.size)
        return same_build_id(hunt->found->build_id, hunt->build_id);
    size_t size = 0;
    const char *bytes = elf_rawfile(elf, &size);
    return hunt->checksum && crc32_z(0, (const Bytef *)bytes, size) == hunt->checksum;
}

/* Frees `path`. A debug link may name the binary itself, which lacks what is sought. */
static bool try_debug_file(const struct debug_hunt *hunt, const struct elf_file *code, char *path) {
    bool opened = elf_file_open(hunt->found, path);
    free(path);
    const struct stat *status = &hunt->found->status;
    bool is_code =
        code->elf && status->st_ino == code->status.st_ino && status->st_dev == code->status.st_dev;
    return opened && keep_if(hunt->found, !is_code && is_wanted_debug_file(hunt));
}

static bool try_debug_folder(const struct debug_hunt *hunt, const struct elf_file *code,
                             const char *root, const char *folder, const char *path,
                             const char *link) {
    int folder_length = (int)(base_name(path) - path);
    return open_in_id_folder(hunt->found, hunt->build_id, root, folder, ".debug") ||
           try_debug_file(hunt, code,
                          format_text("%s%s%.*s%s", root, folder, folder_length, path, link)) ||
           try_debug_file(hunt, code, format_text("%s%s%s.debug", root, folder, path)) ||
           try_debug_file(hunt, code, format_text("%s%s/%s", root, folder, link)) ||
           try_debug_file(hunt, code, format_text("%s%s/%s.debug", root, folder, base_name(path)));
}

bool find_debug_file(const struct search *search, const char *path, struct build_id build_id,
                     const struct elf_file *code, struct elf_file *found, struct notes *notes) {
    struct debug_hunt hunt = {.build_id = build_id, .found = found};
    const char *link = code->elf ? dwelf_elf_gnu_debuglink(code->elf, &hunt.checksum) : NULL;
    const char *root = root_of(search), *cache = search->options.build_id_cache;
    int folder_length = (int)(base_name(path) - path);
    link = link ? link : base_name(path);
    vector_each (folder, &search->options.debug_dirs)
        if (try_debug_folder(&hunt, code, "", *folder, path, link))
            return true;
    struct build_id_text id = build_id_text(build_id);
    return try_debug_file(&hunt, code, format_text("%s%.*s%s", root, folder_length, path, link)) ||
           try_debug_file(&hunt, code,
                          format_text("%s%.*s.debug/%s", root, folder_length, path, link)) ||
           try_debug_file(&hunt, code, format_text("%s%s.debug", root, path)) ||
           try_debug_folder(&hunt, code, root, SYSTEM_DEBUG_DIR, path, link) ||
           open_in_id_folder(found, build_id, "", cache, "/debug") ||
           (cache &&
            try_debug_file(&hunt, code,
                           format_text("%s/.build-id/%.2s/%s/elf", cache, id.hex, id.hex + 2))) ||
           (search->options.debuginfod &&
            fetch_from_debuginfod(FETCH_DEBUG_FILE, build_id, found, notes));
}
