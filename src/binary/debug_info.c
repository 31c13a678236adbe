#include "binary/debug_info.h"

#include <elfutils/libdwelf.h>
#include <libdeflate.h>
#include <zstd.h>

#include "base/text.h"

enum { COMPRESSED_WITH_ZSTD = 2, MOST_UNPACKED_PER_BYTE = 1000 };

static bool is_unused(const char *name) {
    return starts_with(name, ".debug_loc") || starts_with(name, ".debug_mac") ||
           starts_with(name, ".debug_pub") || starts_with(name, ".debug_aranges");
}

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

static void unpack_in_place(struct debug_info *info, Elf *elf, Elf_Scn *section,
                            GElf_Shdr *header) {
    GElf_Chdr packing;
    if (!(header->sh_flags & SHF_COMPRESSED) || !gelf_getchdr(section, &packing))
        return;
    Elf_Data *data = elf_getdata(section, NULL);
    size_t header_size = gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT);
    if (packing.ch_size / MOST_UNPACKED_PER_BYTE > data->d_size)
        return;
    void *bytes = reallocate(NULL, packing.ch_size, 1);
    vector_push(&info->unpacked, bytes);
    if (!unpack(packing.ch_type,
                (struct bytes){(uint8_t *)data->d_buf + header_size, data->d_size - header_size},
                bytes, packing.ch_size))
        return;
    data->d_buf = bytes;
    data->d_size = packing.ch_size;
    header->sh_flags &= ~(uint64_t)SHF_COMPRESSED;
    gelf_update_shdr(section, header);
}

struct bytes unpacked_section(struct debug_info *info, Elf *elf, const char *name) {
    GElf_Shdr header;
    Elf_Scn *section = elf_section(elf, name, &header);
    if (!section)
        return (struct bytes){0};
    unpack_in_place(info, elf, section, &header);
    Elf_Data *data = header.sh_flags & SHF_COMPRESSED ? NULL : elf_getdata(section, NULL);
    return data && data->d_buf ? (struct bytes){data->d_buf, data->d_size} : (struct bytes){0};
}

static Dwarf *begin(struct debug_info *info, Elf *elf) {
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_COMPRESSED))
            continue;
        if (is_unused(elf_section_name(elf, &header))) {
            header.sh_type = SHT_NOBITS;
            gelf_update_shdr(section, &header);
        } else {
            unpack_in_place(info, elf, section, &header);
        }
    }
    return dwarf_begin_elf(elf, DWARF_C_READ, NULL);
}

void debug_info_open(struct debug_info *info, Elf *elf, const struct search *search,
                     struct notes *notes) {
    info->dwarf = elf ? begin(info, elf) : NULL;
    const char *path;
    const void *id;
    ssize_t size = info->dwarf ? dwelf_dwarf_gnu_debugaltlink(info->dwarf, &path, &id) : 0;
    /* Where this finds nothing, libdw still looks beside the file. */
    if (size > 0 &&
        find_debug_file(search, path, build_id_of((struct bytes){id, (size_t)size}, (size_t)size),
                        &(struct elf_file){0}, &info->shared_file, notes))
        info->shared = begin(info, info->shared_file.elf);
    if (info->shared)
        dwarf_setalt(info->dwarf, info->shared);
}

void debug_info_close(struct debug_info *info) {
    dwarf_end(info->dwarf);
    dwarf_end(info->shared);
    elf_file_close(&info->shared_file);
    vector_each (bytes, &info->unpacked)
        free(*bytes);
    vector_deinit(&info->unpacked);
}
