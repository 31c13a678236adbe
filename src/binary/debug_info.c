#include "binary/debug_info.h"

#include <libdeflate.h>
#include <stdio.h>
#include <zstd.h>

#include "base/text.h"
#include "dwarf/package.h"

enum { COMPRESSED_WITH_ZSTD = 2, MOST_UNPACKED_PER_BYTE = 1000 };

struct unpacked {
    Elf_Scn *section;
    struct bytes bytes;
};

struct split_file {
    struct elf_file file; /* closed for a part of the package */
    struct dwarf_file dwarf;
};

/* libelf takes three times as long for zlib, and has zstd only from 0.189 on. */
static bool unpack(uint32_t method, struct bytes packed, void *bytes, size_t size) {
    if (method != ELFCOMPRESS_ZLIB)
        return method == COMPRESSED_WITH_ZSTD &&
               ZSTD_decompress(bytes, size, packed.data, packed.size) == size;
    struct libdeflate_decompressor *unpacker = require_memory(libdeflate_alloc_decompressor());
    bool done = !libdeflate_zlib_decompress(unpacker, packed.data, packed.size, bytes, size, NULL);
    libdeflate_free_decompressor(unpacker);
    return done;
}

static struct bytes unpack_section(struct debug_info *info, Elf_Scn *section, uint32_t method,
                                   struct cursor packed, uint64_t size) {
    if (size / MOST_UNPACKED_PER_BYTE > packed.left)
        return (struct bytes){0};
    void *bytes = reallocate(NULL, size, 1);
    bool is_whole = unpack(method, cursor_bytes(&packed, packed.left), bytes, size);
    vector_push(&info->unpacked, (struct unpacked){section, {bytes, is_whole ? size : 0}});
    return vector_last(&info->unpacked).bytes;
}

/* In a .dwo file, gcc gives each type a section of the same name, before that of the code. */
static Elf_Scn *last_section(Elf *elf, const char *prefix, const char *name) {
    Elf_Scn *last = NULL;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const char *title = gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS
                                ? elf_section_name(elf, &header)
                                : "";
        if (starts_with(title, prefix) && !strcmp(title + strlen(prefix), name))
            last = section;
    }
    return last;
}

struct bytes debug_section(struct debug_info *info, Elf *elf, const char *name) {
    GElf_Shdr header;
    GElf_Chdr packing;
    Elf_Scn *standard = last_section(elf, ".debug_", name),
            *section = standard ? standard : last_section(elf, ".zdebug_", name);
    vector_each (known, &info->unpacked)
        if (known->section == section)
            return known->bytes;
    Elf_Data *data = gelf_getshdr(section, &header) ? elf_rawdata(section, NULL) : NULL;
    if (!data || !data->d_buf)
        return (struct bytes){0};
    struct bytes stored = {data->d_buf, data->d_size};
    if (standard && !(header.sh_flags & SHF_COMPRESSED))
        return stored;
    struct cursor bytes = cursor_over(stored, __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
    if (standard) {
        cursor_skip(&bytes, gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT));
        return gelf_getchdr(section, &packing)
                   ? unpack_section(info, section, packing.ch_type, bytes, packing.ch_size)
                   : (struct bytes){0};
    }
    /* GNU's older way: "ZLIB", and the size with its high byte first. */
    cursor_skip(&bytes, strlen("ZLIB"));
    uint64_t size = cursor_u64(&bytes);
    return size ? unpack_section(info, section, ELFCOMPRESS_ZLIB, bytes, size) : (struct bytes){0};
}

bool has_debug_info(Elf *elf) {
    return elf_section(elf, ".debug_info", NULL) || elf_section(elf, ".zdebug_info", NULL);
}

static struct dwarf_file sections_of(struct debug_info *info, Elf *elf, const char *ending) {
    static const char *const names[DWARF_SECTIONS] = {"info",     "abbrev",   "str",  "str_offsets",
                                                      "rnglists", "line_str", "addr", "ranges"};
    const char *identity = elf_getident(elf, NULL);
    struct dwarf_file file = {.swapped =
                                  identity && (identity[EI_DATA] == ELFDATA2LSB) !=
                                                  (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)};
    for (size_t section = 0; section < DWARF_SECTIONS; section++) {
        char name[24];
        snprintf(name, sizeof name, "%s%s", names[section], ending);
        file.sections[section] = debug_section(info, elf, name);
    }
    return file;
}

/* A path from the folder of the file that has the information. Release with free(). */
static char *beside_own_file(const struct debug_info *info, const char *path) {
    char *link = format_text("/proc/self/fd/%d", info->file->descriptor),
         *real = info->file->is_copy ? NULL : realpath(link, NULL);
    const char *own = real ? real : info->path;
    char *joined = format_text("%.*s%s", *path == '/' ? 0 : (int)(base_name(own) - own), own, path);
    free(real);
    free(link);
    return joined;
}

/* Frees `path`. */
static bool open_owned(struct elf_file *file, char *path) {
    bool is_open = elf_file_open(file, path);
    free(path);
    return is_open;
}

/* Under the name given, beside the binary or its debug file, or in one of the user's folders. */
static bool open_companion(const struct debug_info *info, struct elf_file *file, const char *path) {
    const struct search_options *options = &info->search->options;
    const char *root = options->symfs ? options->symfs : "", *name = base_name(path);
    vector_each (folder, &options->debug_dirs)
        if (open_owned(file, format_text("%s/%s", *folder, name)))
            return true;
    return open_owned(file, format_text("%s%s", root, path)) ||
           open_owned(file, format_text("%s%.*s%s", root, (int)(base_name(info->path) - info->path),
                                        info->path, name)) ||
           open_owned(file, beside_own_file(info, name));
}

/* GNU's link, or DWARF 5's, which the shared file has too. `*id` gets what must match. */
static const char *link_to_shared_file(Elf *elf, struct build_id *id) {
    struct cursor link = cursor_over(elf_section_bytes(elf, ".debug_sup"), false);
    bool is_standard = link.left;
    if (is_standard)
        cursor_skip(&link, 3); /* its version, and which end this is */
    else
        link = cursor_over(elf_section_bytes(elf, ".gnu_debugaltlink"), false);
    const char *name = cursor_text(&link);
    struct bytes bytes = cursor_bytes(&link, is_standard ? cursor_varint(&link) : link.left);
    *id = bytes.size ? build_id_of(bytes, bytes.size) : (struct build_id){0};
    return name;
}

static bool open_by_checksum(struct debug_info *info, struct build_id wanted, const char *path) {
    struct build_id id;
    if (!elf_file_open(&info->shared_file, path) && !open_companion(info, &info->shared_file, path))
        return false;
    const char *further = link_to_shared_file(info->shared_file.elf, &id);
    return keep_if(&info->shared_file, !*further && same_build_id(id, wanted));
}

static void open_shared_file(struct debug_info *info) {
    struct build_id id;
    const char *name = link_to_shared_file(info->file->elf, &id);
    if (!id.size)
        return;
    char *path = beside_own_file(info, name);
    if (find_debug_file(info->search, path, id, &(struct elf_file){0}, &info->shared_file,
                        info->notes) ||
        open_with_build_id(&info->shared_file, id, "%s", path) ||
        open_by_checksum(info, id, path)) {
        info->shared = sections_of(info, info->shared_file.elf, "");
        dwarf_file_open(info->own.shared = &info->shared);
    } else {
        info->is_incomplete = true;
        note(info->notes,
             "%s: the dwz file %s is missing or of another build, and so are inline frames",
             info->path, name);
    }
    free(path);
}

void debug_info_open(struct debug_info *info, struct elf_file *file) {
    info->file = file;
    info->own = sections_of(info, file->elf, "");
    dwarf_file_open(&info->own);
    open_shared_file(info);
}

void debug_info_close(struct debug_info *info) {
    dwarf_end(info->dwarf);
    dwarf_end(info->shared_dwarf);
    dwarf_file_close(&info->own);
    dwarf_file_close(&info->shared);
    vector_each (split, &info->split_files) {
        dwarf_file_close(&(*split)->dwarf);
        elf_file_close(&(*split)->file);
        free(*split);
    }
    vector_deinit(&info->split_files);
    elf_file_close(&info->shared_file);
    elf_file_close(&info->package);
    vector_each (unpacked, &info->unpacked)
        free((void *)unpacked->bytes.data);
    vector_deinit(&info->unpacked);
}

/* The id tells whether a file is of this build. */
static struct unit *unit_in(struct dwarf_file *file, const struct unit *skeleton) {
    struct dwarf_entry root;
    dwarf_file_open(file);
    vector_each (unit, &file->units) {
        unit->skeleton = skeleton;
        if (unit_open(unit, &root) && unit->split_id == skeleton->split_id)
            return unit;
    }
    dwarf_file_close(file);
    return NULL;
}

struct unit *find_split_unit(struct debug_info *info, const struct unit *skeleton,
                             const struct dwarf_entry *root) {
    struct split_file *split = allocate(1, sizeof *split);
    struct unit *unit = NULL;
    vector_push(&info->split_files, split);
    if (!info->sought_package) {
        char *path = format_text("%s.dwp", info->path);
        open_companion(info, &info->package, path);
        free(path);
    }
    info->sought_package = true;
    split->dwarf = sections_of(info, info->package.elf, ".dwo");
    if (narrow_to_unit(&split->dwarf, debug_section(info, info->package.elf, "cu_index"),
                       skeleton->split_id) &&
        (unit = unit_in(&split->dwarf, skeleton)))
        return unit;
    const char *name = value_text(skeleton, entry_value(root, AT_SPLIT_FILE)),
               *folder = value_text(skeleton, entry_value(root, AT_FOLDER));
    char *path = name && *name != '/' && folder ? format_text("%s/%s", folder, name)
                                                : copy_text(name ? name : "");
    if (open_companion(info, &split->file, path)) {
        split->dwarf = sections_of(info, split->file.elf, ".dwo");
        unit = unit_in(&split->dwarf, skeleton);
    }
    free(path);
    info->is_incomplete |= !unit;
    if (!unit)
        note(info->notes,
             "%s: .dwo files are missing or of another build, and so are inline frames",
             info->path);
    return unit;
}

/* libdw reads zstd only from 0.189 on, so it is handed the sections unpacked. */
static Dwarf *begin_libdw(struct debug_info *info, Elf *elf) {
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
        const char *name = gelf_getshdr(section, &header) ? elf_section_name(elf, &header) : "";
        if (!starts_with(name, ".debug_") || !(header.sh_flags & SHF_COMPRESSED))
            continue;
        struct bytes bytes = debug_section(info, elf, name + strlen(".debug_"));
        Elf_Data *data = bytes.size ? elf_getdata(section, NULL) : NULL;
        if (!data)
            continue;
        data->d_buf = (void *)bytes.data;
        data->d_size = bytes.size;
        header.sh_flags &= ~(uint64_t)SHF_COMPRESSED;
        gelf_update_shdr(section, &header);
    }
    return dwarf_begin_elf(elf, DWARF_C_READ, NULL);
}

Dwarf *debug_info_for_libdw(struct debug_info *info) {
    info->dwarf = info->file ? begin_libdw(info, info->file->elf) : NULL;
    info->shared_dwarf = info->dwarf ? begin_libdw(info, info->shared_file.elf) : NULL;
    if (info->shared_dwarf)
        dwarf_setalt(info->dwarf, info->shared_dwarf);
    return info->dwarf;
}
