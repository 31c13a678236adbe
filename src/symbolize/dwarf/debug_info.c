#include "symbolize/dwarf/debug_info.h"

#include <elfutils/libdwelf.h>
#include <zstd.h>

#include "base/text.h"

enum { COMPRESSED_WITH_ZSTD = 2, MOST_UNPACKED_PER_BYTE = 1000 };

static bool is_unused(const char *name) {
    return starts_with(name, ".debug_loc") || starts_with(name, ".debug_mac") ||
           starts_with(name, ".debug_pub") || starts_with(name, ".debug_aranges");
}

/* libelf unpacks zlib by itself, but zstd only from 0.189 on. */
static bool unpack_zstd(struct debug_info *info, Elf *elf, Elf_Scn *section) {
    GElf_Chdr packing;
    if (!gelf_getchdr(section, &packing) || packing.ch_type != COMPRESSED_WITH_ZSTD)
        return false;
    Elf_Data *data = elf_getdata(section, NULL);
    size_t header_size = gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT);
    if (packing.ch_size / MOST_UNPACKED_PER_BYTE > data->d_size)
        return false;
    void *bytes = allocate(packing.ch_size, 1);
    vector_push(&info->unpacked, bytes);
    if (ZSTD_decompress(bytes, packing.ch_size, (char *)data->d_buf + header_size,
                        data->d_size - header_size) != packing.ch_size)
        return false;
    data->d_buf = bytes;
    data->d_size = packing.ch_size;
    return true;
}

static Dwarf *begin(struct debug_info *info, Elf *elf) {
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_COMPRESSED))
            continue;
        if (is_unused(elf_section_name(elf, &header)))
            header.sh_type = SHT_NOBITS;
        else if (unpack_zstd(info, elf, section))
            header.sh_flags &= ~(uint64_t)SHF_COMPRESSED;
        gelf_update_shdr(section, &header);
    }
    return dwarf_begin_elf(elf, DWARF_C_READ, NULL);
}

void debug_info_open(struct debug_info *info, Elf *elf, const struct search *search,
                     struct notes *notes) {
    *info = (struct debug_info){0};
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
